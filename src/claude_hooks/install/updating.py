"""Bringing installed templates up to date."""

from pathlib import Path

from claude_hooks.changes.plan import Change
from claude_hooks.errors import Refusal
from claude_hooks.install import catalogue, logs, sharing
from claude_hooks.install.bundles import RUNTIME, bundle_of
from claude_hooks.install.editor import Editor
from claude_hooks.install.placing import place, render_action
from claude_hooks.install.scope import Scope, what_runs
from claude_hooks.install.versions import installed_from
from claude_hooks.settings.source import Hook


def adopt(editor: Editor, hooks: list[Hook]) -> None:
    """Put templates back on record that are known only by their marker. Their commands stay as they are."""
    unrecorded = [(editor.template_of(hook), hook.event) for hook in hooks]
    unrecorded = [(name, event) for name, event in unrecorded if name not in editor.record.templates]
    for name, event in unrecorded:
        if name and name in catalogue.template_folders(editor.places):
            template = catalogue.find(editor.places, name)
            if "script" in template.manifest:
                place(editor, name, bundle_of(template))
                editor.record.templates[name]["events"][event] = {"runs": ""}


def _update_template(editor: Editor, name: str, overwrite: bool = False) -> list[Change]:
    """Options, matchers and other fields stay. Returns what was held back because the user edited it."""
    template = installed_from(editor, name)
    held_back = []
    if "script" in template.manifest:
        bundle = bundle_of(template)
        sharing.check_template(editor, template, bundle)
        held_back = place(editor, name, bundle, overwrite)
    for event, registration in editor.record.templates[name]["events"].items():
        action = render_action(editor, template, registration.get("options", {}))
        hooks = [
            hook for hook in editor.hooks if hook.event == event and what_runs(hook.handler) == registration["runs"]
        ]
        # A disabled hook keeps its command, and is known by it, until it is enabled.
        if hooks and all(hook.path and not hook.dropped_by for hook in hooks):
            for hook in hooks:
                editor.change(hook, hook.matcher, hook.handler | action)
            registration["runs"] = what_runs(action)
    return held_back


def update(editor: Editor, names: list[str], overwrite: bool = False) -> list[Change]:
    runtime = runtime_digests(editor)
    held_back = _update_each(editor, names, overwrite)
    follow_runtime(editor, runtime, names)
    return held_back


def _update_each(editor: Editor, names: list[str], overwrite: bool) -> list[Change]:
    held_back: dict[Path, Change] = {}
    for name in names:
        try:
            installed_from(editor, name)
        except Refusal as refusal:
            editor.plan.warnings.append(f"{name} was not updated: {refusal}")
        else:
            held_back |= {change.path: change for change in _update_template(editor, name, overwrite)}
            logs.note_log_folder(editor, name)
    return list(held_back.values())


def runtime_digests(scope: Scope) -> dict[str, str]:
    return {name: known for name, known in scope.record.digests.items() if name.startswith(f"{RUNTIME}/")}


def follow_runtime(editor: Editor, earlier: dict[str, str], done: list[str]) -> None:
    """The templates of a scope share one runtime, so they move to a new one together."""
    others = [name for name in editor.record.templates if name not in done]
    if others and not earlier.items() <= editor.record.digests.items():
        _update_each(editor, others, overwrite=False)
        editor.plan.notes.append(f"The shared runtime has changed, so {', '.join(others)} had to be updated too.")
