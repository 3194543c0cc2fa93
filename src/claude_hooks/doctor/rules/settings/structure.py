"""Structure"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from claude_hooks.doctor.problem import Fix, Problem, at
from claude_hooks.doctor.registry import rule
from claude_hooks.doctor.rules.examples import SETTINGS, example
from claude_hooks.doctor.rules.settings.losses import violation_problem, violations_of
from claude_hooks.doctor.rules.settings.repairs import Repair, repair
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import JsonPath, lookup
from claude_hooks.jsontext.edits import END, Delete, Edit, Put, Rename
from claude_hooks.jsontext.style import Verbatim
from claude_hooks.settings.source import Source
from claude_hooks.settings.violations import Kind, Violation
from claude_hooks.spec.events import EVENTS
from claude_hooks.spec.keys import KEYS
from claude_hooks.wording import closest, fold

_HANDLER = {"type": "command", "command": "true"}
_GROUP = {"matcher": "Bash", "hooks": [_HANDLER]}


def _schema_problems(snapshot: Snapshot, *kinds: Kind) -> Iterator[Problem]:
    for source, violation in violations_of(snapshot, *kinds):
        remedy, edit, safe = _repair_nesting(source, violation) or repair(source.value, violation)
        fix = Fix(source.path, (edit,), safe=safe) if edit else None
        yield violation_problem(snapshot, source, violation, remedy, fix)


def _as_written(source: Source, path: JsonPath) -> Verbatim:
    start, end = source.span(path)
    return Verbatim(source.text[start:end])


def _repair_nesting(source: Source, violation: Violation) -> Repair | None:
    """For a `hooks` that is no object, and for an object in it where a list belongs."""
    if violation.path == ("hooks",):
        shape = '"hooks": {"PreToolUse": [{"matcher": ..., "hooks": [...]}]}'
        return Repair(f"write {shape}, with a key for each event")
    value = lookup(source.value, violation.path)
    expects_list = lookup(violation.expected, ("type",)) == "array"
    if violation.kind == "setting" or not expects_list or not isinstance(value, dict):
        return None
    if value.keys().isdisjoint(("hooks", "type", "command")):
        shape = '[{"matcher": ..., "hooks": [{"type": "command", "command": ...}]}]'
        return Repair(f"write a list: {shape}")
    in_list = Verbatim(f"[{_as_written(source, violation.path)}]")
    return Repair("put it in a list", Put(violation.path, in_list), safe=True)


@rule(
    "error",
    bad={SETTINGS: {"cleanupPeriodDays": "30"}},
    good={SETTINGS: {"cleanupPeriodDays": 30}},
)
def invalid_setting(snapshot: Snapshot) -> Iterator[Problem]:
    """A setting has a type or value that Claude Code rejects.

    For most keys it then skips the whole file, hooks and deny rules included. For the others it
    skips only that value. The finding says which.
    """
    return _schema_problems(snapshot, "setting")


@rule("error", bad=example(matcher=["Edit", "Write"]), good=example(matcher="Edit|Write"))
def invalid_group(snapshot: Snapshot) -> Iterator[Problem]:
    """An event does not hold a list of valid groups.

    A group is an object with a `hooks` list and an optional `matcher`, which is a string. Under
    PreToolUse and PermissionRequest, an invalid group makes Claude Code skip the whole file. Under
    other events it skips only the group.
    """
    return _schema_problems(snapshot, "hook-list", "group")


@rule("error", bad=example(timeout="30"), good=example(timeout=30))
def invalid_handler(snapshot: Snapshot) -> Iterator[Problem]:
    """A handler lacks a field, or has one of the wrong type.

    A handler is one entry in a group's `hooks` list. Under PreToolUse and PermissionRequest, an
    invalid handler makes Claude Code skip the whole file. Under other events it skips only the
    handler.
    """
    return _schema_problems(snapshot, "handler")


@rule(
    "error",
    bad={SETTINGS: {"hooks": {"PreToolUse": [{"matcher": "Bash", **_HANDLER}]}}},
    good=example(matcher="Bash"),
)
def flat_handler(snapshot: Snapshot) -> Iterator[Problem]:
    """A handler is directly in an event's list, without a group around it.

    That list holds groups, and each group has a `hooks` list of handlers.
    """
    for source, violation in violations_of(snapshot, "flat-handler"):
        path = violation.path
        handler = {key: _as_written(source, (*path, key)) for key in lookup(source.value, path)}
        group: dict[str, Any] = {}
        if "matcher" in handler:
            group["matcher"] = handler.pop("matcher")
        group["hooks"] = [handler]
        fix = Fix(source.path, (Put(path, group),), safe=True)
        remedy = 'wrap it: {"matcher": ..., "hooks": [{...}]}'
        yield violation_problem(snapshot, source, violation, remedy, fix)


@rule("error", bad=example("postToolUse"), good=example("PostToolUse"))
def unknown_event(snapshot: Snapshot) -> Iterator[Problem]:
    """A key of `hooks` is not the name of an event.

    Its hooks never run. Names are case-sensitive. If the event is newer than claude-hooks, switch
    this rule off.
    """
    for source, violation in violations_of(snapshot, "unknown-event"):
        name = str(violation.path[-1])
        value = lookup(source.value, violation.path)
        is_comment = isinstance(value, str) and not name[:1].isalpha()
        if is_comment:
            continue
        stray_hooks = snapshot.derived(_stray_hooks).get((source, violation.path))
        if stray_hooks and not _closest_event(name):
            continue  # `misplaced_hooks` reports it.
        violation = violation._replace(
            message=f'"{name}" is not a hook event',
            drops_file=stray_hooks is not None and stray_hooks.drops_file,
        )
        if name in KEYS or isinstance(value, bool):
            yield _setting_among_events(snapshot, source, violation)
        else:
            yield _wrong_event_name(snapshot, source, violation)


def _setting_among_events(snapshot: Snapshot, source: Source, violation: Violation) -> Problem:
    remedy = "delete it"
    if violation.path[-1] in KEYS:
        remedy = 'move it out of "hooks", to the top level'
    problem = violation_problem(snapshot, source, violation, remedy)
    if violation.drops_file:
        return problem
    return problem._replace(cost="Claude Code ignores the key.", effect="no-effect")


def _wrong_event_name(snapshot: Snapshot, source: Source, violation: Violation) -> Problem:
    name = str(violation.path[-1])
    event = _closest_event(name)
    if not event:
        remedy = (
            "use an event that exists, such as PreToolUse, PostToolUse, UserPromptSubmit or Stop"
        )
        return violation_problem(snapshot, source, violation, remedy)
    fix = None
    if edits := _move_to_event(source, violation.path, event):
        is_safe = fold(name) == fold(event) and not _is_commented_out(name)
        fix = Fix(source.path, edits, safe=is_safe)
    return violation_problem(snapshot, source, violation, f'write "{event}"', fix)


def _is_commented_out(key: str) -> bool:
    """JSON has no comments, so people switch hooks off by writing `_Stop` or `hooks_`."""
    return key.strip("_-") != key


@lru_cache(256)
def _closest_event(name: str) -> str | None:
    name = re.sub("(?i)^before", "Pre", name)
    name = re.sub("(?i)^after", "Post", name)
    return closest(name, EVENTS, cutoff=0.8)


def _stray_hooks(snapshot: Snapshot) -> dict[tuple[Source, JsonPath], Violation]:
    """Violations about hooks in the wrong place, by the key of `hooks` that they are under."""
    violations = violations_of(snapshot, "stray-hooks")
    return {(source, violation.path[:2]): violation for source, violation in violations}


def _move_to_event(source: Source, path: JsonPath, event: str) -> tuple[Edit, ...]:
    """Edits that put the groups at `path` under an event, after any that are there."""
    hooks = source.value.get("hooks", {})
    if not isinstance(hooks, dict):
        return ()
    if path[:-1] == ("hooks",) and event not in hooks:
        return (Rename(path, event),)
    groups = lookup(source.value, path)
    if not isinstance(groups, list) or path[:2] == ("hooks", event):
        return ()
    if event not in hooks:
        return Put(("hooks", event), groups), Delete(path)
    if not isinstance(hooks[event], list):
        return ()
    # Each goes to the end in turn, and edits at one place are made in this order.
    appends = [Put(("hooks", event, END), group) for group in groups]
    return *appends, Delete(path)


@rule(
    "error",
    bad={SETTINGS: {"PreToolUse": [_GROUP]}},
    good={SETTINGS: {"hooks": {"PreToolUse": [_GROUP]}}},
)
def misplaced_hooks(snapshot: Snapshot) -> Iterator[Problem]:
    """Hooks are somewhere other than directly inside the top-level `hooks` object.

    They never run. If they look like a guard, Claude Code skips the whole file too.
    """
    remedy = 'move it under its event in "hooks", or delete it'
    for source in snapshot.sources:
        for path, violation in _misplaced_in(source).items():
            if path[0] == "hooks" and path[1] not in EVENTS and _closest_event(str(path[1])):
                continue  # `unknown_event` reports it.
            fix = _fix_misplaced(source, path)
            problem = violation_problem(snapshot, source, violation, remedy, fix)
            yield problem._replace(where=at(source, path, key=True))


def _misplaced_in(source: Source) -> dict[JsonPath, Violation]:
    """What Claude Code rejects as misplaced, and the events that it ignores at the top level."""
    violations = {}
    for violation in source.violations:
        if violation.kind == "stray-hooks":
            violations[violation.path] = violation
    if not isinstance(source.value, dict):
        return violations
    for key, value in source.value.items():
        path = (key,)
        if key in EVENTS and value and path not in violations:
            message = f'"{key}" must stand directly inside the top-level "hooks" object'
            violations[path] = Violation("stray-hooks", message, drops_file=False, path=path)
    return violations


def _fix_misplaced(source: Source, path: JsonPath) -> Fix | None:
    top_key = str(path[0])
    may_be_deliberate = _is_commented_out(top_key)
    if fold(top_key) == "hooks" and "hooks" not in source.value:
        return Fix(source.path, (Rename(path[:1], "hooks"),), safe=not may_be_deliberate)
    if path[-1] not in EVENTS:
        return None
    edits = _move_to_event(source, path, str(path[-1]))
    if not edits:
        return None
    # Below the top level, the hooks may have been put aside on purpose.
    return Fix(source.path, edits, safe=len(path) == 1 and not may_be_deliberate)
