"""What the author of a value that the schema rejects must have meant."""

import json
import re
from typing import Any, NamedTuple

from claude_hooks.jsontext.document import JsonPath, lookup
from claude_hooks.jsontext.edits import Delete, Edit, Insert, Put, Rename
from claude_hooks.settings.violations import Violation
from claude_hooks.spec.schema import Schema
from claude_hooks.wording import closest, fold

_TYPE_BY_FIELD = {"command": "command", "url": "http", "tool": "mcp_tool", "prompt": "prompt"}


class Repair(NamedTuple):
    remedy: str
    edit: Edit | None = None
    safe: bool = False


def repair(root: Any, violation: Violation) -> Repair:
    path, value, expected = violation.path, lookup(root, violation.path), violation.expected or {}
    if not path:
        return Repair("write the settings as one object, from { to }")
    if isinstance(value, dict) and (missing := [key for key in expected.get("required", ()) if key not in value]):
        return _complete(path, value, missing[0])
    if path[-1] == "matcher":
        return _matcher(path, value)
    if value is None and isinstance(path[-1], str):
        return Repair("delete the key", Delete(path), safe=True)
    if "enum" in expected:
        return _word(path, value, expected["enum"], lookup(root, path[:-1]))
    return _converted(path, value, expected) or Repair("correct the value, or delete it")


def _write(path: JsonPath, value: Any, safe: bool = True) -> Repair:
    return Repair(f"write {json.dumps(value, ensure_ascii=False)}", Put(path, value), safe)


def _implied_type(handler: dict[str, Any]) -> str | None:
    types = [kind for field, kind in _TYPE_BY_FIELD.items() if field in handler]
    return types[0] if len(types) == 1 else None


def _complete(path: JsonPath, value: dict[str, Any], key: str) -> Repair:
    if written := closest(key, value, 0.75):
        return Repair(f'rename "{written}" to "{key}"', Rename((*path, written), key), fold(written) == key)
    if key == "type" and (kind := _implied_type(value)):
        # A prompt may be meant for an agent as well.
        return Repair(f'add "type": "{kind}"', Insert((*path, key), kind, 0), kind != "prompt")
    return Repair(f'add "{key}"')


def _matcher(path: JsonPath, value: Any) -> Repair:
    if value is None or value == {}:
        return Repair("delete the key, to match everything", Delete(path), safe=True)
    names = next(iter(value.values())) if isinstance(value, dict) and len(value) == 1 else value
    names = [names] if isinstance(names, str) else names
    if names and isinstance(names, list) and all(isinstance(name, str) for name in names):
        is_plain = isinstance(value, list) and (len(names) == 1 or all(map(str.isidentifier, names)))
        return _write(path, "|".join(names), is_plain)
    return Repair('write the names in one string, such as "Edit|Write"')


def _word(path: JsonPath, value: Any, words: list[str], parent: Any) -> Repair:
    meant = closest(value, words) if isinstance(value, str) else None
    if meant:
        return _write(path, meant, fold(meant) == fold(value))
    if path[-1] == "type" and (kind := _implied_type(parent)) in words:
        return _write(path, kind, safe=False)
    return Repair("use one of these values")


def _converted(path: JsonPath, value: Any, expected: Schema) -> Repair | None:
    wanted = expected.get("type", ())
    types = [wanted] if isinstance(wanted, str) else wanted
    if isinstance(value, str):
        unit = " ?(?:s|secs?|seconds)" if path[-1] == "timeout" else ""
        number = re.fullmatch(rf"\s*((?:0|[1-9][0-9]{{0,14}})(?:\.[0-9]+)?)(?:{unit})?\s*", value)
        if number and ("number" in types or "integer" in types):
            return _write(path, json.loads(number[1]))
        if "boolean" in types and value.lower() in ("true", "false"):
            return _write(path, value.lower() == "true")
        if "array" in types and path[0] != "hooks":
            return _write(path, [value], safe="," not in value)
        if path[0] == "hooks" and len(path) > 1 and (wrapped := _wrapped_command(path, value)):
            return Repair("write the command as a handler", Put(path, wrapped))
    if path[-1] == "timeout" and type(value) in (int, float):
        return Repair("give it a number of seconds, or delete it for the default", Delete(path))
    if "string" in types and type(value) is int and isinstance(path[-1], int):
        return _write(path, str(value))
    return None


def _wrapped_command(path: JsonPath, command: str) -> Any:
    handler = {"type": "command", "command": command}
    group = {"hooks": [handler]}
    if len(path) == 4:
        return [handler]
    return {2: [group], 3: group, 5: handler}.get(len(path))
