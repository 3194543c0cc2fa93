"""Which handlers fire for a call."""

from typing import Any

from claude_hooks.dispatch.matching.firing import Match
from claude_hooks.dispatch.running.payloads import Payload
from claude_hooks.report import secrets
from claude_hooks.report.terminal import Styled, one_line, say, warn
from claude_hooks.settings.places import Places
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Hook
from claude_hooks.spec import tools
from claude_hooks.spec.event import Event
from claude_hooks.spec.events import EVENTS
from claude_hooks.wording import closest, count

INDENT = " " * 9


def hook_json(hook: Hook) -> dict[str, Any]:
    return {
        "id": hook.id,
        "event": hook.event,
        "layer": hook.source.layer,
        "name": hook.source.name or None,
        "file": str(hook.source.path),
        "line": hook.line if hook.path else None,
        "matcher": hook.matcher,
        "handler": hook.handler,
        "enabled": bool(hook.path),
    }


def match_json(match: Match) -> dict[str, Any]:
    cause = match.off and match.off.kind
    is_enabled = cause in (None, "inactive", "matcher", "slow-regex", "if")
    return hook_json(match.hook) | {"enabled": is_enabled, "fires": match.fires, "reason": match.reason, "cause": cause}


def describe_call(event: Event, payload: Payload) -> str:
    subject = str(payload.get(event.subject or "", ""))
    detail = payload["tool_input"].get(tools.main_field(subject)) if event.is_tool_event else payload.get("prompt")
    return one_line(f"{event.name} {subject}".strip() + (f": {detail}" if detail else ""), 100)


def say_hook(places: Places, label: Styled, hook: Hook) -> None:
    secrets.track(hook.handler)  # A disabled hook is in no settings file.
    source = hook.source
    where = places.show(source.path) + (f":{hook.line}" if hook.path else "")
    say(label._replace(text=f"  {label.text}".ljust(len(INDENT))), one_line(hook.action, 110))
    say(INDENT, Styled(one_line(f"{source.layer} {source.name}".strip() + f", {where}, id {hook.id}"), "dim"))


def say_matches(places: Places, event: Event, payload: Payload, matches: list[Match]) -> None:
    say(Styled(describe_call(event, payload), "bold"))
    for match in matches:
        say()
        say_hook(places, Styled("fires", "green") if match.fires else Styled("no", "yellow"), match.hook)
        say(INDENT, one_line(match.reason))
    say()
    firing = sum(match.fires for match in matches)
    total = count(len(matches), "handler")
    say(f"{firing} of {total} would run." if matches else f"There are no {event.name} handlers.")


def warn_of_hidden_hooks(setup: Setup, event: Event, matches: list[Match]) -> None:
    """What may have been meant as a hook of this event, but does not show up as one."""
    shown = {match.hook.source for match in matches}
    for source in setup.sources:
        name = setup.places.show(source.path)
        if (violation := source.dropped_by) and source not in shown:
            warn(f"{name}:{source.position(violation)[0]}: Claude Code drops this whole file: {violation.message}")
        for unknown in dict.fromkeys(hook.event for hook in source.hooks if hook.event not in EVENTS):
            if closest(unknown, EVENTS) == event.name:
                warn(f'{name}: the hooks under "{unknown}" never run; the event is spelled {event.name}')
