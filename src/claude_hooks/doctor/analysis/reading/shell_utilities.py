"""What the builtins and common programs in a shell script do."""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import TYPE_CHECKING

from claude_hooks.doctor.analysis.reading import jq, partial_json
from claude_hooks.doctor.analysis.reading.facts import (
    HOLE,
    UNKNOWN,
    WHOLE_EVENT,
    Context,
    FieldPath,
    Output,
    Read,
    Text,
    join,
)
from claude_hooks.doctor.analysis.reading.shell_flow import FlowReader
from claude_hooks.doctor.analysis.reading.shell_words import EVENT_IS_JSON

if TYPE_CHECKING:
    from tree_sitter import Node

POSITIONAL_PARAMETERS = tuple("123456789")
_MEANS_STDIN: tuple[list[str], ...] = ([], ["-"], ["/dev/stdin"])
"""The lists of files with which a program reads stdin."""
_LONGEST_EXIT_CODE = 3
_PRINTF_DIRECTIVE = r"(%[-\d.]*[a-z])"
_XARGS_KEEPS_SPACES = r"-\w*[0Iid]|--(?:null|delim|replace)"

_MAY_NOT_READ_STDIN = r"-\w*[rRi]\w*|--rec.*"
"""An option with which grep or sed may search folders, or edit files in place."""
_SPACE_AFTER_COLON = r'"\w+": (?:"|true)'
_COMMAND_UP_TO_QUOTE = r'"command".*\[\^"\]'
_WORD_AT_LINE_START = r"\^\(?\w[^|]*"
_JSON_PARSERS = "jq|python|node"


