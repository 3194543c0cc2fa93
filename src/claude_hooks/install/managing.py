"""Finding hooks by name or id; removing, disabling and enabling them."""

import itertools

from claude_hooks.changes import documents
from claude_hooks.changes.plan import Plan
from claude_hooks.errors import CommandError
from claude_hooks.install import git
from claude_hooks.install.editor import Editor
from claude_hooks.install.naming import meant_by, names_of
from claude_hooks.install.scope import Scope, readable_scopes, takes_only_deferred_work
from claude_hooks.install.templates import format_1, generated
from claude_hooks.install.templates.placing import clear_unused
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Hook
from claude_hooks.wording import did_you_mean

Selection = list[tuple[Editor, list[Hook]]]


def select(plan: Plan, names: list[str], layer: str | None = None, event: str | None = None) -> Selection:
    """The hooks with these ids, and all handlers of these templates or scripts, by the scope that holds them."""
    setup = Setup(plan.places, plan)
    unreadable: list[str] = []
    scopes = readable_scopes(setup, unreadable.append)
    known = [(scope, hook, names_of(scope, hook)) for scope in scopes for hook in scope.hooks]
    chosen: dict[Scope, dict[str, Hook]] = {}
    for name in names:
        named = [(scope, hook) for scope, hook, its_names in known if name in its_names]
        found = [(scope, hook) for scope, hook in named if layer in (None, scope.layer) and event in (None, hook.event)]
        if unreadable and not any(layer or name == hook.id or scope.layer == "project" for scope, hook in found):
            raise CommandError(unreadable[0])
        if named and not found:
            where = ", ".join(dict.fromkeys(f"on {hook.event} in {scope.layer} scope" for scope, hook in named))
            raise CommandError(f"{name} is not installed there, only {where}")
        if not found:
            raise _not_found(setup, scopes, name, [word for _, _, its_names in known for word in its_names])
        found = meant_by(name, found)
        # Like every writer, a name means the project unless it is installed only elsewhere.
        layers = {scope.layer for scope, _ in found}
        if len(layers) > 1 and "project" not in layers:
            raise CommandError(f"{name} is installed in user and in local scope; choose one with --scope")
        if others := sorted(layers - {"project"}) if len(layers) > 1 else []:
            plan.warnings.append(f"{name} stays as it is in {' and '.join(others)} scope; --scope reaches it there")
        for scope, hook in found:
            if scope.layer not in others:
                chosen.setdefault(scope, {}).update({each.id: each for each in [hook, *_serving(scope, hook)]})
    return [(Editor(plan, scope.source), list(hooks.values())) for scope, hooks in chosen.items()]


def _serving(scope: Scope, hook: Hook) -> list[Hook]:
    """The handler that only takes this one's deferred work, and so goes wherever it goes."""
    template = scope.template_of(hook)
    if not template or hook.event != "PostToolUse":
        return []
    return [other for other in scope.hooks if takes_only_deferred_work(other) and scope.template_of(other) == template]


def _not_found(setup: Setup, scopes: list[Scope], name: str, known: list[str]) -> CommandError:
    for hook in setup.hooks:
        if hook.id == name:
            return CommandError(
                f"{name} is a {hook.source.layer} hook in {hook.source.path}, which this command cannot change"
            )
    for scope in scopes:
        if not scope.source.document or scope.source.text_violations:
            documents.editable(scope.source)
        if name in scope.record.templates or scope.files.status(scope.own_folder / generated.script_name(name)):
            return CommandError(
                f"{name} is no longer in {scope.source.path}. `claude-hooks update` clears its files away"
            )
    advice = did_you_mean(name, set(known) - {name}) or " `claude-hooks list` shows the ids."
    return CommandError(f"no such hook is installed here: {name}.{advice}")


def remove(editor: Editor, hooks: list[Hook], and_leftovers: bool = False) -> list[Hook]:
    templates = set(filter(None, map(editor.template_of, hooks)))
    editor.take_out([hook for hook in hooks if hook.path])
    for hook in hooks:
        if not hook.path:
            del editor.record.disabled[hook.id]
    format_1.clear_old_files(editor)
    clear_unused(editor, None if and_leftovers else templates)
    editor.save(record_last=True)
    return hooks


def disable(editor: Editor, hooks: list[Hook]) -> list[Hook]:
    """The client has no switch for one hook, so it moves to the record of its own scope."""
    active = [hook for hook in hooks if hook.path]
    # From the end, so that the paths of the others hold.
    for hook in sorted(active, key=lambda hook: editor.source.span(hook.path), reverse=True):
        editor.stash(hook, _free_id(editor, hook))
    if active and editor.layer == "project":
        _save_record_privately(editor)
    editor.save()
    return active


def _save_record_privately(editor: Editor) -> None:
    """No more people may read the record than could read the settings."""
    plan, path = editor.plan, editor.record.path
    git.hide_like(plan, path, editor.source.path)
    editor.record.save(plan)
    record, settings = plan.read(path), plan.read(editor.source.path)
    if record and settings:
        plan.put(path, record._replace(mode=record.mode & (settings.mode | 0o700)))


def _free_id(editor: Editor, hook: Hook) -> str:
    """Identical twins share an id once one of them is gone from the file."""
    names = itertools.chain([hook.id], (f"{hook.id}-{number}" for number in itertools.count(2)))
    return next(name for name in names if name not in editor.record.disabled)


def enable(editor: Editor, hooks: list[Hook]) -> list[Hook]:
    disabled = [hook for hook in hooks if not hook.path]
    editor.put_back(disabled)
    editor.save(record_last=True)
    return disabled
