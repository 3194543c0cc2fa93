"""Outside programs that some tests need. With REQUIRE_TOOLS set, a missing one fails the test."""

import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import real_client
from support.world import REPOSITORY

_TOOLS = REPOSITORY / ".tools"
_FOLDERS = [Path(sys.executable).parent, _TOOLS / "bin", _TOOLS / "node_modules" / ".bin"]


def unavailable(why):
    (pytest.fail if os.environ.get("REQUIRE_TOOLS") else pytest.skip)(why)


def program(name):
    """The full path of a program in the test environment, in `.tools` or on PATH."""
    found = shutil.which(name, path=os.pathsep.join([*map(str, _FOLDERS), os.environ["PATH"]]))
    return Path(found) if found else unavailable(f"{name} is not installed")


@functools.cache
def why_no_client():
    for name in ("unshare", "ip", "npm"):
        if not shutil.which(name):
            return f"the real client runs offline only where {name} is installed"
    if subprocess.run(["unshare", "--net", "true"], capture_output=True).returncode:
        return "the real client runs only with the right to make a network namespace"
    if not real_client.installed_client():
        return "the real client is not installed; .ci/run installs it"
    return None
