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
# Words in the name of a tool that changes files. An MCP server's tools count too.
_CHANGING_WORDS = ("write", "edit", "move", "delete", "create")


def respond(call: Call) -> Answer | None:
    files = Files(call)
    return judged(call, files.findings, lambda: _examine(call, files))


def _examine(call: Call, files: Files) -> None:
    if shell_command(call):
        _examine_command(call, files)
    elif call.tool != "Glob":
        _examine_file_tool(call, files)


def _examine_command(call: Call, files: Files) -> None:
    from protect_files.commands import Commands

    commands = Commands(files)
    each_run(call, commands.visit)
    commands.finish()


def _examine_file_tool(call: Call, files: Files) -> None:
    cwd = paths.absolute(call.cwd, "/")
    names = _texts(call, *_PATH_FIELDS)
    named_paths = [paths.absolute(os.path.expanduser(name), cwd) for name in names]
    is_change = any(word in call.tool.lower() for word in _CHANGING_WORDS)
    for path in named_paths:
        if is_change:
            files.change(path)
        else:
            files.read(path)
    if call.tool == "Grep":
        _examine_grep_tool(call, files, top=named_paths[0] if named_paths else cwd)


def _examine_grep_tool(call: Call, files: Files, top: str) -> None:
    from protect_files.searches import check_grep_tool

    patterns = []
    if _texts(call, "output_mode") == ["content"]:  # the other modes print no lines
        patterns = _texts(call, "pattern")
    glob = "".join(_texts(call, "glob"))
    check_grep_tool(files, top, glob=glob, types=_texts(call, "type"), patterns=patterns)


def _texts(call: Call, *fields: str) -> list[str]:
    """The strings in these fields of the input, each of which may hold one or a list of them."""
    values = []
    for field in fields:
        value = call.tool_input.get(field)
        if isinstance(value, list):
            values += value
        elif value:
            values.append(value)
    texts = [as_name(value).strip() for value in values]
    return [text for text in texts if text]
