import itertools

import pytest

from support.installed import from_release
from support.world import LOCAL_SETTINGS, SETTINGS, USER_SETTINGS, hooks

RECORD = ".claude/claude-hooks.toml"
SCRIPT = ".claude/hooks/claude-hooks/lint.hook"
HAND_WRITTEN = """{
\t"hooks": {
\t\t"Stop": [{ "note": "why", "hooks": [{ "type": "command", "command": "echo alone", "extra": 1.50 }] }],
\t\t"PreToolUse": [
\t\t\t{
\t\t\t\t"matcher": "Bash",
\t\t\t\t"hooks": [
\t\t\t\t\t{ "type": "command", "command": "echo first" },
\t\t\t\t\t{ "type": "command", "command": "echo second" }
\t\t\t\t]
\t\t\t}
\t\t]
\t},
\t"model": "opus"
}
"""


def listed(world):
    return {entry["handler"]["command"]: entry for entry in world.json("list")["handlers"]}


@pytest.mark.parametrize("command", ["echo first", "echo second"])
def test_disable_and_enable_give_the_file_back(world, command):
    world.write(SETTINGS, HAND_WRITTEN)
    before, ids = world.snapshot(), {name: entry["id"] for name, entry in listed(world).items()}
    assert "the team shares" in world.ok("disable", ids[command]).stdout
    assert command not in world.read(SETTINGS)
    assert {name: (entry["id"], entry["enabled"]) for name, entry in listed(world).items()} == {
        name: (ids[name], name != command) for name in ids
    }
    world.ok("enable", ids[command])
    assert world.snapshot() == before


def test_everything_disabled_comes_back_whole(world):
    world.write(SETTINGS, HAND_WRITTEN)
    value, ids = world.settings(), [entry["id"] for entry in listed(world).values()]
    world.ok("disable", *ids)
    assert world.settings() == {"model": "opus"}
    world.ok("enable", *ids)
    assert world.settings() == value
    assert '"extra": 1.50' in world.read(SETTINGS)


@pytest.mark.parametrize("order", list(itertools.permutations(["echo first", "echo second", "echo third"])))
def test_hooks_find_their_places_in_whatever_order_they_are_enabled(world, order):
    settings = hooks("Stop", "echo first", "echo second")
    settings["hooks"]["Stop"] += hooks("Stop", "echo third")["hooks"]["Stop"]
    world.write(SETTINGS, settings)
    before, ids = world.snapshot(), {name: entry["id"] for name, entry in listed(world).items()}
    for name in ids.values():
        world.ok("disable", name)
    for command in order:
        world.ok("enable", ids[command])
    assert world.snapshot() == before


def test_a_hook_that_spoils_the_file_stays_disabled_while_another_is_enabled(world):
    settings = hooks("PreToolUse", "echo good", "echo bad")
    settings["hooks"]["PreToolUse"][0]["hooks"][1]["timeout"] = "5"
    world.write(SETTINGS, settings)
    good, bad = (entry["id"] for entry in listed(world).values())
    world.ok("disable", good)
    world.ok("disable", bad)
    world.ok("enable", good)
    assert world.settings() == hooks("PreToolUse", "echo good")
    assert "ignores this whole file" in world.run("enable", bad).stderr


def test_the_record_is_as_private_as_the_project_settings(world):
    world.write(".gitignore", SETTINGS)
    world.write(SETTINGS, hooks("Stop", "echo private")).chmod(0o600)
    world.commit()
    world.ok("disable", listed(world)["echo private"]["id"])
    assert world.git("status", "--porcelain") == ""
    assert world.path(RECORD).stat().st_mode & 0o077 == 0


def test_a_tracked_local_file_gets_its_own_hook_back(world):
    world.write(LOCAL_SETTINGS, hooks("Stop", "echo mine"))
    world.commit()
    name = listed(world)["echo mine"]["id"]
    world.ok("disable", name)
    world.ok("enable", name)
    assert world.git("status", "--porcelain") == ""
    assert "git tracks" in world.ok("config", "set", "model", "opus", "--scope", "local").stderr


def test_a_damaged_record_stops_only_what_needs_it(world):
    world.ok("add", "lint")
    world.write(f"~/{RECORD}", "<<<<<<< HEAD")
    assert "not valid TOML" in world.ok("templates").stderr
    world.ok("config", "set", "model", "opus", "--scope", "user")
    assert "not valid TOML" in world.run("remove", "format").stderr
    world.ok("remove", "lint")


@pytest.mark.parametrize("first", [["update", "lint"], ["move", "lint", "--to", "local"], ["list"]])
def test_a_template_outlives_its_record(world, first):
    world.ok("add", "lint", "--set", "command=mine")
    world.path(RECORD).unlink()
    world.ok(*first)
    assert ["--command=mine" in command for command in listed(world)] == [True]
    world.ok("remove", "lint")
    assert not world.path(".claude/hooks").exists()


def test_a_filter_that_misses_says_where_the_hook_is(world):
    world.ok("add", "lint")
    assert "only on PostToolUse in project scope" in world.run("remove", "lint", "--scope", "user").stderr


