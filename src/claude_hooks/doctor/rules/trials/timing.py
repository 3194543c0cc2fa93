"""Trial runs: time"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from claude_hooks.doctor.analysis.guards import can_block, is_async
from claude_hooks.doctor.problem import Problem
from claude_hooks.doctor.registry import code_rule
from claude_hooks.doctor.rules.examples import example
from claude_hooks.doctor.rules.trials.reporting import (
    first_problems,
    is_reported,
    trial_failure,
    trial_problem,
)
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.spec.events import EVENTS

if TYPE_CHECKING:
    from claude_hooks.doctor.analysis.trials import Run, Trial

_SLOW_MS = 1000
_FREQUENT_EVENTS = ("UserPromptSubmit", "PostToolBatch", "MessageDisplay", "SessionStart")


@code_rule(
    "warning",
    needs="run",
    bad=example("SessionStart", command="sleep 2 &"),
    good=example("SessionStart", command="sleep 2 >/dev/null 2>&1 &"),
)
def trial_output_held_open(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook leaves a child running that holds its stdout or stderr open.

    Claude Code waits a while for the output to end, and then gives up. If a PreToolUse hook allows
    or rewrites the call, that call is blocked.
    """

    def judge(trial: "Trial", run: "Run") -> Problem | None:
        if not run.problem("held-pipes") or is_async(trial.hook):
            return None
        return trial_problem(
            trial.hook,
            run,
            outcome="a child of the hook keeps its output open",
            cost="The session waits each time, and what the child prints later is lost.",
            remedy="start the child with >/dev/null 2>&1 &",
            effect="slow",
        )

    return first_problems(snapshot, judge)


@code_rule(
    "warning",
    needs="run",
    bad=example(command="sleep 1", timeout=0.2),
    good=example(timeout=5),
)
def trial_timeout(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook does not finish within its timeout.

    Claude Code ends it and discards its answer, so a guard lets the call through.
    """

    def judge(trial: "Trial", run: "Run") -> Problem | None:
        timeout = run.problem("timeout")
        if not timeout or is_reported(snapshot, trial.hook, "cut-off"):
            return None
        remedy = 'make it quicker, or raise "timeout"'
        return trial_failure(trial.hook, run, outcome=timeout.message, remedy=remedy)

    return first_problems(snapshot, judge, skip_explained=False)


@code_rule(
    "note",
    needs="run",
    bad=example("SessionStart", command="sleep 1.1"),
    good=example("SessionStart"),
)
def trial_slow_hook(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook that the session waits for takes a second or more on a frequent event.

    Any hook that is still running after 20 seconds is also reported, and ended.
    """

    def judge(trial: "Trial", run: "Run") -> Problem | None:
        hook = trial.hook
        if is_async(hook) or run.problem("timeout"):
            return None
        is_frequent = EVENTS[hook.event].is_tool_event or hook.event in _FREQUENT_EVENTS
        if unfinished := run.problem("gave-up"):
            outcome = unfinished.message
        elif is_frequent and trial.ms >= _SLOW_MS:
            outcome = f"the hook takes {trial.ms / 1000:.1f} s"
        else:
            return None
        remedy = 'make it quicker, or set "async": true'
        if can_block(hook):
            remedy = "narrow its matcher, or make it quicker"
        cost = f"The session waits for it on each {hook.event}."
        return trial_problem(hook, run, outcome=outcome, cost=cost, remedy=remedy, effect="slow")

    return first_problems(snapshot, judge, skip_explained=False)
