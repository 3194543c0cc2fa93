"""Running each command hook on sample events, as `test` would."""

import tempfile
from pathlib import Path
from typing import NamedTuple

from claude_hooks.dispatch.answers.meaning import Answer
from claude_hooks.dispatch.answers.output import AnswerProblem
from claude_hooks.dispatch.answers.verdict import try_hooks
from claude_hooks.dispatch.running.processes import Result
from claude_hooks.doctor.analysis import intent
from claude_hooks.doctor.analysis.hook_code import uses
from claude_hooks.doctor.analysis.hooks import running
from claude_hooks.doctor.analysis.trial_inputs import Sample, samples
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.source import Hook
from claude_hooks.spec.events import EVENTS

PATIENCE_SECONDS = 20.0
"""For one run of a hook that has no timeout of its own."""
_BUDGET_MS = 8000
"""A hook that has used up this much gets no further samples."""


class Run(NamedTuple):
    sample: Sample
    result: Result
    answer: Answer

    def miss(self, *kinds: str) -> AnswerProblem | None:
        return next((miss for miss in self.answer.problems if miss.kind in kinds), None)


class Trial(NamedTuple):
    hook: Hook
    runs: list[Run]

    @property
    def ms(self) -> int:
        """Of its quickest run, which is the one least disturbed by a cold start or by other hooks."""
        return min(run.result.ms for run in self.runs)

    def wants(self, sample: Sample) -> bool:
        if not self.runs:
            return True
        last = self.runs[-1]
        is_over = last.result.exit_code is None or sum(run.result.ms for run in self.runs) > _BUDGET_MS
        return not is_over and (sample.kind != "repeated" or keeps_claude_working(last))


def keeps_claude_working(run: Run) -> bool:
    return not run.answer.is_async and (run.answer.decision == "block" or bool(run.answer.context))


def hooks_to_run(snapshot: Snapshot) -> list[Hook]:
    """Not those that make or remove worktrees, nor one that would start sessions without end."""
    endless = [use.hook for use in uses(snapshot) if intent.unguarded_session(use)]
    hooks = [hook for hook in running(snapshot) if hook.handler["type"] == "command" and hook not in endless]
    return [hook for hook in hooks if not EVENTS[hook.event].replaces_builtin]


def trials(snapshot: Snapshot) -> list[Trial]:
    """Use it through `snapshot.derived`. Events come in the order of a session, since hooks may count on that."""
    all_trials = [Trial(hook, []) for hook in hooks_to_run(snapshot)]
    with tempfile.TemporaryDirectory(prefix="claude-hooks-", ignore_cleanup_errors=True) as scratch:
        for event in EVENTS:
            _run_together(snapshot, [trial for trial in all_trials if trial.hook.event == event], scratch)
    return all_trials


def _run_together(snapshot: Snapshot, group: list[Trial], scratch: str) -> None:
    """The hooks of one event run side by side, each on one sample at a time."""
    folders = [Path(tempfile.mkdtemp(prefix="claude-hooks-trial-", dir=scratch)) for _ in group]
    queues = [
        (trial, filter(trial.wants, samples(trial.hook, snapshot.places.project, folder)))
        for trial, folder in zip(group, folders, strict=True)
    ]
    while jobs := [(trial, sample) for trial, queue in queues if (sample := next(queue, None))]:
        runs = try_hooks(snapshot.setup, [(trial.hook, sample.payload) for trial, sample in jobs], PATIENCE_SECONDS)
        for (trial, sample), run in zip(jobs, runs, strict=True):
            trial.runs.append(Run(sample, run.result, run.answer))
