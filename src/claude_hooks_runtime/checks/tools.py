"""Choosing the project's own tools for each file, and giving each tool its files together."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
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
    name: str
    """That of its program."""
    command: str
    """How people would type it, for the wizard."""
    suffixes: tuple[str, ...]
    markers: tuple[str, ...] = ()
    """The files that show that a project has chosen it, as `has_marker` takes them."""
    fallback: tuple[str, ...] = ()
    """The suffixes that it serves where no tool is chosen."""
    script_flags: tuple[str, ...] = ()
    """Flags to take over from a script in package.json. Those that take a value end in `=`."""

    @property
    def family(self) -> str:
        """Of the tools of one family, only the one with the nearest configuration runs."""
        return self.name

    def is_chosen_in(self, folder: str) -> bool:
        return has_marker(folder, self.markers) or bool(self.script_flags and package_scripts.uses(folder, self.name))

    def command_in(self, folder: str) -> str:
        return " ".join([self.command, *self.options_in(folder)]) if self.command else ""

    def options_in(self, folder: str) -> list[str]:
        """The flags, such as `-c .config/oxlint.json`, of the first script that runs the tool."""
        uses = package_scripts.uses(folder, self.name) if self.script_flags else []
        arguments = iter(uses[0] if uses else ())
        options = []
        for argument in arguments:
            flag, equals, value = argument.partition("=")
            if f"{flag}=" in self.script_flags:
                options += [flag, value if equals else next(arguments, "")]
            elif argument in self.script_flags:
                options.append(argument)
        return options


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
        return self.copy.path(real) if self.copy else real

    def run(self, *arguments: str, **variables: str) -> tuple[int, str]:
        command = [*self.program.command, *arguments]
        variables = self.program.variables | variables
        code, output = programs.run(command, self.path(self.folder), variables, self.limit)
        return code, self.copy.as_real(output) if self.copy else output

    def capture(self, *arguments: str, stdin: bytes = b"") -> tuple[int, bytes, str]:
        command = [*self.program.command, *arguments]
        return programs.capture(command, self.path(self.folder), stdin, variables=self.program.variables)

    def failure(self, output: str) -> Notice:
        return programs.failure(self.tool.name, output)

    def in_batches(self) -> list[Job[SomeTool]]:
        size = _FILES_ON_A_COMMAND_LINE
        return [
            replace(self, changes=self.changes[start : start + size]) for start in range(0, len(self.changes), size)
        ]


def jobs_for(
    changes: list[Change], tools: Sequence[SomeTool], notices: list[str], only_one: bool = False
) -> list[Job[SomeTool]]:
    """With `only_one`, a file gets the tool with the nearest configuration; otherwise all that are configured."""
    alike: dict[tuple[str, str], list[Change]] = {}
    for change in changes:
        alike.setdefault((os.path.dirname(change.path), suffix(change.path)), []).append(change)
    jobs: dict[tuple[Tool, str, str], Job[SomeTool]] = {}
    for (start, extension), group in alike.items():
        project = group[0].project
        fitting = [tool for tool in tools if extension in tool.suffixes]
        chosen = chosen_tools(project, start, fitting)[: 1 if only_one else None]
        try:
            chosen = chosen or _fallback(project, start, extension, fitting)
        except Notice as notice:
            notices.append(str(notice))
        for tool, folder in chosen:
            try:
                program = toolchain.require(project, tool.name, start)
            except Notice as notice:
                notices.append(str(notice))
                continue
            job = jobs.setdefault((tool, folder, program.command[0]), Job(tool, project, program, folder))
            job.changes += group
    return list(jobs.values())


def chosen_tools(project: Project, start: str, tools: Sequence[SomeTool]) -> list[tuple[SomeTool, str]]:
    """Each tool that is configured at or above a folder, with the folder of its configuration. Nearest first."""
    found: dict[str, tuple[SomeTool, str]] = {}
    for folder in project.folders_above(start):
        for tool in tools:
            if tool.family not in found and tool.is_chosen_in(folder):
                found[tool.family] = tool, _configuration_folder(project, folder, tool)
    return list(found.values())


def _configuration_folder(project: Project, folder: str, tool: Tool) -> str:
    """A package may have a script for a tool whose configuration and ignore list are at the top of the workspace."""
    if has_marker(folder, tool.markers) or tool.options_in(folder):
        return folder
    return project.nearest(folder, *tool.markers) or folder


def _fallback(project: Project, start: str, extension: str, tools: list[SomeTool]) -> list[tuple[SomeTool, str]]:
    """One that the project has installed, or else one on PATH."""
    tools = [tool for tool in tools if extension in tool.fallback]
    if not tools:
        return []
    found = [(tool, program) for tool in tools if (program := toolchain.locate(project, tool.name, start))]
    if not found:
        names = " or ".join(dict.fromkeys(tool.name for tool in tools))
        raise Notice(f"{extension} files are skipped: {names} is not in the project's environment or on PATH.")
    tool, _ = max(found, key=lambda pair: pair[1].is_installed_here)
    return [(tool, project.root)]


def run_own_command(project: Project, command: str, files: list[str], **more_variables: str) -> tuple[int, str]:
    """Run the user's shell command. File names reach it as arguments, never as shell text."""
    variables = toolchain.shell_variables(project, os.path.dirname(files[0]) if files else project.root)
    script = re.sub(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|\{files?\}""", _fill_in, command)
    return programs.run(["sh", "-c", script, "sh", *files], project.root, variables | more_variables)


def _fill_in(part: re.Match[str]) -> str:
    arguments = {"'": "'\"$@\"'", '"': "$@"}.get(part[0][0], '"$@"')
    return re.sub(r"\{files?\}", arguments, part[0])


def with_file(command: str) -> str:
    return command if re.search(r"\{files?\}", command) else command.rstrip() + " {file}"
