"""A project as release 0.1.0 left it, stored in tests/cases/format-1.tar.gz.

It has guard-bash with options and a timeout, lint with a matcher, notify with one handler disabled, verify-done with
criteria, three templates of its own (from the project, by path, and a teammate's), a hook of its own, and comments.
"""

import shutil
import tomllib

import pytest

from support.installed import unpack_format_1
from support.world import SETTINGS

FOLDER = ".claude/hooks/claude-hooks"
RECORD = ".claude/claude-hooks.toml"
COMMENTS = ["# Ask before you change the guard.", "# ruff only", "# Our scripts are generated.\n[doctor]"]


@pytest.fixture(autouse=True)
def old(world):
    unpack_format_1(world)


def what_is_installed(world):
    """All that `list` says but the command, whose start is what changes."""
    return [
        (
            entry["template"],
            entry["event"],
            entry["matcher"],
            entry["options"],
            entry["disabled"],
            entry["handler"].get("timeout"),
        )
        for entry in world.json("list")["handlers"]
    ]


def assert_it_works(world, greeting="hello you all"):
    for command, verdict in (("make deploy", "deny"), ("su me", "deny"), ("docker volume prune -f", "pass")):
        world.ok("test", "PreToolUse", "Bash", "--command", command, "--expect", verdict)
    seen = world.json("test", "SessionStart")["claude_sees"]
    assert greeting in seen and "from a teammate" in seen


def rules_found(world, command="doctor"):
    return [
        finding["rule"]
        for finding in world.json(command)["findings"]
        if "template" in finding["rule"] or finding["severity"] != "note"
    ]


def test_it_keeps_running_and_every_command_reads_it(world):
    before = world.snapshot()
    assert_it_works(world)
    assert {"guard-bash", "verify-done", "greet", "theirs", "no-word"} < {row[0] for row in what_is_installed(world)}
    assert rules_found(world) == rules_found(world, "lint") == ["outdated-template"]
    assert world.run("update", "--check").returncode == 1
    world.ok("disable", "guard-bash")
    assert all(comment in world.read(RECORD) for comment in COMMENTS)
    world.ok("enable", "guard-bash")
    assert world.snapshot() == before


def test_update_migrates_it_whole_and_undo_takes_that_back(world):
    before, installed = world.snapshot(), what_is_installed(world)
    world.ok("update")
    assert what_is_installed(world) == installed
    assert_it_works(world)
    assert rules_found(world) == []
    assert tomllib.loads(world.read(RECORD))["format"] == 2
    assert all(comment in world.read(RECORD) for comment in COMMENTS)
    assert not list(world.path(FOLDER).glob("*.py")) and not world.path(f"{FOLDER}/claude_hooks_runtime").exists()
    world.ok("update", "--check")
    world.ok("enable", "notify")
    assert "notify.hook --via=terminal" in world.read(SETTINGS) and ".py" not in world.read(SETTINGS)
    world.ok("undo")
    world.ok("undo")
    assert world.snapshot() == before


@pytest.mark.client
def test_the_real_client_before_and_after(world):
    for _ in range(2):
        run = world.client(("Bash", {"command": "make deploy"}), ("Bash", {"command": "echo sudo"}))
        assert "guard-bash [" in run["model_saw"] and "sudo is not used here" in run["model_saw"]
        world.ok("update")


def test_edited_files_are_kept_and_reported(world):
    world.write(f"{FOLDER}/guard_bash/rules.py", world.read(f"{FOLDER}/guard_bash/rules.py") + "# mine\n")
    world.write(f"{FOLDER}/greet.sh", world.read(f"{FOLDER}/greet.sh").replace("hello", "welcome"))
    assert rules_found(world, "lint").count("edited-template") == 2
    told = world.ok("update").stdout
    assert (
        "guard_bash/rules.py, which you edited. It no longer runs" in told
        and "greet/greet.sh, which you edited" in told
    )
    assert world.read(f"{FOLDER}/guard_bash/rules.py").endswith("# mine\n")
    assert_it_works(world, "welcome you all")


def test_without_its_record(world):
    world.path(RECORD).unlink()
    assert "theirs stays as it is" in world.ok("update").stderr
    assert_it_works(world)
    assert "guard-bash.hook" in world.read(SETTINGS)


@pytest.mark.parametrize(
    "lost", ["guard-bash.py", "guard_bash/git.py", "claude_hooks_runtime/shell/walk.py", "lib/texts.py"]
)
@pytest.mark.parametrize("has_record", [True, False])
def test_doctor_restores_a_guard_that_lacks_a_file(world, lost, has_record):
    world.path(f"{FOLDER}/{lost}").unlink()
    if not has_record:
        world.path(RECORD).unlink()
    world.ok("doctor", "--fix")
    assert_it_works(world)


def test_a_clone_with_only_the_settings(world):
    shutil.rmtree(world.path(FOLDER))
    world.path(RECORD).unlink()
    world.run("doctor", "--fix")
    world.ok("test", "PreToolUse", "Bash", "--command", "make deploy", "--expect", "deny")
    world.ok("test", "PreToolUse", "Bash", "--command", "ls", "--expect", "pass")


@pytest.mark.parametrize(
    "command",
    [["add", "protect-files"], ["remove", "lint"], ["move", "guard-bash", "no-word", "--to", "local"]],
    ids=" ".join,
)
def test_other_changes_leave_it_working(world, command):
    world.ok(*command)
    assert_it_works(world)
    assert set(rules_found(world)) <= {"outdated-template"}


def test_remove_all_leaves_only_what_is_the_users(world):
    world.ok("remove", "--all")
    assert [entry["handler"]["command"] for entry in world.json("list")["handlers"]] == ["echo mine"]
    assert not world.path(".claude/hooks").exists()


def test_what_the_user_wrote_around_the_script_stays(world):
    path = f'\\"$CLAUDE_PROJECT_DIR\\"/{FOLDER}/guard-bash'
    world.write(SETTINGS, world.read(SETTINGS).replace(f"{path}.py", f"cd / && A=1 python3 {path}.py"))
    world.ok("update")
    assert f"cd / && A=1 bash {path}.hook --branches=" in world.read(SETTINGS)


def test_an_edit_to_an_own_template_outlives_a_lost_record(world):
    world.write(f"{FOLDER}/greet.sh", world.read(f"{FOLDER}/greet.sh").replace("hello", "welcome"))
    world.path(RECORD).unlink()
    world.ok("update")
    assert_it_works(world, "welcome you all")


def test_a_guard_that_the_users_script_starts_stays(world):
    world.write(".claude/hooks/mine.sh", f'#!/bin/sh\nexec "$CLAUDE_PROJECT_DIR"/{FOLDER}/guard-bash.py "$@"\n', True)
    world.write(SETTINGS, world.read(SETTINGS).replace(f"{FOLDER}/guard-bash.py", ".claude/hooks/mine.sh"))
    assert "guard-bash" in world.ok("update").stderr
    assert_it_works(world)
