"""A JSON text, its value, and where each part of the value stands.

The `json` module decides all values.
"""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, NoReturn

JsonPath = tuple[str | int, ...]
MAX_DEPTH = 100
MAX_VALUES = 100_000
STRING = r'"(?:[^"\\\n]++|\\.)*+"'
WHITESPACE = " \t\r\n"
_GAP = re.compile(r"[ \t\r\n,:]*")
_MAX_INTEGER_LENGTH = 300
_TOO_DEEP = f"values are nested deeper than the limit of {MAX_DEPTH} levels"


class InvalidJson(ValueError):
    def __init__(self, cause: str, offset: int) -> None:
        super().__init__(cause)
        self.offset = offset


class PastLimit(InvalidJson):
    """Past one of our limits, though the client may well load it."""

    def __init__(self, cause: str = _TOO_DEEP) -> None:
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
        start = self._starts[number - 1]
        if number < len(self._starts):
            return self.text[start : self._starts[number]].rstrip("\r\n")
        return self.text[start:].rstrip("\r\n")


def _integer(digits: str) -> int | float:
    # Python refuses very long integers; JavaScript reads them as floats.
    if len(digits) < _MAX_INTEGER_LENGTH:
        return int(digits)
    return float(digits)


_SKIPPER = json.JSONDecoder(parse_int=_integer)


class Document:
    """Positions are worked out on demand, one container at a time.

    A blank text is an empty object.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.is_blank = not text.strip()
        self._has_repeats = False
        self._children: dict[int, list[Node]] = {}
        self._members: dict[int, dict[str | int, Node]] = {}
        self.value: Any = {} if self.is_blank else self._parse()
        start = len(text) - len(text.lstrip(WHITESPACE))
        end = max(start, len(text.rstrip(WHITESPACE)))
        self.root = Node(key="", first=start, key_end=start, start=start, end=end)

    def _parse(self) -> Any:
        try:
            value = json.loads(
                self.text,
                object_pairs_hook=self._object,
                parse_constant=self._refuse,
                parse_int=_integer,
            )
        except json.JSONDecodeError as error:
            raise InvalidJson(error.msg, error.pos) from None
        except RecursionError:
            raise PastLimit from None
        # A text that is short and has few brackets cannot pass a limit.
        if len(self.text) > MAX_VALUES or self.text.count("[") + self.text.count("{") > MAX_DEPTH:
            _check_limits(value)
        return value

    def _object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members = dict(pairs)
        if len(members) < len(pairs):
            self._has_repeats = True
        return members

    def _refuse(self, constant: str) -> NoReturn:
        # Strings are matched too, so that the word is not found inside one.
        matches = re.finditer(f"{STRING}|(?P<constant>{constant})", self.text)
        offset = next(match.start() for match in matches if match["constant"])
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
        index = 0
        first = self._skip_gap(node.start + 1)
        while first < node.end - 1:
            if opener == "{":
                key, key_end = _SKIPPER.raw_decode(self.text, first)
            else:
                key, key_end = index, first
            start = self._skip_gap(key_end)
            _, end = _SKIPPER.raw_decode(self.text, start)
            yield Node(key, first, key_end, start, end)
            index += 1
            first = self._skip_gap(end)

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
        if not self._has_repeats:
            return
        pending: list[tuple[JsonPath, Node]] = [((), self.root)]
        for path, node in pending:
            for child in self.children(node):
                if self.child(node, child.key) is child:
                    pending.append(((*path, child.key), child))
                else:
                    yield (*path, child.key), child


def _check_limits(value: Any) -> None:
    level = [value]
    total = 0
    for _ in range(MAX_DEPTH + 1):
        containers: list[Any] = [item for item in level if type(item) is list]
        containers += [item.values() for item in level if type(item) is dict]
        total += sum(map(len, containers))
        if total > MAX_VALUES:
            raise PastLimit(f"the file holds more than the limit of {MAX_VALUES:,} values")
        if not containers:
            return
        level = list(chain.from_iterable(containers))
    raise PastLimit


def lookup(value: Any, path: JsonPath, default: Any = None) -> Any:
    for key in path:
        if isinstance(value, dict):
            exists = key in value
        else:
            exists = isinstance(value, list) and key in range(len(value))
        if not exists:
            return default
        value = value[key]
    return value


def dotted(path: JsonPath) -> str:
    steps = (f"[{key}]" if isinstance(key, int) else f".{key}" for key in path)
    return "".join(steps).removeprefix(".")
