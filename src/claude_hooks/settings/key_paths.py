"""Dotted key names, and the type that the value at each has."""

import math
import re
from typing import Any, NamedTuple

from claude_hooks.errors import CommandError, UsageError
from claude_hooks.jsontext.document import Document, InvalidJson, JsonPath, dotted
from claude_hooks.spec import schema
from claude_hooks.spec.events import EVENTS
from claude_hooks.spec.keys import KEYS, PERMISSION_LISTS
from claude_hooks.spec.schema import STRING, STRINGS, Schema
from claude_hooks.wording import closest

_STEP = r'\[(?P<index>\d{1,9})\]|\.(?:"(?P<quoted>[^"]*)"|(?P<plain>[^.\[\]"]+))'
"""`[0]`, `."quoted"` or `.plain`."""
_ANY_HANDLER = {
    name: field for shape in schema.HANDLERS.values() for name, field in shape["properties"].items()
}
_HANDLERS = schema.list_of(schema.object_with(**_ANY_HANDLER))
_GROUP = schema.object_with(matcher=STRING, hooks=_HANDLERS)
# How a value should be typed, where the client itself is more lenient.
_INTENDED: dict[str, Schema] = {
    **{f"permissions.{name}": STRINGS for name in PERMISSION_LISTS},
    "env": schema.map_of(STRING),
    "hooks": schema.object_with(**dict.fromkeys(EVENTS, schema.list_of(_GROUP))),
}


class UnknownKey(NamedTuple):
    key: str
    """The path as far as its first part that is no known key."""
    suggestion: str | None
    """The whole path as it was probably meant."""


def parse_key(key: str) -> JsonPath:
    """`permissions.deny`, `hooks.Stop[0].matcher`, or with a dot in a name, `a."b.c"`."""
    if not re.fullmatch(f"(?:{_STEP})+", f".{key}"):
        raise UsageError(f'"{key}" is not a key such as permissions.deny or hooks.Stop[0].matcher')
    path: JsonPath = ()
    for step in re.finditer(_STEP, f".{key}"):
        parent = schema_at(path)
        name = step["plain"] or step["quoted"] or ""
        rest = key[step.start() :]
        if step["index"]:
            path += (int(step["index"]),)
        elif parent.get("type") == "array" and name.isdecimal():
            path += (int(name),)
        elif step["plain"] and _holds_plain_values(parent) and "[" not in rest:
            # Such a map has nothing below its entries, so further dots are part of the name.
            return (*path, rest)
        else:
            path += (name,)
    return path


def _holds_plain_values(shape: Schema) -> bool:
    values: Schema = shape.get("additionalProperties", {})
    return bool(values.get("type", "object") != "object")


def _children(path: JsonPath) -> dict[str, Schema] | None:
    """The known keys below a path; None where any key is as good as another."""
    if path == ():
        return _settings_below("")
    if path == ("permissions",):
        return _settings_below("permissions.")
    return schema_at(path).get("properties")


def _settings_below(prefix: str) -> dict[str, Schema]:
    children = {}
    for name in KEYS:
        child = name.removeprefix(prefix)
        if name.startswith(prefix) and "." not in child:
            children[child] = _INTENDED.get(name) or schema.key_schema(name)
    return children


def schema_at(path: JsonPath) -> Schema:
    """Empty where nothing is known."""
    if not path:
        return schema.OBJECT
    parent = schema_at(path[:-1])
    key = path[-1]
    shape: Schema | None
    if isinstance(key, int):
        shape = parent.get("items")
    else:
        children = _children(path[:-1]) or {}
        shape = children.get(key)
    any_key: Schema = parent.get("additionalProperties", {})
    return shape or any_key


def first_unknown(path: JsonPath, cutoff: float = 0.7) -> UnknownKey | None:
    for index, key in enumerate(path):
        before = path[:index]
        known = _children(before)
        if known is None or not isinstance(key, str) or key in known:
            continue
        if not before and f"permissions.{key}" in KEYS:
            return UnknownKey(key, f"permissions.{dotted(path)}")
        suggestion = closest(key, known, cutoff)
        if suggestion:
            suggestion = dotted((*before, suggestion, *path[index + 1 :]))
        return UnknownKey(dotted((*before, key)), suggestion)
    return None


def typed_value(text: str, shape: Schema, current: Any = None) -> Any:
    """What the user typed, as the type that the key has. A wrong one is left for validation."""
    types = _types(shape)
    if types == ["string"]:
        return text
    value = _parsed(text, takes_boolean="boolean" in types)
    if isinstance(value, list):
        return value
    if isinstance(value, float) and math.isinf(value):
        return text
    if types == ["array"]:
        if current and current != [text]:
            raise CommandError(
                "this would replace the whole list. Use `config add`, or give the new list as JSON"
            )
        return [typed_value(text, shape.get("items", {}))]
    if "string" in types:
        return text
    return value


def _types(shape: Schema) -> list[str]:
    types = shape.get("type")
    if isinstance(types, list):
        return types
    if types:
        return [types]
    if "enum" in shape:
        return ["string"]
    return []


def _parsed(text: str, takes_boolean: bool) -> Any:
    """The text as JSON, or else as it is."""
    if not text.strip():
        return text
    try:
        return Document(text).value
    except InvalidJson as error:
        if text.lstrip().startswith(("{", "[")):
            message = f"the value is not valid JSON: {error}, at character {error.offset + 1}"
            raise UsageError(message) from None
    if takes_boolean and text.lower() in ("true", "false"):
        return text.lower() == "true"
    return text
