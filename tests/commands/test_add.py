import json
import shutil

import pytest

from claude_hooks.install.templates import catalogue
from support.world import LOCAL_SETTINGS, SETTINGS, USER_SETTINGS, World, hooks

SCRIPT = ".claude/hooks/claude-hooks/lint.hook"
RECORD = ".claude/claude-hooks.toml"


def handlers(world, event="PostToolUse", file=SETTINGS):
    return [handler for group in world.settings(file)["hooks"][event] for handler in group["hooks"]]


def lint_with(world, command, project=None):
    """Run an installed lint hook whose linter is `echo found; false`."""
    project = project or world.project
    (project / "a.txt").write_text("")
    event = {
        "hook_event_name": "PostToolUse",
        "tool_name": "Write",
        "tool_input": {"file_path": str(project / "a.txt")},
    }
    done = world.call("sh", "-c", command, cwd=project, stdin=json.dumps(event), CLAUDE_PROJECT_DIR=str(project))
    return done.stdout + done.stderr


def test_the_built_in_manifests_are_valid():
    manifests = list(catalogue.BUILT_IN.glob("*/template.toml"))
    assert len(manifests) == 13
    for manifest in manifests:
        catalogue.validate(catalogue.load("built-in", manifest.parent))


def test_project_scope_holds_nothing_of_this_machine(world):
    world.ok("add", "lint", "--event", "PostToolUse")
    assert handlers(world)[0]["command"].startswith(f'bash "$CLAUDE_PROJECT_DIR"/{SCRIPT}')
    assert not any(str(world.root).encode() in data for data, _ in world.snapshot().values())


def test_a_second_add_changes_nothing_and_other_options_update_the_entry(world):
    world.ok("add", "lint", "--timeout", "7", "--set", "command=my lint")
    before = world.snapshot()
    assert "Already installed" in world.ok("add", "lint").stdout
    assert world.snapshot() == before
    world.ok("add", "lint", "--matcher", "Write", "--set", "fix=false")
    (group,) = world.settings()["hooks"]["PostToolUse"]
    assert (group["matcher"], group["hooks"][0]["timeout"]) == ("Write", 7)
    assert group["hooks"][0]["command"].endswith("lint.hook --command='my lint'")


def test_a_further_event_starts_with_the_same_options(world):
    world.ok("add", "lint", "--set", "command=mine")
    world.ok("add", "lint", "--event", "Stop")
    assert handlers(world, "Stop")[0]["command"] == handlers(world)[0]["command"]


def test_a_new_matcher_leaves_the_users_handler_in_the_group_alone(world):
    world.ok("add", "lint")
    value = world.settings()
    value["hooks"]["PostToolUse"][0]["hooks"].append({"type": "command", "command": "mine"})
    world.write(SETTINGS, value)
    world.ok("add", "lint", "--matcher", "Write")
    assert [group["matcher"] for group in world.settings()["hooks"]["PostToolUse"]] == [
        "Edit|Write|NotebookEdit",
        "Write",
    ]


@pytest.mark.parametrize("path", [".claude/hooks/lint.py", ".claude/hooks/claude-hooks/lint.py"])
def test_the_users_own_lint_is_not_taken_for_ours(world, path):
    world.write(SETTINGS, hooks("PostToolUse", f'python3 "$CLAUDE_PROJECT_DIR/{path}"'))
    world.write(path, "print('mine')\n")
    before = world.snapshot()
    assert [entry["template"] for entry in world.json("list")["handlers"]] == [None]
    world.ok("add", "lint")
    assert len(handlers(world)) == 2
    ours = [entry["id"] for entry in world.json("list")["handlers"] if entry["template"]]
    world.ok("remove", *ours)
    assert world.snapshot() == before


def test_an_edited_script_is_neither_overwritten_nor_deleted(world):
    world.ok("add", "lint")
    edited = world.read(SCRIPT) + "# mine\n"
    world.write(SCRIPT, edited)
    world.ok("add", "lint", "--event", "Stop")
    assert "Kept" in world.ok("remove", "lint").stdout
    assert world.read(SCRIPT) == edited


