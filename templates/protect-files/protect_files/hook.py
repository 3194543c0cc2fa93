"""Finds the files that a tool call reads or changes."""

from __future__ import annotations

import os

from claude_hooks_runtime import paths
from claude_hooks_runtime.guard import each_run, judged, shell_command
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

        each_run(call, Commands(files).visit)
    elif call.tool != "Glob":
        is_change = any(word in call.tool.lower() for word in _CHANGING)
        for path in _named_paths(call):
            (files.change if is_change else files.read)(path)
        if call.tool == "Grep":
            from protect_files.searches import check_grep_tool

            check_grep_tool(files, call.tool_input, (_named_paths(call) or [paths.absolute(call.cwd, "/")])[0])


def _named_paths(call: Call) -> list[str]:
    values = [call.tool_input.get(field) for field in _PATH_FIELDS]
    names = [name for value in values for name in (value if isinstance(value, list) else [value])]
    texts = [name.replace("\0", "").encode("utf-8", "replace").decode() for name in names if isinstance(name, str)]
    return [paths.absolute(os.path.expanduser(text.strip()), paths.absolute(call.cwd, "/")) for text in texts if text]
