"""The package installs outside the checkout, in every documented way, and does the main job there."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from support import needs
from support.world import REPOSITORY


def run(*command, **env):
    """Installers keep this machine's environment, which tells them where packages come from."""
    done = subprocess.run([str(word) for word in command], env=os.environ | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    uv, folder = needs.program("uv"), tmp_path_factory.mktemp("packages")
    clone = folder / "clone"
    shutil.copytree(REPOSITORY, clone, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests"))
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "all"]):
        run("git", "-C", clone, *arguments)
    # Without --wheel, the wheel is built from the sdist.
    run(uv, "build", "--python", sys.executable, "--out-dir", folder, clone)
    return {"wheel": next(folder.glob("*.whl")), "git": f"git+{clone.as_uri()}"}


@pytest.mark.parametrize("kind", ["wheel", "git"])
@pytest.mark.parametrize("installer", ["pip", "pipx", "uv"])
def test_the_main_job_after_installing(world, packages, installer, kind):
    home, package = world.root / "installed", packages[kind]
    if installer == "pip":
        run(sys.executable, "-m", "venv", home)
        run(home / "bin/pip", "install", package)
    elif installer == "pipx":
        run(
            needs.program("pipx"),
            "install",
            package,
            PIPX_HOME=str(home),
            PIPX_BIN_DIR=str(home / "bin"),
            PIPX_MAN_DIR=str(home),
        )
    else:
        run(
            needs.program("uv"),
            "tool",
            "install",
            "--python",
            sys.executable,
            package,
            UV_TOOL_DIR=str(home / "tools"),
            UV_TOOL_BIN_DIR=str(home / "bin"),
        )
    tool = home / "bin/claude-hooks"
    world.env["PATH"] += f":{needs.program('ruff').parent}"
    for arguments in (
        ["add", "lint", "--event", "PostToolUse"],
        ["new", "x", "--event", "WorktreeCreate"],
        ["doctor", "--strict"],
    ):
        assert world.call(tool, *arguments).returncode == 0
    written = json.dumps({"file_path": str(world.write("a.py", "nowhere_defined()\n"))})
    assert "F821" in world.call(tool, "test", "PostToolUse", "Write", "--input", written).stdout
