"""Failures that are the user's to fix, and bugs that are ours. The command line prints neither with a traceback."""

import os
import sys

BUG_EXIT_CODE = 3
DEBUG_VARIABLE = "CLAUDE_HOOKS_DEBUG"


class CommandError(Exception):
    """The request is understood, but cannot be carried out."""

    exit_code = 1


class UsageError(CommandError):
    """The request itself is wrong."""

    exit_code = 2


EXPECTED_ERRORS = (CommandError, OSError)
"""Any other exception is a bug."""


def describe_bug(error: Exception) -> str:
    """The error, and the last place in our code that it passed. The debug variable has the traceback printed too."""
    import traceback

    if os.environ.get(DEBUG_VARIABLE):
        traceback.print_exception(error, file=sys.stderr)
    frames = traceback.extract_tb(error.__traceback__)
    frame = [frames[0], *(each for each in frames if each.filename.startswith(os.path.dirname(__file__)))][-1]
    cause = str(error).partition("\n")[0]
    return f"{type(error).__name__} at {os.path.basename(frame.filename)}:{frame.lineno}: {cause}".removesuffix(": ")
