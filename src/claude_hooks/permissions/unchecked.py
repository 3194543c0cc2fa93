"""Commands that the client reads but cannot check, so that only an exact rule allows them."""

import re

from claude_hooks.dispatch.matching.bash_reading import UNKNOWN, Command, Reading
from claude_hooks.permissions.command_patterns import plain_words
from claude_hooks.spec.builtin_permissions import FIND_ACTIONS, NEEDS_AN_EXACT_RULE

_AWKS = ("awk", "gawk", "mawk", "nawk")
_UNCHECKED_OPTIONS = {
    **dict.fromkeys(_AWKS, r"-f|--file"),
    "env": r"-S|--split-string",
    "jobs": r"-x",
    "jq": r"-[a-z]*[fL]$|--(?:from-file|rawfile|slurpfile|library-path)",
}
"""With these a program takes code, or more files, from elsewhere."""


def why_only_exact(reading: Reading) -> str | None:
    return next(filter(None, map(_why_unchecked, reading.commands)), None)


def _why_unchecked(command: Command) -> str | None:
    program, *arguments = plain_words(command) or [""]
    if program in NEEDS_AN_EXACT_RULE:
        return f"{program} can run other commands, so only an exact rule covers it"
    if program == "find" and not FIND_ACTIONS.isdisjoint(arguments):
        return "this find can run commands or delete files, so only an exact rule covers it"
    if program == "find" and (command.globs or UNKNOWN in "".join(arguments)):
        return "a glob or an unknown value could make find run commands"
    if program in _AWKS and re.search(r"\bsystem\s*\(", "".join(arguments)):
        return "this awk program runs commands"
    if option := _unchecked_option(program, arguments):
        return f"only an exact rule covers {program} with {option}"
    if any(re.search(r"\n[ \t]*#", argument) for argument in arguments):
        return "a quoted line that starts with # could hide which files are used"
    return None


def _unchecked_option(program: str, arguments: list[str]) -> str | None:
    if (
        program == "timeout"
        and arguments
        and not re.match(r"-|\d+(?:\.\d+)?[smhd]?$", arguments[0])
    ):
        return arguments[0]
    if program not in _UNCHECKED_OPTIONS:
        return None
    return next((each for each in arguments if re.match(_UNCHECKED_OPTIONS[program], each)), None)
