"""Every rule's examples, which the manual shows, are true."""

import sys

import pytest

from claude_hooks.doctor.engine import all_rules
from support.diagnosis import findings

each_rule = pytest.mark.parametrize("rule", all_rules().values(), ids=all_rules())


def relevant(world, rule, files):
    """The rule's own findings, and every error and warning."""
    platform = sys.platform
    if rule.check.__module__.endswith(".windows"):
        platform = "win32"
        world.env["PATH"] = str(world.write("~/bin/python.exe", "", executable=True).parent)
    made = findings(world, files, run=rule.needs == "run", platform=platform)
    return [finding.rule.name for finding in made if finding.rule is rule or finding.rule.severity != "note"]


@each_rule
def test_the_bad_example_gives_this_finding_and_no_other(world, rule):
    if rule.name == "no-powershell":
        world.env["PATH"] = str(world.home)
    assert relevant(world, rule, rule.bad) == [rule.name]


@each_rule
def test_the_good_example_gives_neither(world, rule):
    assert relevant(world, rule, rule.good) == []
