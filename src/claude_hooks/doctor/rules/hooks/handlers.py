"""Handlers"""

import re
from collections.abc import Iterator

from claude_hooks import programs
from claude_hooks.doctor.analysis import guards, hooks
from claude_hooks.doctor.problem import Effect, Fix, Problem, at_field
from claude_hooks.doctor.registry import code_rule, rule
from claude_hooks.doctor.rules.examples import PUSH_GUARD, example
from claude_hooks.doctor.rules.settings.repairs import milliseconds_to_seconds
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.edits import Delete, Put
from claude_hooks.settings.source import Hook
from claude_hooks.spec.event import HANDLER_TYPES, Event

_MINUTE = 60
_HOUR = 3600
_INEXACT_NUMBERS = 2**53
"""From here on, JavaScript cannot hold every whole number."""

_SESSION_END_LIMIT = 60
"""The most seconds that a `timeout` can get a SessionEnd hook."""
_SESSION_END_VARIABLE = "CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS"
_DETACH_REMEDY = "start the slow part detached, with nohup and its output redirected"
_RUNS_IN_BACKGROUND = r"(?<![&>|])&(?![&>])|nohup|setsid|fork|Popen|detached|daemon"
_SLOW_COMMAND = r"(?m)(?:^|; |&& |\| |\$\()(sleep (?:[2-9]|\d\d+)\b|claude +(?:-p|--print)\b)"
"""A `sleep` of two seconds or more, or a `claude -p`, where a command starts."""


def _delete_field(hook: Hook, field: str) -> Fix:
    return Fix(hook.source.path, (Delete((*hook.path, field)),))


def _valid_timeout(hook: Hook) -> float | None:
    seconds: float = hook.handler.get("timeout", 0)
    if type(seconds) in (int, float) and seconds > 0:
        return seconds
    return None


@rule(
    "error",
    bad=example("SessionStart", type="prompt", prompt="Sum up the open tasks."),
    good=example("SessionStart", command="echo 'Sum up the open tasks.'"),
)
def unsupported_type(snapshot: Snapshot) -> Iterator[Problem]:
    """An event does not take this type of handler.

    `command` works everywhere. `prompt` and `agent` need a conversation to judge, and SessionStart
    and Setup send no HTTP requests.
    """
    for hook, event in snapshot.derived(hooks.with_events):
        reason = _why_unsupported(hook, event)
        if not reason:
            continue
        cost = "The handler does nothing."
        effect: Effect = "never-fires"
        if event.name == "PreSkillShellCommand":
            cost = "Its failure blocks every matching command."
            effect = "blocks-everything"
        remedy = "use a command handler"
        yield Problem(at_field(hook, "type"), reason, cost, remedy, effect, hook=hook)


def _why_unsupported(hook: Hook, event: Event) -> str | None:
    kind = hook.handler.get("type")
    if kind in HANDLER_TYPES and kind not in event.types:
        return f"{event.name} does not run {kind} handlers"
    if kind in ("prompt", "agent") and event.name in ("PermissionRequest", "PermissionDenied"):
        return f"the answer of a {kind} handler has no effect on {event.name}"
    is_startup = event.name == "SessionStart" and hook.matcher == "startup"
    if kind == "mcp_tool" and (event.name == "Setup" or is_startup):
        return "no MCP server is connected yet at launch"
    return None


@code_rule("error", bad=example(command=""), good=example())
def empty_command(snapshot: Snapshot) -> Iterator[Problem]:
    """A handler's command is empty.

    Claude Code tries to start it, and reports a hook error each time. It does not override another
    layer's hook.
    """
    for hook in snapshot.hooks:
        if hook.handler.get("command") == "":
            yield Problem(
                at_field(hook, "command"),
                message="the command is empty",
                cost="The hook fails each time.",
                remedy="delete the handler, or give it a command",
                effect="hook-fails",
                hook=hook,
            )


@code_rule("warning", bad=example(shell="powershell"), good=example(), needs="machine")
def no_powershell(snapshot: Snapshot) -> Iterator[Problem]:
    """A handler asks for PowerShell, which this machine does not have.

    The hook cannot start, and the action goes ahead.
    """
    machine = snapshot.places.machine
    for hook in snapshot.hooks:
        if hook.handler.get("shell") != "powershell" or "args" in hook.handler:
            continue
        if not programs.powershell(machine.env, machine.platform):
            yield Problem(
                at_field(hook, "shell"),
                message="neither pwsh nor powershell is on the PATH",
                cost="The hook cannot start on this machine.",
                remedy="install PowerShell, or write the hook for sh",
                effect="fails-open",
                hook=hook,
            )


