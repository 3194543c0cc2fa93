"""Structure"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from claude_hooks.doctor.problem import Fix, Problem, at
from claude_hooks.doctor.registry import rule
from claude_hooks.doctor.rules.examples import example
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

_FILE = ".claude/settings.json"
_HANDLER = {"type": "command", "command": "true"}
_GROUP = {"matcher": "Bash", "hooks": [_HANDLER]}


def _invalid(snapshot: Snapshot, *kinds: Kind) -> Iterator[Problem]:
    for source, violation in violations_of(snapshot, *kinds):
        remedy, edit, safe = _as_list(source, violation) or repair(source.value, violation)
        yield violation_problem(
            snapshot, source, violation, remedy, Fix(source.path, (edit,), safe=safe) if edit else None
        )


def _as_written(source: Source, path: JsonPath) -> Verbatim:
    return Verbatim(source.text[slice(*source.span(path))])


def _as_list(source: Source, violation: Violation) -> Repair | None:
    value = lookup(source.value, violation.path)
    if violation.path == ("hooks",):
        return Repair('write "hooks": {"PreToolUse": [{"matcher": ..., "hooks": [...]}]}, with a key for each event')
    if violation.kind == "setting" or lookup(violation.expected, ("type",)) != "array" or not isinstance(value, dict):
        return None
    if not {"hooks", "type", "command"} & value.keys():
        return Repair('write a list: [{"matcher": ..., "hooks": [{"type": "command", "command": ...}]}]')
    return Repair(
        "put it in a list", Put(violation.path, Verbatim(f"[{_as_written(source, violation.path)}]")), safe=True
    )


@rule("error", bad={_FILE: {"cleanupPeriodDays": "30"}}, good={_FILE: {"cleanupPeriodDays": 30}})
def invalid_setting(snapshot: Snapshot) -> Iterator[Problem]:
    """A setting has a type or value that Claude Code rejects.

    For most keys that costs the whole file, hooks and deny rules included. For the others only the value is lost.
    The finding says which.
    """
    return _invalid(snapshot, "setting")


@rule("error", bad=example(matcher=["Edit", "Write"]), good=example(matcher="Edit|Write"))
def invalid_group(snapshot: Snapshot) -> Iterator[Problem]:
    """An event does not hold a list of groups, each with a `hooks` list and an optional string `matcher`.

    Under PreToolUse and PermissionRequest that costs the whole file; under other events, the group.
    """
    return _invalid(snapshot, "hook-list", "group")


@rule("error", bad=example(timeout="30"), good=example(timeout=30))
def invalid_handler(snapshot: Snapshot) -> Iterator[Problem]:
    """A handler lacks a field, or has one of the wrong type.

    Under PreToolUse and PermissionRequest that costs the whole file; under other events, the handler.
    """
    return _invalid(snapshot, "handler")


@rule("error", bad={_FILE: {"hooks": {"PreToolUse": [{"matcher": "Bash", **_HANDLER}]}}}, good=example(matcher="Bash"))
def flat_handler(snapshot: Snapshot) -> Iterator[Problem]:
    """A handler stands directly in an event's list.

    That list holds groups, and each group has a `hooks` list of handlers.
    """
    for source, violation in violations_of(snapshot, "flat-handler"):
        fields = {key: _as_written(source, (*violation.path, key)) for key in lookup(source.value, violation.path)}
        group: dict[str, Any] = {"matcher": fields.pop("matcher")} if "matcher" in fields else {}
        fix = Fix(source.path, (Put(violation.path, group | {"hooks": [fields]}),), safe=True)
        yield violation_problem(snapshot, source, violation, 'wrap it: {"matcher": ..., "hooks": [{...}]}', fix)


@rule("error", bad=example("postToolUse"), good=example("PostToolUse"))
def unknown_event(snapshot: Snapshot) -> Iterator[Problem]:
    """A key of `hooks` is no event.

    Its hooks never run. Names are case-sensitive. If the event is newer than claude-hooks, switch this rule off.
    """
    for source, violation in violations_of(snapshot, "unknown-event"):
        name, value = str(violation.path[-1]), lookup(source.value, violation.path)
        is_setting = name in KEYS or isinstance(value, bool)
        meant, stray = _meant_event(name), snapshot.derived(_strays).get((source, violation.path))
        if (isinstance(value, str) and not name[:1].isalpha()) or (stray and not meant):
            continue
        violation = violation._replace(
            message=f'"{name}" is not a hook event', drops_file=bool(stray and stray.drops_file)
        )
        fix, remedy = None, "use an event that exists, such as PreToolUse, PostToolUse, UserPromptSubmit or Stop"
        if is_setting:
            remedy = 'move it out of "hooks", to the top level' if name in KEYS else "delete it"
        elif meant:
            edits = _moved(source, violation.path, meant)
            fix = Fix(source.path, edits, safe=fold(name) == fold(meant) and not _is_put_aside(name)) if edits else None
            remedy = f'write "{meant}"'
        problem = violation_problem(snapshot, source, violation, remedy, fix)
        if is_setting and not violation.drops_file:
            problem = problem._replace(cost="Claude Code ignores the key.", effect="no-effect")
        yield problem


def _is_put_aside(key: str) -> bool:
    """JSON has no comments, so people switch hooks off by writing `_Stop` or `hooks_`."""
    return key.strip("_-") != key


@lru_cache(256)
def _meant_event(name: str) -> str | None:
    return closest(re.sub("(?i)^after", "Post", re.sub("(?i)^before", "Pre", name)), EVENTS, 0.8)


def _strays(snapshot: Snapshot) -> dict[tuple[Source, JsonPath], Violation]:
    """By the key of `hooks` that they stand under."""
    return {(source, violation.path[:2]): violation for source, violation in violations_of(snapshot, "stray-hooks")}


def _moved(source: Source, path: JsonPath, event: str) -> tuple[Edit, ...]:
    """Edits that put the groups at `path` under an event, after any that are there."""
    groups, hooks = lookup(source.value, path), source.value.get("hooks", {})
    if not isinstance(hooks, dict):
        return ()
    if path[:-1] == ("hooks",) and event not in hooks:
        return (Rename(path, event),)
    if not isinstance(groups, list) or not isinstance(hooks.get(event, []), list) or path[:2] == ("hooks", event):
        return ()
    if event not in hooks:
        return Put(("hooks", event), groups), Delete(path)
    # Each goes to the end in turn, and edits at one place are made in this order.
    return *(Put(("hooks", event, END), group) for group in groups), Delete(path)


@rule("error", bad={_FILE: {"PreToolUse": [_GROUP]}}, good={_FILE: {"hooks": {"PreToolUse": [_GROUP]}}})
def misplaced_hooks(snapshot: Snapshot) -> Iterator[Problem]:
    """Hooks stand somewhere other than directly inside the top-level `hooks` object.

    They never run. If they look like a guard, Claude Code skips the whole file too.
    """
    for source in snapshot.sources:
        violations = {violation.path: violation for violation in source.violations if violation.kind == "stray-hooks"}
        for event in source.value if isinstance(source.value, dict) else ():
            if event in EVENTS and source.value[event]:
                message = f'"{event}" must stand directly inside the top-level "hooks" object'
                violations.setdefault((event,), Violation("stray-hooks", message, False, (event,)))
        for path, violation in violations.items():
            if path[0] == "hooks" and path[1] not in EVENTS and _meant_event(str(path[1])):
                continue
            edits = _moved(source, path, str(path[-1])) if path[-1] in EVENTS else ()
            is_miscased = fold(str(path[0])) == "hooks" and "hooks" not in source.value
            edits = (Rename(path[:1], "hooks"),) if is_miscased else edits
            # Deeper down, the hooks may have been put aside on purpose.
            is_safe = (len(path) == 1 or is_miscased) and not _is_put_aside(str(path[0]))
            fix = Fix(source.path, edits, safe=is_safe) if edits else None
            problem = violation_problem(
                snapshot, source, violation, 'move it under its event in "hooks", or delete it', fix
            )
            yield problem._replace(where=at(source, path, key=True))
