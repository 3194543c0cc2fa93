"""The code behind each command hook: its command and the scripts that this starts, each read once."""

import os
import re
import stat
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from claude_hooks import shell
from claude_hooks.doctor.analysis.code import Code, Command, Script
from claude_hooks.doctor.analysis.reading.facts import Call, Construct, Context, Facts
from claude_hooks.doctor.problem import Location
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.files import Files, Unreadable, decode
from claude_hooks.settings.places import SCOPES
from claude_hooks.settings.scripts import Invocation, fill_placeholders, invocations, known_variables
from claude_hooks.settings.source import SETTINGS_LAYERS, Hook, Source
from claude_hooks.spec.events import EVENTS

if TYPE_CHECKING:
    from claude_hooks.install.scope import Scope
    from claude_hooks.install.templates.commands import TemplateCommand

_FOLDER_OPTIONS = {"uv": "--directory", "bun": "--cwd"}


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
    """None also for the generated script of a template, which the rules on installed templates look after."""
    template: "TemplateCommand | None" = None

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
        self.constructs: dict[str, list[tuple[Use, Construct]]] = {}
        for use in self.uses:
            for construct in use.facts.constructs.values():
                self.constructs.setdefault(construct.kind, []).append((use, construct))

    def _add(self, hook: Hook, variables: Mapping[str, str]) -> None:
        found = list(invocations(hook.handler, variables))
        command = Command(hook, found)
        scope = self.snapshot.derived(scopes).get(hook.source.path)
        installed = {each.script: each for each in scope.commands_in(hook)} if scope else {}
        if command.language and not any(each.powershell for each in installed.values()):
            self.uses.append(Use(hook, command))
        calls: dict[int, Call] = {command.offsets(call.span)[0]: call for call in command.facts.calls}
        for invocation in found:
            call = calls.get(invocation.words[0].start)
            path = self._meant_path(command, invocation, variables)
            status = self.snapshot.files.status(path) if path else None
            template = installed.get(invocation.script) if invocation.script else None
            is_generated = template and not template.is_old
            is_readable = status and stat.S_ISREG(status) and not is_generated
            script = self._script(path, invocation) if path and is_readable else None
            context = call.context if call else Context()
            self.launches.append(Launch(hook, command, invocation, context, variables, path, status, script, template))
            for code in filter(None, (command, script)):
                self.launches_by_code.setdefault(code, []).append(self.launches[-1])
            if script and context.has_event and context.stdout and invocation.program not in (".", "source"):
                self.uses.append(Use(hook, script, invocation.words[-1] is not invocation.script_word))

    def _meant_path(self, command: Command, invocation: Invocation, variables: Mapping[str, str]) -> Path | None:
        path, word, source = invocation.script, invocation.script_word, command.hook.source
        if word and not command.is_exec_form and (respelt := respell(word)):
            name = shell.Word(respelt, 0).expand(variables)
            path = Path(os.path.normpath(self.snapshot.places.project / name)) if name else None
        elif word and (folder := folder_option(invocation)):
            path = _in_own_folder(command, invocation, folder, variables)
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


def scopes(snapshot: Snapshot) -> "dict[Path, Scope]":
    """Those that may have templates installed, by their settings file."""
    sources = [
        source for source in snapshot.sources if source.layer in SCOPES and _may_have_templates(snapshot, source)
    ]
    if not sources or not snapshot.whole_project:
        return {}
    from claude_hooks.install.scope import Scope

    return {source.path: Scope(snapshot.places, snapshot.files, source) for source in sources}


def _may_have_templates(snapshot: Snapshot, source: Source) -> bool:
    if "claude-hooks" in source.text:
        return True
    return bool(source.hooks and snapshot.files.status(source.path.parent / "hooks" / "claude-hooks"))


def folder_option(invocation: Invocation) -> shell.Word | None:
    """The folder that an interpreter is told to change to before it looks for its script."""
    option = _FOLDER_OPTIONS.get(os.path.basename(invocation.program or ""))
    if option is None or invocation.script_word is None:
        return None
    for word, following in pairwise(invocation.words[: invocation.words.index(invocation.script_word) + 1]):
        if word.text == option:
            return following
        if word.text.startswith(f"{option}="):
            return shell.Word(word.text.removeprefix(f"{option}="), word.start)
    return None


