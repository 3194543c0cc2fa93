"""A JSON text, its value, and where each part of the value stands. The `json` module decides all values."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple, NoReturn

JsonPath = tuple[str | int, ...]
MAX_DEPTH = 100
MAX_VALUES = 100_000
STRING = r'"(?:[^"\\\n]++|\\.)*+"'
WHITESPACE = " \t\r\n"
_GAP = re.compile(r"[ \t\r\n,:]*")


class InvalidJson(ValueError):
    def __init__(self, cause: str, offset: int) -> None:
        super().__init__(cause)
        self.offset = offset


class PastLimit(InvalidJson):
    """Past one of our limits, though the client may well load it."""

    def __init__(self, cause: str = f"values are nested deeper than the limit of {MAX_DEPTH} levels") -> None:
        super().__init__(cause, 0)


class Node(NamedTuple):
    """Offsets of a value. `first` is where its key starts, or the value itself if it has none."""

    key: str | int
    first: int
    key_end: int
    start: int
    end: int


class Lines:
    def __init__(self, text: str) -> None:
        self.text = text
        self._starts = [0, *(match.end() for match in re.finditer("\n", text))]

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column, both from 1."""
        line = bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1] + 1

    def line(self, number: int) -> str:
        end = self._starts[number] if number < len(self._starts) else None
        return self.text[self._starts[number - 1] : end].rstrip("\r\n")


def _integer(digits: str) -> int | float:
    # Python refuses very long integers; JavaScript reads them as floats.
    return int(digits) if len(digits) < 300 else float(digits)


_SKIPPER = json.JSONDecoder(parse_int=_integer)


class Document:
    """Positions are worked out on demand, one container at a time. A blank text is an empty object."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.is_blank = not text.strip()
        self._has_repeats = False
        self._children: dict[int, list[Node]] = {}
        self._members: dict[int, dict[str | int, Node]] = {}
        self.value: Any = {} if self.is_blank else self._parse()
        start = len(text) - len(text.lstrip(WHITESPACE))
        self.root = Node("", start, start, start, max(start, len(text.rstrip(WHITESPACE))))

    def _parse(self) -> Any:
        try:
            value = json.loads(
                self.text, object_pairs_hook=self._object, parse_constant=self._refuse, parse_int=_integer
            )
        except json.JSONDecodeError as error:
            raise InvalidJson(error.msg, error.pos) from None
        except RecursionError:
            raise PastLimit from None
        if len(self.text) > MAX_VALUES or self.text.count("[") + self.text.count("{") > MAX_DEPTH:
            _check_limits(value)
        return value

    def _object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        made = dict(pairs)
        if len(made) < len(pairs):
            self._has_repeats = True
        return made

    def _refuse(self, constant: str) -> NoReturn:
        offset = next(found.start() for found in re.finditer(f"{STRING}|({constant})", self.text) if found[1])
        raise InvalidJson(f"{constant} is not a JSON value", offset)

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)

    def children(self, node: Node) -> list[Node]:
        """The members or items of a container as written, repeated keys included."""
        if node.start not in self._children:
            self._children[node.start] = list(self._scan(node))
        return self._children[node.start]

    def _scan(self, node: Node) -> Iterator[Node]:
        opener = self.text[node.start : node.start + 1]
        if opener not in ("{", "["):
            return
        index, first = 0, self._skip_gap(node.start + 1)
        while first < node.end - 1:
            key, key_end = _SKIPPER.raw_decode(self.text, first) if opener == "{" else (index, first)
            start = self._skip_gap(key_end)
            end = _SKIPPER.raw_decode(self.text, start)[1]
            yield Node(key, first, key_end, start, end)
            index, first = index + 1, self._skip_gap(end)

    def _skip_gap(self, offset: int) -> int:
        gap = _GAP.match(self.text, offset)
        assert gap
        return gap.end()

    def child(self, node: Node, key: str | int) -> Node | None:
        if node.start not in self._members:
            self._members[node.start] = {child.key: child for child in self.children(node)}
        return self._members[node.start].get(key)

    def nearest(self, path: JsonPath) -> tuple[Node, int]:
        """The deepest value on the way to `path`, and how many steps lead to it."""
        node = self.root
        for steps, key in enumerate(path):
            child = self.child(node, key)
            if child is None:
                return node, steps
            node = child
        return node, len(path)

    def node(self, path: JsonPath) -> Node:
        return self.nearest(path)[0]

    def position(self, path: JsonPath) -> tuple[int, int]:
        return self.lines.position(self.node(path).start)

    def source(self, path: JsonPath) -> str:
        node = self.node(path)
        return self.text[node.start : node.end]

    def repeated_keys(self) -> Iterator[tuple[JsonPath, Node]]:
        """Each member that loses to a later one with the same key."""
        pending: list[tuple[JsonPath, Node]] = [((), self.root)] if self._has_repeats else []
        for path, node in pending:
            for child in self.children(node):
                if self.child(node, child.key) is child:
                    pending.append(((*path, child.key), child))
                else:
                    yield (*path, child.key), child


def _check_limits(value: Any) -> None:
    level, seen = [value], 0
    for _ in range(MAX_DEPTH + 1):
        containers = [each.values() if type(each) is dict else each for each in level if type(each) in (dict, list)]
        seen += sum(map(len, containers))
        if seen > MAX_VALUES:
            raise PastLimit(f"the file holds more than the limit of {MAX_VALUES:,} values")
        if not containers:
            return
        level = [child for container in containers for child in container]
    raise PastLimit


def lookup(value: Any, path: JsonPath, default: Any = None) -> Any:
    for key in path:
        keys = value if isinstance(value, dict) else range(len(value) if isinstance(value, list) else 0)
        if key not in keys:
            return default
        value = value[key]
    return value


def dotted(path: JsonPath) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path).removeprefix(".")
