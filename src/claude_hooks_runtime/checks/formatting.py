"""Formatting the lines that Claude wrote, and leaving all others as they are."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from claude_hooks_runtime.checks.formatters import Formatter, reformat
from claude_hooks_runtime.checks.tools import Job
from claude_hooks_runtime.hook import Notice
from claude_hooks_runtime.session.authorship import Hunk, hunks, split_lines, words
from claude_hooks_runtime.session.change import Change, read_source, write_source
from claude_hooks_runtime.storage import is_utf8, read_text

_GENERATED = ("-lock.json", "-lock.yaml", "-lock.yml", ".lock.json", "-shrinkwrap.json", ".min.js", ".min.css")
# Helm, Jinja, Django and their like, whose tags prettier pulls apart.
_TEMPLATE_TAGS = {
    **dict.fromkeys((".yaml", ".yml"), r"(?m)(?:^|[:-] ) *\{[{%]"),
    ".html": r"\{%|<%|\{\{-? ?(?:end\b|[#/])",
}
_AT_ONCE = 4


def has_conflict(path: str) -> bool:
    """In Markdown, a formatter turns a merge conflict into a heading and a quotation."""
    return bool(re.search(r"^<{7} ", read_text(path), re.MULTILINE))


def would_be_damaged(path: str) -> bool:
    """Whether a formatter would damage the file, and report no error."""
    tags = _TEMPLATE_TAGS.get(os.path.splitext(path)[1])
    if path.endswith(_GENERATED) or (tags and re.search(tags, read_text(path))):
        return True
    return has_conflict(path)


def format_files(job: Job[Formatter]) -> list[str]:
    """Returns what the user should be told."""
    if len(job.changes) == 1:  # after an edit, where loading the thread pool would take as long as ruff
        return list(filter(None, [_format_file(job, job.changes[0])]))
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return list(filter(None, pool.map(partial(_format_file, job), job.changes)))


def _format_file(job: Job[Formatter], change: Change) -> str:
    text, own = read_source(change.path), change.own_lines
    if not text or not own:
        return ""
    if not is_utf8(change.path):
        return f"{change.project.name(change.path)} is not in UTF-8, and so was not formatted."
    formatter = partial(reformat, job, change.path)
    try:
        result = format_own_lines(text, own, change.before, formatter)
    except Notice as notice:
        # Code that is half written cannot be formatted yet, which is nothing to tell the user.
        return "" if _works_on(formatter, "\n") else str(notice)
    if result != text and read_source(change.path) == text:  # the user may have saved it meanwhile
        change.keep_earlier()
        write_source(change.path, result)
    return ""


def _works_on(formatter: Callable[[str], str], text: str) -> bool:
    with suppress(Notice):
        formatter(text)
        return True
    return False


def format_own_lines(text: str, own: frozenset[int], before: str | None, formatter: Callable[[str], str]) -> str:
    """The text with its `own` lines, counted from 1, formatted."""
    formatted = formatter(text)
    if formatted == text or before is None:
        return formatted
    old, new = split_lines(text), split_lines(formatted)
    pieces = [piece for hunk in hunks(old, new) for piece in _pieces(hunk, old, new)]
    pieces = [part for piece in pieces for part in _without_blank_ends(piece, old, new)]
    chosen = [piece for piece in pieces if _is_own(piece, own, old)]
    if len(chosen) == len(pieces):
        return formatted
    with suppress(Notice):
        # In a file that was formatted, all else follows from the edit, as when a longer name moves a column.
        if formatter(before) == before:
            return formatted
        if _changes_layout(old, new, [piece for piece in pieces if piece not in chosen]):
            chosen = [piece for piece in chosen if not _changes_layout(old, new, [piece])]
        merged = _merged(old, new, chosen)
        # Half of a formatter's changes can break code. They are harmless if the other half still follows from them.
        if merged == text or formatter(merged) == formatted:
            return merged
    return text


def _is_own(piece: Hunk, own: frozenset[int], lines: list[str]) -> bool:
    if any(lines[index].strip() for index in piece.old):
        return all(index + 1 in own for index in piece.old if lines[index].strip())
    # Blank lines are Claude's only between two of its own.
    return all(number in own for number in range(max(piece.old.start, 1), min(piece.old.stop + 1, len(lines)) + 1))


def _without_blank_ends(piece: Hunk, old: list[str], new: list[str]) -> list[Hunk]:
    """The blank lines before a piece, the rest, and those after it, as far as each differs."""
    parts = map(Hunk, _around_code(piece.old, old), _around_code(piece.new, new))
    return [part for part in parts if [old[index] for index in part.old] != [new[index] for index in part.new]]


def _around_code(indexes: range, lines: list[str]) -> list[range]:
    code = [index for index in indexes if lines[index].strip()]
    start, stop = (code[0], code[-1] + 1) if code else (indexes.stop, indexes.stop)
    return [range(indexes.start, start), range(start, stop), range(stop, indexes.stop)]


def _pieces(hunk: Hunk, old: list[str], new: list[str]) -> Iterator[Hunk]:
    """Cut a hunk wherever both sides have come equally far. A formatter changes the layout, and not the words."""
    new_cuts = dict(_progress(new, hunk.new))
    old_start, new_start = hunk.old.start, hunk.new.start
    for progress, old_stop in dict(_progress(old, hunk.old)).items():
        new_stop = new_cuts.get(progress, 0)
        if old_start < old_stop < hunk.old.stop and new_start < new_stop < hunk.new.stop:
            piece = Hunk(range(old_start, old_stop), range(new_start, new_stop))
            if old[old_start:old_stop] != new[new_start:new_stop]:
                yield piece
            old_start, new_start = old_stop, new_stop
    yield Hunk(range(old_start, hunk.old.stop), range(new_start, hunk.new.stop))


def _progress(lines: list[str], indexes: range) -> Iterator[tuple[tuple[int, int], int]]:
    """For the end of each line: the letters and the open brackets so far, and the index of the next line."""
    letters = depth = 0
    for index in indexes:
        letters += sum(map(len, words(lines[index])))
        depth += sum(map(lines[index].count, "([{")) - sum(map(lines[index].count, ")]}"))
        yield (letters, depth), index + 1


def _changes_layout(old: list[str], new: list[str], pieces: list[Hunk]) -> bool:
    """Whether the formatter indents or ends these lines otherwise. Claude's lines should match their neighbours."""
    pairs = [(old[piece.old.start], new[piece.new.start]) for piece in pieces if piece.old and piece.new]
    return any(_layout(one) != _layout(other) for one, other in pairs if one.strip() and other.strip())


def _layout(line: str) -> tuple[str, bool]:
    return line[: len(line) - len(line.lstrip())], line.endswith("\r\n")


def _merged(old: list[str], new: list[str], pieces: list[Hunk]) -> str:
    lines = list(old)
    for piece in reversed(pieces):
        lines[piece.old.start : piece.old.stop] = new[piece.new.start : piece.new.stop]
    return "".join(lines)
