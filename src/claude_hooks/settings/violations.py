"""What the client rejects in a file, in plain words, and what it drops for it."""

import json
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from claude_hooks.jsontext.document import JsonPath
from claude_hooks.spec.schema import Schema

if TYPE_CHECKING:
    from jsonschema import ValidationError
    from jsonschema.protocols import Validator

Kind = Literal[
    "unreadable",
    "too-deep",
    "encoding",
    "comment",
    "trailing-comma",
    "syntax",
    "setting",
    "permission-rule",
    "stray-hooks",
    "unknown-event",
    "hook-list",
    "group",
    "flat-handler",
    "handler",
]


class Violation(NamedTuple):
    kind: Kind
    message: str
    drops_file: bool
    """Otherwise only the entry that holds `path` is dropped."""
    path: JsonPath = ()
    span: tuple[int, int] | None = None
    """Offsets in the text, for a violation that has no path."""
    expected: Schema | None = None
    """What the value at `path` had to satisfy."""


_NOUNS = {
    "string": "a string",
    "boolean": "true or false",
    "number": "a number",
    "integer": "a whole number",
    "array": "a list",
    "object": "an object",
    "null": "null",
}
_BOUNDS = {"minimum": "at least", "exclusiveMinimum": "above", "maximum": "at most"}
_validators: dict[int, "Validator"] = {}


def check(value: Any, schema: Schema, path: JsonPath, kind: Kind, drops_file: bool) -> list[Violation]:
    """One violation for each part of `value` that the schema rejects."""
    violations: dict[JsonPath, Violation] = {}
    for error in _errors(value, schema):
        where = (*path, *error.absolute_path)
        expected = error.schema if isinstance(error.schema, dict) else None
        violations.setdefault(where, Violation(kind, _describe(error, where), drops_file, where, expected=expected))
    return list(violations.values())


def _errors(value: Any, schema: Schema) -> Iterator["ValidationError"]:
    if id(schema) not in _validators:
        import jsonschema

        formats = jsonschema.FormatChecker(())
        formats.checks("url")(_is_url)
        # The validator holds on to the schema, so its id stays taken.
        _validators[id(schema)] = jsonschema.Draft7Validator(schema, format_checker=formats)
    yield from _validators[id(schema)].iter_errors(value)


def _is_url(text: object) -> bool:
    """What JavaScript's `new URL` accepts, as far as people get it wrong."""
    if not isinstance(text, str):
        return True
    if re.match(r"\s*(https?|wss?|ftp):", text, re.IGNORECASE):
        found = re.match(
            r"\s*\w+:/*+(?:[^/?#]*@)?(?:\[[\w:.]+\]|[^\s/?#:<>^|\[\]]+)(?::(\d{0,5}))?(?:[/?#]|\s*$)", text
        )
        return bool(found and int(found[1] or 0) < 65536)
    return bool(re.match(r"\s*[A-Za-z][A-Za-z0-9+.-]*:", text))


def describe_type(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    return _NOUNS[{"str": "string", "dict": "object", "list": "array"}.get(type(value).__name__, "number")]


def name_at(path: JsonPath) -> str:
    if not path:
        return "the file"
    return f"an item of {name_at(path[:-1])}" if isinstance(path[-1], int) else f'"{path[-1]}"'


def _describe(error: "ValidationError", path: JsonPath) -> str:
    name, value = name_at(path), error.instance
    wanted: Any = error.validator_value
    match error.validator:
        case "type":
            nouns = " or ".join(_NOUNS[kind] for kind in ([wanted] if isinstance(wanted, str) else wanted))
            return f"{name} must be {nouns}, not {describe_type(value)}"
        case "enum":
            found = json.dumps(value, ensure_ascii=False) if isinstance(value, str) else describe_type(value)
            return f"{name} must be {'one of ' * (len(wanted) > 1)}{', '.join(map(json.dumps, wanted))}, not {found}"
        case "required":
            missing = " and ".join(f'"{key}"' for key in wanted if key not in value)  # type: ignore[operator]
            return f"{name} has no {missing}"
        case "format":
            return f"{name} must be a whole URL, such as http://localhost:8080/hook"
        case str(bound) if bound in _BOUNDS:
            return f"{name} must be {_BOUNDS[bound]} {wanted}"
        case _:
            return f"{name} is not valid: {error.message}"
