"""Which parts of a settings value are credentials, judged by their place in it."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from claude_hooks_runtime import credential_names, credentials
from claude_hooks_runtime.credential_context import (
    concerns_credentials,
    is_secret_header,
    spans_in_commands,
)

Span = tuple[int, int]

_spans = lru_cache(4096)(credentials.spans)
# The keys of these tables are the user's own names for variables, headers and options.
_NAMED_VALUES = ("env", "headers", "input", "options")
_MIN_KEY_LINE_LENGTH = 20


class Secret(NamedTuple):
    label: str
    """What stands before it: a key, an argument, or the start of its own argument."""
    text: str


def secrets_in(value: Any, name: str = "", parent: str = "") -> Iterator[Secret]:
    """Those that a text may not show by its look alone.

    Commands are left out, as they do show it. So are rules without escaped quotes.
    """
    if isinstance(value, dict):
        for key, item in value.items():
            if key == "args" and isinstance(item, list):
                yield from _secret_arguments([value.get("command"), *item])
            else:
                yield from secrets_in(item, str(key), name)
    elif isinstance(value, list):
        for item in value:
            yield from secrets_in(item, name, parent)
    elif parent == "permissions" and isinstance(value, str) and '\\"' in value:
        yield from (Secret("", value[start:end]) for start, end in _spans(value))
    elif parent in _NAMED_VALUES or concerns_credentials(name):
        for start, end in spans_of_value(value, name, parent):
            yield from _with_parts(Secret(name, str(value)[start:end]))


def _with_parts(secret: Secret) -> Iterator[Secret]:
    """A hook can print the token without its scheme, and a report can show one line of a key."""
    yield secret
    scheme, _, token = secret.text.partition(" ")
    if token and scheme.lower() in ("bearer", "basic", "token"):
        yield secret._replace(text=token)
    if "\n" in secret.text:
        for line in secret.text.splitlines():
            if len(line) >= _MIN_KEY_LINE_LENGTH and " " not in line:
                yield secret._replace(text=line)


def _secret_arguments(words: list[Any]) -> Iterator[Secret]:
    previous = ""
    for word, spans in zip(words, spans_of_words(words), strict=True):
        for start, end in spans:
            label = str(word)[:start] or previous
            yield from _with_parts(Secret(label, str(word)[start:end]))
        previous = str(word)


def spans_of_value(value: Any, name: str, parent: str) -> list[Span]:
    """The credentials in a plain value under the key `name`, which is inside the key `parent`."""
    if value is None or isinstance(value, bool):
        return []
    text = str(value)
    if parent == "headers" and is_secret_header(name, text):
        return [(0, len(text))]
    if parent == "env" and name.lower() == "key":
        name = "KEY"
    return _spans(text, name)


def spans_of_words(words: list[Any]) -> list[list[Span]]:
    """The credentials in each word of a command in exec form, judged by the words before it too."""
    texts = [str(word) for word in words]
    spans = [list(_spans(text)) for text in texts]
    for index, (option, text) in enumerate(pairwise(texts), start=1):
        is_its_value = option.startswith("--") and "=" not in option and not text.startswith("--")
        if is_its_value and credential_names.holds_credential(option, text):
            spans[index].append((0, len(text)))
    # What only a program's name explains, as in `mysql -pSECRET` or `curl -u me:SECRET`.
    word_starts = [0, *accumulate(len(text) + 1 for text in texts)]
    for start, end in spans_in_commands(" ".join(texts)):
        index = bisect_right(word_starts, start) - 1
        word_start = word_starts[index]
        spans[index].append((start - word_start, min(end - word_start, len(texts[index]))))
    return spans
