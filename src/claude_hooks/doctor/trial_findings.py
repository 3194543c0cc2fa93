"""Turning trial runs into findings, without repeating what reading has explained."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from claude_hooks.doctor.finding import Finding, Problem, at_field
from claude_hooks.doctor.hook_code import launches
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.source import Hook

if TYPE_CHECKING:
    from claude_hooks.doctor.trials import Run, Trial

_EXPLAINING = ("command_", "script_", "exec_form")
_UNSTARTABLE = ("empty-command", "no-powershell")
_LATENT = ("relative-path", "machine-specific-path", "not-executable-in-git", "project-path-in-user-hook")


def _explains(finding: Finding, snapshot: Snapshot) -> bool:
    """Whether a finding from reading may be why a run goes wrong."""
    rule = finding.rule
    is_latent = rule.name in _LATENT or (rule.name == "unquoted-path" and " " not in str(snapshot.places.project))
    is_about_code = (
        rule.needs == "run"
        or rule.name in _UNSTARTABLE
        or rule.check.__module__.rpartition(".")[2].startswith(_EXPLAINING)
    )
    return is_about_code and rule.severity != "note" and not is_latent


def findings_about(snapshot: Snapshot, hook: Hook) -> list[Finding]:
    paths = {launch.path for launch in launches(snapshot) if launch.hook is hook}
    sharing = [launch.hook for launch in launches(snapshot) if launch.path and launch.path in paths]
    return [
        finding
        for finding in snapshot.findings
        if finding.problem.hook is hook
        or (
            finding.problem.hook in sharing
            and finding.rule.needs != "run"
            and (finding.problem.where.file in paths or finding.rule.name == "not-executable")
        )
    ]


def _trials(snapshot: Snapshot) -> "list[Trial]":
    from claude_hooks.doctor.trials import trials

    return snapshot.derived(trials)


def first_problems(
    snapshot: Snapshot, judge: "Callable[[Trial, Run], Problem | None]", alone: bool = True
) -> Iterator[Problem]:
    """For each hook, the first run with a problem. With `alone`, only if nothing else explains it."""
    has_no_path = any(one.rule.name == "unexpanded-env" and " PATH " in one.problem.cost for one in snapshot.findings)
    for trial in _trials(snapshot) if not (alone and has_no_path) else ():
        if not (alone and any(_explains(finding, snapshot) for finding in findings_about(snapshot, trial.hook))):
            problems = (problem for run in trial.runs if (problem := judge(trial, run)))
            if problem := next(problems, None):
                yield problem


def given(hook: Hook, run: "Run", what: str, cost: str, remedy: str, effect: str | None = None) -> Problem:
    return Problem(at_field(hook, "command"), f"given {run.sample.label}, {what}", cost, remedy, effect, hook=hook)
