"""What the standard functions of Python and JavaScript do."""

import re
from typing import Any, NamedTuple

from tree_sitter import Node

from claude_hooks.doctor.analysis.reading.facts import (
    HOLE,
    UNKNOWN,
    WHOLE_EVENT,
    Branch,
    Context,
    Output,
    Text,
    field,
    join,
)
from claude_hooks.doctor.analysis.reading.program_flow import ProgramFlowReader
from claude_hooks.doctor.analysis.reading.program_values import (
    RAW_EVENT,
    Known,
    Value,
    as_text,
    formatted,
)
from claude_hooks.wording import word_set

_PRINTS_TO = {
    "print": Known.stdout,
    "console.log": Known.stdout,
    "console.info": Known.stdout,
    "console.error": Known.stderr,
    "console.warn": Known.stderr,
}
_RUNS_SHELL_CODE = word_set("system popen getoutput getstatusoutput execSync exec eval")
_STARTS_PROGRAM = word_set(
    "run call check_call check_output Popen spawn spawnSync execFile execFileSync"
)
_OPENS_FILE = word_set("open openSync readFileSync writeFileSync appendFileSync createWriteStream")
_CHANGES_FILES = word_set("touch write_text unlink remove mkdir writeFileSync unlinkSync rmSync")
_KEEPS_TEXT = word_set("strip rstrip trim toString decode lower toLowerCase slice substring")
_PROCESS_MODULE = r"os\.|sub|sp\.|child|cp\.|require"
"""How the usual names of os, subprocess and child_process start. Others have a `run` too."""
_USUAL_STREAM_EVENTS = ("data", "end", "close")
_DEEPEST_ANSWER = 4
"""An object can hold itself."""


class Dumped(NamedTuple):
    """A value that has been turned into JSON."""

    value: Value


class FunctionCall(NamedTuple):
    node: Node
    name: str
    """The function as written, such as `sys.stdin.read`."""
    method: str
    """The last part of the name."""
    owner: Value
    """The value of what stands before the method, or else of the function itself."""
    arguments: list[Value]
    keywords: dict[str, Value]

    @property
    def first(self) -> Value:
        return self.arguments[0] if self.arguments else UNKNOWN

    @property
    def second(self) -> Value:
        return self.arguments[1] if len(self.arguments) > 1 else UNKNOWN

    @property
    def all_arguments(self) -> list[Value]:
        return [*self.arguments, *self.keywords.values()]


