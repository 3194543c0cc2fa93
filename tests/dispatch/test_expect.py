"""`test --expect` holds only if the verdict comes from handlers that work."""

import json

import pytest

from support import needs
from support.world import SETTINGS, hooks

HERE = '"$CLAUDE_PROJECT_DIR"'
SCRIPTS = {
    "crash.py": "raise KeyError('tool_input')\n",
    "typo.py": "if\n",
    "options.py": "import argparse\nargparse.ArgumentParser().parse_args()\n",
    "typo.sh": "echo checking >&2\nif true; then\n",
    "lacks.sh": "echo checking >&2\nno-such-reader | grep -q push && exit 2\nexit 0\n",
    "crash.js": "null.field\n",
    "users_test.py": "assert False\n",
}
FAILS_CLOSED = {"onFailure": "block"}


def answering(**fields):
    return f"echo '{json.dumps({'hookSpecificOutput': {'hookEventName': 'PreToolUse', **fields}})}'"


def try_out(world, command, fields, expect):
    for name, text in SCRIPTS.items():
        world.write(name, text)
    world.write(SETTINGS, hooks("PreToolUse", command, **fields))
    done = world.run("test", "PreToolUse", "--command", "ls", "--expect", expect, "--format", "json")
    return done, json.loads(done.stdout)


@pytest.mark.parametrize(
    ("command", "fields", "expect"),
    [
        (f"python3 {HERE}/crash.py", {}, "pass"),
        (f"python3 {HERE}/crash.py", {"async": True}, "none"),
        (f"python3 {HERE}/crash.py", FAILS_CLOSED, "deny"),
        (f"python3 {HERE}/crash.py || true", {}, "allow"),
        (f"python3 {HERE}/crash.py || exit 2", {}, "deny"),
        (f"python3 {HERE}/typo.py || exit 2", {}, "deny"),
        (f"python3 {HERE}/gone.py", {}, "deny"),
        (f"python3 {HERE}/options.py --strict", {}, "deny"),
        ("python3", {"args": ["gone.py"]}, "block"),
        ("python3 -c 'import gone' || exit 2", {}, "deny"),
        (f"node {HERE}/crash.js || exit 2", {}, "deny"),
        (f"node {HERE}/gone.js || exit 2", {}, "deny"),
        (f"sh {HERE}/gone.sh", {}, "deny"),
        (f"sh {HERE}/typo.sh", {}, "deny"),
        (f"bash {HERE}/typo.sh", {}, "deny"),
        (f"bash {HERE}/lacks.sh", {}, "pass"),
        (f"{HERE}/typo.sh", FAILS_CLOSED, "deny"),
        ("gone", {"args": []}, "pass"),
        ("if true; then", {}, "deny"),
        ("grep -qf gone.txt", {}, "deny"),
        ("kill -9 $$", {}, "pass"),
        ("sleep 30", {"timeout": 0.1} | FAILS_CLOSED, "deny"),
        ("echo '{}'; exit 1", {}, "pass"),
        ("echo '{nonsense}'", {}, "pass"),
        (answering(permissionDecision="no"), {}, "pass"),
        (answering(updatedInput={}), {}, "deny"),
        ("exit 2", {"timeout": "30"}, "pass"),
    ],
)
def test_the_expected_verdict_from_a_broken_handler_fails(world, command, fields, expect):
    if command.startswith("node"):
        world.env["PATH"] += f":{needs.program('node').parent}"
    done, answer = try_out(world, command, fields, expect)
    assert answer["blocked"] == (expect in ("deny", "block"))
    assert len(answer["broken"]) == 1
    assert done.returncode == 1
    assert f"expected {expect}, but 1 handler broke\n  .claude/settings.json:" in done.stderr


@pytest.mark.parametrize(
    ("command", "fields", "expect"),
    [
        ("true", FAILS_CLOSED, "pass"),
        ("echo 'checked 3 rules' >&2", {}, "pass"),
        ("exit 2", {}, "deny"),
        ("echo 'Permission denied: the ticket was not found' >&2; exit 2", FAILS_CLOSED, "deny"),
        (answering(permissionDecision="deny") + "; exit 1", {}, "deny"),
        (answering(permissionDecision="ask"), {}, "ask"),
        ("echo 'The tests fail:' >&2; echo users_test.py | xargs python3 || exit 2", {}, "deny"),
        ("echo typo.sh | xargs bash -n || exit 2", {}, "deny"),
    ],
)
def test_a_handler_that_answers_is_not_called_broken(world, command, fields, expect):
    done, answer = try_out(world, command, fields, expect)
    assert (done.returncode, answer["broken"]) == (0, [])


def test_a_sound_guard_does_not_cover_for_a_broken_one(world):
    world.write(SETTINGS, hooks("PreToolUse", "echo No >&2; exit 2", "exit 1"))
    assert world.run("test", "PreToolUse", "--expect", "deny").returncode == 1
    world.ok("test", "PreToolUse")
