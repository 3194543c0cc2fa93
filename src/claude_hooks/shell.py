"""The words and expansions of a shell command, found without running it."""

import importlib
import os
import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

# tree-sitter splits `$HOME/$DIR/a.sh` in the wrong places, so it only finds words; this takes them apart.
_VARIABLE = r"\$(?P<name>[A-Za-z_]\w*)|\$\{(?P<braced>[A-Za-z_]\w*)(?::?-(?P<fallback>[^{}]*))?\}"
_LITERAL = r"""(?P<literal>[^$`"'\\]+)"""
_PIECE = re.compile(
    rf"""{_LITERAL}|{_VARIABLE}|\\(?P<escaped>(?s:.))|(?P<quote>["'])|(?P<computed>\$[({{\d@*?#!$']|`)|(?s:.)"""
)
_PLAIN = r"""(?:[\w@%+=:,./~-]|\$\w|\$\{\w+\}|'[^']*'|"(?:[^"\\`$]|\$\w|\$\{\w+\})*+")++"""
_PLAIN_COMMAND = re.compile(rf"(?![^ ]*=)(?!(?:if|for|while|until|case|time|export|local)\b){_PLAIN}(?: +{_PLAIN})*+")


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
        """Its value, if that follows from these variables alone. Splitting and globs are left out."""
        value = ""
        for piece in self._pieces():
            if isinstance(piece, Variable):
                is_literal = piece.quote == "'"
                part = (
                    self.text[piece.start - self.start : piece.end - self.start]
                    if is_literal
                    else variables.get(piece.name)
                )
            else:
                part = piece
            if part is None:
                return None
            value += part
        if self.text == "~" or self.text.startswith("~/"):
            return variables["HOME"] + value[1:] if "HOME" in variables else None
        return value

    def _pieces(self) -> Iterator[str | Variable | None]:
        """Literal text and variables; None stands for something that only running can tell."""
        quote, offset = "", 0
        while found := _PIECE.match(self.text, offset):
            offset = found.end()
            if found["literal"]:
                yield found[0]
            elif name := found["name"] or found["braced"]:
                yield Variable(name, self.start + found.start(), self.start + offset, quote, found["fallback"])
            elif found["quote"] and quote in ("", found["quote"]):
                quote = "" if quote else found["quote"]
            elif quote == "'":
                offset = found.start() + 1
                yield found[0][0]
            elif found["escaped"]:
                yield found[0] if quote and found["escaped"] not in '$`"\\\n' else found["escaped"].strip("\n")
            else:
                yield None if found["computed"] else found[0]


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
        return byte if len(self.data) == len(self.text) else character_offset(self.data, byte)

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
        for node in [*command.children_by_field_name("name"), *command.children_by_field_name("argument")]:
            word = self.word(node)
            if words and words[-1].end == word.start:
                word = Word(words[-1].text + word.text, words.pop().start)
            words.append(word)
        return [word for word in words if word.text]


def character_offset(data: bytes, byte: int) -> int:
    return len(data[:byte].translate(None, bytes(range(0x80, 0xC0))))


@lru_cache(256)
def parse(text: str) -> Syntax:
    return Syntax(text)


@lru_cache(256)
def is_plain(text: str) -> bool:
    """Most hook commands are one program with arguments, which is not worth loading a parser for."""
    return bool(_PLAIN_COMMAND.fullmatch(text))


def commands(text: str) -> list[list[Word]]:
    """The words of every simple command, also inside substitutions."""
    if is_plain(text):
        return [[Word(found[0], found.start()) for found in re.finditer(_PLAIN, text)]]
    syntax = parse(text)
    return [words for node in syntax.nodes("command") if (words := syntax.words(node))]


def quote(text: str) -> str:
    """`text` as one word. Double quotes are kept for the look of a path; they need four characters escaped."""
    return '"' + re.sub(r'[$`"\\]', r"\\\g<0>", text) + '"'


def path_under(variable: str, relative: str | os.PathLike[str]) -> str:
    """A word for a file below the folder that a variable names."""
    rest = os.fspath(relative).replace(os.sep, "/")
    return f'"${variable}"/' + (rest if re.fullmatch(r"[\w./@+-]+", rest) else quote(rest))
