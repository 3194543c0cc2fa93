"""The values of a shell script's words, and where the event's fields flow."""

import re
from typing import TYPE_CHECKING

from claude_hooks.doctor.analysis.reading.facts import (
    EMPTY,
    FOLDER_VARIABLES,
    HOLE,
    UNKNOWN,
    WHOLE_EVENT,
    Comparison,
    Context,
    Facts,
    Text,
    Variable,
    computed_from,
    join,
)
from claude_hooks.doctor.analysis.reading.jq import QUOTED_FIELD
from claude_hooks.doctor.analysis.reading.reader import Embedding, Reader

if TYPE_CHECKING:
    from tree_sitter import Node

EVENT_IS_JSON = "the event is a JSON object, not the bare command or prompt"
_DEFAULT_OPERATORS = ("-", ":-", "=", ":=", "+", ":+")
_BASH_OPERATORS = ("/", "//", "/#", "/%", ":", "^", "^^", ",", ",,", "!", "@")
_ESCAPE_IN_STRING = r'\\([$`"\\])|\\\n'
_TEST_EXPRESSIONS = ("binary_expression", "unary_expression", "parenthesized_expression")
_START_OF_WILDCARD = r"[*?[@!+]"


class WordReader(Reader[Text]):
    unknown = UNKNOWN

    def __init__(self, language: str, text: str, facts: Facts, embedding: Embedding | None) -> None:
        super().__init__(language, text, facts, embedding)
        self.values: dict[str, Text] = {}
        self.arguments: list[Text] | None = None
        """Of the function that is being read."""
        self.status_is_from_event = False
        """`$?` tells whether a search of the event found something."""

    def bashism(self, node: "Node", name: str) -> None:
        """Dash carries on after it."""
        if self.language == "sh":
            self.record("bashism", node, name)

    def fatal_bashism(self, node: "Node", name: str) -> None:
        """It makes dash exit 2."""
        if self.language == "sh":
            self.record("fatal-bashism", node, name)

    def on_word(self, node: "Node", context: Context) -> Text:
        text = self.source(node)
        if "$" in text:
            return UNKNOWN
        if "\\" in text:
            text = re.sub(r"\\(.)", r"\1", text)
        return Text(text)

    on_number = on_extglob_pattern = on_regex = on_word

    def on_raw_string(self, node: "Node", context: Context) -> Text:
        return Text(self.source(node)[1:-1])

    def on_ansi_c_string(self, node: "Node", context: Context) -> Text:
        self.bashism(node, "$'...'")
        return UNKNOWN

    def on_string(self, node: "Node", context: Context) -> Text:
        start, end = node.start_byte + 1, node.end_byte - 1
        return self.interpolate(node, context, start, end, _ESCAPE_IN_STRING)

    def interpolate(
        self, node: "Node", context: Context, start: int, end: int, escape: str
    ) -> Text:
        """Text with expansions in it. The regex `escape` captures what a backslash protects."""
        parts = []
        for child in node.named_children:
            if child.type.endswith("_content"):
                continue
            # The parser counts a space before an expansion as part of it.
            expansion_start = child.end_byte - len((child.text or b"").lstrip())
            parts.append(self._unescaped(start, expansion_start, escape))
            parts.append(self.visit(child, context))
            start = child.end_byte
        parts.append(self._unescaped(start, end, escape))
        return join(parts)

    def _unescaped(self, start: int, end: int, escape: str) -> Text:
        text = self.syntax.data[start:end].decode("utf-8", "replace")
        if "\\" in text:
            text = re.sub(escape, r"\1", text)
        return Text(text)

    def on_concatenation(self, node: "Node", context: Context) -> Text:
        parts = []
        for child in node.children:
            if child.is_named:
                parts.append(self.visit(child, context))
            else:
                parts.append(UNKNOWN)
        return join(parts)

    on_command_name = on_concatenation

    def on_simple_expansion(self, node: "Node", context: Context) -> Text:
        name = self.source(node).strip()[1:]
        return self._expand(node, name, has_default=False)

    def on_expansion(self, node: "Node", context: Context) -> Text:
        """`${name}`, which may have an operator and operands after the name."""
        operators = node.children_by_field_name("operator")
        operator = self.source(operators[0]) if operators else ""
        name_node, *operand_nodes = node.named_children or [node]
        name = self.source(name_node)
        if name_node.type == "subscript" or operator in _BASH_OPERATORS:
            self.fatal_bashism(node, self.source(node).strip())
        value = self._expand(node, name, has_default=operator in _DEFAULT_OPERATORS)
        if operator in ("=", ":="):
            self.facts.assigned.add(name)
        operands = [self.visit(child, context) for child in operand_nodes]
        return _apply_operator(operator, value, operands)

    def _expand(self, node: "Node", name: str, has_default: bool) -> Text:
        if name == "?" and self.status_is_from_event:
            self.facts.input_uses += 1
        if self.arguments is not None and (name.isdigit() or name in ("*", "@")):
            value = _argument(self.arguments, name)
        elif name in self.values:
            value = self.values[name]
        else:
            self.facts.variables.append(Variable(self.span(node), name, has_default))
            return UNKNOWN
        if value.fields or name in self.derived:
            self.facts.input_uses += 1
        return value

    def on_variable_assignment(self, node: "Node", context: Context) -> Text:
        name = self.source_of_part(node, "name")
        value_node = node.child_by_field_name("value")
        if value_node and value_node.type == "array":
            self.fatal_bashism(node, "an array")
        uses_before = self.facts.input_uses
        value = self.visit(value_node, context) if value_node else EMPTY
        self.note_assignment(name, uses_before, context, is_flag=bool(value.literal))
        if name in self.values and context.branches:
            value = _after_branch(self.values[name], value)
        if node.children[1].type == "+=":
            value = computed_from(value)
        self.assign(name, value)
        return UNKNOWN

    def assign(self, name: str, value: Text) -> None:
        self.values[name] = value
        self.facts.assigned.add(name)

    def on_test_command(self, node: "Node", context: Context) -> Text:
        opener = node.children[0]
        if opener.type == "[[":
            self.bashism(opener, "[[ ]]")
        for child in node.named_children:
            self._read_test(child, context, splits_words=opener.type == "[")
        return UNKNOWN

    def _read_test(self, node: "Node", context: Context, splits_words: bool) -> Text:
        """An expression or an operand inside `[ ]` or `[[ ]]`."""
        if node.type not in _TEST_EXPRESSIONS:
            value = self.visit(node, context)
            if splits_words:
                self.check_quoting(node, value)
            return value
        operator = node.child_by_field_name("operator")
        operands = []
        for child in node.named_children:
            if child != operator:
                operands.append(self._read_test(child, context, splits_words))
        symbol = self.source(operator)
        if operator and symbol == "==" and splits_words:
            self.bashism(operator, "== inside [ ]")
        self._check_operands(node, symbol, operands)
        return UNKNOWN

    def _check_operands(self, node: "Node", operator: str, operands: list[Text]) -> None:
        if operator in ("=", "==", "!=") and len(operands) == 2:
            self.compare(node, *operands)
        elif operator in ("-f", "-e") and operands and _is_quoted_field(operands[0]):
            self.record("quoted-field", node, ".".join(operands[0].fields[0]))

    def compare(self, node: "Node", value: Text, pattern: Text) -> None:
        if not value.fields or not pattern.literal:
            return
        if _is_quoted_field(value) and not _allows_quotes(pattern.text):
            if _is_compared_as_string(value, pattern.text):
                self.record("quoted-field", node, ".".join(value.fields[0]))
        elif value.field is not None:
            prefix = re.split(_START_OF_WILDCARD, pattern.text)[0]
            if value.field == WHOLE_EVENT and prefix[:1].isalnum() and prefix != "null":
                self.record("event-as-text", node, EVENT_IS_JSON)
            self.facts.comparisons.append(Comparison(self.span(node), value.field, prefix))

    def check_quoting(self, node: "Node", value: Text) -> None:
        """`node` is a word that the shell splits at spaces."""
        if node.type in ("concatenation", "command_name"):
            for child in node.named_children:
                name = self.source(child).strip("${}")
                self.check_quoting(child, self.values.get(name, UNKNOWN))
        elif node.type.endswith(("expansion", "substitution")):
            text = self.source(node)
            name = text.strip("${}").partition(":")[0]
            if value.is_field and value.free_text:
                self.record("unquoted-field", node, value.free_text, replacement=f'"{text}"')
            elif name in FOLDER_VARIABLES or name == "HOME":
                self.record("unquoted-folder", node, name, replacement=f'"{text}"')


