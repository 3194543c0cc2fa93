"""Running as much of a suite as there is time for, and the same again without Claude's changes."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from claude_hooks_runtime.checks.copies import empty_copy
from claude_hooks_runtime.checks.failures import failures_in
from claude_hooks_runtime.checks.handlers import timeout_of
from claude_hooks_runtime.checks.related_tests import Reach
from claude_hooks_runtime.checks.scope import MOST_FILES_COMPARED, Scope
from claude_hooks_runtime.checks.suites import Suite
from claude_hooks_runtime.checks.tools import Job
from claude_hooks_runtime.hook import Notice
from claude_hooks_runtime.memory import Memory
from claude_hooks_runtime.programs import TooSlow
from claude_hooks_runtime.session.change import read_source

# The seconds that a wider run may take before it gives way to a narrower one.
_LIMITS: dict[Reach, float] = {"all": 5, "importers": 15}
# A suite that has been quick gets more time, since failures and a busy machine slow it down.
_ALLOWANCE = 3
_LONGEST_SECONDS = 120
# A suite that was slow only because its build was cold gets another chance after this many seconds.
_SLOW_FOR = 24 * 3600
_MOST_FILES_NAMED = 200
_LEAST_BASELINE_SECONDS = 30
_STARTED = time.monotonic()


class Run(NamedTuple):
    code: int | None
    """None if it did not end in time."""
    output: str
    reach: Reach
    seconds: float


def run_tests(scope: Scope, job: Job[Suite]) -> Run:
    call = scope.call
    if call.flag("whole") or call.text("command"):
        return _run(job, "all", _seconds_left(scope))
    # Half of the time is kept for the comparison.
    limit = min(_LONGEST_SECONDS, _seconds_left(scope) / 2)
    if len(job.changes) > _MOST_FILES_NAMED:
        return _run(job, "all", limit)
    for reach in () if scope.is_after_edit else job.tool.reaches[:-1]:
        if run := _run_if_quick(scope, job, reach):
            return run
    run = _run(job, "nearest", min(limit, _seconds_left(scope) / 2))
    # A crash that names no test may come from our arguments, as when a test reads the command line.
    if run.code and not any(failures_in(run.output).values()):
        whole = _run(job, "all", min(limit, _seconds_left(scope) / 2))
        return run if whole.code is None else whole
    return run


def _run_if_quick(scope: Scope, job: Job[Suite], reach: Reach) -> Run | None:
    memory = Memory(scope.call, "pace", job.tool.name, job.folder, reach)
    pace = memory.load()
    if time.time() - pace.get("slow at", 0) < _SLOW_FOR:
        return None
    limit = _LIMITS[reach] * (_ALLOWANCE if pace.get("is quick") else 1)
    run = _run(job, reach, min(limit, _seconds_left(scope) / 3))
    if run.code is None:
        memory.store({"slow at": time.time()})
        return None
    memory.store({"is quick": True})
    return run


def _run(job: Job[Suite], reach: Reach, limit: float) -> Run:
    start = time.monotonic()
    with suppress(TooSlow):
        code, output = job.tool.run(replace(job, limit=limit), reach)
        return Run(code, output, reach, time.monotonic() - start)
    return Run(None, "", reach, limit)


def _seconds_left(scope: Scope) -> float:
    """Until shortly before the client ends this hook, after which nobody would hear anything."""
    return max(0.9 * timeout_of(scope.call, "run-tests") - (time.monotonic() - _STARTED), 1)


def run_before(scope: Scope, job: Job[Suite], run: Run) -> Run | None:
    """The same run in a copy of the project without Claude's changes; None if it cannot be had."""
    changes = [change for change in scope.changes if change.project.top == job.project.top]
    # The user's own command may reach the real files by a way that we do not see, such as a container.
    if scope.call.is_trial or scope.call.text("command") or len(changes) > MOST_FILES_COMPARED:
        return None
    texts = {change.path: change.before for change in changes}
    if all(text == read_source(path) for path, text in texts.items()):  # so the earlier texts are not known
        return None
    limit = run.seconds / 2 if run.code is None else max(_LEAST_BASELINE_SECONDS, 2 * run.seconds)
    try:
        with empty_copy(job.project) as copy:
            copy.fill_whole(job.project.top)
            copy.write(texts)
            before = _run(replace(job, copy=copy), run.reach, min(limit, _seconds_left(scope)))
    except (Notice, OSError):
        return None
    return None if before.code is None else before
