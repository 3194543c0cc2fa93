"""Running the rules over a snapshot."""

import importlib
import os
from functools import cache

from claude_hooks.doctor import rules
from claude_hooks.doctor.finding import RULES, Finding, Rule
from claude_hooks.doctor.snapshot import Snapshot


@cache
def all_rules() -> dict[str, Rule]:
    for name in sorted(os.listdir(rules.__path__[0])):
        if name.endswith(".py") and not name.startswith("_"):
            importlib.import_module(f"{rules.__name__}.{name[:-3]}")
    return RULES


def diagnose(snapshot: Snapshot) -> list[Finding]:
    """In the order of the files and their text."""
    can_run = {"files": True, "machine": snapshot.on_machine, "run": snapshot.run}
    # Trial runs come last, so that they can leave out what reading has already explained.
    for rule in sorted(all_rules().values(), key=lambda rule: rule.needs == "run"):
        if can_run[rule.needs]:
            snapshot.findings += [Finding(rule, problem) for problem in rule.check(snapshot)]
    return sorted(snapshot.findings, key=lambda finding: (finding.problem.where.file, finding.problem.where.start))
