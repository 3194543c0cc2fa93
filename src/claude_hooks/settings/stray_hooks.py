"""Hooks that stand in the wrong place.

Rather than lose what may be a misplaced guard without a word, the client skips the whole file.
"""

from collections.abc import Iterator
from typing import Any

from claude_hooks.jsontext.document import JsonPath, dotted, lookup
from claude_hooks.settings.violations import Violation
from claude_hooks.spec.events import EVENTS
from claude_hooks.spec.keys import NEVER_SEARCHED_FOR_HOOKS

_GUARD_EVENTS = [event.name for event in EVENTS.values() if event.violation_drops_file]
_NOT_SEARCHED = {*NEVER_SEARCHED_FOR_HOOKS, "input"}
_MAX_DEPTH = 4
"""Counted in keys: a list adds no depth."""


def stray_hooks(hooks: Any, other_settings: dict[str, Any]) -> Iterator[Violation]:
    """`hooks` is the value of the top-level key of that name."""
    if isinstance(hooks, dict):
        for event, groups in hooks.items():
            allows_groups = event in EVENTS or isinstance(groups, list)
            yield from _search(groups, ("hooks", event), depth=2, allows_groups=allows_groups)
    yield from _search(other_settings, (), depth=0, allows_groups=True)


def _search(value: Any, path: JsonPath, depth: int, allows_groups: bool) -> Iterator[Violation]:
    if isinstance(value, list):
        for index, item in enumerate(value):
            if isinstance(item, dict | list):
                yield from _search(item, (*path, index), depth, allows_groups)
    if not isinstance(value, dict) or depth > _MAX_DEPTH:
        return
    if not allows_groups and _looks_like_group(value):
        message = f"{dotted(path)} looks like a hook group, but stands under no event"
        yield Violation("stray-hooks", message, drops_file=True, path=path)
    else:
        yield from _search_members(value, path, depth, allows_groups)


def _search_members(
    members: dict[str, Any], path: JsonPath, depth: int, allows_groups: bool
) -> Iterator[Violation]:
    for key, item in members.items():
        if key in _GUARD_EVENTS and item not in (None, []):
            message = f'"{key}" must stand directly inside the top-level "hooks" object'
            yield Violation("stray-hooks", message, drops_file=True, path=(*path, key))
        elif isinstance(item, dict | list) and key not in _NOT_SEARCHED:
            is_under_event = key in EVENTS or (allows_groups and depth > 0)
            yield from _search(item, (*path, key), depth + 1, allows_groups=is_under_event)


def _looks_like_group(value: dict[str, Any]) -> bool:
    handlers = value.get("hooks")
    if isinstance(handlers, list):
        return bool(handlers)
    return bool(lookup(handlers, ("type",)))