def _argument(arguments: list[Text], name: str) -> Text:
    """The value of `$1`, `$*` or `$@` in a function."""
    if name == "0":
        return UNKNOWN
    if name.isdigit():
        arguments = arguments[int(name) - 1 :][:1]
    if not arguments:
        return UNKNOWN
    return join(arguments, " ")


def _apply_operator(operator: str, value: Text, operands: list[Text]) -> Text:
    """The result of an expansion such as `${value:-operand}`."""
    if not operator:
        return value
    if operator in ("+", ":+", "#"):
        return UNKNOWN
    if operator in _DEFAULT_OPERATORS:
        return value if value.fields else UNKNOWN
    return computed_from(value, *operands)


def _after_branch(old: Text, new: Text) -> Text:
    """What a variable holds after an assignment that may not have happened."""
    if new.fields:
        return new
    if new.literal is not None:
        return Text(HOLE, old.fields)
    return UNKNOWN


def _is_quoted_field(value: Text) -> bool:
    return value.text == QUOTED_FIELD and bool(value.fields)


def _allows_quotes(pattern: str) -> bool:
    return '"' in pattern or (pattern.startswith("*") and pattern.endswith("*"))


def _is_compared_as_string(value: Text, pattern: str) -> bool:
    """jq puts no quotes around a number, a boolean or null."""
    if value.fields[0][-1:] == ("tool_name",):
        return True
    return value.free_text is not None and pattern != "null"
