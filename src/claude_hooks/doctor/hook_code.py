"""The code behind each command hook: its command and the scripts that this starts, each read once."""

import json
import os
import re
import stat
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from claude_hooks import shell
from claude_hooks.doctor.finding import Fix, Location, at, at_field
from claude_hooks.doctor.reading import reader
from claude_hooks.doctor.reading.facts import Call, Context, Facts, Flaw, Span
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.files import Files, Text, Unreadable, decode
from claude_hooks.jsontext.document import Lines
from claude_hooks.jsontext.edits import Splice
from claude_hooks.settings.scripts import Invocation, invocations, known_variables, language_of
from claude_hooks.settings.source import SETTINGS_LAYERS, Hook
from claude_hooks.spec.events import EVENTS

MOST_CHARACTERS = 200_000
"""A longer script is a bundle or generated, and is not read."""
SUFFIX_LANGUAGES = {".sh": "bash", ".bash": "bash", ".py": "python"}
SUFFIX_LANGUAGES |= dict.fromkeys((".js", ".mjs", ".cjs"), "javascript")
_ANCHOR = r'"\$\{?CLAUDE_P(?:ROJECT_DIR|LUGIN_ROOT)\b'


@lru_cache(maxsize=4096)
def facts_of(language: str | None, text: str) -> Facts:
    facts = Facts()
    if language is None or len(text) > MOST_CHARACTERS:
        facts.delegates = True
    else:
        # CRLF has a rule of its own. The text keeps its length, so that positions hold.
        reader.read(language, text.replace("\\\r\n", " \\\n").replace("\r\n", " \n"), facts, Context())
    return facts


class Code:
    """Offsets count characters of `text`; spans count its bytes."""

    text: str
    language: str | None
    facts: Facts

    def where(self, start: int, end: int) -> Location:
        raise NotImplementedError

    def replace(self, start: int, end: int, new: str, safe: bool = True) -> Fix | None:
        where = self.where(start, end)
        return Fix(where.file, splices=(Splice(where.start, where.end, new),), safe=safe)

    def offsets(self, span: Span) -> tuple[int, int]:
        if self.text.isascii():
            return span
        data = self.text.encode("utf-8", "surrogatepass")
        return shell.character_offset(data, span[0]), shell.character_offset(data, span[1])

    def locate(self, span: Span) -> Location:
        return self.where(*self.offsets(span))

    def mend(self, flaw: Flaw, safe: bool = True) -> Fix | None:
        return self.replace(*self.offsets(flaw.span), flaw.replacement, safe) if flaw.replacement else None


class Script(Code):
    def __init__(self, path: Path, saved: Text, is_executable: bool, interpreter: str | None) -> None:
        """Without an `interpreter`, the file is executed itself."""
        self.path, self.saved, self.text, self.is_executable = path, saved, saved.text, is_executable
        self.shebang = self.text.partition("\n")[0] if self.text.startswith("#!") else ""
        named = [word for word in self.shebang[2:].split() if not word.startswith("-") and not word.endswith("/env")]
        self.written_in = (language_of(named[0]) if named else None) or SUFFIX_LANGUAGES.get(path.suffix)
        self.read_as = language_of(interpreter or (named[0] if named else "sh"))
        is_other_shell = self.read_as is None and self.written_in == "bash"
        is_shell = {self.read_as, self.written_in or "sh"} <= {"sh", "bash"} and (
            named or self.written_in or interpreter
        )
        self.language = self.read_as if is_shell or is_other_shell else self.written_in
        self.facts = facts_of(self.language if saved.codec == "utf-8" else None, self.text)

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)

    def where(self, start: int, end: int) -> Location:
        return Location(self.path, self.lines, start, end)


