"""Hooks that look faulty but work get no error or warning.

The cases are in tests/examples/sound. They are model-written and model-labelled.
"""

import pytest

from support.diagnosis import findings
from support.twins import SOUND


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_hook_is_left_alone(world, name):
    serious = [finding for finding in findings(world, SOUND[name], run=True) if finding.severity != "note"]
    assert [(finding.rule.name, finding.problem.message) for finding in serious] == []
