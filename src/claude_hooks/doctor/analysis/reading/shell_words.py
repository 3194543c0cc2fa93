"""The values of a shell script's words, and where the event's fields flow."""

import re
from typing import TYPE_CHECKING

from claude_hooks.doctor.analysis.reading.facts import (
    FOLDER_VARIABLES,
    HOLE,
    UNKNOWN,
    Comparison,
    Context,
    Facts,
    Span,
    Text,
    Variable,
    join,
)
from claude_hooks.doctor.analysis.reading.reader import Reader

if TYPE_CHECKING:
    from tree_sitter import Node

QUOTED_FIELD = f'"{HOLE}"'
"""What jq prints for a string without `-r`."""
_DEFAULTS = ("-", ":-", "=", ":=", "+", ":+")
_BASH_OPERATORS = ("/", "//", "/#", "/%", ":", "^", "^^", ",", ",,", "!", "@")


class WordReader(Reader[Text]):
    unknown = UNKNOWN

    def __init__(self, language: str, text: str, facts: Facts, within: Span | int | None) -> None:
        super().__init__(language, text, facts, within)
        self.values: dict[str, Text] = {}
        self.arguments: list[Text] | None = None
        """Of the function that is being read."""

    def bashism(self, node: "Node", name: str, is_fatal: bool = True) -> None:
        """A fatal one makes dash exit 2; after any other it carries on."""
        if self.language == "sh":
            self.record("fatal-bashism" if is_fatal else "bashism", node, name)

    def on_word(self, node: "Node", context: Context) -> Text:
        text = self.source(node)
        return Text(re.sub(r"\\(.)", r"\1", text) if "\\" in text else text) if "$" not in text else UNKNOWN

    on_number = on_extglob_pattern = on_regex = on_word

    def on_raw_string(self, node: "Node", context: Context) -> Text:
        return Text(self.source(node)[1:-1])

    def on_ansi_c_string(self, node: "Node", context: Context) -> Text:
        self.bashism(node, "$'...'", is_fatal=False)
        return UNKNOWN

    def on_string(self, node: "Node", context: Context) -> Text:
        return self.interpolate(node, context, node.start_byte + 1, node.end_byte - 1, '$`"\\\\')

    def interpolate(self, node: "Node", context: Context, start: int, end: int, escapable: str) -> Text:
        parts = []
        for child in [*(child for child in node.named_children if not child.type.endswith("_content")), None]:
            # The parser counts a space before an expansion as part of it.
            stop = child.end_byte - len((child.text or b"").lstrip()) if child else end
            text = self.syntax.data[start:stop].decode("utf-8", "replace")
            parts.append(Text(re.sub(rf"\\([{escapable}])|\\\n", r"\1", text) if "\\" in text else text))
            if child:
                parts.append(self.visit(child, context))
                start = child.end_byte
        return join(parts)

    def on_concatenation(self, node: "Node", context: Context) -> Text:
        return join([self.visit(child, context) if child.is_named else UNKNOWN for child in node.children])

    on_command_name = on_concatenation

    def on_simple_expansion(self, node: "Node", context: Context) -> Text:
        return self.expand(node, self.source(node).strip()[1:], has_default=False)

    def on_expansion(self, node: "Node", context: Context) -> Text:
        operators = [self.source(operator) for operator in node.children_by_field_name("operator")]
        name, *rest = node.named_children or [node]
        if name.type == "subscript" or (operators and operators[0] in _BASH_OPERATORS):
            self.bashism(node, self.source(node).strip())
        has_default = bool(operators) and operators[0] in _DEFAULTS
        value = self.expand(node, self.source(name), has_default)
        if has_default and "=" in operators[0]:
            self.facts.assigned.add(self.source(name))
        others = [self.visit(child, context) for child in rest]
        if not operators or (has_default and value.fields and "+" not in operators[0]):
            return value
        return UNKNOWN if has_default or operators[0] == "#" else Text(HOLE, join([value, *others]).fields)

    def expand(self, node: "Node", name: str, has_default: bool) -> Text:
        if self.arguments is not None and (name.isdigit() or name in ("*", "@")):
            chosen = self.arguments[int(name) - 1 :][:1] if name.isdigit() else self.arguments
            value = join(chosen, " ") if chosen and name != "0" else UNKNOWN
        elif name in self.values:
            value = self.values[name]
        else:
            self.facts.variables.append(Variable(self.span(node), name, has_default))
            return UNKNOWN
        self.facts.input_uses += bool(value.fields) or name in self.derived
        return value

    def on_variable_assignment(self, node: "Node", context: Context) -> Text:
        name, value_node = self.source(node.child_by_field_name("name")), node.child_by_field_name("value")
        if value_node and value_node.type == "array":
            self.bashism(node, "an array")
        uses_before = self.facts.input_uses
        value = self.visit(value_node, context) if value_node else Text("")
        self.note_assignment(name, uses_before, bool(value.literal), context)
        if name in self.values and context.branches and not value.fields:
            value = Text(HOLE, self.values[name].fields if value.literal is not None else ())
        self.assign(name, Text(HOLE, value.fields) if node.children[1].type == "+=" else value)
        return UNKNOWN

    def assign(self, name: str, value: Text) -> None:
        self.values[name] = value
        self.facts.assigned.add(name)

    def on_test_command(self, node: "Node", context: Context) -> Text:
        opener = node.children[0]
        if opener.type == "[[":
            self.bashism(opener, "[[ ]]", is_fatal=False)
        for child in node.named_children:
            self.test(child, context, splits_words=opener.type == "[")
        return UNKNOWN

    def test(self, node: "Node", context: Context, splits_words: bool) -> Text:
        if node.type not in ("binary_expression", "unary_expression", "parenthesized_expression"):
            value = self.visit(node, context)
            if splits_words:
                self.check_quoting(node, value)
            return value
        operator = node.child_by_field_name("operator")
        symbol = self.source(operator)
        values = [self.test(child, context, splits_words) for child in node.named_children if child != operator]
        if operator and symbol == "==" and splits_words:
            self.bashism(operator, "== inside [ ]", is_fatal=False)
        if symbol in ("=", "==", "!=") and len(values) == 2:
            self.compare(node, *values)
        elif symbol in ("-f", "-e") and values and values[0].text == QUOTED_FIELD and values[0].fields:
            self.record("quoted-field", node, ".".join(values[0].fields[0]))
        return UNKNOWN

    def compare(self, node: "Node", value: Text, pattern: Text) -> None:
        if not value.fields or not pattern.literal:
            return
        if value.text == QUOTED_FIELD and '"' not in pattern.text and pattern.text[0] + pattern.text[-1] != "**":
            if value.fields[0][-1:] == ("tool_name",) or (value.free_text and pattern.text != "null"):
                self.record("quoted-field", node, ".".join(value.fields[0]))
        elif value.field is not None:
            start = re.split(r"[*?[@!+]", pattern.text)[0]
            if not value.field and start[:1].isalnum() and start != "null":
                self.record("event-as-text", node, "the event is a JSON object, not the bare command or prompt")
            self.facts.comparisons.append(Comparison(self.span(node), value.field, start))

    def check_quoting(self, node: "Node", value: Text) -> None:
        """`node` is a word that the shell splits at spaces."""
        if node.type in ("concatenation", "command_name"):
            for child in node.named_children:
                self.check_quoting(child, self.values.get(self.source(child).strip("${}"), UNKNOWN))
        elif node.type.endswith(("expansion", "substitution")):
            text = self.source(node)
            if value.is_field and value.free_text:
                self.record("unquoted-field", node, value.free_text, f'"{text}"')
            elif (name := text.strip("${}").partition(":")[0]) in (*FOLDER_VARIABLES, "HOME"):
                self.record("unquoted-folder", node, name, f'"{text}"')
