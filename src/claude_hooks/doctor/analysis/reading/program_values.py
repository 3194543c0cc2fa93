"""The values of expressions in Python and JavaScript, whose trees differ mostly in their names."""

import re
from collections import ChainMap
from enum import Enum, auto
from typing import TYPE_CHECKING, Any

from claude_hooks.doctor.analysis.reading.facts import (
    EMPTY,
    HOLE,
    UNKNOWN,
    WHOLE_EVENT,
    Comparison,
    Context,
    Facts,
    Read,
    Text,
    Variable,
    field,
    join,
)
from claude_hooks.doctor.analysis.reading.reader import Embedding, Reader

if TYPE_CHECKING:
    from tree_sitter import Node

Value = Any
"""A `Text`, a `Known`, a function's node, or a number, boolean, None, list or dict as written."""
RAW_EVENT = Text(HOLE, (WHOLE_EVENT,))
"""The event before it is parsed."""
_CONSTANTS = {"true": True, "false": False, "none": None, "null": None}
_MOST_DIGITS = 9
_MOST_ITEMS = 100
"""Of a list that is spread into another, since `[*a, *a]` doubles it each time."""
_ESCAPES = {"n": "\n", "t": "\t", "\n": ""}
_FORMAT_PLACEHOLDER = r"%[sd]|\{\w*\}"


class Known(Enum):
    """The members of `sys`, `os` and `process` that are followed, by their names there."""

    stdin = auto()
    stdout = auto()
    stderr = auto()
    env = auto()
    environ = auto()
    argv = auto()


