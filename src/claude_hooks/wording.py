"""Small helpers for messages."""

from collections.abc import Iterable


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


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
