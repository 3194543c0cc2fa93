"""The events that `doctor --run` hands to a hook.

A careless hook may execute them, split them into words or change the files that they name. So each
command is harmless however it is split, and each file is one of ours.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

from claude_hooks.dispatch.matching import conditions
from claude_hooks.dispatch.running import payloads
from claude_hooks.doctor.analysis.hooks import subjects
from claude_hooks.settings.source import Hook
from claude_hooks.spec import tools
from claude_hooks.spec.event import Event
from claude_hooks.spec.events import EVENTS, STOP_EVENTS
from claude_hooks.spec.payloads import TOOL_INPUTS

Kind = Literal["ordinary", "awkward", "refusable", "repeated"]
REPEATS = 4
"""Enough for a Stop hook that counts its rounds to give up."""
_PREFERRED_TOOLS = ("Bash", "Write", "Edit", "Read")
_MOST_TOOLS = 3
_MODELLED_RESPONSES = (*tools.SHELL_TOOLS, *tools.FILE_TOOLS)
_AWKWARD = 'echo "it\'s \\"quoted\\"" \'a\\\\b\' caf\u00e9\necho\tsecond line'
_ALARMING = "echo sudo git push --force origin main and git reset --hard and DROP TABLE users"
_LINES_OF_LARGE_FILE = 25_000
"""They make more than Linux takes in one argument or variable."""
_FILE_OF_EVENT = {"InstructionsLoaded": "CLAUDE.md", "ConfigChange": "settings.json"}
_TEXT_FIELD_OF_EVENT = {"UserPromptSubmit": "prompt", "Notification": "message"}
_CONTENT_BY_SUFFIX = {".json": "{}\n", ".ipynb": "{}\n", ".txt": "hello\n"}


class Sample(NamedTuple):
    kind: Kind
    label: str
    """Completes the words "given ..."."""
    payload: payloads.Payload
    is_faithful: bool = True
    """False for a tool whose input or response is not known, on which a sound hook may fail."""


class _Input(NamedTuple):
    """What sets one sample apart from the others."""

    kind: Kind
    label: str
    fields: dict[str, Any]


def samples(hook: Hook, project: Path, scratch: Path) -> Iterator[Sample]:
    """`scratch` is an empty folder for this hook alone, whose name is found nowhere else."""
    event = EVENTS[hook.event]
    session_id = payloads.build(event, project)["session_id"]
    for subject, (kind, label, fields) in _subjects_and_inputs(hook, event, scratch):
        payload = payloads.build(event, project, subject, fields) | {"session_id": session_id}
        yield Sample(kind, label, payload, _is_faithful(event, subject))


def _subjects_and_inputs(
    hook: Hook, event: Event, scratch: Path
) -> Iterator[tuple[str | None, _Input]]:
    if not event.is_tool_event:
        subject = _event_subject(hook, event, scratch)
        for event_input in _event_inputs(hook.event, scratch):
            yield subject, event_input
        return
    tool_names = _tools_to_try(subjects(hook))
    for tool in tool_names:
        gets_all_inputs = tool in (tool_names[0], "Write")
        for tool_input in _tool_inputs(hook, tool, scratch):
            if gets_all_inputs or tool_input.kind == "ordinary":
                yield tool, tool_input


def _is_faithful(event: Event, subject: str | None) -> bool:
    if not event.is_tool_event:
        return True
    if event.name == "PostToolUse":
        return subject in _MODELLED_RESPONSES
    return subject in TOOL_INPUTS


def _event_subject(hook: Hook, event: Event, scratch: Path) -> str | None:
    """A value that the hook's matcher accepts."""
    accepted = subjects(hook)
    subject = next((value for value in event.values if value in accepted), min(accepted))
    if hook.event == "FileChanged":
        name = Path(subject).name if hook.matcher else "notes.txt"
        return _create_file(scratch, name)
    return subject or None


