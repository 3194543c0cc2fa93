"""The command line on Windows."""

import pytest

from support.wine import TOOLS
from support.world import LOCAL_SETTINGS, SETTINGS, hooks

_HOLDS_LOCK = """
import sys
from claude_hooks.changes.locking import locked
from claude_hooks.settings.places import Machine, Places

with locked(Places.find(Machine.detect()), print):
    print("locked", flush=True)
    if sys.stdin.readline() == "die\\n":
        import os
        os._exit(1)
"""


def rules_of(report):
    return [finding["rule"] for finding in report["findings"]]


@pytest.mark.parametrize("text", ["$MY_TOKEN", "%MY_TOKEN%", "~", "*"])
def test_arguments_are_not_expanded(windows, text):
    windows.write("file.txt", "")
    windows.ok("config", "set", "env.VALUE", text, MY_TOKEN="hunter2")
    assert windows.settings() == {"env": {"VALUE": text}}


def test_a_command_keeps_the_name_of_a_variable(windows):
    windows.install_git()
    windows.ok("add", "--event", "Stop", "--command", "echo --token $MY_TOKEN", MY_TOKEN="hunter2")
    assert windows.settings() == hooks("Stop", "echo --token $MY_TOKEN")


@pytest.mark.parametrize("command", ["lint", "doctor"])
def test_checking_a_project_starts_none_of_its_programs(windows, command):
    windows.install_git()
    windows.folders += [TOOLS / "node", windows.project]
    windows.plant("bash.exe", "sh.exe", "git.exe", "node.exe", "claude.exe")
    windows.write("a.js", "function (\n")
    windows.write(LOCAL_SETTINGS, {})
    windows.write(SETTINGS, hooks("Stop", "if true; then", 'node "$CLAUDE_PROJECT_DIR"/a.js'))
    found = rules_of(windows.json(command))
    assert windows.started == []
    # The real checkers did run. `lint` does not look at the PATH, so it has no node.
    assert found.count("syntax-error") == {"lint": 1, "doctor": 2}[command]


def test_trying_a_hook_starts_no_program_of_the_project_in_place_of_the_systems(windows):
    windows.install_git()
    windows.plant("bash.exe", "git.exe", "python.exe", "taskkill.exe")
    windows.write(SETTINGS, hooks("Stop", "python", args=["-c", "import time; time.sleep(5)"], timeout=1))
    assert "timeout" in windows.run("test", "Stop", "--format", "json").stdout
    assert windows.started == []


@pytest.mark.parametrize("place", ["Program Files", "elsewhere"])
def test_git_bash_is_found_from_inside_it(windows, place):
    git = windows.install_git(windows.root / "Git" if place == "elsewhere" else None)
    windows.folders += [git / "mingw64/bin", git / "usr/bin"]
    windows.write(SETTINGS, hooks("SessionStart", 'echo "$OSTYPE in $CLAUDE_PROJECT_DIR"', shell="bash"))
    assert rules_of(windows.json("doctor")) == []
    assert " in " + windows.spell(windows.project).replace("\\", "/") in windows.ok("test", "SessionStart").stdout


def test_doctor_names_a_shared_hook_that_needs_git_bash(windows):
    windows.write(".claude/hooks/check.sh", "#!/bin/bash\nexit 0\n")
    windows.write(SETTINGS, hooks("PreToolUse", '"$CLAUDE_PROJECT_DIR"/.claude/hooks/check.sh'))
    done = windows.run("doctor")
    assert (done.returncode, "needs-git-bash" in done.stdout, "install Git for Windows" in done.stdout) == (
        1,
        True,
        True,
    )
    windows.install_git()
    assert rules_of(windows.json("doctor")) == []


def test_doctor_checks_programs(windows):
    windows.install_git()
    windows.folders.insert(0, windows.program(windows.root / "WindowsApps/python3.exe", "exit(49)").parent)
    windows.plant("jq.exe")
    windows.write(SETTINGS, hooks("Stop", "jq .", "python3 -V", "python -V", "cygpath -w /"))
    messages = [finding["message"] for finding in windows.json("doctor")["findings"]]
    assert messages == ["jq is not on the PATH", "python3 only opens the Microsoft Store"]


@pytest.mark.parametrize("ending", ["release\n", "die\n"])
def test_a_writer_waits_for_the_lock(windows, ending):
    with windows.popen(windows.python, "-c", _HOLDS_LOCK) as holder:
        assert holder.stdout.readline() == "locked\n"
        writer = windows.popen(*windows.tool, "config", "set", "model", "opus")
        assert writer.stderr.readline().startswith("Waiting for another claude-hooks")
        assert not windows.path(SETTINGS).exists()
        holder.communicate(ending)
    writer.communicate()
    assert windows.settings() == {"model": "opus"}


def test_writers_at_the_same_time_lose_nothing(windows):
    writers = [windows.popen(*windows.tool, "config", "set", f"env.N{number}", "x") for number in range(4)]
    for writer in writers:
        _, errors = writer.communicate()
        assert writer.returncode == 0, errors
    assert sorted(windows.settings()["env"]) == ["N0", "N1", "N2", "N3"]


@pytest.mark.parametrize("scope", ["project", "local", "user"])
def test_undo_takes_back_an_install(windows, scope):
    windows.install_git()
    before = windows.snapshot()
    windows.ok("add", "lint", "--event", "PostToolUse", "--scope", scope)
    assert rules_of(windows.json("doctor")) == []
    windows.ok("undo")
    assert windows.snapshot() == before


def test_output_into_a_pipe_is_utf8(windows):
    windows.write(SETTINGS, hooks("Stop", "echo é→"))
    assert "echo é→" in windows.ok("list").stdout
