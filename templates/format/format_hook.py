"""Format what Claude wrote. The client itself tells Claude that a file has changed."""

from __future__ import annotations

from claude_hooks_runtime.checks.custom_command import run_custom_command, with_file
from claude_hooks_runtime.checks.formatters import FORMATTERS
from claude_hooks_runtime.checks.formatting import format_files, has_conflict, would_be_damaged
from claude_hooks_runtime.checks.scope import Scope
from claude_hooks_runtime.checks.tools import jobs_for
from claude_hooks_runtime.checks.turns import holding, turn
from claude_hooks_runtime.hook import Answer, Call, Notice
from claude_hooks_runtime.programs import failure
from claude_hooks_runtime.session.change import Change


def respond(call: Call) -> Answer | None:
    if call.is_trial:
        return None
    with turn(call, "format"):
        scope = Scope(call)
        changes = [change for change in scope.existing_files() if change.own_lines]
        with holding(call, [change.path for change in changes]):
            if call.text("command"):
                _with_custom_command(scope, changes)
            else:
                _with_formatters(scope, changes)
    return scope.quiet()


def _with_formatters(scope: Scope, changes: list[Change]) -> None:
    changes = [change for change in changes if not would_be_damaged(change.path)]
    for job in jobs_for(changes, FORMATTERS, scope.notices, only_one=True):
        if not scope.defers(job.tool.name, job.folder):
            with scope.timing(job.tool.name, job.folder):
                scope.notices += format_files(job)


def _with_custom_command(scope: Scope, changes: list[Change]) -> None:
    command = scope.call.text("command")
    for change in changes:
        if has_conflict(change.path) or scope.defers(command, change.project.root):
            continue
        change.keep_earlier()
        try:
            with scope.timing(command, change.project.root):
                code, output = run_custom_command(change.project, with_file(command), [change.path])
            if code:
                raise failure("The command", output)
        except Notice as notice:
            scope.notices.append(str(notice))
