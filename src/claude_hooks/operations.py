"""What the commands and the wizard both do: fill a plan, have the doctor look at it, and say what it does."""

import json
from collections.abc import Callable, Iterator, Sequence

from claude_hooks.changes.plan import Change, Plan
from claude_hooks.dispatch.matching.firing import Firing
from claude_hooks.errors import CommandError
from claude_hooks.install import managing
from claude_hooks.install.editor import Editor, writable_source
from claude_hooks.install.scope import scopes_of
from claude_hooks.install.templates import logs, updating
from claude_hooks.install.templates.placing import clear_unused
from claude_hooks.report.hooks import describe
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Hook
from claude_hooks_runtime import credentials


def finish_adding(editor: Editor, hooks: list[Hook], before: set[str], check: bool, force: bool = False) -> None:
    """Save, have the doctor look if the user had a hand in the hooks, and say what was done."""
    plan = editor.plan
    editor.save()
    if check:
        _vet(plan, hooks, force)
    _warn_if_switched_off(plan, hooks)
    _warn_of_shared_credentials(plan, [hook for hook in hooks if hook.id not in before])
    replaced = before - {hook.id for hook in editor.source.hooks}
    for hook in hooks:
        verb = "Already installed:" if hook.id in before else "Updated" if replaced else "Added"
        plan.notes.append(f"{verb} {describe(hook, editor.template_of(hook))}")
    for template in dict.fromkeys(filter(None, map(editor.template_of, hooks))):
        logs.note_log_folder(editor, template)


def plan_verb(plan: Plan, verb: str, names: list[str], scope: str | None = None, event: str | None = None) -> None:
    acts: dict[str, Callable[[Editor, list[Hook]], list[Hook]]]
    acts = {"remove": managing.remove, "disable": managing.disable, "enable": managing.enable}
    act = acts[verb]
    for editor, hooks in managing.select(plan, names, scope, event):
        described = [(hook, describe(hook, editor.template_of(hook))) for hook in hooks]
        changed = {hook.id for hook in act(editor, hooks)}
        plan.notes += [
            f"{verb.title()}d {text}" if hook.id in changed else f"Already {verb}d: {text}" for hook, text in described
        ]
        if changed and verb != "remove":
            _note_shared(editor)


def _note_shared(editor: Editor) -> None:
    if editor.layer == "project":
        name = editor.places.show(editor.source.path)
        editor.plan.notes.append(f"This changes {name}, which the team shares: once committed, it holds for everyone.")


def plan_move(
    plan: Plan, names: list[str], to: str, scope: str | None = None, event: str | None = None, force: bool = False
) -> None:
    from claude_hooks.install import moving

    goal = Editor(plan, writable_source(plan, to))
    moved: list[Hook] = []
    earlier: list[Hook] = []
    for origin, hooks in managing.select(plan, names, scope, event):
        if origin.source.path == goal.source.path:
            plan.notes += [f"Already there: {describe(hook, origin.template_of(hook))}" for hook in hooks]
            continue
        arrived = moving.move(origin, hooks, goal, force)
        plan.notes += [f"Moved from {origin.layer}: {describe(hook, goal.template_of(hook))}" for hook in arrived]
        _note_shared(origin if origin.layer == "project" else goal)
        moved, earlier = moved + arrived, earlier + hooks
    if moved:
        _vet(plan, moved, force, earlier)
        _warn_of_shared_credentials(plan, moved)


def plan_remove_all(plan: Plan, scope: str, event: str | None = None) -> None:
    editor = Editor(plan, writable_source(plan, scope))
    hooks = [hook for hook in editor.hooks if editor.template_of(hook) and event in (None, hook.event)]
    plan.notes += [f"Removed {describe(hook, editor.template_of(hook))}" for hook in hooks]
    managing.remove(editor, hooks, and_leftovers=True)
    if not plan.changes:
        plan.notes.append(f"No template is installed in {scope} scope.")


def plan_update(plan: Plan, names: list[str], scope: str | None, overwrite: bool) -> list[Change]:
    """Returns what was held back because the user edited it."""
    held_back, missing = [], set(names)
    for found in scopes_of(Setup(plan.places, plan)):
        if scope not in (None, found.layer):
            continue
        run = [command.template for hook in found.hooks for command in found.templates_run_by(hook)]
        installed = list(dict.fromkeys([*filter(None, map(found.template_of, found.hooks)), *run]))
        wanted = [name for name in installed if not names or name in names]
        has_leftovers = not names and (found.record.templates or found.own_folder.is_dir())
        if wanted or has_leftovers or (not names and found.record.names_retired_rules):
            missing -= set(wanted)
            held_back += _update_scope(Editor(plan, found.source), wanted, overwrite, clears=not names)
    if missing:
        raise CommandError(f"the template {min(missing)} is not installed here")
    return held_back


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
        plan.notes += [f"Cleared away {name}, which is no longer in the {editor.layer} settings" for name in cleared]
    return held_back


def _findings(setup: Setup, hooks: list[Hook]) -> Iterator[tuple[str, bool, str]]:
    """The rule, whether it is an error, and the text of each error and warning about these hooks."""
    from claude_hooks.doctor.engine import describe_failures, diagnose
    from claude_hooks.doctor.snapshot import Snapshot
    from claude_hooks.settings.scripts import known_variables, script_paths

    ids = {hook.id for hook in hooks}
    scripts = {script for hook in hooks for script in script_paths(hook.handler, known_variables(setup.places))}
    snapshot = Snapshot(setup)
    for finding in diagnose(snapshot):
        rule, problem = finding
        if finding.severity != "note" and (problem.hook.id in ids if problem.hook else problem.where.file in scripts):
            text = f"{problem.message} [{rule.name}]\n  {problem.cost}\n  fix: {problem.remedy}"
            yield rule.name, finding.severity == "error", text
    for failure in describe_failures(snapshot):
        yield "", False, f"the hook is not fully checked, because of a bug in claude-hooks: {failure}"


def _vet(plan: Plan, hooks: list[Hook], force: bool, earlier: Sequence[Hook] = ()) -> None:
    """An error refuses the change, unless the hooks had it in their `earlier` place too. The rest is passed on."""
    found = list(_findings(Setup(plan.places, plan), hooks))
    old = {rule for rule, _, _ in _findings(Setup(plan.places), list(earlier))} if found and earlier else set()
    for rule, is_error, text in found:
        if is_error and not force and rule not in old:
            raise CommandError(f"{text}\nNothing was changed. To go ahead all the same, add --force.")
        plan.warnings.append(text)


def _warn_of_shared_credentials(plan: Plan, hooks: list[Hook]) -> None:
    for hook in hooks:
        text = json.dumps(hook.handler)
        if hook.source.layer == "project" and credentials.mask(text) != text:
            plan.warnings.append("this hook holds a credential, and the team shares the file; local scope is private")


def _warn_if_switched_off(plan: Plan, hooks: list[Hook]) -> None:
    firing, ids = Firing(Setup(plan.places, plan)), {hook.id for hook in hooks}
    for hook in firing.setup.hooks:
        if hook.id in ids and (off := firing.why_off(hook)):
            plan.warnings.append(f"this hook does not run: {off.reason}")
