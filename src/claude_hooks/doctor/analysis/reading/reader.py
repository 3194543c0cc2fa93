"""What all readers share: a walk over a syntax tree that follows calls into its own functions."""

import re
from collections import Counter
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from claude_hooks import shell
from claude_hooks.doctor.analysis.reading.facts import Branch, ConstructKind, Context, Facts, Span

if TYPE_CHECKING:
    from tree_sitter import Node

Value = TypeVar("Value")
_MOST_VISITS = 12
"""Of one function. Without a limit, nested calls would take exponential time."""
_MAY_REACH_MAIN = r"\bmain\b|\bexport|(?m:^@)"
"""Its name, an export or a decorator. The definition itself is one match."""


class Embedding(NamedTuple):
    """Where code that is handed to an interpreter stands in the file, as in `python -c '...'`."""

    span: Span
    """Of the word that holds the code, with its quotes, or else of the interpreter's name."""
    is_verbatim: bool
    """The code is just what stands between the quotes, so each part of it can be located."""


class Reader(Generic[Value]):
    """A method `on_TYPE` handles the nodes of that type."""

    unknown: Value

    def __init__(self, language: str, text: str, facts: Facts, embedding: Embedding | None) -> None:
        self.language = language
        self.text = text
        self.facts = facts
        self.embedding = embedding
        self.syntax = shell.Syntax(text, "bash" if language == "sh" else language)
        self.functions: dict[str, Node] = {}
        self.derived: set[str] = set()
        """The variables whose value depends on the event, though how is not known."""
        self._visits: Counter[str] = Counter()
        self._active: set[str] = set()

    def read(self, context: Context) -> None:
        if self.syntax.root.has_error:
            # Whether the script or the parser is wrong, the tree would mislead.
            self.facts.delegates = True
            if self.embedding is None:
                self.facts.doubts_syntax = True
            return
        self.facts.is_parsed = True
        self.visit(self.syntax.root, context)
        for name, function in list(self.functions.items()):
            if not self._visits[name]:
                self._read_uncalled(name, function, context)

    def _read_uncalled(self, name: str, function: "Node", context: Context) -> None:
        """It is reached in a way that was not followed, such as a trap or a table, or never."""
        if name == "main" and len(re.findall(_MAY_REACH_MAIN, self.text)) == 1:
            name_node = function.child_by_field_name("name")
            self.record("main-not-called", name_node or function)
        branch = Branch(function.start_byte, name, is_rescue=True, is_uncalled=True)
        self.enter(name, [], context.under(branch))

    def enter(self, name: str, arguments: list[Value], context: Context) -> Value:
        """Read one of the script's functions as if it stood where it is called."""
        if name in self._active or self._visits[name] >= _MOST_VISITS:
            self.facts.delegates = True
            return self.unknown
        self._visits[name] += 1
        self._active.add(name)
        result = self.run_function(self.functions[name], arguments, context)
        self._active.remove(name)
        return result

    def run_function(self, function: "Node", arguments: list[Value], context: Context) -> Value:
        raise NotImplementedError

    def visit(self, node: "Node | None", context: Context) -> Value:
        if node is None:
            return self.unknown
        if handle := getattr(self, "on_" + node.type, None):
            result: Value = handle(node, context)
            return result
        for child in node.named_children:
            self.visit(child, context)
        return self.unknown

    def visit_part(self, node: "Node", name: str, context: Context) -> Value:
        """Visit the child that the grammar gives this name."""
        return self.visit(node.child_by_field_name(name), context)

    def read_condition(self, tests: "list[Node]", context: Context) -> Branch:
        """Returns the branch that depends on it."""
        uses_before = self.facts.input_uses
        for test in tests:
            self.visit(test, context)
        start = tests[0].start_byte if tests else 0
        text = " ".join(map(self.source, tests))
        return Branch(start, text, on_input=self.used_input_since(uses_before))

    def used_input_since(self, uses_before: int) -> bool:
        """`uses_before` is what `facts.input_uses` was before some code was read."""
        return self.facts.input_uses > uses_before

    def note_assignment(self, name: str, uses_before: int, context: Context, is_flag: bool) -> None:
        """A constant such as `True` depends on the event too, if a branch on the event sets it."""
        if self.used_input_since(uses_before) or (is_flag and context.depends_on_input):
            self.derived.add(name)

    def open_input(self, node: "Node", path: str, context: Context) -> None:
        """Note a file that is opened, in case it is the terminal or the hook's own stdin."""
        self.facts.open_device(self.span(node), context, path, is_own_stream=context.stdin is None)

    def source(self, node: "Node | None") -> str:
        if node is None:
            return ""
        return self.syntax.data[node.start_byte : node.end_byte].decode("utf-8", "replace")

    def source_of_part(self, node: "Node", name: str) -> str:
        return self.source(node.child_by_field_name(name))

    def span(self, node: "Node") -> Span:
        """Where the node stands in the file."""
        if self.embedding is None:
            return node.start_byte, node.end_byte
        if not self.embedding.is_verbatim:
            return self.embedding.span
        after_quote = self.embedding.span[0] + 1
        return after_quote + node.start_byte, after_quote + node.end_byte

    def record(
        self, kind: ConstructKind, node: "Node", detail: str = "", replacement: str | None = None
    ) -> None:
        if replacement is not None and not self._can_write(replacement):
            replacement = None
        self.facts.record(kind, self.span(node), detail, replacement)

    def _can_write(self, replacement: str) -> bool:
        if self.embedding is None:
            return True
        # Embedded code stands in single quotes, if its place is known at all.
        return self.embedding.is_verbatim and "'" not in replacement


def without_comments(nodes: "list[Node]") -> "list[Node]":
    return [node for node in nodes if node.type != "comment"]