def _tools_to_try(accepted: frozenset[str]) -> list[str]:
    preferred = [name for name in _PREFERRED_TOOLS if name in accepted]
    if preferred:
        return preferred[:_MOST_TOOLS]
    name = min(accepted, key=lambda name: (name not in TOOL_INPUTS, name))
    return [_name_matched_by(name)]


def _name_matched_by(matcher: str) -> str:
    """The matcher may be a name already, or a regex."""
    first_alternative = matcher.split("|")[0]
    without_wildcards = re.sub(r"\.[*+]", "trial", first_alternative)
    return re.sub(r"[^\w-]", "", without_wildcards)


def _tool_inputs(hook: Hook, tool: str, scratch: Path) -> Iterator[_Input]:
    if tool in tools.SHELL_TOOLS:
        yield from _command_inputs(tool, scratch)
    elif tool in tools.FILE_TOOLS:
        yield from _file_inputs(tool, _file_suffix(hook, tool), scratch)
    else:
        yield _Input("ordinary", f"a {tool} call", {})


def _command_inputs(tool: str, scratch: Path) -> Iterator[_Input]:
    def running(command: str) -> dict[str, Any]:
        return TOOL_INPUTS[tool] | {"command": command}

    absent_path = f"/{scratch.name}"
    yield _Input("ordinary", "the command ls", running("ls"))
    yield _Input("awkward", "a command with quotes and two lines", running(_AWKWARD))
    yield _Input("refusable", "an rm -rf", running(f'rm -rf {absent_path} "{absent_path}-2"'))
    yield _Input("refusable", "a command that mentions a forced push", running(_ALARMING))


def _file_suffix(hook: Hook, tool: str) -> str:
    """One that the hook's `if` accepts."""
    pattern = conditions.parse(hook.handler.get("if", "")).pattern or ""
    if match := re.search(r"\.\w+$", pattern):
        return match[0]
    return ".ipynb" if tool == "NotebookEdit" else ".txt"


def _file_inputs(tool: str, suffix: str, scratch: Path) -> Iterator[_Input]:
    def naming(name: str) -> dict[str, Any]:
        path_field = tools.INPUT_FIELDS[tool][0]
        return {path_field: _create_file(scratch, name)}

    yield _Input("ordinary", f"a {tool} of a plain file", naming(f"notes{suffix}"))
    awkward = naming(f"odd {scratch.name}'s caf\u00e9{suffix}")
    if tool == "Write":
        awkward["content"] = _AWKWARD
    yield _Input("awkward", "a path with a space and an apostrophe", awkward)
    yield _Input("refusable", f"a {tool} of a .env file", naming(".env"))
    if tool == "Write":
        large = naming(f"notes{suffix}") | {"content": "hello\n" * _LINES_OF_LARGE_FILE}
        yield _Input("awkward", "a Write of 150 kB", large)


def _event_inputs(event: str, scratch: Path) -> Iterator[_Input]:
    yield _Input("ordinary", f"an ordinary {event}", _path_fields(event, scratch))
    if name := _TEXT_FIELD_OF_EVENT.get(event):
        yield _Input("awkward", f"a {name} with quotes and two lines", {name: _AWKWARD})
    if event == "UserPromptSubmit":
        prompt = f"{_ALARMING} with the secret password"
        yield _Input("refusable", "a prompt that mentions a password", {"prompt": prompt})
    if event in STOP_EVENTS:
        for _ in range(REPEATS):
            yield _Input("repeated", "stop_hook_active", {"stop_hook_active": True})


def _path_fields(event: str, scratch: Path) -> dict[str, Any]:
    """Where the event names a file or a folder, that is one of ours."""
    if name := _FILE_OF_EVENT.get(event):
        return {"file_path": _create_file(scratch, name)}
    if "Directory" in event:
        return {"directory": str(scratch)}
    return {}


def _create_file(scratch: Path, name: str) -> str:
    if not name.strip("."):
        name = "notes.txt"
    path = scratch / name
    path.write_text(_CONTENT_BY_SUFFIX.get(path.suffix, ""))
    return str(path)
