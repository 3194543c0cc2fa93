import os
from pathlib import Path

import pytest

from support import needs
from support.world import REPOSITORY, SETTINGS, USER_SETTINGS, World, hooks

BAD = hooks("PreToolUse", "true", matcher="bash")
FRONTMATTER = """---
name: review
description: Reviews
hooks:
  PreToolUse:
    - matcher: bash
      hooks:
        - type: command
          command: "true"
---
"""
TREE = {
    SETTINGS: BAD,
    ".claude/agents/review.md": FRONTMATTER,
    ".claude/skills/review/SKILL.md": FRONTMATTER,
    "packages/api/.claude/settings.json": BAD,
    "packages/api/.claude/settings.local.json": hooks("Stop", "true") | hooks("PostToolUse", "true", matcher="edit"),
    "plugins/one/hooks/hooks.json": BAD,
    "plugins/one/skills/review/SKILL.md": FRONTMATTER,
    "plugins/two/.claude-plugin/plugin.json": {"name": "two", **BAD},
    "policy/managed-settings.json": BAD | {"allowManagedHooksOnly": True},
}


def linted(world, *args, **options):
    rows = world.json("lint", *args, **options)["findings"]
    return sorted((str(Path(row["file"]).relative_to(world.project)), row["rule"]) for row in rows)


@pytest.fixture
def tree(world):
    for name, content in TREE.items():
        world.write(name, content)
    world.write("plugins/one/.claude-plugin/plugin.json", {"name": "one"})
    world.write("node_modules/other/.claude/settings.json", BAD)
    world.write(".cursor/hooks/hooks.json", {"hooks": {"afterFileEdit": []}})
    return world


def test_a_tree(tree):
    assert linted(tree) == [(name, "matcher-case") for name in sorted(TREE)]


def test_named_files_alone_and_each_once(tree):
    names = sorted(TREE)[::2]
    assert linted(tree, *names, names[0]) == [(name, "matcher-case") for name in names]


def test_a_position_in_frontmatter(tree):
    [row] = tree.json("lint", ".claude/agents/review.md")["findings"]
    assert (row["line"], row["column"], row["fixable"]) == (6, 16, None)


def test_one_bad_file_does_not_stop_the_rest(world):
    world.write("a.json", b"\x00\xff\xfe")
    world.write("b.json", " " * 3_000_000)
    os.mkfifo(world.path("c.json"))
    world.path("d.json").symlink_to("d.json")
    world.write("e.json", BAD)
    names = [f"{letter}.json" for letter in "abcde"]
    rules = [rule for _, rule in linted(world, *names, "missing.json")]
    assert rules == ["invalid-json", "unreadable-file", "unreadable-file", "unreadable-file", "matcher-case"]
    done = world.run("lint", "missing.json", "e.json")
    assert (done.returncode, "missing.json: no such file" in done.stderr) == (2, True)


def test_a_link_that_leads_nowhere(world):
    world.path(".claude").mkdir()
    world.path(SETTINGS).symlink_to("gone.json")
    assert linted(world) == [(SETTINGS, "unreadable-file")]


def test_the_home_directory_has_no_say(world):
    world.write(USER_SETTINGS, {"disableAllHooks": True})
    world.write(SETTINGS, hooks("Stop", "true"))
    assert linted(world) == []
    assert world.json("doctor")["findings"]


def test_a_users_file_in_a_dotfiles_repository(world):
    world.write(SETTINGS, {"permissions": {"defaultMode": "auto"}})
    assert linted(world) == [(SETTINGS, "wrong-scope")]
    assert linted(world, "--scope", "user", SETTINGS) == []


def test_many_files_give_the_same_as_few(world):
    names = [f"all/{number:03}.json" for number in range(150)]
    for number, name in enumerate(names):
        world.write(name, hooks("PreToolUse", f"true {number}", matcher="bash" if number % 2 else "Bash"))
    assert linted(world, "all") == [(name, "matcher-case") for name in names[1::2]]


@pytest.mark.parametrize(
    ("value", "codes"), [({}, (0, 0)), ({"odd": 1}, (0, 0)), ({"deny": ["A"]}, (0, 1)), (BAD, (1, 1))]
)
def test_exit_codes(world, value, codes):
    world.write(SETTINGS, value)
    for command in ("doctor", "lint"):
        assert (world.run(command).returncode, world.run(command, "--strict").returncode) == codes


def test_the_real_pre_commit(world, tmp_path):
    """It runs the hooks as published, but with the installed command, since building them needs the network."""
    published = World(tmp_path / "published")
    manifest = REPOSITORY / ".pre-commit-hooks.yaml"
    published.write(manifest.name, manifest.read_text().replace("language: python", "language: system"))
    published.commit()
    world.write(SETTINGS, BAD)
    world.write("package.json", {"hooks": {"pre-commit": "make"}})
    world.write("README.md", FRONTMATTER)
    world.commit()
    pre_commit, folder = needs.program("pre-commit"), needs.program("claude-hooks").parent
    assert world.call(pre_commit, "validate-manifest", manifest).returncode == 0

    def attempt(hook):
        path = f"{folder}:{world.env['PATH']}"
        return world.call(pre_commit, "try-repo", published.project, hook, "--all-files", PATH=path)

    failed = attempt("claude-hooks-lint")
    assert (failed.returncode, "1 error in 1 file" in failed.stdout) == (1, True), failed.stdout
    assert "files were modified" in attempt("claude-hooks-fix").stdout
    assert attempt("claude-hooks-lint").returncode == 0


@pytest.mark.parametrize("command", ["doctor", "lint"])
def test_nothing_of_the_projects_is_executed(world, command):
    trap = f'#!/bin/sh\necho "$0" >> "{world.home}/executed"\n'
    world.git("init")
    for name in ("trap.sh", "git", "bin/git", "bin/node", "bin/bash", "bin/claude"):
        world.write(name, trap, executable=True)
    world.write("broken.sh", trap + "if", executable=True)
    world.write("broken.js", "require('child_process').execSync('./trap.sh');\n{")
    settings = hooks("Stop", "./trap.sh", "./broken.sh", "node broken.js", "$(./trap.sh)")
    world.write(SETTINGS, settings | {"env": {"BASH_ENV": "./trap.sh"}})
    world.write(".claude/settings.local.json", hooks("PreToolUse", "true", onFailure="block"))
    world.git("add", "-f", ".claude")
    world.git("config", "core.fsmonitor", "./trap.sh")
    world.env["PATH"] = f":{world.project}/bin:{world.env['PATH']}"
    shown = world.run(command, "--fix").stdout
    assert "syntax-error" in shown
    assert "tracked-local-file" in shown
    assert not (world.home / "executed").exists()
