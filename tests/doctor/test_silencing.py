import pytest

from support.diagnosis import findings, found
from support.world import SETTINGS, hooks

SLOW = {SETTINGS: hooks("Stop", "true first", "true second", timeout=5000)}
RULE = "timeout-in-milliseconds"
SHARED = ".claude/claude-hooks.toml"


@pytest.mark.parametrize("file", [SHARED, ".claude/claude-hooks.local.toml", "~/.claude/claude-hooks.toml"])
def test_by_name(world, file):
    assert found(world, SLOW | {file: f'\ufeff[doctor]\r\nignore = ["{RULE}"]\r\n'}) == []
    assert "2 more findings switched off" in world.ok("doctor", "--strict").stdout
    assert len(world.json("lint")["findings"]) == (0 if file == SHARED else 2)


def test_for_one_hook_by_its_id_or_a_piece_of_its_command(world):
    for key in (findings(world, SLOW)[0].problem.hook.id, "first"):
        [(_, problem)] = findings(world, {SHARED: f'[doctor.hooks]\n"{key}" = ["{RULE}"]\n'})
        assert problem.hook.action == "true second"


@pytest.mark.parametrize("text", ["[doctor", "doctor = 1", '[doctor]\nignore = "a"', "[doctor]\nignored = []"])
def test_a_broken_table_is_a_finding_and_hides_nothing(world, text):
    assert found(world, SLOW | {SHARED: text}) == ["invalid-config", RULE, RULE]
