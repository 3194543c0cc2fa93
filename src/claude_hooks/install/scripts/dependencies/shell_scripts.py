"""The files that a shell script refers to.

Each line is rewritten from the inside out, until `$(cd "$(dirname "$0")" && pwd)/lib.sh` is a plain
path.
"""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path

from claude_hooks.install.scripts.dependencies.references import (
    OWN_FILE,
    PARENT,
    Reference,
    resolve,
)

_PATH = rf"{OWN_FILE}[^\s;&|<>(){{}}`$]*"
_OPTIONS = r"(?:-[-\w]* +)*"
_VARIABLE = re.compile(
    r"\$(?P<name>\w+)|\$\{(?P<braced>\w+)(?:\[0\])?(?P<folder>%/\*)?(?::-[^{}]*)?\}"
)
_SUBSTITUTION = r"(?:\$\(|`) *"
_DIRNAME = rf"{_SUBSTITUTION}dirname +{_OPTIONS}({_PATH}) *[)`]"
_REALPATH = rf"{_SUBSTITUTION}(?:realpath|g?readlink) +{_OPTIONS}({_PATH}) *[)`]"
_THEN_PWD = r"(?:[ ;&][^()`]*)?\bpwd[^()`]*"
_CD_AND_PWD = rf"{_SUBSTITUTION}(?:CDPATH= +)?cd +{_OPTIONS}({_PATH}){_THEN_PWD}[)`]"
_DEFAULT_VALUE = rf"\$\{{\w+:[-=]({_PATH})\}}"
_REWRITES = [
    (re.compile(_DIRNAME), rf"\1{PARENT}"),
    (re.compile(_REALPATH), r"\1"),
    (re.compile(_CD_AND_PWD), r"\1"),
    (re.compile(_DEFAULT_VALUE), r"\1"),
]
_DEEPEST_NESTING = 5
_LONGEST_LINE = 2000
_SOURCE_COMMAND = r"(?:^|[\s;&|({])(?:source|\.) +"


def references(file: Path, text: str, variables: dict[str, Path]) -> Iterator[Reference]:
    """`variables` holds `$0` and the paths that the sourcing script has set.

    This file's assignments are added to it.
    """
    variables["BASH_SOURCE"] = file
    for written in text.replace("\\\n", " ").splitlines():
        if written.lstrip().startswith("#") or len(written) > _LONGEST_LINE:
            continue
        line = _expanded(re.sub("[\"']", "", written), file, variables)
        assignments = list(re.finditer(rf"\b(\w+)=({_PATH})", line))
        for assignment in assignments:
            variables[assignment[1]] = resolve(assignment[2], file)
        if assignments:
            # The rest of the line may use what its start has set.
            line = _expanded(line, file, variables)
        yield from _paths_in(line, file)


def _expanded(line: str, file: Path, variables: dict[str, Path]) -> str:
    def value(match: re.Match[str]) -> str:
        path = variables.get(match["name"] or match["braced"])
        if path is None:
            return match[0]
        if match["folder"]:
            path = path.parent
        return f"{OWN_FILE}/{Path(os.path.relpath(path, file)).as_posix()}"

    for _ in range(_DEEPEST_NESTING):
        line = _VARIABLE.sub(value, line)
        for pattern, replacement in _REWRITES:
            line = pattern.sub(replacement, line)
    return line


def _paths_in(line: str, file: Path) -> Iterator[Reference]:
    for match in re.finditer(rf"(?P<source>{_SOURCE_COMMAND})?(?P<path>{_PATH})", line):
        path = resolve(match["path"], file)
        if "*" in path.name:
            for name in sorted(glob.glob(path.name, root_dir=path.parent)):
                yield Reference(path.parent / name, is_import=bool(match["source"]))
        else:
            yield Reference(path, is_import=bool(match["source"]))
    # As after `cd "$(dirname "$0")"`.
    for match in re.finditer(rf"{_SOURCE_COMMAND}((?:\.\.?/)*\w[\w./-]*)", line):
        yield Reference(Path(os.path.normpath(file.parent / match[1])), is_import=True)
