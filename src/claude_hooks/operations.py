"""What the commands and the wizard both do: fill a plan, check it, and note what it does."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from claude_hooks.changes.plan import Change, Plan
from claude_hooks.dispatch.matching.firing import Firing
from claude_hooks.errors import CommandError
from claude_hooks.install import managing
from claude_hooks.install.editor import Editor, writable_source
from claude_hooks.install.scope import Scope, scopes_of
from claude_hooks.install.templates import logs, updating
from claude_hooks.install.templates.placing import clear_unused
from claude_hooks.report.hooks import describe
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Hook
from claude_hooks_runtime import credentials


class _Objection(NamedTuple):
    """An error or a warning of the doctor's about a hook in a plan."""

    rule: str
    is_error: bool
    text: str


def finish_adding(
    editor: Editor, hooks: list[Hook], before: set[str], check: bool, force: bool = False
) -> None:
    """Save the new hooks, and note what was done.

    `before` has the ids that the file had. `check` runs the doctor, for hooks that the user had a
    hand in.
    """
    plan = editor.plan
    editor.save()
    if check:
        _check_hooks(plan, hooks, force)
    _warn_if_switched_off(plan, hooks)
    _warn_of_shared_credentials(plan, [hook for hook in hooks if hook.id not in before])
    replaced = before - {hook.id for hook in editor.source.hooks}
    for hook in hooks:
        if hook.id in before:
            verb = "Already installed:"
        elif replaced:
            verb = "Updated"
        else:
            verb = "Added"
        plan.notes.append(f"{verb} {_describe(editor, hook)}")
    for template in dict.fromkeys(map(editor.template_of, hooks)):
        if template:
            logs.note_log_folder(editor, template)


def _describe(editor: Editor, hook: Hook) -> str:
    return describe(hook, editor.template_of(hook))


def plan_verb(
    plan: Plan, verb: str, names: list[str], scope: str | None = None, event: str | None = None
) -> None:
    """Remove, disable or enable the named hooks."""
    actions: dict[str, Callable[[Editor, list[Hook]], list[Hook]]] = {
        "remove": managing.remove,
        "disable": managing.disable,
        "enable": managing.enable,
    }
    for editor, hooks in managing.select(plan, names, scope, event):
        descriptions = [_describe(editor, hook) for hook in hooks]
        changed = {hook.id for hook in actions[verb](editor, hooks)}
        for hook, description in zip(hooks, descriptions, strict=True):
            if hook.id in changed:
                plan.notes.append(f"{verb.title()}d {description}")
            else:
                plan.notes.append(f"Already {verb}d: {description}")
        if changed and verb != "remove":
            _note_if_shared(editor)


def _note_if_shared(editor: Editor) -> None:
    if editor.layer == "project":
        name = editor.places.show(editor.source.path)
        editor.plan.notes.append(
            f"This changes {name}, which the team shares: once committed, it holds for everyone."
        )


def plan_move(
    plan: Plan,
    names: list[str],
    to: str,
    scope: str | None = None,
    event: str | None = None,
    force: bool = False,
) -> None:
    from claude_hooks.install import moving

    destination = Editor(plan, writable_source(plan, to))
    moved: list[Hook] = []
    originals: list[Hook] = []
    for origin, hooks in managing.select(plan, names, scope, event):
        if origin.source.path == destination.source.path:
            plan.notes += [f"Already there: {_describe(origin, hook)}" for hook in hooks]
            continue
        arrived = moving.move(origin, hooks, destination, force)
        for hook in arrived:
            plan.notes.append(f"Moved from {origin.layer}: {_describe(destination, hook)}")
        _note_if_shared(origin if origin.layer == "project" else destination)
        moved += arrived
        originals += hooks
    if moved:
        _check_hooks(plan, moved, force, originals)
        _warn_of_shared_credentials(plan, moved)


def plan_remove_all(plan: Plan, scope: str, event: str | None = None) -> None:
    editor = Editor(plan, writable_source(plan, scope))
    templates = [hook for hook in editor.hooks if editor.template_of(hook)]
    hooks = [hook for hook in templates if event in (None, hook.event)]
    plan.notes += [f"Removed {_describe(editor, hook)}" for hook in hooks]
    managing.remove(editor, hooks, and_leftovers=True)
    if not plan.changes:
        plan.notes.append(f"No template is installed in {scope} scope.")


