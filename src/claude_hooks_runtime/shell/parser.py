"""The grammar of bash, read leniently: what is not valid still gives a tree, with every command that it holds."""

from __future__ import annotations

from claude_hooks_runtime.shell.scanner import BLANKS, END, QUOTING, WORD_ENDS, Scanner, any_of
from claude_hooks_runtime.shell.syntax import BREAK, Block, Command, Parameter, Redirect, Substitution

TYPE_CHECKING = False
if TYPE_CHECKING:
    from claude_hooks_runtime.shell.syntax import Node, Part, Word

_COMMAND_ENDS = "\n;&|)" + END
_COMMAND_STOPS = any_of(_COMMAND_ENDS + QUOTING + "<>(#{~")
_REDIRECTS = {"<<<", "<<-", "&>>", "<<", ">>", "&>", ">&", "<&", ">|", "<>", "<", ">", ""}
_OPENERS = {"if": ("{", "fi"), "{": ("{", "}"), "while": ("while", "done"), "until": ("while", "done")}
_FILLERS = {"then", "elif", "else", "do", "!", "coproc", "fi", "done", "esac", "}"}
_RESERVED = {*_OPENERS, *_FILLERS, "for", "select", "case", "function", "[[", "time"}
_RESERVED_STARTS = {word[:2] for word in _RESERVED}


def parse(text: str, is_in_place: bool = False) -> list[Node]:
    """With `is_in_place`, commands say where they end in this text."""
    parser = Parser(text)
    parser.is_in_place = is_in_place
    return parser.statements()


