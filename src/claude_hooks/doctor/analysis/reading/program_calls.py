"""What the calls and imports of a Python or JavaScript script do."""

import re
import sys
from typing import Any, NamedTuple

from tree_sitter import Node

from claude_hooks.doctor.analysis.reading.facts import HOLE, UNKNOWN, Branch, Context, Output, Text, field, join
from claude_hooks.doctor.analysis.reading.program_values import RAW_EVENT, Known, Value, ValueReader, as_text, filled

_EXITS = ("sys.exit", "exit", "quit", "os._exit", "SystemExit", "process.exit")
_PRINTS = {"print": "stdout", "console.log": "stdout", "console.info": "stdout"}
_PRINTS |= {"console.error": "stderr", "console.warn": "stderr"}
_SHELLS = ("system", "popen", "getoutput", "getstatusoutput", "execSync", "exec", "eval")
_STARTERS = ("run", "call", "check_call", "check_output", "Popen", "spawn", "spawnSync", "execFile", "execFileSync")
_OPENERS = ("open", "openSync", "readFileSync", "writeFileSync", "appendFileSync", "createWriteStream")
_CHANGES_FILES = ("touch", "write_text", "unlink", "remove", "mkdir", "writeFileSync", "unlinkSync", "rmSync")
_KEEPS_TEXT = ("strip", "rstrip", "trim", "toString", "decode", "lower", "toLowerCase", "slice", "substring")


class Dumped(NamedTuple):
    """A value that has been turned into JSON."""

    value: Value


class Arguments(NamedTuple):
    node: Node
    name: str
    """The function as written, and then the last part of that."""
    method: str
    owner: Value
    values: list[Value]
    keywords: dict[str, Value]

    @property
    def first(self) -> Value:
        return self.values[0] if self.values else UNKNOWN


