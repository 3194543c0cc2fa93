"""Finds the files that a tool call reads or changes."""

from __future__ import annotations

import os

from claude_hooks_runtime import paths
from claude_hooks_runtime.guard import each_run, judged, shell_command
from claude_hooks_runtime.hook import as_name
from protect_files.files import Files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from claude_hooks_runtime.hook import Answer, Call

_PATH_FIELDS = ("file_path", "notebook_path", "path", "paths", "source", "destination")
_CHANGING = ("write", "edit", "move", "delete", "create")  # words in a tool's name; an MCP server's tools count too


def respond(call: Call) -> Answer | None:
    files = Files(call)
    return judged(call, files.findings, lambda: _examine(call, files))


def _examine(call: Call, files: Files) -> None:
    if shell_command(call):
        from protect_files.commands import Commands

        commands = Commands(files)
        each_run(call, commands.visit)
        commands.finish()
    elif call.tool != "Glob":
        cwd = paths.absolute(call.cwd, "/")
        named = [paths.absolute(os.path.expanduser(name), cwd) for name in _texts(call, *_PATH_FIELDS)]
        is_change = any(word in call.tool.lower() for word in _CHANGING)
        for path in named:
            (files.change if is_change else files.read)(path)
        if call.tool == "Grep":
            from protect_files.searches import check_grep_tool

            patterns = _texts(call, "pattern") if _texts(call, "output_mode") == ["content"] else []
            top = named[0] if named else cwd
            check_grep_tool(files, top, "".join(_texts(call, "glob")), _texts(call, "type"), patterns)


def _texts(call: Call, *fields: str) -> list[str]:
    values = [call.tool_input.get(field) for field in fields]
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return [text for item in items if (text := as_name(item).strip())]
