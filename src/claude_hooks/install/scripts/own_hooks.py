"""Registering a hook of the user's own."""

import re
from pathlib import Path
from typing import Any

from claude_hooks.errors import CommandError, UsageError
from claude_hooks.install.editor import Editor, check_handler, group_of
from claude_hooks.install.scripts import script_commands
from claude_hooks.install.scripts.dependencies.collecting import find_dependencies
from claude_hooks.install.scripts.script_copying import copy_script
from claude_hooks.install.templates.adding import check_matcher
from claude_hooks.settings.source import Hook, describe_action
from claude_hooks.spec.events import EVENTS


def add_handler(editor: Editor, event: str, matcher: str | None, handler: dict[str, Any]) -> Hook:
    """The same action on the same event, matcher and `if` is updated, not added twice. None takes a field away."""
    check_matcher(EVENTS[event], matcher)
    if handler["type"] not in EVENTS[event].types:
        raise CommandError(f"{event} takes no {handler['type']} handler, only {', '.join(EVENTS[event].types)}")
    editor.require_loading()

    def is_same(hook: Hook) -> bool:
        same_calls = (hook.matcher or "*", hook.handler.get("if")) == (matcher or "*", handler.get("if"))
        same_text = (hook.handler.get("type"), hook.action) == (handler["type"], describe_action(handler))
        same_action = same_text or script_commands.is_earlier_form_of(editor, hook.handler, handler)
        return hook.event == event and same_calls and same_action and not hook.dropped_by

    editor.put_back(list(filter(is_same, editor.disabled_hooks)))
    present = next(filter(is_same, editor.source.hooks), None)
    fields = {
        key: value for key, value in ((present.handler if present else {}) | handler).items() if value is not None
    }
    if "args" not in handler and present and present.action != describe_action(handler):
        # It replaces the same script in exec form.
        fields.pop("args", None)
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
    if not plan.read(script):
        raise CommandError(f"{script}: no such file")
    script = plan.target(script.parent) / script.name
    if _is_in_place(editor, script):
        editor.needed.append(script)
    else:
        script = _copy_in(editor, script)
    if script_commands.can_start_itself(editor, script):
        plan.make_executable(script, anywhere=editor.anywhere)
    return script_commands.handler_for(editor, script, arguments, exec_form)


def _is_in_place(editor: Editor, script: Path) -> bool:
    plan = editor.plan
    if editor.layer == "user":
        return editor.places.is_personal(script) or script.is_relative_to(plan.target(editor.folder))
    return plan.target(script).is_relative_to(editor.places.project)


def _copy_in(editor: Editor, script: Path) -> Path:
    plan = editor.plan
    needs = find_dependencies(plan, script)
    copy = copy_script(editor, needs, script.name)
    if copy.name not in (script.name, needs.script.name):
        plan.warnings.append(f"another {script.name} is in that folder already, so this one is named {copy.name}")
    if needs.left_behind:
        names = ", ".join(editor.places.show(path) for path in needs.left_behind[:3])
        plan.warnings.append(f"{script.name} finds {names} from its own folder. Its copy will look from the new one")
    return copy
