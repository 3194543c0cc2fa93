"""Handlers"""

import re
from collections.abc import Iterator
from typing import Any

from claude_hooks import programs
from claude_hooks.dispatch.matching.firing import http_limit
from claude_hooks.doctor.analysis import guards, hooks, intent
from claude_hooks.doctor.analysis.hook_code import started_by, uses
from claude_hooks.doctor.problem import Effect, Fix, Problem, at, at_field
from claude_hooks.doctor.registry import code_rule, rule
from claude_hooks.doctor.rules.examples import example
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.edits import END, Delete, Put
from claude_hooks.settings.source import Hook
from claude_hooks.spec.event import HANDLER_TYPES, Event

_FILE = ".claude/settings.json"
_GUARD = "if grep -q 'git push'; then echo 'Ask before pushing.' >&2; exit 2; fi"
_URL = "http://localhost:8080/hook"
_BEARER = {"Authorization": "Bearer $HOOK_TOKEN"}
_VARIABLE = r"\$\{?([A-Z_][A-Z0-9_]*)"

_SESSION_END_LIMIT = 60


def _without(hook: Hook, field: str) -> Fix:
    return Fix(hook.source.path, (Delete((*hook.path, field)),))


def _timeout(hook: Hook) -> float | None:
    seconds: float = hook.handler.get("timeout", 0)
    return seconds if type(seconds) in (int, float) and seconds > 0 else None


def _why_unsupported(hook: Hook, event: Event) -> str | None:
    kind = hook.handler.get("type")
    if kind in HANDLER_TYPES and kind not in event.types:
        return f"{event.name} does not run {kind} handlers"
    if kind in ("prompt", "agent") and event.name in ("PermissionRequest", "PermissionDenied"):
        return f"the answer of a {kind} handler has no effect on {event.name}"
    only_at_launch = event.name == "Setup" or (event.name, hook.matcher) == ("SessionStart", "startup")
    return "no MCP server is connected yet at launch" if kind == "mcp_tool" and only_at_launch else None


@rule(
    "error",
    bad=example("SessionStart", type="prompt", prompt="Sum up the open tasks."),
    good=example("SessionStart", command="echo 'Sum up the open tasks.'"),
)
def unsupported_type(snapshot: Snapshot) -> Iterator[Problem]:
    """An event does not take this type of handler.

    `command` works everywhere. `prompt` and `agent` need a conversation to judge, and SessionStart and Setup send no
    HTTP requests.
    """
    for hook, event in snapshot.derived(hooks.with_events):
        if why := _why_unsupported(hook, event):
            effect: Effect
            cost, effect = "The handler does nothing.", "never-fires"
            if event.name == "PreSkillShellCommand":
                cost, effect = "Its failure blocks every matching command.", "blocks-everything"
            yield Problem(at_field(hook, "type"), why, cost, "use a command handler", effect, hook=hook)


@code_rule("error", bad=example(command=""), good=example())
def empty_command(snapshot: Snapshot) -> Iterator[Problem]:
    """A handler's command is empty.

    Claude Code tries to start it, and reports a hook error each time. It does not override another layer's hook.
    """
    for hook in snapshot.hooks:
        if hook.handler.get("command") == "":
            cost, remedy = "The hook fails each time.", "delete the handler, or give it a command"
            yield Problem(at_field(hook, "command"), "the command is empty", cost, remedy, "hook-fails", hook=hook)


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
            message, cost = "neither pwsh nor powershell is on the PATH", "The hook cannot start on this machine."
            remedy = "install PowerShell, or write the hook for sh"
            yield Problem(at_field(hook, "shell"), message, cost, remedy, "fails-open", hook=hook)


