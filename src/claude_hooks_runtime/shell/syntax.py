"""The tree that the parser builds, and the marks for what a plain string cannot express."""

from __future__ import annotations

# Private-use characters, so that a value that is only partly known is still an ordinary string.
UNKNOWN = "\ue000"  # text that only running the command would give
UNSET = "\ue001"  # a variable that nothing sets, so it may well be empty
FETCHED = "\ue002"  # text that was downloaded or decoded, and that nobody has read
BREAK = "\ue003"  # the gap between two fields
# Characters that have a meaning because they are outside quotes.
OPEN = "\ue004"  # {
COMMA = "\ue005"  # ,
CLOSE = "\ue006"  # }
TILDE = "\ue007"  # ~

NO_POSITION = -1
_MAX_SHOWN = 200


class TooLarge(Exception):
    """Working the command out would take more time or memory than a hook has."""


class Parameter:
    """`$name`, or `${name<operator><operand>}`."""

    def __init__(self, name: str, is_quoted: bool, operator: str = "", operand: Word = "") -> None:
        self.name = name
        self.is_quoted = is_quoted
        self.operator = operator
        self.operand = operand


class Substitution:
    """`$(body)` or backticks; with `is_file`, `<(body)` or `>(body)`."""

    def __init__(self, body: list[Node], is_quoted: bool, is_file: bool = False) -> None:
        self.body = body
        self.is_quoted = is_quoted
        self.is_file = is_file


class Redirect:
    """The target of a here-document is its body."""

    def __init__(self, operator: str, target: Word) -> None:
        self.operator = operator
        self.target = target


class Command:
    __slots__ = ("end", "is_literal", "redirects", "then", "words")

    def __init__(
        self, words: list[Word], redirects: list[Redirect], is_literal: bool, end: int
    ) -> None:
        self.words = words
        self.redirects = redirects
        self.is_literal = is_literal  # no word needs expanding
        self.end = end  # where one more word could be written, if the text was parsed in place
        self.then = ";"  # the operator that follows


class Block:
    """A compound command. `kind` is one of `|`, `(`, `{`, `while`, `for` and `function`."""

    def __init__(
        self, kind: str, body: list[Node], name: str = "", words: list[Word] | None = None
    ) -> None:
        self.kind = kind
        self.body = body
        self.name = name
        self.words = words or []
        self.redirects: list[Redirect] = []
        self.then = ";"


TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Union

    Node = Union[Command, Block]
    Part = Union[str, Parameter, Substitution]
    Word = Union[str, list[Part]]  # a plain string needs no expanding


def is_known(text: str) -> bool:
    return text.isascii() or not (UNKNOWN in text or UNSET in text or FETCHED in text)


def shown(text: str) -> str:
    """A value as a message can quote it."""
    if len(text) > _MAX_SHOWN:
        half = _MAX_SHOWN // 2
        text = text[:half] + UNKNOWN + text[-half:]
    return "".join(char if char.isprintable() else "…" for char in text)