class ValueReader(Reader[Value]):
    unknown = UNKNOWN

    def __init__(self, language: str, text: str, facts: Facts, embedding: Embedding | None) -> None:
        super().__init__(language, text, facts, embedding)
        self.is_javascript = language == "javascript"
        self.names: ChainMap[str, Value] = ChainMap()
        """The variables, with one map for each function that is being read."""
        self.choice: int | None = None
        """The `Read.choice` of the fields that are read now."""

    def on_identifier(self, node: "Node", context: Context) -> Value:
        name = self.source(node)
        value = self.names.get(name, UNKNOWN)
        if is_from_event(value) or name in self.derived:
            self.facts.input_uses += 1
        return value

    def _constant(self, node: "Node", context: Context) -> Value:
        text = self.source(node).lower()
        if text.isdecimal() and len(text) <= _MOST_DIGITS:
            return int(text)
        return _CONSTANTS.get(text, UNKNOWN)

    on_true = on_false = on_none = on_null = on_integer = on_number = _constant

    def on_string(self, node: "Node", context: Context) -> Value:
        parts = []
        for child in node.named_children:
            if child.type in ("interpolation", "template_substitution"):
                parts.append(self._interpolated(child, context))
            elif child.type not in ("string_start", "string_end"):
                is_f_string = self.source(node.children[0]).startswith("f")
                parts.append(Text(_unescape(self.source(child), is_f_string)))
        return join(parts)

    on_template_string = on_string

    def _interpolated(self, node: "Node", context: Context) -> Text:
        value = as_text(self.visit(node.named_child(0), context))
        if b"!r" in (node.text or b""):
            # That quotes the value, so its fields can do no harm.
            return Text(value.text)
        return Text(value.text, value.fields)

    def on_concatenated_string(self, node: "Node", context: Context) -> Value:
        return join([as_text(self.visit(child, context)) for child in node.named_children])

    def on_list(self, node: "Node", context: Context) -> Value:
        items: list[Value] = []
        for child in node.named_children:
            if child.type in ("list_splat", "spread_element"):
                spread = self.visit(child.named_child(0), context)
                if isinstance(spread, list):
                    items += spread[:_MOST_ITEMS]
                else:
                    items.append(UNKNOWN)
            else:
                items.append(self.visit(child, context))
        return items

    on_array = on_tuple = on_set = on_expression_list = on_list

    def on_dictionary(self, node: "Node", context: Context) -> Value:
        members = {}
        for child in node.named_children:
            if key := child.child_by_field_name("key"):
                name = self._key_name(key, context)
                members[name] = self.visit_part(child, "value", context)
            elif child.type == "shorthand_property_identifier":
                members[self.source(child)] = self.on_identifier(child, context)
            elif child.type != "comment":
                members[HOLE] = self.visit(child, context)
        return members

    on_object = on_dictionary

    def _key_name(self, key: "Node", context: Context) -> str:
        if key.type == "property_identifier":
            return self.source(key)
        return as_text(self.visit(key, context)).text

    def on_parenthesized_expression(self, node: "Node", context: Context) -> Value:
        value = UNKNOWN
        for child in node.named_children:
            value = self.visit(child, context)
        return value

    on_await = on_await_expression = on_parenthesized_expression

    def on_attribute(self, node: "Node", context: Context) -> Value:
        owner_node = node.named_children[0]
        name = self.source(node.named_children[-1])
        if name in Known.__members__ and self.source(owner_node) in ("sys", "os", "process"):
            return Known[name]
        owner = self.visit(owner_node, context)
        if name in ("buffer", "fd") and isinstance(owner, Known):
            return owner
        if self.is_javascript and name != "length":
            return self.member(node, owner, name, has_default=True)
        return UNKNOWN

    on_member_expression = on_attribute

    def on_subscript(self, node: "Node", context: Context) -> Value:
        key_node = node.named_children[-1]
        owner = self.visit(node.named_children[0], context)
        key = self.visit(key_node, context)
        if owner is Known.argv and type(key) is int:
            # `process.argv` has the interpreter before the script.
            position = key - 1 if self.is_javascript else key
            self.facts.variables.append(Variable(self.span(node), str(position), has_default=False))
        if name := as_text(key).literal:
            return self.member(node, owner, name, has_default=self.is_javascript)
        if key_node.type == "slice":
            return Text(HOLE, as_text(owner).fields)
        return UNKNOWN

    on_subscript_expression = on_subscript

    def member(self, node: "Node", owner: Value, name: str, has_default: bool) -> Value:
        """Look a name up in the environment, in an object or in a part of the event."""
        if owner in (Known.env, Known.environ):
            self.facts.variables.append(Variable(self.span(node), name, has_default))
            return UNKNOWN
        if isinstance(owner, dict):
            return owner.get(name, UNKNOWN)
        owner_path = as_text(owner).field
        if owner_path is None:
            return UNKNOWN
        path = (*owner_path, name)
        self.facts.reads.append(Read(self.span(node), path, self.choice))
        return field(path)

    def on_binary_operator(self, node: "Node", context: Context) -> Value:
        operator = self.source(node.children[1])
        is_fallback = operator in ("or", "||", "??")
        outer_choice = self.choice
        if is_fallback and self.choice is None:
            self.choice = node.end_byte
        left = self.visit(node.children[0], context)
        right = self.visit(node.children[-1], context)
        if is_fallback:
            self.choice = outer_choice
            return first_from_event([left, right])
        is_membership = operator.endswith("in") and isinstance(right, list)
        if operator in ("==", "!=", "===", "!==") or is_membership:
            self.compare(node, left, right)
        return _apply_operator(operator, left, right)

    on_binary_expression = on_boolean_operator = on_comparison_operator = on_binary_operator

    def compare(self, node: "Node", value: Value, others: Value) -> None:
        path = as_text(value).field
        if not path:
            return
        for other in _as_list(others):
            if text := as_text(other).literal:
                self.facts.comparisons.append(Comparison(self.span(node), path, text))

    def take_stdin(self, node: "Node", context: Context) -> Text:
        if context.stdin == EMPTY:
            # The interpreter has read its code from there.
            self.record("second-read", node, "here-document")
        stdin = self.facts.take_stdin(self.span(node), context)
        return RAW_EVENT if stdin.field == WHOLE_EVENT else UNKNOWN


def as_text(value: Value) -> Text:
    return value if isinstance(value, Text) else UNKNOWN


def as_exit_code(value: Value) -> int | None:
    """A boolean does not count as a number."""
    return value if type(value) is int else None


def _as_list(value: Value) -> list[Value]:
    return value if isinstance(value, list) else [value]


def is_from_event(value: Value) -> bool:
    return isinstance(value, Text) and bool(value.fields)


def first_from_event(values: list[Value]) -> Value:
    return next(filter(is_from_event, values), UNKNOWN)


def formatted(template: Text, values: list[Value]) -> Text:
    """The result of `%` or `format`."""
    text = re.sub(_FORMAT_PLACEHOLDER, HOLE, template.text)
    if HOLE not in text:
        text = HOLE
    return Text(text, join([template, *map(as_text, values)]).fields)


def _apply_operator(operator: str, left: Value, right: Value) -> Value:
    if operator == "+":
        return join([as_text(left), as_text(right)])
    if operator == "%":
        return formatted(as_text(left), _as_list(right))
    if operator in ("and", "&&") and is_from_event(right):
        return right
    return UNKNOWN


def _unescape(text: str, is_f_string: bool) -> str:
    if "\\" in text:
        text = re.sub(r"(?s)\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), text)
    if is_f_string:
        text = text.replace("{{", "{").replace("}}", "}")
    return text
