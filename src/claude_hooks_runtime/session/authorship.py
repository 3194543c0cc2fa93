"""Which lines of a file Claude wrote.

A line is Claude's if it has changed, and its new words occur in what Claude sent. The first test
alone would count the user's uncommitted lines too. Words are compared, and not characters, because
they outlast a formatter.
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
    # The comparison is quadratic at worst, so the equal start and end, which are most of a file,
    # stay out of it.
    start = 0
    old_end, new_end = len(old), len(new)
    while start < min(old_end, new_end) and old[start] == new[start]:
        start += 1
    while start < min(old_end, new_end) and old[old_end - 1] == new[new_end - 1]:
        old_end -= 1
        new_end -= 1
    is_large = new_end - start > _MOST_LINES_COMPARED_EXACTLY
    matcher = SequenceMatcher(None, old[start:old_end], new[start:new_end], autojunk=is_large)
    for tag, old_first, old_last, new_first, new_last in matcher.get_opcodes():
        if tag != "equal":
            yield Hunk(
                old=range(start + old_first, start + old_last),
                new=range(start + new_first, start + new_last),
            )


class SentText:
    """All that Claude sent to be written in one file: new strings, contents and here-documents."""

    def __init__(self, texts: list[str]) -> None:
        self._lines: set[str] = set()
        self._words: set[str] = set()
        for text in texts:
            for line in text.split("\n"):
                line_words = words(line)
                self._lines.add(" ".join(line_words))
                self._words.update(line_words)

    def has_line(self, line: str) -> bool:
        return " ".join(words(line)) in self._lines

    def lacks(self, candidates: set[str]) -> set[str]:
        """Those of the words that Claude did not send."""
        return candidates - self._words


class Authorship(NamedTuple):
    lines: frozenset[int]
    """Claude's lines, counted from 1."""
    without: str
    """The text with Claude's changes taken back, and everyone else's kept."""


def authorship(earlier: str, now: str, sent: SentText, is_exact: bool) -> Authorship:
    """`is_exact` says that `earlier` is the file as Claude found it, not just as last committed."""
    old, new = split_lines(earlier), split_lines(now)
    ending = "\r\n" if "\r\n" in now else "\n"
    own_lines: set[int] = set()
    without: list[str] = []
    done = 0
    for hunk in hunks(_bare(old), _bare(new)):
        replaced = old[hunk.old.start : hunk.old.stop]
        added = {index: new[index] for index in hunk.new}
        by_claude = _added_by_claude(replaced, added, sent, is_exact)
        without += new[done : hunk.new.start]
        if by_claude or not added:
            without += [_with_ending(line, ending) for line in replaced]
        without += [line for index, line in added.items() if index not in by_claude]
        own_lines.update(index + 1 for index in by_claude)
        done = hunk.new.stop
    without += new[done:]
    return Authorship(frozenset(own_lines), _joined(without, ending))


def _joined(lines: list[str], ending: str) -> str:
    """Only the last line may lack its end."""
    ended = [line if line.endswith("\n") else line + ending for line in lines[:-1]]
    return "".join(ended + lines[-1:])


def _with_ending(line: str, ending: str) -> str:
    return re.sub(r"\r?\n", ending, line)


def _bare(lines: list[str]) -> list[str]:
    """The client hands over a file with its line ends changed."""
    return [line.rstrip("\r\n").removeprefix("\ufeff") for line in lines]


def _added_by_claude(
    replaced: list[str], added: dict[int, str], sent: SentText, is_exact: bool
) -> set[int]:
    """The indexes of those lines of a hunk that Claude wrote."""
    old_words = set(words("".join(replaced)))
    with_words = [index for index, line in added.items() if words(line)]
    by_claude = {index for index in with_words if _is_own(added[index], old_words, sent, is_exact)}
    # Blank lines and brackets go with the line before them, or at the start with the first line
    # that has words.
    follows_claude = with_words[0] in by_claude if with_words else is_exact
    for index, line in added.items():
        if words(line):
            follows_claude = index in by_claude
        elif follows_claude:
            by_claude.add(index)
    return by_claude


def _is_own(line: str, old_words: set[str], sent: SentText, is_exact: bool) -> bool:
    if sent.has_line(line):
        return True
    if not is_exact:
        return False
    # An edit may name only a part of the line, and a linter's fix may have put in one word, such
    # as `const`.
    new_words = set(words(line)) - old_words
    unexplained = sent.lacks(new_words)
    return not unexplained or (len(unexplained) == 1 and len(new_words) > 2)
