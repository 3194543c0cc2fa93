"""Choosing the project's own tools for each file, and giving each tool its files together."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from claude_hooks_runtime import programs
from claude_hooks_runtime.checks import package_scripts, toolchain
from claude_hooks_runtime.checks.copies import Copy
from claude_hooks_runtime.hook import Notice
from claude_hooks_runtime.project import Project, has_marker, suffix
from claude_hooks_runtime.session.change import Change

_FILES_ON_A_COMMAND_LINE = 200


@dataclass(frozen=True, eq=False)
class Tool:
    """What every row has, in the tables of formatters, linters, type checkers and test runners."""

    name: str
    """The program, which is looked for in the project's environment and then on PATH."""
    command: str
    """How people would type it. The wizard shows this, and nothing runs it."""
    suffixes: tuple[str, ...]
    """The extensions of the files that it takes."""
    markers: tuple[str, ...] = ()
    """The files that show that a project has chosen it, as `has_marker` takes them."""
    fallback: tuple[str, ...] = ()
    """The suffixes that it also serves where the project has chosen no tool."""
    script_flags: tuple[str, ...] = ()
    """Flags to take over from a script in package.json. Those that take a value end in `=`.

    If there are any, a script that runs the tool also counts as choosing it.
    """
    is_python_package: bool = False
    """Whether it is worth asking Poetry, Pipenv or Hatch for an environment that may hold it."""

    @property
    def family(self) -> str:
        """Of the tools of one family, only the one with the nearest configuration runs."""
        return self.name

    def is_chosen_in(self, folder: str) -> bool:
        return has_marker(folder, self.markers) or bool(self._script_uses(folder))

    def command_in(self, folder: str) -> str:
        if not self.command:
            return ""
        return " ".join([self.command, *self.options_in(folder)])

    def options_in(self, folder: str) -> list[str]:
        """The flags, such as `-c .config/oxlint.json`, of the first script that runs the tool."""
        uses = self._script_uses(folder)
        if not uses:
            return []
        arguments = iter(uses[0])
        options = []
        for argument in arguments:
            flag, equals, value = argument.partition("=")
            if f"{flag}=" in self.script_flags:
                if not equals:
                    value = next(arguments, "")
                options += [flag, value]
            elif argument in self.script_flags:
                options.append(argument)
        return options

    def _script_uses(self, folder: str) -> list[list[str]]:
        if not self.script_flags:
            return []
        return package_scripts.uses(folder, self.name)


SomeTool = TypeVar("SomeTool", bound=Tool)


@dataclass
class Job(Generic[SomeTool]):
    """One tool with its files. It runs in the folder of its configuration."""

    tool: SomeTool
    project: Project
    program: toolchain.Program
    folder: str
    changes: list[Change] = field(default_factory=list)
    copy: Copy | None = None
    """Where it runs, if not in the project."""
    limit: float | None = None
    """The seconds after which a run is stopped."""

    @property
    def files(self) -> list[str]:
        return [self.path(change.path) for change in self.changes]

    @property
    def options(self) -> list[str]:
        return self.tool.options_in(self.folder)

    def path(self, real: str) -> str:
        """Where the tool finds a path of the project."""
        return self.copy.path(real) if self.copy else real

    def existing(self, paths: Iterable[str]) -> list[str]:
        """Where the tool finds these paths of the project, as far as they exist there."""
        return [path for path in map(self.path, paths) if os.path.exists(path)]

    def as_real(self, output: str) -> str:
        """The tool's output, with the project's paths in place of a copy's."""
        return self.copy.as_real(output) if self.copy else output

    def run(self, *arguments: str, **variables: str) -> tuple[int, str]:
        """The exit code, and stdout and stderr together."""
        command = [*self.program.command, *arguments]
        variables = self.program.variables | variables
        code, output = programs.run(command, self.path(self.folder), variables, self.limit)
        return code, self.as_real(output)

    def capture(self, *arguments: str, stdin: bytes = b"") -> tuple[int, bytes, str]:
        """The exit code, stdout and stderr."""
        command = [*self.program.command, *arguments]
        folder = self.path(self.folder)
        return programs.capture(command, folder, stdin, variables=self.program.variables)

    def failure(self, output: str) -> Notice:
        return programs.failure(self.tool.name, output)

    def in_batches(self) -> list[Job[SomeTool]]:
        size = _FILES_ON_A_COMMAND_LINE
        starts = range(0, len(self.changes), size)
        return [replace(self, changes=self.changes[start : start + size]) for start in starts]


