"""Which lines of a file Claude wrote.

A line is Claude's if it has changed, and its new words stand in what Claude sent. The first test alone would count
the user's uncommitted lines too. Words are compared, and not characters, because they outlast a formatter.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

_MOST_LINES_COMPARED_EXACTLY = 2000


class Hunk(NamedTuple):
    """Lines that differ between two texts, counted from 0."""

    old: range
    new: range


def split_lines(text: str) -> list[str]:
    """With their ends. Unlike `splitlines`, it splits only where linters count a new line."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text)


def hunks(old: list[str], new: list[str]) -> Iterator[Hunk]:
    # The comparison is quadratic at worst, so the equal start and end, which are most of a file, stay out of it.
    start, old_end, new_end = 0, len(old), len(new)
    while start < min(old_end, new_end) and old[start] == new[start]:
        start += 1
    while start < min(old_end, new_end) and old[old_end - 1] == new[new_end - 1]:
        old_end, new_end = old_end - 1, new_end - 1
    is_large = new_end - start > _MOST_LINES_COMPARED_EXACTLY
    matcher = SequenceMatcher(None, old[start:old_end], new[start:new_end], autojunk=is_large)
    for tag, old_first, old_last, new_first, new_last in matcher.get_opcodes():
        if tag != "equal":
            yield Hunk(range(start + old_first, start + old_last), range(start + new_first, start + new_last))


class SentText:
    """All that Claude sent to be written in one file: new strings, contents and here-documents."""

    def __init__(self, texts: list[str]) -> None:
        lines = [words(line) for text in texts for line in text.split("\n")]
        self._lines = {" ".join(line) for line in lines}
        self._words = {word for line in lines for word in line}

    def has_line(self, line: str) -> bool:
        return " ".join(words(line)) in self._lines

    def lacks(self, some: set[str]) -> set[str]:
        return some - self._words


class Authorship(NamedTuple):
    lines: frozenset[int]
    """Claude's lines, counted from 1."""
    without: str
    """The text with Claude's changes taken back, and everyone else's kept."""


def authorship(earlier: str, now: str, sent: SentText, is_exact: bool) -> Authorship:
    """`is_exact` says that `earlier` is the file as Claude found it, and not just its last committed version."""
    old, new = split_lines(earlier), split_lines(now)
    ending = "\r\n" if "\r\n" in now else "\n"
    own: set[int] = set()
    without: list[str] = []
    done = 0
    for hunk in hunks(_bare(old), _bare(new)):
        replaced = old[hunk.old.start : hunk.old.stop]
        added = _own_lines(replaced, {index: new[index] for index in hunk.new}, sent, is_exact)
        without += new[done : hunk.new.start]
        if added or not hunk.new:
            without += [_ended(line, ending) for line in replaced]
        without += [new[index] for index in hunk.new if index not in added]
        own.update(index + 1 for index in added)
        done = hunk.new.stop
    without += new[done:]
    # Only the last line may lack its end.
    without[:-1] = [line if line.endswith("\n") else line + ending for line in without[:-1]]
    return Authorship(frozenset(own), "".join(without))


def _ended(line: str, ending: str) -> str:
    return re.sub(r"\r?\n", ending, line)


def _bare(lines: list[str]) -> list[str]:
    """The client hands over a file with its line ends changed."""
    return [line.rstrip("\r\n").removeprefix("\ufeff") for line in lines]


def _own_lines(replaced: list[str], added: dict[int, str], sent: SentText, is_exact: bool) -> set[int]:
    old_words = set(words("".join(replaced)))
    with_words = [index for index, line in added.items() if words(line)]
    own = {index for index in with_words if _is_own(added[index], old_words, sent, is_exact)}
    # Blank lines and brackets go with the line before them, or at the start with the first that has words.
    is_own = with_words[0] in own if with_words else is_exact
    for index, line in added.items():
        if words(line):
            is_own = index in own
        elif is_own:
            own.add(index)
    return own


def _is_own(line: str, old_words: set[str], sent: SentText, is_exact: bool) -> bool:
    if sent.has_line(line):
        return True
    if not is_exact:
        return False
    # An edit may name only a part of the line, and a linter's fix may have put in one word, such as `const`.
    new_words = set(words(line)) - old_words
    unexplained = sent.lacks(new_words)
    return not unexplained or (len(unexplained) == 1 and len(new_words) > 2)
