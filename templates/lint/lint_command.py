"""Linting with a command of the user's own, whose output is only text to us."""

from __future__ import annotations

import os

from claude_hooks_runtime.checks.failures import failures_in
from claude_hooks_runtime.checks.scope import Scope
from claude_hooks_runtime.checks.tools import run_own_command, with_file
from claude_hooks_runtime.hook import Answer, Notice
from claude_hooks_runtime.project import Project
from claude_hooks_runtime.session.change import Change, read_source, write_source
from claude_hooks_runtime.wording import trim

_HEADLINE = "The linter found problems. Fix those that come from your changes, and leave the others."


def lint_with_own_command(scope: Scope, changes: list[Change]) -> Answer:
    command = scope.call.text("command")
    reports = []
    # The command may rewrite the file, so it gets none that could be the user's.
    for change in (change for change in changes if change.is_certain):
        if scope.defers(command, change.project.root):
            continue
        try:
            with scope.timing(command, change.project.root):
                code, output = _run(scope, command, change)
        except Notice as notice:
            scope.notices.append(str(notice))
            continue
        memory = scope.memory("told", change.path)
        told, failures = memory.load(), failures_in(output) if code else {}
        memory.store(failures)
        if failures.keys() - told.keys():
            reports.append(f"{change.path} (exit code {code}):\n{output}")
    if not reports:
        return scope.quiet()
    report = trim("\n".join(reports).replace(Project(scope.call).root + os.sep, ""))
    return scope.send_back(f"{_HEADLINE}\n{report}")


def _run(scope: Scope, command: str, change: Change) -> tuple[int, str]:
    before = read_source(change.path) or ""
    result = run_own_command(change.project, with_file(command), [change.path])
    if scope.call.is_trial and read_source(change.path) != before:  # the command fixes, and a trial changes nothing
        write_source(change.path, before)
    return result
