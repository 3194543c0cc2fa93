from pathlib import Path

from claude_hooks.settings.places import Machine, Places
from support.world import LOCAL_SETTINGS, SETTINGS, hooks


def layers(world, **options):
    return {(entry["layer"], entry["handler"]["command"]) for entry in world.json("list", **options)["handlers"]}


def test_the_config_folder_can_be_moved(world):
    world.write("~/.claude/settings.json", hooks("Stop", "usual"))
    world.write("~/elsewhere/settings.json", hooks("Stop", "moved"))
    assert layers(world, CLAUDE_CONFIG_DIR=str(world.home / "elsewhere")) == {("user", "moved")}


def test_a_worktree_gets_the_main_checkouts_local_file_and_its_own(world):
    world.commit()
    world.git("worktree", "add", "-q", "../tree")
    world.write(LOCAL_SETTINGS, hooks("Stop", "main"))
    world.write(SETTINGS, hooks("Stop", "not committed"))
    world.write(f"../tree/{LOCAL_SETTINGS}", hooks("Stop", "own"))
    assert layers(world, cwd=world.project.parent / "tree") == {("local", "main"), ("local", "own")}


def test_the_project_is_found_upward_and_that_is_said(world):
    world.write(f"app/{SETTINGS}", hooks("Stop", "app"))
    deep = world.write("app/src/a.py", "").parent
    assert layers(world, cwd=deep) == {("project", "app")}
    assert str(world.project / "app") in world.ok("list", cwd=deep).stderr


def test_the_search_stops_short_of_home(world):
    world.write("~/.claude/settings.json", {})
    folder = world.write("~/notes/a.txt", "").parent
    world.ok("config", "set", "model", "opus", cwd=folder)
    assert world.settings("~/notes/.claude/settings.json") == {"model": "opus"}


def test_project_scope_is_refused_in_the_home_directory(world):
    for scope in ("project", "local"):
        done = world.run("add", "lint", "--scope", scope, cwd=world.home)
        assert (done.returncode, "--scope user" in done.stderr) == (1, True)
    assert not world.path("~/.claude").exists()


def test_folders_of_other_systems():
    assert Machine.detect({"HOME": "/Users/a"}, "darwin").managed_dir == Path("/Library/Application Support/ClaudeCode")
    windows = Machine.detect({"USERPROFILE": "/users/a", "LOCALAPPDATA": "/users/a/local", "HOME": "/other"}, "win32")
    assert windows.config_dir == Path("/users/a/.claude")
    assert windows.state_dir == Path("/users/a/local/claude-hooks")
    assert str(windows.managed_dir) == r"C:\Program Files\ClaudeCode"


def test_on_windows_the_local_file_stays_in_the_start_folder(world):
    folder = world.write("sub/a", "").parent
    assert Places.at(Machine(platform="win32"), folder).local_root == folder
    assert Places.at(Machine(platform="darwin"), folder).local_root == world.project
