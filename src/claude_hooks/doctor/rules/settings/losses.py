"""What a violation in a file costs, in a sentence."""

from collections.abc import Iterator

from claude_hooks.doctor.problem import Effect, Fix, Location, Problem
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import JsonPath, lookup
from claude_hooks.settings.source import Hook, Source
from claude_hooks.settings.violations import Kind, Violation
from claude_hooks.wording import count

_PARTS: dict[Kind, tuple[str, Effect]] = {
    "handler": ("this handler", "hook-dropped"),
    "flat-handler": ("this handler", "hook-dropped"),
    "group": ("this group and its hooks", "hook-dropped"),
    "hook-list": ("every hook under this key", "hook-dropped"),
    "unknown-event": ("every hook under this key", "hook-dropped"),
    "stray-hooks": ("every hook under this key", "hook-dropped"),
    "permission-rule": ("this rule", "rule-dropped"),
}


def violations_of(snapshot: Snapshot, *kinds: Kind) -> Iterator[tuple[Source, Violation]]:
    return (
        (source, violation) for source in snapshot.sources for violation in source.violations if violation.kind in kinds
    )


def hook_at(snapshot: Snapshot, source: Source, path: JsonPath) -> Hook | None:
    """The handler that `path` lies in, or else the first one of the group."""
    hooks = snapshot.derived(_hooks_by_place)
    return hooks.get((source, path[:5])) or hooks.get((source, path[:4])) or hooks.get((source, path[:3]))


def _hooks_by_place(snapshot: Snapshot) -> dict[tuple[Source, JsonPath], Hook]:
    return {(hook.source, path): hook for hook in reversed(snapshot.hooks) for path in (hook.path, hook.group_path)}


def violation_problem(
    snapshot: Snapshot, source: Source, violation: Violation, remedy: str, fix: Fix | None = None
) -> Problem:
    where = Location(source.path, source.lines, *source.violation_span(violation))
    part, effect = _PARTS.get(violation.kind, ("this setting", "setting-dropped"))
    cost = f"Claude Code skips {part}."
    if violation.drops_file:
        cost, effect = whole_file(source), "file-dropped"
    return Problem(where, violation.message, cost, remedy, effect, fix, hook_at(snapshot, source, violation.path))


def whole_file(source: Source) -> str:
    if source.layer == "managed":
        return "Claude Code cannot read this policy, and refuses to start."
    denied = lookup(source.value, ("permissions", "deny"))
    numbers = {"hook": len(source.hooks), "deny rule": len(denied) if isinstance(denied, list) else 0}
    lost = " and ".join(count(number, noun) for noun, number in numbers.items() if number)
    if not lost:
        return "Claude Code ignores this whole file, with any hooks and deny rules in it."
    return f"Claude Code ignores this whole file: {lost} {'is' if sum(numbers.values()) == 1 else 'are'} off."
