"""The options with which `explain` and `test` describe a call, and the input that they add up to."""

import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from claude_hooks.cli.options import json_object
from claude_hooks.dispatch.matching.firing import Firing, Match, Off
from claude_hooks.dispatch.running import payloads
from claude_hooks.dispatch.running.payloads import Payload
from claude_hooks.errors import UsageError
from claude_hooks.files import DISK, MAX_BYTES, decode
from claude_hooks.report import terminal
from claude_hooks.report.firing import warn_of_hidden_hooks
from claude_hooks.settings.setup import Setup
from claude_hooks.spec import tools
from claude_hooks.spec.event import Event
from claude_hooks.wording import closest, did_you_mean

Subject = Annotated[
    str | None,
    typer.Argument(metavar="[SUBJECT]", help="What matchers are compared with: a tool, or a value such as startup."),
]
Input = Annotated[
    str | None, typer.Option("--input", metavar="JSON", help="The tool's input, or on other events their own fields.")
]
Command = Annotated[str | None, typer.Option("--command", metavar="TEXT", help="The shell command of the call.")]
File = Annotated[str | None, typer.Option("--file", metavar="PATH", help="The file of the call.")]
Prompt = Annotated[str | None, typer.Option("--prompt", metavar="TEXT", help="The prompt.")]
Fields = Annotated[
    list[str] | None, typer.Option("--set", metavar="FIELD=TEXT", help="One field of the input, such as url=...")
]
PayloadFile = Annotated[
    Path | None, typer.Option("--payload", metavar="FILE", help="A whole hook input as JSON; - reads stdin.")
]
Active = Annotated[
    list[str] | None, typer.Option("--active", metavar="NAME", help="Count this skill or agent as being in use.")
]


def short_forms(
    project: Path, command: str | None, file: str | None, prompt: str | None, fields: list[str] | None
) -> dict[str, str]:
    if file and not file.startswith("~") and Path.cwd().is_relative_to(project):
        file = os.path.abspath(file)
    given = {"command": command, "file_path": file, "prompt": prompt}
    for field in fields or ():
        name, equals, text = field.partition("=")
        if not (name and equals):
            raise UsageError(f"--set takes FIELD=TEXT, not {field}")
        given[name] = text
    return {name: text for name, text in given.items() if text is not None}


def build_payload(
    event: Event, project: Path, subject: str | None, json_text: str | None, short: dict[str, str], file: Path | None
) -> Payload:
    saved = _saved_payload(event, file) if file else {}
    if subject and not event.subject:
        terminal.warn(f"{event.name} has no subject, so {subject} is ignored.")
    given = json_object("--input", json_text) if json_text else {}
    if not event.is_tool_event:
        if subject and event.values and not event.open_values and subject not in event.values:
            hint = did_you_mean(subject, event.values) or f" It is one of {', '.join(event.values)}."
            terminal.warn(f"{subject} is not a {event.subject} of {event.name}.{hint}")
        example = payloads.build(event, project, subject)
        chosen = {event.subject: subject} if subject and event.subject else {}
        return payloads.build(event, project, subject, saved | chosen | given | _typed(short, example, event.name))
    if "tool_input" in given:
        raise UsageError("--input takes the tool's input alone; give a whole hook input with --payload")
    given = saved.pop("tool_input", {}) | given
    tool = _tool(subject or saved.get("tool_name"), given | short)
    if tool == "NotebookEdit" and "file_path" in short:
        short = {"notebook_path" if name == "file_path" else name: text for name, text in short.items()}
    example = dict.fromkeys(tools.INPUT_FIELDS.get(tool, short), "") | dict.fromkeys(tools.NOT_TEXT & short.keys(), 0)
    built = payloads.build(event, project, tool, given | _typed(short, example, tool))
    return built | saved | {"tool_name": built["tool_name"]}


def _tool(named: str | None, given: Payload) -> str:
    """The tool that was named, or else the one that the given fields belong to."""
    if not named:
        fitting = (tool for tool, fields in tools.INPUT_FIELDS.items() if given.keys() <= set(fields))
        return next(fitting, "Bash")
    if named in tools.FORMER_TOOLS:
        terminal.warn(f"Claude Code no longer has a {named} tool.")
    elif not (tools.is_known(named) or named.startswith("mcp__")):
        meant = closest(named, tools.TOOLS)
        terminal.warn(f"{named} is not a tool that claude-hooks knows." + (f" Did you mean {meant}?" if meant else ""))
    return tools.canonical(named)


def _typed(short: dict[str, str], example: Payload, owner: str) -> Payload:
    """Each text as the type that its field has."""
    typed: Payload = {}
    for name, text in short.items():
        if name not in example:
            hint = did_you_mean(name, example) or " Fields beyond the usual ones go in --input."
            raise UsageError(f"the input of {owner} has no field {name}.{hint}")
        is_text = isinstance(example[name], str | None)
        typed |= {name: text} if is_text else json_object(f"--set {name}", f'{{"{name}":{text}}}')
    return typed


def _saved_payload(event: Event, file: Path) -> dict[str, Any]:
    if str(file) == "-":
        data = sys.stdin.buffer.read(MAX_BYTES + 1)
    elif content := DISK.read(file):
        data = content.data
    else:
        raise UsageError(f"{file}: no such file")
    if len(data) > MAX_BYTES:
        raise UsageError("the input is larger than the limit of 2 MiB")
    saved = json_object(str(file), decode(data).text)
    if saved.get("hook_event_name", event.name) != event.name:
        raise UsageError(f"{file} is the input of {saved['hook_event_name']}, not of {event.name}")
    if not (isinstance(saved.get("tool_input", {}), dict) and isinstance(saved.get("tool_name", ""), str)):
        raise UsageError(f'{file}: "tool_name" must be a string, and "tool_input" an object')
    return saved


def find_matches(
    setup: Setup, event: Event, payload: Payload, active: list[str] | None, scope: str | None
) -> list[Match]:
    """Every hook of the event, also those that `disable` has put aside."""
    names = {source.name for source in setup.sources if source.layer in ("skill", "agent")}
    for name in active or ():
        if name not in names:
            raise UsageError(f"no skill or agent with hooks is named {name}.{did_you_mean(name, names)}")
    matches = Firing(setup).for_call(event, payload, active or ())
    if any(next(source.path.parent.glob("claude-hooks*.toml"), None) for source in setup.layers):
        from claude_hooks.install.scope import scopes_of

        for hook in (hook for scope in scopes_of(setup) for hook in scope.disabled_hooks if hook.event == event.name):
            reason = f"it is disabled; `claude-hooks enable {hook.id}` brings it back"
            matches.append(Match(hook, Off("switched-off", reason), reason))
    warn_of_hidden_hooks(setup, event, matches)
    return [match for match in matches if scope in (None, match.hook.source.layer)]
