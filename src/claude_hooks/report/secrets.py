"""Keeping credentials out of what is printed.

A text is masked by the look of what it holds, and by what `track` has learnt from the structure of the settings.
"""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from claude_hooks.jsontext.document import Lines
from claude_hooks.settings.secret_values import Secret, secrets_in, spans_of_value, spans_of_words
from claude_hooks_runtime import credentials

_SHORTEST_ANYWHERE = 6
_BETWEEN_WORDS = r"""(?:[\s"',:=\[\\]|- |--arg\b|"args"){0,200}"""
_anywhere: set[str] = set()
_after_label: set[Secret] = set()
"""Short credentials, which elsewhere are likely to be an ordinary word or number."""
_revealed = False
# Reports repeat the same sentences and settings many times.
_spans_by_look = lru_cache(4096)(credentials.spans)


def reveal() -> None:
    global _revealed
    _revealed = True


def track(settings: Any) -> None:
    """Mask the credentials in these settings wherever they turn up, also in what a hook prints."""
    for label, text in secrets_in(settings):
        for spelling in (text, json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1]):
            if len(text) >= _SHORTEST_ANYWHERE:
                _anywhere.add(spelling)
            elif label:
                _after_label.add(Secret(label, spelling))


def _tracked_spans(text: str) -> Iterator[tuple[int, int]]:
    for value in _anywhere:
        start = text.find(value)
        while start >= 0:
            end = start + len(value)
            # The password "postgres" is not in "postgresql".
            if not (value.isalpha() and text[end : end + 1].isalpha()):
                yield start, end
            start = text.find(value, end)
    for label, value in _after_label:
        if value in text and label in text:
            pattern = rf"(?<![\w-]){re.escape(label)}{_BETWEEN_WORDS}({re.escape(value)})(?!\w)"
            yield from (found.span(1) for found in re.finditer(pattern, text))


def _spans(text: str) -> list[tuple[int, int]]:
    if _revealed:
        return []
    return [*_spans_by_look(text), *_tracked_spans(text)]


def mask_text(text: str) -> str:
    return credentials.mask_spans(text, _spans(text))


def mask_lines(lines: list[str]) -> list[str]:
    """One line for each. They are masked together, since a key or a list of arguments takes several."""
    text = "\n".join(lines)
    pieces = []
    for start, end in credentials.merged(_spans(text)):
        pieces += [piece.span() for piece in re.compile(r"\S[^\n]*").finditer(text, start, end)]
    return credentials.mask_spans(text, pieces).split("\n") if lines else []


def mask_line(lines: Lines, number: int) -> str:
    """A line of a file, masked in the light of the lines before it."""
    if "PRIVATE KEY" in lines.text:
        return _masked_file(lines)[number - 1]
    return mask_lines([lines.line(each) for each in range(max(1, number - 1), number + 1)])[-1]


@lru_cache(1)
def _masked_file(lines: Lines) -> list[str]:
    return mask_lines([line.rstrip("\r") for line in lines.text.split("\n")])


def mask_value(value: Any, name: str = "", parent: str = "") -> Any:
    """A copy of a JSON value that is found under the key `name`, inside the key `parent`."""
    if _revealed:
        return value
    if isinstance(value, dict):
        masked = {
            credentials.mask_spans(key, _spans_by_look(key)): mask_value(item, key, name) for key, item in value.items()
        }
        if isinstance(value.get("args"), list):
            masked["args"] = _mask_words([value.get("command"), *value["args"]], "args", name)[1:]
        return masked
    if isinstance(value, list | tuple):
        return _mask_words(list(value), name, parent)
    return _mask_item(value, spans_of_value(value, name, parent))


def _mask_words(items: list[Any], name: str, parent: str) -> list[Any]:
    if name != "args":
        return [mask_value(item, name, parent) for item in items]
    masked = []
    for item, spans in zip(items, spans_of_words(items), strict=True):
        masked.append(mask_value(item) if isinstance(item, dict | list) else _mask_item(item, spans))
    return masked


def _mask_item(item: Any, spans: list[tuple[int, int]]) -> Any:
    if isinstance(item, str):
        return credentials.mask_spans(item, [*spans, *_tracked_spans(item)])
    return credentials.MASK if spans else item
