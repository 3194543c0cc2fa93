"""Installed hooks after a clone, a merge or a hand edit. The settings alone say what is installed."""

import json
import shutil

import pytest

from support.installed import RUNTIME, add, commands, from_release, new_in_git
from support.needs import program
from support.world import REPOSITORY, SETTINGS, World

FOLDER = ".claude/hooks/claude-hooks"
RECORD = ".claude/claude-hooks.toml"
GUARD = f"{FOLDER}/guard-bash.hook"
DEPLOY, TOUCH = ("Bash", {"command": "make deploy"}), ("Bash", {"command": "touch made"})


@pytest.fixture
def guarded(world):
    add(world, "guard-bash", deny="make deploy")
    world.commit()
    return world


def assert_the_guard_judges(world):
    world.path("made").unlink(missing_ok=True)
    run = world.client(DEPLOY, TOUCH)
    assert "guard-bash [" in str(run["tool_results"][0]["content"]) and world.path("made").exists()


def rules_found(world, command="doctor"):
    return [finding["rule"] for finding in world.json(command)["findings"] if finding["rule"] != "untrusted-folder"]


def options(world):
    return [entry["options"] for entry in world.json("list")["handlers"]]


def lose_all_but_the_settings(world):
    shutil.rmtree(world.path(".claude/hooks"))
    world.path(RECORD).unlink()


@pytest.mark.client
@pytest.mark.parametrize(
    "cure", [["doctor", "--fix"], ["lint", "--fix"], ["update"], ["add", "guard-bash"]], ids=" ".join
)
def test_a_clone_with_only_the_settings(guarded, cure):
    lose_all_but_the_settings(guarded)
    assert guarded.client(TOUCH)["tool_results"][0]["is_error"]
    assert rules_found(guarded) == rules_found(guarded, "lint") == ["incomplete-template"]
    guarded.ok(*cure)
    assert_the_guard_judges(guarded)
    assert set(new_in_git(guarded)) <= {RECORD, "made"}


@pytest.mark.client
def test_without_their_files_other_hooks_block_nothing_and_can_be_removed(world):
    add(world, "audit-log", "lint", "run-tests")
    for lost in (lambda: world.path(RUNTIME).unlink(), lambda: lose_all_but_the_settings(world)):
        lost()
        run = world.client(TOUCH)
        assert (run["turns"], run["tool_results"][0]["is_error"]) == (2, False)
    world.ok("remove", "audit-log", "lint", "run-tests")
    assert world.settings() == {}


@pytest.mark.client
def test_two_branches_that_add_templates_conflict_only_in_the_settings(world):
    world.commit()
    for branch, names in (("one", ["guard-bash"]), ("two", ["protect-files", "lint"])):
        world.git("checkout", "-qb", branch, "main")
        world.ok("add", *names, *["--set", "deny=make deploy"] * (branch == "one"))
        world.commit()
    theirs = json.loads(world.git("show", f"one:{SETTINGS}"))
    merged = world.settings()
    world.call("git", "-c", "user.name=t", "-c", "user.email=t@example.com", "merge", "one")
    assert world.git("diff", "--name-only", "--diff-filter=U").split() == [SETTINGS]
    assert world.run("update").returncode == 1 and world.path(GUARD).exists()
    merged["hooks"]["PreToolUse"] += theirs["hooks"]["PreToolUse"]
    world.write(SETTINGS, merged)
    world.ok("remove", "protect-files", "lint")
    assert rules_found(world) == []
    assert_the_guard_judges(world)


@pytest.mark.client
def test_a_repeated_hooks_key_loses_no_file(guarded):
    whole = guarded.read(SETTINGS)
    guarded.write(SETTINGS, whole.rstrip().removesuffix("}") + ', "hooks": {"Stop": []}}')
    guarded.ok("update")
    add(guarded, "lint")
    guarded.ok("remove", "lint")
    guarded.write(SETTINGS, whole)
    assert_the_guard_judges(guarded)


