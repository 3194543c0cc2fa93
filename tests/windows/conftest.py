import os
import shutil

import pytest

from support.wine import Prefix, WindowsWorld

if "WINDOWS_TOOLS" not in os.environ:
    # These tests need what the script `run` in this folder installs.
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    root = tmp_path_factory.mktemp("wine")
    prefix = Prefix(root)
    prefix.start()
    yield prefix
    prefix.stop()
    shutil.rmtree(root, ignore_errors=True)


@pytest.fixture
def windows(prefix, tmp_path):
    yield WindowsWorld(prefix, prefix.drive / tmp_path.name)
    shutil.rmtree(prefix.drive / "Program Files/Git", ignore_errors=True)
