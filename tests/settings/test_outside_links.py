"""A project's link does not make any command print what is outside the project."""

import json
import sys

import pytest

from support.world import LOCAL_SETTINGS, SETTINGS, USER_SETTINGS, hooks

MARK = "from-outside"
AS_SETTINGS = json.dumps({"model": MARK} | hooks("Stop", f"./{MARK}.sh"))
AS_SKILL = f"---\nhooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: ./{MARK}.sh\n---\n"
# The link, the file that it makes readable, and that file's text.
LINKS = {
    "text as settings": (SETTINGS, SETTINGS, f"{MARK} is no JSON"),
    "local settings": (LOCAL_SETTINGS, LOCAL_SETTINGS, AS_SETTINGS),
    "whole folder": (".claude", SETTINGS, AS_SETTINGS),
    "script": (".claude/hooks/a.sh", ".claude/hooks/a.sh", f"#!/bin/sh\nif {MARK} $CLAUDE_FILE_PATH\n"),
    "stray hooks": (".claude/hooks.json", ".claude/hooks.json", AS_SETTINGS),
    "skill": (".claude/skills/a", ".claude/skills/a/SKILL.md", AS_SKILL),
    "record": (".claude/claude-hooks.toml", ".claude/claude-hooks.toml", f'[doctor]\nignore = ["{MARK}"]'),
    "plugin": ("hooks/hooks.json", "hooks/hooks.json", f"{MARK} is no JSON"),
    "template": (
        ".claude/hook-templates/a",
        ".claude/hook-templates/a/template.toml",
        f'description = "{MARK}"\nprompt = "x"\n[events.Stop]',
    ),
}
COMMANDS = [
    ["lint"],
    ["lint", "--format", "sarif"],
    ["doctor"],
    ["doctor", "--unsafe-fixes", "--dry-run"],
    ["list"],
    ["explain", "Stop"],
    ["config", "show"],
    ["templates"],
    ["config", "set", "model", "opus", "--dry-run"],
]


def printed(world, *command):
    done = world.run(*command)
    return done.stdout + done.stderr


@pytest.mark.parametrize("case", LINKS)
def test_outside_content_is_printed_only_on_request(world, case):
    link, name, text = LINKS[case]
    world.write(f"~/outside/{name}", text, executable=True)
    world.path(link).parent.mkdir(parents=True, exist_ok=True)
    world.path(link).symlink_to(world.path(f"~/outside/{link}"))
    if case == "script":
        world.write(SETTINGS, hooks("Stop", f'"$CLAUDE_PROJECT_DIR"/{name}'))
    if case == "plugin":
        world.write(".claude-plugin/plugin.json", {"name": "a"})
    commands = [*COMMANDS, ["lint", name]]
    shown = "".join(printed(world, *command) for command in commands)
    assert MARK not in shown
    assert "--follow-links" in shown
    assert any(MARK in printed(world, *command, "--follow-links") for command in commands)


def test_a_link_into_gits_data_is_outside_too(world):
    world.write(".git/private", MARK)
    world.path(".claude").mkdir()
    world.path(SETTINGS).symlink_to("../.git/private")
    assert MARK not in printed(world, "lint")


def test_a_home_directory_in_git_is_not_the_project(world):
    world.path(".git").rename(world.home / ".git")
    world.path(".claude").mkdir()
    world.path(SETTINGS).symlink_to(world.write("~/private", MARK))
    assert MARK not in printed(world, "lint") + printed(world, "doctor")


def test_a_plugins_path_does_not_lead_outside(world):
    world.write("~/private.json", f"{MARK} is no JSON")
    world.write(".claude/skills/a/.claude-plugin/plugin.json", {"name": "a", "hooks": "./../../../../../private.json"})
    assert MARK not in printed(world, "doctor")


def test_a_linked_script_is_not_copied_or_shown(world):
    world.path("a.sh").symlink_to(world.write("~/private", f"#!/bin/sh\n# {MARK}\n"))
    shown = printed(world, "add", "--script", "a.sh", "--event", "Stop", "--dry-run")
    assert MARK not in shown and "--follow-links" in shown


def test_links_within_the_project_and_the_users_own_are_followed_without_a_word(world):
    world.path(".claude").mkdir()
    world.path("~/.claude").mkdir()
    world.path("python").symlink_to(sys.executable)
    world.path(SETTINGS).symlink_to(world.write("config/a.json", hooks("Stop", '"$CLAUDE_PROJECT_DIR"/python -V')))
    world.path(USER_SETTINGS).symlink_to(world.write(world.root / "dotfiles/a.json", hooks("Stop", "true")))
    assert len(world.json("list")["handlers"]) == 2
    assert world.ok("doctor").stderr == ""
    assert "true" in world.ok("list", cwd=world.home).stdout


def test_a_write_through_a_link_can_be_undone(world):
    outside = world.write("~/outside.json", "{}")
    world.path(".claude").mkdir()
    world.path(SETTINGS).symlink_to(outside)
    world.ok("config", "set", "model", "opus", "--follow-links")
    world.ok("undo")
    assert outside.read_text() == "{}"


def test_lint_does_not_enter_a_project_behind_a_link(world):
    world.write(f"~/outside/{SETTINGS}", f"{MARK} is no JSON")
    world.path("package").symlink_to(world.path("~/outside"))
    for name in (".", "package", f"package/{SETTINGS}"):
        assert MARK not in printed(world, "lint", name)
