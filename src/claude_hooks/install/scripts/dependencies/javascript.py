"""The files that JavaScript or TypeScript code refers to."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from claude_hooks.install.scripts.dependencies.path_expressions import (
    PathExpressions,
    function_called_with,
)
from claude_hooks.install.scripts.dependencies.references import Reference
from claude_hooks.shell import Syntax

# A regex, because the JavaScript grammar loses its way in TypeScript.
_RELATIVE_IMPORT = re.compile(
    r"""\b(?:from|import|require)\s*(?:\(\s*)?["'`](\.\.?(?:/[^"'`\n]*)?)["'`]"""
)
_COMMENT_LINE = re.compile(r"(?m)^[ \t]*(?://|\* ).*")
_IMPLIED_SUFFIXES = (".js", ".ts", ".tsx", ".jsx", ".mjs", ".cjs", ".json")
_TYPESCRIPT_SOURCES = {".js": ".ts", ".mjs": ".mts", ".cjs": ".cts"}


def references(file: Path, text: str) -> Iterator[Reference]:
    for match in _RELATIVE_IMPORT.finditer(_COMMENT_LINE.sub("", text)):
        yield from _module_file(Path(os.path.normpath(file.parent / match[1])))
    syntax = Syntax(text, "javascript")
    for node, path in PathExpressions(syntax, file).paths():
        if function_called_with(syntax, node) in ("require", "import"):
            yield from _module_file(path)
        else:
            yield Reference(path, is_import=False)


def _module_file(named: Path) -> Iterator[Reference]:
    """The file that Node or a TypeScript runner would load for this name, if there is one."""
    candidates = [named, *(Path(f"{named}{suffix}") for suffix in _IMPLIED_SUFFIXES)]
    if named.suffix in _TYPESCRIPT_SOURCES:
        candidates.append(named.with_suffix(_TYPESCRIPT_SOURCES[named.suffix]))
    candidates += [named / f"index{suffix}" for suffix in _IMPLIED_SUFFIXES]
    for candidate in candidates:
        if os.path.isfile(candidate):
            yield Reference(candidate, is_import=True)
            return
