"""Writing new values the way that the rest of a document is written."""

import json
import re
from typing import Any

from claude_hooks.jsontext.document import Document


class Verbatim(str):
    """JSON text to put in as it is."""


def plain(value: Any) -> Any:
    """The value that `Style.write` stands for."""
    if isinstance(value, Verbatim):
        return Document(value).value
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list) else value


class Style:
    def __init__(self, document: Document) -> None:
        text, root = document.text, document.root
        members = document.children(root)
        line_end = re.search(r"\r\n|\r|\n", text)
        self.newline = line_end[0] if line_end else "\n"
        self.multiline = not members or self.newline in text[root.start : root.end]
        indented = re.search(r"[\r\n]([ \t]*)[^\s\]}]", text[root.start : root.end])
        self.unit = indented[1] if indented else "  "
        colon = text[members[0].key_end : members[0].start] if members else ": "
        self.colon = colon if colon in (":", ": ", " : ") else ": "
        self.comma = ", " if self.colon.endswith(" ") else ","
        self.ascii_only = text.isascii() and bool(re.search(r"\\u(?!00[0-7])", text))

    def scalar(self, value: Any) -> str:
        text = json.dumps(value, ensure_ascii=self.ascii_only, allow_nan=False)
        # A lone surrogate cannot be saved in any encoding, but its escape can.
        return text.encode("utf-8", "backslashreplace").decode()

    def member(self, key: str | int, value: Any, indent: str | None) -> str:
        label = self.scalar(key) + self.colon if isinstance(key, str) else ""
        return label + self.write(value, indent)

    def write(self, value: Any, indent: str | None) -> str:
        """Over several lines, for a place whose line has this indent; on one line if it is None."""
        if isinstance(value, Verbatim):
            return str(value)
        if not isinstance(value, dict | list) or not value:
            return self.scalar(value)
        opener, closer = "{}" if isinstance(value, dict) else "[]"
        pairs = value.items() if isinstance(value, dict) else enumerate(value)
        if indent is None:
            return opener + self.comma.join(self.member(key, item, None) for key, item in pairs) + closer
        inner = indent + self.unit
        lines = ",".join(self.newline + inner + self.member(key, item, inner) for key, item in pairs)
        return opener + lines + self.newline + indent + closer
