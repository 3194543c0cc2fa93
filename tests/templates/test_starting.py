"""The hooks start on any machine that has a usable Python, and say so where there is none."""

import json
import shutil
import sys

import pytest

from support.installed import add
from support.needs import program
from support.world import REPOSITORY

CALLS = ("Bash", {"command": "make deploy"}), ("Bash", {"command": "echo sudo"}), ("Bash", {"command": "echo fine"})
OWN_TEMPLATE = """
description = "Deny sudo"
script = "no-sudo.py"
guard = true
[events.PreToolUse]
matcher = "Bash"
handler = { onFailure = "block" }
"""
OWN_SCRIPT = """#!/usr/bin/env python3
from claude_hooks_runtime.hook import run

run(lambda call: call.deny("no sudo") if "sudo" in call.tool_input["command"] else None)
"""
STORE_STUB = "echo 'Python was not found; run without arguments to install from the Microsoft Store' >&2; exit 49"
# Claims to be 3.8 to whatever code it is given with -c.
OLD_PYTHON = f"""while [ $# -gt 0 ] && [ "$1" != -c ]; do shift; done
code=$2
exec "{sys.executable}" -c "import sys; sys.version_info = (3, 8, 0); $code"
"""
# As pyenv's shim does, it looks for a .python-version from the current folder upward.
SHIM = f"""folder=$PWD
while [ -n "$folder" ]; do
    if [ -f "$folder/.python-version" ]; then
{OLD_PYTHON}
    fi
    folder=${{folder%/*}}
done
exec "{sys.executable}" "$@"
"""
WORKING = f'exec "{sys.executable}" "$@"'


@pytest.fixture
def guarded(world):
    world.write(".claude/hook-templates/no-sudo/template.toml", OWN_TEMPLATE)
    world.write(".claude/hook-templates/no-sudo/no-sudo.py", OWN_SCRIPT)
    add(world, "guard-bash", "no-sudo", "context", deny="make deploy")
    return world


def with_pythons(world, **scripts):
    """A PATH with the shell, git and just these."""
    folder = world.root / "only these"
    folder.mkdir()
    for name in ("bash", "git"):
        (folder / name).symlink_to(shutil.which(name))
    for name, script in scripts.items():
        world.write(folder / name.replace("_", "."), f"#!/bin/sh\n{script}\n", executable=True)
    world.env["PATH"] = str(folder)


def assert_the_guards_judge(world, *first, args=()):
    run = world.client(*first, *CALLS, args=args)
    guard, own, fine = (str(result["content"]) for result in run["tool_results"][len(first) :])
    assert "guard-bash [" in guard and "no sudo" in own and fine == "fine"
    assert "Git branch" in run["model_saw"]
    assert not any(hook["stderr"] or hook["exit_code"] for hook in run["hooks"])


@pytest.mark.client
@pytest.mark.parametrize("autocrlf", ["false", "true"])
def test_from_a_commit_without_execute_bits(guarded, autocrlf):
    guarded.git("config", "core.fileMode", "false")
    guarded.commit()
    guarded.git("clone", "-q", "--config", f"core.autocrlf={autocrlf}", ".", "../clone")
    guarded.project = guarded.project.with_name("clone")
    assert not guarded.path(".claude/hooks/claude-hooks/guard-bash.hook").stat().st_mode & 0o111
    assert_the_guards_judge(guarded)
    guarded.ok("doctor", "--strict")
    guarded.ok("update", "--check")


@pytest.mark.client
def test_a_script_with_windows_line_ends(guarded):
    for script in guarded.path(".claude/hooks/claude-hooks").glob("*.hook"):
        script.write_bytes(script.read_bytes().replace(b"\n", b"\r\n"))
    assert_the_guards_judge(guarded)


@pytest.mark.client
@pytest.mark.parametrize("first", [STORE_STUB, OLD_PYTHON, "echo 'pyenv: not installed' >&2; exit 127"], ids=range(3))
@pytest.mark.parametrize("name", ["python", "py", "python3_12"])
def test_where_python3_is_of_no_use(guarded, first, name):
    with_pythons(guarded, python3=first, **{name: WORKING})
    assert_the_guards_judge(guarded)
    guarded.ok("doctor", "--strict")


@pytest.mark.client
@pytest.mark.parametrize("folder", [".", "old"])
def test_under_a_python_version_file(guarded, folder):
    guarded.write(f"{folder}/.python-version", "3.8\n")
    with_pythons(guarded, python3=SHIM)
    assert_the_guards_judge(guarded, ("Bash", {"command": f"cd {folder}"}))


@pytest.mark.client
@pytest.mark.parametrize(
    "variable", ["PYTHONSAFEPATH=1", "PYTHONPATH=.", "PYTHONHOME=/nowhere", "PYTHONIOENCODING=utf-16"]
)
def test_whatever_python_is_told_and_whatever_lies_in_the_project(guarded, variable):
    for name in ("json", "os", "re", "claude_hooks_runtime"):
        guarded.write(f"{name}.py", "raise SystemExit('the project was imported')")
    assert_the_guards_judge(guarded, args=["--env", variable])


@pytest.mark.client
@pytest.mark.parametrize("pythons", [{}, {"python3": STORE_STUB, "python": OLD_PYTHON}], ids=["none", "unusable"])
def test_without_python_a_guard_asks_and_the_others_tell_the_user(guarded, pythons):
    add(guarded, "scan-secrets", "run-tests")
    with_pythons(guarded, **pythons)
    run = guarded.client(CALLS[2])
    assert {hook["exit_code"] for hook in run["hooks"]} == {0} and run["turns"] == 2
    for hook in run["hooks"]:
        answer = json.loads(hook["stdout"])
        if hook["event"] == "PreToolUse":
            assert answer["hookSpecificOutput"]["permissionDecision"] == "ask"
        else:
            assert list(answer) == ["systemMessage"]
        assert "no Python 3.9 or later on PATH. Install one" in hook["stdout"]
    assert {hook["event"] for hook in run["hooks"]} == {"SessionStart", "UserPromptSubmit", "PreToolUse", "Stop"}
    assert "no-interpreter" in [finding["rule"] for finding in guarded.json("doctor")["findings"]]


def test_the_start_script_is_portable(world):
    done = world.call(program("shellcheck"), "--shell=sh", REPOSITORY / "src/claude_hooks_runtime/start.sh")
    assert done.returncode == 0, done.stdout
