import pytest

from support.installed import add, context_of, fire, stand_in


@pytest.mark.client
def test_the_model_gets_the_context_and_its_shell_the_exports(world):
    value = "it's $(touch x) $HOME"
    add(world, "context", require=["NEEDED", "ANTHROPIC_API_KEY"], notes="NOTES.md", export=f"MODE={value}", path="bin")
    world.write("NOTES.md", "\ufeffMind the café.\r\n")
    world.write("bin/own-tool", '#!/bin/sh\necho "mode: $MODE"\n', executable=True)
    world.git("switch", "-qc", "side-track")
    run = world.client(("Bash", {"command": "own-tool"}))
    for text in ("Git branch: No commits yet on side-track", "?? NOTES.md", "not set: NEEDED\\n", "\\nMind the café."):
        assert text in run["model_saw"]
    assert run["tool_results"][0]["content"] == f"mode: {value}"


@pytest.mark.client
def test_it_runs_again_after_compaction(world):
    add(world, "context")
    world.client()
    run = world.client(args=["--prompt", "/compact", "--client-arg=--continue"])
    assert ["Git branch" in hook["stdout"] for hook in run["hooks"] if hook["event"] == "SessionStart"] == [True, True]


def test_missing_dependencies_are_named(world):
    add(world, "context", "--event", "SubagentStart")
    world.write("package.json", {"dependencies": {"@a/here": "1", "gone": "1"}})
    world.write("node_modules/@a/here/package.json", {})
    world.write(
        "requirements.txt", "-r x.txt\nFlask-Login==1  # web\npywin32; os_name == 'nt'\nabsent\n".encode("utf-16")
    )
    world.write("pyproject.toml", '[project]\ndependencies = [\n  "uvicorn[all]>=1",  # don\'t\n  "last",\n]\n')
    world.write(".venv/lib/python3.12/site-packages/flask_login-1.dist-info/METADATA", "")
    text = context_of(fire(world, "SubagentStart"))
    assert "Node dependencies that are not installed: gone\n" in text
    assert text.endswith("Python dependencies that are not installed: absent, uvicorn, last")


def test_issues_come_only_when_asked_for(world):
    stand_in(
        world, "gh", """[ "$FAIL" ] && { echo log in first >&2; exit 4; }; echo '[{"number": 7, "title": "Crash"}]'"""
    )
    add(world, "context", "--event", "UserPromptSubmit", "--event", "SessionStart", issues="true")
    assert '#7 "Crash"' in context_of(fire(world, "SessionStart"))
    assert "#7" not in context_of(fire(world, "UserPromptSubmit"))
    answer = fire(world, "SessionStart", env={"FAIL": "1"})
    assert "log in first" in answer["systemMessage"] and "Git branch" in context_of(answer)


def test_exports_are_added_once_and_a_link_out_is_not_read(world):
    add(world, "context", export="A=1", notes="NOTES.md")
    world.path("NOTES.md").symlink_to(world.write("~/private", "private text"))
    env = {"CLAUDE_ENV_FILE": str(world.write("~/env", "export B=2"))}
    assert "private text" not in str([fire(world, "SessionStart", env=env) for _ in range(2)])
    assert world.read("~/env") == "export B=2\nexport A=1\n"
