"""Reading one word: quotes, escapes and the expansions in it."""

from __future__ import annotations

import re

from claude_hooks_runtime.shell.syntax import CLOSE, COMMA, OPEN, TILDE, UNKNOWN, Parameter, Substitution

TYPE_CHECKING = False
if TYPE_CHECKING:
    from claude_hooks_runtime.shell.syntax import Node, Part, Word

END = "\0"
BLANKS = " \t\r"
WORD_ENDS = BLANKS + "\n;&|<>()" + END
QUOTING = "'\"\\$`"
_MARKS = {"{": OPEN, ",": COMMA, "}": CLOSE, "~": TILDE}
_NAME_CHARACTERS = "_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
_LONGEST_NAME = 64
_LONGEST_BRACKET = 400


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
        found = stops.search(self.text, self.position)
        return found.start() if found else -1

    def statements(self, closer: str = "") -> list[Node]:
        raise NotImplementedError

    def peek(self) -> str:
        """The next word, if it is written without quotes or expansions."""
        end = self.next_stop(_WORD_STOPS)
        if end == self.position and self.text[end] in "{}":
            end += 1
        return self.text[self.position : end] if self.text[end] in WORD_ENDS else ""

    def word(self, ends: str = WORD_ENDS) -> Word:
        text = self.text
        parts: list[Part] = []
        is_literal = True
        while True:
            stop = self.next_stop(_WORD_STOPS)
            plain, char = text[self.position : stop], text[stop]
            self.position = stop
            if char == "(" and plain and plain[-1] in "!@*+?" and (pattern := self._extended_glob(plain)):
                parts.append(pattern)
                is_literal = False
                continue
            if plain:
                parts.append(plain)
            if char in ends:
                return "".join(parts) if is_literal else parts  # type: ignore[arg-type]
            self.position += 1
            if char == "'":
                parts.append(self._until("'"))
            elif char == '"':
                quoted = self.quoted('"')
                parts += quoted
                is_literal = is_literal and len(quoted) == 1
            elif char == "\\":
                parts.append(self._escaped())
            elif char in "$`":
                parts.append(self._expansion(char, is_quoted=False))
                is_literal = False
            elif char in "{~" or not is_literal:
                parts.append(_MARKS.get(char, char))
                is_literal = False
            else:
                parts.append(char)

    def quoted(self, closer: str) -> list[Part]:
        """The inside of double quotes or, with END as the closer, a here-document. The first part is always text."""
        text = self.text
        parts: list[Part] = []
        while True:
            stop = self.next_stop(_QUOTE_STOPS)
            parts.append(text[self.position : stop])
            char = text[stop]
            self.position = stop + (char != END)
            if char in (closer, END):
                return parts
            if char == "\\" and text[self.position] in "$`\\\n" + closer:
                parts.append(self._escaped())
            elif char in "$`":
                parts.append(self._expansion(char, is_quoted=True))
            else:
                parts.append(char)

    def arithmetic(self) -> list[Part] | None:
        """Read `((…))`, unless the two brackets turn out to open subshells."""
        close = self._matching_bracket(self.position + 1) if self.text.startswith("((", self.position) else -1
        if close < 0 or self.text[close + 1] != ")":
            return None
        inside, self.position = self.text[self.position + 2 : close], close + 2
        return type(self)(inside).quoted(END) if "$(" in inside or "`" in inside else []

    def _escaped(self) -> str:
        char = self.text[self.position]
        self.position += char != END
        return "" if char in "\n" + END else char

    def _until(self, closer: str, has_escapes: bool = False) -> str:
        start = search = self.position
        while (end := self.text.find(closer, search)) >= 0 and has_escapes:
            before = self.text[search:end]
            if (len(before) - len(before.rstrip("\\"))) % 2 == 0:
                break
            search = end + 1
        self.position = end + 1 if end >= 0 else self.size
        return self.text[start : end if end >= 0 else self.size]

    def _matching_bracket(self, start: int) -> int:
        depth = 0
        for index, char in enumerate(self.text[start : start + _LONGEST_BRACKET], start):
            depth += (char == "(") - (char == ")")
            if not depth:
                return index
        return -1

    def _extended_glob(self, before: str) -> str:
        """`!(a|b)` as `*`, and the other forms as `{a,b}`: near enough to tell what they can match."""
        close = self._matching_bracket(self.position)
        if close <= self.position + 1:
            return ""
        choices, self.position = self.text[self.position + 1 : close].replace("|", COMMA), close + 1
        return before[:-1] + ("*" if before[-1] == "!" else OPEN + choices + COMMA + choices + CLOSE)

    def _expansion(self, opener: str, is_quoted: bool) -> Part:
        if opener == "`":
            body = self._until("`", has_escapes=True).replace("\\`", "`").replace("\\$", "$")
            return Substitution(type(self)(body).statements(), is_quoted)
        char = self.text[self.position]
        if char == "(":
            if (inside := self.arithmetic()) is not None:
                return Parameter("", is_quoted, "#", inside)
            self.position += 1
            return Substitution(self.statements(")"), is_quoted)
        if char == "{":
            self.position += 1
            return self._braced_parameter(is_quoted)
        if char == "'" and not is_quoted:
            self.position += 1
            return unescape(self._until("'", has_escapes=True))
        if char == '"' and not is_quoted:
            return ""
        name = self._name()
        return Parameter(name, is_quoted) if name else "$"

    def _name(self) -> str:
        ahead = self.text[self.position : self.position + _LONGEST_NAME]
        length = 1 if ahead[0] in "@*#?$!-0123456789" else len(ahead) - len(ahead.lstrip(_NAME_CHARACTERS))
        self.position += length
        return ahead[:length]

    def _braced_parameter(self, is_quoted: bool) -> Part:
        name = self._name()
        if self.text.startswith(("[@]", "[*]"), self.position):
            self.position += 3
        ahead = self.text[self.position : self.position + 2]
        operator = next(
            (sign for sign in (":-", ":=", ":?", ":+", "%%", "##", *"-=?+%#") if ahead.startswith(sign)), ""
        )
        self.position += len(operator)
        operand = self.word(ends="}" + END)
        self.position += self.text[self.position] == "}"
        return Parameter(name, is_quoted, operator or (UNKNOWN if operand else ""), operand)
