"""Running the rules over a snapshot."""

import importlib
import os
from collections.abc import Hashable
from functools import cache
from itertools import islice

from claude_hooks.doctor import rules
from claude_hooks.doctor.finding import MOST_FINDINGS, RULES, Finding, Rule
from claude_hooks.doctor.silencing import silences
from claude_hooks.doctor.snapshot import Snapshot


@cache
def all_rules() -> dict[str, Rule]:
    for name in sorted(os.listdir(rules.__path__[0])):
        if name.endswith(".py") and not name.startswith("_"):
            importlib.import_module(f"{rules.__name__}.{name[:-3]}")
    return RULES


@cache
def _rules_for(on_machine: bool, run: bool) -> list[Rule]:
    can_run = {"files": True, "machine": on_machine, "run": run}
    # Trial runs come last, so that they can leave out what reading has already explained.
    return sorted((rule for rule in all_rules().values() if can_run[rule.needs]), key=lambda rule: rule.needs == "run")


def diagnose(snapshot: Snapshot) -> list[Finding]:
    """In the order of the files and their text. `snapshot.findings` also has those that are switched off."""
    places: dict[Hashable, int] = {}
    for rule in _rules_for(snapshot.on_machine, snapshot.run):
        for number, problem in enumerate(islice(rule.check(snapshot), MOST_FINDINGS), 1):
            if number == MOST_FINDINGS:
                problem = problem._replace(cost=f"{problem.cost} This rule stops at {number:,} findings.")
            key = rule.name, problem.where.file, problem.where.start, problem.message
            if (place := places.setdefault(key, len(snapshot.findings))) == len(snapshot.findings):
                snapshot.findings.append(Finding(rule, problem))
            elif problem.effect == "blocks-everything":
                # A fault in a script that hooks share is told once, with the worst that it costs.
                snapshot.findings[place] = Finding(rule, problem)
    if explained := {problem.where for _, problem in snapshot.findings if problem.is_root_cause}:
        kept = (each for each in snapshot.findings if each.problem.is_root_cause or each.problem.where not in explained)
        snapshot.findings = list(kept)
    silenced = snapshot.derived(silences)
    findings = [finding for finding in snapshot.findings if not any(each.covers(finding) for each in silenced)]
    return sorted(findings, key=lambda finding: (str(finding.problem.where.file), finding.problem.where.start))
