"""The checks act on what the session wrote, and on nothing else."""

import json
import shlex
import sys

import pytest

from support.installed import add, new_in_git, provide, stand_in, write_call
from support.needs import program
from support.session import Session

DRAFT = "import os\nx=1\nprint(users_own)\n"
COMMIT = "git add -A && git -c user.name=t -c user.email=t@example.com commit -qm work"
HERE_DOCUMENT = "cat > made.py <<'END'\nimport sys\nprint( missing )\nEND"
PYTHON = shlex.quote(sys.executable)


@pytest.fixture
def project(world):
    """A Python project after `init --yes`, with a failing draft of the user's. Each start of a tool is logged."""
    for name in ("ruff", "pytest", "mypy"):
        stand_in(world, name, f'echo {name} >> "$HOME/started"; exec "{program(name)}" "$@"')
    world.write("pyproject.toml", "[tool.ruff.format]\n[tool.mypy]\n[tool.pytest.ini_options]\n")
    world.write("kept.py", "a = 1\n")
    world.ok("init", "--yes")
    world.commit()
    world.write("draft.py", DRAFT)
    world.write("test_draft.py", "def test_draft():\n    assert False\n")


@pytest.fixture
def lint(world):
    provide(world, "ruff")
    add(world, "lint", "format", "--event", "Stop")
    world.write("kept.py", "a = 1\nprint(old)\n")
    world.commit()
    world.write("draft.py", DRAFT)


def read_call(world, name):
    return "Read", {"file_path": str(world.path(name))}


def edit_call(world, name, old, new):
    return "Edit", {"file_path": str(world.path(name)), "old_string": old, "new_string": new}


def bash(command):
    return "Bash", {"command": command}


@pytest.mark.client
def test_a_session_that_only_reads_starts_no_tool_and_says_nothing(world, project):
    before = world.snapshot()
    run = world.client(read_call(world, "draft.py"), bash("cat draft.py | wc -l; git status"))
    assert not world.path("~/started").exists()
    assert not any(hook["stdout"] or hook["stderr"] for hook in run["hooks"])
    assert run["turns"] == 3
    assert before.items() <= world.snapshot().items()


@pytest.mark.client
def test_a_here_document_is_checked_and_the_users_draft_is_left(world, project):
    run = world.client(bash(HERE_DOCUMENT))
    assert "made.py:1:7: F821" in run["model_saw"]
    assert "users_own" not in run["model_saw"] and "Tests fail" not in run["model_saw"]
    assert (world.read("made.py"), world.read("draft.py")) == ("print(missing)\n", DRAFT)


@pytest.mark.client
def test_a_subagents_edit_of_the_draft_counts_but_the_rest_of_it_does_not(world, lint):
    agent = "Agent", {"description": "work", "prompt": "work", "run_in_background": False}
    calls = agent, read_call(world, "draft.py"), edit_call(world, "draft.py", "x=1", "x=1\ny=missing")
    run = world.client(*calls, args=["--allow", "Agent,Read,Edit"])
    assert "`missing`" in run["model_saw"] and "F401" not in run["model_saw"] and "`users_own`" not in run["model_saw"]
    assert world.read("draft.py") == DRAFT.replace("x=1", "x=1\ny = missing")


@pytest.mark.client
@pytest.mark.parametrize("how", ["Write", "Bash"])
def test_work_in_a_sibling_worktree_counts(world, lint, how):
    world.git("worktree", "add", "-q", "../side")
    side = world.project.parent / "side"
    calls = {
        "Write": write_call(world, side / "made.py", "print(missing)\n"),
        "Bash": bash(f"cd ../side && {HERE_DOCUMENT}"),
    }
    run = world.client(calls[how], args=["--client-arg=--add-dir", f"--client-arg={side}"])
    assert "made.py:1:7: F821" in run["model_saw"]


