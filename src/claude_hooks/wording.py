"""Small helpers for words: in tables, in messages, and as people misspell them."""

import re
from collections.abc import Iterable


def words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def count(number: int, noun: str) -> str:
    if number == 1:
        return f"{number} {noun}"
    return f"{number} {noun}s"


def fold(name: str) -> str:
    """A name without its case and separators."""
    return re.sub(r"[\s_-]", "", name.lower())


def closest(word: str, known: Iterable[str], cutoff: float = 0.7) -> str | None:
    """The known word that `word` most likely stands for, whatever its case and separators."""
    by_folded = {fold(name): name for name in known}
    if not by_folded:
        return None
    import difflib

    matches = difflib.get_close_matches(fold(word), by_folded, n=1, cutoff=cutoff)
    if not matches:
        return None
    return by_folded[matches[0]]


def misspelt_from(word: str, known: Iterable[str]) -> str | None:
    """Stricter than `closest`, for open lists, where a merely similar name may exist too."""
    length = len(fold(word))
    similar_in_length = [name for name in known if abs(len(fold(name)) - length) <= 1]
    return closest(word, similar_in_length, cutoff=0.8)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing."""
    if match := closest(word, known):
        return f" Did you mean {match}?"
    return ""
