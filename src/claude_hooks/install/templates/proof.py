"""Trying a guard before it is written, since one that cannot start blocks every matching call."""

import json
import shlex
import tempfile
from pathlib import Path

from claude_hooks.dispatch.running import launching, payloads, processes
from claude_hooks.errors import CommandError
from claude_hooks.install.scope import Scope
from claude_hooks.install.templates import generated
from claude_hooks.install.templates.catalogue import Template
from claude_hooks.install.templates.commands import Argument, TemplateCommand
from claude_hooks.install.templates.handlers import start_in_powershell
from claude_hooks.install.templates.inspecting import File
from claude_hooks.spec.event import Event
from claude_hooks_runtime.hook import TRIAL_VARIABLE

_SECONDS = 20


def prove_start(
    scope: Scope, template: Template, files: dict[str, File], command: TemplateCommand, event: Event
) -> None:
    """It runs a fresh copy, with the options as plain text, because what lies in the project may be a stranger's."""
    places = scope.places
    env = {**scope.client_environment, "CLAUDE_PROJECT_DIR": str(places.project), TRIAL_VARIABLE: "1"}
    arguments = tuple(Argument(shlex.quote(argument.value), argument.value) for argument in command.arguments)
    with tempfile.TemporaryDirectory(prefix="claude-hooks-") as scratch:
        folder = Path(scratch, scope.own_folder.name)
        for name, file in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(file.data)
        plain = TemplateCommand(template.name, folder / generated.script_name(template.name), arguments)
        if scope.has_only_powershell:
            plain = plain._replace(powershell=start_in_powershell(scope, template, folder))
        handler = {"command": plain.text(shlex.quote(plain.script.as_posix()))}
        try:
            words = launching.command_line(handler, {}, env, places.machine.platform)
        except launching.CannotStart as why:
            raise CommandError(f"the guard cannot start on this machine: {why}. Nothing was changed") from None
        event_text = json.dumps(payloads.build(event, places.project)).encode()
        result = processes.run(
            words, event_text, scratch, launching.environment(handler, env, places.machine.platform), _SECONDS
        )
    if generated.NO_PYTHON in result.stderr:
        raise CommandError(f"{template.name} would ask about every call, as {generated.NO_PYTHON}. Nothing was changed")
    if result.exit_code != 0 or generated.BROKEN in result.stderr:
        cause = result.stderr.strip().rpartition("\n")[2] or result.ending
        raise CommandError(
            f"{template.name} fails here, and would stop every matching call: {cause}. Nothing was changed"
        )
