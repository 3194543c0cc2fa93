"""Editing without harm."""

import json
import os
import stat
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from claude_hooks.changes.commit import commit
from claude_hooks.changes.plan import Plan
from claude_hooks.errors import CommandError
from claude_hooks.settings.places import Machine, Places
from support.installed import new_in_git
from support.world import LOCAL_SETTINGS, SETTINGS, TOOL, USER_SETTINGS, hooks

TEXT = '{\n  "model": "é",\n  "permissions": { "deny": ["Read(.env)", "a\\u0062"] }\n}\n'
SAVED = {
    "plain": TEXT.encode(),
    "bom": TEXT.encode("utf-8-sig"),
    "crlf and tabs": TEXT.replace("\n", "\r\n").replace("  ", "\t").encode(),
    "utf-16": b"\xff\xfe" + TEXT.encode("utf-16-le"),
    "latin-1": TEXT.encode("latin-1"),
    "one line": b'{"model":"opus"}',
    "empty file": b"",
    "empty object": b"{}\n",
    "open object": b"{\n\n}",
    "null hooks": b'{\n  "hooks": null\n}\n',
    "empty hooks": b'{\n  "hooks": { }\n}\n',
    "empty event": b'{\n  "hooks": {\n    "PostToolUse": [\n    ]\n  }\n}\n',
    "unknown things": b'{"future": [1.0, 1e3], "hooks": {"Someday": [{"hooks": []}]}}',
    "repeated key": b'{"hooks": {"Stop": []}, "hooks": {}}',
}
# Runs the tool with a fault in the nth call of a function of `os`.
FAULTY = """
import errno, os, sys
name, how, left = sys.argv.pop(1), sys.argv.pop(1), int(sys.argv.pop(1))
real = getattr(os, name)
def faulty(*args):
    global left
    left -= 1
    if left == 0 and how == "kill":
        os._exit(9)
    if left == 0:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    return real(*args)
setattr(os, name, faulty)
from claude_hooks.__main__ import main
main()
"""


@pytest.mark.parametrize("name", SAVED)
def test_remove_gives_back_the_bytes_and_leaves_nothing(world, name):
    path = world.write(SETTINGS, SAVED[name])
    path.chmod(0o640)
    before = world.snapshot()
    world.ok("add", "lint", "--event", "PostToolUse")
    assert [entry["enabled"] for entry in world.json("list")["handlers"]] == [True, True]
    assert stat.S_IMODE(path.stat().st_mode) == 0o640
    rest = iter(path.read_bytes())
    assert name == "null hooks" or all(byte in rest for byte in SAVED[name])
    world.ok("remove", "lint")
    assert world.snapshot() == before


def test_twenty_adds_at_once_lose_nothing(world):
    with ThreadPoolExecutor(20) as pool:
        list(pool.map(lambda n: world.ok("add", "--command", f"echo {n}", "--event", "Stop"), range(20)))
    commands = {group["hooks"][0]["command"] for group in world.settings()["hooks"]["Stop"]}
    assert commands == {f"echo {n}" for n in range(20)}


def test_a_file_changed_meanwhile_is_not_overwritten(world):
    path = world.write(SETTINGS, "{}")
    plan = Plan(Places.at(Machine(), world.project))
    plan.write(world.path("first"), b"")
    plan.write(path, b'{"ours": 1}')
    path.write_text('{"theirs": 1}')
    before = world.snapshot()
    with pytest.raises(CommandError, match="meanwhile"):
        commit(plan)
    assert world.snapshot() == before


@pytest.mark.parametrize("command", ["add", "remove"])
def test_a_kill_at_any_point_leaves_no_handler_without_its_files(world, command):
    world.write(SETTINGS, TEXT)
    world.ok("add", "audit-log", "--event", "Stop")
    whole = world.snapshot()
    if command == "add":
        world.ok("undo")
    before = world.snapshot()
    arguments = [command, "audit-log", "--event", "Stop"]
    for step in range(1, 100):
        done = world.call(sys.executable, "-c", FAULTY, "replace", "kill", step, *arguments)
        if "hooks" in world.settings():
            assert all(path.read_bytes() == data for path, (data, _) in whole.items() if path.suffix == ".py")
        if done.returncode == 0:
            break
        if step > 1:
            world.ok("undo")
        assert world.snapshot().items() >= before.items()
    assert step > 2
    assert not list(world.project.rglob("*.claude-hooks-new"))


@pytest.mark.parametrize(("function", "step"), [("fsync", 1), ("fsync", 5), ("replace", 2), ("replace", 5)])
def test_a_full_disk_changes_nothing(world, function, step):
    world.write(SETTINGS, TEXT)
    before = world.snapshot()
    done = world.call(sys.executable, "-c", FAULTY, function, "full", step, "add", "lint")
    assert (done.returncode, "No space left" in done.stderr) == (1, True)
    assert world.snapshot() == before
    assert "nothing to undo" in world.run("undo").stderr


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('{\n  "a": 1,\n}', "settings.json:2:9: JSON allows no comma"),
        ('{"a": 1} // note', "settings.json:1:10: JSON has no comments"),
        ("[]", "must hold an object"),
        ('{"model": 3}', "settings.json:1:11"),
        ('{"hooks": {"PostToolUse": "x"}}', "hooks.PostToolUse is not a list"),
        (b"\xfe\xff" + "{}".encode("utf-16-be"), "big-endian"),
        ('{"a":' * 200 + "1" + "}" * 200, "nested deeper"),
        (" " * 2**21 + "{}", "2 MiB"),
    ],
    ids=range(8),
)
def test_a_bad_target_is_refused_with_the_cause(world, content, words):
    world.write(SETTINGS, content)
    before = world.snapshot()
    done = world.run("add", "lint")
    assert (done.returncode, words in done.stderr) == (1, True), done.stderr
    assert world.snapshot() == before


