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
    if event.values:
        return event.values[0]
    if event.is_tool_event:
        return "Bash"
    return None


def build(
    event: Event, project: Path, subject: str | None = None, given: Payload | None = None
) -> Payload:
    """`given` is the tool's input on tool events, and the event's own fields elsewhere.

    `transcript_path` is left empty for the runner, which makes a real file.
    """
    subject = subject or default_subject(event) or ""
    given = given or {}
    payload: Payload = {"session_id": _uuid(), "transcript_path": "", "cwd": str(project)}
    if event.has_prompt_id:
        payload["prompt_id"] = _uuid()
    payload |= {"hook_event_name": event.name, **_filled(event.sample_input, project)}
    if event.is_tool_event:
        return payload | _tool_fields(event, tools.canonical(subject), given, project)
    if event.subject:
        payload[event.subject] = subject
    payload |= given
    payload |= _dependent_fields(event, payload, project)
    # What the user gave wins over what follows from it. Only the subject may have been rewritten.
    return payload | {name: value for name, value in given.items() if name != event.subject}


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
            model = payloads.MODELS.get(alias, alias) + bracket + suffix
            return {"requested_model": subject, "to_model": model}
    return {}


def _tool_fields(event: Event, tool: str, given: Payload, project: Path) -> Payload:
    tool_input = _tool_input(tool, given, project)
    fields: Payload = {"tool_name": tool, "tool_input": tool_input}
    if tool.startswith("mcp__"):
        fields["mcp_server"] = {"name": tool.split("__")[1], "source": "project"}
    if event.name == "PostToolUse":
        fields["tool_response"] = _response(tool, tool_input)
    return fields


def _tool_input(tool: str, given: Payload, project: Path) -> Payload:
    tool_input = _filled(payloads.TOOL_INPUTS.get(tool, {}), project)
    if given:
        # What the user gave is only completed as far as the tool demands.
        required = {name: tool_input[name] for name in tools.REQUIRED_FIELDS.get(tool, ())}
        tool_input = required | given
    if tool in tools.FILE_TOOLS:
        path_field = tools.INPUT_FIELDS[tool][0]
        if isinstance(tool_input[path_field], str):
            tool_input[path_field] = _absolute(tool_input[path_field], project)
    return tool_input


def _response(tool: str, tool_input: Payload) -> Any:
    path = tool_input.get("file_path")
    change: Payload = {"filePath": path, "structuredPatch": [], "userModified": False}
    match tool:
        case "Bash" | "PowerShell":
            return {
                "stdout": "",
                "stderr": "",
                "interrupted": False,
                "isImage": False,
                "noOutputExpected": False,
            }
        case "Write":
            return change | {
                "type": "create",
                "content": tool_input["content"],
                "originalFile": None,
            }
        case "Edit":
            return change | {
                "oldString": tool_input["old_string"],
                "newString": tool_input["new_string"],
                "originalFile": tool_input["old_string"],
                "replaceAll": bool(tool_input.get("replace_all")),
            }
        case "Read":
            lines = {"numLines": 1, "startLine": 1, "totalLines": 1}
            return {"type": "text", "file": {"filePath": path, "content": "hello", **lines}}
        case "NotebookEdit":
            return {
                "cell_type": "code",
                "language": "python",
                "edit_mode": "replace",
                "error": "",
                **tool_input,
            }
    if tool.startswith("mcp__"):
        return [{"type": "text", "text": "Done."}]
    return {}


def _absolute(path: str, project: Path) -> str:
    if path.startswith("~/"):
        path = expand_home(path)
    return os.path.normpath(project / path)


def _filled(fields: Mapping[str, Any], project: Path) -> Payload:
    def fill(value: Any) -> Any:
        if not isinstance(value, str) or not value.startswith("{"):
            return value
        return os.path.normpath(value.format(project=project, file=project / EXAMPLE_FILE))

    return {name: fill(value) for name, value in fields.items()}


def _uuid() -> str:
    digits = os.urandom(16).hex()
    return f"{digits[:8]}-{digits[8:12]}-4{digits[13:16]}-8{digits[17:20]}-{digits[20:]}"
