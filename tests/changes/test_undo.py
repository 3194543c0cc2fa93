import stat

import pytest

from claude_hooks.changes import history
from claude_hooks.changes.plan import Plan
from claude_hooks.settings.places import Machine, Places
from support.world import SETTINGS, hooks


def test_undo_goes_back_step_by_step_with_modes_and_folders(world):
    script = world.write("check.sh", "#!/bin/sh\n")
    states = []
    for command in (
        ["add", "lint"],
        ["add", "--script", script, "--event", "Stop"],
        ["config", "set", "model", "opus"],
    ):
        states.append(world.snapshot())
        world.ok(*command)
    for state in reversed(states):
        world.ok("undo")
        assert world.snapshot() == state
    assert not world.path(".claude").exists()
    assert world.run("undo").returncode == 1


def test_undo_refuses_after_a_later_edit(world):
    world.ok("add", "lint")
    world.write(SETTINGS, {"model": "mine"})
    before = world.snapshot()
    assert "changed since" in world.run("undo").stderr
    assert world.snapshot() == before


def test_undo_says_when_the_change_was_in_user_scope_and_keeps_to_its_project(world):
    world.ok("config", "set", "model", "opus", "--scope", "user")
    other = world.write("~/other/a", "").parent
    assert "nothing to undo" in world.run("undo", cwd=other).stderr
    assert "user scope" in world.ok("undo").stdout


def test_the_history_is_private_bounded_and_outside_the_project(world):
    places = Places.at(Machine.detect(world.env), world.project)
    for number in range(history.KEPT_FOR_A_PROJECT + 3):
        plan = Plan(places)
        plan.write(world.path("file"), str(number).encode())
        history.commit_remembered(plan, "step")
    folder = world.path("~/.local/state/claude-hooks/history")
    assert [stat.S_IMODE(path.stat().st_mode) for path in folder.glob("*.json")] == [0o600] * history.KEPT_FOR_A_PROJECT
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700


def test_a_damaged_entry_is_named(world):
    world.ok("add", "lint")
    (entry,) = world.path("~/.local/state/claude-hooks/history").glob("*.json")
    entry.write_text("{")
    assert str(entry) in world.run("undo").stderr


def test_without_home_a_project_can_still_be_changed(world):
    del world.env["HOME"]
    assert "cannot be undone" in world.ok("add", "lint").stderr
    assert "HOME" in world.run("add", "lint", "--scope", "user").stderr


def test_a_relative_state_folder_does_not_put_the_history_into_the_project(world):
    world.ok("config", "set", "model", "opus", XDG_STATE_HOME="state")
    assert not world.path("state").exists()
    world.ok("undo")


def test_a_relative_home_makes_no_folder_in_the_project(world):
    assert "cannot be undone" in world.ok("config", "set", "model", "opus", HOME="~").stderr
    assert not (world.project / "~").exists()


@pytest.mark.parametrize("change", [["add", "lint"], ["config", "set", "model", "opus"]], ids=" ".join)
def test_undo_on_another_branch_is_refused_and_works_back_on_the_first(world, change):
    world.commit()
    before = world.snapshot()
    world.git("switch", "-qc", "feature")
    world.ok(*change)
    world.commit()
    world.git("switch", "-q", "main")
    for flags in ([], ["--dry-run"]):
        done = world.run("undo", *flags)
        assert (done.returncode, done.stdout, "on the branch feature" in done.stderr) == (1, "", True)
    world.git("switch", "-q", "feature")
    assert "Took back" in world.ok("undo").stdout
    assert world.snapshot() == before


def test_undo_on_another_branch_does_not_take_back_half_a_move(world):
    world.write(SETTINGS, hooks("Stop", "true"))
    world.commit()
    world.git("switch", "-qc", "feature")
    world.ok("move", world.json("list")["handlers"][0]["id"], "--to", "local")
    world.commit()
    world.git("switch", "-q", "main")
    before = world.snapshot()
    assert world.run("undo").returncode == 1
    assert world.snapshot() == before


def test_a_change_that_was_carried_to_another_branch_is_undone_there(world):
    world.ok("config", "set", "model", "opus")
    world.git("switch", "-qc", "feature")
    world.ok("undo")
    assert world.snapshot() == {}


def test_a_stashed_change_stays_in_the_history_and_can_be_skipped(world):
    world.commit()
    world.ok("config", "set", "model", "haiku", "--scope", "user")
    world.ok("config", "set", "model", "opus")
    world.git("stash", "-qu")
    assert "undo --skip" in world.run("undo").stderr
    assert "user scope" in world.ok("undo", "--skip").stdout
    world.git("stash", "pop", "-q")
    world.ok("undo")
    assert world.snapshot() == {}
