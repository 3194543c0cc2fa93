"""Linting with a command of the user's own, whose output is only text to us."""

from __future__ import annotations

from claude_hooks_runtime.checks.custom_command import run_custom_command, with_file
from claude_hooks_runtime.checks.failures import failures_in
from claude_hooks_runtime.checks.reporting import shortened
from claude_hooks_runtime.checks.scope import Scope
from claude_hooks_runtime.hook import Answer, Notice
from claude_hooks_runtime.session.change import Change, read_source, write_source

_HEADLINE = (
    "The linter found problems. Fix those that come from your changes, and leave the others."
)


def lint_with_custom_command(scope: Scope, changes: list[Change]) -> Answer:
    command = scope.call.text("command")
    reports = []
    for change in changes:
        # The command may rewrite the file, so it gets none that could be the user's.
        if not change.is_certain or scope.defers(command, change.project.root):
            continue
        try:
            with scope.timing(command, change.project.root):
                code, output = _run(scope, command, change)
        except Notice as notice:
            scope.notices.append(str(notice))
            continue
        failures = failures_in(output) if code else {}
        memory = scope.memory("told", change.path)
        told = memory.load()
        memory.store(failures)
        if failures.keys() - told.keys():
            reports.append(f"{change.path} (exit code {code}):\n{output}")
    if not reports:
        return scope.quiet()
    report = shortened(scope, "\n".join(reports))
    return scope.send_back(f"{_HEADLINE}\n{report}")


def _run(scope: Scope, command: str, change: Change) -> tuple[int, str]:
    before = read_source(change.path) or ""
    result = run_custom_command(change.project, with_file(command), [change.path])
    # The command may fix the file, but a trial changes nothing.
    if scope.call.is_trial and read_source(change.path) != before:
        write_source(change.path, before)
    return result
