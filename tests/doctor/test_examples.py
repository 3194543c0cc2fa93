"""Every rule's examples, which the manual shows, are true."""

import pytest

from claude_hooks.doctor.engine import all_rules
from support.diagnosis import findings, found

each_rule = pytest.mark.parametrize("rule", all_rules().values(), ids=all_rules())


@each_rule
def test_the_bad_example_gives_this_finding_and_no_other(world, rule):
    made = findings(world, rule.bad, run=rule.needs == "run")
    assert [finding.rule.name for finding in made if finding.rule is rule or finding.rule.severity != "note"] == [
        rule.name
    ]


@each_rule
def test_the_good_example_is_clean(world, rule):
    assert found(world, rule.good, run=rule.needs == "run") == []
