"""Reading one word: quotes, escapes and the expansions in it."""

from __future__ import annotations

import re

from claude_hooks_runtime.shell.syntax import (
    CLOSE,
    COMMA,
    OPEN,
    TILDE,
    UNKNOWN,
    Parameter,
    Substitution,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from claude_hooks_runtime.shell.syntax import Node, Part, Word

END = "\0"
BLANKS = " \t\r"
WORD_ENDS = BLANKS + "\n;&|<>()" + END
QUOTING = "'\"\\$`"
_MARKS = {"{": OPEN, ",": COMMA, "}": CLOSE, "~": TILDE}
_NAME_CHARACTERS = "_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
_SPECIAL_PARAMETERS = "@*#?$!-0123456789"
_PARAMETER_OPERATORS = {":-", ":=", ":?", ":+", "%%", "##", "-", "=", "?", "+", "%", "#"}
_EXTENDED_GLOB_SIGNS = ("!", "@", "*", "+", "?")
# Looking ahead only this far keeps the time linear in the length of the text.
_MAX_NAME_LENGTH = 64
_MAX_BRACKET_LENGTH = 400


def any_of(characters: str) -> re.Pattern[str]:
    return re.compile(f"[{re.escape(characters)}]")


_WORD_STOPS = any_of(WORD_ENDS + QUOTING + "{,}~")
_QUOTE_STOPS = any_of('"\\$`' + END)


def unescape(text: str) -> str:
    """Backslash escapes, as `$'…'` and printf read them."""
    for escape, char in (("\\n", "\n"), ("\\t", "\t"), ("\\'", "'"), ("\\x20", " ")):
        text = text.replace(escape, char)
    return text


class Scanner:
    """It never fails: a quote or bracket that is not closed runs to the end of the text."""

    def __init__(self, text: str) -> None:
        self.text = text.replace(END, "") + "\n" + END * 2
        self.size = len(self.text) - 2
        self.position = 0

    def next_stop(self, stops: re.Pattern[str]) -> int:
        """Where ordinary text ends. Every kind of stop includes END."""
        stop = stops.search(self.text, self.position)
        return stop.start() if stop else -1

    def statements(self, closer: str = "") -> list[Node]:
        raise NotImplementedError

    def peek(self) -> str:
        """The next word, if it is written without quotes or expansions."""
        end = self.next_stop(_WORD_STOPS)
        if end == self.position and self.text[end] in "{}":
            end += 1
        if self.text[end] not in WORD_ENDS:
            return ""
        return self.text[self.position : end]

    def word(self, ends: str = WORD_ENDS) -> Word:
        text = self.text
        parts: list[Any] = []  # each is a Part, and a string as long as the word is literal
        is_literal = True
        while True:
            stop = self.next_stop(_WORD_STOPS)
            plain = text[self.position : stop]
            char = text[stop]
            self.position = stop
            if char == "(" and (pattern := self._extended_glob(plain)):
                parts.append(pattern)
                is_literal = False
                continue
            if plain:
                parts.append(plain)
            if char in ends:
                return "".join(parts) if is_literal else parts
            self.position += 1
            if char == "'":
                parts.append(self._read_up_to(text.find("'", self.position)))
            elif char == '"':
                quoted = self.quoted('"')
                parts += quoted
                is_literal = is_literal and len(quoted) == 1
            elif char == "\\":
                parts.append(self._escaped())
            elif char in "$`":
                parts.append(self._expansion(char, is_quoted=False))
                is_literal = False
            elif is_literal and char not in "{~":
                parts.append(char)
            else:
                parts.append(_MARKS.get(char, char))
                is_literal = False

    def quoted(self, closer: str) -> list[Part]:
        """The inside of double quotes or, with END as the closer, of a here-document.

        The first part is always text.
        """
        text = self.text
        parts: list[Part] = []
        while True:
            stop = self.next_stop(_QUOTE_STOPS)
            parts.append(text[self.position : stop])
            char = text[stop]
            if char == END:
                self.position = stop
                return parts
            self.position = stop + 1
            if char == closer:
                return parts
            if char == "\\" and text[self.position] in "$`\\\n" + closer:
                parts.append(self._escaped())
            elif char in "$`":
                parts.append(self._expansion(char, is_quoted=True))
            else:
                parts.append(char)

    def arithmetic(self) -> list[Part] | None:
        """Read `((…))`, unless the two brackets turn out to open subshells."""
        if not self.text.startswith("((", self.position):
            return None
        close = self._matching_bracket(self.position + 1)
        if close < 0 or self.text[close + 1] != ")":
            return None
        inside = self.text[self.position + 2 : close]
        self.position = close + 2
        if "$(" in inside or "`" in inside:
            return type(self)(inside).quoted(END)
        return []

    def _escaped(self) -> str:
        """The character after a backslash. An escaped line end only joins two lines."""
        char = self.text[self.position]
        if char == END:
            return ""
        self.position += 1
        return "" if char == "\n" else char

    def _read_up_to(self, closer_index: int) -> str:
        """Return the text before a closing quote, and move past that. It is at -1 if missing."""
        start = self.position
        if closer_index < 0:
            self.position = self.size
            return self.text[start : self.size]
        self.position = closer_index + 1
        return self.text[start:closer_index]

    def _find_unescaped(self, char: str) -> int:
        start = self.position
        while (index := self.text.find(char, start)) >= 0:
            before = self.text[start:index]
            backslashes = len(before) - len(before.rstrip("\\"))
            if backslashes % 2 == 0:
                return index
            start = index + 1
        return -1

    def _matching_bracket(self, start: int) -> int:
        """The index of the `)` that closes the `(` at `start`, or -1."""
        depth = 0
        for index, char in enumerate(self.text[start : start + _MAX_BRACKET_LENGTH], start):
            if char == "(":
                depth += 1
            elif char == ")":
                depth -= 1
            if depth == 0:
                return index
        return -1

    def _extended_glob(self, before: str) -> str:
        """Read `!(a|b)` as `*` and the other forms as `{a,b}`, which match about the same."""
        if not before.endswith(_EXTENDED_GLOB_SIGNS):
            return ""
        close = self._matching_bracket(self.position)
        if close <= self.position + 1:
            return ""
        choices = self.text[self.position + 1 : close].replace("|", COMMA)
        self.position = close + 1
        if before[-1] == "!":
            return before[:-1] + "*"
        # Twice, because braces around a single choice do not expand.
        return before[:-1] + OPEN + choices + COMMA + choices + CLOSE

    def _expansion(self, opener: str, is_quoted: bool) -> Part:
        """Read what follows a `$` or a backtick."""
        if opener == "`":
            body = self._read_up_to(self._find_unescaped("`"))
            body = body.replace("\\`", "`").replace("\\$", "$")
            return Substitution(type(self)(body).statements(), is_quoted)
        char = self.text[self.position]
        if char == "(":
            if (inside := self.arithmetic()) is not None:
                return arithmetic_result(inside, is_quoted)
            self.position += 1
            return Substitution(self.statements(")"), is_quoted)
        if char == "{":
            self.position += 1
            return self._braced_parameter(is_quoted)
        if char in "'\"" and not is_quoted:
            return self._dollar_quote(char)
        if name := self._name():
            return Parameter(name, is_quoted)
        return "$"

    def _dollar_quote(self, quote: str) -> str:
        """`$'…'` has escapes. `$"…"` is left to be read as ordinary double quotes."""
        if quote == '"':
            return ""
        self.position += 1
        return unescape(self._read_up_to(self._find_unescaped("'")))

    def _name(self) -> str:
        ahead = self.text[self.position : self.position + _MAX_NAME_LENGTH]
        if ahead[0] in _SPECIAL_PARAMETERS:
            length = 1
        else:
            length = len(ahead) - len(ahead.lstrip(_NAME_CHARACTERS))
        self.position += length
        return ahead[:length]

    def _braced_parameter(self, is_quoted: bool) -> Part:
        name = self._name()
        if self.text.startswith(("[@]", "[*]"), self.position):
            self.position += 3
        operator = self.read_longest(_PARAMETER_OPERATORS, max_length=2)
        operand = self.word(ends="}" + END)
        if self.text[self.position] == "}":
            self.position += 1
        if operand and not operator:
            operator = UNKNOWN
        return Parameter(name, is_quoted, operator, operand)

    def read_longest(self, operators: set[str], max_length: int) -> str:
        """Read the longest of these operators that comes next, if any does."""
        operator = self.text[self.position : self.position + max_length]
        while operator and operator not in operators:
            operator = operator[:-1]
        self.position += len(operator)
        return operator


def arithmetic_result(inside: list[Part], is_quoted: bool) -> Parameter:
    """A nameless parameter: its value is unknown, and the substitutions inside it still run."""
    return Parameter("", is_quoted, operator="#", operand=inside)
