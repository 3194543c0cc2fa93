"""What a project is made of, which commands the checks would run in it, and which templates fit it."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from claude_hooks_runtime import markers
from claude_hooks_runtime.checks.formatters import FORMATTERS
from claude_hooks_runtime.checks.linters import LINTERS
from claude_hooks_runtime.checks.suites import SUITES
from claude_hooks_runtime.checks.tools import Tool
from claude_hooks_runtime.checks.type_checkers import TYPE_CHECKERS
from claude_hooks_runtime.project import find_program, has_marker

_DEPTH = 3
_MOST_FOLDERS = 400
_SKIPPED = {"node_modules", "venv", "vendor", "target", "dist", "build", "__pycache__", "fixtures", "testdata"}

_LANGUAGES = {
    "Python": (*markers.PYTHON, *markers.RUFF, "requirements*"),
    "TypeScript": ("tsconfig*",),
    "JavaScript": ("package.json",),
    "Go": markers.GO,
    "Rust": markers.CARGO,
}
_TOOLS: dict[str, Sequence[Tool]] = {
    "format": FORMATTERS,
    "lint": LINTERS,
    "typecheck": TYPE_CHECKERS,
    "run-tests": SUITES,
}


class Survey(NamedTuple):
    languages: list[str]
    commands: dict[str, dict[str, list[str]]]
    """For each template: the commands that the project has chosen, each with the folders that choose it."""

    @property
    def recommended(self) -> list[str]:
        checks = [template for template, commands in self.commands.items() if commands]
        return ["guard-bash", "protect-files", "scan-secrets", *checks]


def survey(project: Path) -> Survey:
    folders = list(_folders(project))
    languages = [name for name, signs in _LANGUAGES.items() if any(has_marker(folder, signs) for folder in folders)]
    if "TypeScript" in languages and "JavaScript" in languages:
        languages.remove("JavaScript")
    commands: dict[str, dict[str, list[str]]] = {template: {} for template in _TOOLS}
    for template, found in commands.items():
        for folder in folders:
            for command in _commands_in(folder, template):
                found.setdefault(command, []).append(Path(folder).relative_to(project).as_posix())
    return Survey(languages, commands)


def fallback_commands(found: Survey, template: str) -> list[str]:
    """The commands on PATH that a template also runs, on the files of a language that has no tool configured."""
    tools = [tool for tool in _TOOLS[template] if tool.fallback and find_program(tool.name)]
    return [tool.command for tool in tools if tool.command not in found.commands[template]]


def _commands_in(folder: str, template: str) -> list[str]:
    commands = []
    served: set[str] = set()
    for tool in _TOOLS[template]:
        # A file gets only one formatter.
        is_outranked = template == "format" and tool.suffixes[0] in served
        if not is_outranked and tool.is_chosen_in(folder):
            served.update(tool.suffixes)
            commands.append(tool.command_in(folder))
    return list(dict.fromkeys(filter(None, commands)))


def _folders(project: Path) -> Iterator[str]:
    """Nearest first, so that the limit cuts off the least telling ones."""
    pending = [(str(project), 0)]
    for folder, depth in pending:
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            inner = [entry for entry in entries if entry.is_dir(follow_symlinks=False) and depth < _DEPTH]
            wanted = sorted(entry.path for entry in inner if entry.name[0] != "." and entry.name not in _SKIPPED)
            pending += [(path, depth + 1) for path in wanted[: _MOST_FOLDERS - len(pending)]]
            yield folder
