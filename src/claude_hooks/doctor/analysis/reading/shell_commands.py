"""What the simple commands of a shell script do."""

import json
import re
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from claude_hooks.doctor.analysis.reading import reader
from claude_hooks.doctor.analysis.reading.facts import HOLE, UNKNOWN, Context, Output, Read, Text, field, join
from claude_hooks.doctor.analysis.reading.shell_flow import FlowReader
from claude_hooks.doctor.analysis.reading.shell_words import QUOTED_FIELD
from claude_hooks.settings.scripts import language_of
from claude_hooks_runtime.shell.wrappers import program_index

if TYPE_CHECKING:
    from tree_sitter import Node

_RESERVED = ("then", "else", "elif", "fi", "do", "done", "esac", "}", "if", "while", "case")
_BASH_BUILTINS = ("source", "shopt", "mapfile", "readarray", "pushd", "popd", "let", "disown")
_JQ_VALUED = {"--arg": 2, "--argjson": 2, "--slurpfile": 2, "--rawfile": 2, "--indent": 1}
_JQ_PATH = r"(?<![\w\])$?.\"])\.([A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*)*)"
_STRING = r'"(?:[^"\\]|\\.)*"'


class ShellReader(FlowReader):
    """A method `run_NAME` knows the program of that name."""

    def on_declaration_command(self, node: "Node", context: Context) -> Text:
        if node.children[0].type in ("declare", "typeset"):
            self.bashism(node.children[0], node.children[0].type, is_fatal=False)
        for child in node.named_children:
            self.visit(child, context)
        self.facts.call(self.span(node), context, [Text(node.children[0].type)])
        return UNKNOWN

    def on_command(self, node: "Node", context: Context) -> Text:
        nodes, words = [], []
        for child in node.named_children:
            if child.type.endswith("_redirect"):
                context = self.redirect(child, context)
            elif child.type == "variable_assignment":
                self.visit(child, context)
            else:
                nodes.append(child)
                words.append(self.visit(child, context))
        if not words:
            return UNKNOWN
        if words[0].text not in self.functions:
            nodes, words = self.unwrap(nodes, words, context)
        name = words[0].text
        if name in self.functions:
            return self.enter(name, words[1:], context)
        self.notice(node, nodes, words, context)
        program = name.rpartition("/")[2]
        if program != "function" and (run := getattr(self, f"run_{program}", None)):
            printed: Text = run(node, words[1:], context)
            return printed
        if language := language_of(program):
            self.interpret(language, nodes, words, context)
        elif "/" in name or HOLE in name or name in (".", "source"):
            self.facts.delegates = True
        elif program in ("grep", "sed", "awk", "tee") and context.has_event:
            self.filter(node, words, context)
        return UNKNOWN

    def unwrap(self, nodes: "list[Node]", words: list[Text], context: Context) -> "tuple[list[Node], list[Text]]":
        """The command behind wrappers such as `env` and `timeout`."""
        start = program_index([word.text for word in words])
        if start:
            # The wrapper has to be installed too, and macOS has no `timeout`.
            self.facts.call(self.span(nodes[0]), context, words[:1])
            self.facts.assigned.update(word.text.partition("=")[0] for word in words[:start] if "=" in word.text)
        return nodes[start:], words[start:]

    def notice(self, node: "Node", nodes: "list[Node]", words: list[Text], context: Context) -> None:
        name, facts = words[0].text, self.facts
        facts.call(self.span(nodes[0]), context, words)
        facts.doubts_syntax |= name in _RESERVED
        facts.keeps_state |= name in ("touch", "rm", "mv", "mkdir", "flock")
        facts.writes_named_file |= name == "mv" and words[-1].is_named_file
        if name in _BASH_BUILTINS:
            self.bashism(nodes[0], name, is_fatal=False)
        if words[0].field and words[0].field[-1] in ("command", "prompt"):
            self.record("executed-field", nodes[0], ".".join(words[0].field))
        elif name not in ("echo", "eval", "set", ":"):
            for argument, value in zip(nodes, words, strict=True):
                self.check_quoting(argument, value)

    def filter(self, node: "Node", words: list[Text], context: Context) -> None:
        operands = [word.text for word in words[1:] if not word.text.startswith("-")]
        is_recursive = any(re.fullmatch(r"-\w*[rRi]\w*|--rec.*", word.text) for word in words[1:])
        if words[0].text == "tee":
            for name in operands:
                self.facts.open_device(self.span(node), context, name, bool(context.stderr))
        elif len(operands) == 1 and HOLE not in operands[0] and not is_recursive:
            self.facts.take_stdin(self.span(node), context)
            if re.search(r'"\w+": (?:"|true)', operands[0]) and "|" not in operands[0]:
                self.record("event-as-text", node, "the event's JSON has no space after a colon")
            elif re.search(r'"command".*\[\^"\]', operands[0]) and not re.search("jq|python|node", self.text):
                self.record("cut-at-quote", node)
            elif words[0].text == "grep" and re.fullmatch(r"\^\(?\w[^|]*", operands[0]):
                self.record("event-as-text", node, "the event is a JSON object, not the bare command or prompt")

    def interpret(self, language: str, nodes: "list[Node]", words: list[Text], context: Context) -> None:
        """Code that is handed to an interpreter as an argument or on stdin."""
        pattern = "-[ep]|--eval" if language == "javascript" else r"-\w*c"
        place = next((place for place, word in enumerate(words[:-1], 1) if re.fullmatch(pattern, word.text)), None)
        if place:
            code, node = words[place], nodes[place]
        elif context.stdin and [word.text for word in words[1:2]] in ([], ["-"]):
            code, node = context.stdin, nodes[0]
            context = context._replace(stdin=Text(""))
        else:
            self.facts.delegates = True
            return
        if name := code.free_text or ("the event" if () in code.fields else None):
            self.record("executed-field", node, name)
        is_verbatim = self.source(node)[1:-1] == code.text and not isinstance(self.within, tuple)
        within = self.span(node)[0] + 1 if is_verbatim else self.span(node)
        if language in ("sh", "bash") and place and words[place + 1 :]:
            self.facts.assigned.update("123456789")
        # Its exit code is the hook's only if nothing else looks at it.
        is_last = not context.may_fail and not self.syntax.data[node.end_byte :].strip()
        is_last |= not place and not context.status_lost and not context.may_fail and "$?" not in self.text
        exits = len(self.facts.exits)
        reader.read(language, code.text.replace(HOLE, "$_" if "sh" in language else "_"), self.facts, context, within)
        if not is_last:
            del self.facts.exits[exits:]
            self.facts.delegates = True

    def print(self, node: "Node", value: Text, context: Context) -> Text:
        answer = _object(value.text) if context.stdout else None
        if answer and context.stdout == "stdout" and value.free_text and HOLE not in re.sub(_STRING, "", value.text):
            self.record("unescaped-field", node, value.free_text)
        self.facts.output(Output(self.span(node), context, context.stdout, value, answer))
        return value

    def run_echo(self, node: "Node", words: list[Text], context: Context) -> Text:
        option = words[0].text if words and re.fullmatch("-[neE]+", words[0].text) else ""
        value = join(words[bool(option) :], " ")
        if value.field == () and (self.language == "sh" or "e" in option):
            argument = self.source(node.children_by_field_name("argument")[-1]).strip('"')
            is_alone = not node.children_by_field_name("redirect")
            self.record("mangled-event", node, "echo", f"printf '%s\\n' \"{argument}\"" if is_alone else None)
        return self.print(node, value, context)

    def run_printf(self, node: "Node", words: list[Text], context: Context) -> Text:
        if not words or words[0].text == "-v":
            self.assign(join(words[1:2]).text, UNKNOWN)
            return UNKNOWN
        if words[0].field == ():
            self.record("mangled-event", node, "printf")
        if words[0].text in ("%s", "%s\\n", "%s\n"):
            return self.print(node, join(words[1:], "\n"), context)
        values = iter(words[1:])
        parts = [
            (next(values, UNKNOWN) if piece == "%s" else next(values, None) and UNKNOWN) or UNKNOWN
            if place % 2
            else Text(piece.replace("\\\\", HOLE).replace("\\n", "\n"), words[0].fields)
            for place, piece in enumerate(re.split(r"(%[-\d.]*[a-z])", words[0].text))
        ]
        return self.print(node, join(parts), context)

    def run_cat(self, node: "Node", words: list[Text], context: Context) -> Text:
        names = [word.text for word in words]
        if names == ["/dev/stdin"]:
            self.facts.open_device(self.span(node), context, names[0], context.stdin is None)
        is_filter = names in ([], ["-"], ["/dev/stdin"])
        return self.print(node, self.facts.take_stdin(self.span(node), context) if is_filter else UNKNOWN, context)

    def run_read(self, node: "Node", words: list[Text], context: Context) -> Text:
        options = "".join(word.text for word in words if word.text.startswith("-"))
        names = [word.text for word in words if word.text.isidentifier()]
        if context.stdin is None and "p" in options:
            self.record("terminal", node, "read -p")
        elif context.stdin is None and "r" not in options and not self.facts.stdin_reads:
            self.record("mangled-event", node, "read")
        value = self.facts.take_stdin(self.span(node), context) if "p" not in options else UNKNOWN
        for name in names:
            self.assign(name, value if len(names) == 1 else UNKNOWN)
        return UNKNOWN

    def run_exit(self, node: "Node", words: list[Text], context: Context) -> Text:
        code = words[0].text if words else ""
        self.facts.exit(self.span(node), context, int(code) if code.isdecimal() and len(code) < 4 else None)
        return UNKNOWN

    def run_eval(self, node: "Node", words: list[Text], context: Context) -> Text:
        if name := join(words).free_text:
            self.record("executed-field", node, name)
        self.facts.delegates = True
        return UNKNOWN

    def run_osascript(self, node: "Node", words: list[Text], context: Context) -> Text:
        for option, code in pairwise(words):
            if option.text == "-e" and code.free_text:
                self.record("executed-field", node, code.free_text)
        return UNKNOWN

    def run_set(self, node: "Node", words: list[Text], context: Context) -> Text:
        texts = [word.text for word in words]
        if "pipefail" in texts and not context.may_fail and context.stdout:
            self.bashism(node, "set -o pipefail")
        if "--" in texts:
            self.facts.assigned.update("123456789")
        return UNKNOWN

    def run_xargs(self, node: "Node", words: list[Text], context: Context) -> Text:
        keeps_lines = any(re.match(r"-\w*[0Iid]|--(?:null|delim|replace)", word.text) for word in words[:3])
        value = context.stdin or UNKNOWN
        if value.field and value.field[-1].endswith("path") and words and not keeps_lines:
            self.record("unquoted-field", node, ".".join(value.field))
        return UNKNOWN

    def run_jq(self, node: "Node", words: list[Text], context: Context) -> Text:
        options, operands, rest = "", [], iter(word.text for word in words)
        for word in rest:
            for _ in range(_JQ_VALUED.get(word, 0)):
                next(rest, None)
            if word.startswith("--"):
                options += {"--raw-output": "r", "--null-input": "n", "--slurp": "s", "--raw-input": "R"}.get(word, "")
            elif word.startswith("-") and word != "-":
                options += word
            else:
                operands.append(word)
        program, *files = operands or ["."]
        if files == ["/dev/stdin"]:
            self.facts.open_device(self.span(node), context, files[0], context.stdin is None)
        value = UNKNOWN
        if "n" not in options and files in ([], ["-"], ["/dev/stdin"]):
            given = self.facts.take_stdin(self.span(node), context)
            if given.field is not None and not set(options) & set("sRf"):
                value = self.select(node, given.field, program, is_raw=bool(set(options) & set("rj")))
        answer = _object(_jq_to_json(program)) if program.lstrip().startswith("{") else None
        self.facts.output(Output(self.span(node), context, context.stdout, value, answer))
        return value

    run_jaq = run_gojq = run_jq

    def select(self, node: "Node", base: tuple[str, ...], program: str, is_raw: bool) -> Text:
        """Note the fields that a jq program reads before it moves on to some other value."""
        code = re.sub(_STRING, lambda found: " ".join(re.findall(r"\\\(([^()]*)", found[0])) + '""', program)
        steps = code.split("|")
        at_top = "|".join(steps[: 1 + steps[0].lstrip().startswith("select")])
        at_top = re.split(r"\b(?:map|any|all|\w+_by|with_entries|def)\b", at_top)[0]
        paths = [(*base, *path.replace("?", "").split(".")) for path in re.findall(_JQ_PATH, at_top)]
        for path in paths:
            self.facts.reads.append(Read(self.span(node), path, node.start_byte if "//" in code else None))
        if not re.fullmatch(r'\s*\.[\w.?]*(?:\s*//\s*(?:\.[\w.?]+|""|\w+))*\s*', code):
            return Text(HOLE, tuple(path[:1] for path in paths[:1] if path[0] == "tool_input"))
        path = paths[0] if paths else base
        is_object = path in ((), ("tool_input",), ("tool_response",))
        return field(path) if is_raw or is_object else Text(QUOTED_FIELD, (path,))


def _jq_to_json(program: str) -> str:
    def convert(found: re.Match[str]) -> str:
        if found["key"]:
            return f'"{found["key"]}"'
        return HOLE if not found["string"] else f'"{HOLE}"' if "\\(" in found[0] else found[0]

    return re.sub(rf"(?P<string>{_STRING})|(?P<key>\w+)(?=\s*:)|[$.][\w.]+", convert, program)


def _object(text: str) -> dict[str, Any] | None:
    if not text.lstrip().startswith("{"):
        return None
    filled = re.sub(f"{_STRING}|{HOLE}", lambda found: f'"{HOLE}"' if found[0] == HOLE else found[0], text)
    try:
        value: dict[str, Any] = json.loads(filled)
    except ValueError:
        return None
    return value
