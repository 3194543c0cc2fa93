"""What a credential looks like: finding one, and masking it.

`find` runs before every write and command, so it compiles a pattern only for a text that shows a sign of it.
"""

from __future__ import annotations

import re
from itertools import islice

from claude_hooks_runtime import credential_names as names
from claude_hooks_runtime import credential_shapes as shapes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    Found = tuple[str, int, int]
    """What it is, and where it starts and ends."""

MASK = "***"
_NAME_ENDS = ("key", "token", "secret", "password", "bearer")
_WORD_BYTES = bytes(code if chr(code).isalnum() or chr(code) in "_+/.-" else 32 for code in range(128)).ljust(256)
_NO_DIGITS = dict.fromkeys(b"0123456789")


def find(text: str) -> Iterator[Found]:
    """The credentials in a text that are sure enough to stop a call for. Placeholders are none."""
    for source in (_tokens, _private_keys, _remote_passwords, _random_values):
        yield from (found for found in source(text) if not names.is_placeholder(text[found[1] : found[2]]))


def hard_coded_lines(text: str, most: int = 20) -> set[int]:
    """Indexes of lines of code that have a credential, or give a quoted word to a name that marks one."""
    from claude_hooks_runtime.credential_context import named_values

    sure = (start for _, start, _ in find(text))
    likely = (value.start for value in named_values(text) if value.is_quoted and is_likely(value.name, value.text))
    starts = [*islice(sure, most), *islice(likely, most)]
    return {text.count("\n", 0, start) for start in starts}


def is_credential(name: str, value: str) -> bool:
    """Whether a variable or header holds a credential itself, judged by its name or by the value's shape."""
    if names.is_placeholder(value):
        return False
    return any(not names.is_placeholder(value[start:end]) for start, end in spans(value, name))


def mask(text: str, name: str = "") -> str:
    """The text with all that may be a credential replaced. `name` is the key that it is the value of, if any."""
    return mask_spans(text, spans(text, name))


def mask_spans(text: str, found: list[tuple[int, int]]) -> str:
    pieces = []
    position = 0
    for start, end in merged(found):
        pieces += [text[position:start], MASK]
        position = end
    return "".join(pieces) + text[position:]


def spans(text: str, name: str = "") -> list[tuple[int, int]]:
    """Where `mask` would put its marks, in order and without overlap."""
    from claude_hooks_runtime import credential_context as context

    if name and names.holds_credential(name, text):
        return [(0, len(text))]
    found = [(start, end) for _, start, end in (*_tokens(text), *_private_keys(text))]
    found += context.spans(text)
    if name:
        found += context.spans_in_value(name, text)
    return merged(found)


def merged(found: list[tuple[int, int]]) -> list[tuple[int, int]]:
    joined: list[tuple[int, int]] = []
    for start, end in sorted(found):
        if joined and start < joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def _matches(pattern: str, text: str) -> Iterator[re.Match[str]]:
    return re.finditer(pattern, text, re.ASCII)


def _tokens(text: str) -> Iterator[Found]:
    for kind, starts, rest in shapes.TOKENS:
        for start in starts.split():
            if start in text:
                literal = start.replace(".", r"\.")
                # The literal comes first, and the look at what precedes it second, because that is ten times as fast.
                edge = rf"(?:(?<![A-Za-z0-9]{literal})|(?<=\\[nrt]{literal})|(?<=%[0-9A-F]{{2}}{literal}))"
                yield from ((kind, *match.span()) for match in _matches(literal + edge + rest, text))


def _private_keys(text: str) -> Iterator[Found]:
    if "PRIVATE KEY" in text:
        yield from (("private key", *match.span(1)) for match in _matches(shapes.PRIVATE_KEY, text))


def _remote_passwords(text: str) -> Iterator[Found]:
    """A stock password, or one for a database on this machine, is how examples and test set-ups are written."""
    if "://" in text and "@" in text:
        for match in _matches(shapes.URL_PASSWORD, text):
            password, host = match.groups()
            is_local = "." not in host or host.startswith(("127.", "0.0.0.0", "host.docker."))
            is_stock = len(password) < 6 or password.lower() in shapes.STOCK_PASSWORDS
            if not (is_local or is_stock or names.is_reference(password)):
                yield ("password in a URL", *match.span(1))


def _random_values(text: str) -> Iterator[Found]:
    """A long random word given to a name such as `api_key`."""
    lower = text.encode("ascii", "replace").lower().decode()  # one character for each, so positions hold
    ends = [end for end in _NAME_ENDS if end in lower]
    if not ends:
        return
    words = text.encode("ascii", "replace").translate(_WORD_BYTES).replace(b".", b" ")
    verdicts: dict[bytes, bool] = {}
    for end in ends:
        link = " +" if end == "bearer" else r"""(?:\\?["']\]?)?(?:: ?str(?:ing)?)? *(?::=|=>|[:=]) *\\?["'`]?"""
        for match in _matches(rf"{end}{link}(?=[a-z_+/-]{{0,40}}\d)([\w+/-]{{20,}}=*)(?![\w+/(.-])", lower):
            name = words[max(0, match.start() - 40) : match.start() + len(end)].rpartition(b" ")[2]
            if name not in verdicts:  # a data file repeats one name many thousand times
                verdicts[name] = end == "bearer" or names.marks_credential(name.decode())
            if verdicts[name] and _is_random(text[slice(*match.span(1))]):
                yield ("secret value", *match.span(1))


def _is_random(word: str) -> bool:
    """Issued keys keep changing between digits and letters; names and paths don't."""
    if len(word.translate(_NO_DIGITS)) > len(word) - 2:
        return False
    changes = sum(one.isdigit() != two.isdigit() for one, two in zip(word, word[1:80]))
    is_address = word.startswith("0x") and len(word) == 42
    parts = word.replace("_", "-").replace("/", "-").split("-")
    mixed = sum(len(part) for part in parts if len(part) >= 4 and not part.isalpha() and not part.isdigit())
    return changes >= 4 and mixed >= len(word) * 0.6 and len(set(word)) >= 10 and not is_address


def is_likely(name: str, value: str) -> bool:
    """Whether code that gives this quoted word to this name is likely to hold a credential."""
    if len(value) < 6 or " " in value or not is_credential(name, value):
        return False
    # `TOKEN_KEY = "auth_token"` only names a field.
    is_plain_words = all(map(str.isalpha, names.words_of(value)))
    return not (is_plain_words and (names.marks_credential(value) or names.words_of(name)[-1] == "key"))
