"""Questions about hooks that several rules ask."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from claude_hooks.dispatch.matching import conditions, matchers
from claude_hooks.dispatch.matching.firing import identity
from claude_hooks.dispatch.matching.matcher_problems import why_never_fires
from claude_hooks.doctor.analysis.hook_code import started_by
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.source import Hook
from claude_hooks.spec import tools
from claude_hooks.spec.event import Event
from claude_hooks.spec.events import EVENTS


class Weakening(NamedTuple):
    """How the copy of a hook that runs is less of a guard than the copy that it replaces."""

    difference: str
    cost: str


def with_events(snapshot: Snapshot) -> list[tuple[Hook, Event]]:
    """The hooks under a real event. Dropped ones count, so that one run shows every problem."""
    return [(hook, EVENTS[hook.event]) for hook in snapshot.hooks if hook.event in EVENTS]


def running(snapshot: Snapshot) -> list[Hook]:
    """The hooks that Claude Code loads and that some call can start."""
    return [hook for hook in snapshot.hooks if is_running(snapshot, hook)]


def is_running(snapshot: Snapshot, hook: Hook) -> bool:
    return not snapshot.firing.why_off(hook) and can_fire(hook)


def can_fire(hook: Hook) -> bool:
    """For a valid hook."""
    event = EVENTS[hook.event]
    condition = hook.handler.get("if", "")
    if why_never_fires(event, hook.matcher) or conditions.why_never_holds(event, condition):
        return False
    if not condition:
        return True
    tool = conditions.parse(condition).tool
    return matchers.matches(event, hook.matcher, tool) is not False


def subjects(hook: Hook) -> frozenset[str]:
    """The known tools or values that a valid hook fires for. Hooks that share one run together."""
    matched = _matched(EVENTS[hook.event], hook.matcher)
    if condition := hook.handler.get("if"):
        return matched & {conditions.parse(condition).tool}
    return matched


@lru_cache(4096)
def _matched(event: Event, matcher: str | None) -> frozenset[str]:
    """A matcher that accepts no known value stands for itself."""
    matched = set()
    for value in _candidates(event, matcher):
        if matchers.matches(event, matcher, value):
            matched.add(tools.canonical(value))
    return frozenset(matched or {str(matcher)})


def _candidates(event: Event, matcher: str | None) -> Iterable[str]:
    if matchers.classify(event, matcher) == "list" and (names := matchers.names(matcher or "")):
        return names
    if event.values:
        return event.values
    if event.is_tool_event:
        return tools.TOOLS
    return [""]


def scripts(snapshot: Snapshot, hook: Hook) -> list[Path]:
    return [launch.path for launch in started_by(snapshot, hook) if launch.path]


def code(snapshot: Snapshot, hook: Hook) -> str:
    return "\n".join(code_pieces(snapshot, hook))


def code_pieces(snapshot: Snapshot, hook: Hook) -> list[str]:
    """The command and the scripts that it names, without their comment lines."""
    pieces = [hook.action]
    for launch in started_by(snapshot, hook):
        if launch.script:
            pieces.append(launch.script.without_comments)
    return pieces


def beside_others(snapshot: Snapshot, key: Callable[[Hook], Hashable]) -> list[Hook]:
    """Valid hooks that share their event and a key with another. An empty key is not shared."""
    hooks = [hook for hook in snapshot.hooks if _is_always_loaded(hook)]
    hooks_per_event = Counter(hook.event for hook in hooks)
    keyed = []
    for hook in hooks:
        if hooks_per_event[hook.event] > 1 and (hook_key := key(hook)):
            keyed.append((hook, hook_key))
    hooks_per_key = Counter((hook.event, hook_key) for hook, hook_key in keyed)
    return [hook for hook, hook_key in keyed if hooks_per_key[hook.event, hook_key] > 1]


def _is_always_loaded(hook: Hook) -> bool:
    """The hooks of a skill or an agent are there only at times."""
    return not hook.dropped_by and hook.source.layer not in ("skill", "agent")


def copies(snapshot: Snapshot) -> list[tuple[Hook, Hook]]:
    """Each hook that an equal one replaces, for some calls or all, paired with that one."""
    pairs = []
    last_copy: dict[Hashable, Hook] = {}
    for hook in reversed(beside_others(snapshot, lambda hook: hook.action)):
        hook_identity = identity(hook)
        winners = []
        for subject in sorted(subjects(hook)):
            winner = last_copy.setdefault((hook_identity, subject), hook)
            if winner is not hook:
                winners.append(winner)
        if winners:
            pairs.append((hook, winners[0]))
    return pairs


def weakening(loser: Hook, winner: Hook) -> Weakening | None:
    """`winner` is the copy that runs."""
    if not EVENTS[loser.event].blocks or loser.handler.get("async"):
        return None
    if winner.handler.get("async"):
        return Weakening("is async", "The guard can no longer block.")
    if loser.handler.get("onFailure") == "block" and winner.handler.get("onFailure") != "block":
        cost = "If the guard fails, the action now goes ahead."
        return Weakening('lacks "onFailure": "block"', cost)
    return None


def groups(snapshot: Snapshot) -> Iterator[tuple[Hook, Event, str]]:
    """The first hook of each group that has a matcher, with its event and that matcher."""
    previous_group = None
    for hook, event in snapshot.derived(with_events):
        is_first = hook.group is not previous_group
        if is_first and isinstance(hook.matcher, str) and hook.matcher not in ("", "*"):
            yield hook, event, hook.matcher
        previous_group = hook.group
