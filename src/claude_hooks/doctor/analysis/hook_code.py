"""The code behind each command hook: its command and the scripts that it starts, each read once."""

import os
import re
import stat
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from claude_hooks import shell
from claude_hooks.doctor.analysis.code import Code, Command, Script
from claude_hooks.doctor.analysis.reading.facts import Construct, ConstructKind, Context, Facts
from claude_hooks.doctor.analysis.script_lookup import intended_script
from claude_hooks.doctor.problem import Location
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.files import Files, Unreadable, decode
from claude_hooks.settings.places import SCOPES
from claude_hooks.settings.scripts import Invocation, invocations, known_variables
from claude_hooks.settings.source import Hook, Source
from claude_hooks.spec.events import EVENTS

if TYPE_CHECKING:
    from claude_hooks.install.scope import Scope
    from claude_hooks.install.templates.commands import TemplateCommand

_SOURCING_BUILTINS = (".", "source")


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
    """The mode of that file, if it exists."""
    script: Script | None
    """None also for the generated script of a template, which has rules of its own."""
    template: "TemplateCommand | None" = None

    @property
    def word(self) -> shell.Word:
        return self.invocation.script_word or self.invocation.words[0]

    @property
    def where(self) -> Location:
        return self.command.at_word(self.word)

    @property
    def hands_over_event(self) -> bool:
        """Whether the program is a process that gets the event, and whose stdout is the hook's."""
        if self.invocation.program in _SOURCING_BUILTINS:
            return False
        return self.context.has_event and bool(self.context.stdout)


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
        if "hook_event_name" in self.code.text:
            return False
        return not (self.has_arguments and self._reads_arguments())

    def _reads_arguments(self) -> bool:
        if re.search("argv|argparse", self.code.text):
            return True
        return any(variable.name in "1@*" for variable in self.facts.variables)


class HookCode:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.env = _env_of_settings(snapshot)
        """What the settings add to a hook's environment."""
        self.launches: list[Launch] = []
        self.launches_by_code: dict[Code, list[Launch]] = {}
        self.uses: list[Use] = []
        self.constructs: dict[ConstructKind, list[tuple[Use, Construct]]] = {}
        self._scripts: dict[tuple[Path, str | None], Script | None] = {}
        for source in snapshot.sources:
            self._add_source(source)

    def _add_source(self, source: Source) -> None:
        hooks = [hook for hook in source.hooks if _is_shell_or_exec(hook)]
        if not hooks:
            return
        variables = self.env | known_variables(self.snapshot.places)
        if source.plugin:
            variables["CLAUDE_PLUGIN_ROOT"] = str(source.plugin.root)
        for hook in hooks:
            self._add_hook(hook, variables)

    def _add_hook(self, hook: Hook, variables: Mapping[str, str]) -> None:
        hook_invocations = list(invocations(hook.handler, variables))
        command = Command(hook, hook_invocations)
        templates = self._templates_by_script(hook)
        has_powershell = any(template.powershell for template in templates.values())
        if command.language and not has_powershell:
            self._add_use(Use(hook, command))

        contexts = _contexts_by_offset(command)
        for invocation in hook_invocations:
            context = contexts.get(invocation.words[0].start, Context())
            template = templates.get(invocation.script) if invocation.script else None
            self._add_launch(self._launch(command, invocation, context, variables, template))

    def _templates_by_script(self, hook: Hook) -> "dict[Path, TemplateCommand]":
        scope = self.snapshot.derived(scopes).get(hook.source.path)
        if scope is None:
            return {}
        return {template.script: template for template in scope.commands_in(hook)}

    def _launch(
        self,
        command: Command,
        invocation: Invocation,
        context: Context,
        variables: Mapping[str, str],
        template: "TemplateCommand | None",
    ) -> Launch:
        path = intended_script(self.snapshot, command, invocation, variables)
        status = self.snapshot.files.status(path) if path else None
        is_generated = template is not None and not template.is_old
        script = None
        if path and status and stat.S_ISREG(status) and not is_generated:
            script = self._script(path, invocation)
        return Launch(
            hook=command.hook,
            command=command,
            invocation=invocation,
            context=context,
            variables=variables,
            path=path,
            status=status,
            script=script,
            template=template,
        )

    def _script(self, path: Path, invocation: Invocation) -> Script | None:
        interpreter = _interpreter_of(invocation)
        if (path, interpreter) not in self._scripts:
            self._scripts[path, interpreter] = _read_script(self.snapshot.files, path, interpreter)
        return self._scripts[path, interpreter]

    def _add_launch(self, launch: Launch) -> None:
        self.launches.append(launch)
        self.launches_by_code.setdefault(launch.command, []).append(launch)
        if launch.script is None:
            return
        self.launches_by_code.setdefault(launch.script, []).append(launch)
        if launch.hands_over_event:
            has_arguments = launch.invocation.words[-1] is not launch.invocation.script_word
            self._add_use(Use(launch.hook, launch.script, has_arguments))

    def _add_use(self, use: Use) -> None:
        self.uses.append(use)
        for construct in use.facts.constructs.values():
            self.constructs.setdefault(construct.kind, []).append((use, construct))


