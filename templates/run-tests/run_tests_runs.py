"""Running as much of a suite as there is time for, and the same without Claude's changes."""

from __future__ import annotations

import time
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

    def failures(self) -> dict[str, str]:
        """As `failures_in` gives them; none if the run passed or did not end."""
        if not self.code:
            return {}
        return failures_in(self.output)


def run_tests(scope: Scope, job: Job[Suite]) -> Run:
    call = scope.call
    if call.flag("whole") or call.text("command"):
        return _run(job, "all", _seconds_left(scope))
    if len(job.changes) > _MOST_FILES_NAMED:
        return _run(job, "all", _usual_limit(scope))
    if not scope.is_after_edit:
        for reach in job.tool.reaches[:-1]:
            if run := _run_if_quick(scope, job, reach):
                return run
    run = _run(job, "nearest", _usual_limit(scope))
    # A crash that names no test may come from our arguments, as when a test reads the command line.
    if run.code and not any(run.failures().values()):
        whole = _run(job, "all", _usual_limit(scope))
        if whole.code is not None:
            return whole
    return run


def _usual_limit(scope: Scope) -> float:
    """Half of the time is kept for the comparison."""
    return min(_LONGEST_SECONDS, _seconds_left(scope) / 2)


def _run_if_quick(scope: Scope, job: Job[Suite], reach: Reach) -> Run | None:
    memory = Memory(scope.call, "pace", job.tool.name, job.folder, reach)
    pace = memory.load()
    if time.time() - pace.get("slow at", 0) < _SLOW_FOR:
        return None
    limit = _LIMITS[reach]
    if pace.get("is quick"):
        limit *= _ALLOWANCE
    run = _run(job, reach, min(limit, _seconds_left(scope) / 3))
    if run.code is None:
        memory.store({"slow at": time.time()})
        return None
    memory.store({"is quick": True})
    return run


def _run(job: Job[Suite], reach: Reach, limit: float) -> Run:
    start = time.monotonic()
    try:
        code, output = job.tool.run(replace(job, limit=limit), reach)
    except TooSlow:
        return Run(code=None, output="", reach=reach, seconds=limit)
    return Run(code, output, reach, seconds=time.monotonic() - start)


def _seconds_left(scope: Scope) -> float:
    """Until shortly before the client ends this hook, after which nobody would hear anything."""
    return max(0.9 * timeout_of(scope.call, "run-tests") - (time.monotonic() - _STARTED), 1)


def run_before(scope: Scope, job: Job[Suite], run: Run) -> Run | None:
    """The same run in a copy of the project without Claude's changes; None if it cannot be had."""
    # The user's own command may reach the real files by a way that we do not see, such as a
    # container.
    if scope.call.is_trial or scope.call.text("command"):
        return None
    texts = _earlier_texts(scope, job)
    if texts is None:
        return None
    try:
        with empty_copy(job.project) as copy:
            copy.fill_whole(job.project.top)
            copy.write(texts)
            limit = min(_baseline_limit(run), _seconds_left(scope))
            before = _run(replace(job, copy=copy), run.reach, limit)
    except (Notice, OSError):
        return None
    if before.code is None:
        return None
    return before


def _earlier_texts(scope: Scope, job: Job[Suite]) -> dict[str, str | None] | None:
    """The changed files without Claude's work, by path; None if they are too many or not known."""
    changes = [change for change in scope.changes if change.project.top == job.project.top]
    if len(changes) > MOST_FILES_COMPARED:
        return None
    texts = {change.path: change.before for change in changes}
    if all(text == read_source(path) for path, text in texts.items()):
        return None
    return texts


def _baseline_limit(run: Run) -> float:
    if run.code is None:
        return run.seconds / 2  # only a clearly quicker run shows that the changes are to blame
    return max(_LEAST_BASELINE_SECONDS, 2 * run.seconds)
