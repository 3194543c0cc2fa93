"""Searches through a folder, which are stopped only if they would print a line of a secret file."""

from __future__ import annotations

import os
import re
import warnings

from claude_hooks_runtime import globs
from claude_hooks_runtime.guard import ask_git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from claude_hooks_runtime.shell.run import Options, Run
    from protect_files.files import Files

_LARGEST_SECRET = 200_000


def check_grep_tool(files: Files, top: str, glob: str, types: list[str], patterns: list[str]) -> None:
    wanted = _choices(glob)
    _check_filters(files, top, wanted)
    if patterns:
        found = _secrets_under(files, top, wanted or _of_types(types))
        _check_lines(files, found, patterns, honours_ignore=not wanted)  # a glob brings ignored files back


def check_grep(files: Files, run: Run, options: Options, patterns: list[str], tops: list[str]) -> None:
    is_grep = "grep" in run.program
    if is_grep and not options.has("-r -R --recursive"):
        return
    wanted = [choice for text in options.values("--include -g --glob --iglob") for choice in _choices(text)]
    skipped = [choice for text in options.values("--exclude --exclude-dir") for choice in _choices(text)]
    filters = wanted or _of_types(options.values("-t --type"))
    unrestricted = len(options.values("-u --unrestricted"))
    sees_hidden = is_grep or bool(filters) or unrestricted > 1 or options.has("--hidden -.")
    for top in (path for name in tops or ["."] for path in globs.expand(run.path(name)) if os.path.isdir(path)):
        _check_filters(files, top, wanted)
        found = _secrets_under(files, top, filters + [f"!{name}" for name in skipped + [".*"] * (not sees_hidden)])
        honours_ignore = not (is_grep or wanted or unrestricted or options.has("--no-ignore"))
        _check_lines(files, found, [""] if options.has("-v") else patterns, honours_ignore)


def _of_types(types: list[str]) -> list[str]:
    """Near enough to ripgrep's file types for the formats that secrets come in."""
    return [{"yaml": "*.y*ml", "sh": "*.env"}.get(name, f"*.{name}") for name in types]


def _choices(text: str) -> list[str]:
    """`*.{a,b}` as `*.a` and `*.b`."""
    before, _, rest = text.partition("{")
    inside, is_closed, after = rest.partition("}")
    return [before + choice + after for choice in inside.split(",")] if is_closed else text.replace(",", " ").split()


def _check_filters(files: Files, top: str, wanted: list[str]) -> None:
    for pattern in wanted:
        name = pattern.rpartition("/")[2].rstrip("*")
        if name and pattern[0] != "!" and files.is_secret(f"{top}/{name}"):
            files.flag("secret", pattern)


def _secrets_under(files: Files, top: str, filters: list[str]) -> list[str]:
    wanted = [pattern.rpartition("/")[2] for pattern in filters if pattern[0] != "!"]
    skipped = [pattern[1:].removeprefix("**/").strip("/") for pattern in filters if pattern[0] == "!"]
    found = []
    for path in filter(files.is_named_secret, globs.files_under(top)):
        name = path[len(top) :]
        is_wanted = not wanted or any(globs.matches(f"*/{pattern}", name) for pattern in wanted)
        if is_wanted and not any(globs.matches(f"*/{pattern}/*", name + "/") for pattern in skipped):
            found.append(path)
    return found


def _check_lines(files: Files, secrets: list[str], patterns: list[str], honours_ignore: bool) -> None:
    for path in secrets:
        if not os.path.isfile(path) or not os.access(path, os.R_OK):
            continue
        with open(path, encoding="utf-8", errors="replace") as file:
            text = file.read(_LARGEST_SECRET)
        if not any(_finds(pattern, text) for pattern in patterns):
            continue
        if not honours_ignore or ask_git(os.path.dirname(path), "check-ignore", "-q", path) is None:
            files.flag("search", path)


def _finds(pattern: str, text: str) -> bool:
    """Errs towards yes: case is ignored, and the pattern is tried as text and as both kinds of regex."""
    if pattern.lower() in text.lower():
        return True
    warnings.simplefilter("ignore")
    for spelling in (pattern, re.sub(r"\\([|(){}+?])", r"\1", pattern)):
        try:
            if re.search(spelling, text, re.IGNORECASE | re.MULTILINE):
                return True
        except re.error:
            continue
    return False