def _env_of_settings(snapshot: Snapshot) -> dict[str, str]:
    env = {}
    for source in snapshot.sources:
        if not isinstance(source.value, dict):
            continue
        block = source.value.get("env")
        if isinstance(block, dict):
            env.update({name: str(value) for name, value in block.items()})
    return env


def _contexts_by_offset(command: Command) -> dict[int, Context]:
    """Of each program that the command starts, by where its name begins."""
    return {command.offsets(call.span)[0]: call.context for call in command.facts.calls}


def _interpreter_of(invocation: Invocation) -> str | None:
    if invocation.is_direct:
        return None
    if invocation.program in _SOURCING_BUILTINS:
        return "sh"
    return invocation.program


def scopes(snapshot: Snapshot) -> "dict[Path, Scope]":
    """Those that may have templates installed, by their settings file."""
    sources = [source for source in snapshot.sources if _may_have_templates(snapshot, source)]
    if not sources or not snapshot.whole_project:
        return {}
    from claude_hooks.install.scope import Scope

    return {source.path: Scope(snapshot.places, snapshot.files, source) for source in sources}


def _may_have_templates(snapshot: Snapshot, source: Source) -> bool:
    if source.layer not in SCOPES:
        return False
    if "claude-hooks" in source.text:
        return True
    template_folder = source.path.parent / "hooks" / "claude-hooks"
    return bool(source.hooks and snapshot.files.status(template_folder))


def _read_script(files: Files, path: Path, interpreter: str | None) -> Script | None:
    try:
        content = files.read(path)
    except Unreadable:
        return None
    if content is None:
        return None
    saved = decode(content.data)
    if "\0" in saved.text:
        # A compiled program.
        return None
    return Script(path, saved, content.executable, interpreter)


def _is_shell_or_exec(hook: Hook) -> bool:
    handler = hook.handler
    if handler.get("type", "command") != "command" or not isinstance(handler.get("command"), str):
        return False
    return handler.get("shell") != "powershell" or "args" in handler


def names_in(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (OSError, ValueError):
        return []


def script_folders(snapshot: Snapshot) -> dict[Path, list[str]]:
    """Where hook scripts are usually kept, and the names there."""
    places = snapshot.places
    scope_names = places.scopes if snapshot.on_machine else ["project"]
    folders = [places.folder(scope) / "hooks" for scope in scope_names]
    return {folder: names_in(folder) for folder in folders}


def launches(snapshot: Snapshot) -> list[Launch]:
    return snapshot.derived(HookCode).launches


def started_by(snapshot: Snapshot, hook: Hook) -> list[Launch]:
    return snapshot.derived(_launches_by_hook).get(id(hook.handler), [])


def _launches_by_hook(snapshot: Snapshot) -> dict[int, list[Launch]]:
    by_hook: dict[int, list[Launch]] = {}
    for launch in launches(snapshot):
        by_hook.setdefault(id(launch.hook.handler), []).append(launch)
    return by_hook


def launches_of(snapshot: Snapshot, code: Code) -> list[Launch]:
    """Those in a command, or those that start a script."""
    return snapshot.derived(HookCode).launches_by_code.get(code, [])


def uses(snapshot: Snapshot) -> list[Use]:
    return snapshot.derived(HookCode).uses


def uses_by(snapshot: Snapshot, hook: Hook) -> list[Use]:
    return snapshot.derived(_uses_by_hook).get(id(hook.handler), [])


def _uses_by_hook(snapshot: Snapshot) -> dict[int, list[Use]]:
    by_hook: dict[int, list[Use]] = {}
    for use in uses(snapshot):
        by_hook.setdefault(id(use.hook.handler), []).append(use)
    return by_hook


def constructs(snapshot: Snapshot, kind: ConstructKind) -> list[tuple[Use, Construct]]:
    return snapshot.derived(HookCode).constructs.get(kind, [])


def scripts(snapshot: Snapshot) -> Iterator[tuple[Launch, Script]]:
    return ((launch, launch.script) for launch in launches(snapshot) if launch.script)


def single_event_uses(snapshot: Snapshot) -> list[Use]:
    """The uses in which all of the code is meant for the hook's event."""
    return snapshot.derived(_single_event_uses)


def _single_event_uses(snapshot: Snapshot) -> list[Use]:
    return [use for use in uses(snapshot) if use.hook.event in EVENTS and use.serves_one_event]
