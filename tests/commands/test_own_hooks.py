import os

import pytest

from claude_hooks.spec.events import EVENTS
from support.own_hooks import only_handler, provide_node
from support.world import SETTINGS


@pytest.mark.parametrize(
    ("arguments", "handler"),
    [
        (
            ["--command", "echo 'a b'", "--if", "Bash(git *)", "--timeout", "2.5"],
            {"type": "command", "command": "echo 'a b'", "if": "Bash(git *)", "timeout": 2.5},
        ),
        (
            ["--command", "echo", "--arg", "a b", "--async-rewake"],
            {"type": "command", "command": "echo", "args": ["a b"], "asyncRewake": True},
        ),
        (["--command", "true", "--async"], {"type": "command", "command": "true", "async": True}),
        (["--prompt", "Fine?", "--model", "haiku"], {"type": "prompt", "prompt": "Fine?", "model": "haiku"}),
        (["--agent", "Check it"], {"type": "agent", "prompt": "Check it"}),
        (
            ["--url", "http://localhost:1/x", "--header", "Authorization: Bearer $TOKEN", "--on-failure", "block"],
            {
                "type": "http",
                "url": "http://localhost:1/x",
                "onFailure": "block",
                "headers": {"Authorization": "Bearer $TOKEN"},
                "allowedEnvVars": ["TOKEN"],
            },
        ),
        (
            ["--mcp-tool", "plugin:a:b/scan", "--input", '{"a": 1}'],
            {"type": "mcp_tool", "server": "plugin:a:b", "tool": "scan", "input": {"a": 1}},
        ),
    ],
    ids=range(7),
)
def test_every_handler_type(world, arguments, handler):
    for _ in range(2):
        world.ok("add", *arguments, "--event", "PostToolUse", "--matcher", "Bash")
    assert only_handler(world) == handler


@pytest.mark.parametrize(
    "arguments",
    [
        ["--command", "true"],
        ["--command", "true", "--prompt", "x", "--event", "Stop"],
        ["--prompt", "x", "--event", "SessionStart"],
        ["--prompt", "x", "--async", "--event", "Stop"],
        ["--url", "nowhere", "--event", "PreToolUse"],
        ["--url", "nowhere", "--event", "Stop"],
        ["--script", "missing.sh", "--event", "Stop"],
        ["--command", 'python3 "$CLAUDE_PROJECT_DIR"/missing.py', "--event", "PreToolUse"],
        ["--command", "true", "--if", "Bash(a)|Bash(b)", "--event", "PreToolUse"],
    ],
    ids=str,
)
def test_a_hook_that_cannot_work_is_refused(world, arguments):
    assert world.run("add", *arguments).returncode in (1, 2)
    assert world.snapshot() == {}


@pytest.mark.parametrize("scope", ["project", "local", "user"])
@pytest.mark.parametrize("form", [[], ["--exec"]], ids=["shell", "exec"])
@pytest.mark.parametrize("name", ["tools/it's $mine.sh", "~/bin/outside.sh"])
def test_a_script_runs_from_any_scope(world, scope, form, name):
    script = world.write(name, '#!/bin/sh\necho "got $1"\n')
    world.ok("add", "--script", script, "--arg", "a b", "--event", "SessionStart", "--scope", scope, *form)
    assert "got a b" in world.json("test", "SessionStart")["claude_sees"]
    if scope == "project":
        assert str(world.root) not in world.read(SETTINGS)


def test_a_copied_script_overwrites_nothing_and_its_original_is_untouched(world):
    world.write(".claude/hooks/check.py", "mine")
    original = world.write("~/check.py", "print('hello')\r\n")
    world.ok("add", "--script", original, "--event", "SessionStart")
    assert only_handler(world)["command"].endswith('python3 "$CLAUDE_PROJECT_DIR"/.claude/hooks/check-2.py')
    assert world.read(".claude/hooks/check.py") == "mine"
    assert not os.access(original, os.X_OK)


@pytest.mark.parametrize("lang", ["python", "sh", "js"])
def test_a_starter_for_every_event_is_healthy_and_blocks_nothing(world, lang):
    provide_node(world, lang)
    world.commit()
    for event in EVENTS:
        world.ok(
            "new",
            event.lower(),
            "--event",
            event,
            "--lang",
            lang,
            *(["--matcher", ".envrc"] * (event == "FileChanged")),
        )
        result = world.json("test", event)
        assert (result["blocked"], [entry["exit_code"] for entry in result["handlers"]]) == (False, [0]), event
    world.ok("doctor", "--run", "--strict")
    assert len(world.git("worktree", "list").splitlines()) == 1


@pytest.mark.parametrize(("lang", "empty"), [("python", 'reason = ""'), ("sh", 'reason=""'), ("js", 'reason = ""')])
@pytest.mark.parametrize("event", ["PreToolUse", "PermissionRequest", "UserPromptSubmit", "Stop", "PostToolUseFailure"])
def test_a_starters_answer_takes_effect(world, lang, empty, event):
    provide_node(world, lang)
    world.ok("new", "mine", "--event", event, "--lang", lang)
    (script,) = world.path(".claude/hooks").glob("mine.*")
    script.write_text(script.read_text().replace(empty, empty[:-1] + 'say \\"no\\""'))
    result = world.json("test", event)
    assert result["blocked"] == (event != "PostToolUseFailure")
    assert 'say "no"' in result["claude_sees"] + result["user_sees"]


def test_new_overwrites_nothing(world):
    world.write(".claude/hooks/mine.py", "mine")
    assert world.run("new", "mine", "--event", "Stop").returncode == 1
    assert world.run("new", "../mine", "--event", "Stop").returncode == 2
    assert world.read(".claude/hooks/mine.py") == "mine"


@pytest.mark.client
@pytest.mark.parametrize("lang", ["python", "sh", "js"])
def test_worktrees_still_work_with_the_starters(world, lang):
    provide_node(world, lang)
    world.ok("new", "make", "--event", "WorktreeCreate", "--lang", lang)
    world.ok("new", "drop", "--event", "WorktreeRemove", "--lang", lang)
    world.commit()
    calls = [("EnterWorktree", {"name": "idea"}), ("Bash", {"command": "git branch --show-current"})]
    result = world.client(
        *calls,
        ("ExitWorktree", {"action": "remove", "discard_changes": True}),
        args=["--allow", "Bash,EnterWorktree,ExitWorktree"],
    )
    assert [call["is_error"] for call in result["tool_results"]] == [False] * 3
    assert result["tool_results"][1]["content"] == "worktree-idea"
    assert len(world.git("worktree", "list").splitlines()) == 1


def test_a_starter_does_not_hide_a_module_of_python(world):
    world.ok("new", "types", "--event", "Stop")
    assert [handler["exit_code"] for handler in world.json("test", "Stop")["handlers"]] == [0]


def test_a_star_and_no_matcher_are_the_same_hook(world):
    world.ok("add", "--command", "true", "--event", "PreToolUse", "--matcher", "*")
    assert "Already installed" in world.ok("add", "--command", "true", "--event", "PreToolUse").stdout


def test_a_long_path_is_shortened_at_its_start(world):
    assert "Added .../check.py on Stop" in world.ok("new", "check", "--event", "Stop", "--scope", "local").stdout


def test_the_suggested_trial_reaches_the_hook(world):
    said = world.ok("add", "--command", "true", "--event", "SubagentStop", "--matcher", "reviewer").stdout
    assert len(world.json(*said.partition("Try it: claude-hooks ")[2].split())["handlers"]) == 1
