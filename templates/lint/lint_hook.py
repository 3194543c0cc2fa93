"""Lint what Claude wrote, and tell Claude what remains after the safe fixes."""

from __future__ import annotations

from claude_hooks_runtime.checks.blame import Blame
from claude_hooks_runtime.checks.findings import Finding
from claude_hooks_runtime.checks.handlers import Handler
from claude_hooks_runtime.checks.linters import LINTERS, Linter
from claude_hooks_runtime.checks.reporting import answer_on_stop, as_text
from claude_hooks_runtime.checks.scope import Scope
from claude_hooks_runtime.checks.tools import Job, jobs_for
from claude_hooks_runtime.checks.turns import holding, turn
from claude_hooks_runtime.hook import Answer, Call, Notice
from claude_hooks_runtime.project import SCRIPT_SUFFIXES
from claude_hooks_runtime.session.change import Change
from lint_command import lint_with_custom_command
from lint_fixes import apply_fixes, format_again
from lint_rules import is_normal_in_mid_work

_HEADLINE_ON_STOP = "The linter found problems. Deal with them before you finish."
_NO_SCRIPT_LINTER = (
    "JavaScript and TypeScript files are skipped: no eslint, oxlint or biome is configured."
)


def respond(call: Call) -> Answer | None:
    with turn(call, "lint") as earlier:
        scope = Scope(call)
        changes = [change for change in scope.existing_files() if not change.is_only_moved]
        if not changes:
            return scope.quiet()
        with holding(call, [change.path for change in changes]):
            if call.text("command"):
                return lint_with_custom_command(scope, changes)
            findings = _lint(scope, changes, earlier)
    return _answer(scope, findings)


def _lint(scope: Scope, changes: list[Change], earlier: list[Handler]) -> list[Finding]:
    jobs = jobs_for(changes, LINTERS, scope.notices)
    if not jobs and not scope.notices and changes[0].path.endswith(SCRIPT_SUFFIXES):
        scope.notices.append(_NO_SCRIPT_LINTER)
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
    """The new findings that remain after the fixes."""
    blame = Blame(scope, job)
    findings = job.tool.check(job)
    new_findings = blame.new_findings(findings)
    if not scope.call.flag("fix") or scope.call.is_trial:
        return new_findings
    fixed = apply_fixes(scope, job, findings, new_findings)
    if not fixed:
        return new_findings
    format_again(fixed, earlier)
    return blame.new_findings(job.tool.check(job))


def _answer(scope: Scope, findings: list[Finding]) -> Answer:
    if not scope.is_in_mid_work:
        return answer_on_stop(scope, findings, _HEADLINE_ON_STOP)
    problems = [finding for finding in findings if not is_normal_in_mid_work(finding)]
    if scope.call.is_sent_back and not scope.is_after_edit:
        return answer_on_stop(scope, problems, _HEADLINE_ON_STOP)
    reminder = _reminder(scope, findings)
    if problems:
        report = f"The linter found problems.\n{as_text(scope, problems)}\n{reminder}"
        return scope.send_back(report.strip())
    if reminder:
        return scope.call.tell_claude(f"lint: {reminder}") | scope.quiet()
    return scope.quiet()


def _reminder(scope: Scope, findings: list[Finding]) -> str:
    """Of what is still unfinished, unless the check at the end of the turn will tell."""
    if scope.is_checked_on_stop:
        return ""
    unfinished = [finding for finding in findings if is_normal_in_mid_work(finding)]
    if not unfinished:
        return ""
    return f"These are normal while a change is under way:\n{as_text(scope, unfinished)}"
