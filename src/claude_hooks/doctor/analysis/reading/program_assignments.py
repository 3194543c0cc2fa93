"""What the assignments of a Python or JavaScript script put into its variables and objects."""

import re
from typing import TYPE_CHECKING

from claude_hooks.doctor.analysis.reading.facts import EMPTY, HOLE, UNKNOWN, Context, computed_from
from claude_hooks.doctor.analysis.reading.program_values import (
    Value,
    ValueReader,
    as_exit_code,
    as_text,
    is_from_event,
)

if TYPE_CHECKING:
    from tree_sitter import Node

_FUNCTIONS = ("arrow_function", "function_expression")


class AssignmentReader(ValueReader):
    def on_assignment(self, node: "Node", context: Context) -> Value:
        target = node.named_children[0]
        value_node = node.child_by_field_name("right") or node.child_by_field_name("value")
        if value_node is None:
            return UNKNOWN
        if value_node.type in _FUNCTIONS and target.type == "identifier":
            self.functions[self.source(target)] = value_node
            return UNKNOWN
        uses_before = self.facts.input_uses
        value = self.visit(value_node, context)
        for name in self._variables_in(target):
            self.note_assignment(name, uses_before, context, is_flag=isinstance(value, int))
        if node.type.startswith("augmented"):
            old = self.visit(target, context)
            value = computed_from(as_text(old), as_text(value))
        self.bind(target, value, context)
        return UNKNOWN

    on_variable_declarator = on_assignment_expression = on_named_expression = on_assignment
    on_augmented_assignment = on_augmented_assignment_expression = on_assignment

    def _variables_in(self, target: "Node") -> list[str]:
        if target.type.endswith(("identifier", "pattern", "list")):
            return re.findall(r"\w+", self.source(target))
        return []

    def bind(self, target: "Node", value: Value, context: Context) -> None:
        """`target` is whatever can stand left of `=`, or a parameter."""
        name = self.source(target)
        if target.type in ("identifier", "shorthand_property_identifier_pattern"):
            self._set_variable(name, value, context)
        elif name == "process.exitCode":
            self.facts.exit(self.span(target), context, as_exit_code(value))
        elif target.type == "object_pattern":
            self._destructure(target, value, context)
        elif target.type in ("subscript", "subscript_expression", "member_expression"):
            self._set_member(target, value, context)
        elif target.type.endswith(("assignment_pattern", "parameter")) and target.named_children:
            self.bind(target.named_children[0], value, context)
        elif target.type != "attribute":
            self._unpack(target, value, context)

    def _unpack(self, pattern: "Node", value: Value, context: Context) -> None:
        """`a, b = value`."""
        targets = pattern.named_children
        if not isinstance(value, list) or len(value) != len(targets):
            value = [UNKNOWN] * len(targets)
        for target, item in zip(targets, value, strict=True):
            self.bind(target, item, context)

    def _destructure(self, pattern: "Node", value: Value, context: Context) -> None:
        """`{ a, b: c, ...rest } = value`."""
        for child in pattern.named_children:
            # In the short form `{ a }`, the child is the key.
            key = child.named_children[0] if child.named_children else child
            member = UNKNOWN
            if child.type != "rest_pattern":
                member = self.member(child, value, self.source(key), has_default=True)
            self.bind(child.child_by_field_name("value") or key, member, context)

    def _set_member(self, target: "Node", value: Value, context: Context) -> None:
        owner = self.visit(target.named_children[0], context)
        key = target.named_children[-1]
        if target.type == "member_expression":
            name = self.source(key)
        else:
            name = as_text(self.visit(key, context)).text

        if not isinstance(owner, dict):
            # It may be the environment.
            self.facts.assigned.add(name)
        elif name in owner and context.branches:
            owner[name] = UNKNOWN
        else:
            owner[name] = value

    def _set_variable(self, name: str, value: Value, context: Context) -> None:
        old = self.names.get(name, value)
        if old is not value and context.branches and not is_from_event(value):
            if isinstance(old, dict):
                old[HOLE] = UNKNOWN
            value = _after_branch(old, value)
        self.names[name] = value
        # A function may be assigning to a variable outside it, whose value is then not known.
        for scope in self.names.maps[1:]:
            if name in scope and not is_from_event(scope[name]):
                scope[name] = value if is_from_event(value) else UNKNOWN


def _after_branch(old: Value, new: Value) -> Value:
    """What a variable holds after an assignment that may not have happened."""
    is_default = new in ({}, None, EMPTY)
    if is_default and is_from_event(old):
        return old
    return UNKNOWN
