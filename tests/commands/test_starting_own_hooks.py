"""What `new` writes, and that a user's own hook starts in a clone and on Windows."""

import json
import os

import pytest

from claude_hooks.changes.plan import Plan
from claude_hooks.dispatch.running import payloads
from claude_hooks.errors import CommandError
from claude_hooks.install.editor import Editor, writable_source
from claude_hooks.install.scripts.starter_texts import starter_text
from claude_hooks.install.scripts.starters import add_starter
from claude_hooks.settings.places import Machine, Places
from claude_hooks.spec.events import EVENTS
from support import needs
from support.own_hooks import only_handler, provide_node, use_clone
from support.world import SETTINGS, hooks

LANGUAGES = ["python", "sh", "js"]
ECHO = ("Bash", {"command": "echo hello"})


def new_guard(world, lang, name="guard"):
    """A starter that is filled in to deny every call."""
    provide_node(world, lang)
    world.ok("new", name, "--event", "PreToolUse", "--matcher", "Bash", "--lang", lang)
    (script,) = world.path(".claude/hooks").glob("guard.*")
    text = script.read_text().replace('reason = ""', 'reason = "not today"').replace('reason=""', 'reason="not today"')
    script.write_text(text)
    return script.relative_to(world.project)


@pytest.mark.client
@pytest.mark.parametrize("lang", LANGUAGES)
def test_a_guard_judges_in_a_clone_without_execute_bits_and_locks_nobody_out_once_it_is_lost(world, lang):
    script = new_guard(world, lang)
    use_clone(world)
    assert not os.access(world.path(script), os.X_OK)
    assert "not today" in world.client(ECHO)["tool_results"][0]["content"]
    world.ok("doctor", "--strict")

    world.path(script).unlink()
    result = world.client(ECHO)
    assert result["tool_results"] == [{"is_error": False, "content": "hello"}]
    assert script.name in result["hooks"][0]["stderr"]
    assert "missing-script" in [finding["rule"] for finding in world.json("doctor")["findings"]]


@pytest.mark.parametrize(
    ("shebang", "body"),
    [
        ("/bin/bash -e", "[[ -n $1 ]] && echo $1"),
        ("/usr/bin/env -S python3 -u", "import sys; print(sys.argv[1])"),
        ("/usr/bin/env sh", "echo $1"),
    ],
)
def test_a_registered_script_runs_in_a_clone_without_execute_bits(world, shebang, body):
    script = world.write("tools/my hook", f"#!{shebang}\n{body}\n")
    world.ok("add", "--script", script, "--arg", "it works", "--event", "SessionStart")
    use_clone(world)
    assert "it works" in world.json("test", "SessionStart")["claude_sees"]


@pytest.mark.parametrize("shebang", ["/opt/my/venv/bin/python", "/usr/bin/awk -f"])
def test_an_unusual_interpreter_stays_in_the_script(world, shebang):
    world.ok("add", "--script", world.write("a", f"#!{shebang}\n"), "--event", "Stop", "--force")
    assert only_handler(world)["command"] == '"$CLAUDE_PROJECT_DIR"/a'


def test_the_doctor_reads_a_script_behind_the_check(world):
    script = world.write("a.py", "#!/usr/bin/env python3\nimport json, sys\nprint(json.load(sys.stdin)['toolInput'])\n")
    done = world.run("add", "--script", script, "--event", "PreToolUse")
    assert "tool_input" in done.stderr


def test_a_command_that_does_more_than_start_the_script_is_another_hook(world):
    world.write("a.sh", "#!/bin/sh\n", executable=True)
    for command in ('"$CLAUDE_PROJECT_DIR"/a.sh', 'A=1 sh "$CLAUDE_PROJECT_DIR"/a.sh'):
        world.ok("add", "--command", command, "--event", "Stop")
    assert len(world.json("list")["handlers"]) == 2


def test_adding_a_script_again_without_exec_form_leaves_one_working_hook(world):
    script = world.write("a.sh", "#!/bin/sh\necho it works\n")
    for flags in (["--exec"], []):
        world.ok("add", "--script", script, "--event", "SessionStart", *flags)
    assert "args" not in only_handler(world)
    assert "it works" in world.json("test", "SessionStart")["claude_sees"]


def test_adding_a_directly_started_script_again_replaces_its_command(world):
    script = world.write("a.sh", "#!/bin/sh\n", executable=True)
    world.write(SETTINGS, hooks("Stop", '"$CLAUDE_PROJECT_DIR"/a.sh', timeout=5))
    world.ok("add", "--script", script, "--event", "Stop")
    handler = only_handler(world)
    assert (handler["timeout"], "/bin/sh" in handler["command"]) == (5, True)
    world.ok("add", "--script", script, "--event", "Stop", "--arg", "other")
    assert len(world.json("list")["handlers"]) == 2


