"""Permission rules"""

import re
from collections.abc import Iterator
from typing import Any

from claude_hooks.doctor.problem import Fix, Problem, at
from claude_hooks.doctor.registry import rule
from claude_hooks.doctor.rules.examples import SETTINGS
from claude_hooks.doctor.rules.settings.losses import violation_problem, violations_of
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import lookup
from claude_hooks.jsontext.edits import Put
from claude_hooks.permissions.dead_rules import Defect, defect_of, is_leftover
from claude_hooks.permissions.rules import Rule, rules_in
from claude_hooks.settings.permissions import split_rule, why_rejected
from claude_hooks.spec import tools

_COSTS = {
    "allow": "The rule allows nothing, so Claude Code still asks.",
    "ask": "The rule never makes Claude Code ask.",
    "deny": "The rule denies nothing.",
}
_LONGEST_FOLDER = 500
"""In characters. It bounds the work for a rule with very many slashes."""


def _denying(*rules: str) -> dict[str, Any]:
    return {SETTINGS: {"permissions": {"deny": list(rules)}}}


@rule("error", bad=_denying("Bash(git push *"), good=_denying("Bash(git push *)"))
def invalid_permission_rule(snapshot: Snapshot) -> Iterator[Problem]:
    """A permission rule is malformed.

    Claude Code skips that rule and keeps the others.
    """
    for source, violation in violations_of(snapshot, "permission-rule"):
        text = lookup(source.value, violation.path)
        list_name = str(violation.path[1])
        remedy = "write it as Tool or Tool(pattern)"
        fix = None
        if isinstance(text, str):
            corrected = tools.with_proper_case(text)
            if not why_rejected(corrected, list_name):
                remedy = f"write {corrected}"
                fix = Fix(source.path, (Put(violation.path, corrected),), safe=True)
        yield violation_problem(snapshot, source, violation, remedy, fix)


@rule("warning", bad=_denying("Write(.env)"), good=_denying("Edit(.env)"))
def ineffective_permission_rule(snapshot: Snapshot) -> Iterator[Problem]:
    """A permission rule is accepted, but applies to nothing, or to less than it seems to.

    [Permissions](permissions.md#rules-that-do-less-than-they-seem-to) lists the forms. This is a
    note for an allow rule that may still match something. A rule is not reported if the same list
    also has its working form.
    """
    for source in snapshot.sources:
        rules = rules_in(source)
        present = {(each.decision, each.text) for each in rules}
        for each in rules:
            defect = defect_of(each)
            if not defect or not each.is_valid or is_leftover(each):
                continue
            working = _rules_covering(defect.replacement) if defect.replacement else []
            if present.isdisjoint((each.decision, text) for text in working):
                yield _defect_problem(each, defect)


def _defect_problem(defective: Rule, defect: Defect) -> Problem:
    source = defective.source
    remedy = "write a plain rule for each case"
    fix = None
    if replacement := defect.replacement:
        remedy = f"write {replacement}"
        changes_only_case = replacement == tools.with_proper_case(defective.text)
        fix = Fix(source.path, (Put(defective.path, replacement),), safe=changes_only_case)
    cost = _COSTS[defective.decision]
    where = at(source, defective.path)
    problem = Problem(where, defect.message, cost, remedy, effect="no-effect", fix=fix)
    if defect.is_total:
        return problem
    problem = problem._replace(cost="The rule misses the calls that it seems to be meant for.")
    if defective.decision == "allow" and not fix:
        return problem._replace(severity="note")
    return problem


def _rules_covering(text: str) -> list[str]:
    """The rule itself, and those for its whole tool or for a folder above its path."""
    tool, _ = split_rule(text)
    rules = [text, tool, f"{tool}(**)"]
    for slash in re.finditer("/", text[:_LONGEST_FOLDER]):
        rules.append(f"{text[: slash.end()]}**)")
    return rules
