"""Each faulty hook gets the one finding that names its cause, and its healthy twin gets no error or warning.

The cases are in tests/examples/twins. They are model-written and model-labelled.
"""

import pytest

from support.diagnosis import findings
from support.twins import TWINS

each_pair = pytest.mark.parametrize("twins", TWINS, ids=[twins.name for twins in TWINS])


def reported(world, files, rule):
    """The rule of each error and warning, and of each note from this rule."""
    return [
        finding.rule.name
        for finding in findings(world, files, run=True)
        if finding.severity != "note" or finding.rule.name == rule
    ]


@each_pair
def test_the_problem_is_found_once(world, twins):
    assert reported(world, twins.faulty, twins.rule) == [twins.rule]


@each_pair
def test_the_healthy_twin_is_clean(world, twins):
    assert reported(world, twins.healthy, twins.rule) == []
