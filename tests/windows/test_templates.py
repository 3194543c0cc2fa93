"""Installed templates on Windows, with Git Bash and without it."""

import json
import shutil
import subprocess
import sys

import pytest

from support import pwsh
from support.installed import commands
from support.needs import program
from support.wine import TOOLS
from support.world import SETTINGS

# Under wine a fork of bash still hangs now and then. Only a hang is tried again, never a wrong answer.
# For the same reason the guards are added elsewhere: `add` would try them in that bash.
_ATTEMPTS = 5


@pytest.fixture
def bash(windows):
    """Git Bash, on a machine where `python3` is the Store's stub."""
    stub = windows.program(windows.root / "WindowsApps/python3.exe", "raise SystemExit(49)")
    windows.folders.insert(0, stub.parent)
    return windows.spell(windows.install_git() / "bin/bash.exe")


def fire(windows, bash, event, **fields):
    """The exit code and the answer of the event's only handler."""
    [command] = commands(windows, event)
    project = windows.spell(windows.project)
    payload = json.dumps({"hook_event_name": event, "session_id": "one", "cwd": project, **fields})
    variables = {"CLAUDE_PROJECT_DIR": project.replace("\\", "/")}
    for attempts_left in reversed(range(_ATTEMPTS)):
        try:
            done = windows.call(bash, "-c", command, stdin=payload, timeout=12, **variables)
            break
        except subprocess.TimeoutExpired:
            if not attempts_left:
                raise
    assert done.returncode in (0, 2), done.stderr
    return done.returncode, json.loads(done.stdout or "{}")


def decision(windows, bash, tool, **tool_input):
    _, answer = fire(windows, bash, "PreToolUse", tool_name=tool, tool_input=tool_input)
    return answer.get("hookSpecificOutput", {}).get("permissionDecision")


def edit(windows, bash, name, content):
    tool_input = {"file_path": windows.spell(windows.write(name, content)), "content": content}
    return fire(windows, bash, "PostToolUse", tool_name="Write", tool_input=tool_input)


def test_a_guard_starts_where_python3_is_a_stub(windows, world, bash):
    world.ok("add", "guard-bash")
    copy_hooks(world, windows)
    windows.plant("python3.exe", "python.exe", "git.exe")
    assert decision(windows, bash, "Bash", command="git push --force origin main") == "deny"
    assert decision(windows, bash, "Bash", command="ls") is None
    assert windows.started == []


def test_protect_files_judges_a_windows_path(windows, world, bash):
    world.ok("add", "protect-files")
    copy_hooks(world, windows)
    assert decision(windows, bash, "Read", file_path=windows.spell(windows.write(".env", "KEY=1\n"))) == "deny"


def test_lint_and_format_run_ruff(windows, bash):
    windows.folders.append(TOOLS / "ruff/bin")
    windows.write("pyproject.toml", "[tool.ruff]\n")
    windows.ok("add", "lint", "--event", "PostToolUse")
    code, answer = edit(windows, bash, "src/R&D é.py", "print(missing)\n")
    assert (code, "R&D é.py:1:7: F821" in answer.get("reason", "")) == (2, True), answer
    windows.ok("undo")
    windows.ok("add", "format")
    edit(windows, bash, "src/b.py", "x  =  1\r\n")
    assert windows.read("src/b.py") == "x = 1\r\n"


def test_the_name_of_a_file_runs_no_command_through_a_tool_from_npm(windows, bash):
    windows.folders.append(TOOLS / "node")
    recorder = "#!/usr/bin/env node\nrequire('fs').appendFileSync('given', process.argv.slice(2).join('\\n'))\n"
    windows.npm_shim(windows.write("node_modules/eslint/eslint.js", recorder), "eslint")
    windows.write("eslint.config.js", "")
    windows.ok("add", "lint", "--event", "PostToolUse")
    windows.plant("D.js.exe", "node.exe")
    edit(windows, bash, "R&D.js", "let a = 1\n")
    assert ("R&D.js" in windows.read("given"), windows.started) == (True, [])


