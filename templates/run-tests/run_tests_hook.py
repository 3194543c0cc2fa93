"""Run the tests of what Claude changed, and tell Claude of the failures that are new."""

from __future__ import annotations

from claude_hooks_runtime.checks.custom_command import run_custom_command
from claude_hooks_runtime.checks.failures import errors_in
from claude_hooks_runtime.checks.related_tests import Reach
from claude_hooks_runtime.checks.scope import MOST_FILES_COMPARED, Scope
from claude_hooks_runtime.checks.suites import Suite, is_source, suites_for
from claude_hooks_runtime.checks.toolchain import Program
from claude_hooks_runtime.checks.tools import Job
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
    # Tests only read, and may take minutes in the background. So they wait for a writer, but hold
    # up none.
    with holding(call, [change.path for change in changes]):
        pass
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
    """Whether a program most likely printed it or left it behind, as with `pytest > out.txt`."""
    if is_source(change.path) or not change.writes:
        return False
    if not change.is_certain:
        return True
    return change.is_only_by_programs and not change.origin and not change.is_tracked


def _jobs(scope: Scope, changes: list[Change]) -> list[Job[Suite]]:
    if command := scope.call.text("command"):
        return _custom_jobs(command, changes)
    if scope.is_after_edit:
        changes = [change for change in changes if is_source(change.path)]
    return suites_for(changes, scope.notices)


def _custom_jobs(command: str, changes: list[Change]) -> list[Job[Suite]]:
    """A run of the user's command in each checkout that has changed."""
    suite = Suite(name=command, command=command, suffixes=(), run=_run_custom)
    program = Program(name=command, command=[], variables={}, is_installed_here=True)
    jobs: dict[str, Job[Suite]] = {}
    for change in changes:
        root = change.project.root
        job = jobs.setdefault(root, Job(suite, change.project, program, root))
        job.changes.append(change)
    return list(jobs.values())


def _run_custom(job: Job[Suite], reach: Reach) -> tuple[int, str]:
    command = job.tool.command
    files = job.files if "{file" in command else []
    return run_custom_command(job.project, command, files, CI="1")


def _report(scope: Scope, job: Job[Suite], run: Run) -> str:
    """What Claude is told. Failures that are old, or that it knows of, go to the user alone."""
    if run.code is None:
        return _report_no_end(scope, job, run)
    failures = run.failures()
    memory = scope.memory("failures", job.tool.name, job.folder)
    told = set(memory.load())
    memory.store(failures)
    if not failures:
        return ""
    earlier = _failures_before(scope, job, run)
    # What Claude was told counts only where there is no comparison, since the code may have been
    # sound in between.
    old_keys = told if earlier is None else earlier
    old_names = [name for key, name in failures.items() if key in old_keys]
    if len(old_names) == len(failures):
        scope.notices.append(_notice_of_old_failures(run, old_names))
        return ""
    return _report_new_failures(job, run, old_names, is_compared=earlier is not None)


def _notice_of_old_failures(run: Run, names: list[str]) -> str:
    details = listing(names) if all(names) else trim(run.output, 1000)
    return f"tests fail as they did before Claude's latest changes: {details}"


def _report_new_failures(job: Job[Suite], run: Run, old_names: list[str], is_compared: bool) -> str:
    changes = job.changes[:MOST_FILES_COMPARED]
    is_sure = is_compared and not any(change.is_doubtful for change in changes)
    lines = [_NEW if is_sure else _UNKNOWN]
    if any(old_names):
        lines.append(f"These failed before as well, so leave them: {listing(old_names)}")
    return "\n".join([*lines, f"In {job.folder} (exit code {run.code}):", run.output])


def _failures_before(scope: Scope, job: Job[Suite], run: Run) -> set[str] | None:
    """The keys of the failures without Claude's changes; None if they cannot be known."""
    before = run_before(scope, job, run)
    if before is None:
        return None
    earlier = set(before.failures())
    # If the same tests fail with other errors, the copy may lack something. That must not excuse a
    # real failure.
    if run.failures().keys() <= earlier and errors_in(run.output) - errors_in(before.output):
        return None
    return earlier


def _report_no_end(scope: Scope, job: Job[Suite], run: Run) -> str:
    if before := run_before(scope, job, run):
        return (
            f"The tests in {job.folder} did not end within {run.seconds:.0f} s. "
            f"Without your changes they take {before.seconds:.0f} s. "
            "Look for an endless loop, or for something that waits."
        )
    raise Notice(
        f"the tests in {job.folder} did not end in time. "
        "With --set whole=true they get the hook's timeout."
    )
