"""The line of a file that is shown under a finding."""

import shutil
import sys
from functools import lru_cache
from typing import NamedTuple

from claude_hooks.doctor.problem import Location
from claude_hooks.jsontext.document import Lines
from claude_hooks.report import secrets
from claude_hooks.report.terminal import printable

_MOST_COLUMNS = 110
_FEWEST_COLUMNS = 50
_MARGIN = 14
"""The columns for the line's number and for the dots."""
_LEAD_IN = 30
"""How many characters before the marks are kept when a line is cut."""
_DOTS = "..."
_LONGEST_MASKED_LINE = 4000
"""To place the marks in a masked line, it is masked twice more for each finding."""


class Excerpt(NamedTuple):
    text: str
    """The line as it may be shown."""
    start: int
    """Where its marks start."""
    end: int


NO_EXCERPT = Excerpt("", 0, 0)


class _Line(NamedTuple):
    written: str
    shown: str
    is_unchanged: bool
    """Nothing is masked or escaped, so a position is the same in both."""


def excerpt_at(where: Location) -> Excerpt:
    """Its marks are counted in the columns of a terminal."""
    number, column = where.lines.position(where.start)
    line = _line(where.lines, number)
    if not where.end:
        return NO_EXCERPT
    start = column - 1
    end = min(start + where.end - where.start, len(line.written))
    if not line.is_unchanged:
        if len(line.written) > _LONGEST_MASKED_LINE:
            return NO_EXCERPT
        start = min(len(_shown(line.written[:start])), len(line.shown))
        end = len(line.shown) - len(_shown(line.written[end:]))
    text, start, end = _cut_to_width(Excerpt(line.shown, start, end), _width())
    return Excerpt(text, _columns(text[:start]), _columns(text[: max(end, start)]))


@lru_cache(1)
def _line(lines: Lines, number: int) -> _Line:
    """It is masked whole, since a piece of a credential is no longer recognised."""
    written = lines.line(number)
    shown = _shown(secrets.mask_line(lines, number))
    return _Line(written, shown, is_unchanged=shown == written.replace("\t", " "))


def _shown(text: str) -> str:
    return printable(text.replace("\t", " "))


def _width() -> int:
    if not sys.stdout.isatty():
        return _MOST_COLUMNS
    # A line that wraps would part the marks from the text.
    room = shutil.get_terminal_size().columns - _MARGIN
    return max(_FEWEST_COLUMNS, min(_MOST_COLUMNS, room))


def _cut_to_width(excerpt: Excerpt, width: int) -> Excerpt:
    text, start, end = excerpt
    cut = min(start - _LEAD_IN, len(text) - width)
    if cut > len(_DOTS):
        text = _DOTS + text[cut : cut + width]
        start -= cut - len(_DOTS)
        end -= cut - len(_DOTS)
    if len(text) > width + len(_DOTS):
        text = text[:width] + _DOTS
    return Excerpt(text, start, end)


def _columns(text: str) -> int:
    """How wide the text is on a terminal."""
    if text.isascii():
        return len(text)
    import unicodedata

    columns = 0
    for character in text:
        if unicodedata.combining(character):
            continue
        is_wide = unicodedata.east_asian_width(character) in ("W", "F")
        columns += 2 if is_wide else 1
    return columns
