"""Turning trial runs into findings, without repeating what reading the code has explained."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from claude_hooks.doctor.analysis import hooks
from claude_hooks.doctor.analysis.hook_code import HookCode
from claude_hooks.doctor.problem import Effect, Problem, Severity, at_field
from claude_hooks.doctor.rule import Finding
from claude_hooks.doctor.rules.costs import failure
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.source import Hook

if TYPE_CHECKING:
    from claude_hooks.doctor.analysis.trials import Run, Trial

Judge = Callable[["Trial", "Run"], Problem | None]
"""Looks for one kind of problem in one of a hook's runs."""


def first_problems(
    snapshot: Snapshot, judge: Judge, *, skip_explained: bool = True
) -> Iterator[Problem]:
    """For each hook, the problem in the first run that has one.

    `skip_explained` leaves out a hook if an earlier finding may be why its runs go wrong.
    """
    # With a PATH that counts on being expanded, every hook fails. That has a finding of its own.
    if skip_explained and "$" in snapshot.derived(HookCode).env.get("PATH", ""):
        return

    from claude_hooks.doctor.analysis.trials import trials

    for trial in snapshot.derived(trials):
        if skip_explained and _is_explained(snapshot, trial.hook):
            continue
        for run in trial.runs:
            if problem := judge(trial, run):
                yield problem
                break


def is_reported(snapshot: Snapshot, hook: Hook, effect: Effect) -> bool:
    """Whether an earlier finding about the hook has this effect."""
    return any(finding.problem.effect == effect for finding in _findings_about(snapshot, hook))


def _is_explained(snapshot: Snapshot, hook: Hook) -> bool:
    return any(
        finding.rule.is_about_code and finding.severity != "note" and not finding.problem.is_latent
        for finding in _findings_about(snapshot, hook)
    )


def _findings_about(snapshot: Snapshot, hook: Hook) -> Iterator[Finding]:
    """Also those in a script that it shares with other hooks, which are reported only once."""
    scripts = hooks.scripts(snapshot, hook)
    for finding in snapshot.findings:
        problem = finding.problem
        fixes_script = problem.fix is not None and problem.fix.file in scripts
        is_about_script = problem.where.file in scripts or fixes_script
        if problem.hook is hook or (is_about_script and not problem.is_from_trial):
            yield finding


def trial_problem(
    hook: Hook,
    run: "Run",
    *,
    outcome: str,
    cost: str,
    remedy: str,
    effect: Effect | None = None,
    severity: Severity | None = None,
) -> Problem:
    """A problem at the hook's command. Its message names the sample, and then the outcome."""
    where = at_field(hook, "command")
    message = _describe(run, outcome)
    return Problem(where, message, cost, remedy, effect=effect, hook=hook, severity=severity)


def trial_failure(
    hook: Hook, run: "Run", *, outcome: str, remedy: str, exit_code: int = 1
) -> Problem:
    """Like `trial_problem`, for a run that ends before the hook has done its work."""
    return failure(hook, at_field(hook, "command"), _describe(run, outcome), remedy, exit_code)


def _describe(run: "Run", outcome: str) -> str:
    return f"given {run.sample.label}, {outcome}"
