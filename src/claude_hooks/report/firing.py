"""Which handlers fire for a call."""

from typing import Any

from claude_hooks.dispatch.matching.firing import Match
from claude_hooks.dispatch.running.payloads import Payload
from claude_hooks.report import secrets
from claude_hooks.report.terminal import Styled, one_line, say, warn
from claude_hooks.settings.places import Places
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Hook, Source
from claude_hooks.spec import tools
from claude_hooks.spec.event import Event
from claude_hooks.spec.events import EVENTS
from claude_hooks.wording import closest, count

INDENT = " " * 9
# A hook that does not fire for one of these reasons still fires for other calls.
_CAUSES_IN_THE_CALL = ("inactive", "matcher", "slow-regex", "if")


def hook_json(hook: Hook) -> dict[str, Any]:
    return {
        "id": hook.id,
        "event": hook.event,
        "layer": hook.source.layer,
        "name": hook.source.name or None,
        "file": str(hook.source.path),
        "line": None if hook.is_disabled else hook.line,
        "matcher": hook.matcher,
        "handler": hook.handler,
        "enabled": bool(hook.path),
    }


def origin_of(source: Source) -> str:
    """The layer, and the name of the plugin, skill or agent if there is one."""
    return f"{source.layer} {source.name}".strip()


def match_json(match: Match) -> dict[str, Any]:
    cause = match.off.kind if match.off else None
    return hook_json(match.hook) | {
        "enabled": cause is None or cause in _CAUSES_IN_THE_CALL,
        "fires": match.fires,
        "reason": match.reason,
        "cause": cause,
    }


def describe_call(event: Event, payload: Payload) -> str:
    subject = str(payload.get(event.subject or "", ""))
    if event.is_tool_event:
        detail = payload["tool_input"].get(tools.main_field(subject))
    else:
        detail = payload.get("prompt")
    text = f"{event.name} {subject}".strip()
    if detail:
        text += f": {detail}"
    return one_line(text, width=100)


def say_hook(places: Places, label: Styled, hook: Hook) -> None:
    secrets.track(hook.handler)  # A disabled hook is in no settings file.
    where = places.show(hook.source.path)
    if not hook.is_disabled:
        where += f":{hook.line}"
    padded_label = label._replace(text=f"  {label.text}".ljust(len(INDENT)))
    say(padded_label, one_line(hook.action, width=110))
    say(INDENT, Styled(one_line(f"{origin_of(hook.source)}, {where}, id {hook.id}"), "dim"))


def say_matches(places: Places, event: Event, payload: Payload, matches: list[Match]) -> None:
    say(Styled(describe_call(event, payload), "bold"))
    for match in matches:
        label = Styled("fires", "green") if match.fires else Styled("no", "yellow")
        say()
        say_hook(places, label, match.hook)
        say(INDENT, one_line(match.reason))
    say()
    if matches:
        firing = sum(match.fires for match in matches)
        say(f"{firing} of {count(len(matches), 'handler')} would run.")
    else:
        say(f"There are no {event.name} handlers.")


def warn_of_hidden_hooks(setup: Setup, event: Event, matches: list[Match]) -> None:
    """What may have been meant as a hook of this event, but does not show up as one."""
    shown = {match.hook.source for match in matches}
    for source in setup.sources:
        name = setup.places.show(source.path)
        violation = source.dropped_by
        if violation and source not in shown:
            line, _ = source.position(violation)
            warn(f"{name}:{line}: Claude Code drops this whole file: {violation.message}")
        for written in dict.fromkeys(hook.event for hook in source.hooks):
            if written not in EVENTS and closest(written, EVENTS) == event.name:
                spelling = f"the event is spelled {event.name}"
                warn(f'{name}: the hooks under "{written}" never run; {spelling}')
