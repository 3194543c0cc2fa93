"""Hooks on a machine that has no home folder for the user, as in a container with an arbitrary uid."""

import sys

import pytest

from support.installed import add, commands, fire, stand_in

# Without HOME, Python asks the password database, which would lead to the real home folder.
NO_PASSWORD_ENTRY = """
import pwd
def getpwuid(uid):
    raise KeyError(uid)
pwd.getpwuid = getpwuid
"""


def project_files(world):
    return {path for path in world.project.rglob("*") if "__pycache__" not in path.parts}


def forget_home(world):
    """The hooks run as `python3 -I -S -c CODE`, where no sitecustomize counts. So the patch goes in front of CODE."""
    patch = world.write(world.root / "patch.py", NO_PASSWORD_ENTRY)
    script = f"""#!/bin/sh
[ "$1 $2 $3" = "-I -S -c" ] || exit 1
code=$4
shift 4
exec "{sys.executable}" -I -S -c "$(cat '{patch}')
$code" "$@"
"""
    folder = world.write(world.root / "oldest/python3", script, executable=True).parent
    del world.env["HOME"]
    # Nothing runs unless the real home folder is out of reach.
    found = world.call(folder / "python3", "-I", "-S", "-c", "import os; print(os.path.expanduser('~'))")
    assert found.stdout == "~\n"


@pytest.mark.parametrize("env", [{}, {"HOME": ""}, {"HOME": "relative"}, {"XDG_STATE_HOME": "relative"}], ids=str)
def test_no_hook_writes_into_the_project(world, env):
    world.ok("add", "audit-log", "save-transcript", "notify", "format", "lint", "run-tests", "context")
    add(world, "notify", via="terminal")  # which starts no second process
    stand_in(world, "ruff", "")
    edited = world.write("a.py", "a = 1\n")
    fields = {"transcript_path": str(edited), "tool_name": "Write", "tool_input": {"file_path": str(edited)}}
    forget_home(world)
    before = project_files(world)
    answers = [
        fire(world, event, command=command, env=env, **fields)
        for event in ("SessionStart", "PostToolUse", "Stop", "SessionEnd")
        for command in commands(world, event)
    ]
    assert project_files(world) == before
    assert "audit-log: nothing was saved: no home folder" in str(answers)


@pytest.mark.parametrize("folder", ["~/logs", "~no-such-user/logs"])
def test_a_folder_option_that_cannot_be_expanded_makes_no_folder(world, folder):
    add(world, "audit-log", "--event", "Stop", folder=folder)
    forget_home(world)
    assert "no home folder is known" in fire(world, "Stop")["systemMessage"]
    assert list(world.project.glob("~*")) == []


def test_a_state_folder_serves_without_a_home(world):
    add(world, "audit-log", "--event", "Stop")
    forget_home(world)
    assert fire(world, "Stop", env={"XDG_STATE_HOME": str(world.root / "state")}) == {}
    assert len(list(world.root.glob("state/**/audit.jsonl"))) == 1
