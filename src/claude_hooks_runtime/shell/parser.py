"""The grammar of bash, read leniently: invalid text still gives a tree with all its commands."""

from __future__ import annotations

from claude_hooks_runtime.shell.scanner import (
    BLANKS,
    END,
    QUOTING,
    WORD_ENDS,
    Scanner,
    any_of,
    arithmetic_result,
)
from claude_hooks_runtime.shell.syntax import (
    BREAK,
    NO_POSITION,
    Block,
    Command,
    Parameter,
    Redirect,
    Substitution,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from claude_hooks_runtime.shell.syntax import Node, Part, Word

_COMMAND_ENDS = "\n;&|)" + END
_COMMAND_STOPS = any_of(_COMMAND_ENDS + QUOTING + "<>(#{~")
_REDIRECTS = {"<<<", "<<-", "&>>", "<<", ">>", "&>", ">&", "<&", ">|", "<>", "<", ">"}
_OPERATORS = {"&&", "||", "|&", ";;", ";&", ";", "&", "|", ")"}
_CLOSERS = {"if": "fi", "{": "}", "while": "done", "until": "done"}
# Every branch is taken, so these words make no difference.
_IGNORED = {"then", "elif", "else", "do", "!", "coproc", "fi", "done", "esac", "}"}
_RESERVED = {*_CLOSERS, *_IGNORED, "for", "select", "case", "function", "[[", "time"}
# Most commands start with none of these, and are spared the look for a token.
_TOKEN_SIGNS = ";&|()!{}"
_RESERVED_STARTS = {word[:2] for word in _RESERVED}


def parse(text: str, is_in_place: bool = False) -> list[Node]:
    """With `is_in_place`, commands record where they end in this text."""
    parser = Parser(text)
    parser.is_in_place = is_in_place
    return parser.statements()


class _Heredoc:
    """A here-document whose body is still to come, after the end of the line."""

    def __init__(self, redirect: Redirect, written_delimiter: str) -> None:
        self.redirect = redirect
        self.delimiter = "".join(char for char in written_delimiter if char not in "'\"\\")
        self.expands = self.delimiter == written_delimiter
        self.allowed_indent = "\t" if redirect.operator.endswith("-") else ""


class Parser(Scanner):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.is_in_place = False
        self._heredocs: list[_Heredoc] = []

    def statements(self, closer: str = "") -> list[Node]:
        """Read up to and past the closer: a reserved word, `)`, or `;;` for a branch of `case`."""
        text = self.text
        nodes: list[Node] = []
        is_piped = False
        while (char := self._skip_space(newlines=True)) != END:
            token = ""
            if char in _TOKEN_SIGNS or text[self.position : self.position + 2] in _RESERVED_STARTS:
                token = self._token(closer)
            node: Node | None = None
            if not token:
                node = self._command()
            elif token in _OPERATORS:
                is_piped = token in ("|", "|&")
                if nodes and not is_piped:
                    nodes[-1].then = token
            elif token == END:
                break
            else:
                node = self._compound(token)
            if node is None:
                continue
            if is_piped:
                _pipe_into(nodes, node)
                is_piped = False
            else:
                nodes.append(node)
        return nodes

    def _token(self, closer: str) -> str:
        """Read an operator or a reserved word, if one is next. The closer is returned as END.

        A `(` is returned but not read, since it may open arithmetic as well as a subshell.
        """
        char = self.text[self.position]
        if char == "(":
            return char
        pair = self.text[self.position : self.position + 2]
        if char in _OPERATORS and pair != "&>":
            token = pair if pair in _OPERATORS else char
        elif (token := self.peek()) not in _RESERVED:
            return ""
        elif token == "esac" and closer == ";;":  # the last branch needs no `;;`
            return END
        self.position += len(token)
        if token == closer or (closer == ";;" and token == ";&"):
            return END
        return token

    def _command(self) -> Node:
        """Read a simple command, or a function that is defined as `name()`.

        Stretches of plain words are split in one step, which is far quicker than word by word.
        """
        text = self.text
        command = Command([], [], True, self.position)
        while True:
            stop = self.next_stop(_COMMAND_STOPS)
            plain = text[self.position : stop].rstrip()
            if plain:
                command.words += plain.split()
                command.end = self.position + len(plain)
            self.position = stop
            char = text[stop]
            if char in _COMMAND_ENDS and (char != "&" or text[stop + 1] != ">"):
                break
            is_in_word = plain != "" and command.end == stop
            if char in "<>&":
                self._add_redirect(command, is_in_word)
            elif is_in_word or char not in "#(":
                self._add_argument(command, is_in_word)
            elif self._defines_function(command):
                return self._function(str(command.words[0]))
            else:
                break
        if not self.is_in_place:
            command.end = NO_POSITION
        return command

    def _defines_function(self, command: Command) -> bool:
        """Whether the command is one word so far, and `()` follows."""
        ahead = self.text[self.position : self.position + 9]
        return len(command.words) == 1 and ahead[0] == "(" and ahead[1:].lstrip().startswith(")")

    def _add_argument(self, command: Command, is_in_word: bool) -> None:
        """With `is_in_word`, the command's last word is only the plain start of this argument."""
        if is_in_word:
            self.position -= len(command.words.pop())
        elif self.text.startswith(("\\\n", "\\\r\n"), self.position):
            self.position = self.text.index("\n", self.position) + 1
            return
        word = self._argument()
        command.words.append(word)
        command.end = self.position
        if not isinstance(word, str):
            command.is_literal = False

    def _add_redirect(self, command: Command, is_in_word: bool) -> None:
        """With `is_in_word`, the command's last word touches the operator, as in `2>`."""
        descriptor = ""
        if is_in_word and str(command.words[-1]).isdigit():
            descriptor = str(command.words.pop())
        if self.text[self.position + 1] == "(":  # a process substitution
            self._add_argument(command, is_in_word=False)
            return
        operator = self.read_longest(_REDIRECTS, max_length=3)
        self._skip_space()
        start = self.position
        # Standard input and output go without their numbers.
        redirect = Redirect(descriptor.strip("01") + operator, self._argument())
        if operator in ("<<", "<<-"):
            self._heredocs.append(_Heredoc(redirect, self.text[start : self.position]))
            redirect.target = ""
        command.redirects.append(redirect)
        command.end = self.position

    def _argument(self) -> Word:
        """Read a word, a process substitution, or an array such as `name=(a b)`."""
        text = self.text
        if text[self.position] in "<>&" and text[self.position + 1] == "(":
            self.position += 2
            return [Substitution(self.statements(")"), is_quoted=True, is_file=True)]
        word = self.word()
        if text[self.position] != "(" or not isinstance(word, str) or not word.endswith("="):
            return word
        self.position += 1
        array: list[Part] = [word]
        for item in self._words_until(")"):
            if isinstance(item, str):
                array.append(item)
            else:
                array += item
            array.append(BREAK)
        return array

    def _skip_space(self, newlines: bool = False) -> str:
        """Skip blanks, escaped line ends and comments. Return the character that follows them."""
        text = self.text
        while (char := text[self.position]) in " \t\r\n\\#":
            if char in BLANKS:
                self.position += 1
            elif char == "\n" and newlines:
                self.position += 1
                if self._heredocs:
                    self._read_heredocs()
            elif char == "#":
                self.position = text.index("\n", self.position)
            elif text.startswith("\\\n", self.position):
                self.position += 2
            else:
                break
        return char

    def _read_heredocs(self) -> None:
        for heredoc in self._heredocs:
            body = self._heredoc_body(heredoc)
            if heredoc.expands and ("$" in body or "`" in body):
                heredoc.redirect.target = Parser(body).quoted(END)
            else:
                heredoc.redirect.target = body
        self._heredocs = []

    def _heredoc_body(self, heredoc: _Heredoc) -> str:
        text = self.text
        start = self.position
        search_from = start
        while 0 <= (index := text.find(heredoc.delimiter, search_from)) < self.size:
            line_start = max(text.rfind("\n", 0, index) + 1, start)
            line_end = text.index("\n", index)
            delimiter_end = index + len(heredoc.delimiter)
            starts_line = not text[line_start:index].lstrip(heredoc.allowed_indent)
            rest_of_line = text[delimiter_end:line_end]
            if starts_line and rest_of_line[:1] in ("", "\r", ")"):
                self.position = delimiter_end
                return text[start:line_start]
            search_from = line_end + 1
        self.position = self.size
        return text[start : self.size]

    def _compound(self, token: str) -> Node | None:
        """Read what a `(` or a reserved word opens, if it opens anything."""
        if token == "(":
            return self._subshell()
        char = self._skip_space()
        if token in _CLOSERS:
            kind = "while" if token in ("while", "until") else "{"
            return self._with_redirects(Block(kind, self.statements(_CLOSERS[token])))
        if token in ("for", "select"):
            return self._with_redirects(self._for())
        if token == "case":
            return self._with_redirects(self._case())
        if token == "function":
            return self._function(str(self.word()))
        if token == "[[":
            return _test_command(self._words_until("]]"))
        if token == "time" and char == "-":
            self.word()
        return None

    def _subshell(self) -> Node:
        if (inside := self.arithmetic()) is not None:
            return _test_command([[arithmetic_result(inside, is_quoted=True)]])
        self.position += 1
        return self._with_redirects(Block("(", self.statements(")")))

    def _with_redirects(self, block: Block) -> Block:
        self._skip_space()
        ahead = self.text[self.position : self.position + 3]
        if ahead.lstrip("0123456789&").startswith(("<", ">")) and not ahead.startswith("&&"):
            block.redirects = self._command().redirects
        return block

    def _for(self) -> Block:
        name = ""
        if self.arithmetic() is None:
            name = str(self.word())
        self._skip_space(newlines=True)
        words: list[Word] = [[Parameter("@", is_quoted=True)]]
        if self.peek() == "in":
            words = self._command().words[1:]
        return Block("for", self.statements("done"), name, words)

    def _case(self) -> Block:
        body: list[Node] = [_test_command(self._words_until("in"))]
        self._skip_space(newlines=True)
        while self.position < self.size and self.peek() != "esac":
            self._words_until(")")
            body += self.statements(";;")
            self._skip_space(newlines=True)
        self.position += len(self.peek())
        return Block("{", body)

    def _function(self, name: str) -> Block:
        if self._skip_space() == "(":
            self._words_until(")")
        opener = self._skip_space(newlines=True)
        if opener not in "{(":
            return Block("function", [], name)
        self.position += 1
        closer = "}" if opener == "{" else ")"
        return Block("function", self.statements(closer), name)

    def _words_until(self, closer: str) -> list[Word]:
        """Words among which operators and line ends mean nothing."""
        words: list[Word] = []
        while (char := self._skip_space(newlines=True)) != END:
            if closer in (char, self.peek()):
                self.position += len(closer)
                break
            if char in WORD_ENDS:
                self.position += 1
            else:
                words.append(self.word())
        return words


def _test_command(words: list[Word]) -> Command:
    """A command for words that the shell only expands and compares."""
    return Command(["test", *words], redirects=[], is_literal=False, end=NO_POSITION)


def _pipe_into(nodes: list[Node], node: Node) -> None:
    if not nodes:
        nodes.append(node)
        return
    last = nodes[-1]
    if isinstance(last, Block) and last.kind == "|":
        last.body.append(node)
    else:
        nodes[-1] = Block("|", [last, node])
