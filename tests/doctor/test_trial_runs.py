"""`doctor --run`: what it runs, with what, and what it tells."""

import json
import re

import pytest

from claude_hooks.spec.events import EVENTS
from support.diagnosis import found
from support.world import SETTINGS, hooks


def every_event(command):
    return {"hooks": {event: [{"hooks": [{"type": "command", "command": command}]}] for event in EVENTS}}


def test_samples_name_no_file_of_the_users_and_leave_none_behind(world):
    found(world, {SETTINGS: every_event('cat >> "$HOME/events"')}, run=True)
    events = [json.loads(line) for line in world.read("~/events").splitlines()]
    assert {event["hook_event_name"] for event in events} == EVENTS.keys() - {"WorktreeCreate", "WorktreeRemove"}
    named = [
        part[key] for event in events for part in (event, event.get("tool_input", {})) for key in part if "path" in key
    ]
    assert len(named) > len(events)
    assert [path for path in named if path.startswith(str(world.home)) or world.path(path).exists()] == []


def test_sample_commands_are_harmless_as_code_and_as_words(world):
    found(world, {SETTINGS: hooks("PreToolUse", 'cat >> "$HOME/events"', matcher="Bash")}, run=True)
    commands = [json.loads(line)["tool_input"]["command"] for line in world.read("~/events").splitlines()]
    assert len(commands) == 4
    for command in commands:
        is_removal_of_nothing = re.fullmatch(r'rm -rf (/claude-hooks-trial-\w{8}) "\1-2"', command)
        only_prints = all(re.fullmatch(r"ls|echo\s[^$`;&|<>()*]*", line) for line in command.split("\n"))
        assert is_removal_of_nothing or only_prints


def test_a_hook_that_would_start_sessions_without_end_is_not_run(world):
    files = {SETTINGS: hooks("Stop", "touch ran; claude -p hello"), "~/bin/claude": "#!/bin/sh\n"}
    assert "starts-itself" in found(world, files, run=True)
    assert not world.path("ran").exists()


def test_each_hooks_time_is_told(world):
    world.write(SETTINGS, hooks("Stop", "true one", "true two"))
    assert re.findall(r"\d ms .*true (\w+)", world.ok("doctor", "--run").stderr) == ["one", "two"]


def test_a_credential_in_a_hooks_error_is_not_shown_even_in_part(world):
    token = "ghp_" + "aB3dE6gH9" * 4
    world.write("token", "x " * 72 + token)
    world.write(SETTINGS, hooks("Stop", 'cat "$CLAUDE_PROJECT_DIR"/token >&2; false'))
    report = world.ok("doctor", "--run").stdout
    assert "trial-crash" in report
    assert "aB3d" not in report


@pytest.mark.parametrize("scope", ["user", "project", "local"])
def test_all_templates_pass(world, scope):
    names = [template["name"] for template in world.json("templates")["templates"]]
    world.ok("add", *names, "--scope", scope)
    world.ok("doctor", "--run", "--strict")
