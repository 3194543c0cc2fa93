"""The words and expansions of a shell command, found without running it."""

import importlib
import os
import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

# tree-sitter splits `$HOME/$DIR/a.sh` in the wrong places, so it only finds the words, and this
# regex takes them apart.
_PIECE = re.compile(
    r"""(?P<literal>[^$`"'\\]+)"""
    r"|\$(?P<name>[A-Za-z_]\w*)"
    r"|\$\{(?P<braced>[A-Za-z_]\w*)(?::?-(?P<fallback>[^{}]*))?\}"
    r"|\\(?P<escaped>(?s:.))"
    r"""|(?P<quote>["'])"""
    r"|(?P<computed>\$[({\d@*?#!$']|`)"
    r"|(?s:.)"
)
_ESCAPABLE_IN_DOUBLE_QUOTES = '$`"\\\n'

_PLAIN_VARIABLE = r"\$\w|\$\{\w+\}"
_PLAIN_STRING = rf"""'[^']*'|"(?:[^"\\`$]|{_PLAIN_VARIABLE})*+\""""
_PLAIN_WORD = rf"(?:[\w@%+=:,./~-]|{_PLAIN_VARIABLE}|{_PLAIN_STRING})++"
_NO_ASSIGNMENT = r"(?![^ ]*=)"
_NO_KEYWORD = r"(?!(?:if|for|while|until|case|time|export|local)\b)"
_PLAIN_COMMAND = re.compile(rf"{_NO_ASSIGNMENT}{_NO_KEYWORD}{_PLAIN_WORD}(?: +{_PLAIN_WORD})*+")

_UTF8_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))


class Variable(NamedTuple):
    name: str
    start: int
    end: int
    quote: str
    """The quote that it stands in, if any. In single quotes it is not expanded."""
    fallback: str | None


class Word(NamedTuple):
    """A word as written. Offsets count characters of the whole command."""

    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def variables(self) -> list[Variable]:
        return [piece for piece in self._pieces() if isinstance(piece, Variable)]

    def expand(self, variables: Mapping[str, str]) -> str | None:
        """Its value, if these variables alone decide it. Splitting and globs are left out."""
        value = ""
        for piece in self._pieces():
            if isinstance(piece, Variable):
                piece = self._value_of(piece, variables)
            if piece is None:
                return None
            value += piece
        if self.text != "~" and not self.text.startswith("~/"):
            return value
        if "HOME" not in variables:
            return None
        return variables["HOME"] + value[1:]

    def _value_of(self, variable: Variable, variables: Mapping[str, str]) -> str | None:
        if variable.quote == "'":
            return self.text[variable.start - self.start : variable.end - self.start]
        return variables.get(variable.name)

    def _pieces(self) -> Iterator[str | Variable | None]:
        """Literal text and variables; None stands for something that only running can tell."""
        quote = ""
        offset = 0
        while match := _PIECE.match(self.text, offset):
            offset = match.end()
            name = match["name"] or match["braced"]
            if name:
                start = self.start + match.start()
                yield Variable(name, start, self.start + offset, quote, match["fallback"])
            elif match["quote"] and not quote:
                quote = match["quote"]
            elif match["quote"] == quote:
                quote = ""
            elif quote == "'" and not match["literal"]:
                # Here `\` and `$` are ordinary, and what follows them may be the closing quote.
                offset = match.start() + 1
                yield match[0][0]
            else:
                yield _text_of_piece(match, is_quoted=bool(quote))


def _text_of_piece(piece: re.Match[str], is_quoted: bool) -> str | None:
    if piece["computed"]:
        return None
    escaped = piece["escaped"]
    if not escaped or (is_quoted and escaped not in _ESCAPABLE_IN_DOUBLE_QUOTES):
        return piece[0]
    if escaped == "\n":
        return ""  # The line goes on.
    return escaped


@cache
def _parser(grammar: str) -> "Parser":
    from tree_sitter import Language, Parser

    return Parser(Language(importlib.import_module(f"tree_sitter_{grammar}").language()))


class Syntax:
    """A parsed script. Its error flag is no verdict on the syntax; `sh -n` is."""

    def __init__(self, text: str, grammar: str = "bash") -> None:
        self.text = text
        self.data = text.encode("utf-8", "surrogatepass")
        self.tree = _parser(grammar).parse(self.data)
        self.root = self.tree.root_node

    def offset(self, byte: int) -> int:
        if len(self.data) == len(self.text):
            return byte
        return character_offset(self.data, byte)

    def word(self, node: "Node") -> Word:
        start = self.offset(node.start_byte)
        return Word(self.text[start : self.offset(node.end_byte)], start)

    def nodes(self, *types: str) -> Iterator["Node"]:
        """In the order of the text."""
        pending = [self.root]
        while pending:
            node = pending.pop()
            if node.type in types:
                yield node
            pending += reversed(node.children)

    def words(self, command: "Node") -> list[Word]:
        """The program and its arguments, without assignments and redirections."""
        words: list[Word] = []
        nodes = command.children_by_field_name("name") + command.children_by_field_name("argument")
        for node in nodes:
            word = self.word(node)
            if words and words[-1].end == word.start:
                previous = words.pop()
                word = Word(previous.text + word.text, previous.start)
            words.append(word)
        return [word for word in words if word.text]


def character_offset(data: bytes, byte: int) -> int:
    return len(data[:byte].translate(None, _UTF8_CONTINUATION_BYTES))


@lru_cache(256)
def parse(text: str) -> Syntax:
    return Syntax(text)


@lru_cache(256)
def is_plain(text: str) -> bool:
    """Most hook commands are one program with arguments, and not worth loading a parser for."""
    return bool(_PLAIN_COMMAND.fullmatch(text))


def commands(text: str) -> list[list[Word]]:
    """The words of every simple command, also inside substitutions."""
    if is_plain(text):
        return [[Word(match[0], match.start()) for match in re.finditer(_PLAIN_WORD, text)]]
    syntax = parse(text)
    return [words for node in syntax.nodes("command") if (words := syntax.words(node))]


def quote(text: str) -> str:
    """`text` as one word.

    Double quotes are the usual look of a path; they need four characters escaped.
    """
    return '"' + re.sub(r'[$`"\\]', r"\\\g<0>", text) + '"'


def path_under(variable: str, relative: str | os.PathLike[str]) -> str:
    """A word for a file below the folder that a variable names."""
    rest = os.fspath(relative).replace(os.sep, "/")
    if not re.fullmatch(r"[\w./@+-]+", rest):
        rest = quote(rest)
    return f'"${variable}"/{rest}'
