"""Searches through a folder, which are stopped only if they would print a secret file's lines."""

from __future__ import annotations

import os
import re
import warnings

from claude_hooks_runtime import globs
from claude_hooks_runtime.guard import ask_git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from claude_hooks_runtime.shell.run import Options, Run
    from protect_files.files import Files

_MAX_CHARACTERS_READ = 200_000
# Near enough to ripgrep's file types for the formats that secrets come in.
_GLOB_BY_TYPE = {"yaml": "*.y*ml", "sh": "*.env"}
_BASIC_REGEX_OPERATOR = r"\\([|(){}+?])"  # an extended regex has these without the backslash


def check_grep_tool(
    files: Files, top: str, glob: str, types: list[str], patterns: list[str]
) -> None:
    named_globs = _split_globs([glob])
    _check_globs(files, top, named_globs)
    if patterns:
        secrets = _secrets_under(files, top, named_globs or _globs_of_types(types))
        # A glob brings ignored files back.
        _check_lines(files, secrets, patterns, honours_ignore=not named_globs)


def check_grep(
    files: Files, run: Run, options: Options, patterns: list[str], tops: list[str]
) -> None:
    """Check a run of grep, or of a program like ripgrep, that searches the `tops` for patterns."""
    is_grep = "grep" in run.program
    if is_grep and not options.has("-r -R --recursive"):
        return
    named_globs = _split_globs(options.values("--include -g --glob --iglob"))
    filters = _filters(options, named_globs, is_grep)
    honours_ignore = not (is_grep or named_globs or options.has("-u --unrestricted --no-ignore"))
    if options.has("-v"):  # any line may be printed
        patterns = [""]
    for top in _folders(run, tops):
        _check_globs(files, top, named_globs)
        _check_lines(files, _secrets_under(files, top, filters), patterns, honours_ignore)


def _folders(run: Run, names: list[str]) -> Iterator[str]:
    for name in names or ["."]:
        yield from filter(os.path.isdir, globs.expand(run.path(name)))


def _filters(options: Options, named_globs: list[str], is_grep: bool) -> list[str]:
    """Globs for the files that a search takes and, after a `!`, for those that it skips."""
    included = named_globs or _globs_of_types(options.values("-t --type"))
    excluded = _split_globs(options.values("--exclude --exclude-dir"))
    asks_for_hidden = options.has("--hidden -.") or len(options.values("-u --unrestricted")) > 1
    if not (is_grep or included or asks_for_hidden):
        excluded.append(".*")
    return included + [f"!{glob}" for glob in excluded]


def _globs_of_types(types: list[str]) -> list[str]:
    return [_GLOB_BY_TYPE.get(name, f"*.{name}") for name in types]


def _split_globs(texts: list[str]) -> list[str]:
    """`*.{a,b}` and `*.a,*.b` both as `*.a` and `*.b`."""
    single_globs = []
    for text in texts:
        before, _, rest = text.partition("{")
        inside, is_closed, after = rest.partition("}")
        if is_closed:
            single_globs += [before + choice + after for choice in inside.split(",")]
        else:
            single_globs += text.replace(",", " ").split()
    return single_globs


def _check_globs(files: Files, top: str, named_globs: list[str]) -> None:
    """Stop a search whose globs ask for secret files by name."""
    for glob in named_globs:
        name = glob.rpartition("/")[2].rstrip("*")
        if name and glob[0] != "!" and files.is_secret(f"{top}/{name}"):
            files.flag("secret", glob)


def _secrets_under(files: Files, top: str, filters: list[str]) -> list[str]:
    included = []
    excluded = []
    for glob in filters:
        if glob[0] == "!":
            excluded.append(glob[1:].removeprefix("**/").strip("/"))
        else:
            included.append(glob.rpartition("/")[2])
    secrets = filter(files.is_named_secret, globs.files_under(top))
    return [path for path in secrets if _is_searched(path[len(top) :], included, excluded)]


def _is_searched(name: str, included: list[str], excluded: list[str]) -> bool:
    if included and not any(globs.matches(f"*/{glob}", name) for glob in included):
        return False
    return not any(globs.matches(f"*/{glob}/*", name + "/") for glob in excluded)


def _check_lines(
    files: Files, secrets: list[str], patterns: list[str], honours_ignore: bool
) -> None:
    for path in secrets:
        if not os.path.isfile(path) or not os.access(path, os.R_OK):
            continue
        with open(path, encoding="utf-8", errors="replace") as file:
            text = file.read(_MAX_CHARACTERS_READ)
        if not any(_finds(pattern, text) for pattern in patterns):
            continue
        if not honours_ignore or not _is_ignored(path):
            files.flag("search", path)


def _is_ignored(path: str) -> bool:
    return ask_git(os.path.dirname(path), "check-ignore", "-q", path) is not None


def _finds(pattern: str, text: str) -> bool:
    """Errs towards yes: it ignores case, and tries the pattern as text and both kinds of regex."""
    if pattern.lower() in text.lower():
        return True
    warnings.simplefilter("ignore")
    for spelling in (pattern, re.sub(_BASIC_REGEX_OPERATOR, r"\1", pattern)):
        try:
            if re.search(spelling, text, re.IGNORECASE | re.MULTILINE):
                return True
        except re.error:
            continue
    return False