@pytest.mark.client
@pytest.mark.parametrize("module_type", ["module", "commonjs"])
def test_a_js_guard_denies_whatever_package_json_says(world, module_type):
    world.write("package.json", {"type": module_type})
    new_guard(world, "js", "guard.js")
    assert "not today" in world.client(ECHO)["tool_results"][0]["content"]


@pytest.mark.parametrize("suffix", [".mjs", ".cjs"])
def test_the_js_starter_of_every_event_is_both_a_module_and_commonjs(world, suffix):
    for event in EVENTS.values():
        script = world.write(f"starter{suffix}", starter_text(event, "js", None))
        payload = json.dumps(payloads.build(event, world.project))
        trial = {"CLAUDE_HOOKS_TRIAL": "1", "CLAUDE_PROJECT_DIR": str(world.project)}
        done = world.call(needs.program("node"), script, stdin=payload, **trial)
        assert (done.returncode, done.stderr) == (0, ""), event.name


@pytest.mark.parametrize(
    ("arguments", "file"), [(["a.js"], "a.js"), (["a.mjs"], "a.mjs"), (["a", "--lang", "js"], "a.mjs")]
)
def test_the_name_or_the_option_chooses_javascript(world, arguments, file):
    world.ok("new", *arguments, "--event", "Stop")
    assert only_handler(world)["command"] == f'node "$CLAUDE_PROJECT_DIR"/.claude/hooks/{file}'


def test_a_name_that_contradicts_the_language_is_refused(world):
    assert world.run("new", "a.py", "--lang", "js", "--event", "Stop").returncode == 2
    assert world.snapshot() == {}


@pytest.mark.parametrize("lang", LANGUAGES)
def test_a_starter_lists_the_fields_of_the_matchers_tools(world, lang):
    world.ok("new", "mine", "--event", "PreToolUse", "--matcher", "Edit|Task", "--lang", lang)
    (script,) = world.path(".claude/hooks").glob("mine.*")
    text = script.read_text()
    for expected in ("Edit: file_path, old_string, new_string", "optional: replace_all", "Agent: prompt, description"):
        assert expected in text
    assert "Bash" not in text


@pytest.mark.parametrize(
    ("event", "matcher", "listed"),
    [
        ("PostToolUse", "^Web", ["WebFetch", "WebSearch"]),
        ("PreToolUse", "*", []),
        ("PreToolUse", "mcp__.*", []),
        ("SubagentStop", "Read", []),
    ],
)
def test_only_tools_that_the_matcher_names_are_listed(event, matcher, listed):
    lines = starter_text(EVENTS[event], "python", matcher).splitlines()
    assert [line.split()[1].rstrip(":") for line in lines if line.startswith("#   ") and line[4] != " "] == listed


def new_on_windows(world, lang, programs):
    paths = [world.write(world.root / name, "", executable=True) for name in programs]
    env = {"USERPROFILE": str(world.home), "PATH": os.pathsep.join(str(path.parent) for path in paths)}
    plan = Plan(Places.at(Machine.detect(env, "win32"), world.project))
    editor = Editor(plan, writable_source(plan, "project"))
    return add_starter(editor, "mine", EVENTS["PreToolUse"], lang, None, {}).handler


@pytest.mark.parametrize(
    ("lang", "programs", "command", "file"),
    [
        ("python", ["WindowsApps/python3.exe", "Python312/python.exe"], "python", "mine.py"),
        ("python", ["WindowsApps/python3.exe", "WindowsApps/python.exe", "Windows/py.exe"], "py", "mine.py"),
        ("js", ["nodejs/node.exe"], "node", "mine.mjs"),
    ],
)
def test_without_git_bash_the_handler_needs_no_shell(world, lang, programs, command, file):
    arguments = [f"${{CLAUDE_PROJECT_DIR}}/.claude/hooks/{file}"]
    assert new_on_windows(world, lang, programs) == {"type": "command", "command": command, "args": arguments}


@pytest.mark.parametrize(("lang", "programs"), [("sh", ["Python312/python.exe"]), ("js", ["npm/node.cmd"])])
def test_without_git_bash_a_hook_that_cannot_start_is_refused(world, lang, programs):
    with pytest.raises(CommandError, match="cannot start on this machine"):
        new_on_windows(world, lang, programs)


def test_with_git_bash_the_command_names_the_python_that_exists(world):
    programs = ["WindowsApps/python3.exe", "Python312/python.exe", "Git/cmd/git.exe", "Git/bin/bash.exe"]
    command = new_on_windows(world, "python", programs)["command"]
    assert command.endswith('&& python "$CLAUDE_PROJECT_DIR"/.claude/hooks/mine.py')
