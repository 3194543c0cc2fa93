"""What a credential looks like: finding one, and masking it.

`find` runs before every write and command, so it compiles a pattern, or loads a module, only for a
text that shows a sign of needing it.
"""

from __future__ import annotations

import re
from itertools import islice

from claude_hooks_runtime import credential_shapes as shapes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    Finding = tuple[str, int, int]
    """The kind of credential, and where it starts and ends."""
    Span = tuple[int, int]

MASK = "***"
_LOCAL_HOSTS = ("127.", "0.0.0.0", "host.docker.")
_MIN_PASSWORD_LENGTH = 6
_NAME_ENDINGS = ("key", "token", "secret", "password", "bearer")
_MAX_NAME_LENGTH = 40  # before its ending
# From a name to its value: a closing quote and bracket, a type, the operator, an opening quote.
_ASSIGNMENT = r"""(?:\\?["']\]?)?(?:: ?str(?:ing)?)? *(?::=|=>|[:=]) *\\?["'`]?"""
# At least 20 characters with a digit early on, which are not the start of a call or a longer name.
_LONG_WORD = r"(?=[a-z_+/-]{0,40}\d)([\w+/-]{20,}=*)(?![\w+/(.-])"
_NAME_BYTES = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_+/-"
_NO_DIGITS = dict.fromkeys(b"0123456789")  # for `str.translate`
_WALLET_ADDRESS_LENGTH = 42  # of Ethereum's, which is random but public


def find(text: str) -> Iterator[Finding]:
    """The credentials in a text that are sure enough to stop a call for. Placeholders are none."""
    for search in (_tokens, _private_keys, _remote_passwords, _random_values):
        for kind, start, end in search(text):
            from claude_hooks_runtime import credential_names as names

            if not names.is_placeholder(text[start:end]):
                yield kind, start, end


def hard_coded_lines(text: str, most: int = 20) -> set[int]:
    """Indexes of lines of code that hold a credential, or give a credential's name a string."""
    sure_starts = (start for _, start, _ in find(text))
    starts = [*islice(sure_starts, most), *islice(_likely_starts(text), most)]
    return {text.count("\n", 0, start) for start in starts}


def _likely_starts(text: str) -> Iterator[int]:
    from claude_hooks_runtime.credential_context import named_values

    for value in named_values(text):
        if value.is_quoted and is_likely(value.name, value.text):
            yield value.start


def is_credential(name: str, value: str) -> bool:
    """Whether a variable or header holds a credential, judged by its name or its value's shape."""
    from claude_hooks_runtime import credential_names as names

    if names.is_placeholder(value):
        return False
    return any(not names.is_placeholder(value[start:end]) for start, end in spans(value, name))


def mask(text: str, name: str = "") -> str:
    """The text with all that may be a credential replaced.

    `name` is the key that it is the value of, if any.
    """
    return mask_spans(text, spans(text, name))


def mask_spans(text: str, secret_spans: list[Span]) -> str:
    pieces = []
    position = 0
    for start, end in merged(secret_spans):
        pieces += [text[position:start], MASK]
        position = end
    return "".join(pieces) + text[position:]


def spans(text: str, name: str = "") -> list[Span]:
    """Where `mask` would put its marks, in order and without overlap."""
    from claude_hooks_runtime import credential_context as context
    from claude_hooks_runtime import credential_names as names

    if name and names.holds_credential(name, text):
        return [(0, len(text))]
    secret_spans = [(start, end) for _, start, end in (*_tokens(text), *_private_keys(text))]
    secret_spans += context.spans(text)
    if name:
        secret_spans += context.spans_in_value(name, text)
    return merged(secret_spans)


def merged(overlapping: list[Span]) -> list[Span]:
    joined: list[Span] = []
    previous_end = 0
    for start, end in sorted(overlapping):
        if joined and start < previous_end:
            start, _ = joined.pop()
            end = max(end, previous_end)
        joined.append((start, end))
        previous_end = end
    return joined


def _matches(pattern: str, text: str) -> Iterator[re.Match[str]]:
    return re.finditer(pattern, text, re.ASCII)


def _tokens(text: str) -> Iterator[Finding]:
    for kind, prefixes, rest in shapes.TOKENS:
        for prefix in prefixes.split():
            if prefix in text:
                for match in _matches(_prefix_pattern(prefix) + rest, text):
                    yield kind, match.start(), match.end()


