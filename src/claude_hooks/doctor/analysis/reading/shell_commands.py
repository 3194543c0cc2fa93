"""The simple commands of a shell script: which program each starts, and code that it hands on."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from claude_hooks.doctor.analysis.reading.facts import (
    EMPTY,
    HOLE,
    SHELLS,
    UNKNOWN,
    WHOLE_EVENT,
    Context,
    Facts,
    Text,
)
from claude_hooks.doctor.analysis.reading.reader import Embedding
from claude_hooks.doctor.analysis.reading.shell_redirects import is_redirect
from claude_hooks.doctor.analysis.reading.shell_utilities import (
    POSITIONAL_PARAMETERS,
    UTILITIES,
    UtilityReader,
)
from claude_hooks.settings.scripts import language_of
from claude_hooks_runtime.shell.wrappers import program_index

if TYPE_CHECKING:
    from tree_sitter import Node

_RESERVED = ("then", "else", "elif", "fi", "do", "done", "esac", "}", "if", "while", "case")
"""Where the parser takes one of these for a program, the script's syntax is probably wrong."""
_BASH_BUILTINS = ("source", "shopt", "mapfile", "readarray", "pushd", "popd", "let", "disown")
_CHANGE_FILES = ("touch", "rm", "mv", "mkdir", "flock")
_NEED_NO_QUOTES = ("echo", "eval", "set", ":")
_CODE_OPTIONS = {"sh": r"-\w*c", "bash": r"-\w*c", "python": r"-\w*c", "javascript": "-[ep]|--eval"}


class _Command(NamedTuple):
    """The words of a simple command, from its program on."""

    nodes: "list[Node]"
    words: list[Text]

    @property
    def name(self) -> str:
        return self.words[0].text

    @property
    def arguments(self) -> list[Text]:
        return self.words[1:]


class ShellReader(UtilityReader):
    def __init__(
        self,
        language: str,
        text: str,
        facts: Facts,
        embedding: Embedding | None,
        read_embedded: Callable[[str, str, Facts, Context, Embedding], None],
    ) -> None:
        """`read_embedded` reads the code, in any language, that is handed to an interpreter."""
        super().__init__(language, text, facts, embedding)
        self._read_embedded = read_embedded

    def on_declaration_command(self, node: "Node", context: Context) -> Text:
        keyword = node.children[0]
        if keyword.type in ("declare", "typeset"):
            self.bashism(keyword, keyword.type)
        for child in node.named_children:
            self.visit(child, context)
        self.facts.call(self.span(node), context, [Text(keyword.type)])
        return UNKNOWN

    def on_command(self, node: "Node", context: Context) -> Text:
        command = _Command([], [])
        for child in node.named_children:
            if is_redirect(child):
                context = self.redirect(child, context)
            elif child.type == "variable_assignment":
                self.visit(child, context)
            else:
                command.nodes.append(child)
                command.words.append(self.visit(child, context))
        if not command.words:
            return UNKNOWN
        if command.name not in self.functions:
            command = self._unwrap(command, context)
        if command.name in self.functions:
            return self.enter(command.name, command.arguments, context)
        self._note_call(command, context)
        self._check_words(command)
        return self._run_program(node, command, context)

    def _unwrap(self, command: _Command, context: Context) -> _Command:
        """The command behind wrappers such as `env` and `timeout`."""
        texts = [word.text for word in command.words]
        start = program_index(texts)
        if start == 0:
            return command
        # The wrapper has to be installed too, and macOS has no `timeout`.
        self.facts.call(self.span(command.nodes[0]), context, command.words[:1])
        for text in texts[:start]:
            if "=" in text:
                self.facts.assigned.add(text.partition("=")[0])
        return _Command(command.nodes[start:], command.words[start:])

    def _note_call(self, command: _Command, context: Context) -> None:
        self.facts.call(self.span(command.nodes[0]), context, command.words)
        if command.name in _RESERVED:
            self.facts.doubts_syntax = True
        if command.name in _CHANGE_FILES:
            self.facts.keeps_state = True
        if command.name == "mv" and command.words[-1].is_named_file:
            self.facts.writes_named_file = True
        if command.name in _BASH_BUILTINS:
            self.bashism(command.nodes[0], command.name)

    def _check_words(self, command: _Command) -> None:
        program_field = command.words[0].field
        if program_field and program_field[-1] in ("command", "prompt"):
            self.record("executed-field", command.nodes[0], ".".join(program_field))
        elif command.name not in _NEED_NO_QUOTES:
            for node, value in zip(command.nodes, command.words, strict=True):
                self.check_quoting(node, value)

    def _run_program(self, node: "Node", command: _Command, context: Context) -> Text:
        name = command.name
        program = name.rpartition("/")[2]
        if run := UTILITIES.get(program):
            return run(self, node, command.arguments, context)
        if language := language_of(program):
            self._interpret(language, command, context)
        elif "/" in name or HOLE in name or name in (".", "source"):
            self.facts.delegates = True
        elif name in ("grep", "sed", "awk"):
            self.note_text_filter(node, name, command.arguments, context)
        elif name == "tee":
            self.note_tee(node, command.arguments, context)
        return UNKNOWN

    def _interpret(self, language: str, command: _Command, context: Context) -> None:
        """Read code that is handed to an interpreter, as an argument or on stdin."""
        index = _index_of_code(language, command.words)
        if index is not None:
            code, node = command.words[index], command.nodes[index]
            if language in SHELLS and command.words[index + 1 :]:
                self.facts.assigned.update(POSITIONAL_PARAMETERS)
            decides_exit = self._ends_script(node, context)
        elif context.stdin is not None and _takes_code_from_stdin(command):
            code, node = context.stdin, command.nodes[0]
            context = context._replace(stdin=EMPTY)
            decides_exit = self._ends_script(node, context) or self._is_status_kept(context)
        else:
            self.facts.delegates = True
            return

        exits_before = len(self.facts.exits)
        self._read_code(language, code, node, context)
        # Its exit code is the hook's only if nothing else looks at it.
        if not decides_exit:
            del self.facts.exits[exits_before:]
            self.facts.delegates = True

    def _ends_script(self, node: "Node", context: Context) -> bool:
        return not context.may_fail and not self.syntax.data[node.end_byte :].strip()

    def _is_status_kept(self, context: Context) -> bool:
        return context.passes_status_on and "$?" not in self.text

    def _read_code(self, language: str, code: Text, node: "Node", context: Context) -> None:
        if code.free_text:
            self.record("executed-field", node, code.free_text)
        elif WHOLE_EVENT in code.fields:
            self.record("executed-field", node, "the event")
        can_locate = self.embedding is None or self.embedding.is_verbatim
        is_verbatim = can_locate and self.source(node)[1:-1] == code.text
        # Something that parses, and whose value is not known.
        placeholder = "$_" if language in SHELLS else "_"
        text = code.text.replace(HOLE, placeholder)
        embedding = Embedding(self.span(node), is_verbatim)
        self._read_embedded(language, text, self.facts, context, embedding)


def _index_of_code(language: str, words: list[Text]) -> int | None:
    """Which word follows an option such as `-c`."""
    code_option = _CODE_OPTIONS[language]
    for index, word in enumerate(words[:-1]):
        if re.fullmatch(code_option, word.text):
            return index + 1
    return None


def _takes_code_from_stdin(command: _Command) -> bool:
    return not command.arguments or command.arguments[0].text == "-"
