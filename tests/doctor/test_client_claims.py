"""What the rules say of their examples, tried on the real client."""

import pytest

from claude_hooks.doctor.engine import all_rules
from support.diagnosis import lay_out
from support.world import World

pytestmark = pytest.mark.client
GIT = ("Bash", {"command": "git --version"})
PUSH = ("Bash", {"command": "echo git push"})


def both(tmp_path, name, call=GIT, check=0):
    """The client's account of the bad example, then of the good one."""
    rule = all_rules()[name]
    for kind in ("bad", "good"):
        world = World(tmp_path / kind)
        start = lay_out(world, getattr(rule.checks[check], kind))
        yield world.client(call, args=["--cwd", world.path(start)])


@pytest.mark.parametrize(
    "name",
    [
        *("invalid-handler", "flat-handler", "unknown-event", "misplaced-hooks", "unread-file", "matcher-case"),
        *("rule-as-matcher", "dead-matcher", "dead-if", "joined-if", "hooks-switched-off", "started-in-subfolder"),
    ],
)
def test_the_hook_never_runs(tmp_path, name):
    assert [len(run["hooks"]) for run in both(tmp_path, name)] == [0, 1]


@pytest.mark.parametrize("name", ["ineffective-key", "ignored-matcher", "empty-override", "duplicate-hook"])
def test_the_hook_runs_once_all_the_same(tmp_path, name):
    assert [len(run["hooks"]) for run in both(tmp_path, name)] == [1, 1]


def test_the_script_runs_twice(tmp_path):
    assert [len(run["hooks"]) for run in both(tmp_path, "runs-twice")] == [2, 1]


@pytest.mark.parametrize("name", ["unsupported-type", "shell-syntax-in-exec-form"])
def test_the_hook_fails(tmp_path, name):
    assert [run["hooks"][0]["outcome"] for run in both(tmp_path, name)] == ["error", "success"]


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("async-guard", PUSH),
        ("ineffective-permission-rule", ("Write", {"file_path": ".env", "content": "A=1"})),
        ("invalid-permission-rule", ("Bash", {"command": "git push --help > /dev/null 2>&1; true"})),
    ],
)
def test_the_call_is_not_stopped(tmp_path, name, call):
    assert [run["tool_results"][0]["is_error"] for run in both(tmp_path, name, call)] == [False, True]


def test_an_unquoted_export_is_cut_short(tmp_path):
    runs = both(
        tmp_path, "environment-not-kept", ("Bash", {"command": "env | grep -c '^EDITOR=code --wait$'"}), check=1
    )
    assert [run["tool_results"][0]["content"].split()[-1] for run in runs] == ["0", "1"]