def test_the_command_finds_a_hook_whose_record_is_lost(world):
    world.ok("add", "lint", "--set", "command=mine")
    world.path(RECORD).unlink()
    before = world.read(SETTINGS)
    world.ok("add", "lint")
    assert world.read(SETTINGS) == before
    world.ok("remove", "lint")
    assert not world.path(SCRIPT).exists()


def test_shared_files_stay_while_anything_uses_them(world):
    world.ok("add", "lint", "format", "--event", "PostToolUse", "--event", "Stop", "--set", "command=echo found; false")
    world.ok("remove", "format")
    world.ok("remove", "lint", "--event", "Stop")
    assert "found" in lint_with(world, handlers(world)[0]["command"])
    assert not world.path(".claude/hooks/claude-hooks/format.hook").exists()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["lint", "--event", "PreToolUse"], "PostToolUse, Stop"),
        (["lint", "--event", "posttooluse"], "Did you mean PostToolUse?"),
        (["lint", "--matcher", "edit|write"], "--matcher 'Edit|Write'"),
        (["lint", "--matcher", "Write(*.py)"], "--if 'Write(*.py)'"),
        (["lint", "--matcher", "mcp__github"], "mcp__github__.*"),
        (["lint", "--event", "Stop", "--matcher", "Write"], "takes no matcher"),
        (["lint", "--event", "Stop", "--if", "Write(*.py)"], "Stop"),
        (["lint", "--set", "fixx=true"], "Did you mean fix?"),
        (["lint", "--set", "fix=maybe"], "true or false"),
        (["lint", "--timeout", "0"], "above 0"),
        (["lintt"], "Did you mean lint?"),
        (["guard-bash", "--async"], "background"),
        (["guard-bash", "--if", "Bash(git *)"], "guard"),
        ([], "name a template"),
    ],
    ids=str,
)
def test_refusals(world, arguments, words):
    done = world.run("add", *arguments)
    assert (done.returncode in (1, 2), words in done.stderr) == (True, True), done.stderr
    assert world.snapshot() == {}


def test_local_scope_stays_out_of_git(world):
    world.ok("add", "lint", "--scope", "local")
    assert handlers(world, file=LOCAL_SETTINGS)[0]["command"].startswith(f'bash "{world.project}/.claude/hooks/')
    assert world.git("status", "--porcelain") == ""


def test_a_tracked_local_file_gets_no_private_hook(world):
    world.write(LOCAL_SETTINGS, {})
    world.commit()
    assert "git rm --cached" in world.run("add", "lint", "--scope", "local").stderr


@pytest.mark.parametrize("scope", ["project", "local", "user"])
def test_odd_paths_and_option_values_stay_text(tmp_path, scope):
    world = World(tmp_path / 'it\'s "$HOME" `x`\n日本語\\')
    world.env["CLAUDE_CONFIG_DIR"] = str(world.root / "config $x")
    world.ok("add", "lint", "--scope", scope, "--set", "command=echo 'found $(x)'; false", LANG="C")
    assert "found $(x)" in lint_with(world, world.json("list")["handlers"][0]["handler"]["command"])
    world.ok("doctor", "--strict")


def test_user_scope_follows_the_home_directory(world):
    world.ok("add", "lint", "--scope", "user")
    assert handlers(world, file=USER_SETTINGS)[0]["command"].startswith('bash "$HOME"/.claude/hooks/')
    assert not world.path(".claude").exists()


def test_a_clone_with_autocrlf_works_without_this_tool(world):
    world.ok("add", "lint", "--set", "command=echo found; false")
    world.commit()
    world.git("clone", "-q", "--config", "core.autocrlf=true", ".", "../clone")
    clone = world.project.parent / "clone"
    assert b"\r\n" in (clone / SETTINGS).read_bytes()
    assert "found" in lint_with(world, handlers(world)[0]["command"], clone)
    assert "Already installed" in world.ok("add", "lint", cwd=clone).stdout
    world.ok("remove", "lint", cwd=clone)
    assert not (clone / ".claude").exists()


