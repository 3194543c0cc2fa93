"""Asking for a hook of the user's own."""

import os
from pathlib import Path

from claude_hooks.changes.plan import Plan
from claude_hooks.errors import CommandError
from claude_hooks.install.editor import Editor, check_handler, writable_source
from claude_hooks.install.scripts.own_hooks import add_handler, own_action, script_handler
from claude_hooks.install.scripts.starters import SUFFIXES, add_starter, check_name
from claude_hooks.install.templates.adding import check_matcher
from claude_hooks.operations import finish_adding
from claude_hooks.spec.event import Event
from claude_hooks.spec.events import EVENTS
from claude_hooks.spec.tools import TOOLS
from claude_hooks.wizard import asking
from claude_hooks.wizard.proposal import Proposal, scope_arguments, writable_scopes

_USUAL_EVENTS = ("PreToolUse", "PostToolUse", "UserPromptSubmit", "Stop", "SessionStart", "Notification")
_USUAL_TOOLS = {
    "Bash": "Shell commands",
    "Edit|Write|NotebookEdit": "Changes to files",
    "Read": "Reading a file",
    "mcp__.*": "MCP tools",
}
# By the option of `add` that each stands for: the handler's type, the choice, and the next question.
_KINDS = {
    "python": ("command", "A new Python script, written for me to fill in", "Its name:"),
    "sh": ("command", "A new shell script, written for me to fill in", "Its name:"),
    "js": ("command", "A new JavaScript script, written for me to fill in", "Its name:"),
    "script": ("command", "A script that I have", "Its path:"),
    "command": ("command", "A shell command", "The command:"),
    "prompt": ("prompt", "A question for a model", "The question:"),
    "agent": ("agent", "A check by a subagent", "What it should check:"),
    "url": ("http", "A request to an HTTP endpoint", "The URL:"),
    "mcp-tool": ("mcp_tool", "A call to an MCP tool", "SERVER/TOOL:"),
}


def ask_own_hook(plan: Plan, scope: str | None) -> Proposal:
    event = _ask_event()
    matcher = _ask_matcher(event)
    kind = asking.choose(
        "What should run?", {name: label for name, (type, label, _) in _KINDS.items() if type in event.types}
    )
    text = asking.text(_KINDS[kind][2], lambda answer: _check_action(kind, answer))
    scope = scope or asking.scope(writable_scopes(plan.places))
    editor = Editor(plan, writable_source(plan, scope))
    before = {hook.id for hook in editor.source.hooks}
    if kind in SUFFIXES:
        hook, command = add_starter(editor, text, event, kind, matcher, {}), ["new", text, "--lang", kind]
    else:
        text = os.path.expanduser(text) if kind == "script" else text
        action = (
            script_handler(editor, Path(text).absolute(), [], False) if kind == "script" else own_action(kind, text)
        )
        hook, command = add_handler(editor, event.name, matcher, action), ["add", f"--{kind}", text]
    finish_adding(editor, [hook], before, check=True)
    filters = ["--event", event.name, *(["--matcher", matcher] if matcher else [])]
    return Proposal(plan, [[*command, *filters, *scope_arguments(scope)]])


def _ask_event() -> Event:
    def labels(names: list[str] | tuple[str, ...]) -> dict[str, str]:
        return {name: f"{name:<21}{EVENTS[name].when}" for name in names}

    name = asking.choose("When should it run?", labels(_USUAL_EVENTS) | {"": "Another event..."})
    return EVENTS[name or asking.choose("Which event?", labels([name for name in EVENTS if name not in _USUAL_EVENTS]))]


def _ask_matcher(event: Event) -> str | None:
    if not event.subject:
        return None
    usual = {value: value for value in event.values} or {
        tools: f"{label} ({tools})" for tools, label in _USUAL_TOOLS.items()
    }
    subject = event.subject.replace("_", " ")
    picked = asking.choose(f"For which {subject}?", usual | {"*": "Any", "": "Let me type a matcher..."})
    if not picked:
        picked = asking.text(
            "Matcher (names joined with |, or a regex):",
            lambda text: _check_typed(event, text),
            offered=event.values or TOOLS,
        )
    return None if picked in ("", "*") else picked


def _check_typed(event: Event, matcher: str) -> None:
    try:
        check_matcher(event, matcher)
    except CommandError as error:
        # The prompt has one line for it.
        raise CommandError(str(error).partition("can never fire: ")[2].replace("--matcher ", "")) from None


def _check_action(kind: str, text: str) -> None:
    if kind in SUFFIXES:
        check_name(text, kind)
    elif kind == "script":
        if not os.path.isfile(os.path.expanduser(text)):
            raise CommandError("there is no such file")
    else:
        check_handler(own_action(kind, text))
