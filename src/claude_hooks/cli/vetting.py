"""The doctor's opinion of new hooks, before they are written."""

from claude_hooks.changes.plan import Plan
from claude_hooks.errors import Refusal
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Hook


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
    pass
