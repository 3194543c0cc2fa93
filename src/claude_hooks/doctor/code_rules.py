"""What the rules about commands and scripts have in common."""

import json
import re
from typing import Any

from claude_hooks.doctor.finding import Location, Problem, example
from claude_hooks.doctor.reading.facts import HOLE
from claude_hooks.settings.source import Hook
from claude_hooks.spec.answers import effects
from claude_hooks.spec.events import EVENTS

_SHEBANGS = {"sh": "#!/bin/bash\n", "py": "#!/usr/bin/env python3\n", "js": "#!/usr/bin/env node\n"}


def can_block(hook: Hook) -> bool:
    event = EVENTS.get(hook.event)
    return bool(event and event.blocks and not is_async(hook))


def is_async(hook: Hook) -> bool:
    return hook.handler.get("async") is True or hook.handler.get("asyncRewake") is True


def open_effect(hook: Hook) -> str | None:
    return "fails-open" if can_block(hook) else None


def failure(hook: Hook, where: Location, message: str, remedy: str, exit_code: int = 127, **more: Any) -> Problem:
    """A hook that ends with `exit_code` before it has done its work."""
    fails_closed = hook.handler.get("onFailure") == "block" and effects(hook.event).takes_on_failure
    if can_block(hook) and (hook.event != "PermissionRequest" if exit_code == 2 else fails_closed):
        cause = "The hook exits 2" if exit_code == 2 else 'With "onFailure": "block" that counts as a refusal'
        cost, effect = f"{cause}, so each time it runs, {EVENTS[hook.event].blocks}.", "blocks-everything"
    elif can_block(hook):
        cost, effect = "The hook fails: its work is not done, and nothing is blocked.", "fails-open"
    else:
        cost, effect = "The hook fails, and its work is not done.", "hook-fails"
    return Problem(where, message, cost, remedy, effect, hook=hook, **more)


def excerpt(text: str, length: int = 80) -> str:
    """Someone's text, quoted on one short line. No word is cut, since half a credential would escape masking."""
    line = " ".join(text[:2000].replace(HOLE, "...").split())
    shown = line if len(line) <= length else re.sub(r'[^ ",]*$', "", line[:length]) + "..."
    return json.dumps(shown, ensure_ascii=False)


def with_script(
    text: str, event: str = "PreToolUse", matcher: str | None = "Bash", suffix: str = "sh", command: str = "{}"
) -> dict[str, Any]:
    """An example: one hook and its script, which gets a shebang unless it starts with a comment."""
    path = f".claude/hooks/check.{suffix}"
    is_tool_event = EVENTS[event].is_tool_event
    command = command.replace("{}", f'"$CLAUDE_PROJECT_DIR"/{path}').replace("{relative}", path)
    settings = example(event, matcher if is_tool_event else None, command=command)
    return settings | {path: ("" if text.startswith("#") else _SHEBANGS[suffix]) + text + "\n"}


def guard(refusal: str = 'echo "Blocked: rm -rf" >&2\n  exit 2', shebang: str = "") -> str:
    """An example's script."""
    return f"{shebang}if grep -q 'rm -rf'; then\n  {refusal}\nfi"
