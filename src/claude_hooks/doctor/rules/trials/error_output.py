"""Recognizing the errors of shells, interpreters and common programs in a hook's output."""

import re

_SHELL_ERRORS = (
    "syntax error|unbound var|parameter not set|bad subst|operator|expected|Argument list too"
    "|No such (?:file|device)|cannot (?:open|create)|Permission denied"
)
_PROGRAM_ERRORS = (
    r"command not found",  # bash
    r": not found$",  # dash
    rf"^\S.*: (?:line )?\d+: .*(?i:{_SHELL_ERRORS})",  # either, after a file and a line number
    r"^Traceback \(most",  # Python
    r"^usage: .*(?:\n.*)*: error:",  # Python's argparse
    r"^\w*Error\b.*\n\s+at ",  # Node
    r"^jq: (?:parse )?error|^parse error",
    r"^grep: (?:Un|Inv|Trail)",  # "Unmatched (", "Invalid range end", "Trailing backslash"
    r"^sed: can't read",
    r"^\w+: (?:invalid|illegal|unrecognized) option",
)
_FILE_OUTSIDE_PROJECT = r"outside (?:of )?(?:the )?(?:repo|project|base|root)|not in the subpath"
_NAMES_AN_ERROR = r"(?i)error\b|not found|no such"


def has_program_error(text: str) -> bool:
    """Whether a program that the hook uses reports an error, as opposed to the hook's own words."""
    return bool(re.search("|".join(_PROGRAM_ERRORS), text, re.MULTILINE))


def objects_to_sample_file(text: str) -> bool:
    """A sample event names a file outside the project, which some programs rightly refuse."""
    return bool(re.search(_FILE_OUTSIDE_PROJECT, text))


def most_telling_line(text: str) -> str | None:
    """The last unindented line that names an error, or else the last line that is not blank."""
    lines = [line for line in text.splitlines() if line.strip()]
    if not lines:
        return None
    for line in reversed(lines):
        if re.search(_NAMES_AN_ERROR, line) and not line.startswith(" "):
            return line
    return lines[-1]
