"""audit-log and save-transcript."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from claude_hooks_runtime.storage import project_state
from support.installed import TOKEN, add, fire, new_in_git, write_call


def kept(world, name):
    return world.path("~/.local/state/claude-hooks") / project_state(world.project) / name


def entries(world, folder=None):
    logs = (folder or kept(world, "audit-log")).glob("*.jsonl")
    return [json.loads(line) for path in logs for line in path.read_text().splitlines()]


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
    assert is_private(kept(world, "audit-log"))
    assert new_in_git(world) == ["a"]


def test_lines_stay_whole_while_parallel_writers_rotate(world):
    add(world, "audit-log", "--event", "Stop", kilobytes=10, keep=20)
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda number: fire(world, "Stop", number=number, text="é " * 500), range(24)))
    assert sorted(entry["number"] for entry in entries(world)) == list(range(24))
    assert max(path.stat().st_size for path in kept(world, "audit-log").iterdir()) <= 10_000


def test_old_logs_go_and_a_trial_writes_nothing(world):
    add(world, "audit-log", "--event", "Stop", kilobytes=1, keep=1, folder="~/logs")
    for number in range(3):
        fire(world, "Stop", number=number, text="x " * 400)
    fire(world, "Stop", number=3, env={"CLAUDE_HOOKS_TRIAL": "1"})
    assert sorted(entry["number"] for entry in entries(world, world.path("~/logs/audit-log"))) == [1, 2]


def test_secrets_are_masked_by_key_and_at_the_cut(world):
    add(world, "audit-log", "--event", "PreToolUse")
    fire(
        world, "PreToolUse", tool_input={"a": [{"password": "two words", "pin_secret": 1234}], "b": "x " * 1990 + TOKEN}
    )
    [entry] = entries(world)
    assert entry["tool_input"]["a"] == [{"password": "***", "pin_secret": "***"}]
    assert TOKEN[:6] not in str(entry)


@pytest.mark.client
def test_the_output_of_a_failed_command_is_not_logged(world):
    add(world, "audit-log")
    world.write("notes", "in no known form")
    world.client(("Bash", {"command": "cat notes; cat notes >&2; exit 3"}))
    assert entries(world)[-1]["error"].startswith("Exit code 3 [")
    assert "no known form" not in str(entries(world))


@pytest.mark.parametrize(
    ("event", "fields"),
    [
        ("PostToolUseFailure", {"error": "String not found: quoted"}),
        ("PostToolBatch", {"tool_calls": [{"tool_response": "quoted"}]}),
        ("Stop", {"last_assistant_message": "It says quoted"}),
        ("PostCompact", {"compact_summary": "It says quoted"}),
        ("UserPromptSubmit", {"prompt": "<task-notification><result>quoted</result>"}),
    ],
)
def test_output_under_other_names_is_logged_by_size(world, event, fields):
    add(world, "audit-log", "--event", event)
    fire(world, event, **fields)
    assert "quoted" not in str(entries(world))
    assert "characters]" in str(entries(world))


@pytest.mark.parametrize("scope", ["project", "local", "user"])
@pytest.mark.parametrize("template", ["audit-log", "save-transcript"])
def test_add_says_where_the_records_go_and_the_project_gets_none(world, template, scope):
    said = world.ok("add", template, "--event", "SessionEnd", "--scope", scope).stdout
    folder = said.partition(" writes to ")[2].split()[0].rstrip(",")
    fire(world, "SessionEnd", transcript_path=str(world.write("~/t.jsonl", "text")))
    assert len(list(world.path(folder).glob("*.jsonl"))) == 1
    assert list(world.project.rglob("*.jsonl")) == []


def test_projects_of_one_name_have_a_log_each(world):
    add(world, "audit-log", "--event", "Stop", "--scope", "user")
    namesake = world.write("~/elsewhere/my project/a", "").parent
    fire(world, "Stop", number=1)
    fire(world, "Stop", number=2, env={"CLAUDE_PROJECT_DIR": str(namesake)})
    assert [entry["number"] for entry in entries(world)] == [1]


def test_records_left_in_the_project_stay_and_update_points_them_out(world):
    add(world, "audit-log", "--event", "Stop")
    earlier = world.write(".claude/audit-log/audit.jsonl", "earlier")
    assert ".claude/audit-log still holds earlier records" in world.ok("update").stderr
    fire(world, "Stop")
    assert earlier.read_text() == "earlier"


@pytest.mark.client
def test_transcripts_are_saved_at_the_end_and_before_compaction(world):
    add(world, "save-transcript")
    world.commit()
    world.client(args=["--prompt", "Remember the heron."])
    world.client(args=["--prompt", "/compact", "--client-arg=--continue"])
    copies = sorted(kept(world, "transcripts").glob("*.jsonl"))
    assert [path.name.split("-")[1] for path in copies] == ["SessionEnd", "PreCompact", "SessionEnd"]
    assert all("Remember the heron." in path.read_text() and "Done." in path.read_text() for path in copies)
    assert is_private(kept(world, "transcripts"))
    assert new_in_git(world) == []


def test_only_the_last_copies_stay_and_other_files_are_left(world):
    add(world, "save-transcript", keep=2)
    world.write(kept(world, "transcripts") / "0-mine.jsonl", "mine")
    for text in ("one", "two", "three"):
        fire(world, "SessionEnd", transcript_path=str(world.write("~/t.jsonl", text)), session_id="../../x")
    fire(world, "SessionEnd", transcript_path=str(world.path("absent")))
    assert [path.read_text() for path in sorted(kept(world, "transcripts").glob("*.jsonl"))] == ["mine", "two", "three"]
