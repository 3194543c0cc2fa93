"""Writing the command or prompt of a template's handler for a scope."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from claude_hooks.install.scope import Scope
from claude_hooks.install.templates import generated, prompts
from claude_hooks.install.templates.bundles import bundle_of
from claude_hooks.install.templates.catalogue import Template
from claude_hooks.install.templates.commands import TemplateCommand, quote_for_powershell
from claude_hooks.install.templates.interpreters import python_name

# A template of the user's own may have had a prompt before it got a script.
_REPLACED_FIELDS = ("type", "args", "prompt")


def with_command(
    scope: Scope, handler: Mapping[str, Any], command: TemplateCommand, template: Template | None
) -> dict[str, Any]:
    """The handler with this command. `template` is None where its source is not to be found."""
    is_wrapped = bool(command.before or command.after)
    if template and not is_wrapped and (command.powershell or scope.has_only_powershell):
        call = start_in_powershell(scope, template, scope.own_folder, command.powershell)
        command = command._replace(powershell=call)
    script = scope.own_folder / generated.script_name(command.template)
    if command.script == script and command.script_word:
        word = command.script_word
    else:
        word = scope.word_for(script)
    fields = {key: value for key, value in handler.items() if key not in _REPLACED_FIELDS}
    return {"type": "command", **fields, "command": command.text(word)}


def prompt_for(template: Template, values: Mapping[str, Any]) -> str:
    texts = {}
    for name, option in template.options.items():
        texts[name] = option.show(values.get(name, option.default))
    return prompts.filled(template.manifest["prompt"], texts)


def start_in_powershell(scope: Scope, template: Template, folder: Path, written: str = "") -> str:
    """The call of the interpreter itself: Windows without Git Bash has no shell for our script."""
    # A command that a teammate wrote for PowerShell keeps its interpreter on all other machines.
    python = written.partition(" ")[0]
    if scope.has_only_powershell:
        python = python_name(scope.places) or "py"
    if template.is_built_in:
        importer = _powershell_word(scope, folder / generated.IMPORTER)
        return f"{python} -I -S {importer} {template.name}"
    bundle = bundle_of(template)
    words = [word for word in bundle.interpreter if word not in ("/usr/bin/env", "-S")]
    interpreter = [os.path.basename(word) for word in words]
    if not interpreter:
        interpreter = [python, "-E"]
    elif interpreter[0] in ("sh", "bash"):
        return ""
    script = _powershell_word(scope, folder / template.name / bundle.script)
    return " ".join([*interpreter, script])


def _powershell_word(scope: Scope, path: Path) -> str:
    if scope.layer == "project" and path.is_relative_to(scope.places.project):
        return f'"{scope.argument_for(path)}"'
    if scope.layer == "user" and (rest := scope.places.machine.within_home(path)):
        return f'"$HOME/{Path(rest).as_posix()}"'
    return quote_for_powershell(path.as_posix())
