"""Lint what Claude wrote, and tell Claude what remains after the safe fixes."""

from __future__ import annotations

from claude_hooks_runtime.checks.findings import Blame, Finding, answer_on_stop, as_text
from claude_hooks_runtime.checks.handlers import Handler
from claude_hooks_runtime.checks.linters import LINTERS, Linter
from claude_hooks_runtime.checks.scope import Scope
from claude_hooks_runtime.checks.tools import Job, jobs_for
from claude_hooks_runtime.checks.turns import holding, turn
from claude_hooks_runtime.hook import Answer, Call, Notice
from claude_hooks_runtime.project import SCRIPT_SUFFIXES
from claude_hooks_runtime.session.change import Change
from lint_command import lint_with_own_command
from lint_fixes import apply_fixes, format_again
from lint_rules import is_normal_in_mid_work


def respond(call: Call) -> Answer | None:
    with turn(call, "lint") as earlier:
        scope = Scope(call)
        changes = [change for change in scope.existing_files() if not change.is_only_moved]
        if not changes:
            return scope.quiet()
        with holding(call, [change.path for change in changes]):
            if call.text("command"):
                return lint_with_own_command(scope, changes)
            findings = _lint(scope, changes, earlier)
    if scope.is_after_edit or (scope.is_in_mid_work and not call.is_sent_back):
        return _answer_in_mid_work(scope, findings)
    if scope.is_in_mid_work:
        findings = [found for found in findings if not is_normal_in_mid_work(found)]
    return answer_on_stop(scope, findings, "The linter found problems. Deal with them before you finish.")


def _lint(scope: Scope, changes: list[Change], earlier: list[Handler]) -> list[Finding]:
    jobs = jobs_for(changes, LINTERS, scope.notices)
    if not jobs and not scope.notices and changes[0].path.endswith(SCRIPT_SUFFIXES):
        scope.notices.append("JavaScript and TypeScript files are skipped: no eslint, oxlint or biome is configured.")
    findings = []
    for job in jobs:
        if scope.defers(job.tool.name, job.folder):
            continue
        try:
            with scope.timing(job.tool.name, job.folder):
                for batch in job.in_batches():
                    findings += _check_and_fix(scope, batch, earlier)
        except Notice as notice:
            scope.notices.append(str(notice))
    return list(dict.fromkeys(findings))


def _check_and_fix(scope: Scope, job: Job[Linter], earlier: list[Handler]) -> list[Finding]:
    blame = Blame(scope, job)
    found = job.tool.check(job)
    claudes = blame.claudes(found)
    if scope.call.flag("fix") and not scope.call.is_trial:
        fixed = apply_fixes(scope, job, found, claudes)
        if fixed:
            format_again(fixed, earlier)
            claudes = blame.claudes(job.tool.check(job))
    return claudes


def _answer_in_mid_work(scope: Scope, findings: list[Finding]) -> Answer:
    problems = [found for found in findings if not is_normal_in_mid_work(found)]
    unfinished = [] if scope.is_checked_on_stop else [found for found in findings if is_normal_in_mid_work(found)]
    reminder = f"These are normal while a change is under way:\n{as_text(scope, unfinished)}" if unfinished else ""
    if problems:
        return scope.send_back(f"The linter found problems.\n{as_text(scope, problems)}\n{reminder}".strip())
    if reminder:
        return scope.call.tell_claude(f"lint: {reminder}") | scope.quiet()
    return scope.quiet()
