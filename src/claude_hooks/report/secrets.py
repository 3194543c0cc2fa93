"""Keeping credentials out of what is printed."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from claude_hooks_runtime import credentials

_SHORTEST_TRACKED = 6
_tracked: set[str] = set()
_revealed = False
# Reports repeat the same sentences and settings many times.
_mask_shapes = lru_cache(4096)(credentials.mask)


def _is_credential(name: str, value: str) -> bool:
    """Also one that reads like a placeholder, since real ones may."""
    return _mask_shapes(value, name) != value


def reveal() -> None:
    global _revealed
    _revealed = True


def track(settings: Any) -> None:
    """Mask the credentials in these settings wherever they turn up, also in what a hook prints."""
    for value in _credentials(settings):
        if len(value) >= _SHORTEST_TRACKED:
            _tracked.update((value, json.dumps(value)[1:-1], json.dumps(value, ensure_ascii=False)[1:-1]))


def _credentials(value: Any, holds_variables: bool = False) -> Iterator[str]:
    for key, item in value.items() if isinstance(value, dict) else enumerate(value if isinstance(value, list) else ()):
        if isinstance(item, dict | list):
            yield from _credentials(item, key in ("env", "headers"))
        elif holds_variables and _is_credential(str(key), str(item)):
            yield str(item)
        elif isinstance(key, int) and key and _is_credential_option(value[key - 1], item):
            yield item


def _is_credential_option(option: Any, value: Any) -> bool:
    """Two words of `args`, such as --token and what follows it."""
    return isinstance(value, str) and str(option).startswith("--") and _is_credential(str(option), value)


def mask_text(text: str) -> str:
    if _revealed:
        return text
    text = _mask_shapes(text)
    for value in sorted((value for value in _tracked if value in text), key=len, reverse=True):
        text = text.replace(value, credentials.MASK)
    return text


def mask_value(value: Any, name: str = "", parent: str = "") -> Any:
    """A copy of a JSON value that is found under the key `name`, inside the key `parent`."""
    if isinstance(value, dict):
        return {key: mask_value(item, key, name) for key, item in value.items()}
    if isinstance(value, list):
        return [mask_value(item, name, parent) for item in value]
    masked = mask_text(value) if isinstance(value, str) else value
    is_missed = masked == value and parent in ("env", "headers") and _is_credential(name, str(value))
    return credentials.MASK if is_missed and not _revealed else masked
