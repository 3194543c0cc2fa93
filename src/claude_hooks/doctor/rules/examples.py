"""Short ways to write the examples of rules."""

from typing import Any

from claude_hooks.spec.events import EVENTS

_SHEBANGS = {"sh": "#!/bin/bash\n", "py": "#!/usr/bin/env python3\n", "js": "#!/usr/bin/env node\n"}


def example(event: str = "PreToolUse", matcher: Any = None, **handler: Any) -> dict[str, Any]:
    """Project settings with one handler."""
    group = {} if matcher is None else {"matcher": matcher}
    defaults = {} if "type" in handler else {"type": "command", "command": "true"}
    return {".claude/settings.json": {"hooks": {event: [group | {"hooks": [defaults | handler]}]}}}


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
