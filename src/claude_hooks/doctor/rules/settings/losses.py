"""Turning a violation into a problem, which says what Claude Code drops because of it."""

from collections.abc import Iterator

from claude_hooks.doctor.problem import Effect, Fix, Location, Problem
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import JsonPath, lookup
from claude_hooks.settings.source import Hook, Source
from claude_hooks.settings.violations import Kind, Violation
from claude_hooks.wording import count

_SKIPPED_PARTS: dict[Kind, tuple[str, Effect]] = {
    "handler": ("this handler", "hook-dropped"),
    "flat-handler": ("this handler", "hook-dropped"),
    "group": ("this group and its hooks", "hook-dropped"),
    "hook-list": ("every hook under this key", "hook-dropped"),
    "unknown-event": ("every hook under this key", "hook-dropped"),
    "stray-hooks": ("every hook under this key", "hook-dropped"),
    "permission-rule": ("this rule", "rule-dropped"),
}
_GROUP_PATH_LENGTH = len(("hooks", "Stop", 0))
_HANDLER_PATH_LENGTH = len(("hooks", "Stop", 0, "hooks", 0))
_UNLISTED_HANDLER_PATH_LENGTH = len(("hooks", "Stop", "hooks", 0))
"""In a group that is written directly under its event, without a list around it."""


def violations_of(snapshot: Snapshot, *kinds: Kind) -> Iterator[tuple[Source, Violation]]:
    for source in snapshot.sources:
        for violation in source.violations:
            if violation.kind in kinds:
                yield source, violation


def hook_at(snapshot: Snapshot, source: Source, path: JsonPath) -> Hook | None:
    """The handler that `path` lies in, or else the first one of the group that it lies in."""
    hooks = snapshot.derived(_hooks_by_path)
    for length in (_HANDLER_PATH_LENGTH, _UNLISTED_HANDLER_PATH_LENGTH, _GROUP_PATH_LENGTH):
        if hook := hooks.get((source, path[:length])):
            return hook
    return None


def _hooks_by_path(snapshot: Snapshot) -> dict[tuple[Source, JsonPath], Hook]:
    hooks: dict[tuple[Source, JsonPath], Hook] = {}
    for hook in snapshot.hooks:
        hooks.setdefault((hook.source, hook.path), hook)
        hooks.setdefault((hook.source, hook.group_path), hook)
    return hooks


def violation_problem(
    snapshot: Snapshot, source: Source, violation: Violation, remedy: str, fix: Fix | None = None
) -> Problem:
    cost, effect = _cost_of(source, violation)
    return Problem(
        Location(source.path, source.lines, *source.violation_span(violation)),
        message=violation.message,
        cost=cost,
        remedy=remedy,
        effect=effect,
        fix=fix,
        hook=hook_at(snapshot, source, violation.path),
    )


def _cost_of(source: Source, violation: Violation) -> tuple[str, Effect]:
    if violation.drops_file:
        return _cost_of_dropped_file(source), "file-dropped"
    part, effect = _SKIPPED_PARTS.get(violation.kind, ("this setting", "setting-dropped"))
    return f"Claude Code skips {part}.", effect


def _cost_of_dropped_file(source: Source) -> str:
    if source.layer == "managed":
        return "Claude Code cannot read this policy, and refuses to start."
    deny_rules = lookup(source.value, ("permissions", "deny"))
    if not isinstance(deny_rules, list):
        deny_rules = []
    if not source.hooks and not deny_rules:
        return "Claude Code ignores this whole file, with any hooks and deny rules in it."
    lost = describe_loss(len(source.hooks), len(deny_rules))
    verb = "is" if len(source.hooks) + len(deny_rules) == 1 else "are"
    return f"Claude Code ignores this whole file: {lost} {verb} off."


def describe_loss(hooks: int, deny_rules: int) -> str:
    """Such as "2 hooks and 1 deny rule". A number that is zero is left out."""
    numbers = {"hook": hooks, "deny rule": deny_rules}
    return " and ".join(count(number, noun) for noun, number in numbers.items() if number)