class UtilityReader(FlowReader):
    """Each method in `UTILITIES` gets a program's arguments, and returns what it prints."""

    def run_echo(self, node: "Node", words: list[Text], context: Context) -> Text:
        options = ""
        if words and re.fullmatch("-[neE]+", words[0].text):
            options = words[0].text
            words = words[1:]
        value = join(words, " ")
        expands_escapes = self.language == "sh" or "e" in options
        if value.field == WHOLE_EVENT and expands_escapes:
            self.record("mangled-event", node, "echo", replacement=self._as_printf(node))
        return self._print(node, value, context)

    def _as_printf(self, echo: "Node") -> str | None:
        if echo.children_by_field_name("redirect"):
            return None
        argument = self.source(echo.children_by_field_name("argument")[-1]).strip('"')
        return f"printf '%s\\n' \"{argument}\""

    def run_printf(self, node: "Node", words: list[Text], context: Context) -> Text:
        if not words or words[0].text == "-v":
            self.assign(join(words[1:2]).text, UNKNOWN)
            return UNKNOWN
        template, *values = words
        if template.field == WHOLE_EVENT:
            self.record("mangled-event", node, "printf")
        return self._print(node, _formatted(template, values), context)

    def run_cat(self, node: "Node", words: list[Text], context: Context) -> Text:
        files = [word.text for word in words]
        if files == ["/dev/stdin"]:
            self.open_input(node, "/dev/stdin", context)
        value = UNKNOWN
        if files in _MEANS_STDIN:
            value = self.facts.take_stdin(self.span(node), context)
        return self._print(node, value, context)

    def _print(self, node: "Node", value: Text, context: Context) -> Text:
        if not context.stdout:
            return value
        answer = partial_json.parse_object(value.text)
        is_answer = bool(answer) and context.stdout == "stdout"
        if is_answer and value.free_text and partial_json.has_holes_only_in_strings(value.text):
            self.record("unescaped-field", node, value.free_text)
        self.facts.output(Output(self.span(node), context, context.stdout, value, answer))
        return value

    def run_read(self, node: "Node", words: list[Text], context: Context) -> Text:
        options = "".join(word.text for word in words if word.text.startswith("-"))
        names = [word.text for word in words if word.text.isidentifier()]
        value = self._read_line(node, options, context)
        if len(names) > 1:
            value = UNKNOWN
        for name in names:
            self.assign(name, value)
        return UNKNOWN

    def _read_line(self, node: "Node", options: str, context: Context) -> Text:
        is_own_stdin = context.stdin is None
        if "p" in options:
            if is_own_stdin:
                self.record("terminal", node, "read -p")
            return UNKNOWN
        if is_own_stdin and "r" not in options and not self.facts.stdin_reads:
            self.record("mangled-event", node, "read")
        return self.facts.take_stdin(self.span(node), context)

    def run_exit(self, node: "Node", words: list[Text], context: Context) -> Text:
        code = None
        if words and words[0].text.isdecimal() and len(words[0].text) <= _LONGEST_EXIT_CODE:
            code = int(words[0].text)
        self.facts.exit(self.span(node), context, code)
        return UNKNOWN

    def run_eval(self, node: "Node", words: list[Text], context: Context) -> Text:
        if name := join(words).free_text:
            self.record("executed-field", node, name)
        self.facts.delegates = True
        return UNKNOWN

    def run_osascript(self, node: "Node", words: list[Text], context: Context) -> Text:
        for option, code in pairwise(words):
            if option.text == "-e" and code.free_text:
                self.record("executed-field", node, code.free_text)
        return UNKNOWN

    def run_set(self, node: "Node", words: list[Text], context: Context) -> Text:
        texts = [word.text for word in words]
        if "pipefail" in texts and not context.may_fail and context.stdout:
            self.fatal_bashism(node, "set -o pipefail")
        if "--" in texts:
            self.facts.assigned.update(POSITIONAL_PARAMETERS)
        return UNKNOWN

    def run_xargs(self, node: "Node", words: list[Text], context: Context) -> Text:
        if context.stdin is None or not words:
            return UNKNOWN
        # Later options are more likely those of the program that xargs starts.
        keeps_spaces = any(re.match(_XARGS_KEEPS_SPACES, word.text) for word in words[:3])
        path = context.stdin.field
        if path and path[-1].endswith("path") and not keeps_spaces:
            self.record("unquoted-field", node, ".".join(path))
        return UNKNOWN

    def run_jq(self, node: "Node", words: list[Text], context: Context) -> Text:
        arguments = jq.parse_arguments([word.text for word in words])
        if arguments.files == ["/dev/stdin"]:
            self.open_input(node, "/dev/stdin", context)
        value = UNKNOWN
        if arguments.takes_input and arguments.files in _MEANS_STDIN:
            stdin = self.facts.take_stdin(self.span(node), context)
            if stdin.field is not None and arguments.applies_program_to_input:
                value = self._select(node, arguments, stdin.field)
        answer = jq.built_object(arguments.program)
        self.facts.output(Output(self.span(node), context, context.stdout, value, answer))
        return value

    def _select(self, node: "Node", arguments: jq.Arguments, base: FieldPath) -> Text:
        selection = jq.select(arguments, base)
        choice = node.start_byte if selection.has_fallback else None
        for path in selection.paths:
            self.facts.reads.append(Read(self.span(node), path, choice))
        return selection.printed

    def note_tee(self, node: "Node", words: list[Text], context: Context) -> None:
        if not context.has_event:
            return
        is_own_stream = bool(context.stderr)
        for path in _operands(words):
            self.facts.open_device(self.span(node), context, path, is_own_stream)

    def note_text_filter(
        self, node: "Node", program: str, words: list[Text], context: Context
    ) -> None:
        """grep, sed or awk, which may be given the event."""
        operands = _operands(words)
        if not context.has_event or len(operands) != 1 or HOLE in operands[0]:
            return
        if any(re.fullmatch(_MAY_NOT_READ_STDIN, word.text) for word in words):
            return
        self.facts.take_stdin(self.span(node), context)
        self._check_pattern_for_event(node, program, operands[0])

    def _check_pattern_for_event(self, node: "Node", program: str, pattern: str) -> None:
        if re.search(_SPACE_AFTER_COLON, pattern) and "|" not in pattern:
            self.record("event-as-text", node, "the event's JSON has no space after a colon")
        elif re.search(_COMMAND_UP_TO_QUOTE, pattern) and not re.search(_JSON_PARSERS, self.text):
            self.record("cut-at-quote", node)
        elif program == "grep" and re.fullmatch(_WORD_AT_LINE_START, pattern):
            self.record("event-as-text", node, EVENT_IS_JSON)


UTILITIES: dict[str, Callable[[UtilityReader, "Node", list[Text], Context], Text]] = {
    "cat": UtilityReader.run_cat,
    "echo": UtilityReader.run_echo,
    "eval": UtilityReader.run_eval,
    "exit": UtilityReader.run_exit,
    "gojq": UtilityReader.run_jq,
    "jaq": UtilityReader.run_jq,
    "jq": UtilityReader.run_jq,
    "osascript": UtilityReader.run_osascript,
    "printf": UtilityReader.run_printf,
    "read": UtilityReader.run_read,
    "set": UtilityReader.run_set,
    "xargs": UtilityReader.run_xargs,
}


def _operands(words: list[Text]) -> list[str]:
    return [word.text for word in words if not word.text.startswith("-")]


def _formatted(template: Text, values: list[Text]) -> Text:
    """What printf prints."""
    if template.text in ("%s", "%s\\n", "%s\n"):
        return join(values, "\n")
    remaining = iter(values)
    parts = []
    for index, piece in enumerate(re.split(_PRINTF_DIRECTIVE, template.text)):
        # Plain text and directives take turns.
        if index % 2 == 0:
            text = piece.replace("\\\\", HOLE).replace("\\n", "\n")
            parts.append(Text(text, template.fields))
        else:
            value = next(remaining, UNKNOWN)
            parts.append(value if piece == "%s" else UNKNOWN)
    return join(parts)