def test_add_says_when_git_ignores_a_needed_file(world):
    world.write(".gitignore", "hooks/\n")
    assert "git ignores .claude/hooks" in world.ok("add", "lint").stderr


def test_add_works_without_git(world):
    shutil.rmtree(world.path(".git"))
    world.ok("add", "lint", "--scope", "local", PATH="")
    assert world.path(LOCAL_SETTINGS).exists()


def test_add_says_when_hooks_are_switched_off(world):
    world.write(USER_SETTINGS, {"disableAllHooks": True})
    assert "disableAllHooks" in world.ok("add", "lint").stderr


def test_a_guard_that_cannot_start_is_not_registered(world):
    (world.root / "bash").symlink_to(shutil.which("bash"))
    done = world.run("add", "guard-bash", PATH=str(world.root))
    assert (done.returncode, "no Python 3.9" in done.stderr) == (1, True)
    assert world.snapshot() == {}


def test_comments_in_the_record_survive(world):
    mine = "# Ask in the team chat first.\n[mine]\nkey = 1  # why\n"
    world.write(RECORD, mine)
    world.ok("add", "lint")
    world.ok("remove", "lint")
    assert all(line in world.read(RECORD) for line in mine.splitlines())


@pytest.mark.parametrize(
    "text",
    [
        "format = 3",
        "format = ",
        "a." * 3000 + "a = 1",
        "a = " + "[" * 3000 + "]" * 3000,
        "templates = 3",
        '[templates.a]\nevents = {}\nscript = "../x"',
    ],
    ids=range(6),
)
def test_a_record_that_cannot_be_used_is_named(world, text):
    world.write(RECORD, text)
    done = world.run("add", "lint")
    assert (done.returncode, RECORD in done.stderr, world.read(RECORD)) == (1, True, text)


MANIFEST = """
description = "Say hello"
script = "hello.sh"
[events.SessionStart]
[options.to]
type = "string"
default = "world"
"""


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        (".claude/hook-templates/hello", "hello"),
        ("~/.claude/hook-templates/hello", "hello"),
        ("tools/hello", "tools/hello"),
    ],
)
def test_a_template_of_ones_own(world, folder, name):
    world.write(f"{folder}/template.toml", MANIFEST.replace("\n", "\r\n").encode("utf-16"))
    world.write(f"{folder}/hello.sh", '#!/bin/sh\r\necho "hello ${1#--to=}"\r\n')
    world.ok("add", name, "--set", "to=you all")
    assert "hello you all" in world.json("test", "SessionStart")["claude_sees"]
    world.write(f"{folder}/hello.sh", '#!/bin/sh\necho "welcome ${1#--to=}"\n')
    assert "outdated-template" in {finding["rule"] for finding in world.json("doctor")["findings"]}
    world.ok("update")
    assert "welcome you all" in world.json("test", "SessionStart")["claude_sees"]
    world.ok("remove", "hello")
    assert not world.path(".claude/hooks").exists()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("hello.sh", "../../x.sh"),
        ("SessionStart", "Start"),
        ('"world"', "3"),
        ("description", "descripton"),
        ("hello.sh", "link"),
    ],
)
def test_a_bad_template_is_refused(world, old, new):
    folder = world.write("hello/template.toml", MANIFEST.replace(old, new)).parent
    world.write("hello/hello.sh", "#!/bin/sh\n")
    if new == "link":
        (folder / "link").symlink_to(world.write("~/private", "#!/bin/sh\n"))
    done = world.run("add", "./hello")
    assert (done.returncode, str(folder) in done.stderr) == (1, True)
    assert not world.path(".claude").exists()


def test_the_catalogue(world):
    world.write(".claude/hook-templates/broken/template.toml", "=")
    world.ok("add", "lint")
    listed = world.ok("templates")
    assert "[installed: project]" in listed.stdout
    assert "broken" in listed.stderr
    assert "fix=true" in world.ok("templates", "lint").stdout
    assert world.json("templates", "lint")["events"] == ["PostToolUse", "Stop"]
