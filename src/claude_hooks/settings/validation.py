"""What the client keeps of a settings file's value, and what it drops."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from claude_hooks.jsontext.document import JsonPath, dotted, lookup
from claude_hooks.settings.permissions import why_rejected
from claude_hooks.settings.stray_hooks import stray_hooks
from claude_hooks.settings.violations import Violation, check, describe_type
from claude_hooks.spec import schema
from claude_hooks.spec.events import EVENTS
from claude_hooks.spec.keys import KEYS, PERMISSION_LISTS
from claude_hooks.wording import did_you_mean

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
            message = f"the file must hold an object, not {describe_type(value)}"
            self.violations.append(Violation("setting", message, drops_file=True))
            return
        settings = {}
        if not only_hooks:
            settings = {key: item for key, item in value.items() if key != "hooks"}
        self.kept = self._settings(settings, parent=())
        hooks = self._hooks(value.get("hooks"))
        if hooks is not None:
            self.kept["hooks"] = hooks
        if not any(violation.drops_file for violation in self.violations):
            # A permission rule that is dropped is not searched.
            searched = settings | {"permissions": self.kept.get("permissions")}
            self.violations += stray_hooks(value.get("hooks"), searched)

    def _settings(self, settings: dict[str, Any], parent: JsonPath) -> dict[str, Any]:
        kept = {}
        for key, value in settings.items():
            path = (*parent, key)
            name = dotted(path)
            if name not in KEYS or "." in key:
                kept[key] = value
            elif violations := _setting_violations(name, value, path):
                self.violations += violations
            elif name == "permissions":
                kept[key] = self._settings(value, path)
            elif parent and key in PERMISSION_LISTS:
                kept[key] = self._rules(value, path)
            else:
                kept[key] = value
        return kept

    def _rules(self, rules: list[Any], path: JsonPath) -> list[str]:
        kept = []
        for index, rule in enumerate(rules):
            if why := why_rejected(rule, list_name=str(path[-1])):
                violation = Violation("permission-rule", why, drops_file=False, path=(*path, index))
                self.violations.append(violation)
            else:
                kept.append(rule)
        return kept

    def _hooks(self, hooks: Any) -> dict[str, Any] | None:
        if hooks is None:
            return None
        if not isinstance(hooks, dict):
            self.violations.append(_hooks_type_violation(hooks))
            return None
        kept = {}
        for event, groups in hooks.items():
            violation = _event_violation(event, groups)
            if violation:
                self.violations.append(violation)
                self._list_dropped_event(event, groups, violation)
            else:
                kept[event] = self._groups(event, groups)
        return kept

    def _list_dropped_event(self, event: str, groups: Any, violation: Violation) -> None:
        """Its handlers are listed, but no further violations are looked for in them."""
        groups_by_path: dict[JsonPath, Any] = {}
        if isinstance(groups, list):
            groups_by_path = {("hooks", event, index): group for index, group in enumerate(groups)}
        elif event in EVENTS:
            groups_by_path = {("hooks", event): groups}
        for path, group in groups_by_path.items():
            if _is_flat_handler(group):
                self.entries.append(Entry(event, path, group, group, violation))
            for handler_path, handler in _handlers_in(group, path):
                if isinstance(handler, dict):
                    self.entries.append(Entry(event, handler_path, group, handler, violation))

    def _groups(self, event: str, groups: list[Any]) -> list[dict[str, Any]]:
        kept = []
        for index, group in enumerate(groups):
            path = ("hooks", event, index)
            if _is_flat_handler(group):
                self._drop_flat_handler(event, path, group)
            elif kept_group := self._group(event, path, group):
                kept.append(kept_group)
        return kept

    def _drop_flat_handler(self, event: str, path: JsonPath, handler: dict[str, Any]) -> None:
        message = 'a handler must stand in the "hooks" list of a group'
        drops_file = EVENTS[event].violation_drops_file
        violation = Violation("flat-handler", message, drops_file, path)
        self.violations.append(violation)
        self.entries.append(Entry(event, path, group=handler, handler=handler, violation=violation))

    def _group(self, event: str, path: JsonPath, group: Any) -> dict[str, Any] | None:
        drops_file = EVENTS[event].violation_drops_file
        group_violations = check(group, schema.GROUP, path, "group", drops_file)
        self.violations += group_violations
        kept = []
        for handler_path, handler in _handlers_in(group, path):
            shape = handler_schema(handler)
            handler_violations = check(handler, shape, handler_path, "handler", drops_file)
            self.violations += handler_violations
            if not isinstance(handler, dict):
                continue
            violations = group_violations + handler_violations
            if violations:
                self.entries.append(Entry(event, handler_path, group, handler, violations[0]))
            else:
                self.entries.append(Entry(event, handler_path, group, handler, violation=None))
                kept.append(_known_fields(handler, shape))
        if group_violations:
            return None
        return _known_fields(group, schema.GROUP) | {"hooks": kept}


def handler_schema(handler: Any) -> schema.Schema:
    """Picked by `type`, since the errors of a union name no violation."""
    kind = lookup(handler, ("type",))
    if isinstance(kind, str) and kind in schema.HANDLERS:
        return schema.HANDLERS[kind]
    return schema.UNKNOWN_HANDLER


def _is_flat_handler(group: Any) -> bool:
    """Whether a handler stands where a group should."""
    if not isinstance(group, dict) or "hooks" in group:
        return False
    return any(key in group for key in HANDLER_ACTIONS)


def _handlers_in(group: Any, path: JsonPath) -> Iterator[tuple[JsonPath, Any]]:
    handlers = lookup(group, ("hooks",))
    if isinstance(handlers, list):
        for index, handler in enumerate(handlers):
            yield (*path, "hooks", index), handler


def _known_fields(value: dict[str, Any], shape: schema.Schema) -> dict[str, Any]:
    return {key: item for key, item in value.items() if key in shape["properties"]}


def _setting_violations(name: str, value: Any, path: JsonPath) -> list[Violation]:
    drops_file = KEYS[name].bad_value_drops == "file"
    violations = check(value, schema.key_schema(name), path, "setting", drops_file)
    if name in schema.FATAL_PARTS:
        violations += check(value, schema.FATAL_PARTS[name], path, "setting", drops_file=True)
    return violations


def _hooks_type_violation(hooks: Any) -> Violation:
    message = f'"hooks" must be an object with a key for each event, not {describe_type(hooks)}'
    drops_file = isinstance(hooks, list) and any(isinstance(item, dict) for item in hooks)
    return Violation("hook-list", message, drops_file, path=("hooks",), expected=schema.OBJECT)


def _event_violation(event: str, groups: Any) -> Violation | None:
    path = ("hooks", event)
    if event not in EVENTS:
        message = f'"{event}" is not a hook event.{did_you_mean(event, EVENTS)}'
        return Violation("unknown-event", message, drops_file=False, path=path)
    if isinstance(groups, list):
        return None
    message = f'"{event}" must be a list of groups, not {describe_type(groups)}'
    drops_file = EVENTS[event].violation_drops_file and groups is not None
    return Violation("hook-list", message, drops_file, path, expected=schema.LIST)
