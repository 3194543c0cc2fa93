"""What the readers of shell, Python and JavaScript report, in terms that hold for all three."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from claude_hooks.wording import word_set

HOLE = "\ue000"
"""Stands for text that only running can tell."""
SHELLS = ("sh", "bash")
DEVICES = ("/dev/stdin", "/dev/stdout", "/dev/stderr")
FOLDER_VARIABLES = ("CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA")

FieldPath = tuple[str, ...]
"""The keys that lead to a part of the event."""
WHOLE_EVENT: FieldPath = ()
Span = tuple[int, int]
"""In bytes of UTF-8, as the parsers count."""

_FREE_TEXT_FIELDS = word_set(
    "command file_path filePath notebook_path path cwd prompt message content new_string "
    "old_string description pattern query url last_assistant_message stdout stderr error"
)
# A value that reaches this length is cut short, because `a = a + a` doubles it each time.
_TOO_LONG = 20_000
_LENGTH_WHEN_CUT = 1000
_MOST_EARLIER_OUTPUTS = 10
"""How many outputs of a branch a new one is paired with. All would take quadratic time."""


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
        path = self.field
        if not path:
            return False
        return path[-1] in ("file_path", "filePath")

    @property
    def literal(self) -> str | None:
        return None if HOLE in self.text else self.text

    @property
    def free_text(self) -> str | None:
        """The name of a field in it that can hold spaces and quotes."""
        for path in self.fields:
            if path and path[-1] in _FREE_TEXT_FIELDS:
                return ".".join(path)
        return None


UNKNOWN = Text()
EMPTY = Text("")


def field(path: FieldPath) -> Text:
    return Text(HOLE, (path,), is_field=True)


def join(parts: Iterable[Text], separator: str = "") -> Text:
    present = [part for part in parts if part.text]
    if len(present) == 1:
        return present[0]
    text = separator.join(part.text for part in present)
    if len(text) >= _TOO_LONG:
        text = text[:_LENGTH_WHEN_CUT] + HOLE
    fields = dict.fromkeys(path for part in present for path in part.fields)
    return Text(text, tuple(fields))


def computed_from(*parts: Text) -> Text:
    """Unknown text that holds the same fields of the event as the parts do."""
    return Text(HOLE, join(parts).fields)


class Branch(NamedTuple):
    start: int
    test: str
    on_input: bool = False
    """The test depends on the event."""
    is_negated: bool = False
    """It is taken when the test fails."""
    is_rescue: bool = False
    """It is off the usual path: it handles an exception, or is a function with no known call."""
    is_uncalled: bool = False

    def otherwise(self, start: int) -> "Branch":
        """The `else` that belongs to this branch."""
        return self._replace(start=start, is_negated=True)


ExitBarrier = Literal["&", "$(...)", "<(...)", "a subshell", "a pipeline", "a bare except"]


class Context(NamedTuple):
    """How a statement is reached, and what it is connected to."""

    branches: tuple[Branch, ...] = ()
    stdin: Text | None = None
    """None while it is the hook's own."""
    stdout: str = "stdout"
    """The hook's stream that it ends up in. Empty if it goes somewhere else."""
    stderr: str = "stderr"
    status_lost: str = ""
    """What discards its exit status, as a message would name it: "the pipe". Empty if nothing."""
    exit_lost: ExitBarrier | None = None
    """What keeps an exit here from ending the hook, such as "a subshell". Empty if nothing."""
    may_fail: bool = False
    """The code handles its failure."""

    def under(self, branch: Branch) -> "Context":
        return self._replace(branches=(*self.branches, branch))

    @property
    def is_rescue(self) -> bool:
        return any(branch.is_rescue for branch in self.branches)

    @property
    def handles_exception(self) -> bool:
        return any(branch.is_rescue and not branch.is_uncalled for branch in self.branches)

    @property
    def depends_on_input(self) -> bool:
        return any(branch.on_input for branch in self.branches)

    @property
    def passes_status_on(self) -> bool:
        """Whether nothing discards or handles its exit status."""
        return not self.status_lost and not self.may_fail

    @property
    def has_event(self) -> bool:
        return self.stdin is None or self.stdin.field == WHOLE_EVENT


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
    outputs: list[Output]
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
    """Shared by reads that are fallbacks for each other, as in `a or b`."""


class Variable(NamedTuple):
    span: Span
    name: str
    has_default: bool


class Comparison(NamedTuple):
    span: Span
    path: FieldPath
    text: str
    """What the field must equal, or start with."""


