"""Running the rules over a snapshot."""

import importlib
from collections.abc import Hashable
from functools import cache
from itertools import islice

from claude_hooks.doctor import rules
from claude_hooks.doctor.problem import MOST_FINDINGS, Problem
from claude_hooks.doctor.registry import CHECKS, RULES
from claude_hooks.doctor.rule import Check, Finding, Rule
from claude_hooks.doctor.silencing import silences
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.errors import EXPECTED_ERRORS, describe_bug


@cache
def all_rules() -> dict[str, Rule]:
    for name in rules.MODULES:
        importlib.import_module(f"{rules.__name__}.{name}")
    return RULES


def diagnose(snapshot: Snapshot) -> list[Finding]:
    """The findings, in the order of the files and their text.

    `snapshot.findings` also has those that are switched off.
    """
    _collect_findings(snapshot)
    snapshot.findings = _without_consequences(snapshot.findings)
    switched_off = snapshot.derived(silences)
    findings = [
        finding
        for finding in snapshot.findings
        if not any(silence.covers(finding) for silence in switched_off)
    ]
    return sorted(findings, key=_position)


def _collect_findings(snapshot: Snapshot) -> None:
    """Findings go into the snapshot one by one, since later rules look at the earlier ones."""
    indexes: dict[Hashable, int] = {}
    for rule, check in _checks(snapshot.on_machine, snapshot.run):
        for problem in _run(snapshot, rule, check):
            key = rule.name, problem.where.file, problem.where.start, problem.message
            if key not in indexes:
                indexes[key] = len(snapshot.findings)
                snapshot.findings.append(Finding(rule, problem))
            elif problem.effect == "blocks-everything":
                # A problem in a script that hooks share is reported once, with its worst effect.
                snapshot.findings[indexes[key]] = Finding(rule, problem)


def _position(finding: Finding) -> tuple[str, int]:
    where = finding.problem.where
    return str(where.file), where.start


@cache
def _checks(on_machine: bool, run: bool) -> list[tuple[Rule, Check]]:
    all_rules()
    can_run = {"files": True, "machine": on_machine, "run": run}
    return [(rule, check) for rule, check in CHECKS if can_run[check.needs]]


def _run(snapshot: Snapshot, rule: Rule, check: Check) -> list[Problem]:
    """A bug in one rule must not hide what the others find."""
    problems: list[Problem] = []
    try:
        for problem in islice(check.find(snapshot), MOST_FINDINGS):
            if check.needs == "run":
                problem = problem._replace(is_from_trial=True)
            problems.append(problem)
    except EXPECTED_ERRORS:
        raise
    except Exception as error:
        snapshot.failed_rules[rule.name] = describe_bug(error)
    if len(problems) == MOST_FINDINGS:
        last = problems[-1]
        cost = f"{last.cost} This rule stops at {MOST_FINDINGS:,} findings."
        problems[-1] = last._replace(cost=cost)
    return problems


def _without_consequences(findings: list[Finding]) -> list[Finding]:
    explained = {problem.where for _, problem in findings if problem.is_root_cause}
    if not explained:
        return findings
    return [
        finding
        for finding in findings
        if finding.problem.is_root_cause or finding.problem.where not in explained
    ]


def describe_failures(snapshot: Snapshot) -> list[str]:
    """A line for each bug, since one in shared code makes many rules fail."""
    rules_by_bug: dict[str, list[str]] = {}
    for name, bug in snapshot.failed_rules.items():
        rules_by_bug.setdefault(bug, []).append(name)
    lines = []
    for bug, (first, *others) in rules_by_bug.items():
        more = f" and {len(others)} more" if others else ""
        lines.append(f"the rule {first}{more} did not finish: {bug}")
    return lines
