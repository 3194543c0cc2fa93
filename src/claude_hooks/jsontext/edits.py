"""Edits as data, and the splices that carry them out."""

import copy
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from claude_hooks.errors import CommandError
from claude_hooks.jsontext.document import Document, InvalidJson, JsonPath, Node, dotted, lookup
from claude_hooks.jsontext.style import Style, plain


class Put(NamedTuple):
    """Set a value. Objects and lists on the way to it are made; an index past the end appends."""

    path: JsonPath
    value: Any


class Insert(NamedTuple):
    """Add a member or item to an existing container, before the one at `place` or else last."""

    path: JsonPath
    value: Any
    place: int | None = None


class Delete(NamedTuple):
    path: JsonPath


class Rename(NamedTuple):
    path: JsonPath
    key: str


class Splice(NamedTuple):
    start: int
    end: int
    text: str


Edit = Put | Insert | Delete | Rename
END = 2**31
"""As an index in the path of a `Put`: after the last item."""


def splice(text: str, splices: Iterable[Splice]) -> str:
    pieces, done = [], 0
    for start, end, new in sorted(splices):
        pieces += [text[done:start], new]
        done = end
    return "".join(pieces) + text[done:]


def apply(document: Document, *edits: Edit) -> Document:
    """The edited document. All paths refer to `document`; of two edits, one inside the other, the outer wins."""
    if document.is_blank and edits:
        document = Document(document.text + "{}" + Style(document).newline)
    style = Style(document)
    # From the end backwards, no edit moves what a later one refers to.
    pending = sorted(edits, key=lambda edit: -_splices(document, style, _resolve(document, edit))[-1].start)
    while pending:
        expected = copy.deepcopy(document.value)
        splices: list[Splice] = []
        done, limit = 0, len(document.text) + 1
        for edit in (_resolve(document, edit) for edit in pending):
            made = _splices(document, style, edit)
            if made[-1].end >= limit:
                break
            expected = _edit_value(expected, edit)
            splices += made
            done, limit = done + 1, made[0].start
        document, pending = _checked(splice(document.text, splices), expected), pending[done:]
    return document


def _checked(text: str, expected: Any) -> Document:
    try:
        document = Document(text)
    except InvalidJson as error:
        raise CommandError(f"the edit would not give valid JSON: {error}") from None
    if document.value != expected:
        raise CommandError("the edit would change more than it should, so it was not made")
    return document


def _resolve(document: Document, edit: Edit) -> Edit:
    """Restate a `Put` so that it either replaces a value that exists or inserts into a container that does."""
    _, steps = document.nearest(edit.path)
    if not isinstance(edit, Put) or steps == len(edit.path):
        return edit
    found, key = lookup(document.value, edit.path[:steps]), edit.path[steps]
    value = edit.value
    for step in reversed(edit.path[steps + 1 :]):
        value = [value] if isinstance(step, int) else {step: value}
    if found is None:
        return Put(edit.path[:steps], [value] if isinstance(key, int) else {key: value})
    if not isinstance(found, list if isinstance(key, int) else dict):
        kind = "a list" if isinstance(key, int) else "an object"
        raise CommandError(f"{dotted(edit.path[:steps]) or 'the top level'} is not {kind}")
    return Insert(edit.path[: steps + 1], value)


def _edit_value(root: Any, edit: Edit) -> Any:
    if not edit.path and isinstance(edit, Put):
        return plain(edit.value)
    parent, key = lookup(root, edit.path[:-1]), edit.path[-1]
    if isinstance(edit, Delete):
        del parent[key]
    elif isinstance(edit, Rename):
        parent[edit.key] = parent.pop(key)
    elif isinstance(edit, Insert) and isinstance(parent, list):
        parent.insert(END if edit.place is None else edit.place, plain(edit.value))
    else:
        parent[key] = plain(edit.value)
    return root


def _splices(document: Document, style: Style, edit: Edit) -> list[Splice]:
    node, parent = document.node(edit.path), document.node(edit.path[:-1])
    if isinstance(edit, Rename):
        return [Splice(node.first, node.key_end, style.scalar(edit.key))]
    if isinstance(edit, Delete):
        return _deletions(document, parent, edit.path[-1])
    if isinstance(edit, Insert):
        return [_insertion(document, style, edit)]
    was_inline = document.children(node) and not _has_line_break(document.text[node.start : node.end])
    indent = None if was_inline else _block_indent(document, style, node)
    return [Splice(node.start, node.end, style.write(edit.value, indent))]


def _has_line_break(text: str) -> bool:
    return "\n" in text or "\r" in text


def _indent_before(text: str, offset: int) -> str | None:
    """The indent of the line, if nothing else stands on it before `offset`."""
    start = offset
    while start and text[start - 1] in " \t":
        start -= 1
    return text[start:offset] if not start or text[start - 1] in "\r\n" else None


def _block_indent(document: Document, style: Style, node: Node) -> str | None:
    return _indent_before(document.text, node.first) if style.multiline else None


def _insertion(document: Document, style: Style, edit: Insert) -> Splice:
    text, key = document.text, edit.path[-1]
    parent = document.node(edit.path[:-1])
    siblings = document.children(parent)
    if not siblings:
        indent = _block_indent(document, style, parent)
        inner = None if indent is None else indent + style.unit
        new = style.member(key, edit.value, inner)
        if indent is not None:
            is_open = _has_line_break(text[parent.start : parent.end])
            new = f"{style.newline}{inner}{new}{'' if is_open else style.newline + indent}"
        return Splice(parent.start + 1, parent.start + 1, new)
    goes_last = edit.place is None or edit.place >= len(siblings)
    neighbour = siblings[-1 if goes_last else edit.place or 0]
    indent = _block_indent(document, style, neighbour)
    if indent is not None:
        separator = "," + style.newline + indent
    else:
        between = text[siblings[0].end : siblings[1].first] if len(siblings) > 1 else ""
        separator = between if re.fullmatch(" ?, ?", between) else style.comma
    follows_inline_item = (
        isinstance(key, int)
        and text[neighbour.start] in "[{"
        and not _has_line_break(text[neighbour.start : neighbour.end])
    )
    new = style.member(key, edit.value, None if follows_inline_item else indent)
    if goes_last:
        return Splice(neighbour.end, neighbour.end, separator + new)
    return Splice(neighbour.first, neighbour.first, new + separator)


def _deletions(document: Document, parent: Node, key: str | int) -> list[Splice]:
    """Every member with this key goes, or an earlier one would come back to life."""
    siblings = document.children(parent)
    doomed = [key] if isinstance(key, int) else [place for place, node in enumerate(siblings) if node.key == key]
    if len(doomed) == len(siblings):
        return [Splice(parent.start + 1, parent.end - 1, "")]
    return [
        Splice(siblings[place].first, siblings[place + 1].first, "")
        if place == count
        else Splice(siblings[place - 1].end, siblings[place].end, "")
        for count, place in enumerate(doomed)
    ]
