"""JSON through the C half of the `json` package.

Importing `json` loads `re` and `enum`, which takes longer than all else that a guard does.
"""

from __future__ import annotations

from _json import encode_basestring_ascii, make_scanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Defaults:
    strict = True
    object_hook = object_pairs_hook = array_hook = None
    parse_float = parse_constant = float
    parse_int = int


def loads(text: str) -> Any:
    try:
        return make_scanner(_Defaults)(text.lstrip(), 0)[0]  # type: ignore[arg-type]
    except (StopIteration, SystemError):  # SystemError: the scanner's own error class lives in `json`
        raise ValueError("the text is not JSON") from None
    except (AttributeError, TypeError):
        # The scanner is no public API. Installed guards outlive Python releases, and block every call if they break.
        import json

        return json.loads(text)


def dumps(value: object) -> str:
    """As `json.dumps`, but always valid: NaN and infinity become null, as in JavaScript."""
    if isinstance(value, str):
        return encode_basestring_ascii(value)
    if isinstance(value, dict):
        members = [f"{_key(key)}: {dumps(item)}" for key, item in value.items()]
        return "{" + ", ".join(members) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join(map(dumps, value)) + "]"
    return _scalar(value)


def _key(key: object) -> str:
    if not isinstance(key, str):
        key = _scalar(key)
    return encode_basestring_ascii(key)


def _scalar(value: object) -> str:
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    # A subclass, such as an enum, may have a `repr` that is no number.
    if isinstance(value, int):
        return int.__repr__(value)
    if isinstance(value, float):
        text = float.__repr__(value)
        return "null" if text in ("nan", "inf", "-inf") else text
    raise TypeError(f"a value of type {type(value).__name__} cannot be written as JSON")
