"""The options with which `why`, `explain` and `test` describe a call, and its hook input."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import typer

from claude_hooks.cli.options import json_object
from claude_hooks.dispatch.matching.firing import Firing, Match, Off
from claude_hooks.dispatch.running import payloads
from claude_hooks.dispatch.running.payloads import Payload
from claude_hooks.errors import UsageError
from claude_hooks.files import DISK, MAX_BYTES, decode
from claude_hooks.permissions.hints import Inquiry
from claude_hooks.permissions.rules import Permissions
from claude_hooks.report import terminal
from claude_hooks.report.firing import warn_of_hidden_hooks
from claude_hooks.settings.setup import Setup
from claude_hooks.spec import tools
from claude_hooks.spec.event import Event
from claude_hooks.wording import did_you_mean

Subject = Annotated[
    str | None,
    typer.Argument(
        metavar="[SUBJECT]",
        help="What matchers are compared with: a tool, or a value such as startup.",
    ),
]
Input = Annotated[
    str | None,
    typer.Option(
        "--input", metavar="JSON", help="The tool's input, or on other events their own fields."
    ),
]
Command = Annotated[
    str | None, typer.Option("--command", metavar="TEXT", help="The shell command of the call.")
]
File = Annotated[str | None, typer.Option("--file", metavar="PATH", help="The file of the call.")]
Prompt = Annotated[str | None, typer.Option("--prompt", metavar="TEXT", help="The prompt.")]
Fields = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="FIELD=TEXT", help="One field of the input, such as url=..."),
]
PayloadFile = Annotated[
    Path | None,
    typer.Option("--payload", metavar="FILE", help="A whole hook input as JSON; - reads stdin."),
]
Active = Annotated[
    list[str] | None,
    typer.Option("--active", metavar="NAME", help="Count this skill or agent as being in use."),
]
ModeName = Literal[
    "default", "manual", "acceptEdits", "plan", "dontAsk", "bypassPermissions", "auto"
]
Mode = Annotated[
    ModeName | None,
    typer.Option("--mode", help="The permission mode. By default, that of the settings."),
]


class CallOptions(NamedTuple):
    subject: str | None
    input_json: str | None
    command: str | None
    file: str | None
    prompt: str | None
    fields: list[str] | None
    payload_file: Path | None


class _Inputs(NamedTuple):
    """The sources of a hook input's fields. A later one wins."""

    saved: Payload
    """From --payload."""
    given: Payload
    """From --input."""
    texts: dict[str, str]
    """From the options that set one field each."""


def build_payload(event: Event, project: Path, call: CallOptions) -> Payload:
    texts = _single_fields(project, call)
    saved = _saved_payload(event, call.payload_file)
    if call.subject and not event.subject:
        terminal.warn(f"{event.name} has no subject, so {call.subject} is ignored.")
    given = json_object("--input", call.input_json) if call.input_json else {}
    inputs = _Inputs(saved, given, texts)
    if event.is_tool_event:
        return _tool_payload(event, project, call.subject, inputs)
    return _event_payload(event, project, call.subject, inputs)


def _single_fields(project: Path, call: CallOptions) -> dict[str, str]:
    file = call.file
    if file and not file.startswith("~") and Path.cwd().is_relative_to(project):
        file = os.path.abspath(file)
    texts = {"command": call.command, "file_path": file, "prompt": call.prompt}
    for field in call.fields or ():
        name, equals, text = field.partition("=")
        if not (name and equals):
            raise UsageError(f"--set takes FIELD=TEXT, not {field}")
        texts[name] = text
    return {name: text for name, text in texts.items() if text is not None}


def _event_payload(event: Event, project: Path, subject: str | None, inputs: _Inputs) -> Payload:
    if subject and event.values and not event.open_values and subject not in event.values:
        hint = did_you_mean(subject, event.values) or f" It is one of {', '.join(event.values)}."
        terminal.warn(f"{subject} is not a {event.subject} of {event.name}.{hint}")
    example = payloads.build(event, project, subject)
    fields = dict(inputs.saved)
    if subject and event.subject:
        fields[event.subject] = subject
    fields |= inputs.given
    fields |= _typed(inputs.texts, example, event.name)
    return payloads.build(event, project, subject, fields)


def _tool_payload(event: Event, project: Path, subject: str | None, inputs: _Inputs) -> Payload:
    if "tool_input" in inputs.given:
        raise UsageError(
            "--input takes the tool's input alone; give a whole hook input with --payload"
        )
    saved = dict(inputs.saved)
    tool_input = saved.pop("tool_input", {}) | inputs.given
    tool = _tool(subject or saved.get("tool_name"), tool_input | inputs.texts)
    texts = {_field_of(tool, name): text for name, text in inputs.texts.items()}
    tool_input |= _typed(texts, _example_input(tool, texts), tool)
    payload = payloads.build(event, project, tool, tool_input)
    return payload | saved | {"tool_name": payload["tool_name"]}


