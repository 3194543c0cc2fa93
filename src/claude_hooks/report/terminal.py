"""The only way out to the terminal. It masks credentials and escapes control characters."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TextIO

from claude_hooks.report import secrets

_COLOURS = {
    "bold": "1",
    "dim": "2",
    "red": "31",
    "green": "32",
    "yellow": "33",
    "blue": "34",
    "cyan": "36",
}
# Control characters other than tab and newline, marks that reorder text, and lone surrogates.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Styled(NamedTuple):
    text: str
    style: str


Part = str | Styled


def printable(text: str) -> str:
    return _escaped(secrets.mask_text(text))


def _escaped(text: str) -> str:
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def escape_newlines(text: str) -> str:
    return text.replace("\n", "\\n")


def one_line(text: str, width: int = 0) -> str:
    """Masked before it is cut, since half a credential is no longer recognised."""
    text = escape_newlines(printable(text)).replace("\t", " ")
    if 0 < width < len(text):
        return text[: width - len("...")] + "..."
    return text


def _as_styled(part: Part) -> Styled:
    if isinstance(part, Styled):
        return part
    return Styled(part, "")


def _takes_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def _write(stream: TextIO, parts: Iterable[Part], clean: Callable[[str], str] = printable) -> None:
    takes_colour = _takes_colour(stream)
    line = ""
    for part in parts:
        if not isinstance(part, Styled):
            line += clean(part)
        elif takes_colour and part.style:
            line += f"\x1b[{_COLOURS[part.style]}m{clean(part.text)}\x1b[0m"
        else:
            line += clean(part.text)
    stream.write(line + "\n")


def say(*parts: Part) -> None:
    """A line of the result."""
    _write(sys.stdout, parts)


def say_wrapped(text: str) -> None:
    """On a terminal, a long sentence breaks between words."""
    import shutil
    import textwrap

    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    wrapper = textwrap.TextWrapper(
        width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
    say(wrapper.fill(printable(text)))


def say_masked(*parts: Part) -> None:
    """Like `say`, for text that is masked already. Masking is most of the work in a long report."""
    _write(sys.stdout, parts, _escaped)


def remark(*parts: Part) -> None:
    """A message about the run."""
    sys.stdout.flush()
    _write(sys.stderr, parts)


def warn(message: str) -> None:
    remark(Styled("warning: ", "yellow"), message)


def say_json(value: Any) -> None:
    sys.stdout.write(json.dumps(secrets.mask_value(value), indent=2) + "\n")


def say_table(rows: Sequence[Sequence[Part]], indent: str = "") -> None:
    """Aligned columns; the last one is left ragged."""
    table = [list(map(_as_styled, row)) for row in rows]
    widths = [max(len(cell.text) for cell in column) for column in zip(*table, strict=True)]
    for row in table:
        say(indent, *_aligned(row, widths))


def _aligned(row: list[Styled], widths: list[int]) -> list[Styled]:
    """The cells, without columns that are empty in every row, and with no spaces at the end."""
    cells = []
    for cell, width in zip(row, widths, strict=True):
        if width:
            cells.append(Styled(cell.text.ljust(width + 2), cell.style))
    while cells and not cells[-1].text.strip():
        cells.pop()
    if cells:
        cells[-1] = Styled(cells[-1].text.rstrip(), cells[-1].style)
    return cells


def is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()
