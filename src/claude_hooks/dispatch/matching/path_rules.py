"""A rule's pattern against a path."""

import re
import warnings

from claude_hooks.dispatch.matching import regexes

_HARMLESS_STARS = 3
"""With more, a path pattern could backtrack for long."""


def as_posix(path: str, platform: str) -> str:
    """The client compares `C:\\a` as `/c/a`."""
    if platform != "win32":
        return path
    path = path.replace("\\", "/")
    return re.sub(r"^([A-Za-z]):", lambda drive: f"/{drive[1].lower()}", path)


def gitignore_matches(line: str, relative: str) -> bool:
    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    try:
        # Python warns of the `[[` in a name such as [[...slug]].
        # The client has no negated character classes.
        with warnings.catch_warnings(action="ignore"):
            pattern = GitIgnoreBasicPattern(re.sub("/+", "/", line).replace("[!", r"[\!"))
    except (ValueError, re.error):
        return False
    if not (pattern.include and pattern.regex):
        return False
    # As in git, whatever lies in a folder that matches is matched too.
    paths = [relative[: end.start()] for end in re.finditer("/|$", relative)]
    if len(re.findall(r"\*+", line)) <= _HARMLESS_STARS:
        return any(map(pattern.regex.search, paths))
    regex = pattern.regex.pattern
    return not regexes.syntax_error(regex) and any(regexes.search(regex, path) for path in paths)
