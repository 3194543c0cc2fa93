"""What all readers share: the walk over a syntax tree, which follows calls into the script's own functions."""

import re
from collections import Counter
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from claude_hooks import shell
from claude_hooks.doctor.analysis.reading.facts import Branch, Context, Facts, Span

if TYPE_CHECKING:
    from tree_sitter import Node

Value = TypeVar("Value")
_MOST_VISITS = 12
"""Of one function. Without a limit, nested calls would take exponential time."""


def read(language: str, text: str, facts: Facts, context: Context, within: "Span | int | None" = None) -> None:
    """`language` is sh, bash, python or javascript. Embedded code is `within` a span, or starts at an offset."""
    reader: Reader[Any]
    if language in ("sh", "bash"):
        from claude_hooks.doctor.analysis.reading.shell_commands import ShellReader

        reader = ShellReader(language, text, facts, within)
    else:
        from claude_hooks.doctor.analysis.reading.program_calls import ProgramReader

        reader = ProgramReader(language, text, facts, within)
    try:
        reader.read(context)
    except RecursionError:
        facts.delegates = True


class Reader(Generic[Value]):
    """A method `on_TYPE` handles the nodes of that type."""

    unknown: Value

    def __init__(self, language: str, text: str, facts: Facts, within: Span | int | None) -> None:
        self.language, self.text, self.facts, self.within = language, text, facts, within
        self.syntax = shell.Syntax(text, "bash" if language == "sh" else language)
        self.functions: dict[str, Node] = {}
        self.derived: set[str] = set()
        """The variables whose value depends on the event, though how is not known."""
        self._visits: Counter[str] = Counter()
        self._active: set[str] = set()

    def read(self, context: Context) -> None:
        if self.syntax.root.has_error:
            # Whether the script or the parser is at violation, the tree would mislead.
            self.facts.doubts_syntax |= self.within is None
            self.facts.delegates = True
            return
        self.facts.is_parsed = True
        self.visit(self.syntax.root, context)
        for name, function in list(self.functions.items()):
            if not self._visits[name]:
                if name == "main" and len(re.findall(r"\bmain\b|\bexport|(?m:^@)", self.text)) == 1:
                    self.record("never-reached", function.child_by_field_name("name") or function, "nothing calls main")
                # Reached in some way that was not followed, such as a trap or a table, or not at all.
                self.enter(name, [], context.under(Branch(function.start_byte, name, is_rescue=True, is_uncalled=True)))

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

    def part(self, node: "Node", name: str, context: Context) -> Value:
        return self.visit(node.child_by_field_name(name), context)

    def branch(self, tests: "list[Node]", context: Context) -> Branch:
        """Read a condition, and describe the branch that depends on it."""
        before = self.facts.input_uses
        for test in tests:
            self.visit(test, context)
        start = tests[0].start_byte if tests else 0
        return Branch(start, " ".join(map(self.source, tests)), self.facts.input_uses > before)

    def note_assignment(self, name: str, uses_before: int, is_flag: bool, context: Context) -> None:
        """A constant depends on the event too, if a branch on the event sets it, as in `found = True`."""
        if self.facts.input_uses > uses_before or (is_flag and any(branch.on_input for branch in context.branches)):
            self.derived.add(name)

    def source(self, node: "Node | None") -> str:
        return self.syntax.data[node.start_byte : node.end_byte].decode("utf-8", "replace") if node else ""

    def span(self, node: "Node") -> Span:
        if isinstance(self.within, tuple):
            return self.within
        return node.start_byte + (self.within or 0), node.end_byte + (self.within or 0)

    def record(self, kind: str, node: "Node", detail: str = "", replacement: str | None = None) -> None:
        # Embedded code stands in single quotes, if its place is known at all.
        can_replace = self.within is None or (isinstance(self.within, int) and "'" not in (replacement or ""))
        self.facts.record(kind, self.span(node), detail, replacement if can_replace else None)
