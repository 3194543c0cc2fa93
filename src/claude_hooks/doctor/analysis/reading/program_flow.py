"""The control flow of a Python or JavaScript script: branches, handlers and functions."""

import re
from typing import TYPE_CHECKING

from claude_hooks.doctor.analysis.reading.facts import UNKNOWN, Branch, Context, Facts
from claude_hooks.doctor.analysis.reading.program_assignments import AssignmentReader
from claude_hooks.doctor.analysis.reading.program_values import (
    Known,
    Value,
    as_exit_code,
    first_from_event,
)
from claude_hooks.doctor.analysis.reading.reader import Embedding

if TYPE_CHECKING:
    from tree_sitter import Node

_MAIN_MODULE_TESTS = ("__name__", "require.main", "import.meta")
"""A test with one of these holds whenever the script is run as a hook."""
_IGNORES_ANY_ERROR = (
    r"(?s)(?:catch|except Exception|except:)"
    r"(?!.*(?:raise|throw|deny|block|(?:exit\(|return |Code = )[1-9])).*"
)
"""A handler for any error that neither refuses nor fails."""
_CATCHES_EXIT = r"except(?: BaseException.*)?:"
_PASSES_EXIT_ON = r"SystemExit|raise|exit\(2"


class ProgramFlowReader(AssignmentReader):
    def __init__(self, language: str, text: str, facts: Facts, embedding: Embedding | None) -> None:
        super().__init__(language, text, facts, embedding)
        self._returned: list[Value] = []
        """By the function that is being read."""
        self.returns_exit_code = False
        """What that function returns is passed to `exit`."""

    def on_module(self, node: "Node", context: Context) -> Value:
        # In JavaScript, a function can be called above its declaration.
        for child in node.named_children:
            if child.type == "function_declaration":
                self.visit(child, context)
        for child in node.named_children:
            self.visit(child, context)
        return UNKNOWN

    on_program = on_module

    def on_for_statement(self, node: "Node", context: Context) -> Value:
        if target := node.child_by_field_name("left"):
            uses_before = self.facts.input_uses
            items = self.visit_part(node, "right", context)
            self.note_assignment(self.source(target), uses_before, context, is_flag=False)
            item = UNKNOWN
            if items is Known.stdin:
                item = self.take_stdin(node, context)
            self.bind(target, item, context)
        return self.visit_part(node, "body", context)

    on_for_in_statement = on_for_in_clause = on_for_statement

    def on_if_statement(self, node: "Node", context: Context) -> Value:
        branch = self.read_condition(node.children_by_field_name("condition"), context)
        if any(test in branch.test for test in _MAIN_MODULE_TESTS):
            self.visit_part(node, "consequence", context)
        else:
            self.visit_part(node, "consequence", context.under(branch))
        for clause in node.children_by_field_name("alternative"):
            self.visit(clause, context.under(branch.otherwise(clause.start_byte)))
        return UNKNOWN

    on_elif_clause = on_if_statement

    def on_switch_case(self, node: "Node", context: Context) -> Value:
        """Whatever it tests is assumed to depend on the event."""
        children = node.named_children
        if not children:
            return UNKNOWN
        branch = Branch(node.start_byte, self.source(children[0]), on_input=True)
        for child in children:
            self.visit(child, context.under(branch))
        return UNKNOWN

    on_switch_default = on_case_clause = on_switch_case
    on_conditional_expression = on_ternary_expression = on_switch_case

    def on_try_statement(self, node: "Node", context: Context) -> Value:
        children = node.named_children
        handlers = [child for child in children if child.type in ("except_clause", "catch_clause")]
        protected = context._replace(may_fail=True)
        if self._swallow_exit(handlers):
            protected = protected._replace(exit_lost="a bare except")
        uses_before = self.facts.input_uses
        for child in children:
            if child not in handlers:
                self.visit(child, protected)
                continue
            ignores_errors = re.fullmatch(_IGNORES_ANY_ERROR, self.source(child))
            if ignores_errors and self.used_input_since(uses_before):
                self.record("swallowed-error", child.children[0])
            self.visit(child, context.under(Branch(child.start_byte, "", is_rescue=True)))
        return UNKNOWN

    def _swallow_exit(self, handlers: "list[Node]") -> bool:
        """Python's `exit` raises an exception, which a handler can catch."""
        text = "\n".join(map(self.source, handlers))
        return bool(re.search(_CATCHES_EXIT, text)) and not re.search(_PASSES_EXIT_ON, text)

    def on_function_definition(self, node: "Node", context: Context) -> Value:
        name = self.source_of_part(node, "name")
        if name in self.functions and _is_method_or_nested(node):
            # It does not replace the other function of that name.
            name = f"{name} {node.start_byte}"
        self.functions[name] = node
        return UNKNOWN

    on_function_declaration = on_method_definition = on_function_definition

    def on_arrow_function(self, node: "Node", context: Context) -> Value:
        return node

    on_function_expression = on_lambda = on_arrow_function

    def run_function(self, function: "Node", arguments: list[Value], context: Context) -> Value:
        outer_names = self.names
        outer_returned = self._returned
        self.names = outer_names.new_child()
        self._returned = []
        self._bind_parameters(function, arguments)

        body = function.child_by_field_name("body")
        result = self.visit(body, context)
        if body and body.type.endswith("block"):
            result = _result_among(self._returned)

        self.names = outer_names
        self._returned = outer_returned
        return result

    def _bind_parameters(self, function: "Node", arguments: list[Value]) -> None:
        if parameter_list := function.child_by_field_name("parameters"):
            parameters = parameter_list.named_children
        else:
            parameters = function.children_by_field_name("parameter")
        remaining = iter(arguments)
        for parameter in parameters:
            value = next(remaining, UNKNOWN)
            if parameter.type == "identifier":
                self.names[self.source(parameter)] = value
            else:
                self.bind(parameter, value, Context())

    def on_return_statement(self, node: "Node", context: Context) -> Value:
        is_exit_code = self.returns_exit_code
        value = None
        if node.named_child_count:
            # What the functions that it calls return is no exit code.
            self.returns_exit_code = False
            value = self.visit(node.named_child(0), context)
            self.returns_exit_code = is_exit_code
        self._returned.append(value)
        if is_exit_code:
            code = 0 if value is None else as_exit_code(value)
            self.facts.exit(self.span(node), context, code)
        return UNKNOWN


def _is_method_or_nested(function: "Node") -> bool:
    if function.type == "method_definition":
        return True
    return function.parent is not None and function.parent.type == "block"


def _result_among(returned: list[Value]) -> Value:
    """The value of a call, given all that the function may return."""
    if len(returned) == 1:
        return returned[0]
    return first_from_event(returned)