def plan_update(plan: Plan, names: list[str], scope: str | None, overwrite: bool) -> list[Change]:
    """Update the named templates, or all. Returns what was held back because the user edited it."""
    held_back = []
    missing = set(names)
    updates_all = not names
    for candidate in scopes_of(Setup(plan.places, plan)):
        if scope not in (None, candidate.layer):
            continue
        wanted = [name for name in _templates_in_use(candidate) if updates_all or name in names]
        needs_tidying = updates_all and _may_have_leftovers(candidate)
        if wanted or needs_tidying:
            missing -= set(wanted)
            editor = Editor(plan, candidate.source)
            held_back += _update_scope(editor, wanted, overwrite, clears=updates_all)
    if missing:
        raise CommandError(f"the template {min(missing)} is not installed here")
    return held_back


def _templates_in_use(scope: Scope) -> list[str]:
    """Those that are installed as hooks, and then those that some hook's command runs."""
    names = [name for name in map(scope.template_of, scope.hooks) if name]
    for hook in scope.hooks:
        names += [command.template for command in scope.templates_run_by(hook)]
    return list(dict.fromkeys(names))


def _may_have_leftovers(scope: Scope) -> bool:
    record = scope.record
    return bool(record.templates or scope.own_folder.is_dir() or record.names_retired_rules)


def _update_scope(editor: Editor, names: list[str], overwrite: bool, clears: bool) -> list[Change]:
    plan = editor.plan
    before = plan.changes
    held_back = updating.update(editor, names, overwrite)
    cleared = clear_unused(editor) if clears else []
    editor.save()
    if names and plan.changes != before:
        plan.notes.append(f"Updated {', '.join(names)} in {editor.layer} scope")
    for name in names:
        logs.note_log_folder(editor, name)
    if plan.changes != before:
        for name in cleared:
            note = f"Cleared away {name}, which is no longer in the {editor.layer} settings"
            plan.notes.append(note)
    return held_back


def _check_hooks(
    plan: Plan, hooks: list[Hook], force: bool, originals: Sequence[Hook] = ()
) -> None:
    """An error refuses the change, and all else becomes a warning.

    `originals` are the hooks before they were moved. An error that they had too is no refusal.
    """
    objections = list(_objections(Setup(plan.places, plan), hooks))
    known_rules = set()
    if objections and originals:
        known_rules = {objection.rule for objection in _objections(Setup(plan.places), originals)}
    for objection in objections:
        if objection.is_error and not force and objection.rule not in known_rules:
            raise CommandError(
                f"{objection.text}\nNothing was changed. To go ahead all the same, add --force."
            )
        plan.warnings.append(objection.text)


def _objections(setup: Setup, hooks: Sequence[Hook]) -> Iterator[_Objection]:
    from claude_hooks.doctor.engine import describe_failures, diagnose
    from claude_hooks.doctor.snapshot import Snapshot
    from claude_hooks.settings.scripts import known_variables, script_paths

    ids = {hook.id for hook in hooks}
    variables = known_variables(setup.places)
    scripts = {script for hook in hooks for script in script_paths(hook.handler, variables)}
    snapshot = Snapshot(setup)
    for finding in diagnose(snapshot):
        rule, problem = finding
        is_relevant = problem.hook.id in ids if problem.hook else problem.where.file in scripts
        if is_relevant and finding.severity != "note":
            text = f"{problem.message} [{rule.name}]\n  {problem.cost}\n  fix: {problem.remedy}"
            yield _Objection(rule.name, is_error=finding.severity == "error", text=text)
    for failure in describe_failures(snapshot):
        text = f"the hook is not fully checked, because of a bug in claude-hooks: {failure}"
        yield _Objection(rule="", is_error=False, text=text)


def _warn_of_shared_credentials(plan: Plan, hooks: list[Hook]) -> None:
    for hook in hooks:
        text = json.dumps(hook.handler)
        if hook.source.layer == "project" and credentials.mask(text) != text:
            plan.warnings.append(
                "this hook holds a credential, and the team shares the file; local scope is private"
            )


def _warn_if_switched_off(plan: Plan, hooks: list[Hook]) -> None:
    firing = Firing(Setup(plan.places, plan))
    ids = {hook.id for hook in hooks}
    for hook in firing.setup.hooks:
        if hook.id in ids and (off := firing.why_off(hook)):
            plan.warnings.append(f"this hook does not run: {off.reason}")