@rule(
    "warning",
    bad=example("PreToolUse", None, command=PUSH_GUARD, **{"async": True}),
    good=example(command=PUSH_GUARD),
)
def async_guard(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook that refuses calls runs in the background.

    With `"async": true` Claude Code does not wait for it, so its exit code and its decision come
    too late.
    """
    for hook, event in snapshot.derived(hooks.with_events):
        if hook.handler.get("async") is not True or hook.handler.get("asyncRewake"):
            continue
        if guards.is_guard(snapshot, hook) and hook.id not in snapshot.derived(_weaker_copies):
            yield Problem(
                at_field(hook, "async"),
                message="an async hook cannot block",
                cost=f"{event.name} goes ahead whatever the hook answers.",
                remedy='delete "async"',
                effect="fails-open",
                fix=_delete_field(hook, "async"),
                hook=hook,
            )


def _weaker_copies(snapshot: Snapshot) -> set[str]:
    """The ids of hooks that replace a stronger copy. `disarmed_guard` reports those."""
    copies = snapshot.derived(hooks.copies)
    return {winner.id for loser, winner in copies if hooks.weakening(loser, winner)}


@rule("warning", infers_intent=True, bad=example(timeout=5000), good=example(timeout=5))
def timeout_in_milliseconds(snapshot: Snapshot) -> Iterator[Problem]:
    """A timeout looks like milliseconds.

    It is read as seconds, so a hook that hangs holds up the session for hours.
    """
    for hook in snapshot.hooks:
        timeout = _valid_timeout(hook)
        if not timeout or timeout >= _INEXACT_NUMBERS or not _looks_like_milliseconds(timeout):
            continue
        seconds = milliseconds_to_seconds(timeout)
        yield Problem(
            at_field(hook, "timeout"),
            message=f'"timeout" is in seconds, so this is {_describe_duration(timeout)}',
            cost="If the hook hangs, it is not ended sooner.",
            remedy=f"write {seconds}",
            effect="hangs",
            fix=Fix(hook.source.path, (Put((*hook.path, "timeout"), seconds),)),
            hook=hook,
        )


def _looks_like_milliseconds(timeout: float) -> bool:
    """1200, 1800, 3600 and 86400 are round as seconds, but not as milliseconds."""
    is_round_as_milliseconds = timeout % 500 == 0
    is_round_as_seconds = timeout % (5 * _MINUTE) == 0
    return timeout >= 1000 and (is_round_as_milliseconds or not is_round_as_seconds)


def _describe_duration(seconds: float) -> str:
    if seconds >= 2 * _HOUR:
        return f"{seconds / _HOUR:.1f} hours"
    return f"{seconds / _MINUTE:.0f} minutes"


@rule(
    "warning",
    bad=example("SessionEnd", command="sleep 3; date >> ended.log"),
    good=example("SessionEnd", command="sleep 3; date >> ended.log", timeout=10),
)
def session_end_budget(snapshot: Snapshot) -> Iterator[Problem]:
    """A SessionEnd hook needs more time than it gets.

    It is ended after 1.5 seconds. A `timeout` in a settings file raises that, to 60 at most; one in
    a plugin does not.
    """
    for hook, event in snapshot.derived(hooks.with_events):
        if event.name != "SessionEnd" or snapshot.derived(_sets_session_end_budget):
            continue
        if problem := _timeout_over_limit(hook, event) or _slow_command(snapshot, hook, event):
            yield problem


def _sets_session_end_budget(snapshot: Snapshot) -> bool:
    if _SESSION_END_VARIABLE in snapshot.places.machine.env:
        return True
    layers = snapshot.setup.layers
    return any(_SESSION_END_VARIABLE in source.settings.get("env", ()) for source in layers)


def _can_raise_budget(hook: Hook) -> bool:
    return hook.source.layer != "plugin"


def _timeout_over_limit(hook: Hook, event: Event) -> Problem | None:
    timeout = _valid_timeout(hook)
    if not timeout or timeout <= _SESSION_END_LIMIT or _looks_like_milliseconds(timeout):
        return None
    limit = _SESSION_END_LIMIT if _can_raise_budget(hook) else event.timeout
    return Problem(
        at_field(hook, "timeout"),
        message=f"a SessionEnd hook gets {limit} seconds at most, not {timeout}",
        cost="If it needs longer, it is cut off part of the way through.",
        remedy=_DETACH_REMEDY,
        effect="cut-off",
        hook=hook,
    )


def _slow_command(snapshot: Snapshot, hook: Hook, event: Event) -> Problem | None:
    remedy = _DETACH_REMEDY
    if _can_raise_budget(hook):
        if _valid_timeout(hook):
            return None
        remedy = f'give it a "timeout" of up to {_SESSION_END_LIMIT}'
    code = hooks.code(snapshot, hook)
    slow = re.search(_SLOW_COMMAND, code)
    if not slow or re.search(_RUNS_IN_BACKGROUND, code):
        return None
    return Problem(
        at_field(hook, "command"),
        message=f"this hook runs `{slow[1]}`, but gets only {event.timeout} seconds",
        cost="The hook is cut off part of the way through.",
        remedy=remedy,
        effect="cut-off",
        hook=hook,
    )


@rule(
    "warning",
    bad=example("Stop", onFailure="block"),
    good=example("PreToolUse", onFailure="block"),
)
def inert_on_failure(snapshot: Snapshot) -> Iterator[Problem]:
    """`"onFailure": "block"` is set where it does nothing.

    It is ignored on async hooks, and on Stop, SubagentStop, TaskCompleted and TeammateIdle, where
    it could loop.
    """
    for hook, event in snapshot.derived(hooks.with_events):
        handler = hook.handler
        if handler.get("onFailure") != "block" or handler.get("type") in ("prompt", "agent"):
            continue
        # On an event that can block, `async_guard` reports an async hook.
        is_async = handler.get("async") is True and not event.blocks
        if not event.effects.takes_on_failure:
            message = f'"onFailure" is ignored on {event.name}'
        elif is_async or handler.get("asyncRewake") is True:
            message = '"onFailure" is ignored on an async hook'
        else:
            continue
        yield Problem(
            at_field(hook, "onFailure"),
            message=message,
            cost="If the hook fails, nothing is blocked.",
            remedy="delete it, and have the script exit with 2 when it fails",
            effect="fails-open",
            fix=_delete_field(hook, "onFailure"),
            hook=hook,
        )