class Command(Code):
    def __init__(self, hook: Hook, found: list[Invocation]) -> None:
        self.hook, self.text = hook, hook.handler["command"]
        self.is_exec_form = isinstance(hook.handler.get("args"), list)
        only_starts_script = len(found) == 1 and found[0].script_word and "$" not in re.sub(_ANCHOR, "", self.text)
        self.language = None if self.is_exec_form or (only_starts_script and shell.is_plain(self.text)) else "sh"
        self.facts = facts_of(self.language, self.text if self.language else "")

    @cached_property
    def _starts(self) -> list[int] | None:
        """Where each character stands in the file, if the command is written as a JSON string."""
        start, end = self.hook.source.span((*self.hook.path, "command"))
        written = self.hook.source.text[start:end]
        try:
            if json.loads(written) != self.text:
                return None
        except ValueError:
            return None
        character = r"(?i:\\ud[89ab]..\\ud[c-f]..)|\\u....|\\.|."
        return [start + found.start() for found in re.finditer(character, written)][1:]

    def where(self, start: int, end: int) -> Location:
        whole, starts = at_field(self.hook, "command"), self._starts
        return whole._replace(start=starts[start], end=starts[min(end, len(self.text))]) if starts else whole

    def replace(self, start: int, end: int, new: str, safe: bool = True) -> Fix | None:
        return super().replace(start, end, json.dumps(new, ensure_ascii=False)[1:-1], safe) if self._starts else None

    def at_word(self, word: shell.Word) -> Location:
        if not self.is_exec_form:
            return self.where(word.start, word.end)
        return at(self.hook.source, (*self.hook.path, *(("command",) if word.start < 0 else ("args", word.start))))


class Launch(NamedTuple):
    """One program that a hook's command starts."""

    hook: Hook
    command: Command
    invocation: Invocation
    context: Context
    variables: Mapping[str, str]
    path: Path | None
    """The script that is meant, if it is known and may be looked at."""
    status: int | None
    script: Script | None

    @property
    def word(self) -> shell.Word:
        return self.invocation.script_word or self.invocation.words[0]

    @property
    def where(self) -> Location:
        return self.command.at_word(self.word)


class Use(NamedTuple):
    """Code that reads the event and answers it for one hook."""

    hook: Hook
    code: Code
    has_arguments: bool = False

    @property
    def facts(self) -> Facts:
        return self.code.facts

    @property
    def serves_one_event(self) -> bool:
        """False if it may tell events apart, so that a branch need not be meant for this hook."""
        takes_mode = self.has_arguments and (
            re.search("argv|argparse", self.code.text) or any(one.name in "1@*" for one in self.facts.variables)
        )
        return not takes_mode and "hook_event_name" not in self.code.text


class HookCode:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.launches: list[Launch] = []
        self.uses: list[Use] = []
        self.launches_by_code: dict[Code, list[Launch]] = {}
        self._scripts: dict[tuple[Path, str | None], Script | None] = {}
        blocks = [source.value.get("env") for source in snapshot.sources if isinstance(source.value, dict)]
        self.env = {name: str(value) for block in blocks if isinstance(block, dict) for name, value in block.items()}
        """What the settings add to a hook's environment."""
        for source in snapshot.sources:
            hooks = [hook for hook in source.hooks if _is_shell_or_exec(hook)]
            variables = self.env | known_variables(snapshot.places) if hooks else {}
            if source.plugin:
                variables["CLAUDE_PLUGIN_ROOT"] = str(source.plugin.root)
            for hook in hooks:
                self._add(hook, variables)
        self.flaws: dict[str, list[tuple[Use, Flaw]]] = {}
        for use in self.uses:
            for flaw in use.facts.flaws.values():
                self.flaws.setdefault(flaw.kind, []).append((use, flaw))

    def _add(self, hook: Hook, variables: Mapping[str, str]) -> None:
        found = list(invocations(hook.handler, variables))
        command = Command(hook, found)
        if command.language:
            self.uses.append(Use(hook, command))
        calls: dict[int, Call] = {command.offsets(call.span)[0]: call for call in command.facts.calls}
        for invocation in found:
            call = calls.get(invocation.words[0].start)
            path = self._meant_path(command, invocation, variables)
            status = self.snapshot.files.status(path) if path else None
            script = self._script(path, invocation) if path and status and stat.S_ISREG(status) else None
            context = call.context if call else Context()
            self.launches.append(Launch(hook, command, invocation, context, variables, path, status, script))
            for code in filter(None, (command, script)):
                self.launches_by_code.setdefault(code, []).append(self.launches[-1])
            if script and context.has_event and context.stdout and invocation.program not in (".", "source"):
                self.uses.append(Use(hook, script, invocation.words[-1] is not invocation.script_word))

    def _meant_path(self, command: Command, invocation: Invocation, variables: Mapping[str, str]) -> Path | None:
        path, word, source = invocation.script, invocation.script_word, command.hook.source
        if word and not command.is_exec_form and (respelt := respell(word)):
            name = shell.Word(respelt, 0).expand(variables)
            path = Path(os.path.normpath(self.snapshot.places.project / name)) if name else None
        if path is None or self.snapshot.on_machine:
            return path
        if source.layer in SETTINGS_LAYERS and source.path.parent.name != ".claude":
            return None
        root = source.plugin.root if source.plugin else self.snapshot.places.project
        return path if path.is_relative_to(root) else None

    def _script(self, path: Path, invocation: Invocation) -> Script | None:
        interpreter = None if invocation.is_direct else invocation.program
        key = path, "sh" if interpreter in (".", "source") else interpreter
        if key not in self._scripts:
            self._scripts[key] = _read_script(self.snapshot.files, *key)
        return self._scripts[key]