def test_init_doctor_and_undo(windows):
    windows.folders.append(TOOLS / "ruff/bin")
    windows.write("pyproject.toml", "[tool.ruff]\n")
    before = windows.snapshot()
    windows.ok("init", "--yes")
    assert any("guard-bash" in command for command in commands(windows, "PreToolUse"))
    assert windows.json("doctor")["findings"] == []
    windows.ok("undo")
    assert windows.snapshot() == before


def test_update_is_the_way_out_for_a_teammate_without_git_bash(windows, world):
    world.ok("add", "guard-bash")
    copy_hooks(world, windows)
    [finding] = windows.json("doctor")["findings"]
    assert (finding["rule"], finding["effect"]) == ("needs-git-bash", "blocks-everything")
    windows.ok("update")
    assert windows.json("doctor")["findings"] == []
    copy_hooks(windows, world)
    assert world.json("doctor")["findings"] == []
    world.ok("test", "PreToolUse", "Bash", "--command", "git push --force origin main", "--expect", "deny")


def test_the_command_for_both_shells_runs_in_git_bash(windows):
    windows.ok("add", "guard-bash")
    bash = windows.spell(windows.install_git() / "bin/bash.exe")
    assert decision(windows, bash, "Bash", command="git push --force origin main") == "deny"
    assert windows.json("doctor")["findings"] == []


def test_the_command_for_both_shells_judges_a_call_in_powershell(windows, world):
    windows.ok("add", "guard-bash", "--set", "deny=make it's-live")
    copy_hooks(windows, world)
    [command] = commands(world, "PreToolUse")
    for call, is_denied in (("git push --force origin main", True), ('make "it\'s-live"', True), ("ls", False)):
        event = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": call}}
        done = pwsh.run(world, command, {"python": sys.executable}, json.dumps(event))
        assert (done.returncode, '"deny"' in done.stdout) == (0, is_denied), done.stderr


def test_a_check_exits_2_in_powershell(windows, world):
    """Only that code wakes Claude after a hook in the background."""
    windows.ok("add", "lint", "--event", "PostToolUse")
    copy_hooks(windows, world)
    content = "print(missing)\n"
    tool_input = {"file_path": str(world.write("a.py", content)), "content": content}
    event = {"hook_event_name": "PostToolUse", "tool_name": "Write", "tool_input": tool_input}
    [command] = commands(world, "PostToolUse")
    done = pwsh.run(world, command, {"python": sys.executable, "ruff": program("ruff")}, json.dumps(event))
    assert (done.returncode, "F821" in done.stderr) == (2, True)
    (world.root / "windows-path/python").unlink()
    assert pwsh.run(world, command, {}, json.dumps(event)).returncode == 1


@pytest.mark.client
def test_the_client_obeys_the_guard_through_powershell(windows, world):
    windows.ok("add", "protect-files")
    copy_hooks(windows, world)
    settings = world.settings()
    settings["hooks"]["PreToolUse"][0]["hooks"][0]["shell"] = "powershell"
    world.write(SETTINGS, settings)
    files = world.write(".env", "KEY=1\n"), world.write("notes.txt", "harmless\n")
    env = pwsh.variables(world, {"python": sys.executable})
    world.env["PATH"] = f"{env['PATH']}:{world.env['PATH']}"
    calls = [("Read", {"file_path": str(file)}) for file in files]
    seen = world.client(*calls, args=["--env", f"DOTNET_ROOT={env['DOTNET_ROOT']}"])
    refused, read = seen["tool_results"]
    assert "protect-files [secret]" in refused["content"]
    assert "harmless" in read["content"]
    assert "'exec' is not recognized" in seen["hooks"][0]["stderr"]


def copy_hooks(source, target):
    shutil.copytree(source.path(".claude"), target.path(".claude"), dirs_exist_ok=True)
