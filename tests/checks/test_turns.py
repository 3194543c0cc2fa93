import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from claude_hooks_runtime.checks import handlers, turns
from claude_hooks_runtime.hook import Call
from support.installed import add, commands, edit, fire, write_call
from support.world import LOCAL_SETTINGS, SETTINGS, USER_SETTINGS, hooks

IN_ORDER = ["format", "/format", "lint", "/lint", "run-tests", "/run-tests"]


def add_step(world, name, *args):
    add(world, name, *args, command=f'echo {name} >> "$HOME/steps"; sleep 0.15; echo /{name} >> "$HOME/steps"; :')


def steps(world):
    return world.read("~/steps").split()


@pytest.mark.client
@pytest.mark.parametrize("event", ["PostToolUse", "Stop"])
def test_three_scopes_take_turns_and_each_goes_alone(world, event):
    for name, scope in (("run-tests", "user"), ("lint", "project"), ("format", "local")):
        add_step(world, name, "--event", event, "--scope", scope)
    world.client(write_call(world, "a.py", "w"))
    assert steps(world) == IN_ORDER
    world.ok("remove", "lint")
    world.client(("Read", {"file_path": str(world.path("a.py"))}), write_call(world, "a.py", "x"))
    assert steps(world)[6:] == IN_ORDER[:2] + IN_ORDER[4:]


def test_the_order_holds_when_they_start_in_reverse(world, claude):
    for name in ("run-tests", "lint", "format"):
        add_step(world, name, "--event", "Stop")
    for text in ("one", "two"):  # The two events are equal, as those of two stops can be.
        claude.write("a.py", text)
        with ThreadPoolExecutor() as pool:
            runs = []
            for command in commands(world, "Stop"):
                runs.append(pool.submit(fire, world, "Stop", command=command, transcript_path=str(claude.transcript)))
                time.sleep(0.05)
        assert [run.result() for run in runs] == [{}] * 3
    assert steps(world) == IN_ORDER * 2


def test_two_calls_are_never_at_once_on_one_file(world):
    add_step(world, "format")
    with ThreadPoolExecutor() as pool:
        list(
            pool.map(
                lambda number: edit(world, "a.py", "w", tool_response={"type": "create"}, tool_use_id=str(number)),
                range(3),
            )
        )
    assert steps(world) == IN_ORDER[:2] * 3


@pytest.fixture
def call(world, monkeypatch):
    """A Write of src/a.py, with lint registered."""
    monkeypatch.setattr("os.environ", world.env | {"CLAUDE_PROJECT_DIR": str(world.project)})
    world.write(SETTINGS, hooks("PostToolUse", "x/claude-hooks/lint.hook"))
    tool_input = {"file_path": str(world.path("src/a.py"))}
    return Call({"hook_event_name": "PostToolUse", "tool_name": "Write", "tool_input": tool_input}, [])


@pytest.fixture
def waits(call):
    return lambda: "format" in [handler.template for handler in handlers.started_by(call)]


def test_a_hook_that_stayed_away_is_not_waited_for_again(world, call, monkeypatch):
    world.write(USER_SETTINGS, hooks("PostToolUse", "x/claude-hooks/format.hook") | {"model": 3})
    naps = []
    monkeypatch.setattr(turns.time, "sleep", naps.append)
    for is_first in (True, False, False):
        naps.clear()
        with turns.turn(call, "lint"):
            assert bool(naps) == is_first


@pytest.mark.parametrize(
    ("event", "fields", "expected"),
    [
        ("PostToolUse", {}, True),
        ("PostToolUse", {"matcher": "Edit, Write"}, True),
        ("PostToolUse", {"matcher": "^Wr"}, True),
        ("PostToolUse", {"if": "Write(src/**/*.py)"}, True),
        ("PostToolUse", {"matcher": "Edit"}, False),
        ("PostToolUse", {"matcher": "("}, False),
        ("PostToolUse", {"if": "Edit(*.py)"}, False),
        ("PostToolUse", {"if": "Write(*.ts)"}, False),
        ("Stop", {}, False),
    ],
)
def test_lint_waits_only_for_a_handler_that_fires(world, waits, event, fields, expected):
    world.write(USER_SETTINGS, hooks(event, "x/claude-hooks/format.hook", **fields))
    assert waits() == expected


def test_lint_waits_neither_for_a_namesake_nor_for_a_broken_file(world, waits):
    world.write(USER_SETTINGS, hooks("PostToolUse", ".claude/hooks/format.py"))
    world.write(LOCAL_SETTINGS, '{"hooks": ')
    assert not waits()
