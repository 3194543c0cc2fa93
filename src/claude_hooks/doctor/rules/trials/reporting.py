"""Turning trial runs into findings, without repeating what reading has explained."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from claude_hooks.doctor.analysis import hooks
from claude_hooks.doctor.analysis.hook_code import HookCode
from claude_hooks.doctor.problem import Effect, Problem, at_field
from claude_hooks.doctor.rule import Finding
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.source import Hook

if TYPE_CHECKING:
    from claude_hooks.doctor.analysis.trials import Run, Trial


def _explains(finding: Finding) -> bool:
    """Whether an earlier finding may be why a run goes wrong."""
    return finding.rule.is_about_code and finding.severity != "note" and not finding.problem.is_latent


def findings_about(snapshot: Snapshot, hook: Hook) -> list[Finding]:
    """Also those in a script that it shares with other hooks, which are told only once."""
    scripts = hooks.scripts(snapshot, hook)
    found = []
    for finding in snapshot.findings:
        problem = finding.problem
        is_in_script = problem.where.file in scripts or (problem.fix is not None and problem.fix.file in scripts)
        if problem.hook is hook or (is_in_script and not problem.is_from_trial):
            found.append(finding)
    return found


def _trials(snapshot: Snapshot) -> "list[Trial]":
    from claude_hooks.doctor.analysis.trials import trials

    return snapshot.derived(trials)


def first_problems(
    snapshot: Snapshot, judge: "Callable[[Trial, Run], Problem | None]", alone: bool = True
) -> Iterator[Problem]:
    """For each hook, the first run with a problem. With `alone`, only if nothing else explains it."""
    # With a PATH that counts on being expanded, every hook fails, and that has a finding of its own.
    if alone and "$" in snapshot.derived(HookCode).env.get("PATH", ""):
        return
    for trial in _trials(snapshot):
        if alone and any(map(_explains, findings_about(snapshot, trial.hook))):
            continue
        for run in trial.runs:
            if problem := judge(trial, run):
                yield problem
                break


def given(hook: Hook, run: "Run", what: str, cost: str, remedy: str, effect: Effect | None = None) -> Problem:
    return Problem(at_field(hook, "command"), f"given {run.sample.label}, {what}", cost, remedy, effect, hook=hook)
