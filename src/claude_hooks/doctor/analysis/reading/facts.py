"""What the readers of shell, Python and JavaScript report, in terms that hold for all three."""

from collections.abc import Iterable
from typing import Any, NamedTuple

HOLE = "\ue000"
"""Stands for text that only running can tell."""

FieldPath = tuple[str, ...]
"""The keys that lead to a part of the event. Empty for the whole."""
Span = tuple[int, int]
"""In bytes of UTF-8, as the parsers count."""


class Text(NamedTuple):
    """A value, as far as it is known."""

    text: str = HOLE
    fields: tuple[FieldPath, ...] = ()
    """The parts of the event that went into it."""
    is_field: bool = False
    """It is one such part, unchanged."""

    @property
    def field(self) -> FieldPath | None:
        return self.fields[0] if self.is_field else None

    @property
    def is_named_file(self) -> bool:
        """Whether it is just the file that the tool call names."""
        return self.is_field and self.fields[0][-1:] in (("file_path",), ("filePath",))

    @property
    def literal(self) -> str | None:
        return None if HOLE in self.text else self.text

    @property
    def free_text(self) -> str | None:
        """The name of a field in it that can hold spaces and quotes."""
        return next((".".join(path) for path in self.fields if path and path[-1] in _FREE_TEXT), None)


UNKNOWN = Text()
_FREE_TEXT = {"command", "file_path", "filePath", "notebook_path", "path", "cwd", "prompt", "message", "content"}
_FREE_TEXT |= {"new_string", "old_string", "description", "pattern", "query", "url", "last_assistant_message"}
_FREE_TEXT |= {"stdout", "stderr", "error"}


def field(path: FieldPath) -> Text:
    return Text(HOLE, (path,), True)


def join(parts: Iterable[Text], separator: str = "") -> Text:
    present = [part for part in parts if part.text]
    if len(present) == 1:
        return present[0]
    # Cut short, because `a = a + a` doubles it each time.
    text = separator.join(part.text for part in present)
    fields = tuple({path: None for part in present for path in part.fields})
    return Text(text if len(text) < 20_000 else text[:1000] + HOLE, fields)


class Branch(NamedTuple):
    start: int
    test: str
    on_input: bool = False
    """The test depends on the event."""
    is_negated: bool = False
    """It is taken when the test fails."""
    is_rescue: bool = False
    """It is off the usual path: it handles an exception, or is a function whose call was not found."""
    is_uncalled: bool = False


class Context(NamedTuple):
    """How a statement is reached, and what it is connected to."""

    branches: tuple[Branch, ...] = ()
    stdin: Text | None = None
    """None while it is the hook's own."""
    stdout: str = "stdout"
    """The hook's stream that it ends up in, or nothing."""
    stderr: str = "stderr"
    status_lost: str = ""
    """What discards its exit status."""
    exit_lost: str = ""
    """What keeps an exit here from ending the hook."""
    may_fail: bool = False
    """Its failure is provided for."""

    def under(self, branch: Branch) -> "Context":
        return self._replace(branches=(*self.branches, branch))

    @property
    def is_rescue(self) -> bool:
        return any(branch.is_rescue for branch in self.branches)

    @property
    def handles_exception(self) -> bool:
        return any(branch.is_rescue and not branch.is_uncalled for branch in self.branches)

    @property
    def has_event(self) -> bool:
        return self.stdin is None or self.stdin.field == ()


class Output(NamedTuple):
    span: Span
    context: Context
    stream: str
    value: Text
    answer: dict[str, Any] | None = None
    """The object that it prints as JSON, with `HOLE` for unknown keys and values."""

    @property
    def is_json(self) -> bool:
        return self.answer is not None or self.value.text.lstrip().startswith("{")


class Exit(NamedTuple):
    span: Span
    context: Context
    code: int | None
    said: list[Output]
    """What its own branch prints first."""