def _in_own_folder(
    command: Command, invocation: Invocation, folder: shell.Word, variables: Mapping[str, str]
) -> Path | None:
    parts = [variables["CLAUDE_PROJECT_DIR"]]
    for word in filter(None, (folder, invocation.script_word)):
        value = fill_placeholders(word.text, variables) if command.is_exec_form else word.expand(variables)
        if value is None:
            return None
        parts.append(value)
    if invocation.follows_cd and not any(map(os.path.isabs, parts[1:])):
        return None
    return Path(os.path.normpath(os.path.join(*parts)))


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
    """How to write a path with backslashes or curly quotes, or a variable or `~` that the shell leaves as it is."""
    if "\\" in word.text and re.fullmatch(r"(?!\W?\w:)[^\\]+(?:\\[\w.][^\\]*)+", word.text):
        slashed = shell.Word(word.text.replace("\\", "/"), 0)
        return respell(slashed) or slashed.text
    if word.text.startswith("\u201c"):
        return word.text.replace("\u201c", '"').replace("\u201d", '"')
    if word.text.startswith(('"$C', '"${', "$C", "${", ".", "/", "~")):
        return None
    start = r"""["']~|'\$(?P<quoted>\w+|\{\w+\})|"?(?:\\\$|\$env:|%)(?P<foreign>CLAUDE_\w+|\{CLAUDE_\w+\})%?"""
    found = re.fullmatch(rf"""(?:{start})["']?/(?P<rest>[^$`]+)""", word.text)
    if not found:
        return None
    name = (found["quoted"] or found["foreign"] or "HOME").strip("{}")
    return shell.path_under(name, re.sub("[\"']", "", found["rest"]))


def names_in(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (OSError, ValueError):
        return []


def script_folders(snapshot: Snapshot) -> dict[Path, list[str]]:
    """Where hook scripts are usually kept, and the names there."""
    places = snapshot.places
    folders = [places.folder(scope) / "hooks" for scope in (places.scopes if snapshot.on_machine else ["project"])]
    return {folder: names_in(folder) for folder in folders}


def launches(snapshot: Snapshot) -> list[Launch]:
    return snapshot.derived(HookCode).launches


def started_by(snapshot: Snapshot, hook: Hook) -> list[Launch]:
    return snapshot.derived(_launches_by_hook).get(id(hook.handler), [])


def _launches_by_hook(snapshot: Snapshot) -> dict[int, list[Launch]]:
    found: dict[int, list[Launch]] = {}
    for launch in launches(snapshot):
        found.setdefault(id(launch.hook.handler), []).append(launch)
    return found


def launches_of(snapshot: Snapshot, code: Code) -> list[Launch]:
    """Those in a command, or those that start a script."""
    return snapshot.derived(HookCode).launches_by_code.get(code, [])


def uses(snapshot: Snapshot) -> list[Use]:
    return snapshot.derived(HookCode).uses


def uses_by(snapshot: Snapshot, hook: Hook) -> list[Use]:
    return snapshot.derived(_uses_by_hook).get(id(hook.handler), [])


def _uses_by_hook(snapshot: Snapshot) -> dict[int, list[Use]]:
    found: dict[int, list[Use]] = {}
    for use in uses(snapshot):
        found.setdefault(id(use.hook.handler), []).append(use)
    return found


def constructs(snapshot: Snapshot, kind: str) -> list[tuple[Use, Construct]]:
    return snapshot.derived(HookCode).constructs.get(kind, [])


def scripts(snapshot: Snapshot) -> Iterator[tuple[Launch, Script]]:
    return ((launch, launch.script) for launch in launches(snapshot) if launch.script)


def single_event_uses(snapshot: Snapshot) -> list[Use]:
    """The uses in which all of the code is meant for the hook's event."""
    return snapshot.derived(_single_event_uses)


def _single_event_uses(snapshot: Snapshot) -> list[Use]:
    return [use for use in uses(snapshot) if use.hook.event in EVENTS and use.serves_one_event]