@pytest.mark.client
def test_a_failure_is_told_once_over_several_turns(world, project):
    world.path("test_draft.py").unlink()
    failing = "def test_new() -> None:\n    assert missing\n"
    first = world.client(write_call(world, "test_new.py", failing))
    assert "Tests fail after your changes" in first["model_saw"] and "name-defined" in first["model_saw"]
    for calls in ([], [write_call(world, "other.py", "b = 2\n")]):
        later = world.client(*calls, args=["--client-arg=--continue"])
        assert later["turns"] == len(calls) + 1


@pytest.mark.client
def test_a_fork_does_not_take_the_copied_history_for_new_work(world, lint):
    world.client(write_call(world, "made.py", "a = 1\n"))
    world.write("made.py", "a=1\nprint(by_the_user)\n")
    run = world.client(args=["--client-arg=--continue", "--client-arg=--fork-session"])
    assert (run["turns"], world.read("made.py")) == (1, "a=1\nprint(by_the_user)\n")


@pytest.mark.client
def test_a_large_file_of_which_the_client_keeps_no_copy(world, lint):
    text = DRAFT + "".join(f"v{number}={number}\n" for number in range(3000))
    world.write("draft.py", text)
    run = world.client(read_call(world, "draft.py"), edit_call(world, "draft.py", "v2000=2000", "v2000=missing"))
    assert "`missing`" in run["model_saw"] and "`users_own`" not in run["model_saw"]
    assert world.read("draft.py") == text.replace("v2000=2000", "v2000 = missing")


@pytest.mark.client
def test_committed_work_counts(world, lint):
    world.path("draft.py").unlink()
    run = world.client(bash(f"echo 'print(missing)' >> kept.py && {COMMIT}"))
    assert new_in_git(world) == []
    assert "`missing`" in run["model_saw"] and "`old`" not in run["model_saw"]


@pytest.mark.client
def test_a_session_without_a_transcript_touches_nothing_and_says_why(world, lint):
    run = world.client(write_call(world, "a.py", "a=1"), args=["--client-arg=--no-session-persistence"])
    assert all("keeps no transcript" in hook["stdout"] for hook in run["hooks"]) and run["hooks"]
    assert world.read("draft.py") == DRAFT


@pytest.mark.parametrize(
    "command",
    [
        "printf 'b=2\\nprint(missing)\\n' >> draft.py",
        "echo 'b=2\nprint(missing)' | tee -a draft.py",
        "cat >> draft.py <<END\nb=2\nprint(missing)\nEND\ngrep -n 'import os' draft.py",
    ],
)
def test_lines_that_a_command_adds_to_the_users_draft(world, claude, lint, command):
    claude.shell(command)
    reason = claude.stop()["reason"]
    assert "`missing`" in reason and "users_own" not in reason and "F401" not in reason
    assert world.read("draft.py") == DRAFT + "b = 2\nprint(missing)\n"


def test_what_a_program_writes_is_checked_but_not_rewritten(world, claude, lint):
    world.write("~/generate.py", f"open('made.py', 'w').write({DRAFT!r})")
    claude.shell(f"{PYTHON} ~/generate.py")
    reason = claude.stop()["reason"]
    assert "may not come from your changes" in reason and "made.py:3:7" in reason and "draft.py" not in reason
    assert world.read("made.py") == DRAFT


@pytest.mark.parametrize(
    "command",
    [
        "sleep 0",
        "grep -r x . > ~/found.txt",
        "touch draft.py; chmod +x draft.py",
        f"{PYTHON} -c 'print(1)'",
        "git -c user.name=t -c user.email=t@example.com stash -uq; sh -n draft.py; make -v draft.py; git stash pop -q",
        "npm test >/dev/null 2>&1; true",
        COMMIT,
        "git mv kept.py moved.py",
    ],
)
def test_what_the_user_saves_while_a_command_runs_is_the_users(world, claude, lint, command):
    claude.shell(command, meanwhile=lambda: world.write("draft.py", DRAFT * 2))
    assert claude.stop() == {}
    assert world.read("draft.py") == DRAFT * 2


