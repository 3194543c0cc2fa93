"""Dotted key names, and the type that the value at each has."""

import re
from typing import Any

from claude_hooks.errors import CommandError, UsageError
from claude_hooks.jsontext.document import Document, InvalidJson, JsonPath, dotted
from claude_hooks.spec import schema
from claude_hooks.spec.events import EVENTS
from claude_hooks.spec.keys import KEYS, PERMISSION_LISTS
from claude_hooks.spec.schema import STRING, STRINGS, Schema
from claude_hooks.wording import closest

_STEP = r'\[(?P<index>\d{1,9})\]|\.(?:"(?P<quoted>[^"]*)"|(?P<plain>[^.\[\]"]+))'
_ANY_HANDLER = {name: field for shape in schema.HANDLERS.values() for name, field in shape["properties"].items()}
_GROUP = schema.object_with(matcher=STRING, hooks=schema.list_of(schema.object_with(**_ANY_HANDLER)))
# How a value should be typed, where the client itself is more lenient.
_INTENDED: dict[str, Schema] = {
    **{f"permissions.{name}": STRINGS for name in PERMISSION_LISTS},
    "env": schema.map_of(STRING),
    "hooks": schema.object_with(**dict.fromkeys(EVENTS, schema.list_of(_GROUP))),
}


def parse_key(key: str) -> JsonPath:
    """`permissions.deny`, `hooks.Stop[0].matcher`, or with a dot in a name, `a."b.c"`."""
    if not re.fullmatch(f"(?:{_STEP})+", f".{key}"):
        raise UsageError(f'"{key}" is not a key such as permissions.deny or hooks.Stop[0].matcher')
    path: JsonPath = ()
    for step in re.finditer(_STEP, f".{key}"):
        parent, name = schema_at(path), step["plain"] or step["quoted"] or ""
        if step["index"] or (parent.get("type") == "array" and name.isdecimal()):
            path += (int(step["index"] or name),)
        elif step["plain"] and _holds_plain_values(parent) and "[" not in key[step.start() :]:
            # Such a map has nothing below its entries, so further dots are part of the name.
            return (*path, key[step.start() :])
        else:
            path += (name,)
    return path


def _holds_plain_values(shape: Schema) -> bool:
    return "additionalProperties" in shape and shape["additionalProperties"].get("type", "object") != "object"


def _children(path: JsonPath) -> dict[str, Schema] | None:
    """The known keys below a path; None where any key is as good as another."""
    if path in ((), ("permissions",)):
        prefix = "permissions." * len(path)
        names = (name for name in KEYS if name.startswith(prefix) and "." not in name[len(prefix) :])
        return {name[len(prefix) :]: _INTENDED.get(name) or schema.key_schema(name) for name in names}
    return schema_at(path).get("properties")


def schema_at(path: JsonPath) -> Schema:
    """Empty where nothing is known."""
    if not path:
        return schema.OBJECT
    parent, key = schema_at(path[:-1]), path[-1]
    found = parent.get("items") if isinstance(key, int) else (_children(path[:-1]) or {}).get(key)
    shape: Schema = found or parent.get("additionalProperties", {})
    return shape


def first_unknown(path: JsonPath, cutoff: float = 0.7) -> tuple[str, str | None] | None:
    """The first part of the path that is no known key, and the whole path as it was probably meant."""
    for place, key in enumerate(path):
        known = _children(path[:place])
        if known is not None and isinstance(key, str) and key not in known:
            if not place and f"permissions.{key}" in KEYS:
                return key, f"permissions.{dotted(path)}"
            match = closest(key, known, cutoff)
            return dotted(path[: place + 1]), match and dotted((*path[:place], match, *path[place + 1 :]))
    return None


def typed_value(text: str, shape: Schema, current: Any = None) -> Any:
    """What the user typed, as the type that the key has. A wrong one is left for validation to name."""
    kinds = shape.get("type", "string" if "enum" in shape else ())
    if kinds == "string":
        return text
    try:
        value = Document(text).value if text.strip() else text
    except InvalidJson as error:
        if text.lstrip().startswith(("{", "[")):
            raise UsageError(f"the value is not valid JSON: {error}, at character {error.offset + 1}") from None
        value = {"true": True, "false": False}.get(text.lower(), text) if "boolean" in kinds else text
    if isinstance(value, float) and abs(value) == float("inf"):
        return text
    if kinds == "array" and not isinstance(value, list):
        if current and current != [text]:
            raise CommandError("this would replace the whole list. Use `config add`, or give the new list as JSON")
        return [typed_value(text, shape.get("items", {}))]
    return text if "string" in kinds and not isinstance(value, list) else value
