"""Finding hooks by name or id; removing, disabling and enabling them."""

import stat

from claude_hooks.changes import documents
from claude_hooks.changes.plan import Plan
from claude_hooks.errors import CommandError
from claude_hooks.install import git
from claude_hooks.install.editor import Editor
from claude_hooks.install.naming import ScopedHook, disambiguate, names_of
from claude_hooks.install.scope import Scope, readable_scopes, takes_only_deferred_work
from claude_hooks.install.templates import format_1, generated
from claude_hooks.install.templates.placing import clear_unused
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Hook
from claude_hooks.wording import did_you_mean

Selection = list[tuple[Editor, list[Hook]]]


def select(
    plan: Plan, names: list[str], layer: str | None = None, event: str | None = None
) -> Selection:
    """The hooks with these ids, and all handlers of these templates or scripts, by their scope."""
    index = _HookIndex(Setup(plan.places, plan))
    chosen: dict[Scope, dict[str, Hook]] = {}
    for name in names:
        matches = disambiguate(name, index.find(name, layer, event))
        for scope, hook in _in_one_scope(plan, name, matches):
            for member in [hook, *_deferred_handlers(scope, hook)]:
                chosen.setdefault(scope, {})[member.id] = member
    return [(Editor(plan, scope.source), list(hooks.values())) for scope, hooks in chosen.items()]


class _HookIndex:
    """The hooks of all scopes that can be read, by each of their names."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._record_errors: list[str] = []
        self._scopes = readable_scopes(setup, self._record_errors.append)
        self._by_name: dict[str, list[ScopedHook]] = {}
        for scope in self._scopes:
            for hook in scope.hooks:
                for name in dict.fromkeys(names_of(scope, hook)):
                    self._by_name.setdefault(name, []).append(ScopedHook(scope, hook))

    def find(self, name: str, layer: str | None, event: str | None) -> list[ScopedHook]:
        """At least one hook of this name, in this layer and on this event if they are given."""
        named = self._by_name.get(name, [])
        matches = [match for match in named if match.is_in(layer, event)]
        if self._record_errors and not _is_conclusive(name, layer, matches):
            raise CommandError(self._record_errors[0])
        if matches:
            return matches
        if not named:
            raise self._not_found(name)
        places = dict.fromkeys(f"on {hook.event} in {scope.layer} scope" for scope, hook in named)
        raise CommandError(f"{name} is not installed there, only {', '.join(places)}")

    def _not_found(self, name: str) -> CommandError:
        for hook in self._setup.hooks:
            if hook.id == name:
                return CommandError(
                    f"{name} is a {hook.source.layer} hook in {hook.source.path}, "
                    "which this command cannot change"
                )
        for scope in self._scopes:
            # The hook may be in a file that cannot be parsed, which this reports.
            if not scope.source.document or scope.source.text_violations:
                documents.editable(scope.source)
            script = scope.own_folder / generated.script_name(name)
            if name in scope.record.templates or scope.files.status(script):
                return CommandError(
                    f"{name} is no longer in {scope.source.path}. "
                    "`claude-hooks update` clears its files away"
                )
        advice = did_you_mean(name, self._by_name) or " `claude-hooks list` shows the ids."
        return CommandError(f"no such hook is installed here: {name}.{advice}")


def _is_conclusive(name: str, layer: str | None, matches: list[ScopedHook]) -> bool:
    """Whether the name means these hooks, whatever a scope that cannot be read may hold."""
    if layer:
        return bool(matches)
    return any(name == hook.id or scope.layer == "project" for scope, hook in matches)


def _in_one_scope(plan: Plan, name: str, matches: list[ScopedHook]) -> list[ScopedHook]:
    """As in every command that writes, a name means the project unless it is only elsewhere."""
    layers = {match.scope.layer for match in matches}
    if len(layers) == 1:
        return matches
    if "project" not in layers:
        raise CommandError(
            f"{name} is installed in user and in local scope; choose one with --scope"
        )
    others = " and ".join(sorted(layers - {"project"}))
    plan.warnings.append(f"{name} stays as it is in {others} scope; --scope reaches it there")
    return [match for match in matches if match.scope.layer == "project"]


def _deferred_handlers(scope: Scope, hook: Hook) -> list[Hook]:
    """The handlers that only take this one's deferred work, and so go wherever it goes."""
    template = scope.template_of(hook)
    if not template or hook.event != "PostToolUse":
        return []
    deferred = filter(takes_only_deferred_work, scope.hooks)
    return [other for other in deferred if scope.template_of(other) == template]


def remove(editor: Editor, hooks: list[Hook], and_leftovers: bool = False) -> list[Hook]:
    templates = set(filter(None, map(editor.template_of, hooks)))
    editor.take_out([hook for hook in hooks if not hook.is_disabled])
    for hook in [hook for hook in hooks if hook.is_disabled]:
        del editor.record.disabled[hook.id]
    format_1.clear_old_files(editor)
    clear_unused(editor, only=None if and_leftovers else templates)
    editor.save(record_last=True)
    return hooks


def disable(editor: Editor, hooks: list[Hook]) -> list[Hook]:
    """The client has no switch for one hook, so it moves to the record of its own scope."""
    active = [hook for hook in hooks if not hook.is_disabled]
    # From the end, so that the paths of the others hold.
    for hook in sorted(active, key=lambda hook: editor.source.span(hook.path), reverse=True):
        editor.stash(hook, _free_id(editor, hook))
    if active and editor.layer == "project":
        _save_record_privately(editor)
    editor.save()
    return active


def _save_record_privately(editor: Editor) -> None:
    """No more people may read the record than could read the settings."""
    plan = editor.plan
    path = editor.record.path
    git.hide_like(plan, path, editor.source.path)
    editor.record.save(plan)
    record = plan.read(path)
    settings = plan.read(editor.source.path)
    if record and settings:
        plan.put(path, record._replace(mode=record.mode & (settings.mode | stat.S_IRWXU)))


def _free_id(editor: Editor, hook: Hook) -> str:
    """Identical twins share an id once one of them is gone from the file."""
    name = hook.id
    number = 1
    while name in editor.record.disabled:
        number += 1
        name = f"{hook.id}-{number}"
    return name


def enable(editor: Editor, hooks: list[Hook]) -> list[Hook]:
    disabled = [hook for hook in hooks if hook.is_disabled]
    editor.put_back(disabled)
    editor.save(record_last=True)
    return disabled
