"""Asking for a hook of the user's own."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from claude_hooks.changes.plan import Plan
from claude_hooks.dispatch.matching.matcher_problems import why_never_fires
from claude_hooks.errors import CommandError
from claude_hooks.install.editor import Editor, check_handler, writable_source
from claude_hooks.install.scripts.own_hooks import add_handler, own_action, script_handler
from claude_hooks.install.scripts.starters import SUFFIXES, add_starter, check_name
from claude_hooks.operations import finish_adding
from claude_hooks.settings.source import Hook
from claude_hooks.spec.event import Event
from claude_hooks.spec.events import EVENTS
from claude_hooks.spec.tools import TOOLS
from claude_hooks.wizard import asking
from claude_hooks.wizard.proposal import Proposal, scope_arguments, writable_scopes

_USUAL_EVENTS = (
    "PreToolUse",
    "PostToolUse",
    "UserPromptSubmit",
    "Stop",
    "SessionStart",
    "Notification",
)
_USUAL_TOOLS = {
    "Bash": "Shell commands",
    "Edit|Write|NotebookEdit": "Changes to files",
    "Read": "Reading a file",
    "mcp__.*": "MCP tools",
}


class _Kind(NamedTuple):
    handler_type: str
    label: str
    question: str
    """What is asked once it has been chosen."""


# By the language of `new`, or the option of `add`, that each stands for.
_KINDS = {
    "python": _Kind("command", "A new Python script, written for me to fill in", "Its name:"),
    "sh": _Kind("command", "A new shell script, written for me to fill in", "Its name:"),
    "js": _Kind("command", "A new JavaScript script, written for me to fill in", "Its name:"),
    "script": _Kind("command", "A script that I have", "Its path:"),
    "command": _Kind("command", "A shell command", "The command:"),
    "prompt": _Kind("prompt", "A question for a model", "The question:"),
    "agent": _Kind("agent", "A check by a subagent", "What it should check:"),
    "url": _Kind("http", "A request to an HTTP endpoint", "The URL:"),
    "mcp-tool": _Kind("mcp_tool", "A call to an MCP tool", "SERVER/TOOL:"),
}


def ask_own_hook(plan: Plan, scope: str | None) -> Proposal:
    event = _ask_event()
    matcher = _ask_matcher(event)
    kind = _ask_kind(event)
    text = asking.text(_KINDS[kind].question, lambda answer: _check_action(kind, answer))
    scope = scope or asking.scope(writable_scopes(plan.places))
    editor = Editor(plan, writable_source(plan, scope))
    before = {hook.id for hook in editor.source.hooks}
    hook, command = _add_hook(editor, event, matcher, kind, text)
    finish_adding(editor, [hook], before, check=True)
    command += ["--event", event.name]
    if matcher:
        command += ["--matcher", matcher]
    return Proposal(plan, [command + scope_arguments(scope)])


def _add_hook(
    editor: Editor, event: Event, matcher: str | None, kind: str, text: str
) -> tuple[Hook, list[str]]:
    """The new hook, and the first arguments of the command that would add it."""
    if kind in SUFFIXES:
        hook = add_starter(editor, text, event, kind, matcher, {})
        return hook, ["new", text, "--lang", kind]
    if kind == "script":
        text = os.path.expanduser(text)
        handler = script_handler(editor, Path(text).absolute(), [], exec_form=False)
    else:
        handler = own_action(kind, text)
    return add_handler(editor, event.name, matcher, handler), ["add", f"--{kind}", text]


def _ask_event() -> Event:
    labels = _event_labels(_USUAL_EVENTS) | {"": "Another event..."}
    name = asking.choose("When should it run?", labels)
    if not name:
        others = [other for other in EVENTS if other not in _USUAL_EVENTS]
        name = asking.choose("Which event?", _event_labels(others))
    return EVENTS[name]


def _event_labels(names: Iterable[str]) -> dict[str, str]:
    return {name: f"{name:<21}{EVENTS[name].when}" for name in names}


def _ask_matcher(event: Event) -> str | None:
    if not event.subject:
        return None
    if event.values:
        labels = {value: value for value in event.values}
    else:
        labels = {tools: f"{label} ({tools})" for tools, label in _USUAL_TOOLS.items()}
    labels |= {"*": "Any", "": "Let me type a matcher..."}
    matcher = asking.choose(f"For which {event.subject.replace('_', ' ')}?", labels)
    if not matcher:
        matcher = asking.text(
            "Matcher (names joined with |, or a regex):",
            lambda text: _check_matcher(event, text),
            offered=event.values or TOOLS,
        )
    if matcher in ("", "*"):
        return None
    return matcher


def _ask_kind(event: Event) -> str:
    labels = {name: kind.label for name, kind in _KINDS.items() if kind.handler_type in event.types}
    return asking.choose("What should run?", labels)


def _check_matcher(event: Event, matcher: str) -> None:
    """The message is shorter than that of `add`, since the prompt has one line for it."""
    problem = why_never_fires(event, matcher)
    if not problem:
        return
    suggestions = []
    if problem.suggestion:
        suggestions.append(f"'{problem.suggestion}'")
    if problem.condition:
        suggestions.append(f"--if '{problem.condition}'")
    message = f"{problem.reason}."
    if suggestions:
        message += f" Try {' '.join(suggestions)}"
    raise CommandError(message)


def _check_action(kind: str, text: str) -> None:
    if kind in SUFFIXES:
        check_name(text, kind)
    elif kind == "script":
        if not os.path.isfile(os.path.expanduser(text)):
            raise CommandError("there is no such file")
    else:
        check_handler(own_action(kind, text))