def test_what_the_user_adds_to_claudes_file_is_the_users(world, claude, lint):
    claude.write("made.py", "first=1\n")
    world.write("made.py", "import os\nfirst=1\nprint( users_own )\n")
    assert claude.stop() == {}
    assert world.read("made.py") == "import os\nfirst = 1\nprint( users_own )\n"


def test_an_edit_that_was_taken_back_is_no_work(world, claude, project):
    claude.shell("true")
    claude.edit("kept.py", "1", "2")
    claude.shell("git checkout -q kept.py")
    world.path("~/started").unlink()
    assert claude.stop() == {}
    assert not world.path("~/started").exists()


def test_another_sessions_work_is_not_this_ones(world, claude, lint):
    Session(world, "two").write("made.py", "print( missing )\n")
    assert claude.stop() == {}


def test_nothing_is_checked_while_a_subagent_is_still_writing(world, claude, lint):
    claude.write("made.py", "print( missing )\n")
    assert claude.stop(background_tasks=[{"type": "subagent", "status": "running"}]) == {}
    assert "`missing`" in claude.stop(background_tasks=[{"type": "shell", "status": "running"}])["reason"]


def test_without_git(world, claude, lint):
    world.path(".git").rename(world.root / "git")
    claude.shell(HERE_DOCUMENT)
    reason = claude.stop()["reason"]
    assert "made.py" in reason and "draft.py" not in reason


def test_a_damaged_transcript_is_read_as_far_as_it_goes(world, claude, lint):
    odd = [{"type": "assistant", "message": {"content": [{"type": "tool_use", "name": "Edit", "input": 3}, 4]}}, []]
    claude.transcript.write_bytes("".join(json.dumps(each) + "\n" for each in odd).encode() + b'\xff{"tool_use"\n')
    claude.write("made.py", "print(missing)\n")
    assert "`missing`" in claude.stop()["reason"]


@pytest.mark.parametrize(
    "command",
    [
        "sed -i '/^import os/a print(missing)' *aft.py",
        "sed -i 's/x=1/x=missing/' draft.py && grep -n 'import os' draft.py",
        f"{PYTHON} - <<END\nimport os\nopen('draft.py', 'a').write('print(missing)' + os.linesep)\nEND",
        "echo draft.py | rev | rev | xargs sed -i 's/x=1/x=missing/'",
    ],
)
def test_a_file_that_a_program_edits_is_checked_and_never_rewritten(world, claude, lint, command):
    claude.shell(command)
    written = world.read("draft.py")
    reason = claude.stop()["reason"]
    assert "`missing`" in reason and reason.index("may not come from") < reason.index("draft.py")
    assert world.read("draft.py") == written


@pytest.mark.client
@pytest.mark.parametrize("events", [(), ("--event", "Stop")])
@pytest.mark.parametrize("who", ["main agent", "subagent"])
def test_the_users_line_that_an_edit_only_repeats_stays(world, who, events):
    provide(world, "ruff")
    add(world, "format", "lint", *events)
    padding = "".join(f"v{number} = {number}\n" for number in range(2000))
    world.write("big.py", "a = 1\n" + padding)
    world.commit()
    world.write("big.py", "import shlex\n\na = 1\n" + padding)
    agent = [("Agent", {"description": "work", "prompt": "work", "run_in_background": False})] * (who == "subagent")
    first = edit_call(world, "big.py", "import shlex\n\na = 1", "import shlex\n\na = 2")
    second = edit_call(world, "big.py", "v1999 = 1999", "v1999=[ 5 ]")
    world.client(*agent, read_call(world, "big.py"), first, second, args=["--allow", "Agent,Read,Edit"])
    assert world.read("big.py") == "import shlex\n\na = 2\n" + padding.replace("= 1999", "= [5]")


def test_the_users_draft_under_another_name_is_still_the_users(world, claude, lint):
    claude.shell("mv draft.py renamed.py")
    assert claude.stop() == {}