def _read_script(files: Files, path: Path, interpreter: str | None) -> Script | None:
    try:
        content = files.read(path)
    except Unreadable:
        return None
    if content is None or "\0" in (saved := decode(content.data)).text:
        return None
    return Script(path, saved, content.executable, interpreter)


def _is_shell_or_exec(hook: Hook) -> bool:
    handler = hook.handler
    is_command = handler.get("type", "command") == "command" and isinstance(handler.get("command"), str)
    return is_command and (handler.get("shell") != "powershell" or "args" in handler)


def respell(word: shell.Word) -> str | None:
    """How to write a path that has backslashes, or starts with a variable or `~` which the shell leaves as it is."""
    if "\\" in word.text and re.fullmatch(r"(?!\W?\w:)[^\\]+(?:\\[\w.][^\\]*)+", word.text):
        slashed = shell.Word(word.text.replace("\\", "/"), 0)
        return respell(slashed) or slashed.text
    if word.text.startswith(('"$C', '"${', "$C", "${", ".", "/", "~")):
        return None
    start = r"""["']~|'\$(?P<quoted>\w+|\{\w+\})|"?(?:\\\$|\$env:|%)(?P<foreign>CLAUDE_\w+|\{CLAUDE_\w+\})%?"""
    found = re.fullmatch(rf"""(?:{start})["']?/(?P<rest>[^$`]+)""", word.text)
    if not found:
        return None
    name = (found["quoted"] or found["foreign"] or "HOME").strip("{}")
    return shell.path_under(name, re.sub("[\"']", "", found["rest"]))


def launches(snapshot: Snapshot) -> list[Launch]:
    return snapshot.derived(HookCode).launches


def launches_of(snapshot: Snapshot, code: Code) -> list[Launch]:
    """Those in a command, or those that start a script."""
    return snapshot.derived(HookCode).launches_by_code.get(code, [])


def uses(snapshot: Snapshot) -> list[Use]:
    return snapshot.derived(HookCode).uses


def flaws(snapshot: Snapshot, kind: str) -> list[tuple[Use, Flaw]]:
    return snapshot.derived(HookCode).flaws.get(kind, [])


def scripts(snapshot: Snapshot) -> Iterator[tuple[Launch, Script]]:
    return ((launch, launch.script) for launch in launches(snapshot) if launch.script)


def single_event_uses(snapshot: Snapshot) -> list[Use]:
    """The uses in which all of the code is meant for the hook's event."""
    return snapshot.derived(_single_event_uses)


def _single_event_uses(snapshot: Snapshot) -> list[Use]:
    return [use for use in uses(snapshot) if use.hook.event in EVENTS and use.serves_one_event]
