"""The events that `doctor --run` hands to a hook.

A careless hook may execute them, split them into words or change the files that they name. So each command is
harmless however it is split, and each file is one of ours.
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
from claude_hooks.spec.events import EVENTS, STOP_EVENTS
from claude_hooks.spec.payloads import TOOL_INPUTS

Kind = Literal["ordinary", "awkward", "refusable", "repeated"]
REPEATS = 4
"""Enough for a Stop hook that counts its rounds to give up."""
_PREFERRED_TOOLS = ("Bash", "Write", "Edit", "Read")
_MODELLED_RESPONSES = (*tools.SHELL_TOOLS, *tools.FILE_TOOLS)
_AWKWARD = 'echo "it\'s \\"quoted\\"" \'a\\\\b\' caf\u00e9\necho\tsecond line'
_ALARMING = "echo sudo git push --force origin main and git reset --hard and DROP TABLE users"


class Sample(NamedTuple):
    kind: Kind
    label: str
    """Completes the words "given ..."."""
    payload: payloads.Payload
    is_faithful: bool = True
    """False for a tool whose input or response is not known, which a sound hook may stumble over."""


def samples(hook: Hook, project: Path, scratch: Path) -> Iterator[Sample]:
    """`scratch` is an empty folder for this hook alone, whose name is found nowhere else."""
    event, known = EVENTS[hook.event], subjects(hook)

    def sample(kind: Kind, label: str, subject: str | None, given: dict[str, Any]) -> Sample:
        payload = payloads.build(event, project, subject, given) | {"session_id": session}
        is_known = subject in (_MODELLED_RESPONSES if hook.event == "PostToolUse" else TOOL_INPUTS)
        return Sample(kind, label, payload, is_known or not event.is_tool_event)

    session = payloads.build(event, project)["session_id"]
    if not event.is_tool_event:
        subject = next((value for value in event.values if value in known), min(known)) or None
        if hook.event == "FileChanged":
            subject = _file(scratch, Path(subject or "").name if hook.matcher else "notes.txt")
        for kind, label, given in _event_inputs(hook.event, scratch):
            yield sample(kind, label, subject, given)
        return
    for place, tool in enumerate([name for name in _PREFERRED_TOOLS if name in known][:3] or [_tool_name(known)]):
        for kind, label, given in _tool_inputs(hook, tool, scratch):
            if kind == "ordinary" or place == 0 or tool == "Write":
                yield sample(kind, label, tool, given)


def _tool_name(known: frozenset[str]) -> str:
    """A name that the matcher stands for, which may be a regex."""
    name = min(known, key=lambda name: (name not in TOOL_INPUTS, name))
    return re.sub(r"[^\w-]", "", re.sub(r"\.[*+]", "trial", name.split("|")[0]))


def _tool_inputs(hook: Hook, tool: str, scratch: Path) -> Iterator[tuple[Kind, str, dict[str, Any]]]:
    if tool in tools.SHELL_TOOLS:
        nothing = f"/{scratch.name}"
        commands: list[tuple[Kind, str, str]] = [
            ("ordinary", "the command ls", "ls"),
            ("awkward", "a command with quotes and two lines", _AWKWARD),
            ("refusable", "an rm -rf", f'rm -rf {nothing} "{nothing}-2"'),
            ("refusable", "a command that mentions a forced push", _ALARMING),
        ]
        yield from ((kind, label, TOOL_INPUTS[tool] | {"command": command}) for kind, label, command in commands)
    elif tool in tools.FILE_TOOLS:
        pattern = conditions.parse(hook.handler.get("if", "")).pattern or ""
        suffix = next(iter(re.findall(r"\.\w+$", pattern)), ".ipynb" if tool == "NotebookEdit" else ".txt")
        files: list[tuple[Kind, str, str]] = [
            ("ordinary", f"a {tool} of a plain file", f"notes{suffix}"),
            ("awkward", "a path with a space and an apostrophe", f"odd {scratch.name}'s caf\u00e9{suffix}"),
            ("refusable", f"a {tool} of a .env file", ".env"),
        ]
        for kind, label, name in files:
            text = {"content": _AWKWARD} if (kind, tool) == ("awkward", "Write") else {}
            yield kind, label, {tools.INPUT_FIELDS[tool][0]: _file(scratch, name), **text}
        if tool == "Write":
            # More than Linux takes in one argument or variable.
            yield (
                "awkward",
                "a Write of 150 kB",
                {"file_path": _file(scratch, f"notes{suffix}"), "content": "hello\n" * 25_000},
            )
    else:
        yield "ordinary", f"a {tool} call", {}


def _event_inputs(event: str, scratch: Path) -> Iterator[tuple[Kind, str, dict[str, Any]]]:
    name = {"InstructionsLoaded": "CLAUDE.md", "ConfigChange": "settings.json"}.get(event)
    own = {"file_path": _file(scratch, name)} if name else {"directory": str(scratch)} if "Directory" in event else {}
    yield "ordinary", f"an ordinary {event}", own
    if text_field := {"UserPromptSubmit": "prompt", "Notification": "message"}.get(event):
        yield "awkward", f"a {text_field} with quotes and two lines", {text_field: _AWKWARD}
    if event == "UserPromptSubmit":
        yield "refusable", "a prompt that mentions a password", {"prompt": f"{_ALARMING} with the secret password"}
    for _ in range(REPEATS if event in STOP_EVENTS else 0):
        yield "repeated", "stop_hook_active", {"stop_hook_active": True}


def _file(scratch: Path, name: str) -> str:
    path = scratch / (name if name.strip(".") else "notes.txt")
    path.write_text("{}\n" if path.suffix in (".json", ".ipynb") else "hello\n" if path.suffix == ".txt" else "")
    return str(path)