class ProgramReader(ValueReader):
    is_listening = False
    """Callbacks wait for stdin."""

    def on_import_statement(self, node: Node, context: Context) -> Value:
        if self.language == "javascript":
            self.facts.delegates |= self.source(node.child_by_field_name("source"))[1:2] == "."
            return UNKNOWN
        modules = node.children_by_field_name("module_name") or node.children_by_field_name("name")
        names = {re.split(r"[. ]", self.source(module))[0] for module in modules}
        self.facts.delegates |= not names <= sys.stdlib_module_names
        for imported in node.children_by_field_name("name") if node.type == "import_from_statement" else ():
            if (name := self.source(imported)) in Known.__members__:
                self.names[name] = Known[name]
        return UNKNOWN

    on_import_from_statement = on_import_statement

    def on_call(self, node: Node, context: Context) -> Value:
        function = node.named_children[0]
        name = self.source(function)
        listed = node.child_by_field_name("arguments")
        given = [child for child in listed.named_children if child.type != "comment"] if listed else []
        if name in _EXITS and name not in self.functions:
            return self.exit(node, given, context)
        is_method = function.type in ("attribute", "member_expression")
        method = self.source(function.named_children[-1]) if is_method else name
        owner = self.visit(function.named_children[0] if is_method else function, context)
        outer, self.choice = self.choice, self.choice or (node.end_byte if method == "get" else None)
        is_exit, self.returns_exit = self.returns_exit, False
        call = Arguments(node, name, method, owner, [], {})
        for child in given:
            if child.type == "keyword_argument":
                call.keywords[self.source(child.named_child(0))] = self.part(child, "value", context)
            else:
                call.values.append(self.visit(child, context))
        if name in self.functions:
            self.choice = outer
            result = self.enter(name, call.values, context)
        else:
            result = self.library_call(call, context)
        self.choice, self.returns_exit = outer, is_exit
        return result

    on_call_expression = on_new_expression = on_call

    def exit(self, node: Node, given: list[Node], context: Context) -> Value:
        callee = self.source(given[0].child_by_field_name("function")) if given else ""
        if callee in self.functions:
            outer, self.returns_exit = self.returns_exit, True
            self.enter(callee, [], context)
            self.returns_exit = outer
            return UNKNOWN
        if self.is_listening and len(self.names.maps) == 1 and not context.branches:
            self.record("never-reached", node, "this exits before the event has arrived")
        code = self.visit(given[0], context) if given else 0
        if self.language == "python" and as_text(code).text != HOLE:
            self.print(node, "stderr", [code], context)
            code = 1
        self.facts.exit(self.span(node), context, code if type(code) is int else None)
        return UNKNOWN

    def library_call(self, call: Arguments, context: Context) -> Value:
        self.run_callbacks(call, context)
        if call.name in _PRINTS or call.name == "json.dump" or (call.method == "write" and type(call.owner) is Known):
            return self.write(call, context)
        if call.method in _SHELLS + _STARTERS:
            return self.start(call, context)
        if call.method in _OPENERS or call.owner is Known.stdin or call.name == "input":
            return self.open(call, context)
        if call.name in ("json.load", "json.loads", "JSON.parse"):
            return self.parse(call, context)
        if call.name in ("json.dumps", "JSON.stringify"):
            return Dumped(call.first)
        if call.method in ("append", "push", "add"):
            self.note_assignment(call.name.rpartition(".")[0], self.facts.input_uses, True, context)
        self.facts.keeps_state |= call.method in _CHANGES_FILES
        self.facts.delegates |= call.name == "require" and as_text(call.first).text.startswith((".", HOLE))
        return self.transform(call)

    def transform(self, call: Arguments) -> Value:
        owner, key = as_text(call.owner), as_text(call.first).literal
        if key and call.method in ("get", "getenv"):
            return self.member(call.node, Known.env if call.method == "getenv" else call.owner, key, has_default=True)
        if isinstance(call.owner, dict) and call.method in ("update", "setdefault", "pop"):
            call.owner[HOLE] = UNKNOWN
        elif call.name == "Object.assign" and isinstance(call.first, dict):
            call.first[HOLE] = UNKNOWN
        elif call.method in ("startswith", "startsWith"):
            self.compare(call.node, owner, call.first)
        elif call.method == "includes" and isinstance(call.owner, list):
            self.compare(call.node, call.first, call.owner)
        elif call.method == "format":
            return filled(owner, [*call.values, *call.keywords.values()])
        elif call.name in ("str", "String"):
            return as_text(call.first)
        return Text(HOLE, owner.fields) if call.method in _KEEPS_TEXT else UNKNOWN

    def run_callbacks(self, call: Arguments, context: Context) -> None:
        if isinstance(call.owner, Node):
            self.run_function(call.owner, call.values, context)
        signal = as_text(call.first).literal
        if call.method in ("catch", "setTimeout") or (call.method == "on" and signal not in ("data", "end", "close")):
            context = context.under(Branch(call.node.end_byte, "", is_rescue=True))
        given = RAW_EVENT if call.owner is Known.stdin else call.owner if call.method == "then" else UNKNOWN
        for value in call.values:
            if isinstance(value, Node):
                self.run_function(value, [given], context)

    def write(self, call: Arguments, context: Context) -> Value:
        values, target = call.values, call.keywords.get("file", call.owner)
        if call.name == "json.dump":
            values, target = [Dumped(call.first)], [*call.values, *call.keywords.values(), None, None][1]
        elif call.name in _PRINTS and "file" not in call.keywords:
            target = Known[_PRINTS[call.name]]
        if isinstance(target, Known):
            self.print(call.node, target.name, values, context)
        return UNKNOWN

    def print(self, node: Node, stream: str, values: list[Value], context: Context) -> None:
        first, answer = values[0] if values else None, None
        text = join(map(as_text, values), " ")
        if isinstance(first, Dumped):
            answer = _plain(first.value) if isinstance(first.value, dict) else {HOLE: HOLE}
        elif isinstance(first, dict) and len(values) == 1:
            text = Text(repr(_plain(first)).replace(repr(HOLE)[1:-1], "..."))
        elif text.text.lstrip().startswith('{"') and text.free_text and stream == "stdout":
            self.record("unescaped-field", node, text.free_text)
        reached = context.stdout if stream == "stdout" else context.stderr
        self.facts.output(Output(self.span(node), context, reached, text, answer))

    def start(self, call: Arguments, context: Context) -> Value:
        is_foreign = "." in call.name and not re.match(r"os\.|sub|sp\.|child|cp\.|require", call.name)
        if is_foreign:
            return UNKNOWN
        options = call.keywords | next((value for value in call.values[1:] if isinstance(value, dict)), {})
        first, rest = call.first, call.values[1] if call.values[1:] and isinstance(call.values[1], list) else []
        self.facts.assigned.update(options["env"] if isinstance(options.get("env"), dict) else ())
        if call.method in _SHELLS or options.get("shell") is True:
            if name := as_text(first).free_text:
                self.record("executed-field", call.node, name)
            words = list(map(Text, as_text(first).text.split())) if call.name != "eval" else []
        else:
            words = [as_text(word) for word in (first if isinstance(first, list) else [first, *rest])]
        if words and "=" not in words[0].text:
            self.facts.call(self.span(call.node), context, words)
        return UNKNOWN

    def open(self, call: Arguments, context: Context) -> Value:
        name = as_text(call.first).text
        self.facts.open_device(self.span(call.node), context, name, context.stdin is None)
        overwrites = call.method == "writeFileSync" or Text("w") in call.values[1:2]
        self.facts.keeps_state |= overwrites
        self.facts.writes_named_file |= overwrites and as_text(call.first).is_named_file
        if call.name == "input" and call.values:
            self.record("terminal", call.node, "input()")
        elif call.method in ("on", "once", "readline"):
            self.is_listening = self.language == "javascript" and "await" not in self.text
            self.facts.stdin_reads += [] if self.facts.stdin_reads else [(self.span(call.node), context)]
            return RAW_EVENT if context.has_event else UNKNOWN
        elif call.method in ("read", "readlines") and not call.values and self.language == "python":
            return self.take_stdin(call.node, context)
        elif call.first in (0, Known.stdin) or name == "/dev/stdin":
            return self.take_stdin(call.node, context) if call.method == "readFileSync" else Known.stdin
        return UNKNOWN

    def parse(self, call: Arguments, context: Context) -> Value:
        given = self.take_stdin(call.node, context) if call.first is Known.stdin else as_text(call.first)
        # JavaScript has many ways to gather stdin. If it parses only once, that is what it parses.
        is_only = self.text.count("JSON.parse") == 1 and "process.stdin" in self.text and "readFile" not in self.text
        is_event = given.fields == ((),) or (is_only and context.has_event and not given.fields)
        return field(()) if is_event else UNKNOWN


def _plain(value: Value, depth: int = 0) -> Any:
    if isinstance(value, dict) and depth < 4:
        return {key: _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, Text):
        return value.text
    return value if value is None or isinstance(value, int) else HOLE
