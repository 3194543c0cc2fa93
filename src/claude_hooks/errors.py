"""Failures that are the user's to mend. The command line prints them without a traceback."""


class Refusal(Exception):
    """The request is understood, but cannot be carried out."""

    exit_code = 1


class UsageError(Refusal):
    """The request itself is wrong."""

    exit_code = 2
