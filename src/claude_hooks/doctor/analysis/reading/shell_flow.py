"""A shell script's control flow: branches, pipes, functions, and whose exit status counts."""

import re
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple

from claude_hooks.doctor.analysis.reading.facts import (
    UNKNOWN,
    Branch,
    Context,
    ExitBarrier,
    Facts,
    Text,
)
from claude_hooks.doctor.analysis.reading.reader import Embedding, without_comments
from claude_hooks.doctor.analysis.reading.shell_redirects import RedirectReader

if TYPE_CHECKING:
    from tree_sitter import Node

_PRINTS = re.compile(r"(?:>&2 )?(?:echo|printf)\b")
_STOPS_ON_ERROR = r"(?m)(?:\bset|^#!\S+) +-\w*e|errexit"
_REDIRECTS_WHOLE_SCRIPT = r"(?m)^\s*exec +\S*[<>]"
_PASSES_STATUS_ON = r"\b(?:exit|return)\b(?! +[01]\b)|\$\?"
_LONGEST_TEST = 300
"""Of the commands before `&&` or `||`. In a long list, each branch would repeat all before it."""
_LONGEST_QUOTE = 20
"""Of a command that a message names."""


class _Chain(NamedTuple):
    """What is known after reading `a && b || c`."""

    printed: Text
    last_context: Context
    last_command: str


