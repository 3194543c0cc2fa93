"""Registering a hook of the user's own."""

import os
import re
import shlex
from pathlib import Path
from typing import Any

from claude_hooks.errors import Refusal, UsageError
from claude_hooks.files import Content
from claude_hooks.install import git, sharing
from claude_hooks.install.adding import check_matcher
from claude_hooks.install.bundles import runnable
from claude_hooks.install.editor import Editor, check_handler, group_of
from claude_hooks.install.placing import is_taken, named_scripts, numbered
from claude_hooks.settings.source import Hook, describe_action
from claude_hooks.spec.events import EVENTS

_INTERPRETERS = {".py": "python3", ".sh": "bash", ".bash": "bash", ".rb": "ruby", ".pl": "perl"}
_INTERPRETERS |= dict.fromkeys((".js", ".mjs", ".cjs"), "node")


def add_handler(editor: Editor, event: str, matcher: str | None, handler: dict[str, Any]) -> Hook:
    """The same action on the same event, matcher and `if` is updated, not added twice. None takes a field away."""
    check_matcher(EVENTS[event], matcher)
    if handler["type"] not in EVENTS[event].types:
        raise Refusal(f"{event} takes no {handler['type']} handler, only {', '.join(EVENTS[event].types)}")
    editor.require_loading()

    def is_same(hook: Hook) -> bool:
        same_calls = (hook.matcher or "*", hook.handler.get("if")) == (matcher or "*", handler.get("if"))
        same_action = (hook.handler.get("type"), hook.action) == (handler["type"], describe_action(handler))
        return hook.event == event and same_calls and same_action and not hook.dropped_by

    editor.put_back(list(filter(is_same, editor.disabled_hooks)))
    present = next(filter(is_same, editor.source.hooks), None)
    fields = {
        key: value for key, value in ((present.handler if present else {}) | handler).items() if value is not None
    }
    check_handler(fields)
    if not present:
        return editor.register(event, group_of(matcher, fields))
    editor.change(present, present.matcher, fields)
    return next(filter(is_same, editor.source.hooks))


def own_action(kind: str, text: str) -> dict[str, Any]:
    if not text.strip():
        raise UsageError(f"--{kind} is empty")
    if kind == "mcp-tool":
        found = re.fullmatch(r"mcp__(.+?)__(.+)", text) or re.fullmatch(r"(.+)[/:]([^/:]+)", text)
        if not found:
            raise UsageError("--mcp-tool takes SERVER/TOOL, as in github/create_issue")
        return {"type": "mcp_tool", "server": found[1], "tool": found[2]}
    return {"type": "http" if kind == "url" else kind, "prompt" if kind == "agent" else kind: text}


def script_handler(editor: Editor, script: Path, arguments: list[str], exec_form: bool) -> dict[str, Any]:
    """Makes the script runnable from this scope, and returns the handler that runs it."""
    plan = editor.plan
    content = plan.read(script)
    if not content:
        raise Refusal(f"{script}: no such file")
    script = plan.target(script.parent) / script.name
    if editor.layer == "user":
        is_in_place = editor.places.is_personal(script) or script.is_relative_to(plan.target(editor.folder))
    else:
        is_in_place = plan.target(script).is_relative_to(editor.places.project)
    if not is_in_place:
        name, script = script.name, copy_in(editor, script, content)
        if script.name != name:
            plan.warnings.append(f"another {name} is in that folder already, so this one is named {script.name}")
        content = plan.read(script) or content
    interpreter = [] if content.data.startswith((b"#!", b"\x7fELF")) else _interpreter(script)
    if not interpreter:
        plan.make_executable(script, anywhere=editor.anywhere)
    editor.needed.append(script)
    if exec_form:
        words = [*interpreter, editor.argument_for(script), *arguments]
        return {"type": "command", "command": words[0], "args": words[1:]}
    return {
        "type": "command",
        "command": " ".join([*interpreter, editor.word_for(script), *map(shlex.quote, arguments)]),
    }


def _interpreter(script: Path) -> list[str]:
    if script.suffix not in _INTERPRETERS:
        raise Refusal(f"{script}: nothing says how to run this file. Give it a first line such as #!/bin/sh")
    return [_INTERPRETERS[script.suffix]]


def copy_in(editor: Editor, origin: Path, content: Content, is_data: bool = False) -> Path:
    """Under the first name that is free or holds the same already."""
    name = origin.name
    data = runnable(name, content.data)
    for path in (editor.scripts_folder / candidate for candidate in numbered(name)):
        found = editor.plan.read(path) if not os.path.isdir(path) else None
        if found and found.data == data:
            return path
        if not is_taken(editor, path) and path not in named_scripts(editor, path.name):
            sharing.check_copy(editor, origin, data, is_data)
            write_script(editor, path, data, content.mode)
            return path
    raise AssertionError


def write_script(editor: Editor, path: Path, data: bytes, mode: int) -> None:
    editor.plan.write(path, data, new_mode=mode & 0o777 | 0o600, anywhere=editor.anywhere)
    if editor.layer == "project":
        git.keep_line_ends(editor.plan, path)
