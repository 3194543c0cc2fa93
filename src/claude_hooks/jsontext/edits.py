"""Edits as data, and the splices that carry them out."""

import copy
import re
from collections.abc import Container, Iterable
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
    pieces = []
    copied = 0
    for start, end, new in sorted(splices):
        pieces += [text[copied:start], new]
        copied = end
    return "".join(pieces) + text[copied:]


def apply(document: Document, *edits: Edit) -> Document:
    """The edited document.

    All paths refer to `document`; of two edits, one inside the other, the outer wins.
    """
    if document.is_blank and edits:
        document = Document(document.text + "{}" + Style(document).newline)
    style = Style(document)

    def position(edit: Edit) -> int:
        return _splices(document, style, _resolve(document, edit))[-1].start

    # From the end backwards, no edit moves what a later one refers to.
    pending = sorted(edits, key=position, reverse=True)
    while pending:
        document, pending = _apply_batch(document, style, pending)
    return document


def without_items(document: Document, path: JsonPath, indexes: Container[int]) -> Document:
    """Many items of one list go in a single splice. `apply` would parse again after each."""
    parent = document.node(path)
    siblings = document.children(parent)
    kept = [index for index in range(len(siblings)) if index not in indexes]
    if kept:
        first = siblings[kept[0]]
        pieces = [document.text[first.start : first.end]]
        # Each later item brings the comma and the spaces that stand before it.
        pieces += [
            document.text[siblings[index - 1].end : siblings[index].end] for index in kept[1:]
        ]
        change = Splice(siblings[0].start, siblings[-1].end, "".join(pieces))
    else:
        change = Splice(parent.start + 1, parent.end - 1, "")
    expected = copy.deepcopy(document.value)
    items = lookup(expected, path)
    items[:] = [items[index] for index in kept]
    return _checked(splice(document.text, [change]), expected)


def _apply_batch(
    document: Document, style: Style, edits: list[Edit]
) -> tuple[Document, list[Edit]]:
    """Apply edits until one touches the text of the one before. The rest are returned."""
    expected = copy.deepcopy(document.value)
    batch: list[Splice] = []
    applied = 0
    limit = len(document.text) + 1
    for edit in edits:
        resolved = _resolve(document, edit)
        splices = _splices(document, style, resolved)
        if splices[-1].end >= limit:
            break
        expected = _edit_value(expected, resolved)
        batch += splices
        applied += 1
        limit = splices[0].start
    return _checked(splice(document.text, batch), expected), edits[applied:]


def _checked(text: str, expected: Any) -> Document:
    try:
        document = Document(text)
    except InvalidJson as error:
        raise CommandError(f"the edit would not give valid JSON: {error}") from None
    if document.value != expected:
        raise CommandError("the edit would change more than it should, so it was not made")
    return document


def _resolve(document: Document, edit: Edit) -> Edit:
    """Restate a `Put` to replace a value that exists, or to insert into a container that does."""
    _, steps = document.nearest(edit.path)
    if not isinstance(edit, Put) or steps == len(edit.path):
        return edit
    existing = edit.path[:steps]
    key = edit.path[steps]
    container = lookup(document.value, existing)
    if container is None:
        return Put(existing, _nested(edit.path[steps:], edit.value))
    name = dotted(existing) or "the top level"
    if isinstance(key, int) and not isinstance(container, list):
        raise CommandError(f"{name} is not a list")
    if isinstance(key, str) and not isinstance(container, dict):
        raise CommandError(f"{name} is not an object")
    return Insert((*existing, key), _nested(edit.path[steps + 1 :], edit.value))


def _nested(path: JsonPath, value: Any) -> Any:
    """The value inside a new list or object for each step of the path."""
    for key in reversed(path):
        value = [value] if isinstance(key, int) else {key: value}
    return value


def _edit_value(root: Any, edit: Edit) -> Any:
    if not edit.path and isinstance(edit, Put):
        return plain(edit.value)
    parent = lookup(root, edit.path[:-1])
    key = edit.path[-1]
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
    node = document.node(edit.path)
    if isinstance(edit, Rename):
        return [Splice(node.first, node.key_end, style.scalar(edit.key))]
    if isinstance(edit, Delete):
        return _deletions(document, document.node(edit.path[:-1]), edit.path[-1])
    if isinstance(edit, Insert):
        return [_insertion(document, style, edit)]
    indent = _block_indent(document, style, node)
    if document.children(node) and _is_on_one_line(document, node):
        indent = None
    return [Splice(node.start, node.end, style.write(edit.value, indent))]


def _is_on_one_line(document: Document, node: Node) -> bool:
    text = document.text[node.start : node.end]
    return "\n" not in text and "\r" not in text


def _indent_before(text: str, offset: int) -> str | None:
    """The indent of the line, if nothing else stands on it before `offset`."""
    start = offset
    while start and text[start - 1] in " \t":
        start -= 1
    if start and text[start - 1] not in "\r\n":
        return None
    return text[start:offset]


def _block_indent(document: Document, style: Style, node: Node) -> str | None:
    """The indent of a node that starts its own line. None where values are written inline."""
    if not style.multiline:
        return None
    return _indent_before(document.text, node.first)


def _insertion(document: Document, style: Style, edit: Insert) -> Splice:
    key = edit.path[-1]
    parent = document.node(edit.path[:-1])
    siblings = document.children(parent)
    if not siblings:
        return _first_member(document, style, parent, edit)
    place = len(siblings) if edit.place is None else edit.place
    neighbour = siblings[min(place, len(siblings) - 1)]
    indent = _block_indent(document, style, neighbour)
    separator = _separator(document, style, siblings, indent)
    is_container = document.text[neighbour.start] in "[{"
    if isinstance(key, int) and is_container and _is_on_one_line(document, neighbour):
        indent = None  # In a list of one-line items, the new one takes one line too.
    member = style.member(key, edit.value, indent)
    if place >= len(siblings):
        return Splice(neighbour.end, neighbour.end, separator + member)
    return Splice(neighbour.first, neighbour.first, member + separator)


def _first_member(document: Document, style: Style, parent: Node, edit: Insert) -> Splice:
    key = edit.path[-1]
    inside = parent.start + 1
    indent = _block_indent(document, style, parent)
    if indent is None:
        return Splice(inside, inside, style.member(key, edit.value, None))
    inner = indent + style.unit
    text = style.newline + inner + style.member(key, edit.value, inner)
    if _is_on_one_line(document, parent):
        text += style.newline + indent
    return Splice(inside, inside, text)


def _separator(document: Document, style: Style, siblings: list[Node], indent: str | None) -> str:
    if indent is not None:
        return "," + style.newline + indent
    if len(siblings) > 1:
        between = document.text[siblings[0].end : siblings[1].first]
        if re.fullmatch(" ?, ?", between):
            return between
    return style.comma


def _deletions(document: Document, parent: Node, key: str | int) -> list[Splice]:
    """Every member with this key goes, or an earlier one would come back to life."""
    siblings = document.children(parent)
    if isinstance(key, int):
        places = [key]
    else:
        places = [place for place, node in enumerate(siblings) if node.key == key]
    if len(places) == len(siblings):
        return [Splice(parent.start + 1, parent.end - 1, "")]
    splices: list[Splice] = []
    for place in places:
        if place == len(splices):
            # Nothing is left before it, so it takes the comma after it along.
            splices.append(Splice(siblings[place].first, siblings[place + 1].first, ""))
        else:
            splices.append(Splice(siblings[place - 1].end, siblings[place].end, ""))
    return splices