def _prefix_pattern(prefix: str) -> str:
    r"""The prefix at the start of a word, or after an escape such as `\n` or `%20`."""
    literal = prefix.replace(".", r"\.")
    starts_word = rf"(?<![A-Za-z0-9]{literal})"
    follows_escape = rf"(?<=\\[nrt]{literal})|(?<=%[0-9A-F]{{2}}{literal})"
    # Matching the literal before looking at what precedes it is ten times as fast.
    return f"{literal}(?:{starts_word}|{follows_escape})"


def _private_keys(text: str) -> Iterator[Finding]:
    if "PRIVATE KEY" in text:
        for match in _matches(shapes.PRIVATE_KEY, text):
            yield "private key", match.start(1), match.end(1)


def _remote_passwords(text: str) -> Iterator[Finding]:
    """Examples and test set-ups have stock passwords, or databases on this machine. Those pass."""
    if "://" not in text or "@" not in text:
        return
    from claude_hooks_runtime import credential_names as names

    for match in _matches(shapes.URL_PASSWORD, text):
        password, host = match.groups()
        if "." not in host or host.startswith(_LOCAL_HOSTS):
            continue
        if len(password) < _MIN_PASSWORD_LENGTH or password.lower() in shapes.STOCK_PASSWORDS:
            continue
        if not names.is_reference(password):
            yield "password in a URL", match.start(1), match.end(1)


def _random_values(text: str) -> Iterator[Finding]:
    """A long random word given to a name such as `api_key`."""
    ascii_text = text.encode("ascii", "replace")  # a byte for each character, so positions hold
    lower = ascii_text.lower().decode()
    endings = [ending for ending in _NAME_ENDINGS if ending in lower]
    if not endings:
        return
    words = _only_names(ascii_text)
    for ending in endings:
        if ending == "bearer":
            matches = _matches(f"bearer +{_LONG_WORD}", lower)
        else:
            matches = _values_of_credential_names(ending, lower, words)
        for match in matches:
            start, end = match.span(1)
            if _is_random(text[start:end]):
                yield "secret value", start, end


def _only_names(ascii_text: bytes) -> bytes:
    """The text with a space in place of each character that no name holds."""
    others = bytes(range(128)).translate(None, delete=_NAME_BYTES)
    return ascii_text.translate(bytes.maketrans(others, b" " * len(others)))


def _values_of_credential_names(ending: str, lower: str, words: bytes) -> Iterator[re.Match[str]]:
    """`lower` is the text in lower case, and `words` the text with only its names left."""
    verdicts: dict[bytes, bool] = {}  # a data file repeats one name many thousand times
    for match in _matches(ending + _ASSIGNMENT + _LONG_WORD, lower):
        earliest = max(0, match.start() - _MAX_NAME_LENGTH)
        name = words[earliest : match.start() + len(ending)].rpartition(b" ")[2]
        if name not in verdicts:
            from claude_hooks_runtime import credential_names as names

            verdicts[name] = names.marks_credential(name.decode())
        if verdicts[name]:
            yield match


def _is_random(word: str) -> bool:
    """Issued keys keep changing between digits and letters; names and paths don't."""
    digits = len(word) - len(word.translate(_NO_DIGITS))
    if digits < 2:
        return False
    if word.startswith("0x") and len(word) == _WALLET_ADDRESS_LENGTH:
        return False
    changes = sum(left.isdigit() != right.isdigit() for left, right in zip(word, word[1:80]))
    return changes >= 4 and _mixed_length(word) >= len(word) * 0.6 and len(set(word)) >= 10


def _mixed_length(word: str) -> int:
    """How much of the word is in parts that are neither short, nor all letters, nor all digits."""
    length = 0
    for part in word.replace("_", "-").replace("/", "-").split("-"):
        if len(part) >= 4 and not part.isalpha() and not part.isdigit():
            length += len(part)
    return length


def is_likely(name: str, value: str) -> bool:
    """Whether code that gives this quoted word to this name is likely to hold a credential."""
    from claude_hooks_runtime import credential_names as names

    if len(value) < _MIN_PASSWORD_LENGTH or " " in value or not is_credential(name, value):
        return False
    if not all(map(str.isalpha, names.words_of(value))):
        return True
    # `TOKEN_KEY = "auth_token"` only names a field.
    return not names.marks_credential(value) and names.words_of(name)[-1] != "key"