class FlowReader(RedirectReader):
    """A statement's value is what it prints, where that is known."""

    def __init__(self, language: str, text: str, facts: Facts, embedding: Embedding | None) -> None:
        super().__init__(language, text, facts, embedding)
        self._stops_on_error = bool(re.search(_STOPS_ON_ERROR, text))

    def _sequence(self, statements: "list[Node]", context: Context) -> Text:
        statements = without_comments(statements)
        if not statements:
            self.facts.doubts_syntax = True
        printed = UNKNOWN
        for node, following in zip_longest(statements, statements[1:]):
            uses_before = self.facts.input_uses
            printed = self.visit(node, self._context_in_sequence(node, following, context))
            is_search = node.type in ("command", "pipeline") and b"grep " in (node.text or b"")
            self.status_is_from_event = is_search and self.used_input_since(uses_before)
        if len(statements) > 1:
            return UNKNOWN
        return printed

    def _context_in_sequence(
        self, node: "Node", following: "Node | None", context: Context
    ) -> Context:
        if self._is_in_background(node):
            return context._replace(status_lost="&", exit_lost="&", stdin=UNKNOWN)
        if following is None:
            return context
        if self._stops_on_error or _reads_status(following):
            return context._replace(status_lost="")
        return context._replace(status_lost="the next command")

    def _is_in_background(self, node: "Node") -> bool:
        after = self.syntax.data[node.end_byte : node.end_byte + 2]
        return after.lstrip().startswith(b"&")

    def on_program(self, node: "Node", context: Context) -> Text:
        if re.search(_REDIRECTS_WHOLE_SCRIPT, self.text):
            context = context._replace(stdout="", stderr="")
            self.facts.delegates = True
        return self._sequence(node.named_children, context)

    def on_compound_statement(self, node: "Node", context: Context) -> Text:
        opener = node.children[0]
        if opener.type == "((":
            self.bashism(opener, "(( ))")
        return self._sequence(node.named_children, context)

    on_do_group = on_compound_statement

    def on_subshell(self, node: "Node", context: Context) -> Text:
        return self._sequence(node.named_children, _in_subprocess(context, "a subshell"))

    def on_command_substitution(self, node: "Node", context: Context) -> Text:
        if redirect := node.child_by_field_name("redirect"):
            self.bashism(node, "$(<file)")
            return self.facts.take_stdin(self.span(node), self.redirect(redirect, context))
        captured = _in_subprocess(context, "$(...)")._replace(stdout="")
        return self._sequence(node.named_children, captured)

    def on_process_substitution(self, node: "Node", context: Context) -> Text:
        self.fatal_bashism(node, "<(...)")
        self._sequence(node.named_children, context._replace(stdout="", exit_lost="<(...)"))
        return UNKNOWN

    def on_pipeline(self, node: "Node", context: Context) -> Text:
        *feeding, last = without_comments(node.named_children)
        piped = context._replace(stdout="")
        if "pipefail" not in self.text:
            piped = piped._replace(status_lost="the pipe")
        stdin = context.stdin
        for command in feeding:
            stdin = self.visit(command, _in_subprocess(piped._replace(stdin=stdin), "a pipeline"))
        return self.visit(last, _in_subprocess(context._replace(stdin=stdin), "a pipeline"))

    def on_list(self, node: "Node", context: Context) -> Text:
        return self._chain(node, context).printed

    def _chain(self, node: "Node", context: Context) -> _Chain:
        if node.type == "redirected_statement":
            body = node.child_by_field_name("body")
            if body and body.type == "list":
                self.move_redirects_to_last_command(node, body)
                return self._chain(body, context)
        if node.type != "list":
            return _Chain(self.visit(node, context), context, self.source(node))

        left, operator, right = node.children[0], node.children[1], node.children[-1]
        uses_before = self.facts.input_uses
        if operator.type == "||":
            before = self._chain(left, self._with_fallback(self.source(right), context))
            printed = before.printed
            branch = self._branch_after(left, right, uses_before)
            reached = context.under(branch._replace(is_negated=True))
        else:
            before = self._chain(left, context)
            printed = UNKNOWN
            reached = context._replace(branches=before.last_context.branches)
            # `echo ... && exit 2` is one branch, since printing does not fail.
            if not _PRINTS.match(before.last_command):
                reached = reached.under(self._branch_after(left, right, uses_before))
        self.visit(right, reached)
        return _Chain(printed, reached, self.source(right))

    def _with_fallback(self, fallback: str, context: Context) -> Context:
        """The context of what stands before `|| fallback`."""
        if re.search(_PASSES_STATUS_ON, fallback) or fallback.split()[0] in self.functions:
            return context._replace(may_fail=True, status_lost="")
        return context._replace(may_fail=True, status_lost=f"|| {fallback[:_LONGEST_QUOTE]}")

    def _branch_after(self, left: "Node", right: "Node", uses_before: int) -> Branch:
        test = self.source(left)[-_LONGEST_TEST:]
        return Branch(right.start_byte, test, on_input=self.used_input_since(uses_before))

    def on_if_statement(self, node: "Node", context: Context) -> Text:
        tests, after_then = _split_at_then(node)
        branch = self.read_condition(tests, context._replace(may_fail=True, status_lost=""))
        clauses = [child for child in after_then if child.type in ("elif_clause", "else_clause")]
        body = [child for child in after_then if child not in clauses]
        self._sequence(body, context.under(branch))
        for clause in clauses:
            self.visit(clause, context.under(branch.otherwise(clause.start_byte)))
        return UNKNOWN

    on_elif_clause = on_if_statement

    def on_else_clause(self, node: "Node", context: Context) -> Text:
        return self._sequence(node.named_children, context)

    def on_case_statement(self, node: "Node", context: Context) -> Text:
        subject = node.child_by_field_name("value")
        uses_before = self.facts.input_uses
        value = self.visit(subject, context)
        on_input = self.used_input_since(uses_before) or bool(value.fields)
        for item in node.named_children:
            if item.type != "case_item":
                continue
            patterns = item.children_by_field_name("value")
            for pattern in patterns:
                self.compare(pattern, value, self.visit(pattern, context))
            if body := item.named_children[len(patterns) :]:
                test = " ".join(map(self.source, [subject, *patterns]))
                self._sequence(body, context.under(Branch(item.start_byte, test, on_input)))
        return UNKNOWN

    def on_for_statement(self, node: "Node", context: Context) -> Text:
        name = self.source_of_part(node, "variable")
        uses_before = self.facts.input_uses
        for value in node.children_by_field_name("value"):
            self.visit(value, context)
        self.note_assignment(name, uses_before, context, is_flag=False)
        self.assign(name, UNKNOWN)
        self.visit_part(node, "body", context)
        return UNKNOWN

    def on_c_style_for_statement(self, node: "Node", context: Context) -> Text:
        self.fatal_bashism(node.children[0], "for (( ))")
        return self.visit_part(node, "body", context)

    def on_function_definition(self, node: "Node", context: Context) -> Text:
        if node.children[0].type == "function":
            self.fatal_bashism(node.children[0], "the function keyword")
        self.functions[self.source_of_part(node, "name")] = node
        return UNKNOWN

    def run_function(self, function: "Node", arguments: list[Text], context: Context) -> Text:
        if b"shift" in (function.text or b""):
            # Which argument a number stands for is then not known.
            arguments = []
        outer_arguments = self.arguments
        self.arguments = arguments
        printed = self.visit_part(function, "body", context)
        self.arguments = outer_arguments
        return printed


def _reads_status(statement: "Node") -> bool:
    text = statement.text or b""
    return b"$?" in text or b"PIPESTATUS" in text or text == b"exit"


def _split_at_then(node: "Node") -> "tuple[list[Node], list[Node]]":
    """The named children before and after `then`."""
    children = node.children
    then = next((index for index, child in enumerate(children) if child.type == "then"), 0)
    before = [child for child in children[:then] if child.is_named]
    after = [child for child in children[then:] if child.is_named]
    return before, after


def _in_subprocess(context: Context, name: ExitBarrier) -> Context:
    """There `exit` ends only that process, which matters if its status is discarded."""
    if context.status_lost:
        return context._replace(exit_lost=name)
    return context