@pytest.mark.client
def test_an_option_that_was_added_by_hand_stays(world):
    add(world, "guard-bash")
    settings = world.settings()
    settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"] += ' --deny="make deploy" --own=$HOME 2>/dev/null'
    world.write(SETTINGS, settings)
    add(world, "guard-bash", off="containers")
    world.ok("update")
    assert commands(world, "PreToolUse")[0].endswith('--off=containers --deny="make deploy" --own=$HOME 2>/dev/null')
    assert_the_guard_judges(world)


def test_adding_to_a_list_and_taking_from_it(guarded):
    guarded.ok(
        "add", "guard-bash", "--set", "deny+=make clean", "--set", "branches+=staging", "--set", "branches-=trunk"
    )
    branches = "branches=main,master,develop,production,prod,release/*,staging"
    assert options(guarded) == [[branches, "deny=make deploy", "deny=make clean"]]
    assert "'deny=make clean'" in guarded.ok("list").stdout
    assert 'no longer holds "make deploy"' in guarded.ok("add", "guard-bash", "--set", "deny-=make deploy").stdout
    told = guarded.ok("add", "guard-bash", "--set", "deny=npm publish").stdout
    assert 'no longer holds "make clean"' in told and "deny+=" in told
    assert options(guarded) == [[branches, "deny=npm publish"]]
    assert "not a list" in guarded.run("add", "lint", "--set", "command+=x").stderr


def test_a_prompts_options_are_read_from_the_prompt(world):
    add(world, "verify-done", criteria="The {docs} are current.")
    world.path(RECORD).unlink()
    add(world, "verify-done", "--event", "SubagentStop")
    assert options(world) == [["criteria=The {docs} are current."]] * 2
    world.ok("remove", "verify-done")
    assert world.settings() == {}


@pytest.mark.client
def test_an_event_that_was_changed_by_hand(guarded):
    add(guarded, "notify", "--event", "Stop")
    guarded.write(SETTINGS, guarded.read(SETTINGS).replace('"Stop"', '"SubagentStop"'))
    for command in (
        ["update"],
        ["update", "--check"],
        ["disable", "notify"],
        ["enable", "notify"],
        ["remove", "notify"],
    ):
        guarded.ok(*command)
    assert new_in_git(guarded) == []
    assert_the_guard_judges(guarded)


@pytest.mark.parametrize("text", ["<<<<<<< HEAD\nformat = 2\n", "a." * 3000 + "a = 1"], ids=["conflict", "deep"])
def test_a_record_that_cannot_be_read_hides_no_template_and_stops_no_repair(guarded, text):
    guarded.write(RECORD, text)
    guarded.path(RUNTIME).unlink()
    assert guarded.json("list")["handlers"][0]["template"] == "guard-bash"
    guarded.run("doctor", "--fix")
    assert new_in_git(guarded) == [RECORD]


def test_init_adds_twelve_files_that_no_tool_of_the_project_touches(world):
    world.write(".gitignore", "*secret*\ncredentials*\nlib/\nruntime\n*.hook\n")
    world.write("pyproject.toml", "[tool.ruff.format]\n[tool.mypy]\n[tool.pytest.ini_options]\n")
    world.commit()
    assert "git ignores" not in world.ok("init", "--yes").stderr
    files = new_in_git(world)
    assert len(files) == 12
    world.commit()
    assert "linguist-generated: set" in world.git("check-attr", "linguist-generated", RUNTIME)
    scripts = [name for name in files if name.endswith(".hook")]
    for tool, *arguments in (
        ("codespell", "--write-changes", "--builtin=clear,rare,informal,code,en-GB_to_en-US", *files),
        ("shellcheck", *scripts),
        ("shfmt", "-d", *scripts, FOLDER),
    ):
        done = world.call(program(tool), *arguments)
        assert done.returncode == 0, done.stdout + done.stderr
    assert new_in_git(world) == []


