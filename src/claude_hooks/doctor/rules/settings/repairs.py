"""Working out what to write in place of a value that the schema rejects."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from claude_hooks.jsontext.document import JsonPath, lookup
from claude_hooks.jsontext.edits import Delete, Edit, Insert, Put, Rename
from claude_hooks.settings.violations import Violation
from claude_hooks.spec.schema import Schema
from claude_hooks.wording import closest, fold

_TYPE_BY_FIELD = {"command": "command", "url": "http", "tool": "mcp_tool", "prompt": "prompt"}
# JSON allows no leading zero, and JavaScript holds any whole number of 15 digits exactly.
_NUMBER = r"(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?"
_OPTIONAL_SECONDS = "(?: ?(?:s|secs?|seconds))?"


class Repair(NamedTuple):
    remedy: str
    edit: Edit | None = None
    safe: bool = False


def repair(root: Any, violation: Violation) -> Repair:
    """`root` is the value of the whole file."""
    path = violation.path
    if not path:
        return Repair("write the settings as one object, from { to }")
    value = lookup(root, path)
    expected = violation.expected or {}
    if missing := _missing_keys(value, expected):
        return _supply_key(path, value, missing[0])
    if path[-1] == "matcher":
        return _repair_matcher(path, value)
    if value is None and isinstance(path[-1], str):
        return Repair("delete the key", Delete(path), safe=True)
    if "enum" in expected:
        return _choose_word(path, value, expected["enum"], parent=lookup(root, path[:-1]))
    return _convert(path, value, expected) or Repair("correct the value, or delete it")


def milliseconds_to_seconds(milliseconds: float) -> float:
    """A whole number is an `int`, so that it is written without a fraction."""
    if milliseconds % 1000:
        return milliseconds / 1000
    return int(milliseconds // 1000)


def _write(path: JsonPath, value: Any, safe: bool = True) -> Repair:
    return Repair(f"write {json.dumps(value, ensure_ascii=False)}", Put(path, value), safe)


def _implied_type(handler: dict[str, Any]) -> str | None:
    types = [kind for field, kind in _TYPE_BY_FIELD.items() if field in handler]
    if len(types) != 1:
        return None
    return types[0]


def _missing_keys(value: Any, expected: Schema) -> list[str]:
    if not isinstance(value, dict):
        return []
    return [key for key in expected.get("required", ()) if key not in value]


def _supply_key(path: JsonPath, value: dict[str, Any], key: str) -> Repair:
    if misspelt := closest(key, value, cutoff=0.75):
        rename = Rename((*path, misspelt), key)
        return Repair(f'rename "{misspelt}" to "{key}"', rename, safe=fold(misspelt) == key)
    if key == "type" and (kind := _implied_type(value)):
        insert = Insert((*path, key), kind, place=0)
        # A handler of type agent has a prompt too.
        return Repair(f'add "type": "{kind}"', insert, safe=kind != "prompt")
    return Repair(f'add "{key}"')


def _repair_matcher(path: JsonPath, value: Any) -> Repair:
    if value is None or value == {}:
        return Repair("delete the key, to match everything", Delete(path), safe=True)
    names = _names_in_matcher(value)
    if not names:
        return Repair('write the names in one string, such as "Edit|Write"')
    is_plain = len(names) == 1 or all(name.isidentifier() for name in names)
    return _write(path, "|".join(names), safe=isinstance(value, list) and is_plain)


def _names_in_matcher(value: Any) -> list[str]:
    """The names in `["Edit", "Write"]`, `{"tools": ["Edit", "Write"]}` or `{"tool": "Edit"}`."""
    if isinstance(value, dict) and len(value) == 1:
        [value] = value.values()
    if isinstance(value, str):
        return [value]
    if isinstance(value, list) and all(isinstance(name, str) for name in value):
        return value
    return []


def _choose_word(path: JsonPath, value: Any, allowed: list[str], parent: Any) -> Repair:
    if isinstance(value, str) and (word := closest(value, allowed)):
        return _write(path, word, safe=fold(word) == fold(value))
    if path[-1] == "type":
        kind = _implied_type(parent)
        if kind in allowed:
            return _write(path, kind, safe=False)
    return Repair("use one of these values")


def _convert(path: JsonPath, value: Any, expected: Schema) -> Repair | None:
    """For a value of the wrong type, or a number out of range."""
    types = expected.get("type", ())
    if isinstance(types, str):
        types = [types]
    if isinstance(value, str):
        return _convert_string(path, value, types)
    if path[-1] == "timeout" and type(value) in (int, float):
        return Repair("give it a number of seconds, or delete it for the default", Delete(path))
    is_list_item = isinstance(path[-1], int)
    if "string" in types and type(value) is int and is_list_item:
        return _write(path, str(value))
    return None


def _convert_string(path: JsonPath, text: str, types: Sequence[str]) -> Repair | None:
    if "number" in types or "integer" in types:
        unit = _OPTIONAL_SECONDS if path[-1] == "timeout" else ""
        if number := re.fullmatch(rf"\s*({_NUMBER}){unit}\s*", text):
            return _write(path, json.loads(number[1]))
    if "boolean" in types and text.lower() in ("true", "false"):
        return _write(path, text.lower() == "true")
    if path[0] == "hooks":
        return _wrap_command(path, text)
    if "array" in types:
        return _write(path, [text], safe="," not in text)
    return None


def _wrap_command(path: JsonPath, command: str) -> Repair | None:
    """Wraps a bare command in what belongs at this place under `hooks`."""
    handler = {"type": "command", "command": command}
    group = {"hooks": [handler]}
    wrapped: Any
    match path:
        case ("hooks", _event):
            wrapped = [group]
        case ("hooks", _event, _group):
            wrapped = group
        case ("hooks", _event, _group, _list_key):
            wrapped = [handler]
        case ("hooks", _event, _group, _list_key, _handler):
            wrapped = handler
        case _:
            return None
    return Repair("write the command as a handler", Put(path, wrapped))
