"""Moving hooks to another scope, with their scripts."""

import copy
import re
from pathlib import Path
from typing import Any

from claude_hooks.errors import Refusal
from claude_hooks.install import catalogue, sharing
from claude_hooks.install.bundles import RUNTIME, Bundle
from claude_hooks.install.editor import Editor
from claude_hooks.install.managing import remove
from claude_hooks.install.placing import is_edited, place, record_source
from claude_hooks.install.record import FILE_NAME, Registration
from claude_hooks.install.scope import what_runs
from claude_hooks.install.script_moving import delete_originals, move_scripts, repointed
from claude_hooks.install.updating import adopt
from claude_hooks.settings.scripts import invocations
from claude_hooks.settings.source import Hook


def move(origin: Editor, hooks: list[Hook], goal: Editor, force: bool = False) -> list[Hook]:
    """Returns the hooks in their new place. `force` lets a handler that holds a credential into project scope."""
    for hook in hooks:
        if not hook.path or len(hook.path) != 5:
            raise Refusal(
                f"{hook.id} is {'malformed; mend' if hook.path else 'disabled; enable'} it before you move it"
            )
        if not force:
            sharing.check_handler(goal, hook)
    adopt(origin, hooks)
    copied: set[Path] = set()
    moved = []
    for hook in hooks:
        template = origin.template_of(hook)
        if template in origin.record.templates:
            handler = _with_template(origin, hook, goal, template)
        else:
            handler = move_scripts(origin, hook, goal, copied)
        twin = goal.twin_of(hook._replace(handler=handler))
        moved.append(twin or goal.register(hook.event, hook.group | {"hooks": [handler]}))
    goal.save()
    remove(origin, hooks)
    delete_originals(origin, copied)
    return moved


def _with_template(origin: Editor, hook: Hook, goal: Editor, name: str) -> dict[str, Any]:
    """The installed files travel, not the catalogue's, so that the user's edits do too."""
    installed, handler = origin.record.templates[name], hook.handler
    if name in goal.record.templates and hook.event in goal.record.templates[name]["events"]:
        raise Refusal(f"{name} is on {hook.event} in {goal.layer} scope already; remove one of the two")
    if "script" in installed:
        contents = {
            file: origin.plan.read(origin.own_folder / file)
            for file in installed.get("files", ())
            if _travels(origin, file)
        }
        files = {file: content.data for file, content in contents.items() if content}
        if installed["script"] not in files:
            raise Refusal(f"the script of {name} is missing; run `claude-hooks update` first")
        executables = frozenset(file for file, content in contents.items() if content and content.executable)
        fresh = files.keys() - goal.record.digests.keys()
        for file in sorted(fresh):
            if not _is_as_shipped(origin, name, file):
                sharing.check_copy(goal, origin.own_folder / file, files[file])
        # What the goal's other templates use stays as it is.
        kept = {
            file: content.data for file in files.keys() - fresh if (content := goal.plan.read(goal.own_folder / file))
        }
        place(goal, name, Bundle(installed["script"], files | kept, executables))
        script = goal.record.templates[name]["script"]
        for file in fresh & origin.record.digests.keys():
            goal.record.digests[script if file == installed["script"] else file] = origin.record.digests[file]
        old_scripts = {found.script for found in invocations(handler, origin.variables) if found.script}
        handler = repointed(origin, handler, goal, dict.fromkeys(old_scripts, goal.own_folder / script))
    arrived = goal.record.templates.setdefault(name, {"events": {}})
    registration: Registration = copy.deepcopy(installed["events"].get(hook.event, {"runs": ""}))
    if registration["runs"] == what_runs(hook.handler):
        registration["runs"] = what_runs(handler)
    arrived["events"][hook.event] = registration
    record_source(goal, name, origin.places.project / installed["source"] if "source" in installed else None)
    return handler


def _is_as_shipped(origin: Editor, template: str, file: str) -> bool:
    is_ours = file.startswith(f"{RUNTIME}/") or (catalogue.BUILT_IN / template / file).is_file()
    content = origin.plan.read(origin.own_folder / file)
    return is_ours and content is not None and not is_edited(origin, file, content)


def _travels(origin: Editor, file: str) -> bool:
    """A project's record or links choose neither what is read nor where it goes. Each scope has its own dotfiles."""
    if file.startswith(".") or not re.search(FILE_NAME["pattern"], file):
        return False
    return (
        origin.anywhere or origin.plan.target(origin.own_folder) in origin.plan.target(origin.own_folder / file).parents
    )
