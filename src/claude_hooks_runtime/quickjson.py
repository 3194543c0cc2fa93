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


def dumps(answer: dict[str, Any] | list[Any] | str | float | None) -> str:
    if isinstance(answer, dict):
        return "{" + ", ".join(f"{dumps(key)}: {dumps(value)}" for key, value in answer.items()) + "}"
    if isinstance(answer, list):
        return "[" + ", ".join(map(dumps, answer)) + "]"
    if isinstance(answer, str):
        return encode_basestring_ascii(answer)
    return "null" if answer is None else str(answer).lower()