class LibraryReader(ProgramFlowReader):
    is_listening = False
    """Callbacks wait for stdin."""

    def call_library(self, call: FunctionCall, context: Context) -> Value:
        """A call of any function that the script does not define."""
        self._run_callbacks(call, context)
        if _is_write(call):
            self._write(call, context)
            return UNKNOWN
        if call.method in _RUNS_SHELL_CODE or call.method in _STARTS_PROGRAM:
            self._start_process(call, context)
            return UNKNOWN
        if call.method in _OPENS_FILE or call.owner is Known.stdin or call.name == "input":
            self._note_opened_file(call, context)
            return self._read_input(call, context)
        if call.name in ("json.load", "json.loads", "JSON.parse"):
            return self._parse_json(call, context)
        if call.name in ("json.dumps", "JSON.stringify"):
            return Dumped(call.first)
        self._note_side_effects(call, context)
        self._note_comparison(call)
        return self._result_of(call)

    def _run_callbacks(self, call: FunctionCall, context: Context) -> None:
        if isinstance(call.owner, Node):
            self.run_function(call.owner, call.arguments, context)
        if _is_off_the_usual_path(call):
            context = context.under(Branch(call.node.end_byte, "", is_rescue=True))
        for argument in call.arguments:
            if isinstance(argument, Node):
                self.run_function(argument, [_passed_to_callback(call)], context)

    def _write(self, call: FunctionCall, context: Context) -> None:
        values = call.arguments
        if call.name == "json.dump":
            values = [Dumped(call.first)]
        stream = _stream_written_by(call)
        if isinstance(stream, Known):
            self.print(call.node, stream, values, context)

    def print(self, node: Node, stream: Known, values: list[Value], context: Context) -> None:
        first = values[0] if values else None
        text = join(map(as_text, values), " ")
        answer = None
        if isinstance(first, Dumped):
            answer = _as_answer(first.value)
        elif isinstance(first, dict) and len(values) == 1:
            text = Text(_as_repr(first))
        elif stream is Known.stdout and text.text.lstrip().startswith('{"') and text.free_text:
            self.record("unescaped-field", node, text.free_text)
        hook_stream = context.stdout if stream is Known.stdout else context.stderr
        self.facts.output(Output(self.span(node), context, hook_stream, text, answer))

    def _start_process(self, call: FunctionCall, context: Context) -> None:
        if "." in call.name and not re.match(_PROCESS_MODULE, call.name):
            return
        options = _process_options(call)
        if isinstance(options.get("env"), dict):
            self.facts.assigned.update(options["env"])
        if call.method in _RUNS_SHELL_CODE or options.get("shell") is True:
            words = self._words_of_code(call)
        else:
            words = _words_of_program(call)
        if words and "=" not in words[0].text:
            self.facts.call(self.span(call.node), context, words)

    def _words_of_code(self, call: FunctionCall) -> list[Text]:
        code = as_text(call.first)
        if code.free_text:
            self.record("executed-field", call.node, code.free_text)
        if call.name == "eval":
            return []
        return [Text(word) for word in code.text.split()]

    def _note_opened_file(self, call: FunctionCall, context: Context) -> None:
        path = as_text(call.first)
        self.open_input(call.node, path.text, context)
        if call.method == "writeFileSync" or call.second == Text("w"):
            self.facts.keeps_state = True
            if path.is_named_file:
                self.facts.writes_named_file = True

    def _read_input(self, call: FunctionCall, context: Context) -> Value:
        """The result of `input`, of a method of stdin, or of opening a file that may be stdin."""
        if call.name == "input" and call.arguments:
            self.record("terminal", call.node, "input()")
            return UNKNOWN
        if call.method in ("on", "once", "readline"):
            return self._read_in_pieces(call, context)
        if call.method in ("read", "readlines") and not call.arguments and not self.is_javascript:
            return self.take_stdin(call.node, context)
        if not _names_stdin(call.first):
            return UNKNOWN
        if call.method == "readFileSync":
            return self.take_stdin(call.node, context)
        return Known.stdin

    def _read_in_pieces(self, call: FunctionCall, context: Context) -> Text:
        """Several such calls make up one read of stdin."""
        self.is_listening = self.is_javascript and "await" not in self.text
        if not self.facts.stdin_reads:
            self.facts.stdin_reads.append((self.span(call.node), context))
        return RAW_EVENT if context.has_event else UNKNOWN

    def _parse_json(self, call: FunctionCall, context: Context) -> Text:
        text = as_text(call.first)
        if call.first is Known.stdin:
            text = self.take_stdin(call.node, context)
        if text.fields == (WHOLE_EVENT,):
            return field(WHOLE_EVENT)
        if not text.fields and context.has_event and self._parses_only_stdin():
            return field(WHOLE_EVENT)
        return UNKNOWN

    def _parses_only_stdin(self) -> bool:
        """JavaScript has many ways to gather stdin. If it parses only once, it parses that."""
        parses_once = self.text.count("JSON.parse") == 1
        return parses_once and "process.stdin" in self.text and "readFile" not in self.text

    def _note_side_effects(self, call: FunctionCall, context: Context) -> None:
        if call.method in ("append", "push", "add"):
            # A list that is filled under a branch on the event serves as a flag.
            if context.depends_on_input:
                self.derived.add(call.name.rpartition(".")[0])
        elif call.method in _CHANGES_FILES:
            self.facts.keeps_state = True
        elif call.name == "require" and as_text(call.first).text.startswith((".", HOLE)):
            self.facts.delegates = True
        elif (changed := _object_changed_by(call)) is not None:
            changed[HOLE] = UNKNOWN

    def _note_comparison(self, call: FunctionCall) -> None:
        if call.method in ("startswith", "startsWith"):
            self.compare(call.node, call.owner, call.first)
        elif call.method == "includes" and isinstance(call.owner, list):
            self.compare(call.node, call.first, call.owner)

    def _result_of(self, call: FunctionCall) -> Value:
        key = as_text(call.first).literal
        if key and call.method == "get":
            return self.member(call.node, call.owner, key, has_default=True)
        if key and call.method == "getenv":
            return self.member(call.node, Known.env, key, has_default=True)
        if call.method == "format":
            return formatted(as_text(call.owner), call.all_arguments)
        if call.name == "Object.freeze":
            return call.first
        if call.name in ("str", "String"):
            return as_text(call.first)
        if call.method in _KEEPS_TEXT:
            return Text(HOLE, as_text(call.owner).fields)
        return UNKNOWN


