"""Running each command hook on sample events, as `test` would."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from claude_hooks.dispatch.answers.answer import Answer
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

    def problem(self, *kinds: str) -> AnswerProblem | None:
        """The first problem of the answer that is of one of these kinds."""
        return next((problem for problem in self.answer.problems if problem.kind in kinds), None)


class Trial(NamedTuple):
    hook: Hook
    runs: list[Run]

    @property
    def ms(self) -> int:
        """Of its quickest run, which a cold start or other hooks disturbed least."""
        return min(run.result.ms for run in self.runs)

    def wants(self, sample: Sample) -> bool:
        if not self.runs:
            return True
        last = self.runs[-1]
        total_ms = sum(run.result.ms for run in self.runs)
        if last.result.exit_code is None or total_ms > _BUDGET_MS:
            return False
        if sample.kind == "repeated":
            return keeps_claude_working(last)
        return True


def keeps_claude_working(run: Run) -> bool:
    if run.answer.is_async:
        return False
    return run.answer.decision == "block" or bool(run.answer.context)


def hooks_to_run(snapshot: Snapshot) -> list[Hook]:
    """Not those that make or remove worktrees, nor one that would start sessions without end."""
    endless = [use.hook for use in uses(snapshot) if intent.unguarded_session(use)]
    commands = [hook for hook in running(snapshot) if hook.handler["type"] == "command"]
    hooks = [hook for hook in commands if not EVENTS[hook.event].replaces_builtin]
    return [hook for hook in hooks if hook not in endless]


def trials(snapshot: Snapshot) -> list[Trial]:
    """Use it through `snapshot.derived`.

    Events come in the order of a session, since hooks may count on that.
    """
    all_trials = [Trial(hook, []) for hook in hooks_to_run(snapshot)]
    with tempfile.TemporaryDirectory(prefix="claude-hooks-", ignore_cleanup_errors=True) as scratch:
        for event in EVENTS:
            group = [trial for trial in all_trials if trial.hook.event == event]
            _run_together(snapshot, group, scratch)
    return all_trials


def _run_together(snapshot: Snapshot, group: list[Trial], scratch: str) -> None:
    """The hooks of one event run side by side, each on one sample at a time."""
    queues: list[tuple[Trial, Iterator[Sample]]] = []
    for trial in group:
        folder = Path(tempfile.mkdtemp(prefix="claude-hooks-trial-", dir=scratch))
        all_samples = samples(trial.hook, snapshot.places.project, folder)
        # The filter is lazy, so it sees the runs that have been made by then.
        queues.append((trial, filter(trial.wants, all_samples)))
    while jobs := _next_samples(queues):
        calls = [(trial.hook, sample.payload) for trial, sample in jobs]
        runs = try_hooks(snapshot.setup, calls, PATIENCE_SECONDS)
        for (trial, sample), run in zip(jobs, runs, strict=True):
            trial.runs.append(Run(sample, run.result, run.answer))


def _next_samples(queues: list[tuple[Trial, Iterator[Sample]]]) -> list[tuple[Trial, Sample]]:
    """One for each trial that has any left."""
    jobs = []
    for trial, queue in queues:
        if sample := next(queue, None):
            jobs.append((trial, sample))
    return jobs
