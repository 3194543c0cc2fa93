"""Each faulty hook gets the one finding that names its cause, and its healthy twin gets no error or warning."""

import pytest

from support.diagnosis import findings
from support.twins import TWINS

each_pair = pytest.mark.parametrize("twins", TWINS, ids=[twins.rule for twins in TWINS])


def reported(world, twins, healthy):
    made = findings(world, twins.files(healthy), run=True)
    return [found.rule.name for found in made if found.severity != "note" or found.rule.name == twins.rule]


@each_pair
def test_the_fault_is_found_once(world, twins):
    assert reported(world, twins, healthy=False) == [twins.rule]


@each_pair
def test_the_healthy_twin_is_clean(world, twins):
    assert reported(world, twins, healthy=True) == []
