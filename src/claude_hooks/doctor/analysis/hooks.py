"""Questions about hooks that several rules ask."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from functools import lru_cache
from pathlib import Path

from claude_hooks.dispatch.matching import conditions, matchers
from claude_hooks.dispatch.matching.firing import identity
from claude_hooks.dispatch.matching.matcher_problems import why_never_fires
from claude_hooks.doctor.analysis.hook_code import started_by
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.source import Hook
from claude_hooks.spec import tools
from claude_hooks.spec.event import Event
from claude_hooks.spec.events import EVENTS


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


def scripts(snapshot: Snapshot, hook: Hook) -> list[Path]:
    return [launch.path for launch in started_by(snapshot, hook) if launch.path]


def code(snapshot: Snapshot, hook: Hook) -> str:
    return "\n".join(code_pieces(snapshot, hook))


def code_pieces(snapshot: Snapshot, hook: Hook) -> list[str]:
    """The command and the scripts that it names, without their comment lines."""
    return [hook.action, *(launch.script.without_comments for launch in started_by(snapshot, hook) if launch.script)]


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
