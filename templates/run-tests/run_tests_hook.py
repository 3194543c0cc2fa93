"""Run the tests of what Claude changed, and tell Claude of the failures that are new."""

from __future__ import annotations

from claude_hooks_runtime.checks.failures import errors_in, failures_in
from claude_hooks_runtime.checks.related_tests import Reach
from claude_hooks_runtime.checks.scope import MOST_FILES_COMPARED, Scope
from claude_hooks_runtime.checks.suites import Suite, is_source, suites_for
from claude_hooks_runtime.checks.toolchain import Program
from claude_hooks_runtime.checks.tools import Job, run_own_command
from claude_hooks_runtime.checks.turns import holding, turn
from claude_hooks_runtime.hook import Answer, Call, Notice
from claude_hooks_runtime.session.change import Change
from claude_hooks_runtime.wording import listing, trim
from run_tests_runs import Run, run_before, run_tests

_NEW = "Tests fail after your changes. Fix the cause, or say why you cannot."
_UNKNOWN = (
    "Tests fail. They may have failed before this turn, too. "
    "Fix what comes from your changes; for the rest, just tell the user."
)


def respond(call: Call) -> Answer | None:
    with turn(call, "run-tests"):
        scope = Scope(call)
    changes = [change for change in scope.changes if not _is_output(change)]
    with holding(call, [change.path for change in changes]):
        pass  # Tests only read, and may take minutes in the background: they wait for a writer but hold up none.
    reports = []
    for job in _jobs(scope, changes):
        if scope.defers(job.tool.name, job.folder):
            continue
        try:
            with scope.timing(job.tool.name, job.folder):
                reports.append(_report(scope, job, run_tests(scope, job)))
        except Notice as notice:
            scope.notices.append(str(notice))
    if any(reports):
        return scope.send_back(trim("\n\n".join(filter(None, reports))))
    return scope.quiet()


def _is_output(change: Change) -> bool:
    """Whether it is most likely what a program printed or left behind, as with `pytest > out.txt`."""
    if is_source(change.path) or not change.writes:
        return False
    if not change.is_certain:
        return True
    is_from_program = all(write.kind in ("other", "meanwhile") for write in change.writes)
    return is_from_program and not change.origin and not change.is_tracked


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


def _own_command(job: Job[Suite], reach: Reach) -> tuple[int, str]:
    command = job.tool.command
    return run_own_command(job.project, command, job.files if "{file" in command else [], CI="1")


def _report(scope: Scope, job: Job[Suite], run: Run) -> str:
    """What Claude is told. Failures that were there before, or that it knows of, go to the user alone."""
    if run.code is None:
        return _report_no_end(scope, job, run)
    failures = failures_in(run.output) if run.code else {}
    memory = scope.memory("failures", job.tool.name, job.folder)
    told = set(memory.load())
    memory.store(failures)
    if not failures:
        return ""
    earlier = _failures_before(scope, job, run)
    # What Claude was told counts only where there is no comparison, since the code may have been sound in between.
    old = [name for key, name in failures.items() if key in (told if earlier is None else earlier)]
    if len(old) == len(failures):
        what = listing(old) if all(old) else trim(run.output, 1000)
        scope.notices.append(f"tests fail as they did before Claude's latest changes: {what}")
        return ""
    is_doubtful = earlier is None or any(change.is_doubtful for change in job.changes[:MOST_FILES_COMPARED])
    lines = [_UNKNOWN if is_doubtful else _NEW]
    if any(old):
        lines.append(f"These failed before as well, so leave them: {listing(old)}")
    return "\n".join([*lines, f"In {job.folder} (exit code {run.code}):", run.output])


def _failures_before(scope: Scope, job: Job[Suite], run: Run) -> set[str] | None:
    before = run_before(scope, job, run)
    if before is None:
        return None
    earlier = set(failures_in(before.output)) if before.code else set()
    # If the same tests fail with other errors, the copy may lack something. That must not excuse a real failure.
    if failures_in(run.output).keys() <= earlier and errors_in(run.output) - errors_in(before.output):
        return None
    return earlier


def _report_no_end(scope: Scope, job: Job[Suite], run: Run) -> str:
    if before := run_before(scope, job, run):
        return (
            f"The tests in {job.folder} did not end within {run.seconds:.0f} s. Without your changes they take "
            f"{before.seconds:.0f} s. Look for an endless loop, or for something that waits."
        )
    raise Notice(f"the tests in {job.folder} did not end in time. With --set whole=true they get the hook's timeout.")
