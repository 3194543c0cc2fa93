"""One run of a hook: the event from stdin, options from the command line, an answer to stdout."""

from __future__ import annotations

import os
import sys

from claude_hooks_runtime import quickjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Answer = dict[str, Any]

TRIAL_VARIABLE = "CLAUDE_HOOKS_TRIAL"


class Call:
    """What Claude Code sent, and the options that the hook was installed with."""

    def __init__(self, data: dict[str, Any], arguments: list[str]) -> None:
        self.data = data
        self.event: str = data.get("hook_event_name", "")
        self.tool: str = data.get("tool_name", "")
        self.tool_input: dict[str, Any] = data.get("tool_input") or {}
        self.cwd: str = data.get("cwd") or os.getcwd()
        self.project: str = os.environ.get("CLAUDE_PROJECT_DIR") or self.cwd
        self.is_trial = bool(os.environ.get(TRIAL_VARIABLE))
        self._options = [argument.partition("=") for argument in arguments]

    def values(self, name: str) -> list[str]:
        """A list option, which arrives as one `--name=value` for each item."""
        return [value for key, _, value in self._options if key == f"--{name}"]

    def text(self, name: str) -> str:
        return "".join(self.values(name)[-1:])

    def number(self, name: str) -> int:
        return int(self.text(name) or 0)

    def flag(self, name: str) -> bool:
        return bool(self.values(name))

    def answer(self, **fields: Any) -> Answer:
        return {"hookSpecificOutput": {"hookEventName": self.event, **fields}}

    def deny(self, reason: str) -> Answer:
        return self.answer(permissionDecision="deny", permissionDecisionReason=reason)

    def ask(self, reason: str) -> Answer:
        return self.answer(permissionDecision="ask", permissionDecisionReason=reason)

    def tell_claude(self, text: str) -> Answer:
        return self.answer(additionalContext=text)

    def tell_user(self, text: str) -> Answer:
        return {"systemMessage": text}

    def block(self, reason: str) -> Answer:
        return {"decision": "block", "reason": reason}


def run(respond: Callable[[Call], Answer | None]) -> None:
    """Answer the event on stdin. No answer means no opinion."""
    call = Call(quickjson.loads(sys.stdin.buffer.read().decode("utf-8", "replace")), sys.argv[1:])
    answer = respond(call)
    if answer:
        sys.stdout.write(quickjson.dumps(answer))