def test_a_private_hook_is_kept_in_a_private_file(world):
    world.write(LOCAL_SETTINGS, hooks("Stop", "echo private"))
    assert "team" not in world.ok("disable", listed(world)["echo private"]["id"]).stdout
    assert world.git("status", "--porcelain") == ""
    assert world.path(".claude/claude-hooks.local.toml").stat().st_mode & 0o077 == 0


def test_a_disabled_template_keeps_its_files_until_it_is_removed(world):
    world.ok("add", "lint", "format")
    world.ok("disable", "lint")
    world.ok("remove", "format")
    assert world.path(SCRIPT).exists()
    world.ok("remove", "lint")
    assert world.snapshot() == {}


def test_a_templates_name_means_the_project_first(world):
    for scope in ("project", "user"):
        world.ok("add", "lint", "--scope", scope)
    assert "user scope" in world.ok("remove", "lint").stderr
    assert [entry["layer"] for entry in listed(world).values()] == ["user"]


def test_a_managed_hook_is_not_ours_to_change(world):
    world.write(world.managed / "managed-settings.json", hooks("Stop", "echo policy"))
    assert "managed" in world.run("remove", listed(world)["echo policy"]["id"]).stderr


@pytest.mark.parametrize(("origin", "goal"), list(itertools.permutations(["project", "local", "user"], 2)))
def test_move_takes_scripts_along(world, origin, goal):
    script = world.write(world.root / "greet.sh", "#!/bin/sh\necho greetings\n")
    world.ok("add", "--script", script, "--event", "SessionStart", "--scope", origin, *["--exec"] * (goal == "local"))
    script.unlink()
    world.write("NOTES.md", "remember the milk")
    world.ok(
        "add", "context", "--event", "SessionStart", "--set", "notes=NOTES.md", "--timeout", "9", "--scope", origin
    )
    own = next(entry["id"] for command, entry in listed(world).items() if "greet" in command)
    world.ok("move", "context", own, "--to", goal)
    assert {entry["layer"] for entry in listed(world).values()} == {goal}
    seen = world.json("test", "SessionStart")["claude_sees"]
    assert ("greetings" in seen, "remember the milk" in seen) == (True, True)
    assert len(list(world.home.rglob("greet.sh"))) == len(list(world.home.rglob("context.hook"))) == 1
    assert "up to date" in world.ok("update").stdout
    world.ok("doctor", "--strict")


def test_move_takes_edits_and_sourced_files_along(world):
    world.write(".claude/hooks/lib.sh", "echo from lib\n")
    script = world.write(".claude/hooks/a.sh", '#!/bin/sh\n. "$(dirname "$0")/lib.sh"\n')
    world.ok("add", "--script", script, "--event", "SessionStart")
    world.ok("add", "lint")
    world.write(SCRIPT, world.read(SCRIPT) + "# mine\n")
    world.ok("move", *(entry["id"] for entry in listed(world).values()), "--to", "user")
    world.ok("update")
    assert world.read(f"~/{SCRIPT}").endswith("# mine\n")
    assert "from lib" in world.json("test", "SessionStart")["claude_sees"]


def test_move_takes_data_along_but_does_not_publish_it(world):
    world.write("~/.claude/hooks/words.txt", "from data\n")
    script = world.write("~/.claude/hooks/a.sh", '#!/bin/sh\ncat "$(dirname "$0")/words.txt"\n')
    world.ok("add", "--script", script, "--event", "SessionStart", "--scope", "user")
    (entry,) = listed(world).values()
    assert "may be private" in world.run("move", entry["id"], "--to", "project").stderr
    world.ok("move", entry["id"], "--to", "local")
    assert "from data" in world.json("test", "SessionStart")["claude_sees"]


def test_move_does_not_publish_a_profile_or_a_credential(world):
    world.write("~/.claude/.env", "NAME=private\n")
    world.write("~/.claude/hooks/a.sh", '#!/bin/sh\nPASSWORD="hunter2-abc"\n', executable=True)
    world.write(USER_SETTINGS, hooks("Stop", ". ~/.claude/.env && true", "~/.claude/hooks/a.sh"))
    sourcing, holding = (entry["id"] for entry in listed(world).values())
    assert "credential in line 2" in world.run("move", holding, "--to", "project").stderr
    world.ok("move", sourcing, "--to", "project")
    assert list(world.home.rglob(".env")) == [world.path("~/.claude/.env")]


@pytest.mark.parametrize(
    "command",
    [
        "[ -x .claude/hooks/a.sh ] && .claude/hooks/a.sh",
        "! test -f .claude/hooks/a.sh || sh .claude/hooks/a.sh",
        "sh -c '.claude/hooks/a.sh'",
    ],
)
def test_move_rewrites_every_mention_of_the_script(world, command):
    world.write(".claude/hooks/a.sh", "#!/bin/sh\necho greetings\n", executable=True)
    world.write(SETTINGS, hooks("SessionStart", command))
    world.ok("move", listed(world)[command]["id"], "--to", "user")
    assert "greetings" in world.json("test", "SessionStart")["claude_sees"]


