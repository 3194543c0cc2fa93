"""Where the redirections and here-documents of a shell script lead its streams."""

from typing import TYPE_CHECKING

from claude_hooks.doctor.analysis.reading.facts import (
    EMPTY,
    HOLE,
    UNKNOWN,
    WHOLE_EVENT,
    Context,
    Facts,
    Text,
    field,
)
from claude_hooks.doctor.analysis.reading.reader import Embedding
from claude_hooks.doctor.analysis.reading.shell_words import WordReader

if TYPE_CHECKING:
    from tree_sitter import Node

_ESCAPE_IN_HERE_DOCUMENT = r"\\([$`\\])|\\\n"


class RedirectReader(WordReader):
    def __init__(self, language: str, text: str, facts: Facts, embedding: Embedding | None) -> None:
        super().__init__(language, text, facts, embedding)
        self._pending_redirects: dict[int, list[Node]] = {}
        """By the id of the node that they apply to."""

    def on_redirected_statement(self, node: "Node", context: Context) -> Text:
        body = node.child_by_field_name("body")
        if body is None:
            for child in node.named_children:
                self.redirect(child, context)
            return UNKNOWN
        self.move_redirects_to_last_command(node, body)
        return self.visit(body, context)

    def move_redirects_to_last_command(self, statement: "Node", body: "Node") -> None:
        """The parser hangs them on a whole list or pipeline, though they belong to its end."""
        while body.type in ("list", "pipeline", "negated_command"):
            body = body.named_children[-1]
        redirects = [child for child in statement.named_children if is_redirect(child)]
        self._pending_redirects[body.id] = redirects

    def visit(self, node: "Node | None", context: Context) -> Text:
        if node and self._pending_redirects:
            for redirect in self._pending_redirects.pop(node.id, []):
                context = self.redirect(redirect, context)
        return super().visit(node, context)

    def redirect(self, node: "Node", context: Context) -> Context:
        """The context of a command that has this redirection."""
        if node.type == "heredoc_redirect":
            return self._here_document(node, context)
        targets = [child for child in node.named_children if child.type != "file_descriptor"]
        target = self.visit(targets[0], context) if targets else UNKNOWN
        if node.type == "herestring_redirect":
            self.fatal_bashism(node, "<<<")
            return context._replace(stdin=target)
        operator = next((child.type for child in node.children if not child.is_named), "")
        if operator.startswith("<"):
            return self._redirect_input(node, target, context)
        return self._redirect_output(node, operator, target, context)

    def _redirect_input(self, node: "Node", target: Text, context: Context) -> Context:
        self.open_input(node, target.text, context)
        if target.text == "/dev/stdin":
            return context
        return context._replace(stdin=UNKNOWN)

    def _redirect_output(
        self, node: "Node", operator: str, target: Text, context: Context
    ) -> Context:
        stream = _stream_behind(operator, target.text, context)
        self.facts.open_device(self.span(node), context, target.text, is_own_stream=bool(stream))
        if target.is_named_file:
            self.facts.writes_named_file = True
        if operator != ">&" and _may_hold_state(target.text):
            self.facts.keeps_state = True

        if operator.startswith("&"):
            self.bashism(node, operator)
            return context._replace(stdout=stream, stderr=stream)
        descriptor = self.source_of_part(node, "descriptor")
        if descriptor in ("", "1"):
            return context._replace(stdout=stream)
        if descriptor == "2":
            return context._replace(stderr=stream)
        return context

    def _here_document(self, node: "Node", context: Context) -> Context:
        body = EMPTY
        expands = True
        for child in node.named_children:
            if child.type == "heredoc_start":
                expands = self.source(child).isidentifier()
            elif child.type == "heredoc_body":
                body = self._here_document_body(child, context, expands)
            elif is_redirect(child):
                context = self.redirect(child, context)
            elif child.type != "heredoc_end":
                # The rest of the line, which the parser files under the here-document.
                context = context._replace(stdout="")
                self.facts.delegates = True
        if body.fields == (WHOLE_EVENT,) and body.text.strip() == HOLE:
            body = field(WHOLE_EVENT)
        return context._replace(stdin=body)

    def _here_document_body(self, node: "Node", context: Context, expands: bool) -> Text:
        if not expands:
            return Text(self.source(node))
        start, end = node.start_byte, node.end_byte
        return self.interpolate(node, context, start, end, _ESCAPE_IN_HERE_DOCUMENT)


def is_redirect(node: "Node") -> bool:
    return node.type.endswith("_redirect")


def _stream_behind(operator: str, target: str, context: Context) -> str:
    """The hook's stream that output to the target ends up in. Empty if it is none of them."""
    if operator == ">&":
        streams = {"1": context.stdout, "2": context.stderr}
    else:
        streams = {"/dev/stdout": context.stdout, "/dev/stderr": context.stderr}
    return streams.get(target, "")


def _may_hold_state(path: str) -> bool:
    return not path.startswith("/dev/") and "log" not in path
