"""Questions about hooks that several rules ask."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from functools import lru_cache
from pathlib import Path

from claude_hooks.dispatch import conditions, matchers
from claude_hooks.dispatch.firing import identity
from claude_hooks.dispatch.matcher_flaws import why_never_fires
from claude_hooks.doctor.code import MOST_CHARACTERS
from claude_hooks.doctor.hook_code import Launch, launches
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.source import Hook
from claude_hooks.spec import tools
from claude_hooks.spec.events import EVENTS, Event

_REFUSAL = r"""\bexit(?:Code *=|_code *=)?[ (]*2\b|SystemExit\(2|\breturn 2\b|["'](?:deny|block)\\?["']"""


def with_events(snapshot: Snapshot) -> list[tuple[Hook, Event]]:
    """The hooks under a real event. Dropped ones count, so that one run shows all that is wrong with them."""
    return [(hook, EVENTS[hook.event]) for hook in snapshot.hooks if hook.event in EVENTS]


def running(snapshot: Snapshot) -> list[Hook]:
    """The hooks that Claude Code loads and that some call can start."""
    return [hook for hook in snapshot.hooks if is_running(snapshot, hook)]


def is_running(snapshot: Snapshot, hook: Hook) -> bool:
    return not snapshot.firing.why_off(hook) and can_fire(hook)


def can_fire(hook: Hook) -> bool:
    """For a valid hook."""
    event, condition = EVENTS[hook.event], hook.handler.get("if", "")
    if why_never_fires(event, hook.matcher) or conditions.why_never_holds(event, condition):
        return False
    return not condition or matchers.matches(event, hook.matcher, conditions.parse(condition).tool) is not False


def subjects(hook: Hook) -> frozenset[str]:
    """The known tools or values that a valid hook fires for. Two hooks that share one run together."""
    condition = hook.handler.get("if")
    matched = _matched(EVENTS[hook.event], hook.matcher)
    return matched & {conditions.parse(condition).tool} if condition else matched


@lru_cache(4096)
def _matched(event: Event, matcher: str | None) -> frozenset[str]:
    known = event.values or (tools.TOOLS if event.is_tool_event else ("",))
    named = matchers.names(matcher or "") if matchers.classify(event, matcher) == "list" else []
    hit = {tools.canonical(value) for value in named or known if matchers.matches(event, matcher, value)}
    return frozenset(hit or {str(matcher)})


def started_by(snapshot: Snapshot, hook: Hook) -> list[Launch]:
    return snapshot.derived(_launches_by_hook).get(id(hook.handler), [])


def _launches_by_hook(snapshot: Snapshot) -> dict[int, list[Launch]]:
    found: dict[int, list[Launch]] = {}
    for launch in launches(snapshot):
        found.setdefault(id(launch.hook.handler), []).append(launch)
    return found


def scripts(snapshot: Snapshot, hook: Hook) -> list[Path]:
    return [launch.path for launch in started_by(snapshot, hook) if launch.path]


def code(snapshot: Snapshot, hook: Hook) -> str:
    return "\n".join(code_pieces(snapshot, hook))


def code_pieces(snapshot: Snapshot, hook: Hook) -> list[str]:
    """The command and the scripts that it names, without their comment lines."""
    texts = (launch.script.text for launch in started_by(snapshot, hook) if launch.script)
    return [hook.action, *map(_without_comments, texts)]


@lru_cache(64)
def _without_comments(text: str) -> str:
    return re.sub(r"(?m)^[ \t]*(#|//).*", "", text[:MOST_CHARACTERS])


def is_guard(snapshot: Snapshot, hook: Hook) -> bool:
    """Whether the hook is written to refuse something, on an event where that is possible."""
    if not EVENTS[hook.event].blocks or hook.handler.get("type") != "command":
        return False
    return hook.handler.get("onFailure") == "block" or bool(re.search(_REFUSAL, code(snapshot, hook)))


def beside_others(snapshot: Snapshot, key: Callable[[Hook], Hashable]) -> list[Hook]:
    """Valid hooks that share their event and a key with another. A skill's or an agent's are there only at times."""
    lasting = [hook for hook in snapshot.hooks if not hook.dropped_by and hook.source.layer not in ("skill", "agent")]
    events = Counter(hook.event for hook in lasting)
    keyed = [(hook, (hook.event, own)) for hook in lasting if events[hook.event] > 1 and (own := key(hook))]
    numbers = Counter(own for _, own in keyed)
    return [hook for hook, own in keyed if numbers[own] > 1]


def copies(snapshot: Snapshot) -> list[tuple[Hook, Hook]]:
    """Each hook that an equal one replaces, for some calls or all, with that one."""
    pairs = []
    last: dict[Hashable, Hook] = {}
    for hook in reversed(beside_others(snapshot, lambda hook: hook.action)):
        own = identity(hook)
        winners = [last.setdefault((own, subject), hook) for subject in sorted(subjects(hook))]
        pairs += [(hook, winner) for winner in winners if winner is not hook][:1]
    return pairs


def weakening(loser: Hook, winner: Hook) -> tuple[str, str] | None:
    """How the copy that runs is less of a guard than the other, and what that costs."""
    if not EVENTS[loser.event].blocks or loser.handler.get("async"):
        return None
    if winner.handler.get("async"):
        return "is async", "The guard can no longer block."
    if loser.handler.get("onFailure") == "block" != winner.handler.get("onFailure"):
        return 'lacks "onFailure": "block"', "If the guard fails, the action now goes ahead."
    return None


def groups(snapshot: Snapshot) -> Iterator[tuple[Hook, Event, str]]:
    """The first hook of each group that has a matcher, with its event and that matcher."""
    previous = None
    for hook, event in snapshot.derived(with_events):
        if hook.group is not previous and isinstance(hook.matcher, str) and hook.matcher not in ("", "*"):
            yield hook, event, hook.matcher
        previous = hook.group
