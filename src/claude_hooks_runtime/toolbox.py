"""Choosing the project's own linter or formatter for each file, and giving each tool its files together."""

from __future__ import annotations

import os
from collections.abc import Callable

from claude_hooks_runtime import programs
from claude_hooks_runtime.hook import Call, Notice
from claude_hooks_runtime.project import Project, has_marker, suffix

_BATCH = 200  # files on one command line


class Job:
    """One run of a tool, in the folder of its configuration."""

    def __init__(self, call: Call, project: Project, program: str, folder: str, files: list[str]) -> None:
        self.call, self.project, self.program, self.folder, self.files = call, project, program, folder, files

    def run(self, *arguments: str, **variables: str) -> tuple[int, str]:
        return programs.run([self.program, *arguments], self.folder, True, **variables)

    def run_given(self) -> tuple[int, str]:
        return programs.run_given(self.project, programs.with_file(self.call.text("command")), self.files)


class Tool:
    """`markers` show that a project has chosen the tool. `fallback` names the files that it takes without them."""

    def __init__(
        self,
        name: str,
        use: Callable[[Job], str],
        suffixes: tuple[str, ...],
        markers: tuple[str, ...] = (),
        fallback: tuple[str, ...] = (),
    ) -> None:
        self.name, self.use, self.suffixes, self.markers, self.fallback = name, use, suffixes, markers, fallback


def work(
    call: Call, project: Project, files: list[str], tools: list[Tool], use_given: Callable[[Job], str]
) -> tuple[list[str], list[str]]:
    """What the tools, or the user's command, report about the files; and what the user must know about the tools."""
    notices: list[str] = []
    if call.text("command"):
        jobs = [(use_given, Job(call, project, "The command", project.root, [path])) for path in files]
    else:
        jobs = [
            (tool.use, Job(call, project, program, folder, paths[start : start + _BATCH]))
            for (tool, program, folder), paths in _share_out(project, files, tools, notices).items()
            for start in range(0, len(paths), _BATCH)
        ]
    reports = []
    for use, job in jobs:
        try:
            reports.append(use(job))
        except Notice as notice:
            notices.append(str(notice))
    return [report for report in dict.fromkeys(reports) if report], list(dict.fromkeys(notices))


def _share_out(
    project: Project, files: list[str], tools: list[Tool], notices: list[str]
) -> dict[tuple[Tool, str, str], list[str]]:
    alike: dict[tuple[str, str], list[str]] = {}
    for path in files:
        alike.setdefault((os.path.dirname(path), suffix(path)), []).append(path)
    shares: dict[tuple[Tool, str, str], list[str]] = {}
    for (folder, extension), paths in alike.items():
        try:
            if choice := _choose(project, folder, extension, tools):
                shares.setdefault(choice, []).extend(paths)
        except Notice as notice:
            notices.append(str(notice))
    return shares


def _choose(project: Project, start: str, extension: str, tools: list[Tool]) -> tuple[Tool, str, str] | None:
    """The tool with the nearest configuration; else one that the project has installed; else one on PATH."""
    tools = [tool for tool in tools if extension in tool.suffixes]
    for folder in project.folders_above(start):
        for tool in tools:
            if has_marker(folder, tool.markers):
                return tool, tool.name and project.program(tool.name, start), folder
    tools = [tool for tool in tools if extension in tool.fallback]
    for own_only in (True, False):
        for tool in tools:
            if program := project.find_program(tool.name, start, own_only):
                return tool, program, project.root
    if tools:
        names = " or ".join(dict.fromkeys(tool.name for tool in tools))
        raise Notice(f"{extension} files are skipped: {names} is not in .venv, in node_modules/.bin or on PATH.")
    return None