@rule("warning", bad=example("PreToolUse", None, command=_GUARD, **{"async": True}), good=example(command=_GUARD))
def async_guard(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook that refuses things runs in the background.

    Claude Code does not wait for it, so its exit code and its decision come too late.
    """
    for hook, event in snapshot.derived(hooks.with_events):
        handler = hook.handler
        if handler.get("async") is True and not handler.get("asyncRewake") and guards.is_guard(snapshot, hook):
            if hook.id in snapshot.derived(_weaker_copies):
                continue
            message, cost = "an async hook cannot block", f"{event.name} goes ahead whatever the hook answers."
            fix = _without(hook, "async")
            yield Problem(at_field(hook, "async"), message, cost, 'delete "async"', "fails-open", fix, hook)


def _weaker_copies(snapshot: Snapshot) -> set[str]:
    """These are reported as what disarms the other copy."""
    return {winner.id for loser, winner in snapshot.derived(hooks.copies) if hooks.weakening(loser, winner)}


def _is_in_milliseconds(timeout: float) -> bool:
    """1200, 1800, 3600 and 86400 are round as seconds, but not as milliseconds."""
    return timeout >= 1000 and (timeout % 500 == 0 or timeout % 300 != 0)


@rule("warning", infers_intent=True, bad=example(timeout=5000), good=example(timeout=5))
def timeout_in_milliseconds(snapshot: Snapshot) -> Iterator[Problem]:
    """A timeout looks like milliseconds.

    It is read as seconds, so a hook that hangs holds up the session for hours.
    """
    for hook in snapshot.hooks:
        if (timeout := _timeout(hook)) and timeout < 2**53 and _is_in_milliseconds(timeout):
            seconds = timeout / 1000 if timeout % 1000 else int(timeout // 1000)
            span = f"{timeout / 3600:.1f} hours" if timeout >= 7200 else f"{timeout / 60:.0f} minutes"
            fix = Fix(hook.source.path, (Put((*hook.path, "timeout"), seconds),))
            message, cost = f'"timeout" is in seconds, so this is {span}', "If the hook hangs, it is not ended sooner."
            yield Problem(at_field(hook, "timeout"), message, cost, f"write {seconds}", "hangs", fix, hook)


@rule(
    "warning",
    bad=example("SessionEnd", command="sleep 3; date >> ended.log"),
    good=example("SessionEnd", command="sleep 3; date >> ended.log", timeout=10),
)
def session_end_budget(snapshot: Snapshot) -> Iterator[Problem]:
    """A SessionEnd hook needs more time than it gets.

    It is ended after 1.5 seconds. A `timeout` in a settings file raises that, to 60 at most; one in a plugin does not.
    """
    for hook, event in snapshot.derived(hooks.with_events):
        if event.name != "SessionEnd" or snapshot.derived(_sets_session_end_budget):
            continue
        timeout, limit = _timeout(hook), event.timeout if hook.source.layer == "plugin" else _SESSION_END_LIMIT
        cost = "The hook is cut off part of the way through."
        remedy = "start the slow part detached, with nohup and its output redirected"
        if timeout and timeout > _SESSION_END_LIMIT and not _is_in_milliseconds(timeout):
            message = f"a SessionEnd hook gets {limit} seconds at most, not {timeout}"
            cost = "If it needs longer, it is cut off part of the way through."
            yield Problem(at_field(hook, "timeout"), message, cost, remedy, "cut-off", hook=hook)
        elif (not timeout or limit == event.timeout) and (step := _slow_step(hooks.code(snapshot, hook))):
            message = f"this hook runs `{step}`, but gets only {event.timeout} seconds"
            remedy = remedy if limit == event.timeout else f'give it a "timeout" of up to {limit}'
            yield Problem(at_field(hook, "command"), message, cost, remedy, "cut-off", hook=hook)


def _sets_session_end_budget(snapshot: Snapshot) -> bool:
    environments = [snapshot.places.machine.env, *(source.settings.get("env", ()) for source in snapshot.setup.layers)]
    return any("CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS" in env for env in environments)


def _slow_step(code: str) -> str | None:
    if re.search(r"(?<![&>|])&(?![&>])|nohup|setsid|fork|Popen|detached|daemon", code):
        return None
    found = re.search(r"(?m)(?:^|; |&& |\| |\$\()(sleep (?:[2-9]|\d\d+)\b|claude +(?:-p|--print)\b)", code)
    return found[1] if found else None


@rule("warning", bad=example("Stop", onFailure="block"), good=example("PreToolUse", onFailure="block"))
def inert_on_failure(snapshot: Snapshot) -> Iterator[Problem]:
    """`"onFailure": "block"` stands where it does nothing.

    It is ignored on async hooks, and on Stop, SubagentStop, TaskCompleted and TeammateIdle, where it could loop.
    """
    for hook, event in snapshot.derived(hooks.with_events):
        handler = hook.handler
        if handler.get("onFailure") != "block" or handler.get("type") in ("prompt", "agent"):
            continue
        if not event.effects.takes_on_failure:
            where = f"on {event.name}"
        elif handler.get("asyncRewake") is True or (handler.get("async") is True and not event.blocks):
            where = "on an async hook"
        else:
            continue
        message, cost = f'"onFailure" is ignored {where}', "If the hook fails, nothing is blocked."
        fix, remedy = _without(hook, "onFailure"), "delete it, and have the script exit with 2 when it fails"
        yield Problem(at_field(hook, "onFailure"), message, cost, remedy, "fails-open", fix, hook)


def _http_hooks(snapshot: Snapshot) -> Iterator[Hook]:
    return (hook for hook in snapshot.hooks if hook.handler.get("type") == "http")


@rule(
    "error",
    bad=example(type="http", url=_URL, headers=_BEARER),
    good=example(type="http", url=_URL, headers=_BEARER, allowedEnvVars=["HOOK_TOKEN"]),
)
def http_variable(snapshot: Snapshot) -> Iterator[Problem]:
    """An HTTP hook uses a variable that is not filled in.

    In a header, a variable becomes empty unless `allowedEnvVars` lists it, and `httpHookAllowedEnvVars` too where
    that is set. In the URL it is never replaced. The fix is unsafe because it sends the value to the server.
    """
    for hook in _http_hooks(snapshot):
        headers, allowed = hook.handler.get("headers"), hook.handler.get("allowedEnvVars", [])
        if not hook.dropped_by and (found := re.search(_VARIABLE, hook.handler["url"])):
            message, cost = f"${found[1]} is not expanded in a URL", "The request goes to the address as written."
            yield Problem(at_field(hook, "url"), message, cost, "write the address out", "fails-open", hook=hook)
        if isinstance(headers, dict) and isinstance(allowed, list):
            yield from _empty_headers(
                hook, headers, allowed, http_limit(snapshot.setup, hook, "httpHookAllowedEnvVars")
            )


def _empty_headers(hook: Hook, headers: dict[str, Any], own: list[Any], limit: list[str] | None) -> Iterator[Problem]:
    used = {name: header for header, value in headers.items() for name in re.findall(_VARIABLE, str(value))}
    for name, header in used.items():
        if name not in own or (limit is not None and name not in limit):
            key = "httpHookAllowedEnvVars" if name in own else "allowedEnvVars"
            yield Problem(
                at(hook.source, (*hook.path, "headers", header)),
                f'{name} is not in "{key}"',
                "The header is sent without it. If the server refuses the request, the action goes ahead.",
                f'add "{name}" to "{key}"',
                "fails-open",
                None if name in own else Fix(hook.source.path, (Put((*hook.path, key, END), name),)),
                hook,
            )


@rule(
    "error",
    bad={_FILE: example(type="http", url=_URL)[_FILE] | {"allowedHttpHookUrls": ["https://hooks.example.com/*"]}},
    good={_FILE: example(type="http", url=_URL)[_FILE] | {"allowedHttpHookUrls": ["http://localhost:*"]}},
)
def url_not_allowed(snapshot: Snapshot) -> Iterator[Problem]:
    """An HTTP hook's URL matches no pattern in `allowedHttpHookUrls`.

    The lists of all layers are joined. An empty list allows nothing.
    """
    for hook in _http_hooks(snapshot):
        if (off := snapshot.firing.why_off(hook)) and off.kind == "url-not-allowed":
            cost, remedy = "No request is sent, and the action goes ahead.", "add a pattern for it to that list"
            message = 'this URL matches no pattern in "allowedHttpHookUrls"'
            yield Problem(at_field(hook, "url"), message, cost, remedy, "never-fires", hook=hook)


_OBSERVER = {"hooks": [{"type": "command", "command": "cat >> events.log"}]}


@rule(
    "warning",
    infers_intent=True,
    bad={_FILE: {"hooks": {"SessionStart": [_OBSERVER], "WorktreeCreate": [_OBSERVER]}}},
    good={_FILE: {"hooks": {"SessionStart": [_OBSERVER]}}},
)
def worktree_observer(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook that only watches is registered on WorktreeCreate.

    That event is no notification. Its hook replaces git, and must make the worktree and print its path.
    """
    creators = [hook for hook in snapshot.hooks if hook.event == "WorktreeCreate"]
    if not creators or not all(_only_watches(snapshot, hook) for hook in creators):
        return
    hook = creators[0]
    yield Problem(
        at(hook.source, hook.path[:2], key=True),
        "this hook takes the place of git's worktree creation, but makes no worktree",
        "`claude --worktree` and isolated agents fail.",
        "take the hook off WorktreeCreate",
        "blocks-everything",
        hook=hook,
    )


def _only_watches(snapshot: Snapshot, hook: Hook) -> bool:
    is_unread = any(launch.invocation.script_word and not launch.script for launch in started_by(snapshot, hook))
    if hook.handler.get("type") != "command" or is_unread:
        return False
    code = hooks.code(snapshot, hook)
    makes_folder = re.search(r"(?i)worktree\W+add|worktreePath|clone|checkout|workspace|mktemp|mkdtemp", code)
    is_shared = any(other.action == hook.action and not other.event.startswith("Worktree") for other in snapshot.hooks)
    own = [use for use in uses(snapshot) if use.hook is hook]
    is_mute = all(intent.only_prints(use) and all(one.stream != "stdout" for one in use.facts.outputs) for use in own)
    is_shell = bool(own) and all(use.code.language in ("sh", "bash") for use in own)
    prints_nothing = (is_shell and is_mute) or re.fullmatch(r"[^;&\n]*>>? *[^\s;&|]+", code)
    return not makes_folder and bool(is_shared or prints_nothing or hook.handler.get("async") is True)
