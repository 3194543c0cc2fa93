"""The calls, exits and imports of a Python or JavaScript script."""

import re
import sys

from tree_sitter import Node

from claude_hooks.doctor.analysis.reading.facts import HOLE, UNKNOWN, Context
from claude_hooks.doctor.analysis.reading.program_library import FunctionCall, LibraryReader
from claude_hooks.doctor.analysis.reading.program_values import Known, Value, as_exit_code, as_text
from claude_hooks.doctor.analysis.reading.reader import without_comments

_EXITS = ("sys.exit", "exit", "quit", "os._exit", "SystemExit", "process.exit")


class ProgramReader(LibraryReader):
    def on_import_statement(self, node: Node, context: Context) -> Value:
        if self._imports_unread_code(node):
            self.facts.delegates = True
        return UNKNOWN

    def on_import_from_statement(self, node: Node, context: Context) -> Value:
        for imported in node.children_by_field_name("name"):
            name = self.source(imported)
            if name in Known.__members__:
                self.names[name] = Known[name]
        return self.on_import_statement(node, context)

    def _imports_unread_code(self, node: Node) -> bool:
        if self.is_javascript:
            quoted_path = self.source_of_part(node, "source")
            return quoted_path[1:].startswith(".")
        modules = node.children_by_field_name("module_name") or node.children_by_field_name("name")
        packages = {re.split(r"[. ]", self.source(module))[0] for module in modules}
        return not packages <= sys.stdlib_module_names

    def on_call(self, node: Node, context: Context) -> Value:
        function = node.named_children[0]
        name = self.source(function)
        if name in _EXITS and name not in self.functions:
            self._exit(node, context)
            return UNKNOWN
        if function.type in ("attribute", "member_expression"):
            method = self.source(function.named_children[-1])
            owner = self.visit(function.named_children[0], context)
        else:
            method = name
            owner = self.visit(function, context)

        outer_choice = self.choice
        outer_returns_exit_code = self.returns_exit_code
        if method == "get" and self.choice is None:
            # In `a.get("x", a.get("y"))`, one field is the fallback for the other.
            self.choice = node.end_byte
        self.returns_exit_code = False
        arguments, keywords = self._read_arguments(node, context)
        if name in self.functions:
            self.choice = outer_choice
            result = self.enter(name, arguments, context)
        else:
            call = FunctionCall(node, name, method, owner, arguments, keywords)
            result = self.call_library(call, context)
        self.choice = outer_choice
        self.returns_exit_code = outer_returns_exit_code
        return result

    on_call_expression = on_new_expression = on_call

    def _read_arguments(self, call: Node, context: Context) -> tuple[list[Value], dict[str, Value]]:
        arguments = []
        keywords = {}
        for child in _argument_nodes(call):
            if child.type == "keyword_argument":
                name = self.source(child.named_child(0))
                keywords[name] = self.visit_part(child, "value", context)
            else:
                arguments.append(self.visit(child, context))
        return arguments, keywords

    def _exit(self, node: Node, context: Context) -> None:
        arguments = _argument_nodes(node)
        callee = self.source_of_part(arguments[0], "function") if arguments else ""
        if callee in self.functions:
            self._exit_with_result_of(callee, context)
            return
        is_top_level = len(self.names.maps) == 1
        if self.is_listening and is_top_level and not context.branches:
            self.record("early-exit", node)
        code = self.visit(arguments[0], context) if arguments else 0
        if not self.is_javascript and as_text(code).text != HOLE:
            # Given a message, Python prints it and exits 1.
            self.print(node, Known.stderr, [code], context)
            code = 1
        self.facts.exit(self.span(node), context, as_exit_code(code))

    def _exit_with_result_of(self, function: str, context: Context) -> None:
        """After `sys.exit(main())`, each `return` in `main` is an exit."""
        outer_returns_exit_code = self.returns_exit_code
        self.returns_exit_code = True
        self.enter(function, [], context)
        self.returns_exit_code = outer_returns_exit_code


def _argument_nodes(call: Node) -> list[Node]:
    argument_list = call.child_by_field_name("arguments")
    if argument_list is None:
        return []
    return without_comments(argument_list.named_children)
