"""A shell script's control flow and plumbing: branches, pipes, redirections, and whose exit status counts."""

import re
from typing import TYPE_CHECKING

from claude_hooks.doctor.analysis.reading.facts import UNKNOWN, Branch, Context, Facts, Span, Text
from claude_hooks.doctor.analysis.reading.shell_words import WordReader

if TYPE_CHECKING:
    from tree_sitter import Node

_PRINTS = re.compile(r"(?:>&2 )?(?:echo|printf)\b")


class FlowReader(WordReader):
    """A statement's value is what it prints, where that is known."""

    def __init__(self, language: str, text: str, facts: Facts, within: Span | int | None) -> None:
        super().__init__(language, text, facts, within)
        self.stops_on_error = bool(re.search(r"(?m)(?:\bset|^#!\S+) +-\w*e|errexit", text))
        self.redirects: dict[int, list[Node]] = {}
        """The parser hangs them on a whole list or pipeline, though they belong to its last command."""

    def sequence(self, statements: "list[Node]", context: Context) -> Text:
        statements = [node for node in statements if node.type != "comment"]
        if not statements:
            self.facts.doubts_syntax = True
        printed, passed_over = UNKNOWN, context._replace(status_lost="the next command")
        for node, following in zip(statements, [*statements[1:], None], strict=False):
            if self.syntax.data[node.end_byte : node.end_byte + 2].lstrip()[:1] == b"&":
                own = context._replace(status_lost="&", exit_lost="&", stdin=UNKNOWN)
            elif following and not self.stops_on_error and not self.reads_status(following):
                own = passed_over
            else:
                own = context._replace(status_lost="") if following else context
            printed = self.visit(node, own)
        return printed if len(statements) == 1 else UNKNOWN

    def reads_status(self, node: "Node") -> bool:
        text = node.text or b""
        return b"$?" in text or b"PIPESTATUS" in text or text == b"exit"

    def on_program(self, node: "Node", context: Context) -> Text:
        if re.search(r"(?m)^\s*exec +\S*[<>]", self.text):
            context = context._replace(stdout="", stderr="")
            self.facts.delegates = True
        return self.sequence(node.named_children, context)

    def on_compound_statement(self, node: "Node", context: Context) -> Text:
        if node.children[0].type == "((":
            self.bashism(node.children[0], "(( ))", is_fatal=False)
        return self.sequence(node.named_children, context)

    on_do_group = on_compound_statement

    def on_subshell(self, node: "Node", context: Context) -> Text:
        return self.sequence(node.named_children, apart(context, "a subshell"))

    def on_command_substitution(self, node: "Node", context: Context) -> Text:
        if redirect := node.child_by_field_name("redirect"):
            self.bashism(node, "$(<file)", is_fatal=False)
            return self.facts.take_stdin(self.span(node), self.redirect(redirect, context))
        return self.sequence(node.named_children, apart(context, "$(...)")._replace(stdout=""))

    def on_process_substitution(self, node: "Node", context: Context) -> Text:
        self.bashism(node, "<(...)")
        self.sequence(node.named_children, context._replace(stdout="", exit_lost="<(...)"))
        return UNKNOWN

    def on_pipeline(self, node: "Node", context: Context) -> Text:
        *feeding, last = [child for child in node.named_children if child.type != "comment"]
        stdin, lost = context.stdin, context.status_lost if "pipefail" in self.text else "the pipe"
        for child in feeding:
            stdin = self.visit(child, apart(context._replace(stdin=stdin, stdout="", status_lost=lost), "a pipeline"))
        return self.visit(last, apart(context._replace(stdin=stdin), "a pipeline"))

    def on_list(self, node: "Node", context: Context) -> Text:
        return self.chain(node, context)[0]

    def chain(self, node: "Node", context: Context) -> tuple[Text, Context, str]:
        """The value of `a && b || c`, with the context and the text of its last command."""
        body = node.child_by_field_name("body") if node.type == "redirected_statement" else None
        if body and body.type == "list":
            self.hand_down(node, body)
            return self.chain(body, context)
        if node.type != "list":
            return self.visit(node, context), context, self.source(node)
        left, right, before = node.children[0], node.children[-1], self.facts.input_uses
        is_or, text = node.children[1].type == "||", self.source(right)
        own = context
        if is_or:
            passes_on = re.search(r"\b(?:exit|return)\b(?! +[01]\b)|\$\?", text) or text.split()[0] in self.functions
            own = context._replace(may_fail=True, status_lost="" if passes_on else f"|| {text[:20]}")
        value, reached, last = self.chain(left, own)
        reached = context._replace(branches=context.branches if is_or else reached.branches)
        if is_or or not _PRINTS.match(last):
            test = self.source(left)[-300:]
            reached = reached.under(Branch(right.start_byte, test, self.facts.input_uses > before, is_or))
        self.visit(right, reached)
        return value if is_or else UNKNOWN, reached, text

    def on_if_statement(self, node: "Node", context: Context) -> Text:
        parts = node.children
        then = next((place for place, child in enumerate(parts) if child.type == "then"), 0)
        tests = [child for child in parts[:then] if child.is_named]
        branch = self.branch(tests, context._replace(may_fail=True, status_lost=""))
        clauses = [child for child in parts[then:] if child.type in ("elif_clause", "else_clause")]
        self.sequence(
            [child for child in parts[then:] if child.is_named and child not in clauses], context.under(branch)
        )
        for clause in clauses:
            self.visit(clause, context.under(branch._replace(start=clause.start_byte, is_negated=True)))
        return UNKNOWN

    on_elif_clause = on_if_statement

    def on_else_clause(self, node: "Node", context: Context) -> Text:
        return self.sequence(node.named_children, context)

    def on_case_statement(self, node: "Node", context: Context) -> Text:
        subject = node.child_by_field_name("value")
        uses_before = self.facts.input_uses
        value = self.visit(subject, context)
        on_input = self.facts.input_uses > uses_before or bool(value.fields)
        for item in node.named_children:
            if item.type == "case_item":
                patterns = item.children_by_field_name("value")
                for pattern in patterns:
                    self.compare(pattern, value, self.visit(pattern, context))
                branch = Branch(item.start_byte, " ".join(map(self.source, [subject, *patterns])), on_input)
                if body := item.named_children[len(patterns) :]:
                    self.sequence(body, context.under(branch))
        return UNKNOWN

    def on_for_statement(self, node: "Node", context: Context) -> Text:
        name, uses_before = self.source(node.child_by_field_name("variable")), self.facts.input_uses
        for value in node.children_by_field_name("value"):
            self.visit(value, context)
        self.note_assignment(name, uses_before, False, context)
        self.assign(name, UNKNOWN)
        self.part(node, "body", context)
        return UNKNOWN

    def on_c_style_for_statement(self, node: "Node", context: Context) -> Text:
        self.bashism(node.children[0], "for (( ))")
        return self.part(node, "body", context)

    def on_function_definition(self, node: "Node", context: Context) -> Text:
        if node.children[0].type == "function":
            self.bashism(node.children[0], "the function keyword")
        self.functions[self.source(node.child_by_field_name("name"))] = node
        return UNKNOWN

    def run_function(self, function: "Node", arguments: list[Text], context: Context) -> Text:
        outer = self.arguments
        self.arguments = [] if b"shift" in (function.text or b"") else arguments
        printed = self.part(function, "body", context)
        self.arguments = outer
        return printed

    def hand_down(self, statement: "Node", body: "Node") -> None:
        while body.type in ("list", "pipeline", "negated_command"):
            body = body.named_children[-1]
        self.redirects[body.id] = [child for child in statement.named_children if child.type.endswith("_redirect")]

    def on_redirected_statement(self, node: "Node", context: Context) -> Text:
        body = node.child_by_field_name("body")
        if body is None:
            for child in node.named_children:
                self.redirect(child, context)
            return UNKNOWN
        self.hand_down(node, body)
        return self.visit(body, context)

    def visit(self, node: "Node | None", context: Context) -> Text:
        if node and self.redirects and (redirects := self.redirects.pop(node.id, None)):
            for redirect in redirects:
                context = self.redirect(redirect, context)
        return super().visit(node, context)

    def redirect(self, node: "Node", context: Context) -> Context:
        if node.type == "heredoc_redirect":
            return self.here_document(node, context)
        targets = [child for child in node.named_children if child.type != "file_descriptor"]
        value = self.visit(targets[0], context) if targets else UNKNOWN
        if node.type == "herestring_redirect":
            self.bashism(node, "<<<")
            return context._replace(stdin=value)
        operator = next((child.type for child in node.children if not child.is_named), "")
        descriptor = self.source(node.child_by_field_name("descriptor")) or "1"
        if operator.startswith("<"):
            self.facts.open_device(self.span(node), context, value.text, context.stdin is None)
            return context if value.text == "/dev/stdin" else context._replace(stdin=UNKNOWN)
        streams = {"/dev/stdout": context.stdout, "/dev/stderr": context.stderr}
        stream = ({"1": context.stdout, "2": context.stderr} if operator == ">&" else streams).get(value.text, "")
        self.facts.open_device(self.span(node), context, value.text, bool(stream))
        self.facts.writes_named_file |= value.is_named_file
        self.facts.keeps_state |= operator != ">&" and not value.text.startswith("/dev/") and "log" not in value.text
        if operator.startswith("&"):
            self.bashism(node, operator, is_fatal=False)
            return context._replace(stdout=stream, stderr=stream)
        if descriptor == "2":
            return context._replace(stderr=stream)
        return context._replace(stdout=stream) if descriptor == "1" else context

    def here_document(self, node: "Node", context: Context) -> Context:
        text, expands = Text(""), True
        for child in node.named_children:
            if child.type == "heredoc_start":
                expands = self.source(child).isidentifier()
            elif child.type == "heredoc_body" and expands:
                text = self.interpolate(child, context, child.start_byte, child.end_byte, "$`\\\\")
            elif child.type == "heredoc_body":
                text = Text(self.source(child))
            elif child.type.endswith("_redirect"):
                context = self.redirect(child, context)
            elif child.type != "heredoc_end":
                # The rest of the line, which the parser files under the here-document.
                context = context._replace(stdout="")
                self.facts.delegates = True
        is_event = text.fields == ((),) and text.text.strip() == UNKNOWN.text
        return context._replace(stdin=Text(UNKNOWN.text, text.fields, True) if is_event else text)


def apart(context: Context, process: str) -> Context:
    """In a process of its own, `exit` ends only that process."""
    return context._replace(exit_lost=process) if context.status_lost else context
