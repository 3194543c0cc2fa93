"""Short ways to write the examples of rules. An example maps file paths to their content."""

from typing import Any

from claude_hooks.spec.events import EVENTS

SETTINGS = ".claude/settings.json"
LOCAL_SETTINGS = ".claude/settings.local.json"
USER_SETTINGS = "~/.claude/settings.json"
PUSH_GUARD = "if grep -q 'git push'; then echo 'Ask before pushing.' >&2; exit 2; fi"
"""A command that refuses some calls."""

_SHEBANGS = {"sh": "#!/bin/bash\n", "py": "#!/usr/bin/env python3\n", "js": "#!/usr/bin/env node\n"}


def example(event: str = "PreToolUse", matcher: Any = None, **handler: Any) -> dict[str, Any]:
    """Project settings with one handler. Unless it has a type, it is the command `true`."""
    if "type" not in handler:
        handler = {"type": "command", "command": "true"} | handler
    group = {}
    if matcher is not None:
        group["matcher"] = matcher
    group["hooks"] = [handler]
    return {SETTINGS: {"hooks": {event: [group]}}}


def with_script(
    text: str,
    event: str = "PreToolUse",
    matcher: str | None = "Bash",
    suffix: str = "sh",
    command: str = "{}",
) -> dict[str, Any]:
    """One hook and its script, which gets a shebang unless it starts with a comment.

    In `command`, `{}` stands for the script's full path, and `{relative}` for its path in the
    project.
    """
    path = f".claude/hooks/check.{suffix}"
    command = command.replace("{}", f'"$CLAUDE_PROJECT_DIR"/{path}').replace("{relative}", path)
    if not EVENTS[event].is_tool_event:
        matcher = None
    if not text.startswith("#"):
        text = _SHEBANGS[suffix] + text
    return example(event, matcher, command=command) | {path: text + "\n"}


def guard(refusal: str = 'echo "Blocked: rm -rf" >&2\n  exit 2', shebang: str = "") -> str:
    """A script that runs `refusal` if the event mentions `rm -rf`."""
    return f"{shebang}if grep -q 'rm -rf'; then\n  {refusal}\nfi"