def _is_off_the_usual_path(call: FunctionCall) -> bool:
    """Whether its callback runs only after an error or a timeout."""
    if call.method == "on":
        return as_text(call.first).literal not in _USUAL_STREAM_EVENTS
    return call.method in ("catch", "setTimeout")


def _passed_to_callback(call: FunctionCall) -> Value:
    if call.owner is Known.stdin:
        return RAW_EVENT
    if call.method == "then":
        return call.owner
    return UNKNOWN


def _is_write(call: FunctionCall) -> bool:
    if call.name in _PRINTS_TO or call.name == "json.dump":
        return True
    return call.method == "write" and isinstance(call.owner, Known)


def _stream_written_by(call: FunctionCall) -> Value:
    if call.name == "json.dump":
        arguments = call.all_arguments
        return arguments[1] if len(arguments) > 1 else UNKNOWN
    if "file" in call.keywords:
        return call.keywords["file"]
    return _PRINTS_TO.get(call.name, call.owner)


def _process_options(call: FunctionCall) -> dict[str, Value]:
    """Python takes them as keywords, and JavaScript as an object."""
    for argument in call.arguments[1:]:
        if isinstance(argument, dict):
            return call.keywords | argument
    return call.keywords


def _words_of_program(call: FunctionCall) -> list[Text]:
    """Python takes one list. JavaScript takes the program, and then a list of its arguments."""
    if isinstance(call.first, list):
        words = call.first
    elif isinstance(call.second, list):
        words = [call.first, *call.second]
    else:
        words = [call.first]
    return [as_text(word) for word in words]


def _names_stdin(file: Value) -> bool:
    return file in (0, Known.stdin) or as_text(file).text == "/dev/stdin"


def _object_changed_by(call: FunctionCall) -> dict[str, Value] | None:
    if call.method in ("update", "setdefault", "pop") and isinstance(call.owner, dict):
        return call.owner
    if call.name == "Object.assign" and isinstance(call.first, dict):
        return call.first
    return None


def _as_answer(value: Value) -> Any:
    if isinstance(value, dict):
        return _as_json_value(value)
    return {HOLE: HOLE}


def _as_repr(members: dict[str, Value]) -> str:
    """What an object looks like when it is printed without being turned into JSON."""
    escaped_hole = repr(HOLE).strip("'")
    return repr(_as_json_value(members)).replace(escaped_hole, "...")


def _as_json_value(value: Value, depth: int = 0) -> Any:
    if isinstance(value, dict) and depth < _DEEPEST_ANSWER:
        return {key: _as_json_value(item, depth + 1) for key, item in value.items()}
    if isinstance(value, Text):
        return value.text
    if value is None or isinstance(value, int):
        return value
    return HOLE
