"""What a project is made of, which commands the checks would run in it, and what fits it."""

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
_SKIPPED = {
    "node_modules",
    "venv",
    "vendor",
    "target",
    "dist",
    "build",
    "__pycache__",
    "fixtures",
    "testdata",
}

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
    """For each template: the commands that the project has chosen, each with its folders."""

    @property
    def recommended(self) -> list[str]:
        checks = [template for template, commands in self.commands.items() if commands]
        return ["guard-bash", "protect-files", "scan-secrets", *checks]


def survey_project(project: Path) -> Survey:
    folders = list(_folders(project))
    commands = {template: _commands(template, project, folders) for template in _TOOLS}
    return Survey(_languages(folders), commands)


def _languages(folders: list[str]) -> list[str]:
    languages = []
    for name, marker_names in _LANGUAGES.items():
        if any(has_marker(folder, marker_names) for folder in folders):
            languages.append(name)
    if "TypeScript" in languages and "JavaScript" in languages:
        languages.remove("JavaScript")
    return languages


def _commands(template: str, project: Path, folders: list[str]) -> dict[str, list[str]]:
    """The commands that the template would run, each with the folders that choose it."""
    commands: dict[str, list[str]] = {}
    for folder in folders:
        for command in _commands_in(folder, template):
            commands.setdefault(command, []).append(Path(folder).relative_to(project).as_posix())
    return commands


def fallback_commands(survey: Survey, template: str) -> list[str]:
    """The commands on PATH that a template also runs, for languages with no tool configured."""
    tools = [tool for tool in _TOOLS[template] if tool.fallback and find_program(tool.name)]
    return [tool.command for tool in tools if tool.command not in survey.commands[template]]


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
    # The list grows as the loop goes through it.
    for folder, depth in pending:
        try:
            subfolders = _subfolders(folder)
        except OSError:
            continue
        if depth < _DEPTH:
            room = _MOST_FOLDERS - len(pending)
            pending += [(path, depth + 1) for path in subfolders[:room]]
        yield folder


def _subfolders(folder: str) -> list[str]:
    with os.scandir(folder) as entries:
        return sorted(entry.path for entry in entries if _is_searched(entry))


def _is_searched(entry: os.DirEntry[str]) -> bool:
    if entry.name.startswith(".") or entry.name in _SKIPPED:
        return False
    return entry.is_dir(follow_symlinks=False)
