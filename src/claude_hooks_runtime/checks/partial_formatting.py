"""Formatting the lines that Claude wrote, and leaving all others as they are.

The formatter gets the whole text. Its changes are cut into pieces that are as small as they can
be, and only the pieces on Claude's lines are applied.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress

from claude_hooks_runtime.hook import Notice
from claude_hooks_runtime.session.authorship import Hunk, hunks, split_lines, words


def format_own_lines(
    text: str, own_lines: frozenset[int], before: str | None, formatter: Callable[[str], str]
) -> str:
    """The text with `own_lines`, counted from 1, formatted. `before` is None for a new file."""
    formatted = formatter(text)
    if formatted == text or before is None:
        return formatted
    old, new = split_lines(text), split_lines(formatted)
    pieces = list(_pieces(old, new))
    own_pieces = [piece for piece in pieces if _is_own(piece, own_lines, old)]
    if len(own_pieces) == len(pieces):
        return formatted
    with suppress(Notice):
        # In a file that was formatted, all else follows from the edit, as when a longer name moves
        # a column.
        if formatter(before) == before:
            return formatted
        merged = _merged(old, new, _matching_neighbours(own_pieces, pieces, old, new))
        # Half of a formatter's changes can break code. They are harmless if the other half still
        # follows from them.
        if merged == text or formatter(merged) == formatted:
            return merged
    return text


def _pieces(old: list[str], new: list[str]) -> Iterator[Hunk]:
    for hunk in hunks(old, new):
        for piece in _cut(hunk, old, new):
            yield from _with_blank_ends_apart(piece, old, new)


def _cut(hunk: Hunk, old: list[str], new: list[str]) -> Iterator[Hunk]:
    """Cut a hunk wherever both sides have come equally far.

    That works because a formatter changes the layout, and not the words.
    """
    new_stops = _stops_by_progress(new, hunk.new)
    old_start, new_start = hunk.old.start, hunk.new.start
    for progress, old_stop in _stops_by_progress(old, hunk.old).items():
        new_stop = new_stops.get(progress, 0)
        if old_start < old_stop < hunk.old.stop and new_start < new_stop < hunk.new.stop:
            if old[old_start:old_stop] != new[new_start:new_stop]:
                yield Hunk(range(old_start, old_stop), range(new_start, new_stop))
            old_start, new_start = old_stop, new_stop
    yield Hunk(range(old_start, hunk.old.stop), range(new_start, hunk.new.stop))


def _stops_by_progress(lines: list[str], indexes: range) -> dict[tuple[int, int], int]:
    """From the letters and the open brackets up to the end of a line, the index of the next."""
    stops = {}
    letters = depth = 0
    for index in indexes:
        line = lines[index]
        letters += sum(map(len, words(line)))
        depth += sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
        stops[letters, depth] = index + 1
    return stops


def _with_blank_ends_apart(piece: Hunk, old: list[str], new: list[str]) -> Iterator[Hunk]:
    """The blank lines before a piece, the rest, and those after it, as far as each differs."""
    for old_part, new_part in zip(_around_code(piece.old, old), _around_code(piece.new, new)):
        if old[old_part.start : old_part.stop] != new[new_part.start : new_part.stop]:
            yield Hunk(old_part, new_part)


def _around_code(indexes: range, lines: list[str]) -> list[range]:
    code = [index for index in indexes if lines[index].strip()]
    start = stop = indexes.stop
    if code:
        start, stop = code[0], code[-1] + 1
    return [range(indexes.start, start), range(start, stop), range(stop, indexes.stop)]


def _is_own(piece: Hunk, own_lines: frozenset[int], lines: list[str]) -> bool:
    code_lines = [index + 1 for index in piece.old if lines[index].strip()]
    if code_lines:
        return own_lines.issuperset(code_lines)
    # Blank lines are Claude's only between two of its own.
    line_before = max(piece.old.start, 1)
    line_after = min(piece.old.stop + 1, len(lines))
    return own_lines.issuperset(range(line_before, line_after + 1))


def _matching_neighbours(
    own_pieces: list[Hunk], pieces: list[Hunk], old: list[str], new: list[str]
) -> list[Hunk]:
    """Where the other lines keep an indent or a line end of their own, Claude's keep theirs too."""
    others = [piece for piece in pieces if piece not in own_pieces]
    if not any(_changes_layout(piece, old, new) for piece in others):
        return own_pieces
    return [piece for piece in own_pieces if not _changes_layout(piece, old, new)]


def _changes_layout(piece: Hunk, old: list[str], new: list[str]) -> bool:
    """Whether the formatter indents or ends the piece's first line otherwise."""
    if not piece.old or not piece.new:
        return False
    old_line, new_line = old[piece.old.start], new[piece.new.start]
    if not old_line.strip() or not new_line.strip():
        return False
    if _indent(old_line) != _indent(new_line):
        return True
    return old_line.endswith("\r\n") != new_line.endswith("\r\n")


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _merged(old: list[str], new: list[str], pieces: list[Hunk]) -> str:
    lines = list(old)
    for piece in reversed(pieces):
        lines[piece.old.start : piece.old.stop] = new[piece.new.start : piece.new.stop]
    return "".join(lines)