ConstructKind = Literal[
    "bashism",  # bash syntax in an sh script, after which dash carries on
    "cut-at-quote",  # a regex takes the command out of the JSON, and stops at its first quote
    "device",  # one of the hook's own streams is opened by its name, such as /dev/stdin
    "early-exit",  # the script exits before the event arrives
    "event-as-text",  # a test of the event's text that its JSON cannot pass
    "executed-field",  # a field of the event is run as code
    "fatal-bashism",  # bash syntax in an sh script that makes dash exit 2
    "mangled-event",  # echo, printf or read changes the backslashes in the event
    "main-not-called",  # the script defines main, and nothing calls it
    "quoted-field",  # a field is tested with the quotes that jq prints without -r
    "second-read",  # stdin is read after it has been used up
    "stray-output",  # stdout gets text or a second object beside a JSON answer
    "swallowed-error",  # a handler for any error neither refuses nor fails
    "terminal",  # a prompt or /dev/tty, though a hook has no terminal
    "unescaped-field",  # a field is pasted into JSON text
    "unquoted-field",  # a field is split at spaces
    "unquoted-folder",  # a variable that holds a folder is split at spaces
]


class Construct(NamedTuple):
    """A piece of code that a rule may report."""

    kind: ConstructKind
    span: Span
    detail: str = ""
    """For the rule's message: the name of the field, the syntax or the program."""
    replacement: str | None = None
    """The code that fixes it, if that is known."""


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
        self.constructs: dict[tuple[ConstructKind, Span], Construct] = {}
        self.stdin_reads: list[tuple[Span, Context]] = []
        self.delegates = False
        """It brings in code that was not read, so nothing follows from what is absent."""
        self.is_parsed = False
        self.keeps_state = False
        self.writes_named_file = False
        self.doubts_syntax = False
        self.input_uses = 0
        """A running count. Code that raises it while it is read depends on the event."""
        self._outputs_by_branch: dict[tuple[Branch, ...], list[Output]] = {}

    def record(
        self, kind: ConstructKind, span: Span, detail: str = "", replacement: str | None = None
    ) -> None:
        self.constructs.setdefault((kind, span), Construct(kind, span, detail, replacement))

    def output(self, output: Output) -> None:
        if not output.stream:
            return
        branches = output.context.branches
        if output.stream == "stdout" and not output.context.is_rescue:
            for depth in range(len(branches) + 1):
                earlier_outputs = self._outputs_by_branch.get(branches[:depth], [])
                for earlier in earlier_outputs[-_MOST_EARLIER_OUTPUTS:]:
                    self._check_pair(earlier, output)
        self.outputs.append(output)
        self._outputs_by_branch.setdefault(branches, []).append(output)

    def _check_pair(self, first: Output, second: Output) -> None:
        """Whenever the second is printed, the first has been."""
        if first.stream != "stdout":
            return
        if first.answer:
            stray = second
        elif second.answer:
            stray = first
        else:
            return
        if stray.answer:
            self.record("stray-output", stray.span, "a second JSON object")
        elif stray.value.text.strip(HOLE + " \n"):
            self.record("stray-output", stray.span, "text")

    def exit(self, span: Span, context: Context, code: int | None) -> None:
        outputs = self._outputs_by_branch.pop(context.branches, [])
        self.exits.append(Exit(span, context, code, outputs))

    def call(self, span: Span, context: Context, words: list[Text]) -> None:
        arguments = words
        if context.stdin is not None and words[0].text == "xargs":
            arguments = [*words, context.stdin]
        is_certain = not context.branches and not self.exits
        gets_named_file = any(argument.is_named_file for argument in arguments)
        texts = [word.text for word in words]
        self.calls.append(Call(span, context, texts, is_certain, gets_named_file))

    def take_stdin(self, span: Span, context: Context) -> Text:
        """What a reader of all of stdin gets."""
        if context.stdin is not None:
            return context.stdin
        if self._is_stdin_used_up(context):
            self.record("second-read", span)
        self.stdin_reads.append((span, context))
        self.input_uses += 1
        return field(WHOLE_EVENT)

    def _is_stdin_used_up(self, context: Context) -> bool:
        """Whether the first read of stdin lies on the way to this place."""
        if not self.stdin_reads:
            return False
        _, first = self.stdin_reads[0]
        return context.branches[: len(first.branches)] == first.branches

    def open_device(
        self, span: Span, context: Context, name: str, is_own_stream: bool = True
    ) -> None:
        if context.may_fail:
            return
        if name == "/dev/tty" and not _tests_for_terminal(context):
            self.record("terminal", span, name)
        elif name in DEVICES and is_own_stream:
            self.record("device", span, name)


def _tests_for_terminal(context: Context) -> bool:
    return any("tty" in branch.test or "-t " in branch.test for branch in context.branches)
