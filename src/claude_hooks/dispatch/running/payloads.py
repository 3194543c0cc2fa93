"""The input that the client would send to a hook."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from claude_hooks.spec import payloads, tools
from claude_hooks.spec.event import Event
from claude_hooks_runtime.paths import expand_home

Payload = dict[str, Any]
EXAMPLE_FILE = "example.txt"


def default_subject(event: Event) -> str | None:
    return event.values[0] if event.values else "Bash" if event.is_tool_event else None


def build(event: Event, project: Path, subject: str | None = None, given: Payload | None = None) -> Payload:
    """`given` is the tool's input on tool events, and the event's own fields elsewhere.

    `transcript_path` is left empty for the runner, which makes a real file.
    """
    subject, given = subject or default_subject(event) or "", given or {}
    payload: Payload = {"session_id": _uuid(), "transcript_path": "", "cwd": str(project)}
    if event.has_prompt_id:
        payload["prompt_id"] = _uuid()
    payload |= {"hook_event_name": event.name, **_filled(event.sample_input, project)}
    if event.is_tool_event:
        return payload | _tool_fields(event, tools.canonical(subject), given, project)
    if event.subject:
        payload[event.subject] = subject
    payload |= given
    return payload | _dependent_fields(event, payload, project) | _without(given, event.subject)


def _without(fields: Payload, name: str | None) -> Payload:
    return {key: value for key, value in fields.items() if key != name}


def _dependent_fields(event: Event, payload: Payload, project: Path) -> Payload:
    subject = str(payload.get(event.subject or ""))
    match event.name:
        case "SessionStart":
            return payloads.SESSION_START_FIELDS.get(subject, {})
        case "UserPromptExpansion":
            return {"prompt": f"/{subject} {payload['command_args']}".strip()}
        case "FileChanged":
            return {"file_path": _absolute(subject, project)}
        case "PreModelSwitch" | "PostModelSwitch":
            alias, bracket, suffix = subject.partition("[")
            return {"requested_model": subject, "to_model": payloads.MODELS.get(alias, alias) + bracket + suffix}
    return {}


def _tool_fields(event: Event, tool: str, given: Payload, project: Path) -> Payload:
    example = _filled(payloads.TOOL_INPUTS.get(tool, {}), project)
    # What the user gave is only completed as far as the tool demands.
    needed = {name: example[name] for name in tools.REQUIRED_FIELDS.get(tool, ())} if given else example
    tool_input = needed | given
    if tool in tools.FILE_TOOLS and isinstance(path := tool_input[tools.INPUT_FIELDS[tool][0]], str):
        tool_input[tools.INPUT_FIELDS[tool][0]] = _absolute(path, project)
    fields: Payload = {"tool_name": tool, "tool_input": tool_input}
    if tool.startswith("mcp__"):
        fields["mcp_server"] = {"name": tool.split("__")[1], "source": "project"}
    if event.name == "PostToolUse":
        fields["tool_response"] = _response(tool, tool_input)
    return fields


def _response(tool: str, tool_input: Payload) -> Any:
    path = tool_input.get("file_path")
    change: Payload = {"filePath": path, "structuredPatch": [], "userModified": False}
    match tool:
        case "Bash" | "PowerShell":
            return {"stdout": "", "stderr": "", "interrupted": False, "isImage": False, "noOutputExpected": False}
        case "Write":
            return change | {"type": "create", "content": tool_input["content"], "originalFile": None}
        case "Edit":
            old, new, everywhere = tool_input["old_string"], tool_input["new_string"], tool_input.get("replace_all")
            return change | {"oldString": old, "newString": new, "originalFile": old, "replaceAll": bool(everywhere)}
        case "Read":
            lines = {"numLines": 1, "startLine": 1, "totalLines": 1}
            return {"type": "text", "file": {"filePath": path, "content": "hello", **lines}}
        case "NotebookEdit":
            return {"cell_type": "code", "language": "python", "edit_mode": "replace", "error": "", **tool_input}
    return [{"type": "text", "text": "Done."}] if tool.startswith("mcp__") else {}


def _absolute(path: str, project: Path) -> str:
    return os.path.normpath(project / (expand_home(path) if path.startswith("~/") else path))


def _filled(fields: Mapping[str, Any], project: Path) -> Payload:
    def fill(value: Any) -> Any:
        if not isinstance(value, str) or not value.startswith("{"):
            return value
        return os.path.normpath(value.format(project=project, file=project / EXAMPLE_FILE))

    return {name: fill(value) for name, value in fields.items()}


def _uuid() -> str:
    digits = os.urandom(16).hex()
    return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-8{digits[17:20]}-{digits[20:]}"