class Call(NamedTuple):
    """A program that is started."""

    span: Span
    context: Context
    words: list[str]
    is_certain: bool
    """No condition or earlier exit stands before it."""
    gets_named_file: bool = False
    """One of its arguments is the file that the tool call names."""


class Read(NamedTuple):
    span: Span
    path: FieldPath
    choice: int | None = None
    """Shared by reads that stand in for each other."""


class Variable(NamedTuple):
    span: Span
    name: str
    has_default: bool


class Comparison(NamedTuple):
    span: Span
    path: FieldPath
    text: str
    """What the field must equal, or start with."""


class Construct(NamedTuple):
    """A construct that one rule, named by `kind`, is about."""

    kind: str
    span: Span
    detail: str = ""
    replacement: str | None = None


class Facts:
    def __init__(self) -> None:
        self.outputs: list[Output] = []
        self.exits: list[Exit] = []
        self.calls: list[Call] = []
        self.reads: list[Read] = []
        self.variables: list[Variable] = []
        """Uses of the environment. A numeric name is an argument."""
        self.assigned: set[str] = set()
        self.comparisons: list[Comparison] = []
        self.constructs: dict[tuple[str, Span], Construct] = {}
        self.stdin_reads: list[tuple[Span, Context]] = []
        self.delegates = False
        """It brings in code that was not read, so nothing follows from what is absent."""
        self.is_parsed = False
        self.keeps_state = False
        self.writes_named_file = False
        self.doubts_syntax = False
        self.input_uses = 0
        self._said: dict[tuple[Branch, ...], list[Output]] = {}

    def record(self, kind: str, span: Span, detail: str = "", replacement: str | None = None) -> None:
        self.constructs.setdefault((kind, span), Construct(kind, span, detail, replacement))

    def output(self, output: Output) -> None:
        if not output.stream:
            return
        branches = output.context.branches
        if output.stream == "stdout" and not any(branch.is_rescue for branch in branches):
            for depth in range(len(branches) + 1):
                for earlier in self._said.get(branches[:depth], [])[-10:]:
                    self._check_pair(earlier, output)
        self.outputs.append(output)
        self._said.setdefault(branches, []).append(output)

    def _check_pair(self, first: Output, second: Output) -> None:
        """Whenever the second is printed, the first has been."""
        answer, other = (second, first) if second.answer and not first.answer else (first, second)
        if answer.answer and first.stream == "stdout" and (other.answer or other.value.text.strip(HOLE + " \n")):
            self.record("stray-output", other.span, "a second JSON object" if other.answer else "text")

    def exit(self, span: Span, context: Context, code: int | None) -> None:
        self.exits.append(Exit(span, context, code, self._said.pop(context.branches, [])))

    def call(self, span: Span, context: Context, words: list[Text]) -> None:
        arguments = [*words, context.stdin] if context.stdin and words[0].text == "xargs" else words
        is_certain = not context.branches and not self.exits
        gets_named_file = any(argument.is_named_file for argument in arguments)
        self.calls.append(Call(span, context, [word.text for word in words], is_certain, gets_named_file))

    def take_stdin(self, span: Span, context: Context) -> Text:
        """What a reader of all of stdin gets."""
        if context.stdin is not None:
            return context.stdin
        for _, earlier in self.stdin_reads[:1]:
            if context.branches[: len(earlier.branches)] == earlier.branches:
                self.record("second-read", span)
        self.stdin_reads.append((span, context))
        self.input_uses += 1
        return field(())

    def open_device(self, span: Span, context: Context, name: str, is_own_stream: bool = True) -> None:
        is_tested = context.may_fail or any("tty" in branch.test or "-t " in branch.test for branch in context.branches)
        if name == "/dev/tty" and not is_tested:
            self.record("terminal", span, name)
        elif name in DEVICES and is_own_stream and not context.may_fail:
            self.record("device", span, name)


DEVICES = ("/dev/stdin", "/dev/stdout", "/dev/stderr")
FOLDER_VARIABLES = ("CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA")
