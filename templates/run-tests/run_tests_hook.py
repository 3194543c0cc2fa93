"""Run the tests of what Claude changed, and tell Claude of the failures that are new."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from claude_hooks_runtime.checks.copies import empty_copy
from claude_hooks_runtime.checks.failures import errors_in, failures_in
from claude_hooks_runtime.checks.scope import MOST_FILES_COMPARED, Scope
from claude_hooks_runtime.checks.suites import Suite, is_source, suites_for
from claude_hooks_runtime.checks.toolchain import Program
from claude_hooks_runtime.checks.tools import Job, run_own_command
from claude_hooks_runtime.checks.turns import holding, turn
from claude_hooks_runtime.hook import Answer, Call, Notice
from claude_hooks_runtime.memory import Memory
from claude_hooks_runtime.programs import TooSlow
from claude_hooks_runtime.session.change import Change
from claude_hooks_runtime.wording import listing, trim

_QUICK_SECONDS = 5
# A suite that was slow only because its build was cold gets another chance after this many seconds.
_SLOW_FOR = 24 * 3600
_MOST_FILES_NAMED = 200
_LEAST_BASELINE_SECONDS = 30

_NEW = "Tests fail after your changes. Fix the cause, or say why you cannot."
_UNKNOWN = (
    "Tests fail. They may have failed before this turn, too. "
    "Fix what comes from your changes; for the rest, just tell the user."
)


class Run(NamedTuple):
    code: int
    output: str
    is_whole: bool
    seconds: float


def respond(call: Call) -> Answer | None:
    with turn(call, "run-tests"):
        scope = Scope(call)
    # A file that only appeared while a command ran is most often its output.
    changes = [change for change in scope.changes if change.is_certain or is_source(change.path)]
    with holding(call, [change.path for change in changes]):
        pass  # Tests only read, and may take minutes in the background: they wait for a writer but hold up none.
    reports = []
    for job in _jobs(scope, changes):
        if scope.defers(job.tool.name, job.folder):
            continue
        try:
            with scope.timing(job.tool.name, job.folder):
                reports.append(_report(scope, job, _run(scope, job)))
        except Notice as notice:
            scope.notices.append(str(notice))
    if any(reports):
        return scope.send_back(trim("\n\n".join(filter(None, reports))))
    return scope.quiet()


def _jobs(scope: Scope, changes: list[Change]) -> list[Job[Suite]]:
    command = scope.call.text("command")
    if not command:
        if scope.is_after_edit:
            changes = [change for change in changes if is_source(change.path)]
        return suites_for(changes, scope.notices)
    suite = Suite(command, command, (), run=_own_command)
    jobs: dict[str, Job[Suite]] = {}
    for change in changes:
        root = change.project.root
        job = jobs.setdefault(root, Job(suite, change.project, Program(command, [], {}, True), root))
        job.changes.append(change)
    return list(jobs.values())


def _own_command(job: Job[Suite], whole: bool) -> tuple[int, str]:
    command = job.tool.command
    return run_own_command(job.project, command, job.files if "{file" in command else [], CI="1")


def _run(scope: Scope, job: Job[Suite]) -> Run:
    """The whole suite where it is asked for or quick, and otherwise the related tests."""
    call = scope.call
    if call.flag("whole") or call.text("command") or len(job.changes) > _MOST_FILES_NAMED:
        return _timed(job, whole=True)
    slow_since = Memory(call, "slow suite", job.tool.name, job.folder)
    if not scope.is_after_edit and time.time() - float(slow_since.recall() or 0) > _SLOW_FOR:
        with suppress(TooSlow):
            return _timed(replace(job, limit=_QUICK_SECONDS), whole=True)
        slow_since.keep(str(time.time()))
    return _timed(job, whole=False)


def _timed(job: Job[Suite], whole: bool) -> Run:
    start = time.monotonic()
    code, output = job.tool.run(job, whole)
    return Run(code, output, whole, time.monotonic() - start)


def _report(scope: Scope, job: Job[Suite], run: Run) -> str:
    """What Claude is told. Failures that it knows of, or that were there before, go to the user alone."""
    failures = failures_in(run.output) if run.code else {}
    memory = scope.memory("failures", job.tool.name, job.folder)
    known = set(memory.load())
    memory.store(failures)
    if not failures:
        return ""
    before = _output_before(scope, job, run) if failures.keys() - known else ""
    if before and failures.keys() <= known | failures_in(before).keys() and errors_in(run.output) - errors_in(before):
        # The same tests fail, with other errors. The copy may lack something, and must not excuse a real failure.
        before = None
    if before:
        known.update(failures_in(before))
    old = [name for key, name in failures.items() if key in known]
    if len(old) == len(failures):
        what = listing(old) if all(old) else trim(run.output, 1000)
        scope.notices.append(f"tests fail as they did before Claude's latest changes: {what}")
        return ""
    is_doubtful = before is None or any(change.is_doubtful for change in job.changes[:_MOST_FILES_NAMED])
    lines = [_UNKNOWN if is_doubtful else _NEW]
    if any(old):
        lines.append(f"These failed before as well, so leave them: {listing(old)}")
    return "\n".join([*lines, f"In {job.folder} (exit code {run.code}):", run.output])


def _output_before(scope: Scope, job: Job[Suite], run: Run) -> str | None:
    """The same run in a copy of the project without Claude's changes: empty if it passes, None if it cannot be had."""
    changes = [change for change in scope.changes if change.project.top == job.project.top]
    # The user's own command may reach the real files by a way that we do not see, such as a container.
    if scope.call.is_trial or scope.call.text("command") or len(changes) > MOST_FILES_COMPARED:
        return None
    limit = max(_LEAST_BASELINE_SECONDS, 2 * run.seconds)
    try:
        with empty_copy(job.project) as copy:
            copy.fill_whole(job.project.top)
            copy.write({change.path: change.before for change in changes})
            code, output = job.tool.run(replace(job, copy=copy, limit=limit), run.is_whole)
    except (Notice, OSError, TooSlow):
        return None
    return output if code else ""
