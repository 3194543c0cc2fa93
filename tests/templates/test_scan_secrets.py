import json

import pytest

from support.installed import TOKEN, add, context_of, edit, fire, write_call


def decision(world, tool, **tool_input):
    answer = fire(world, "PreToolUse", tool_name=tool, tool_input=tool_input)
    assert TOKEN[4:] not in json.dumps(answer)
    return answer and answer["hookSpecificOutput"]["permissionDecision"]


@pytest.mark.client
def test_a_credential_is_neither_written_nor_run_and_leftovers_are_named(world):
    add(world, "scan-secrets")
    calls = write_call(world, "a.py", f"x = '{TOKEN}'"), ("Bash", {"command": f"echo {TOKEN} > b"})
    run = world.client(*calls, write_call(world, "c.js", "let a;\nconsole.log(a)\n"))
    assert [result["is_error"] for result in run["tool_results"]] == [True, True, False]
    assert not world.path("a.py").exists() and not world.path("b").exists()
    assert TOKEN not in json.dumps([run["hooks"], run["tool_results"]])
    assert "c.js:2: a debug leftover, console.log" in run["model_saw"]


@pytest.mark.client
def test_a_prompt_with_a_credential_never_reaches_the_model(world):
    add(world, "scan-secrets")
    run = world.client(args=["--prompt", f"Use {TOKEN}"])
    assert run["turns"] == 0
    assert "GitHub token" in json.dumps(run) and TOKEN not in json.dumps(run)


@pytest.mark.client
def test_when_broken_it_stops_calls_but_not_prompts(world):
    add(world, "scan-secrets")
    world.path(".claude/hooks/claude-hooks/runtime").unlink()
    assert world.client(("Bash", {"command": "ls"}))["tool_results"][0]["is_error"]


def test_only_a_new_credential_is_stopped(world):
    add(world, "scan-secrets", exempt="tests/fixtures")
    old = str(world.write("old.py", f"x = '{TOKEN}'"))
    assert decision(world, "NotebookEdit", notebook_path="a.ipynb", new_source=TOKEN) == "deny"
    assert decision(world, "Edit", file_path="a.py", old_string="a", new_string=TOKEN) == "deny"
    assert decision(world, "Write", file_path=old, content=f"{TOKEN} {TOKEN[:-1]}z") == "deny"
    assert decision(world, "Write", file_path="tests/fixtures/../a.py", content=TOKEN) == "deny"
    assert decision(world, "Write", file_path="big", content="x = 1\n" * 500_000 + TOKEN) == "deny"
    assert not decision(world, "Edit", file_path="a.py", old_string=TOKEN, new_string="")
    assert not decision(world, "Write", file_path=old, content=f"y = '{TOKEN}'")
    assert not decision(world, "Write", file_path="tests/fixtures/a.py", content=TOKEN)
    assert fire(world, "UserPromptSubmit", prompt="Read $GITHUB_TOKEN") == {}


def test_after_an_edit_only_what_it_added_is_named(world):
    add(world, "scan-secrets")
    assert edit(world, "a.js", '// console.log(a)\nsay("console.log(a)")\nconsole.error(a)\n') == {}
    change = {
        "file_path": "a.py",
        "old_string": "breakpoint()\n",
        "new_string": "breakpoint()\npassword = 'hunter22'\n",
    }
    before = {"originalFile": "x = 1\nbreakpoint()\n"}
    text = context_of(fire(world, "PostToolUse", tool_name="Edit", tool_input=change, tool_response=before))
    assert "a.py:3: what looks like a hard-coded secret" in text
    assert "hunter22" not in text and "leftover" not in text