def jobs_for(
    changes: list[Change], tools: Sequence[SomeTool], notices: list[str], only_one: bool = False
) -> list[Job[SomeTool]]:
    """A file gets all tools that are configured for it, or with `only_one` just the nearest."""
    jobs: dict[tuple[Tool, str, str], Job[SomeTool]] = {}
    for (start, extension), group in _by_folder_and_suffix(changes).items():
        project = group[0].project
        chosen = _tools_for(project, start, extension, tools, notices)
        if only_one:
            chosen = chosen[:1]
        for tool, folder in chosen:
            try:
                program = require_program(project, tool, start)
            except Notice as notice:
                notices.append(str(notice))
                continue
            key = tool, folder, program.command[0]
            job = jobs.setdefault(key, Job(tool, project, program, folder))
            job.changes += group
    return list(jobs.values())


def _by_folder_and_suffix(changes: list[Change]) -> dict[tuple[str, str], list[Change]]:
    """Files that have these in common get the same tools."""
    groups: dict[tuple[str, str], list[Change]] = {}
    for change in changes:
        key = os.path.dirname(change.path), suffix(change.path)
        groups.setdefault(key, []).append(change)
    return groups


def require_program(project: Project, tool: Tool, folder: str) -> toolchain.Program:
    if program := _locate(project, tool, folder):
        return program
    raise Notice(f"{tool.name} is not in the project's environment or on PATH, so it was not run.")


def _locate(project: Project, tool: Tool, folder: str) -> toolchain.Program | None:
    return toolchain.locate(project, tool.name, folder, asks_manager=tool.is_python_package)


def _tools_for(
    project: Project, start: str, extension: str, tools: Sequence[SomeTool], notices: list[str]
) -> list[tuple[SomeTool, str]]:
    """Each tool for such files in the folder `start`, with the folder that it runs in."""
    fitting = [tool for tool in tools if extension in tool.suffixes]
    if configured := _configured_tools(project, start, fitting):
        return configured
    fallbacks = [tool for tool in fitting if extension in tool.fallback]
    if not fallbacks:
        return []
    try:
        return [(_best_fallback(project, start, extension, fallbacks), project.root)]
    except Notice as notice:
        notices.append(str(notice))
        return []


def _configured_tools(
    project: Project, start: str, tools: list[SomeTool]
) -> list[tuple[SomeTool, str]]:
    """Each tool that is configured at or above a folder, and where that is. Nearest first."""
    by_family: dict[str, tuple[SomeTool, str]] = {}
    for folder in project.folders_above(start):
        for tool in tools:
            if tool.family not in by_family and tool.is_chosen_in(folder):
                by_family[tool.family] = tool, _configuration_folder(project, folder, tool)
    return list(by_family.values())


def _configuration_folder(project: Project, folder: str, tool: Tool) -> str:
    if has_marker(folder, tool.markers) or tool.options_in(folder):
        return folder
    # A package may have a script for a tool whose configuration and ignore list are at the top of
    # the workspace.
    return project.nearest(folder, *tool.markers) or folder


def _best_fallback(project: Project, start: str, extension: str, tools: list[SomeTool]) -> SomeTool:
    """The first that the project has installed, or else the first on PATH."""
    available = {}
    for tool in tools:
        if program := _locate(project, tool, start):
            available[tool] = program
    if available:
        return max(available, key=lambda tool: available[tool].is_installed_here)
    names = " or ".join(dict.fromkeys(tool.name for tool in tools))
    raise Notice(
        f"{extension} files are skipped: {names} is not in the project's environment or on PATH."
    )
