"""Applying a linter's safe fixes to Claude's lines, and to no others."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import replace
from typing import NamedTuple

from claude_hooks_runtime.checks.findings import Finding
from claude_hooks_runtime.checks.handlers import Handler
from claude_hooks_runtime.checks.linters import Linter
from claude_hooks_runtime.checks.scope import Scope
from claude_hooks_runtime.checks.tools import Job, jobs_for
from claude_hooks_runtime.session.authorship import split_lines
from claude_hooks_runtime.session.change import Change, read_source, write_source
from claude_hooks_runtime.storage import is_utf8
from lint_rules import has_final_fix


class _Rules:
    """The rules of the fixable findings in one file. A rule can be in both sets."""

    def __init__(self) -> None:
        self.wanted: set[str] = set()
        self.unwanted: set[str] = set()
        """Those with a finding that has to stay."""


class _BeforeFix(NamedTuple):
    change: Change
    text: str
    own_lines: frozenset[int]


def apply_fixes(
    scope: Scope, job: Job[Linter], findings: list[Finding], new_findings: list[Finding]
) -> list[Change]:
    """Fix those of the findings that are new. Returns the files that it changed.

    A linter fixes a rule in a whole file or not at all. So a rule is left out where one of its
    findings has to stay.
    """
    if not job.tool.fix:
        return []
    rules = _rules_by_file(scope, findings, new_findings)
    fixed = []
    for unwanted, changes in _by_unwanted_rules(job.changes, rules).items():
        wanted: set[str] = set()
        snapshots = []
        for change in changes:
            wanted |= rules[change.path].wanted - unwanted
            snapshots.append(_BeforeFix(change, read_source(change.path) or "", change.own_lines))
            change.keep_earlier()
        job.tool.fix(replace(job, changes=changes), sorted(wanted), sorted(unwanted))
        fixed += [before.change for before in snapshots if _keep_fix(before)]
    return fixed


def _rules_by_file(
    scope: Scope, findings: list[Finding], new_findings: list[Finding]
) -> defaultdict[str, _Rules]:
    allowed = {_identity(finding) for finding in new_findings if _may_fix_now(scope, finding)}
    rules: defaultdict[str, _Rules] = defaultdict(_Rules)
    for finding in findings:
        if not finding.is_fixable:
            continue
        if _identity(finding) in allowed:
            rules[finding.path].wanted.add(finding.rule)
        else:
            rules[finding.path].unwanted.add(finding.rule)
    return rules


def _by_unwanted_rules(
    changes: list[Change], rules: defaultdict[str, _Rules]
) -> dict[frozenset[str], list[Change]]:
    """The files that have something to fix, in groups that can share a run of the linter."""
    groups: dict[frozenset[str], list[Change]] = {}
    for change in changes:
        unwanted = frozenset(rules[change.path].unwanted)
        to_fix = rules[change.path].wanted - unwanted
        if to_fix and change.own_lines and is_utf8(change.path):
            groups.setdefault(unwanted, []).append(change)
    return groups


def _identity(finding: Finding) -> tuple[str, str, str]:
    return finding.path, finding.place, finding.rule


def _may_fix_now(scope: Scope, finding: Finding) -> bool:
    if finding.is_doubtful:
        return False
    return not scope.is_in_mid_work or has_final_fix(finding)


def _keep_fix(before: _BeforeFix) -> bool:
    """Whether the file has a fix that stays.

    A fix is taken back if it has changed a line of someone else's. It may move one, as sorting
    imports does.
    """
    fixed = read_source(before.change.path)
    if fixed is None or fixed == before.text:
        return False
    numbered = enumerate(split_lines(before.text), 1)
    others = [line for number, line in numbered if number not in before.own_lines and line.strip()]
    if Counter(others) - Counter(split_lines(fixed)):
        write_source(before.change.path, before.text)
        return False
    return True


def format_again(changes: list[Change], earlier: list[Handler]) -> None:
    """A fix may leave a blank line or a long one behind, after `format` has had its turn."""
    if not any(map(_is_default_format, earlier)):
        return
    from claude_hooks_runtime.checks.formatters import FORMATTERS
    from claude_hooks_runtime.checks.formatting import format_files

    for job in jobs_for(changes, FORMATTERS, notices=[], only_one=True):
        format_files(job)


def _is_default_format(handler: Handler) -> bool:
    if handler.template != "format":
        return False
    return not handler.has_option("command") and not handler.has_option("files")
