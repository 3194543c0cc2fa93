"""What holds for the templates together."""

import json

import pytest

from support.installed import OLDEST_PYTHON, commands, fire, new_in_git, provide, write_call
from support.needs import program, unavailable
from support.world import REPOSITORY

NAMES = sorted(path.parent.name for path in REPOSITORY.glob("templates/*/template.toml"))


@pytest.fixture
def everything(world):
    provide(world, "ruff", "pytest")
    world.ok("add", *NAMES)
    world.commit()


def test_the_other_tests_run_the_hooks_on_the_oldest_python(world):
    assert world.call(OLDEST_PYTHON or unavailable("python3.9 is not installed"), "-V").stdout.startswith("Python 3.9.")


def test_doctor_passes_and_its_trial_leaves_nothing(world, everything):
    before = world.snapshot()
    world.ok("doctor", "--run", "--strict")
    assert world.snapshot() == before


@pytest.mark.client
def test_a_session_has_no_hook_error_and_approves_nothing(world, everything):
    calls = write_call(world, "test_a.py", "def test_a():assert True"), ("Bash", {"command": "ls"})
    run = world.client(*calls, args=["--verdict", json.dumps({"ok": True, "reason": "Done."})])
    assert {hook["outcome"] for hook in run["hooks"]} == {"success"}
    assert not any('"allow"' in hook["stdout"] for hook in run["hooks"])
    assert new_in_git(world) == ["test_a.py"]


def test_the_projects_own_checks_pass_over_the_installed_files(world, everything):
    world.write("ruff.toml", 'lint.select = ["ALL"]\n')
    for tool, *args in (("ruff", "check"), ("ruff", "format", "--check"), ("black", "--check", "--fast")):
        done = world.call(program(tool), *args, ".")
        assert done.returncode == 0, done.stdout + done.stderr


def test_fields_of_the_wrong_kind_crash_nothing(world, everything):
    tool_input = {"file_path": "a\0\ud800.py", "content": 3}
    fields = {"cwd": 3, "transcript_path": 4, "session_id": None, "tool_name": "Write", "tool_input": tool_input}
    for event in ("PreToolUse", "PostToolUse", "SessionStart", "SessionEnd"):
        for command in commands(world, event):
            assert "decision" not in fire(world, event, command=command, **fields)


def test_input_that_is_no_event_gets_one_clear_line(world, everything):
    for command in {*commands(world, "PostToolUse"), *commands(world, "Stop")}:
        done = world.call("sh", "-c", command, stdin="[", CLAUDE_PROJECT_DIR=str(world.project))
        assert (done.returncode, done.stdout) == (1, "")
        assert done.stderr.endswith(": stdin must hold a Claude Code event as a JSON object\n")
