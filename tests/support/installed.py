"""Templates as `add` installs them, called as the client would call them, but on the oldest Python they support."""

import contextlib
import json
import os
import shutil
import sys
import tarfile
import time
from pathlib import Path

from claude_hooks import __version__
from claude_hooks.install import generated
from support.needs import program
from support.world import LOCAL_SETTINGS, REPOSITORY, SETTINGS, USER_SETTINGS

OLDEST_PYTHON = shutil.which("python3.9", path=REPOSITORY / ".tools" / "bin")
RUNTIME = ".claude/hooks/claude-hooks/runtime"
TOKEN = "ghp_" + "aB3dE6gH9" * 4


def add(world, name, *args, **options):
    sets = []
    for key, value in options.items():
        for item in value if isinstance(value, list) else [value]:
            sets += ["--set", f"{key.replace('_', '-')}={item}"]
    world.ok("add", name, *args, *sets)


def provide(world, *names, folder=None):
    """Put real programs on the world's PATH, or in a folder of the project."""
    for name in names:
        world.write(Path(folder or _bin(world), name), f'#!/bin/sh\nexec "{program(name)}" "$@"\n', executable=True)
    if "go" in names:  # Without a lasting cache, every test would first compile Go's standard library.
        world.env["GOCACHE"] = str(REPOSITORY / ".tools" / "go-cache")
    if "cargo" in names:
        world.env["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", str(program("cargo").parents[2] / ".rustup"))
        world.env["PATH"] += f":{program('cargo').parent}"


def stand_in(world, name, script):
    world.write(_bin(world) / name, f"#!/bin/sh\n{script}\n", executable=True)


def _bin(world):
    folder = world.root / "bin"
    if not world.env["PATH"].startswith(str(folder)):
        world.env["PATH"] = f"{folder}:{world.env['PATH']}"
    return folder


def _oldest_python(world):
    """A folder in which it is `python3`."""
    folder = world.root / "oldest"
    folder.mkdir(exist_ok=True)
    with contextlib.suppress(FileExistsError):
        (folder / "python3").symlink_to(OLDEST_PYTHON or sys.executable)
    return folder


def commands(world, event):
    layers = [world.settings(name) for name in (USER_SETTINGS, SETTINGS, LOCAL_SETTINGS) if world.path(name).exists()]
    groups = [group for layer in layers for group in layer.get("hooks", {}).get(event, [])]
    return [handler["command"] for group in groups for handler in group["hooks"] if "command" in handler]


def fire(world, event, env=None, command=None, **fields):
    """The answer of the event's only handler; empty if it has none."""
    [command] = [command] if command else commands(world, event)
    payload = {"hook_event_name": event, "session_id": "one", "cwd": str(world.project), **fields}
    env = {"CLAUDE_PROJECT_DIR": str(world.project), **(env or {})}
    env["PATH"] = f"{_oldest_python(world)}:{env.get('PATH', world.env['PATH'])}"
    done = world.call("sh", "-c", command, stdin=json.dumps(payload), **env)
    answer = json.loads(done.stdout or "{}")
    is_block = answer.get("decision") == "block"
    assert (done.returncode, done.stderr) == ((2, answer["reason"].rstrip("\n") + "\n") if is_block else (0, ""))
    return answer


def edit(world, name, content, **options):
    """Write a file, and tell the PostToolUse handler."""
    if world.path(name).exists():
        options.setdefault("tool_response", {"type": "update", "originalFile": world.read(name)})
    tool_input = {"file_path": str(world.write(name, content)), "content": content}
    return fire(world, "PostToolUse", tool_name="Write", tool_input=tool_input, **options)


def write_call(world, name, content):
    return "Write", {"file_path": str(world.path(name)), "content": content}


def context_of(answer):
    return answer["hookSpecificOutput"]["additionalContext"]


def new_in_git(world):
    return [line[3:] for line in world.git("status", "--porcelain", "-z", "-uall").split("\0") if line]


def eventually(condition):
    deadline = time.monotonic() + 30
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def from_release(world, version):
    """Make the installed runtime look as another release wrote it."""
    path = world.path(RUNTIME)
    first_line, _, rest = path.read_text().split("\n", 2)
    path.write_bytes(generated._stamped(first_line + "\n", rest.replace(__version__, version, 1)))
    return path


def unpack_format_1(world):
    """A project as release 0.1.0 left it. tests/changes/test_migration.py says what it holds."""
    with tarfile.open(REPOSITORY / "tests/cases/format-1.tar.gz") as archive:
        archive.extractall(world.project, filter="data")
