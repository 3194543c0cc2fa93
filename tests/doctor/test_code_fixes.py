"""The fixes to commands and scripts, and the claims about the client that the rules rest on."""

import pytest

from support.diagnosis import findings, found, lay_out
from support.twins import BASH, JS_READ, PY, SH, Twins
from support.world import SETTINGS

CHECK = "if grep -q touch; then\n  echo 'No touching' >&2\n  exit 2\nfi"
GUARD = SH + CHECK
TOUCH = ("Bash", {"command": "touch ran"})
TWO_LINES = ("Bash", {"command": "true\ntouch ran"})

DEAD_GUARDS = {
    "unquoted": ("$CLAUDE_PROJECT_DIR/.claude/hooks/hook.sh", GUARD),
    "single quotes": ("'${CLAUDE_PROJECT_DIR}/.claude/hooks/hook.sh'", GUARD),
    "backslashes": (r"bash .claude\hooks\hook.sh", GUARD),
    "relative": ("FOO=\u00e9\U0001f600 ./.claude/hooks/hook.sh", GUARD),
    "crlf": ("@", GUARD.replace("\n", "\r\n").replace("\r", "", 1)),
    "mode": ("@", "hook.sh\n" + CHECK),
    "bash under sh": ("@", "hook.sh\n#!/bin/sh\n[[ $(cat) == *touch* ]] || exit 0\necho 'No touching' >&2\nexit 2"),
    "echo": ("@", 'hook.sh\n#!/bin/sh\ne=$(cat)\necho "$e" | jq -r .tool_input.command | { ' + CHECK + "\n}"),
}


def guard_files(command, script):
    return Twins("", BASH, command, script).files(healthy=False)


def gets_through(world):
    (world.project / "sub").mkdir(exist_ok=True)
    world.client(("Bash", {"command": "cd sub"}), TWO_LINES)
    ran = world.path("sub/ran").exists()
    world.path("sub/ran").unlink(missing_ok=True)
    return ran


@pytest.mark.client
@pytest.mark.parametrize("name", DEAD_GUARDS)
def test_a_dead_guard_blocks_on_the_client_after_one_fix(world, name):
    lay_out(world, guard_files(*DEAD_GUARDS[name]))
    assert gets_through(world)
    world.ok("doctor", "--fix", "--strict")
    assert not gets_through(world)


FAILURES = {
    "python lacks its script": ('python3 "$CLAUDE_PROJECT_DIR"/gone.py', ""),
    "sh lacks its script": ('sh "$CLAUDE_PROJECT_DIR"/gone.sh', ""),
    "bash lacks its script": ('bash "$CLAUDE_PROJECT_DIR"/gone.sh', ""),
    "split path for python": ("python3 $CLAUDE_PROJECT_DIR/.claude/hooks/hook.py", PY),
    "shell syntax": ("@", GUARD.removesuffix("fi")),
    "python syntax": ("@", PY + "if"),
    "crlf under bash": ("bash @", SH + "exit 0\r"),
    "python under bash": ("bash @", PY + "print(json.dumps({}))"),
    "javascript under python": ("python3 @", JS_READ),
    "options after env": ("@", "hook.sh\n#!/usr/bin/env bash -e\n" + CHECK),
    "here-string": ("grep -q x <<< x", ""),
    "placeholder": ("test ${tool_input.command}", ""),
    "plugin variable": ('echo "${CLAUDE_PLUGIN_ROOT}" >&2; exit 2', ""),
    "exit 1": ("@", GUARD.replace("exit 2", "exit 1")),
    "or true": ("@ || true", GUARD),
    "subshell": ("@", SH + f"({CHECK})\nexit 0"),
    "bare except": ("@", PY + "try:\n    sys.exit(2)\nexcept:\n    pass"),
    "second read": ("@", SH + "cat > /dev/null\n" + CHECK),
    "stdin by name": ("@", SH + "cat /dev/stdin | { " + CHECK + "\n}"),
    "space after a colon": ("@", GUARD.replace("grep -q touch", 'grep -q \'"command": "touch\'')),
    "continue false": ("""echo '{"continue": false}'""", ""),
}


@pytest.mark.client
@pytest.mark.parametrize("name", FAILURES)
def test_the_stated_effect_is_what_the_client_does(world, name):
    made = findings(world, guard_files(*FAILURES[name]))
    [effect] = {finding.problem.effect for finding in made if finding.severity != "note"}
    world.client(TOUCH)
    assert effect == ("fails-open" if world.path("ran").exists() else "blocks-everything")


def test_fixes_change_only_the_faulty_text(world):
    script = SH + '# caf\u00e9\nf=$(jq -r .tool_input.file_path)\ngrep -q x $f || exit 0\necho "No x"\nexit 2'
    lay_out(world, Twins("", "PostToolUse Write", "@", script).files(healthy=False))
    before = world.read(".claude/hooks/hook.sh")
    world.ok("doctor", "--fix", "--strict")
    assert world.read(".claude/hooks/hook.sh") == before.replace("x $f", 'x "$f"').replace('"No x"', '"No x" >&2')


def test_a_relative_path_in_exec_form_gets_the_placeholder(world):
    twins = Twins("", BASH, "bash", GUARD, fields=(("args", [".claude/hooks/hook.sh"]),))
    lay_out(world, twins.files(healthy=False))
    world.ok("doctor", "--fix", "--strict")
    [handler] = world.settings()["hooks"]["PreToolUse"][0]["hooks"]
    assert handler["args"] == ["${CLAUDE_PROJECT_DIR}/.claude/hooks/hook.sh"]


def test_exit_1_becomes_exit_2_only_on_request(world):
    lay_out(world, guard_files("@", GUARD.replace("exit 2", "exit 1")))
    world.ok("doctor", "--fix")
    assert "exit 1" in world.read(".claude/hooks/hook.sh")
    world.ok("doctor", "--unsafe-fixes", "--strict")
    assert "exit 2" in world.read(".claude/hooks/hook.sh")


def test_a_finding_points_at_the_word_inside_the_command(world):
    [finding] = findings(world, guard_files('test "\u00e9" && cat $CLAUDE_PROJECT_DIR/a', ""))
    where = finding.problem.where
    assert world.read(SETTINGS)[where.start : where.end] == "$CLAUDE_PROJECT_DIR"


def test_a_script_that_two_hooks_share_has_its_problem_once(world):
    files = guard_files("@", GUARD.replace("exit 2", "exit 1"))
    groups = files[SETTINGS]["hooks"]["PreToolUse"]
    groups.append(groups[0] | {"matcher": "Write"})
    assert found(world, files, run=True) == ["refusal-does-not-block"]


@pytest.mark.parametrize("command", ["doctor", "lint"])
def test_checking_syntax_runs_nothing_from_the_project(world, command):
    trap = f'#!/bin/sh\ntouch "{world.project}/ran"\n'
    lay_out(world, guard_files("@", SH + "touch ran\nif"))
    lay_out(
        world, {"bin/node": trap, "bin/bash": trap, "startup.sh": trap, "a.js": "require('fs').mkdirSync('ran'); {"}
    )
    world.write(
        ".claude/settings.local.json", Twins("", "Stop", 'node "$CLAUDE_PROJECT_DIR"/a.js').files(False)[SETTINGS]
    )
    path = f"{world.project}/bin:{world.env['PATH']}"
    report = world.json(command, PATH=path, BASH_ENV=str(world.path("startup.sh")))
    assert "syntax-error" in [finding["rule"] for finding in report["findings"]]
    assert not world.path("ran").exists()
