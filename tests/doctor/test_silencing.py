import pytest

from claude_hooks.doctor.engine import all_rules
from claude_hooks.install.retired_rules import RETIRED
from support.diagnosis import findings, found
from support.world import REPOSITORY, SETTINGS, hooks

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


MISSING = {SETTINGS: hooks("Stop", "no-such-program", "if [ -f a ]; then no-such-program; fi")}


@pytest.mark.parametrize("entry", ["missing-program:note", "program-missing-in-branch"])
def test_switching_off_a_rules_notes_leaves_its_errors(world, entry):
    made = findings(world, MISSING | {SHARED: f'[doctor]\nignore = ["{entry}"]\n'})
    assert [(finding.rule.name, finding.severity) for finding in made] == [("missing-program", "error")]


def test_update_renames_retired_rules(world):
    old = '# Ours.\n[doctor]\nignore = ["order-assumed", "trial-stop-hook-loops"] # why\n'
    old += '\n[doctor.hooks]\n"a.sh" = ["output-not-seen"]\n'
    assert found(world, {SHARED: old}) == []
    world.ok("update")
    new = old.replace('"order-assumed", "trial-', '"').replace("output-not-seen", "unseen-output:note")
    assert world.read(SHARED) == new
    assert found(world) == []


def test_renamed_rules_keep_their_comments(world):
    old = '[doctor]\nignore = [\n  "former-tool",  # old clients\n  "output-not-seen",  # on purpose\n]\n'
    world.write(SHARED, old)
    world.ok("update")
    assert old.replace("output-not-seen", "unseen-output:note") in world.read(SHARED)


def test_every_rule_of_the_first_release_is_still_known_or_retired():
    released = (REPOSITORY / "tests/cases/rule-names-0.1.0.txt").read_text().split()
    assert [name for name in released if (name in all_rules()) == (name in RETIRED)] == []
    assert {entry.partition(":")[0] for entry in RETIRED.values() if entry} <= all_rules().keys()
