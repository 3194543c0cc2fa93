"""What a project is made of, judged by its configuration files, and which templates fit it."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from claude_hooks_runtime import markers
from claude_hooks_runtime.project import has_marker

_DEPTH = 3
_MOST_FOLDERS = 400
_SKIPPED = {"node_modules", "venv", "vendor", "target", "dist", "build", "__pycache__", "fixtures", "testdata"}
_PYTEST = ("pytest.ini", "pytest.toml", "conftest.py", "pyproject.toml:pytest", "setup.cfg:pytest", "tox.ini:pytest")

_SIGNS: dict[str, dict[str, tuple[str, ...]]] = {
    "languages": {
        "Python": (*markers.PYTHON, *markers.RUFF, "requirements*"),
        "TypeScript": ("tsconfig*",),
        "JavaScript": ("package.json",),
        "Go": markers.GO,
        "Rust": markers.CARGO,
    },
    "linters": {
        "ruff": markers.RUFF,
        "eslint": markers.ESLINT,
        "biome": markers.BIOME,
        "shellcheck": (".shellcheckrc",),
        "go vet": markers.GO,
        "clippy": markers.CARGO,
    },
    "formatters": {
        "black": markers.BLACK,
        "ruff": markers.RUFF + markers.RUFF_FORMAT,
        "prettier": markers.PRETTIER + markers.PRETTIER_PACKAGE,
        "biome": markers.BIOME,
        "gofmt": markers.GO,
        "rustfmt": markers.CARGO,
    },
    "tests": {
        "pytest": _PYTEST,
        "package script": markers.TEST_SCRIPT,
        "go test": markers.GO,
        "cargo test": markers.CARGO,
    },
}


class Survey(NamedTuple):
    languages: list[str]
    linters: list[str]
    formatters: list[str]
    tests: list[str]

    @property
    def recommended(self) -> list[str]:
        fitting = {"format": self.formatters, "lint": self.linters, "run-tests": self.tests}
        return ["guard-bash", "protect-files", "scan-secrets", *(name for name, tools in fitting.items() if tools)]


def survey(project: Path) -> Survey:
    folders = list(_folders(project))
    found = {
        kind: [name for name, signs in tools.items() if any(_shows(folder, signs) for folder in folders)]
        for kind, tools in _SIGNS.items()
    }
    if "TypeScript" in found["languages"] and "JavaScript" in found["languages"]:
        found["languages"].remove("JavaScript")
    return Survey(**found)


def _shows(folder: str, signs: tuple[str, ...]) -> bool:
    # `npm init` writes a test script that only fails.
    is_placeholder = signs is markers.TEST_SCRIPT and has_marker(folder, ["package.json:no test specified"])
    return not is_placeholder and has_marker(folder, signs)


def _folders(project: Path) -> Iterator[str]:
    """Nearest first, so that the limit cuts off the least telling ones."""
    pending = [(str(project), 0)]
    for folder, depth in pending:
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            inner = [entry for entry in entries if entry.is_dir(follow_symlinks=False) and depth < _DEPTH]
            wanted = sorted(entry.path for entry in inner if entry.name[0] != "." and entry.name not in _SKIPPED)
            pending += [(path, depth + 1) for path in wanted[: _MOST_FOLDERS - len(pending)]]
            yield folder
