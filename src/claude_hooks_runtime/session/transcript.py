"""The calls that may have written files, read from a session's transcripts.

The format is not documented, so only what is needed is taken, and all else is passed over. The
client has written every call of a turn by the time that it starts the Stop hooks.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from claude_hooks_runtime.hook import as_name

FILE_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
SHELL_TOOLS = ("Bash", "PowerShell")


class ToolCall(NamedTuple):
    tool: str
    input: dict[str, Any]
    result: dict[str, Any]
    """A subagent's transcript tells only whether a file was created."""
    cwd: str
    start: float
    """When Claude asked for the call. The user may have approved it much later."""
    end: float
    id: str = ""

    def text(self, key: str) -> str:
        value = self.input.get(key)
        return value if isinstance(value, str) else ""

    @property
    def creates(self) -> bool:
        return self.result.get("type") == "create"

    @property
    def original(self) -> str | None:
        """The file's text before the call, where the client has given it."""
        original = self.result.get("originalFile", self.result.get("original_file"))
        return original if isinstance(original, str) else None

    @property
    def file(self) -> str:
        name = as_name(self.text("file_path") or self.text("notebook_path"))
        if not name:
            return ""
        return os.path.realpath(os.path.join(self.cwd, name))


class Position(NamedTuple):
    """A place in a session. Only the time applies to the separate transcripts of subagents."""

    offset: int = 0
    time: float = 0


class Span(NamedTuple):
    """A part of a session."""

    calls: list[ToolCall]
    """Oldest first."""
    start: Position
    end: Position


def calls_since(transcript: str, start: Position | None) -> Span:
    """The session from a position on.

    Without a position it starts at the last stop, since a forked session begins with a copy of
    another's history.
    """
    size = os.path.getsize(transcript)
    if start is None or start.offset > size:
        start = _last_stop(transcript)
    calls = list(_calls(transcript, start.offset))
    for path in _subagent_transcripts(transcript):
        if os.path.getmtime(path) >= start.time:
            calls += _calls(path, 0)
    calls = [call for call in calls if call.end > start.time]
    calls.sort(key=lambda call: call.end)
    end_time = calls[-1].end if calls else start.time
    return Span(calls, start, Position(size, end_time))


def _last_stop(transcript: str) -> Position:
    position = Position()
    offset = 0
    with open(transcript, "rb") as file:
        for line in file:
            offset += len(line)
            if b'"stop_hook_summary"' in line:
                record = _parsed(line)
                if record.get("subtype") == "stop_hook_summary":
                    position = Position(offset, _time(record))
    return position


def _subagent_transcripts(transcript: str) -> Iterator[str]:
    for folder, _, names in os.walk(os.path.join(transcript.removesuffix(".jsonl"), "subagents")):
        yield from (os.path.join(folder, name) for name in names if name.endswith(".jsonl"))


def _calls(path: str, offset: int) -> Iterator[ToolCall]:
    pending: dict[str, ToolCall] = {}
    with open(path, "rb") as file:
        file.seek(offset)
        for line in file:
            # Most bytes are prompts and the output of other tools, which are not worth parsing.
            if b'"tool_use"' in line or any(call_id.encode() in line for call_id in pending):
                yield from _calls_ended_by(_parsed(line), pending)


def _calls_ended_by(record: dict[str, Any], pending: dict[str, ToolCall]) -> Iterator[ToolCall]:
    """`pending` holds the calls that still lack a result, by their id, and is kept up to date."""
    for block in _blocks(record):
        kind = block.get("type")
        if kind == "tool_use" and block.get("name") in FILE_TOOLS + SHELL_TOOLS:
            call = _started_call(record, block)
            pending[call.id] = call
        elif kind == "tool_result" and as_name(block.get("tool_use_id")) in pending:
            call = pending.pop(block["tool_use_id"])
            if _took_effect(call, record, block):
                result = {"type": record.get("toolResultWriteKind")}
                result |= _object(record.get("toolUseResult"))
                yield call._replace(result=result, end=_time(record))


def _started_call(record: dict[str, Any], block: dict[str, Any]) -> ToolCall:
    return ToolCall(
        tool=block["name"],
        input=_object(block.get("input")),
        result={},
        cwd=as_name(record.get("cwd")),
        start=_time(record),
        end=0,
        id=as_name(block.get("id")),
    )


def _took_effect(call: ToolCall, record: dict[str, Any], result: dict[str, Any]) -> bool:
    decision = _object(record.get("permissionDecision")).get("decision")
    if record.get("toolDenialKind") or decision == "reject":
        return False
    # A command that fails may have written something first.
    return call.tool in SHELL_TOOLS or not result.get("is_error")


def _parsed(line: bytes) -> dict[str, Any]:
    try:
        return _object(json.loads(line))
    except (ValueError, RecursionError):
        return {}


def _blocks(record: dict[str, Any]) -> list[dict[str, Any]]:
    content = _object(record.get("message")).get("content")
    if record.get("type") not in ("user", "assistant") or not isinstance(content, list):
        return []
    return [_object(block) for block in content]


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _time(record: dict[str, Any]) -> float:
    text = as_name(record.get("timestamp")).replace("Z", "+00:00")
    try:
        return datetime.fromisoformat(text).timestamp()
    except ValueError:
        return 0