def test_the_runtime_is_the_same_for_any_templates(world, tmp_path):
    other = World(tmp_path / "other")
    add(world, "guard-bash")
    add(other, "lint", "notify", "--scope", "user")
    runtime = world.read(RUNTIME)
    assert runtime == other.read(f"~/{RUNTIME}")
    assert runtime[:20000].count("\f") >= 2  # the loader is read whole
    assert "version 0.2.0" in runtime and "MIT License" in runtime and "the claude-hooks authors" in runtime


def test_no_two_templates_have_a_module_of_one_name():
    names = [
        path.name for path in REPOSITORY.glob("templates/*/*") if path.name not in ("template.toml", "__pycache__")
    ]
    assert len(names) == len(set(names))


@pytest.mark.parametrize(
    ("name", "damage", "rule", "fix"),
    [
        (GUARD, lambda text: "#!/bin/sh\nexit 0\n", "incomplete-template", "--fix"),
        (GUARD, lambda text: text.replace("[ -s", "exit 0\n[ -s"), "edited-template", "--unsafe-fixes"),
        (GUARD, lambda text: f"<<<<<<< HEAD\n{text}=======\n>>>>>>> side\n", "incomplete-template", "--fix"),
        (RUNTIME, lambda text: text.replace("raise Denied(reason)", "return"), "edited-template", "--unsafe-fixes"),
        (RUNTIME, lambda text: text[:5000], "incomplete-template", "--fix"),
        (RUNTIME, lambda text: "", "incomplete-template", "--fix"),
        (RUNTIME, lambda text: text.replace("\n", "\r\n"), "incomplete-template", "--fix"),
    ],
)
def test_a_gutted_guard_is_reported_and_restored(guarded, name, damage, rule, fix):
    guarded.write(name, damage(guarded.read(name)))
    guarded.path(RECORD).unlink()
    assert rules_found(guarded) == rules_found(guarded, "lint") == [rule]
    guarded.ok("doctor", "--fix", fix, "--strict")
    assert new_in_git(guarded) == [RECORD]


def test_an_older_runtime_is_reported(guarded):
    from_release(guarded, "0.1.9")
    assert rules_found(guarded) == rules_found(guarded, "lint") == ["outdated-template"]


def test_a_newer_install_is_never_downgraded(guarded):
    newer = from_release(guarded, "0.10.0").read_bytes()
    assert "newer than this one" in guarded.ok("update", "--force").stderr
    for command in (["update", "--check"], ["add", "lint"], ["doctor", "--fix", "--unsafe-fixes"], ["remove", "lint"]):
        guarded.ok(*command)
        assert guarded.path(RUNTIME).read_bytes() == newer


def test_update_tries_a_guard_first(guarded):
    from_release(guarded, "0.1.9")
    before = guarded.snapshot()
    (guarded.root / "bash").symlink_to(shutil.which("bash"))
    assert "no Python 3.9" in guarded.run("update", PATH=str(guarded.root)).stderr
    assert guarded.snapshot() == before


def test_remove_all(world):
    world.ok("add", "--command", "echo mine", "--event", "Stop")
    add(world, "notify", "--scope", "user")
    before = world.snapshot()
    add(world, "guard-bash", "lint", "verify-done")
    world.ok("disable", "lint")
    world.ok("test", "PreToolUse", "Bash")
    world.ok("remove", "--all")
    assert world.snapshot() == before and not world.path(".claude/hooks").exists()
    assert world.run("remove").returncode == world.run("remove", "lint", "--all").returncode == 2


def set_command(world, command):
    settings = world.settings()
    settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"] = command
    world.write(SETTINGS, settings)


