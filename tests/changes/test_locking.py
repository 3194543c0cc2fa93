import subprocess

import pytest

from claude_hooks.changes import locking
from claude_hooks.errors import CommandError
from claude_hooks.settings.places import Machine, Places
from support.world import TOOL


@pytest.fixture
def places(world):
    return Places.at(Machine.detect(world.env), world.project)


def test_a_dry_run_does_not_wait(world, places):
    world.ok("add", "lint")
    with locking.locked(places, print):
        for command in (["add", "format"], ["undo"], ["doctor", "--fix"]):
            assert "Waiting" not in world.run(*command, "--dry-run").stderr


@pytest.mark.parametrize("command", [["config", "set", "model", "opus"], ["init", "--yes"]], ids=" ".join)
def test_a_writer_says_that_it_waits_and_then_goes_on(world, places, command):
    with locking.locked(places, print):
        writer = subprocess.Popen(
            [*TOOL, *command], cwd=world.project, env=world.env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
        assert writer.stderr.readline().startswith(b"Waiting for another claude-hooks")
        assert world.snapshot() == {}
    writer.communicate()
    assert world.settings()


def test_a_writer_does_not_wait_for_ever(places, monkeypatch):
    monkeypatch.setattr(locking, "PATIENCE_SECONDS", 0)
    with (
        locking.locked(places, print),
        pytest.raises(CommandError, match="still locked"),
        locking.locked(places, print),
    ):
        pass