def test_a_hook_can_be_removed_from_a_file_that_is_dropped(world):
    world.write(SETTINGS, {"model": 3} | hooks("Stop", "echo"))
    world.ok("remove", world.json("list")["handlers"][0]["id"])
    assert world.settings() == {"model": 3}


def test_a_read_only_file_is_refused(world):
    world.write(SETTINGS, "{}").chmod(0o444)
    before = world.snapshot()
    assert "read-only" in world.run("add", "lint").stderr
    assert world.snapshot() == before


@pytest.mark.parametrize(
    "make", [os.mkdir, os.mkfifo, lambda path: path.symlink_to(path.name)], ids=["folder", "fifo", "loop"]
)
@pytest.mark.parametrize("name", [SETTINGS, ".claude/claude-hooks.toml"])
def test_something_else_in_place_of_a_file(world, make, name):
    world.path(".claude").mkdir()
    make(world.path(name))
    done = world.run("add", "lint")
    assert (done.returncode, name in done.stderr) == (1, True)
    for command in ("list", "doctor", "templates"):
        world.run(command)


def test_a_users_dotfile_link_is_written_through(world):
    real = world.write("~/dotfiles/claude.json", "{}\n")
    world.path("~/.claude").mkdir()
    world.path(USER_SETTINGS).symlink_to(real)
    world.ok("add", "lint", "--scope", "user")
    assert world.path(USER_SETTINGS).is_symlink()
    assert "PostToolUse" in json.loads(real.read_text())["hooks"]


@pytest.mark.parametrize("link", [SETTINGS, ".claude", ".claude/hooks", ".claude/claude-hooks.toml"])
def test_a_link_out_of_the_project_needs_the_flag(world, link):
    outside = world.home / "outside"
    if "." not in link[1:]:
        outside.mkdir()
    world.path(link).parent.mkdir(exist_ok=True)
    world.path(link).symlink_to(outside)
    assert "--follow-links" in world.run("add", "lint").stderr
    assert world.snapshot() == {}
    world.ok("add", "lint", "--follow-links")
    assert outside.is_file() or any(outside.iterdir())


def test_a_strangers_record_cannot_delete_outside_our_folder(world):
    from claude_hooks.install.templates.bundles import digest

    victim = world.write("~/victim", "text")
    world.ok("add", "lint")
    world.path(".claude/hooks/claude-hooks/link").symlink_to(victim)
    names = [str(victim), "../../../../../victim", "link"]
    lines = "".join(f'"{name}" = "{digest(b"text")}"\n' for name in names)
    world.write(
        ".claude/claude-hooks.toml", world.read(".claude/claude-hooks.toml").replace("[files]\n", f"[files]\n{lines}")
    )
    world.ok("remove", "lint", "--follow-links")
    assert victim.read_text() == "text"


def test_a_dry_run_shows_the_diff_and_writes_nothing(world):
    world.write(SETTINGS, TEXT)
    before = world.snapshot()
    assert '+    "PostToolUse": [' in world.ok("add", "lint", "--dry-run").stdout
    assert world.snapshot() == before
    assert not world.path("~/.local").exists()


def test_closed_output_does_not_spoil_a_change(world):
    done = world.call("sh", "-c", '"$@" >&-', "sh", *TOOL, "config", "set", "model", "opus")
    assert (done.returncode, done.stderr, world.settings()) == (0, "", {"model": "opus"})


@pytest.mark.parametrize("function", ["fsync", "replace", "unlink"])
def test_a_killed_write_leaves_nothing_private_for_git(world, function):
    script = world.write("~/private.sh", "#!/bin/sh\n")
    world.write(".git/info/exclude", "")
    arguments = ["add", "--script", script, "--event", "Stop", "--scope", "local"]
    for step in range(1, 30):
        done = world.call(sys.executable, "-c", FAULTY, function, "kill", step, *arguments)
        assert new_in_git(world) == []
        if done.returncode == 0:
            break
        world.run("undo")
        assert not list(world.project.rglob("*.new"))
    assert step > 2


def test_a_copy_that_an_earlier_release_left_is_cleared_away(world):
    leftover = world.write(".claude/.settings.local.json.claude-hooks-new", "{}")
    world.ok("config", "set", "model", "opus")
    assert not leftover.exists()


def test_a_link_in_place_of_the_staging_folder_is_not_followed(world):
    kept = world.write("~/outside/settings.json.new", "mine")
    world.path(".claude").mkdir()
    world.path(".claude/.claude-hooks-new").symlink_to(kept.parent)
    world.ok("config", "set", "model", "opus")
    assert [path.read_text() for path in kept.parent.iterdir()] == ["mine"]


@pytest.mark.parametrize(("scope", "name"), [("project", SETTINGS), ("local", LOCAL_SETTINGS), ("user", USER_SETTINGS)])
def test_a_hard_linked_file_stays_one_with_its_twin(world, scope, name):
    world.ok("add", "lint", "--scope", scope)
    twin = world.home / "twin.json"
    twin.hardlink_to(world.path(name))
    added = twin.read_bytes()
    world.ok("remove", "lint")
    assert json.loads(twin.read_bytes()) == {}
    world.ok("undo")
    assert twin.read_bytes() == added
    assert twin.samefile(world.path(name))


def test_a_full_disk_leaves_a_hard_linked_file_as_it_was(world):
    (world.home / "twin.json").hardlink_to(world.write(SETTINGS, TEXT))
    before = world.snapshot()
    done = world.call(sys.executable, "-c", FAULTY, "fsync", "full", 2, "config", "set", "model", "opus")
    assert (done.returncode, "No space left" in done.stderr) == (1, True)
    assert world.snapshot() == before
