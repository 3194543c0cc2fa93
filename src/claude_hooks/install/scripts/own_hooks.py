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

_MOST_NAMES_SHOWN = 3


def add_handler(editor: Editor, event: str, matcher: str | None, handler: dict[str, Any]) -> Hook:
    """The same action on the same event, matcher and `if` is updated, not added twice.

    A field that is None is taken away.
    """
    check_matcher(EVENTS[event], matcher)
    types = EVENTS[event].types
    if handler["type"] not in types:
        raise CommandError(f"{event} takes no {handler['type']} handler, only {', '.join(types)}")
    editor.require_loading()

    def same_among(hooks: list[Hook]) -> list[Hook]:
        candidates = [hook for hook in hooks if _has_trigger(hook, event, matcher, handler)]
        return [hook for hook in candidates if _has_action(editor, hook, handler)]

    editor.put_back(same_among(editor.disabled_hooks))
    present = same_among(editor.source.hooks)
    if not present:
        return editor.register(event, group_of(matcher, _checked(handler)))
    hook = present[0]
    fields = hook.handler | handler
    if "args" not in handler and hook.action != describe_action(handler):
        # It replaces the same script in exec form.
        fields.pop("args", None)
    editor.change(hook, hook.matcher, _checked(fields))
    return same_among(editor.source.hooks)[0]


def _has_trigger(hook: Hook, event: str, matcher: str | None, handler: dict[str, Any]) -> bool:
    """Whether the hook loads, and has this event, this matcher and the handler's `if`."""
    if hook.dropped_by or hook.event != event:
        return False
    return (hook.matcher or "*") == (matcher or "*") and hook.handler.get("if") == handler.get("if")


def _has_action(editor: Editor, hook: Hook, handler: dict[str, Any]) -> bool:
    if hook.handler.get("type") == handler["type"] and hook.action == describe_action(handler):
        return True
    return script_commands.is_earlier_form_of(editor, hook.handler, handler)


def _checked(fields: dict[str, Any]) -> dict[str, Any]:
    """A valid handler, without the fields that are None."""
    handler = {key: value for key, value in fields.items() if value is not None}
    check_handler(handler)
    return handler


def own_action(kind: str, text: str) -> dict[str, Any]:
    """The handler for an option such as `--command TEXT`."""
    if not text.strip():
        raise UsageError(f"--{kind} is empty")
    if kind == "mcp-tool":
        match = re.fullmatch(r"mcp__(.+?)__(.+)", text) or re.fullmatch(r"(.+)[/:]([^/:]+)", text)
        if not match:
            raise UsageError("--mcp-tool takes SERVER/TOOL, as in github/create_issue")
        return {"type": "mcp_tool", "server": match[1], "tool": match[2]}
    if kind == "url":
        return {"type": "http", "url": text}
    if kind == "agent":
        return {"type": "agent", "prompt": text}
    return {"type": kind, kind: text}


def script_handler(
    editor: Editor, script: Path, arguments: list[str], exec_form: bool
) -> dict[str, Any]:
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
        if editor.places.is_personal(script):
            return True
        return script.is_relative_to(plan.target(editor.folder))
    return plan.target(script).is_relative_to(editor.places.project)


def _copy_in(editor: Editor, script: Path) -> Path:
    plan = editor.plan
    needs = find_dependencies(plan, script)
    copy = copy_script(editor, needs, script.name)
    if copy.name not in (script.name, needs.script.name):
        plan.warnings.append(
            f"another {script.name} is in that folder already, so this one is named {copy.name}"
        )
    if needs.left_behind:
        names = ", ".join(map(editor.places.show, needs.left_behind[:_MOST_NAMES_SHOWN]))
        plan.warnings.append(
            f"{script.name} finds {names} from its own folder. Its copy will look from the new one"
        )
    return copy
