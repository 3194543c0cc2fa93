"""One writable scope as it stands: its settings, its record, and which of its hooks are ours."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from claude_hooks import shell
from claude_hooks.dispatch.running.launching import uses_powershell
from claude_hooks.errors import CommandError
from claude_hooks.files import Files
from claude_hooks.install.record import Installed, Record
from claude_hooks.install.templates import catalogue, prompts
from claude_hooks.install.templates.catalogue import Template
from claude_hooks.install.templates.commands import TemplateCommand, read_commands
from claude_hooks.jsontext.document import Document, InvalidJson
from claude_hooks.programs import GIT_BASH_VARIABLE
from claude_hooks.settings.places import SCOPES, Places
from claude_hooks.settings.scripts import known_variables, script_paths
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Hook, Source
from claude_hooks_runtime.hook import DEFERRED_ONLY
from claude_hooks_runtime.loader import SCRIPT_SUFFIX

_FORMAT_1_MARKER = re.compile(
    r"^(?:#|//) claude-hooks template: ([A-Za-z0-9][\w-]*)\s*$", re.MULTILINE | re.ASCII
)
_MARKER_WITHIN = 500
"""The marker stands in the first lines of a script, so only this many characters are searched."""
_COPY_NUMBER = r"-\d+(?=\.\w+$)"
"""As in lint-2.py, the name that a script got where lint.py was taken."""


class TemplatePrompt(NamedTuple):
    """A prompt hook, read as a template that has been filled in."""

    template: str
    texts: dict[str, str]
    """By the name of the option."""


class _PromptPattern(NamedTuple):
    template: str
    text: str
    options: list[str]

    @classmethod
    def of(cls, template: Template) -> "_PromptPattern":
        return cls(template.name, template.manifest["prompt"], list(template.options))


class Scope:
    def __init__(self, places: Places, files: Files, source: Source) -> None:
        self.places = places
        self.files = files
        self.source = source
        self.layer = source.layer
        self.folder = source.path.parent
        self.own_folder = self.folder / "hooks" / "claude-hooks"
        """Where templates are installed."""
        self.scripts_folder = self.folder / "hooks"
        """Where the user's own scripts go."""
        if self.layer == "local":
            self.own_folder = self.folder / "hooks" / "claude-hooks.local"
            self.scripts_folder = self.own_folder
        self.variables = known_variables(places)
        self._commands: dict[str, list[TemplateCommand]] = {}

    @cached_property
    def record(self) -> Record:
        return Record(self.files, self.layer, self.folder)

    @cached_property
    def has_only_powershell(self) -> bool:
        """Whether this is Windows without Git Bash, where PowerShell runs the commands."""
        platform = self.places.machine.platform
        return platform == "win32" and uses_powershell(self.client_environment, platform)

    @cached_property
    def client_environment(self) -> dict[str, str]:
        """This machine's, with the place of Git Bash if the settings name one."""
        env = dict(self.places.machine.env)
        if self.places.machine.platform == "win32":
            named = Setup(self.places, self.files).merged.get("env", {}).get(GIT_BASH_VARIABLE)
            if isinstance(named, str) and not Path(named).is_relative_to(self.places.project):
                env[GIT_BASH_VARIABLE] = named
        return env

    def word_for(self, script: Path) -> str:
        """How a shell command in this scope names a file."""
        project = self.places.project
        if self.layer == "project" and script.is_relative_to(project):
            return shell.path_under("CLAUDE_PROJECT_DIR", script.relative_to(project))
        if self.layer == "user" and (rest := self.places.machine.within_home(script)):
            return shell.path_under("HOME", rest)
        # Local hooks also load in subdirectories and worktrees, where the project variable points
        # elsewhere.
        return shell.quote(script.as_posix())

    def argument_for(self, script: Path) -> str:
        """The same for exec form, which has no shell."""
        if self.layer == "project" and script.is_relative_to(self.places.project):
            return "${CLAUDE_PROJECT_DIR}/" + script.relative_to(self.places.project).as_posix()
        return str(script)

    def template_of(self, hook: Hook) -> str | None:
        """The template that a hook is a handler of, judged by its command or prompt."""
        if command := self.command_of(hook):
            return command.template
        if prompt := self.prompt_of(hook):
            return prompt.template
        return None

    def command_of(self, hook: Hook) -> TemplateCommand | None:
        """None for a hook that the user has built around templates, such as two in one command."""
        commands = self.commands_in(hook)
        if len(commands) == 1 and not commands[0].is_quoted:
            return commands[0]
        return None

    def commands_in(self, hook: Hook) -> list[TemplateCommand]:
        if "claude-hooks" not in hook.action:
            return []
        if hook.action not in self._commands:
            commands = read_commands(
                hook.handler, self.variables, self.own_folder, self.template_at
            )
            self._commands[hook.action] = commands
        return self._commands[hook.action]

    def templates_run_by(self, hook: Hook) -> list[TemplateCommand]:
        """Those in its command, and those that a script of the user's names."""
        commands = list(self.commands_in(hook))
        if self.command_of(hook):
            return commands
        for script in script_paths(hook.handler, self.variables):
            if self.places.project in script.parents or self.layer == "user":
                commands += self._templates_named_in(script)
        return commands

    def _templates_named_in(self, script: Path) -> list[TemplateCommand]:
        text = self.files.text(script)
        if not text or self.own_folder.name not in text or self.template_at(script):
            return []
        in_our_folder = rf"{re.escape(self.own_folder.name)}[\"']?/([\w.-]+)"
        in_any_folder = r"([\w-]+\.hook)\b"
        commands = []
        for match in re.finditer(f"{in_our_folder}|{in_any_folder}", text):
            path = self.own_folder / (match[1] or match[2])
            if template := self.template_at(path):
                commands.append(TemplateCommand(template, path))
        return commands

    def template_at(self, script: Path) -> str | None:
        """The template that a script starts, whether or not the file exists."""
        # A local command has the project's path in it, which may have changed since.
        is_moved = self.layer == "local" and script.parent.parts[-3:] == self.own_folder.parts[-3:]
        if script.suffix == SCRIPT_SUFFIX and (script.parent == self.own_folder or is_moved):
            return script.stem if re.fullmatch(catalogue.NAME, script.stem) else None
        if is_moved:
            return self._format_1_template(script.name)
        if self.own_folder in script.parents:
            return self._format_1_template(script.relative_to(self.own_folder).as_posix())
        return None

    def _format_1_template(self, script: str) -> str | None:
        """The record or a line in the script tells. Its name decides only where both are gone."""
        for name, installed in self.recorded_templates.items():
            if installed.get("script") == script and re.fullmatch(catalogue.NAME, name):
                return name
        if text := self.files.text(self.own_folder / script):
            marker = _FORMAT_1_MARKER.search(text[:_MARKER_WITHIN])
            return marker[1] if marker else None
        if self.layer == "local":  # The user's own scripts are kept in the same folder.
            return None
        unnumbered = re.sub(_COPY_NUMBER, "", script)
        for template in self._usable_templates():
            if template.manifest.get("script") in (script, unnumbered):
                return template.name
        return None

    def _usable_templates(self) -> list[Template]:
        return catalogue.usable(self.places, complain=lambda message: None)

    def prompt_of(self, hook: Hook) -> TemplatePrompt | None:
        prompt = hook.handler.get("prompt")
        if hook.handler.get("type") != "prompt" or not isinstance(prompt, str):
            return None
        if recorded := self._format_1_prompt(prompt):
            return recorded
        for pattern in self._prompt_patterns:
            texts = prompts.texts_in(prompt, pattern.text, pattern.options)
            if texts is not None:
                return TemplatePrompt(pattern.template, texts)
        return None

    def _format_1_prompt(self, prompt: str) -> TemplatePrompt | None:
        """A record of format 1 holds each prompt whole, with its options."""
        for name, installed in self.recorded_templates.items():
            for registration in installed.get("events", {}).values():
                if registration["runs"] == prompt:
                    options = registration.get("options", {})
                    return TemplatePrompt(name, {key: str(value) for key, value in options.items()})
        return None

    @cached_property
    def _prompt_patterns(self) -> list[_PromptPattern]:
        """As they were installed, and as they are today."""
        patterns = []
        for name, installed in self.recorded_templates.items():
            if "prompt" in installed:
                options = installed.get("options", [])
                patterns.append(_PromptPattern(name, installed["prompt"], options))
        for template in self._usable_templates():
            if template.has_prompt:
                patterns.append(_PromptPattern.of(template))
        return patterns

    def learn_prompt(self, template: Template) -> None:
        """For a template that is not in the catalogue, and is being installed."""
        self._prompt_patterns.append(_PromptPattern.of(template))

    @property
    def recorded_templates(self) -> Mapping[str, Installed]:
        """None of them if the record cannot be read, which must not hide what is installed."""
        try:
            return self.record.templates
        except CommandError:
            return {}

    @property
    def recorded_digests(self) -> Mapping[str, str]:
        return self.record.digests if self.recorded_templates else {}

    def source_of(self, name: str) -> Template:
        """An installed template as it is today."""
        source = self.recorded_templates.get(name, {}).get("source")
        if source is None:
            return catalogue.find(self.places, name)
        folder = self.places.project / source
        if self.layer == "project" and not folder.resolve().is_relative_to(self.places.project):
            raise CommandError(f"{self.record.path}: the source of {name} lies outside the project")
        return catalogue.load("path", folder)._replace(name=name)

    def available_source_of(self, name: str) -> Template | None:
        """None if the source is broken or not here, as with a teammate's own template."""
        try:
            return self.source_of(name)
        except CommandError:
            return None

    def options_of(self, hook: Hook) -> list[str]:
        """As `--set` would take them."""
        if command := self.command_of(hook):
            return [argument.value.removeprefix("--") for argument in command.arguments]
        if prompt := self.prompt_of(hook):
            return [f"{name}={text}" for name, text in prompt.texts.items() if text]
        return []

    @property
    def disabled_hooks(self) -> list[Hook]:
        hooks = []
        for name, stored in self.record.disabled.items():
            group = _json_object(stored["group"])
            handler = _json_object(stored["handler"])
            if group is None or handler is None:
                raise CommandError(
                    f"{self.record.path}: the group and handler of [disabled.{name}] "
                    "must be JSON objects"
                )
            hook = Hook(
                id=name,
                source=self.source,
                event=stored["event"],
                path=(),
                group=group,
                handler=handler,
                dropped_by=None,
            )
            hooks.append(hook)
        return hooks

    @property
    def hooks(self) -> list[Hook]:
        return self.source.hooks + self.disabled_hooks


def _json_object(text: str) -> dict[str, Any] | None:
    try:
        value = Document(text).value
    except InvalidJson:
        return None
    return value if isinstance(value, dict) else None


def scopes_of(setup: Setup) -> list[Scope]:
    sources = [source for source in setup.layers if source.layer in SCOPES]
    return [Scope(setup.places, setup.files, source) for source in sources]


def readable_scopes(setup: Setup, complain: Callable[[str], None]) -> list[Scope]:
    """One broken record does not stand in the way of the other scopes."""
    scopes = []
    for scope in scopes_of(setup):
        try:
            _ = scope.disabled_hooks  # This reads the record.
            scopes.append(scope)
        except CommandError as error:
            complain(str(error))
    return scopes


def installed_templates(setup: Setup, complain: Callable[[str], None]) -> dict[str, list[str]]:
    """The scopes that each is installed in."""
    installed: dict[str, list[str]] = {}
    for scope in readable_scopes(setup, complain):
        for name in filter(None, dict.fromkeys(map(scope.template_of, scope.hooks))):
            installed.setdefault(name, []).append(scope.layer)
    return installed


def takes_only_deferred_work(hook: Hook) -> bool:
    return f"--{DEFERRED_ONLY}" in re.split(r"[\s;]", hook.action)
