"""What the client keeps of a settings file's value, and what it drops."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from claude_hooks.jsontext.document import JsonPath, dotted, lookup
from claude_hooks.settings.permissions import why_rejected
from claude_hooks.settings.violations import Violation, check, describe_type
from claude_hooks.spec import schema
from claude_hooks.spec.events import EVENTS
from claude_hooks.spec.keys import KEYS, NEVER_SEARCHED_FOR_HOOKS, PERMISSION_LISTS
from claude_hooks.wording import did_you_mean

_GUARD_EVENTS = [event.name for event in EVENTS.values() if event.violation_drops_file]
_STRAY_SEARCH_DEPTH = 4
HANDLER_ACTIONS = ("command", "url", "prompt", "tool")


class Entry(NamedTuple):
    """A handler as written, valid or not."""

    event: str
    path: JsonPath
    group: dict[str, Any]
    handler: dict[str, Any]
    violation: Violation | None


class Validation:
    """`kept` holds what would load if no violation dropped the whole file."""

    def __init__(self, value: Any, only_hooks: bool = False) -> None:
        self.violations: list[Violation] = []
        self.entries: list[Entry] = []
        self.kept: dict[str, Any] = {}
        if not isinstance(value, dict):
            self.violations.append(
                Violation("setting", f"the file must hold an object, not {describe_type(value)}", True)
            )
            return
        if not only_hooks:
            self.kept = self._settings({key: item for key, item in value.items() if key != "hooks"}, ())
        if (hooks := self._hooks(value.get("hooks"))) is not None:
            self.kept["hooks"] = hooks
        if not any(violation.drops_file for violation in self.violations):
            valid_rules = {"permissions": self.kept.get("permissions")}
            self.violations += _stray_hooks({"hooks": value.get("hooks")} if only_hooks else value | valid_rules)

    def _settings(self, settings: dict[str, Any], parent: JsonPath) -> dict[str, Any]:
        kept = {}
        for key, value in settings.items():
            path = (*parent, key)
            name = dotted(path)
            if name not in KEYS or "." in key:
                kept[key] = value
                continue
            violations = check(value, schema.key_schema(name), path, "setting", KEYS[name].bad_value_drops == "file")
            if name in schema.FATAL_PARTS:
                violations += check(value, schema.FATAL_PARTS[name], path, "setting", True)
            self.violations += violations
            if violations:
                continue
            if name == "permissions":
                value = self._settings(value, path)
            elif parent and key in PERMISSION_LISTS:
                value = self._rules(value, path)
            kept[key] = value
        return kept

    def _rules(self, rules: list[Any], path: JsonPath) -> list[str]:
        kept = []
        for index, rule in enumerate(rules):
            if why := why_rejected(rule, str(path[-1])):
                self.violations.append(Violation("permission-rule", why, False, (*path, index)))
            else:
                kept.append(rule)
        return kept

    def _hooks(self, hooks: Any) -> dict[str, Any] | None:
        if hooks is None:
            return None
        if not isinstance(hooks, dict):
            holds_objects = isinstance(hooks, list) and any(isinstance(item, dict) for item in hooks)
            message = f'"hooks" must be an object with a key for each event, not {describe_type(hooks)}'
            self.violations.append(Violation("hook-list", message, holds_objects, ("hooks",), expected=schema.OBJECT))
            return None
        kept = {}
        for event, groups in hooks.items():
            violation = _event_violation(event, groups)
            self.violations += [violation] if violation else []
            if isinstance(groups, dict) and event in EVENTS:
                self._group(event, ("hooks", event), groups, violation)
            elif isinstance(groups, list):
                made = [
                    self._group(event, ("hooks", event, index), group, violation) for index, group in enumerate(groups)
                ]
                if not violation:
                    kept[event] = [group for group in made if group]
        return kept

    def _group(self, event: str, path: JsonPath, group: Any, outer: Violation | None) -> dict[str, Any] | None:
        """An `outer` violation has dropped the group already, so its own are not looked for."""
        is_fatal = event in _GUARD_EVENTS
        if isinstance(group, dict) and "hooks" not in group and any(key in group for key in HANDLER_ACTIONS):
            flat = Violation("flat-handler", 'a handler must stand in the "hooks" list of a group', is_fatal, path)
            self.violations += [] if outer else [flat]
            self.entries.append(Entry(event, path, group, group, outer or flat))
            return None
        violations = [] if outer else check(group, schema.GROUP, path, "group", is_fatal)
        self.violations += violations
        handlers, kept = lookup(group, ("hooks",)), []
        for index, handler in enumerate(handlers if isinstance(handlers, list) else ()):
            where, shape = (*path, "hooks", index), handler_schema(handler)
            own = [] if outer else check(handler, shape, where, "handler", is_fatal)
            self.violations += own
            if isinstance(handler, dict):
                self.entries.append(Entry(event, where, group, handler, outer or next(iter(violations + own), None)))
                if not own:
                    kept.append(_known_fields(handler, shape))
        return None if outer or violations else _known_fields(group, schema.GROUP) | {"hooks": kept}


def handler_schema(handler: Any) -> schema.Schema:
    """Picked by `type`, since the errors of a union name no violation."""
    kind = lookup(handler, ("type",))
    return schema.HANDLERS.get(kind, schema.UNKNOWN_HANDLER) if isinstance(kind, str) else schema.UNKNOWN_HANDLER


def _known_fields(value: dict[str, Any], shape: schema.Schema) -> dict[str, Any]:
    return {key: item for key, item in value.items() if key in shape["properties"]}


def _event_violation(event: str, groups: Any) -> Violation | None:
    path = ("hooks", event)
    if event not in EVENTS:
        return Violation("unknown-event", f'"{event}" is not a hook event.{did_you_mean(event, EVENTS)}', False, path)
    if isinstance(groups, list):
        return None
    message = f'"{event}" must be a list of groups, not {describe_type(groups)}'
    return Violation("hook-list", message, event in _GUARD_EVENTS and groups is not None, path, expected=schema.LIST)


def _stray_hooks(settings: dict[str, Any]) -> Iterator[Violation]:
    """Rather than lose what may be a misplaced guard without a word, the client skips the whole file."""
    hooks = settings.get("hooks")
    for event, groups in hooks.items() if isinstance(hooks, dict) else ():
        yield from _search(groups, ("hooks", event), 2, event in EVENTS or isinstance(groups, list))
    yield from _search({key: value for key, value in settings.items() if key != "hooks"}, (), 0, True)


def _search(value: Any, path: JsonPath, depth: int, groups_belong: bool) -> Iterator[Violation]:
    if isinstance(value, list):
        for index, item in enumerate(value):
            if isinstance(item, dict | list):
                yield from _search(item, (*path, index), depth, groups_belong)
    if not isinstance(value, dict) or depth > _STRAY_SEARCH_DEPTH:
        return
    handlers = value.get("hooks")
    if not groups_belong and handlers and (isinstance(handlers, list) or lookup(handlers, ("type",))):
        yield Violation("stray-hooks", f"{dotted(path)} looks like a hook group, but stands under no event", True, path)
        return
    for key, item in value.items():
        if key in _GUARD_EVENTS and item not in (None, []):
            message = f'"{key}" must stand directly inside the top-level "hooks" object'
            yield Violation("stray-hooks", message, True, (*path, key))
        elif isinstance(item, dict | list) and key not in NEVER_SEARCHED_FOR_HOOKS and key != "input":
            yield from _search(item, (*path, key), depth + 1, key in EVENTS or (groups_belong and depth > 0))
