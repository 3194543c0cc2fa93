"""Applying a linter's safe fixes to Claude's lines, and to no others."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from claude_hooks_runtime.checks.findings import Finding
from claude_hooks_runtime.checks.handlers import Handler
from claude_hooks_runtime.checks.linters import Linter
from claude_hooks_runtime.checks.scope import Scope
from claude_hooks_runtime.checks.tools import Job, jobs_for
from claude_hooks_runtime.session.authorship import split_lines
from claude_hooks_runtime.session.change import Change, read_source, write_source
from claude_hooks_runtime.storage import is_utf8
from lint_rules import has_final_fix


def apply_fixes(scope: Scope, job: Job[Linter], found: list[Finding], claudes: list[Finding]) -> list[Change]:
    """Returns the files that it changed.

    A linter fixes a rule in a whole file or not at all. So a rule is left out where one of its findings has to stay.
    """
    if not job.tool.fix:
        return []
    allowed = {(each.path, each.place, each.rule) for each in claudes if _may_fix_now(scope, each)}
    wanted: dict[str, set[str]] = {}
    unwanted: dict[str, set[str]] = {}
    for each in found:
        if each.is_fixable:
            rules = wanted if (each.path, each.place, each.rule) in allowed else unwanted
            rules.setdefault(each.path, set()).add(each.rule)
    groups: dict[frozenset[str], list[Change]] = {}
    for change in job.changes:
        left_out = frozenset(unwanted.get(change.path, ()))
        if wanted.get(change.path, set()) - left_out and change.own_lines and is_utf8(change.path):
            groups.setdefault(left_out, []).append(change)
    fixed = []
    for left_out, changes in groups.items():
        rules_to_fix = {rule for change in changes for rule in wanted[change.path]} - left_out
        texts = [(change, read_source(change.path) or "", change.own_lines) for change in changes]
        for change in changes:
            change.keep_earlier()
        job.tool.fix(replace(job, changes=changes), sorted(rules_to_fix), sorted(left_out))
        fixed += [change for change, text, own in texts if _keep_fix(change, text, own)]
    return fixed


def _may_fix_now(scope: Scope, finding: Finding) -> bool:
    return not finding.is_doubtful and (not scope.is_in_mid_work or has_final_fix(finding))


def _keep_fix(change: Change, text: str, own: frozenset[int]) -> bool:
    """Take a fix back if it has changed a line of someone else's. It may move one, as sorting imports does."""
    fixed = read_source(change.path)
    if fixed is None or fixed == text:
        return False
    others = [line for number, line in enumerate(split_lines(text), 1) if number not in own and line.strip()]
    if Counter(others) - Counter(split_lines(fixed)):
        write_source(change.path, text)
        return False
    return True


def format_again(changes: list[Change], earlier: list[Handler]) -> None:
    """A fix may leave a blank line or a long one behind, after `format` has had its turn."""
    for handler in earlier:
        if handler.template == "format" and not handler.has_option("command") and not handler.has_option("files"):
            from claude_hooks_runtime.checks.formatters import FORMATTERS
            from claude_hooks_runtime.checks.formatting import format_files

            for job in jobs_for(changes, FORMATTERS, [], only_one=True):
                format_files(job)
            return
