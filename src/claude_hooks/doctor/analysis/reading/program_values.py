"""Values and control flow in Python and JavaScript, whose syntax trees differ mostly in their names."""

import re
from collections import ChainMap
from enum import Enum
from typing import TYPE_CHECKING, Any

from claude_hooks.doctor.analysis.reading.facts import (
    HOLE,
    UNKNOWN,
    Branch,
    Comparison,
    Context,
    Facts,
    Read,
    Span,
    Text,
    Variable,
    field,
    join,
)
from claude_hooks.doctor.analysis.reading.reader import Reader

if TYPE_CHECKING:
    from tree_sitter import Node

Value = Any
"""A `Text`, a `Known`, or a number, boolean, None, list or dict as written."""
Known = Enum("Known", "stdin stdout stderr env environ argv")
RAW_EVENT = Text(HOLE, ((),))
"""The event before it is parsed."""
_FUNCTIONS = ("arrow_function", "function_expression")
_SHRUG = r"(?s)(?:catch|except Exception|except:)(?!.*(?:raise|throw|deny|block|(?:exit\(|return |Code = )[1-9])).*"
"""A handler for any error that neither refuses nor fails."""
_MOST_ITEMS = 100
"""Of a list that is spread into another, since `[*a, *a]` doubles it each time."""
_ESCAPES = {"n": "\n", "t": "\t", "\n": ""}


def as_text(value: Value) -> Text:
    return value if isinstance(value, Text) else UNKNOWN


