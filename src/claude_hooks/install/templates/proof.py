"""Trying a guard before it is written, since one that cannot start blocks every matching call."""

import json
import shlex
import tempfile
from collections.abc import Mapping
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
    """Run a fresh copy, with the options as plain text: what lies in the project is untrusted."""
    project = scope.places.project
    platform = scope.places.machine.platform
    env = {**scope.client_environment, "CLAUDE_PROJECT_DIR": str(project), TRIAL_VARIABLE: "1"}
    with tempfile.TemporaryDirectory(prefix="claude-hooks-") as scratch:
        folder = Path(scratch, scope.own_folder.name)
        _write_copy(folder, files)
        handler = {"command": _plain_command(scope, template, command, folder)}
        try:
            words = launching.command_line(handler, {}, env, platform)
        except launching.CannotStart as error:
            message = f"the guard cannot start on this machine: {error}. Nothing was changed"
            raise CommandError(message) from None
        payload = json.dumps(payloads.build(event, project)).encode()
        hook_env = launching.environment(handler, env, platform)
        result = processes.run(words, payload, scratch, hook_env, _SECONDS)
    if generated.NO_PYTHON in result.stderr:
        raise CommandError(
            f"{template.name} would ask about every call, as {generated.NO_PYTHON}. "
            "Nothing was changed"
        )
    if result.exit_code != 0 or generated.BROKEN in result.stderr:
        last_line = result.stderr.strip().rpartition("\n")[2]
        raise CommandError(
            f"{template.name} fails here, and would stop every matching call: "
            f"{last_line or result.ending}. Nothing was changed"
        )


def _write_copy(folder: Path, files: Mapping[str, File]) -> None:
    for name, file in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(file.data)


def _plain_command(scope: Scope, template: Template, command: TemplateCommand, folder: Path) -> str:
    """Starts the copy in `folder`, with nothing around it and every argument quoted."""
    values = [argument.value for argument in command.arguments]
    arguments = tuple(Argument(shlex.quote(value), value) for value in values)
    script = folder / generated.script_name(template.name)
    plain = TemplateCommand(template.name, script, arguments)
    if scope.has_only_powershell:
        plain = plain._replace(powershell=start_in_powershell(scope, template, folder))
    return plain.text(shlex.quote(script.as_posix()))