def test_a_script_that_looks_upward_stays_where_it_is(world):
    world.write("NOTES.md", "remember the milk")
    script = world.write(".claude/hooks/a.sh", '#!/bin/sh\ncat "$(dirname "$0")/../../NOTES.md"\n')
    world.ok("add", "--script", script, "--event", "SessionStart")
    (entry,) = listed(world).values()
    assert "another folder" in world.run("move", entry["id"], "--to", "user").stderr
    assert "stays where it is" in world.ok("move", entry["id"], "--to", "local").stdout
    assert "remember the milk" in world.json("test", "SessionStart")["claude_sees"]


def test_move_leaves_a_script_that_another_setting_runs(world):
    script = world.write(".claude/hooks/a.sh", "#!/bin/sh\n")
    world.write(SETTINGS, {"statusLine": {"type": "command", "command": ".claude/hooks/a.sh"}})
    world.ok("add", "--script", script, "--event", "Stop")
    world.ok("move", *(entry["id"] for entry in listed(world).values()), "--to", "local")
    assert script.exists()


def test_move_is_not_stopped_by_a_fault_that_the_hook_had_before(world):
    world.write(LOCAL_SETTINGS, hooks("Stop", "no-such-program"))
    warnings = world.ok("move", *(entry["id"] for entry in listed(world).values()), "--to", "project").stderr
    assert "missing-program" in warnings


def test_move_with_a_home_that_is_a_link(world):
    world.env["HOME"] = str(world.root / "link")
    (world.root / "link").symlink_to(world.home)
    world.ok("add", "--script", world.write("~/a.sh", "#!/bin/sh\n"), "--event", "Stop", "--scope", "user")
    world.ok("move", listed(world)['"$HOME"/a.sh']["id"], "--to", "project")
    assert list(listed(world)) == ['"$CLAUDE_PROJECT_DIR"/.claude/hooks/a.sh']


def test_a_record_does_not_choose_where_a_move_writes(world):
    world.ok("add", "lint")
    folder = world.path(SCRIPT).parent
    (folder / "a/b/c/d").mkdir(parents=True)
    (folder / "lint").symlink_to("a/b/c/d")
    world.write(folder / "planted", "text")
    world.write(RECORD, world.read(RECORD) + '[files]\n"lint/../../../../planted" = "0"\n')
    world.ok("move", "lint", "--to", "user")
    assert not world.path("~/planted").exists()


def test_update_refreshes_the_runtime_and_keeps_options(world):
    world.ok("add", "lint", "--set", "command=mine", "--matcher", "Write", "--timeout", "3")
    current = world.snapshot()
    world.ok("update", "--check")
    from_release(world, "0.1.9")
    world.path(SCRIPT).unlink()
    aged = world.snapshot()
    assert (world.run("update", "--check").returncode, world.snapshot()) == (1, aged)
    world.ok("update")
    assert world.snapshot() == current


def test_update_shows_a_diff_rather_than_overwrite_an_edit(world):
    world.ok("add", "lint")
    path = from_release(world, "0.1.9")
    path.write_text(path.read_text() + "# mine\n")
    assert "-# mine" in world.ok("update").stdout
    assert "# mine" in path.read_text()
    world.ok("update", "--force")
    assert "# mine" not in path.read_text()


def test_update_shows_an_edit_to_a_current_file_too(world):
    world.ok("add", "lint")
    world.write(SCRIPT, world.read(SCRIPT) + "# mine\n")
    assert "-# mine" in world.ok("update").stdout


def test_update_clears_away_a_template_that_was_deleted_by_hand(world):
    world.ok("add", "lint")
    world.write(SETTINGS, {"model": "opus"})
    assert "claude-hooks update" in world.run("remove", "lint").stderr
    assert "Cleared away lint" in world.ok("update").stdout
    assert list(world.snapshot()) == [world.path(SETTINGS)]


def test_doctor_repairs_a_local_guard_after_the_project_has_moved(world):
    world.ok("add", "guard-bash", "--scope", "local")
    world.project = world.project.rename(world.project.with_name("renamed"))
    assert world.json("test", "PreToolUse", "Bash")["blocked"]
    assert [finding["rule"] for finding in world.json("doctor")["findings"] if finding["severity"] != "note"] == [
        "missing-script"
    ]
    world.ok("doctor", "--fix")
    assert not world.json("test", "PreToolUse", "Bash")["blocked"]
    world.ok("remove", "guard-bash")
    assert world.snapshot() == {}


@pytest.mark.parametrize(
    ("typed", "offered"), [("add li", "lint"), ("remove li", "lint"), ("add lint --event PostToolB", "PostToolBatch")]
)
def test_shell_completion(world, typed, offered):
    world.ok("add", "lint")
    words = {"COMP_WORDS": f"claude-hooks {typed}", "COMP_CWORD": str(len(typed.split()))}
    assert world.ok(_CLAUDE_HOOKS_COMPLETE="complete_bash", **words).stdout.split() == [offered]