class ValueReader(Reader[Value]):
    unknown = UNKNOWN

    def __init__(self, language: str, text: str, facts: Facts, within: Span | int | None) -> None:
        super().__init__(language, text, facts, within)
        self.names: ChainMap[str, Value] = ChainMap()
        self.returned: list[Value] = []
        self.returns_exit = False
        """What the current function returns is passed to `exit`."""
        self.choice: int | None = None

    def on_module(self, node: "Node", context: Context) -> Value:
        for child in node.named_children:
            if child.type == "function_declaration":
                self.visit(child, context)
        for child in node.named_children:
            self.visit(child, context)
        return UNKNOWN

    on_program = on_module

    def on_identifier(self, node: "Node", context: Context) -> Value:
        value = self.names.get(self.source(node), UNKNOWN)
        self.facts.input_uses += bool(as_text(value).fields) or self.source(node) in self.derived
        return value

    def on_true(self, node: "Node", context: Context) -> Value:
        text = self.source(node).lower()
        constants = {"true": True, "false": False, "none": None, "null": None}
        return int(text) if text.isdecimal() and len(text) < 10 else constants.get(text, UNKNOWN)

    on_false = on_none = on_null = on_integer = on_number = on_true

    def on_string(self, node: "Node", context: Context) -> Value:
        parts = []
        for child in node.named_children:
            if child.type in ("interpolation", "template_substitution"):
                value = as_text(self.visit(child.named_child(0), context))
                parts.append(Text(value.text, () if b"!r" in (child.text or b"") else value.fields))
            elif child.type not in ("string_start", "string_end"):
                text = self.source(child)
                if "\\" in text:
                    text = re.sub(r"(?s)\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), text)
                if self.source(node.children[0]).startswith("f"):
                    text = text.replace("{{", "{").replace("}}", "}")
                parts.append(Text(text))
        return join(parts)

    on_template_string = on_string

    def on_concatenated_string(self, node: "Node", context: Context) -> Value:
        return join([as_text(self.visit(child, context)) for child in node.named_children])

    def on_list(self, node: "Node", context: Context) -> Value:
        items: list[Value] = []
        for child in node.named_children:
            if child.type in ("list_splat", "spread_element"):
                spread = self.visit(child.named_child(0), context)
                items += spread[:_MOST_ITEMS] if isinstance(spread, list) else [UNKNOWN]
            else:
                items.append(self.visit(child, context))
        return items

    on_array = on_tuple = on_set = on_list

    def on_dictionary(self, node: "Node", context: Context) -> Value:
        members = {}
        for child in node.named_children:
            if key := child.child_by_field_name("key"):
                is_name = key.type == "property_identifier"
                name = self.source(key) if is_name else as_text(self.visit(key, context)).text
                members[name] = self.part(child, "value", context)
            elif child.type == "shorthand_property_identifier":
                members[self.source(child)] = self.on_identifier(child, context)
            elif child.type != "comment":
                members[HOLE] = self.visit(child, context)
        return members

    on_object = on_dictionary

    def on_parenthesized_expression(self, node: "Node", context: Context) -> Value:
        return [UNKNOWN, *(self.visit(child, context) for child in node.named_children)][-1]

    on_await = on_await_expression = on_parenthesized_expression

    def on_attribute(self, node: "Node", context: Context) -> Value:
        owner, name = node.named_children[0], self.source(node.named_children[-1])
        if name in Known.__members__ and self.source(owner) in ("sys", "os", "process"):
            return Known[name]
        value = self.visit(owner, context)
        if name in ("buffer", "fd") and isinstance(value, Known):
            return value
        is_member = self.language == "javascript" and name != "length"
        return self.member(node, value, name, has_default=True) if is_member else UNKNOWN

    on_member_expression = on_attribute

    def on_subscript(self, node: "Node", context: Context) -> Value:
        owner, key = self.visit(node.named_children[0], context), self.visit(node.named_children[-1], context)
        if owner is Known.argv and type(key) is int:
            place = key - (self.language == "javascript")
            self.facts.variables.append(Variable(self.span(node), str(place), False))
        if name := as_text(key).literal:
            return self.member(node, owner, name, has_default=self.language == "javascript")
        return Text(HOLE, as_text(owner).fields) if node.named_children[-1].type == "slice" else UNKNOWN

    on_subscript_expression = on_subscript

    def member(self, node: "Node", owner: Value, name: str, has_default: bool) -> Value:
        if owner in (Known.env, Known.environ):
            self.facts.variables.append(Variable(self.span(node), name, has_default))
        elif isinstance(owner, dict):
            return owner.get(name, UNKNOWN)
        elif (path := as_text(owner).field) is not None:
            self.facts.reads.append(Read(self.span(node), (*path, name), self.choice))
            return field((*path, name))
        return UNKNOWN

    def on_binary_operator(self, node: "Node", context: Context) -> Value:
        left, right, operator = node.children[0], node.children[-1], self.source(node.children[1])
        if operator in ("or", "||", "??"):
            outer, self.choice = self.choice, self.choice or node.end_byte
            values = [self.visit(left, context), self.visit(right, context)]
            self.choice = outer
            return next((value for value in values if as_text(value).fields), UNKNOWN)
        first, second = self.visit(left, context), self.visit(right, context)
        if operator == "+":
            return join([as_text(first), as_text(second)])
        if operator == "%":
            return filled(as_text(first), second if isinstance(second, list) else [second])
        if operator in ("==", "!=", "===", "!==") or (operator.endswith("in") and isinstance(second, list)):
            self.compare(node, first, second)
        return second if operator in ("and", "&&") and as_text(second).fields else UNKNOWN

    on_binary_expression = on_boolean_operator = on_comparison_operator = on_binary_operator

    def compare(self, node: "Node", value: Value, others: Value) -> None:
        if path := as_text(value).field:
            for other in others if isinstance(others, list) else [others]:
                if text := as_text(other).literal:
                    self.facts.comparisons.append(Comparison(self.span(node), path, text))

    def on_assignment(self, node: "Node", context: Context) -> Value:
        target = node.named_children[0]
        source = node.child_by_field_name("right") or node.child_by_field_name("value")
        if source and source.type in _FUNCTIONS and target.type == "identifier":
            self.functions[self.source(target)] = source
        elif source:
            uses_before = self.facts.input_uses
            value = self.visit(source, context)
            for name in (
                re.findall(r"\w+", self.source(target))
                if target.type.endswith(("identifier", "pattern", "list"))
                else ()
            ):
                self.note_assignment(name, uses_before, type(value) in (bool, int), context)
            if node.type.startswith("augmented"):
                value = Text(HOLE, join([as_text(self.visit(target, context)), as_text(value)]).fields)
            self.bind(target, value, context)
        return UNKNOWN

    on_variable_declarator = on_assignment_expression = on_assignment
    on_augmented_assignment = on_augmented_assignment_expression = on_named_expression = on_assignment

    def bind(self, target: "Node", value: Value, context: Context) -> None:
        name = self.source(target)
        if target.type in ("identifier", "shorthand_property_identifier_pattern"):
            self.set_name(name, value, context)
        elif name == "process.exitCode":
            self.facts.exit(self.span(target), context, value if type(value) is int else None)
        elif target.type == "object_pattern":
            for child in target.named_children:
                key = next(iter(child.named_children), child)
                part = self.member(child, value, self.source(key), True) if child.type != "rest_pattern" else UNKNOWN
                self.bind(child.child_by_field_name("value") or key, part, context)
        elif target.type in ("subscript", "subscript_expression", "member_expression"):
            owner, last = self.visit(target.named_children[0], context), target.named_children[-1]
            name = self.source(last) if target.type == "member_expression" else as_text(self.visit(last, context)).text
            if isinstance(owner, dict):
                owner[name] = UNKNOWN if name in owner and context.branches else value
            else:
                self.facts.assigned.add(name)
        elif target.type.endswith(("assignment_pattern", "parameter")) and target.named_children:
            self.bind(target.named_children[0], value, context)
        elif target.type != "attribute":
            for child in target.named_children:
                self.bind(child, UNKNOWN, context)

    def set_name(self, name: str, value: Value, context: Context) -> None:
        old = self.names.get(name, value)
        if old is not value and context.branches and not as_text(value).fields:
            is_default = value in ({}, None, Text(""))
            if isinstance(old, dict):
                old[HOLE] = UNKNOWN
            value = old if is_default and as_text(old).fields else UNKNOWN
        self.names[name] = value
        # A function may be assigning to a variable outside it, whose value is then open.
        for scope in self.names.maps[1:]:
            if name in scope and not as_text(scope[name]).fields:
                scope[name] = value if as_text(value).fields else UNKNOWN

    def on_for_statement(self, node: "Node", context: Context) -> Value:
        if not (target := node.child_by_field_name("left")):
            return self.part(node, "body", context)
        uses_before = self.facts.input_uses
        items = self.part(node, "right", context)
        self.note_assignment(self.source(target), uses_before, False, context)
        self.bind(target, self.take_stdin(node, context) if items is Known.stdin else UNKNOWN, context)
        return self.part(node, "body", context)

    on_for_in_statement = on_for_in_clause = on_for_statement

    def take_stdin(self, node: "Node", context: Context) -> Text:
        if context.stdin == Text(""):
            self.record("second-read", node, "here-document")
        return RAW_EVENT if self.facts.take_stdin(self.span(node), context).field == () else UNKNOWN

    def on_if_statement(self, node: "Node", context: Context) -> Value:
        branch = self.branch(node.children_by_field_name("condition"), context)
        is_start = any(word in branch.test for word in ("__name__", "require.main", "import.meta"))
        self.part(node, "consequence", context if is_start else context.under(branch))
        for clause in node.children_by_field_name("alternative"):
            self.visit(clause, context.under(branch._replace(start=clause.start_byte, is_negated=True)))
        return UNKNOWN

    on_elif_clause = on_if_statement

    def on_switch_case(self, node: "Node", context: Context) -> Value:
        for child in node.named_children:
            self.visit(child, context.under(Branch(node.start_byte, self.source(node.named_child(0)), True)))
        return UNKNOWN

    on_switch_default = on_case_clause = on_conditional_expression = on_ternary_expression = on_switch_case

    def on_try_statement(self, node: "Node", context: Context) -> Value:
        rescues = [child for child in node.named_children if child.type in ("except_clause", "catch_clause")]
        text = "\n".join(map(self.source, rescues))
        swallows = re.search(r"except(?: BaseException.*)?:", text) and not re.search(r"SystemExit|raise|exit\(2", text)
        inner = context._replace(may_fail=True, exit_lost="a bare except" if swallows else context.exit_lost)
        input_uses = self.facts.input_uses
        for child in node.named_children:
            if child not in rescues:
                self.visit(child, inner)
                continue
            if self.facts.input_uses > input_uses and re.fullmatch(_SHRUG, self.source(child)):
                self.record("swallowed-error", child.children[0])
            self.visit(child, context.under(Branch(child.start_byte, "", is_rescue=True)))
        return UNKNOWN

    def on_function_definition(self, node: "Node", context: Context) -> Value:
        name = self.source(node.child_by_field_name("name"))
        is_method = node.type == "method_definition" or (node.parent and node.parent.type == "block")
        self.functions[f"{name} {node.start_byte}" if is_method and name in self.functions else name] = node
        return UNKNOWN

    on_function_declaration = on_method_definition = on_function_definition

    def on_arrow_function(self, node: "Node", context: Context) -> Value:
        return node

    on_function_expression = on_lambda = on_arrow_function

    def run_function(self, function: "Node", arguments: list[Value], context: Context) -> Value:
        outer, outer_returned = self.names, self.returned
        self.names, self.returned = outer.new_child(), []
        parameters = function.child_by_field_name("parameters")
        targets = parameters.named_children if parameters else function.children_by_field_name("parameter")
        for target, value in zip(targets, [*arguments, *[UNKNOWN] * len(targets)], strict=False):
            if target.type == "identifier":
                self.names[self.source(target)] = value
            else:
                self.bind(target, value, Context())
        body = function.child_by_field_name("body")
        result = self.visit(body, context)
        returned = self.returned if body and body.type.endswith("block") else [result]
        self.names, self.returned = outer, outer_returned
        carried = [value for value in returned if as_text(value).fields]
        return carried[0] if carried else returned[0] if len(returned) == 1 else UNKNOWN

    def on_return_statement(self, node: "Node", context: Context) -> Value:
        is_exit, self.returns_exit = self.returns_exit, False
        value = self.visit(node.named_child(0), context) if node.named_child_count else None
        self.returns_exit = is_exit
        self.returned.append(value)
        if is_exit:
            self.facts.exit(self.span(node), context, 0 if value is None else value if type(value) is int else None)
        return UNKNOWN


def filled(template: Text, values: list[Value]) -> Text:
    """The result of `%` or `format`."""
    text = re.sub(r"%[sd]|\{\w*\}", HOLE, template.text)
    return Text(text if HOLE in text else HOLE, join([template, *map(as_text, values)]).fields)
