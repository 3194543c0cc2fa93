"""One run of a hook: the event from stdin, options from the command line, an answer to stdout."""

from __future__ import annotations

import json
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Answer = dict[str, Any]
else:
    Answer = dict

TRIAL_VARIABLE = "CLAUDE_HOOKS_TRIAL"
DEFERRED_ONLY = "deferred-only"
"""The option of a Stop handler that only finishes what was too slow to do after an edit."""


class Notice(Exception):
    """Something that keeps a hook from its work. The user is told, and nothing is blocked."""


class Call:
    """What Claude Code sent, and the options that the hook was installed with."""

    def __init__(self, data: dict[str, Any], arguments: list[str]) -> None:
        self.data = data
        self.event = _text(data, "hook_event_name")
        self.tool = _text(data, "tool_name")
        self.tool_input: dict[str, Any] = data.get("tool_input") or {}
        self.session = _text(data, "session_id")
        self.transcript = os.path.expanduser(_text(data, "transcript_path"))
        self.agent_transcript = _text(data, "agent_transcript_path")
        self.cwd = _text(data, "cwd") or os.getcwd()
        self.project: str = os.environ.get("CLAUDE_PROJECT_DIR") or self.cwd
        self.is_sent_back = bool(data.get("stop_hook_active"))
        self.is_trial = bool(os.environ.get(TRIAL_VARIABLE))
        self._options = [argument.partition("=") for argument in _paired(arguments)]

    @property
    def file(self) -> str:
        """The file that the tool call names, if any."""
        name = _text(self.tool_input, "file_path") or _text(self.tool_input, "notebook_path")
        if not name:
            return ""
        return os.path.join(self.cwd, name)

    def values(self, name: str) -> list[str]:
        """A list option, which arrives as one `--name=value` for each item."""
        return [value for key, _, value in self._options if key == f"--{name}"]

    def text(self, name: str) -> str:
        values = self.values(name)
        return values[-1] if values else ""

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


def is_value_of(option: str, word: str) -> bool:
    """By hand, people write `--name value` as well as `--name=value`."""
    return option.startswith("--") and "=" not in option and not word.startswith("--")


def _paired(words: list[str]) -> list[str]:
    arguments: list[str] = []
    for word in words:
        if arguments and is_value_of(arguments[-1], word):
            arguments[-1] += f"={word}"
        else:
            arguments.append(word)
    return arguments


def as_name(value: object) -> str:
    """A string without the characters that no path can hold; nothing for any other value."""
    if not isinstance(value, str):
        return ""
    return value.replace("\0", "").encode("utf-8", "replace").decode()


def _text(fields: dict[str, Any], key: str) -> str:
    return as_name(fields.get(key))


def script_name() -> str:
    return os.path.splitext(os.path.basename(sys.argv[0]))[0]


def run(respond: Callable[[Call], Answer | None]) -> None:
    """Answer the event on stdin. No answer means no opinion."""
    call = _read_call()
    try:
        answer = respond(call)
    except Notice as notice:
        answer = call.tell_user(f"{script_name()}: {notice}")
    except OSError as error:
        sys.exit(f"{script_name()}: {error}")
    if answer:
        sys.stdout.write(json.dumps(answer))
        if answer.get("decision") == "block":
            # A hook in the background wakes Claude only this way.
            sys.stderr.buffer.write(answer["reason"].encode("utf-8", "replace"))
            sys.exit(2)


def _read_call() -> Call:
    try:
        data = json.loads(sys.stdin.buffer.read().decode("utf-8", "replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict) or not isinstance(data.get("tool_input") or {}, dict):
        sys.exit(f"{script_name()}: stdin must hold a Claude Code event as a JSON object")
    return Call(data, sys.argv[1:])
