"""audit-log and save-transcript."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.installed import TOKEN, add, fire, new_in_git, write_call

LOG = ".claude/audit-log"
COPIES = ".claude/transcripts"


def entries(world, folder=LOG):
    return [json.loads(line) for path in world.path(folder).glob("*.jsonl") for line in path.read_text().splitlines()]


def is_private(folder):
    return not any(path.stat().st_mode & 0o077 for path in [folder, *folder.iterdir()])


@pytest.mark.client
def test_a_session_is_logged_privately_without_its_secrets(world):
    add(world, "audit-log")
    world.commit()
    world.client(("Bash", {"command": f"DB_PASSWORD=hunter22 echo {TOKEN}"}), write_call(world, "a", "unknown form"))
    logged = entries(world)
    assert [entry["hook_event_name"] for entry in logged] == ["UserPromptSubmit", *["PreToolUse", "PostToolUse"] * 2]
    assert logged[1]["tool_input"] == {"command": "DB_PASSWORD=*** echo ***"}
    assert not any(secret in str(logged) for secret in (TOKEN, "hunter22", "unknown form"))
    assert is_private(world.path(LOG))
    assert new_in_git(world) == ["a"]


def test_lines_stay_whole_while_parallel_writers_rotate(world):
    add(world, "audit-log", "--event", "Stop", kilobytes=10, keep=20)
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda number: fire(world, "Stop", number=number, text="é " * 500), range(24)))
    assert sorted(entry["number"] for entry in entries(world)) == list(range(24))
    assert max(path.stat().st_size for path in world.path(LOG).iterdir()) <= 10_000


def test_old_logs_go_and_a_trial_writes_nothing(world):
    add(world, "audit-log", "--event", "Stop", kilobytes=1, keep=1, folder="~/logs")
    for number in range(3):
        fire(world, "Stop", number=number, text="x " * 400)
    fire(world, "Stop", number=3, env={"CLAUDE_HOOKS_TRIAL": "1"})
    assert sorted(entry["number"] for entry in entries(world, "~/logs/audit-log")) == [1, 2]


def test_secrets_are_masked_by_key_and_at_the_cut(world):
    add(world, "audit-log", "--event", "PreToolUse")
    fire(
        world, "PreToolUse", tool_input={"a": [{"password": "two words", "pin_secret": 1234}], "b": "x " * 1990 + TOKEN}
    )
    [entry] = entries(world)
    assert entry["tool_input"]["a"] == [{"password": "***", "pin_secret": "***"}]
    assert TOKEN[:6] not in str(entry)


def test_a_link_in_the_project_does_not_lead_the_log_outside(world):
    add(world, "audit-log", "--event", "Stop")
    outside = world.write("~/outside/audit.jsonl", "mine")
    world.path(LOG).symlink_to(outside.parent)
    assert "leads out of the project" in fire(world, "Stop")["systemMessage"]
    assert [path.read_text() for path in outside.parent.iterdir()] == ["mine"]


@pytest.mark.client
def test_transcripts_are_saved_at_the_end_and_before_compaction(world):
    add(world, "save-transcript")
    world.commit()
    world.client(args=["--prompt", "Remember the heron."])
    world.client(args=["--prompt", "/compact", "--client-arg=--continue"])
    copies = sorted(world.path(COPIES).glob("*.jsonl"))
    assert [path.name.split("-")[1] for path in copies] == ["SessionEnd", "PreCompact", "SessionEnd"]
    assert all("Remember the heron." in path.read_text() and "Done." in path.read_text() for path in copies)
    assert is_private(world.path(COPIES))
    assert new_in_git(world) == []


def test_only_the_last_copies_stay_and_other_files_are_left(world):
    add(world, "save-transcript", keep=2)
    world.write(f"{COPIES}/0-mine.jsonl", "mine")
    for text in ("one", "two", "three"):
        fire(world, "SessionEnd", transcript_path=str(world.write("~/t.jsonl", text)), session_id="../../x")
    fire(world, "SessionEnd", transcript_path=str(world.path("absent")))
    assert [path.read_text() for path in sorted(world.path(COPIES).glob("*.jsonl"))] == ["mine", "two", "three"]