class Parser(Scanner):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.is_in_place = False
        self._heredocs: list[tuple[Redirect, str, bool]] = []

    def statements(self, closer: str = "") -> list[Node]:
        """Read up to and past the closer: a reserved word, `)`, or `;;` for one branch of a `case`."""
        text = self.text
        nodes: list[Node] = []
        is_piped = False
        while (char := text[self.position]) != END:
            if char in BLANKS:
                self.position += 1
            elif char in "\n#" or (char == "\\" and text[self.position + 1] == "\n"):
                self._skip_space(newlines=True)
            elif char in ";&|)" and not text.startswith("&>", self.position):
                pair = text[self.position : self.position + 2]
                operator = pair if pair in ("&&", "||", "|&", ";;", ";&") else char
                self.position += len(operator)
                if operator == closer or (operator == ";&" and closer == ";;"):
                    break
                is_piped = bool(nodes) and operator in ("|", "|&")
                if nodes and not is_piped:
                    nodes[-1].then = operator
            else:
                may_be_reserved = text[self.position : self.position + 2] in _RESERVED_STARTS or char in "!{}"
                head = self.peek() if may_be_reserved else ""
                if head == "esac" and closer == ";;":
                    break
                if head in _RESERVED:
                    self.position += len(head)
                    if head == closer:
                        break
                    if not (node := self._compound(head)):
                        continue
                else:
                    node = self._subshell() if char == "(" else self._command()
                if is_piped:
                    _pipe_into(nodes, node)
                    is_piped = False
                else:
                    nodes.append(node)
        return nodes

    def _command(self) -> Node:
        text = self.text
        words: list[Word] = []
        redirects: list[Redirect] = []
        is_literal = True
        end = self.position
        while True:
            stop = self.next_stop(_COMMAND_STOPS)
            char, plain = text[stop], text[self.position : stop]
            ends_here = char in _COMMAND_ENDS and (char != "&" or text[stop + 1] != ">")
            descriptor = ""
            if found := plain.split():
                if not ends_here and not plain[-1].isspace():  # the last word goes on past the stop
                    if char not in "<>&":
                        stop -= len(found.pop())
                    elif found[-1].isdigit():
                        descriptor = found.pop()
                words += found
                end = self.position + len(plain.rstrip()) if found else end
            self.position = stop
            if ends_here or text[stop] == "#":
                break
            if text[stop] == "(":
                if len(words) == 1 and text[stop + 1 : stop + 9].lstrip().startswith(")"):
                    return self._function(str(words[0]))
                break
            if text[stop] in "<>&" and text[stop + 1] != "(":
                redirects.append(self._redirect(descriptor))
            elif text.startswith(("\\\n", "\\\r\n"), stop):
                self.position = text.index("\n", stop) + 1
                continue
            else:
                words.append(word := self._argument())
                is_literal = is_literal and isinstance(word, str)
            end = self.position
        return Command(words, redirects, is_literal, end if self.is_in_place else -1)

    def _argument(self) -> Word:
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
            array += [item, BREAK] if isinstance(item, str) else [*item, BREAK]
        return array

    def _redirect(self, descriptor: str) -> Redirect:
        operator = self.text[self.position : self.position + 3]
        while operator not in _REDIRECTS:
            operator = operator[:-1]
        self.position += len(operator)
        self._skip_space()
        start = self.position
        redirect = Redirect(descriptor.strip("01") + operator, self._argument())
        if operator in ("<<", "<<-"):
            written = self.text[start : self.position]
            delimiter = "".join(char for char in written if char not in "'\"\\")
            self._heredocs.append((redirect, delimiter, delimiter == written))
            redirect.target = ""
        return redirect

    def _skip_space(self, newlines: bool = False) -> None:
        text = self.text
        while True:
            char = text[self.position]
            if char in BLANKS:
                self.position += 1
            elif char == "\\" and text[self.position + 1] == "\n":
                self.position += 2
            elif char == "#":
                self.position = text.index("\n", self.position)
            elif char == "\n" and newlines:
                self.position += 1
                if self._heredocs:
                    self._read_heredocs()
            else:
                return

    def _read_heredocs(self) -> None:
        for redirect, delimiter, expands in self._heredocs:
            body = self._heredoc_body(delimiter, redirect.operator.endswith("-"))
            redirect.target = Parser(body).quoted(END) if expands and ("$" in body or "`" in body) else body
        self._heredocs = []

    def _heredoc_body(self, delimiter: str, strips_tabs: bool) -> str:
        text = self.text
        start = search = self.position
        while 0 <= (found := text.find(delimiter, search)) < self.size:
            line_start, line_end = max(text.rfind("\n", 0, found) + 1, start), text.index("\n", found)
            indent, rest = text[line_start:found], text[found + len(delimiter) : line_end]
            if not indent.lstrip("\t" if strips_tabs else "") and rest[:1] in ("", "\r", ")"):
                self.position = found + len(delimiter)
                return text[start:line_start]
            search = line_end + 1
        self.position = self.size
        return text[start : self.size]

    def _compound(self, head: str) -> Node | None:
        self._skip_space()
        if head in _OPENERS:
            kind, closer = _OPENERS[head]
            return self._with_redirects(Block(kind, self.statements(closer)))
        if head in ("for", "select"):
            return self._with_redirects(self._for())
        if head == "case":
            return self._with_redirects(self._case())
        if head == "function":
            return self._function(str(self.word()))
        if head == "[[":
            return Command(["test", *self._words_until("]]")], [], False, -1)
        if head == "time" and self.text[self.position] == "-":
            self.word()
        return None

    def _subshell(self) -> Node:
        if (inside := self.arithmetic()) is not None:
            return Command(["test", [Parameter("", True, "#", inside)]], [], False, -1)
        self.position += 1
        return self._with_redirects(Block("(", self.statements(")")))

    def _with_redirects(self, block: Block) -> Block:
        self._skip_space()
        if self.text[self.position : self.position + 3].lstrip("0123456789&").startswith(("<", ">")):
            tail = self._command() if not self.text.startswith("&&", self.position) else block
            block.redirects = tail.redirects
        return block

    def _for(self) -> Block:
        name = str(self.word()) if self.arithmetic() is None else ""
        self._skip_space(newlines=True)
        listed = self._command() if self.peek() == "in" else None
        words: list[Word] = listed.words[1:] if listed else [[Parameter("@", True)]]
        return Block("for", self.statements("done"), name, words)

    def _case(self) -> Block:
        body: list[Node] = [Command(["test", *self._words_until("in")], [], False, -1)]
        self._skip_space(newlines=True)
        while self.position < self.size and self.peek() != "esac":
            self._words_until(")")
            body += self.statements(";;")
            self._skip_space(newlines=True)
        self.position += len(self.peek())
        return Block("{", body)

    def _function(self, name: str) -> Block:
        self._skip_space()
        if self.text[self.position] == "(":
            self._words_until(")")
        self._skip_space(newlines=True)
        opener = self.text[self.position]
        if opener not in "{(":
            return Block("function", [], name)
        self.position += 1
        return Block("function", self.statements("}" if opener == "{" else ")"), name)

    def _words_until(self, closer: str) -> list[Word]:
        """Words among which operators and line ends mean nothing."""
        words: list[Word] = []
        while True:
            self._skip_space(newlines=True)
            char = self.text[self.position]
            if char == END:
                return words
            if closer in (char, self.peek()):
                self.position += len(closer)
                return words
            if char in WORD_ENDS:
                self.position += 1
            else:
                words.append(self.word())


def _pipe_into(nodes: list[Node], node: Node) -> None:
    last = nodes[-1]
    if isinstance(last, Block) and last.kind == "|":
        last.body.append(node)
    else:
        nodes[-1] = Block("|", [last, node])
