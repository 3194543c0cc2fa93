"""A hook is named by its script."""

import pytest

from support.world import SETTINGS, hooks


def states(world):
    return [(entry["layer"], entry["enabled"]) for entry in world.json("list")["handlers"]]


def completions(world, start):
    words = {"COMP_WORDS": f"claude-hooks remove {start}", "COMP_CWORD": "2"}
    return world.ok(_CLAUDE_HOOKS_COMPLETE="complete_bash", **words).stdout.split()


@pytest.mark.parametrize("name", ["no-sudo", "no-sudo.py"])
def test_every_verb_takes_the_name(world, name):
    world.ok("new", "no-sudo", "--event", "PreToolUse")
    world.ok("disable", name)
    assert states(world) == [("project", False)]
    assert completions(world, "no-") == ["no-sudo", "no-sudo.py"]
    world.ok("enable", name)
    world.ok("move", name, "--to", "user")
    assert states(world) == [("user", True)]
    assert world.json("test", "PreToolUse")["handlers"][0]["exit_code"] == 0
    world.ok("remove", name)
    assert states(world) == []


def test_the_name_comes_from_the_command_alone(world):
    world.write(SETTINGS, hooks("Stop", "uv run .claude/hooks/a.py --fast", "./a.py && ./b.py", ". ./a.sh && true"))
    world.ok("remove", "a")
    assert len(states(world)) == 2
    assert "no such hook" in world.run("remove", "b").stderr


def test_one_script_on_several_events(world):
    world.ok("add", "--script", world.write("a.sh", "#!/bin/sh\n"), "--event", "Stop,SessionStart,SessionEnd", "--exec")
    world.ok("remove", "a", "--event", "Stop")
    assert len(states(world)) == 2
    world.ok("remove", "a")
    assert states(world) == []


@pytest.mark.parametrize(
    "other",
    [["new", "lint.sh", "--event", "Stop"], ["new", "lint.sh", "--event", "Stop", "--scope", "user"]],
    ids=["script", "scope"],
)
def test_an_ambiguous_name_is_refused_with_the_ids(world, other):
    world.ok("new", "lint", "--event", "SessionStart")
    world.ok(*other)
    ids = [entry["id"] for entry in world.json("list")["handlers"]]
    before = world.snapshot()
    refused = world.run("remove", "lint")
    assert (refused.returncode, world.snapshot()) == (1, before)
    assert all(id in refused.stderr for id in ids)
    assert "lint" not in completions(world, "li")
    world.ok("remove", "lint.py")
    assert len(states(world)) == len(ids) - 1


def test_a_mistyped_name_gets_a_suggestion(world):
    world.ok("new", "no-sudo", "--event", "Stop")
    assert "Did you mean no-sudo?" in world.run("remove", "nosudo").stderr


def test_a_template_comes_before_a_script_of_its_name(world):
    world.ok("new", "lint", "--event", "PostToolUse")
    before = world.read(SETTINGS)
    world.ok("add", "lint")
    world.ok("remove", "lint")
    assert world.read(SETTINGS) == before
