"""Keeping credentials out of what is printed.

A text is masked by the look of what it holds, and by what `track` has learnt from the structure of
the settings.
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
"""A credential of this length or more is masked wherever it stands."""
# What may part a label from its value, in a command, in JSON or in YAML.
_BETWEEN_WORDS = r"""(?:[\s"',:=\[\\]|- |--arg\b|"args"){0,200}"""
_LINE_WITHOUT_INDENT = r"\S[^\n]*"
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
        in_ascii_json = json.dumps(text)[1:-1]
        in_json = json.dumps(text, ensure_ascii=False)[1:-1]
        for spelling in (text, in_ascii_json, in_json):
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
            yield from (match.span(1) for match in re.finditer(pattern, text))


def _spans(text: str) -> list[tuple[int, int]]:
    if _revealed:
        return []
    spans = _spans_by_look(text)
    if spans and "Bash(" in text:
        spans = list(_without_ends_of_rules(text, spans))
    return [*spans, *_tracked_spans(text)]


def _without_ends_of_rules(text: str, spans: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """The `:*)` of `Bash(gh auth:*)` is no credential, and no part of one."""
    for start, end in spans:
        value = re.sub(r":?\*?\)\Z", "", text[start:end])
        if value:
            yield start, start + len(value)


def mask_text(text: str) -> str:
    return credentials.mask_spans(text, _spans(text))


def mask_lines(lines: list[str]) -> list[str]:
    """The lines are masked together, since a key or a list of arguments takes several."""
    if not lines:
        return []
    text = "\n".join(lines)
    # Each line of a credential gets a mask of its own, so that the number of lines stays.
    pieces = []
    for start, end in credentials.merged(_spans(text)):
        matches = re.compile(_LINE_WITHOUT_INDENT).finditer(text, start, end)
        pieces += [match.span() for match in matches]
    return credentials.mask_spans(text, pieces).split("\n")


def mask_line(lines: Lines, number: int) -> str:
    """A line of a file, masked in the light of the lines before it."""
    if "PRIVATE KEY" in lines.text:
        return _masked_file(lines)[number - 1]
    if number == 1:
        return mask_lines([lines.line(number)])[-1]
    return mask_lines([lines.line(number - 1), lines.line(number)])[-1]


@lru_cache(1)
def _masked_file(lines: Lines) -> list[str]:
    return mask_lines([line.rstrip("\r") for line in lines.text.split("\n")])


def mask_value(value: Any, name: str = "", parent: str = "") -> Any:
    """A masked copy of a JSON value that stands under the key `name`, inside the key `parent`."""
    if _revealed:
        return value
    if isinstance(value, dict):
        return _mask_object(value, name)
    if not isinstance(value, list | tuple):
        return _mask_scalar(value, spans_of_value(value, name, parent))
    if name == "args":
        return _mask_arguments(list(value))
    return [mask_value(item, name, parent) for item in value]


def _mask_object(value: dict[str, Any], name: str) -> dict[str, Any]:
    masked = {}
    for key, item in value.items():
        masked_key = credentials.mask_spans(key, _spans_by_look(key))
        masked[masked_key] = mask_value(item, key, name)
    if isinstance(value.get("args"), list):
        # The command may be what shows an argument to be a credential.
        masked["args"] = _mask_arguments([value.get("command"), *value["args"]])[1:]
    return masked


def _mask_arguments(words: list[Any]) -> list[Any]:
    masked = []
    for word, spans in zip(words, spans_of_words(words), strict=True):
        if isinstance(word, dict | list):
            masked.append(mask_value(word))
        else:
            masked.append(_mask_scalar(word, spans))
    return masked


def _mask_scalar(value: Any, spans: list[tuple[int, int]]) -> Any:
    if isinstance(value, str):
        return credentials.mask_spans(value, [*spans, *_tracked_spans(value)])
    if spans:
        return credentials.MASK
    return value
