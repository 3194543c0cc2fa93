"""What holds for every command."""

import ast
import graphlib
import subprocess
import sys

import pytest

from claude_hooks import __version__
from claude_hooks.install.templates import generated
from claude_hooks.install.templates.bundles import digest
from support.world import REPOSITORY, SETTINGS, TOOL, hooks

LAYERS = [
    "cli",
    "wizard",
    "operations",
    "report",
    "doctor",
    "install",
    "changes",
    "permissions",
    "dispatch",
    "git",
    "programs",
]
LAYERS += ["settings", "jsontext", "shell", "spec", "files", "errors", "wording"]
READERS = [
    ["list"],
    ["doctor"],
    ["lint"],
    ["explain", "PreToolUse"],
    ["why", "ls"],
    ["config", "show", "--show-origin"],
    ["templates"],
]


def test_version(world):
    assert world.ok("--version").stdout == f"claude-hooks {__version__}\n"


def test_imports_go_down_the_layers():
    package = REPOSITORY / "src/claude_hooks"
    for path in package.rglob("[!_]*.py"):
        own = LAYERS.index(path.relative_to(package).parts[0].removesuffix(".py"))
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("claude_hooks."):
                assert LAYERS.index(node.module.split(".")[1]) >= own, (path, node.module)


def test_no_module_needs_posix_to_be_imported(world):
    code = """
import importlib, pkgutil, subprocess, sys, asyncio, pathlib, shutil
sys.modules.update(dict.fromkeys(["fcntl", "pwd", "grp", "termios", "resource", "pty", "tty"]))
import claude_hooks
for module in pkgutil.walk_packages(claude_hooks.__path__, "claude_hooks."):
    importlib.import_module(module.name)
"""
    done = world.call(sys.executable, "-c", code)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("command", [*READERS, ["add", "lint", "--dry-run"]], ids=" ".join)
def test_escape_sequences_in_a_project_do_not_reach_the_terminal(world, command):
    evil = "\x1b]0;owned\x07\x9b2J\r\u202e"
    value = hooks("PreToolUse", f"./{evil}.sh", matcher=evil, **{evil: 1}) | {evil: evil, "env": {evil: evil}}
    value["hooks"][evil] = value["hooks"]["PreToolUse"]
    world.write(SETTINGS, value)
    world.write(".claude/hook-templates/x/template.toml", 'description = "\\u001b[2J"\nprompt = "x"\n[events.Stop]')
    done = subprocess.run([*TOOL, *command], cwd=world.project, env=world.env, capture_output=True)
    assert done.stdout
    assert set((done.stdout + done.stderr).decode()).isdisjoint("\x1b\x07\x9b\r\u202e")


@pytest.mark.parametrize("command", READERS, ids=" ".join)
def test_a_closed_pipe_is_no_crash(world, command):
    world.write(SETTINGS, hooks("PreToolUse", *(f"./missing-{number}" for number in range(300))))
    process = subprocess.Popen(
        [*TOOL, *command], cwd=world.project, env=world.env, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    process.stdout.close()
    with process:
        assert process.stderr.read() == b""


@pytest.mark.parametrize(
    "text",
    [
        "[" * 2_000_000,
        '{"a":"' + "x" * 3_000_000,
        "/*" * 900_000,
        '"\\' * 900_000,
        '{"hooks": {"Stop": [' + "1," * 900_000 + "1]}}",
    ],
    ids=range(5),
)
def test_input_past_the_limits_is_refused_under_a_cap_on_memory_and_time(world, text):
    world.write(SETTINGS, text)
    for command in (["doctor"], ["add", "lint"]):
        done = world.call("sh", "-c", 'ulimit -v 400000; ulimit -t 10; exec "$@"', "sh", *TOOL, *command)
        assert (done.returncode, "settings.json" in done.stdout + done.stderr, "Traceback" in done.stderr) == (
            1,
            True,
            False,
        )


def test_no_modules_import_each_other_in_a_circle():
    modules = {}
    for root in (REPOSITORY / "src", *REPOSITORY.glob("templates/*")):
        modules |= {".".join(path.relative_to(root).with_suffix("").parts): path for path in root.rglob("*.py")}
    imports = {name: set() for name in modules}
    for name, path in modules.items():
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom):
                imports[name] |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) > len(modules)


def test_a_changed_runtime_has_a_new_version():
    lines = (REPOSITORY / "tests/cases/runtime-digests.tsv").read_text().splitlines()
    expected = f"{__version__}\t{digest(generated.runtime())}"
    assert lines[-1] == expected, f"raise the version; the last line is then: {expected}"
    assert len({line.split("\t")[0] for line in lines}) == len(lines)
