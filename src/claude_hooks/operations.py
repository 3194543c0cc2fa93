"""What the commands and the wizard both do: fill a plan, have the doctor look at it, and say what it does."""

from claude_hooks.changes.plan import Plan
from claude_hooks.dispatch.firing import Firing
from claude_hooks.errors import Refusal
from claude_hooks.install import managing
from claude_hooks.install.editor import Editor, writable_source
from claude_hooks.report.hooks import describe
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Hook


def finish_adding(editor: Editor, hooks: list[Hook], before: set[str], check: bool, force: bool = False) -> None:
    """Save, have the doctor look if the user had a hand in the hooks, and say what was done."""
    plan = editor.plan
    editor.save()
    if check:
        vet(plan, hooks, force)
    warn_if_switched_off(plan, hooks)
    replaced = before - {hook.id for hook in editor.source.hooks}
    for hook in hooks:
        verb = "Already installed:" if hook.id in before else "Updated" if replaced else "Added"
        plan.notes.append(f"{verb} {describe(hook, editor.template_of(hook))}")


def plan_verb(plan: Plan, verb: str, names: list[str], scope: str | None = None, event: str | None = None) -> None:
    act = {"remove": managing.remove, "disable": managing.disable, "enable": managing.enable}[verb]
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
    for origin, hooks in managing.select(plan, names, scope, event):
        if origin.source.path == goal.source.path:
            plan.notes += [f"Already there: {describe(hook, origin.template_of(hook))}" for hook in hooks]
            continue
        arrived = moving.move(origin, hooks, goal)
        plan.notes += [f"Moved from {origin.layer}: {describe(hook, goal.template_of(hook))}" for hook in arrived]
        _note_shared(origin if origin.layer == "project" else goal)
        moved += arrived
    if moved:
        vet(plan, moved, force)


def vet(plan: Plan, hooks: list[Hook], force: bool = False) -> None:
    """An error about one of these hooks refuses the change; a warning is passed on."""
    from claude_hooks.doctor.engine import diagnose
    from claude_hooks.doctor.snapshot import Snapshot
    from claude_hooks.settings.scripts import known_variables, script_paths

    ids = {hook.id for hook in hooks}
    scripts = {script for hook in hooks for script in script_paths(hook.handler, known_variables(plan.places))}
    for rule, problem in diagnose(Snapshot(Setup(plan.places, plan))):
        is_about_them = problem.hook.id in ids if problem.hook else problem.where.file in scripts
        if rule.severity == "note" or not is_about_them:
            continue
        text = f"{problem.message} [{rule.name}]\n  {problem.cost}\n  fix: {problem.remedy}"
        if rule.severity == "error" and not force:
            raise Refusal(f"{text}\nNothing was changed. To go ahead all the same, add --force.")
        plan.warnings.append(text)


def warn_if_switched_off(plan: Plan, hooks: list[Hook]) -> None:
    firing, ids = Firing(Setup(plan.places, plan)), {hook.id for hook in hooks}
    for hook in firing.setup.hooks:
        if hook.id in ids and (off := firing.why_off(hook)):
            plan.warnings.append(f"this hook does not run: {off.reason}")
