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

    @classmethod
    def of_text(cls, kind: Kind, message: str, span: tuple[int, int] = (0, 0)) -> "Violation":
        """One that keeps the text from being parsed, and so costs the whole file."""
        return cls(kind, message, drops_file=True, span=span)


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
_WEB_SCHEME = r"\s*(https?|wss?|ftp):"
_ANY_SCHEME = r"\s*[A-Za-z][A-Za-z0-9+.-]*:"
_WEB_URL = (
    r"\s*\w+:/*+"
    r"(?:[^/?#]*@)?"  # A user and password.
    r"(?:\[[\w:.]+\]|[^\s/?#:<>^|\[\]]+)"  # An IPv6 address, or a host.
    r"(?::(?P<port>\d{0,5}))?"
    r"(?:[/?#]|\s*$)"
)
_MAX_PORT = 65535
_validators: dict[int, "Validator"] = {}


def check(
    value: Any, schema: Schema, path: JsonPath, kind: Kind, drops_file: bool
) -> list[Violation]:
    """One violation for each part of `value` that the schema rejects."""
    violations: dict[JsonPath, Violation] = {}
    for error in _errors(value, schema):
        where = (*path, *error.absolute_path)
        if where in violations:
            continue
        message = _describe(error, where)
        expected = error.schema if isinstance(error.schema, dict) else None
        violations[where] = Violation(kind, message, drops_file, where, expected=expected)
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
    if not re.match(_WEB_SCHEME, text, re.IGNORECASE):
        return bool(re.match(_ANY_SCHEME, text))
    url = re.match(_WEB_URL, text)
    return url is not None and int(url["port"] or 0) <= _MAX_PORT


def describe_type(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, str):
        return _NOUNS["string"]
    if isinstance(value, dict):
        return _NOUNS["object"]
    if isinstance(value, list):
        return _NOUNS["array"]
    return _NOUNS["number"]


def name_at(path: JsonPath) -> str:
    if not path:
        return "the file"
    if isinstance(path[-1], int):
        return f"an item of {name_at(path[:-1])}"
    return f'"{path[-1]}"'


def _describe(error: "ValidationError", path: JsonPath) -> str:
    name = name_at(path)
    value: Any = error.instance
    wanted: Any = error.validator_value
    match error.validator:
        case "type":
            return f"{name} must be {_describe_types(wanted)}, not {describe_type(value)}"
        case "enum":
            return f"{name} must be {_describe_choices(wanted)}, not {_describe_value(value)}"
        case "required":
            missing = " and ".join(f'"{key}"' for key in wanted if key not in value)
            return f"{name} has no {missing}"
        case "format":
            return f"{name} must be a whole URL, such as http://localhost:8080/hook"
        case str(bound) if bound in _BOUNDS:
            return f"{name} must be {_BOUNDS[bound]} {wanted}"
        case _:
            return f"{name} is not valid: {error.message}"


def _describe_types(types: str | list[str]) -> str:
    if isinstance(types, str):
        return _NOUNS[types]
    return " or ".join(_NOUNS[name] for name in types)


def _describe_choices(choices: list[Any]) -> str:
    listed = ", ".join(map(json.dumps, choices))
    if len(choices) > 1:
        return f"one of {listed}"
    return listed


def _describe_value(value: Any) -> str:
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    return describe_type(value)