@pytest.mark.parametrize(
    "command",
    [
        f"bash \"$(git rev-parse --show-toplevel)/{GUARD}\" --deny='make deploy'",
        f"bash \"$CLAUDE_PROJECT_DIR\"/{GUARD} --deny 'make deploy'",
        f"cd \"$CLAUDE_PROJECT_DIR\"/{FOLDER} && bash guard-bash.hook --deny='make deploy'",
        f'bash -c \'bash "$CLAUDE_PROJECT_DIR"/{GUARD} --deny="make deploy"\'',
        'bash "$CLAUDE_PROJECT_DIR"/.claude/hooks/mine.sh',
    ],
    ids=["git", "spaced", "cd", "quoted", "wrapper"],
)
def test_a_command_that_was_rewritten_by_hand_keeps_its_files(guarded, command):
    wrapper = f"#!/bin/bash\nexec bash \"$CLAUDE_PROJECT_DIR\"/{GUARD} --deny='make deploy'\n"
    guarded.write(".claude/hooks/mine.sh", wrapper, executable=True)
    set_command(guarded, command)
    for step in (["update"], ["add", "lint"], ["remove", "lint"]):
        guarded.ok(*step)
    assert commands(guarded, "PreToolUse") == [command]
    guarded.ok("test", "PreToolUse", "Bash", "--command", "make deploy", "--expect", "deny")
    guarded.path(RUNTIME).unlink()
    guarded.run("doctor", "--fix")
    guarded.ok("test", "PreToolUse", "Bash", "--command", "ls", "--expect", "pass")


@pytest.mark.parametrize(
    ("arguments", "told"),
    [("--denny=x", '"--denny"'), ("stray", '"stray"'), ("--off=contianers", "contianers"), ("--off containers", None)],
)
def test_options_that_were_mistyped_by_hand(guarded, arguments, told):
    set_command(guarded, f'bash "$CLAUDE_PROJECT_DIR"/{GUARD} {arguments}')
    messages = [finding["message"] for finding in guarded.json("lint")["findings"]]
    assert [told in message for message in messages] == ([True] if told else [])


@pytest.mark.parametrize("damage", ["import missing_module", "def broken(:"])
def test_a_guard_whose_code_crashes_asks(guarded, damage):
    marker = "\f# guard_bash/hook.py\n"
    guarded.write(RUNTIME, guarded.read(RUNTIME).replace(marker, f"{marker}{damage}\n"))
    assert guarded.json("test", "PreToolUse", "Bash", "--command", "ls")["decision"] == "ask"
    guarded.ok("doctor", "--fix", "--unsafe-fixes")
    guarded.ok("test", "PreToolUse", "Bash", "--command", "ls", "--expect", "pass")


def test_damaged_bytecode_does_no_harm(guarded):
    guarded.ok("test", "PreToolUse", "Bash", "--command", "make deploy", "--expect", "deny")
    cached = list(guarded.path(FOLDER).glob("__pycache__/*.pyc"))
    assert cached
    for path in cached:
        path.write_bytes(path.read_bytes()[:40])
    guarded.ok("test", "PreToolUse", "Bash", "--command", "make deploy", "--expect", "deny")


def test_an_own_template_with_an_ignored_folder_and_a_missing_interpreter(world):
    source = ".claude/hook-templates/greet"
    world.write(".gitignore", "lib/\n")
    world.write(f"{source}/template.toml", 'description = "Greet"\nscript = "greet.rb"\n[events.SessionStart]\n')
    world.write(f"{source}/greet.rb", "#!/usr/bin/env no-such-ruby\nputs 1\n")
    world.write(f"{source}/lib/words.rb", "WORDS = 1\n")
    assert "git ignores" not in world.ok("add", "greet").stderr
    assert f"{FOLDER}/greet/lib/words.rb" in new_in_git(world)
    assert rules_found(world) == ["no-interpreter"]


def test_an_own_template_that_changes_from_a_prompt_to_a_script(world):
    manifest = ".claude/hook-templates/check/template.toml"
    world.write(manifest, 'description = "Check"\nprompt = "Is it done?"\n[events.Stop]\n')
    world.ok("add", "check")
    world.write(manifest, 'description = "Check"\nscript = "check.sh"\n[events.Stop]\n')
    world.write(".claude/hook-templates/check/check.sh", "#!/bin/sh\nexit 0\n")
    world.ok("add", "check")
    [entry] = world.json("list")["handlers"]
    assert (entry["handler"]["type"], "prompt" in entry["handler"]) == ("command", False)
