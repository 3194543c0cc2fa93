"""Writing new values the way that the rest of a document is written."""

import json
import re
from collections.abc import Iterable
from typing import Any

from claude_hooks.jsontext.document import Document, Node

_NON_ASCII_ESCAPE = r"\\u(?!00[0-7])"


class Verbatim(str):
    """JSON text to put in as it is."""


def plain(value: Any) -> Any:
    """The value that `Style.write` stands for."""
    if isinstance(value, Verbatim):
        return Document(value).value
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    return value


def _newline(text: str) -> str:
    if line_end := re.search(r"\r\n|\r|\n", text):
        return line_end[0]
    return "\n"


def _indent_unit(text: str) -> str:
    """The indent of the first line that starts with a member or item."""
    if indented := re.search(r"[\r\n]([ \t]*)[^\s\]}]", text):
        return indented[1]
    return "  "


def _colon(text: str, members: list[Node]) -> str:
    if members:
        written = text[members[0].key_end : members[0].start]
        if written in (":", ": ", " : "):
            return written
    return ": "


class Style:
    def __init__(self, document: Document) -> None:
        text = document.text
        body = text[document.root.start : document.root.end]
        members = document.children(document.root)
        self.newline = _newline(text)
        self.multiline = not members or self.newline in body
        self.unit = _indent_unit(body)
        self.colon = _colon(text, members)
        self.comma = ", " if self.colon.endswith(" ") else ","
        self.ascii_only = text.isascii() and bool(re.search(_NON_ASCII_ESCAPE, text))

    def scalar(self, value: Any) -> str:
        text = json.dumps(value, ensure_ascii=self.ascii_only, allow_nan=False)
        # A lone surrogate cannot be saved in any encoding, but its escape can.
        return text.encode("utf-8", "backslashreplace").decode()

    def member(self, key: str | int, value: Any, indent: str | None) -> str:
        if isinstance(key, int):
            return self.write(value, indent)
        return self.scalar(key) + self.colon + self.write(value, indent)

    def write(self, value: Any, indent: str | None) -> str:
        """Over several lines, for a place whose line has this indent; on one line if it is None."""
        if isinstance(value, Verbatim):
            return str(value)
        if isinstance(value, dict) and value:
            return "{" + self._members(value.items(), indent) + "}"
        if isinstance(value, list) and value:
            return "[" + self._members(enumerate(value), indent) + "]"
        return self.scalar(value)

    def _members(self, pairs: Iterable[tuple[str | int, Any]], indent: str | None) -> str:
        if indent is None:
            return self.comma.join(self.member(key, item, None) for key, item in pairs)
        inner = indent + self.unit
        lines = [self.newline + inner + self.member(key, item, inner) for key, item in pairs]
        return ",".join(lines) + self.newline + indent
