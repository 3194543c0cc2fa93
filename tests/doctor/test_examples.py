"""Every rule's examples, which the manual shows, are true."""

import re
import sys
from pathlib import Path
from typing import get_args

import pytest

from claude_hooks.doctor import rules
from claude_hooks.doctor.engine import all_rules
from claude_hooks.doctor.problem import Effect
from support.diagnosis import findings
from support.world import REPOSITORY

CHECKS = {f"{rule.name} {check.needs}": (rule, check) for rule in all_rules().values() for check in rule.checks}
each_check = pytest.mark.parametrize(("rule", "check"), CHECKS.values(), ids=CHECKS)


def relevant(world, rule, check, files):
    """The rule's own findings, and every error and warning."""
    platform = sys.platform
    if check.find.__module__.endswith(".windows"):
        platform = "win32"
        world.env["PATH"] = str(world.write("~/bin/python.exe", "", executable=True).parent)
    made = findings(world, files, run=check.needs == "run", platform=platform)
    shown = [finding for finding in made if finding.rule is rule or finding.severity != "note"]
    return [(finding.rule.name, finding.problem.is_from_trial) for finding in shown]


@each_check
def test_the_bad_example_gives_this_finding_and_no_other(world, rule, check):
    if rule.name == "no-powershell":
        world.env["PATH"] = str(world.home)
    assert relevant(world, rule, check, check.bad) == [(rule.name, check.needs == "run")]


@each_check
def test_the_good_example_gives_neither(world, rule, check):
    assert relevant(world, rule, check, check.good) == []


def test_every_module_with_rules_is_listed():
    folder = Path(rules.__file__).parent
    with_rules = [path for path in folder.glob("*/*.py") if re.search(r"(?m)^@(code_)?rule\(", path.read_text())]
    assert {f"{path.parent.name}.{path.stem}" for path in with_rules} <= set(rules.MODULES)


def test_every_effect_is_explained():
    page = (REPOSITORY / "docs/ci.md").read_text()
    assert [effect for effect in get_args(Effect) if f"`{effect}`" not in page] == []
