"""Failures that are the user's to mend. The command line prints them without a traceback."""

from collections.abc import Iterable


class Refusal(Exception):
    """The request is understood, but cannot be carried out."""

    exit_code = 1


class UsageError(Refusal):
    """The request itself is wrong."""

    exit_code = 2


def closest(word: str, known: Iterable[str], cutoff: float = 0.7) -> str | None:
    """The known word that `word` most likely stands for, whatever its case."""
    by_lower_case = {name.lower(): name for name in known}
    if not by_lower_case:
        return None
    import difflib

    matches = difflib.get_close_matches(word.lower(), by_lower_case, 1, cutoff)
    return by_lower_case[matches[0]] if matches else None


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing."""
    match = closest(word, known)
    return f" Did you mean {match}?" if match else ""
