"""Moving hooks to another scope, with their scripts."""

import copy
from pathlib import Path
from typing import Any

from claude_hooks.errors import CommandError
from claude_hooks.install import sharing
from claude_hooks.install.editor import Editor
from claude_hooks.install.managing import remove
from claude_hooks.install.positions import HookState
from claude_hooks.install.scripts.script_moving import delete_originals, move_scripts
from claude_hooks.install.templates import format_1, generated, inspecting, placing, updating
from claude_hooks.install.templates.handlers import with_command
from claude_hooks.install.templates.inspecting import File
from claude_hooks.settings.source import Hook
from claude_hooks_runtime.loader import RUNTIME_FILE


def move(origin: Editor, hooks: list[Hook], goal: Editor, force: bool = False) -> list[Hook]:
    """Returns the hooks in their new place.

    `force` lets a handler that holds a credential into project scope.
    """
    for hook in hooks:
        _require_enabled(hook)
        if not force:
            sharing.check_handler(goal, hook)
    if any(map(origin.template_of, hooks)):
        format_1.migrate(origin)
        format_1.migrate(goal)
        hooks = _reread(origin, hooks)
    copied: set[Path] = set()
    moved = []
    for hook in hooks:
        if template := origin.template_of(hook):
            handler = _move_template(origin, hook, goal, template)
        else:
            handler = move_scripts(origin, hook, goal, copied)
        twin = goal.twin_of(hook._replace(handler=handler))
        if twin:
            moved.append(twin)
        else:
            moved.append(goal.register(hook.event, hook.group | {"hooks": [handler]}))
    goal.save()
    remove(origin, hooks)
    delete_originals(origin, copied)
    return moved


def _require_enabled(hook: Hook) -> None:
    state = HookState.of(hook)
    if state is HookState.DISABLED:
        raise CommandError(f"{hook.id} is disabled; enable it before you move it")
    if state is HookState.MALFORMED:
        raise CommandError(f"{hook.id} is malformed; fix it before you move it")


def _reread(editor: Editor, hooks: list[Hook]) -> list[Hook]:
    """The same hooks, after an edit of their handlers."""
    paths = [hook.path for hook in hooks]
    return [hook for hook in editor.source.hooks if hook.path in paths]


def _move_template(origin: Editor, hook: Hook, goal: Editor, name: str) -> dict[str, Any]:
    """Returns the handler for the new scope."""
    if any(other.event == hook.event for other in updating.hooks_of(goal, name)):
        raise CommandError(
            f"{name} is on {hook.event} in {goal.layer} scope already; remove one of the two"
        )
    _copy_record_entry(origin, goal, name)
    template = origin.available_source_of(name)
    command = origin.command_of(hook)
    if not command:
        return hook.handler
    if command.is_old:
        raise CommandError(f"the files of {name} are not known; add it again from its template")
    if name not in placing.templates_with_files(goal):
        _copy_files(origin, goal, name)
    if command.powershell and not template:
        command = command._replace(powershell="")
    if generated.IMPORTER in command.powershell:
        placing.place(goal, {generated.IMPORTER: File(generated.importer())})
    return with_command(goal, hook.handler, command, template)


def _copy_record_entry(origin: Editor, goal: Editor, name: str) -> None:
    installed = copy.deepcopy(origin.record.templates.get(name, {}))
    source = installed.pop("source", None)
    if installed:
        goal.record.templates.setdefault(name, installed)
    folder = origin.places.project / source if source else None
    updating.record_source(goal, name, folder)


def _copy_files(origin: Editor, goal: Editor, name: str) -> None:
    """The installed files are copied, not the catalogue's, so that the user's edits are kept."""
    expected = inspecting.expected_files(origin, name)
    placing.place(goal, inspecting.shared_files(goal, has_runtime=RUNTIME_FILE in expected))
    script = generated.script_name(name)
    own_files = {
        *inspecting.names_below(origin, name),
        *inspecting.in_template_folder(name, expected),
        *inspecting.in_template_folder(name, origin.record.digests),
    }
    for file in [*sorted(own_files), script]:
        if not placing.is_plain_file(origin, file):
            continue
        path = origin.own_folder / file
        content = origin.plan.read(path)
        if not content:
            if file == script or file in expected:
                raise CommandError(f"{path} is missing; run `claude-hooks update` first")
            continue
        if not generated.is_intact(content.data):
            sharing.check_copy(goal, path, content.data)
        is_executable = content.executable or file == script
        placing.write(goal, file, File(content.data, is_executable))
        if digest := origin.record.digests.get(file):
            goal.record.digests[file] = digest
