"""Errors that are the user's to fix, and bugs that are ours.

The command line prints neither with a traceback.
"""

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
    """The error, and the last place in our code that it passed.

    With the debug variable set, the traceback is printed too.
    """
    import traceback

    if os.environ.get(DEBUG_VARIABLE):
        traceback.print_exception(error, file=sys.stderr)
    frames = traceback.extract_tb(error.__traceback__)
    package = os.path.dirname(__file__)
    last = frames[0]
    for frame in frames:
        if frame.filename.startswith(package):
            last = frame
    place = f"{os.path.basename(last.filename)}:{last.lineno}"
    cause = str(error).partition("\n")[0]
    return f"{type(error).__name__} at {place}: {cause}".removesuffix(": ")
