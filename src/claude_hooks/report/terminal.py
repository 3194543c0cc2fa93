"""The only way out to the terminal. It masks credentials, and shows control characters rather than send them."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TextIO

from claude_hooks.report import secrets

_COLOURS = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "blue": "34", "cyan": "36"}
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Styled(NamedTuple):
    text: str
    style: str


Part = str | Styled


def printable(text: str) -> str:
    return _escaped(secrets.mask_text(text))


def _escaped(text: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str, width: int = 0) -> str:
    """Masked before it is cut, since half a credential is no longer recognised."""
    text = printable(text).replace("\n", "\\n").replace("\t", " ")
    return text[: width - 3] + "..." if 0 < width < len(text) else text


def _write(stream: TextIO, parts: Iterable[Part], clean: Callable[[str], str] = printable) -> None:
    coloured = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    line = ""
    for part in parts:
        text, style = part if isinstance(part, Styled) else (part, "")
        line += f"\x1b[{_COLOURS[style]}m{clean(text)}\x1b[0m" if coloured and style else clean(text)
    stream.write(line + "\n")


def say(*parts: Part) -> None:
    """A line of the result."""
    _write(sys.stdout, parts)


def say_wrapped(text: str) -> None:
    """On a terminal, a long sentence breaks between words."""
    import shutil
    import textwrap

    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    say(textwrap.fill(printable(text), width, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False))


def say_masked(*parts: Part) -> None:
    """The same for a long report whose credentials are masked already, which is most of the work."""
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
    cells = [[part if isinstance(part, Styled) else Styled(part, "") for part in row] for row in rows]
    widths = [max(len(cell.text) for cell in column) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = [
            Styled(cell.text.ljust(width + 2), cell.style) for cell, width in zip(row, widths, strict=True) if width
        ]
        while padded and not padded[-1].text.strip():
            padded.pop()
        say(indent, *padded[:-1], *(Styled(cell.text.rstrip(), cell.style) for cell in padded[-1:]))


def is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()
