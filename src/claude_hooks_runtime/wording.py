"""Keeping a message short."""

from __future__ import annotations

_ROOM = 4500  # The client moves an answer of over 10,000 UTF-16 units to a file.


def trim(text: str, room: int = _ROOM) -> str:
    """The start and the end of a long report: the first error and the summary."""
    if len(text) <= room:
        return text
    head = text[: room * 2 // 3]
    tail = text[-room // 3 :]
    # Cut at the end of a line, where there is one.
    head = head.rpartition("\n")[0] or head
    tail = tail.partition("\n")[2] or tail
    return f"{head}\n[{len(text) - len(head) - len(tail):,} characters left out]\n{tail}"


def listing(items: list[str], separator: str = ", ", most: int = 20) -> str:
    shown = items[:most]
    if len(items) > most:
        shown.append(f"and {len(items) - most} more")
    return separator.join(shown)
