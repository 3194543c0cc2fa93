"""One writable scope as it stands: its settings, its record, and which of its hooks are ours."""

import re
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from claude_hooks import shell
from claude_hooks.errors import Refusal
from claude_hooks.files import Files
from claude_hooks.install.bundles import marked_template
from claude_hooks.install.record import Record
from claude_hooks.jsontext.document import Document, InvalidJson
from claude_hooks.settings.places import SCOPES, Places
from claude_hooks.settings.scripts import invocations, known_variables
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Hook, Source
from claude_hooks_runtime.hook import DEFERRED_ONLY


class Scope:
    def __init__(self, places: Places, files: Files, source: Source) -> None:
        self.places, self.files, self.source = places, files, source
        self.layer = source.layer
        self.folder = source.path.parent
        self.own_folder = self.folder / "hooks" / ("claude-hooks.local" if self.layer == "local" else "claude-hooks")
        """Where templates are installed."""
        self.scripts_folder = self.own_folder if self.layer == "local" else self.own_folder.parent
        """Where the user's own scripts go."""
        self.variables = known_variables(places)

    @cached_property
    def record(self) -> Record:
        return Record(self.files, self.layer, self.folder)

    def word_for(self, script: Path) -> str:
        """How a shell command in this scope names a file."""
        project = self.places.project
        if self.layer == "project" and script.is_relative_to(project):
            return shell.path_under("CLAUDE_PROJECT_DIR", script.relative_to(project))
        if self.layer == "user" and (rest := self.places.machine.within_home(script)):
            return shell.path_under("HOME", rest)
        # Local hooks also load in subdirectories and worktrees, where the project variable points elsewhere.
        return shell.quote(script.as_posix())

    def argument_for(self, script: Path) -> str:
        """The same for exec form, which has no shell."""
        if self.layer == "project" and script.is_relative_to(self.places.project):
            return "${CLAUDE_PROJECT_DIR}/" + script.relative_to(self.places.project).as_posix()
        return str(script)

    def template_of(self, hook: Hook) -> str | None:
        """By the record, or by the marker if the record is lost; never by the name of a file."""
        runs = what_runs(hook.handler)
        for name, installed in self.record.templates.items():
            if hook.event in installed["events"] and installed["events"][hook.event]["runs"] == runs:
                return name
        script = self.own_script(hook)
        return marked_template(self.files.text(self.own_folder / script) or "") if script else None

    def own_script(self, hook: Hook) -> str | None:
        """The file in our folder that is all that this hook runs."""
        found = list(invocations(hook.handler, self.variables)) if "claude-hooks" in hook.action else []
        script = found[0].script if len(found) == 1 else None
        return script.relative_to(self.own_folder).as_posix() if script and self.own_folder in script.parents else None

    @property
    def disabled_hooks(self) -> list[Hook]:
        """A disabled hook has an empty path."""
        hooks = []
        for name, stored in self.record.disabled.items():
            try:
                group, handler = Document(stored["group"]).value, Document(stored["handler"]).value
            except InvalidJson:
                group = handler = None
            if not isinstance(group, dict) or not isinstance(handler, dict):
                raise Refusal(f"{self.record.path}: the group and handler of [disabled.{name}] must be JSON objects")
            hooks.append(Hook(name, self.source, stored["event"], (), group, handler, None))
        return hooks

    @property
    def hooks(self) -> list[Hook]:
        return self.source.hooks + self.disabled_hooks


def scopes_of(setup: Setup) -> list[Scope]:
    return [Scope(setup.places, setup.files, source) for source in setup.layers if source.layer in SCOPES]


def readable_scopes(setup: Setup, complain: Callable[[str], None]) -> list[Scope]:
    """One broken record does not stand in the way of the other scopes."""
    scopes = []
    for scope in scopes_of(setup):
        try:
            _ = scope.disabled_hooks
            scopes.append(scope)
        except Refusal as refusal:
            complain(str(refusal))
    return scopes


def installed_templates(setup: Setup, complain: Callable[[str], None]) -> dict[str, list[str]]:
    """The scopes that each is installed in."""
    installed: dict[str, list[str]] = {}
    for scope in readable_scopes(setup, complain):
        for name in filter(None, dict.fromkeys(map(scope.template_of, scope.hooks))):
            installed.setdefault(name, []).append(scope.layer)
    return installed


def takes_only_deferred_work(hook: Hook) -> bool:
    return f"--{DEFERRED_ONLY}" in hook.action.split()


def what_runs(handler: dict[str, Any]) -> str:
    """The prompt or command, without the project's own path in a local one, so that the project can move."""
    if handler.get("type") in ("prompt", "agent"):
        return str(handler.get("prompt"))
    return re.sub(r'\A"(?:[^"\\]|\\.)*?/(?=\.claude/hooks/claude-hooks\.local/)', '"', str(handler.get("command")))