def _field_of(tool: str, name: str) -> str:
    if tool == "NotebookEdit" and name == "file_path":
        return "notebook_path"
    return name


def _example_input(tool: str, texts: dict[str, str]) -> Payload:
    """The fields that may be set, each with a value that shows whether it is text.

    A tool that is not known may have any field.
    """
    example: Payload = dict.fromkeys(tools.INPUT_FIELDS.get(tool, texts), "")
    return example | dict.fromkeys(tools.NOT_TEXT & texts.keys(), 0)


def _tool(named: str | None, tool_input: Payload) -> str:
    """The tool that was named, or else the one that the given fields belong to."""
    if named:
        _warn_if_unknown(named)
        return tools.canonical(named)
    for tool, fields in tools.INPUT_FIELDS.items():
        if tool_input.keys() <= set(fields):
            return tool
    return "Bash"


def _warn_if_unknown(tool: str) -> None:
    if tool in tools.FORMER_TOOLS:
        terminal.warn(f"Claude Code no longer has a {tool} tool.")
    elif not tools.is_known(tool) and not tool.startswith("mcp__"):
        hint = did_you_mean(tool, tools.TOOLS)
        terminal.warn(f"{tool} is not a tool that claude-hooks knows.{hint}")


def _typed(texts: dict[str, str], example: Payload, owner: str) -> Payload:
    """Each text as the type that its field has in the example."""
    typed: Payload = {}
    for name, text in texts.items():
        if name not in example:
            hint = did_you_mean(name, example) or " Fields beyond the usual ones go in --input."
            raise UsageError(f"the input of {owner} has no field {name}.{hint}")
        if isinstance(example[name], str | None):
            typed[name] = text
        else:
            typed |= json_object(f"--set {name}", f'{{"{name}":{text}}}')
    return typed


def _saved_payload(event: Event, file: Path | None) -> Payload:
    if file is None:
        return {}
    saved = json_object(str(file), _read_input(file))
    if saved.get("hook_event_name", event.name) != event.name:
        raise UsageError(f"{file} is the input of {saved['hook_event_name']}, not of {event.name}")
    has_valid_input = isinstance(saved.get("tool_input", {}), dict)
    has_valid_name = isinstance(saved.get("tool_name", ""), str)
    if not (has_valid_input and has_valid_name):
        raise UsageError(f'{file}: "tool_name" must be a string, and "tool_input" an object')
    return saved


def _read_input(file: Path) -> str:
    if str(file) == "-":
        data = sys.stdin.buffer.read(MAX_BYTES + 1)
    elif content := DISK.read(file):
        data = content.data
    else:
        raise UsageError(f"{file}: no such file")
    if len(data) > MAX_BYTES:
        raise UsageError("the input is larger than the limit of 2 MiB")
    return decode(data).text


def in_mode(payload: Payload, mode: ModeName | None) -> Payload:
    """Hooks are told the mode, on most events."""
    if mode is None or "permission_mode" not in payload:
        return payload
    return payload | {"permission_mode": "default" if mode == "manual" else mode}


def inquiry_into(permissions: Permissions, payload: Payload) -> Inquiry:
    return Inquiry(permissions, payload["tool_name"], payload["tool_input"])


def find_matches(
    setup: Setup, event: Event, payload: Payload, active: list[str] | None, scope: str | None
) -> list[Match]:
    """Every hook of the event, also those that `disable` has put aside."""
    active = active or []
    _check_active_names(setup, active)
    matches = Firing(setup).for_call(event, payload, active)
    matches += _disabled_matches(setup, event)
    warn_of_hidden_hooks(setup, event, matches)
    return [match for match in matches if scope in (None, match.hook.source.layer)]


def _check_active_names(setup: Setup, active: list[str]) -> None:
    known = {source.name for source in setup.sources if source.layer in ("skill", "agent")}
    for name in active:
        if name not in known:
            hint = did_you_mean(name, known)
            raise UsageError(f"no skill or agent with hooks is named {name}.{hint}")


def _disabled_matches(setup: Setup, event: Event) -> Iterator[Match]:
    # Disabled hooks are kept in records. Where there is none, the import is saved.
    if not any(_has_record(source.path.parent) for source in setup.layers):
        return
    from claude_hooks.install.scope import scopes_of

    for scope in scopes_of(setup):
        for hook in scope.disabled_hooks:
            if hook.event == event.name:
                reason = f"it is disabled; `claude-hooks enable {hook.id}` brings it back"
                yield Match(hook, Off("switched-off", reason), reason)


def _has_record(folder: Path) -> bool:
    return any(folder.glob("claude-hooks*.toml"))
