"""Keeping a message short."""

from __future__ import annotations

_ROOM = 4500  # The client moves an answer of over 10,000 UTF-16 units to a file.


def trim(text: str, room: int = _ROOM) -> str:
    """The start and the end of a long report: the first fault and the summary."""
    if len(text) <= room:
        return text
    head, tail = text[: room * 2 // 3], text[-room // 3 :]
    head, tail = head.rpartition("\n")[0] or head, tail.partition("\n")[2] or tail
    return f"{head}\n[{len(text) - len(head) - len(tail):,} characters left out]\n{tail}"


def listing(items: list[str], separator: str = ", ", most: int = 20) -> str:
    return separator.join(items[:most] + ([f"and {len(items) - most} more"] if items[most:] else []))
