"""What a credential looks like: finding one, and masking it.

`find` runs before every write and command, so it loads `re` only for a text that shows a sign of one.
"""

from __future__ import annotations

from claude_hooks_runtime import credential_shapes as shapes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from re import Match

    Found = tuple[str, int, int]
    """What it is, and where it starts and ends."""

MASK = "***"
_SHORT_TEXT = 200_000  # Beyond this, looking for signs costs more than loading `re`.
_NAME_ENDS = ("key", "token", "secret", "password", "bearer")
_WORD_BYTES = bytes(code if chr(code).isalnum() or chr(code) in "_+/.-" else 32 for code in range(128)).ljust(256)
_NO_DIGITS = dict.fromkeys(b"0123456789")

_QUOTED = r"""(?P<quote>\\?["'`])(?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\\\n])){1,4000})(?=(?P=quote))"""
_BARE = r"""\\?["']?(?P<bare>(?:\$\{[^}\n]{0,200}\}|\$\([^)\n]{0,200}\)|\{\{[^}\n]{0,200}\}\}|[^\s"'&;\\])+)"""
_VALUE = rf"(?:{_QUOTED}|(?:(?:[Bb]earer|[Bb]asic|[Tt]oken) +)?{_BARE})"
_NAME = r"""(?<![\w-])([\w-]{2,80})(?:\\?["']\]?)?(?:: ?(?:str|string))?[ \t]*(?::=|=>|[:=](?![=:]|//))[ \t]*"""
_FLAG = r"(?<![\w-])(--[\w-]{3,40}|aws_secret_access_key|aws_session_token)[ \t]+(?![-<>|])"
# The sign that makes a pattern worth compiling, and the pattern, whose first group is the secret.
_IN_CONTEXT = (
    ("bearer", r"(?i)\bbearer +(?!(?:tokens?|auth|authentication|of|scheme)(?![^\s.,]))([^\s\"'\\,;]+)"),
    ("://", r"(?i)://[^\s/\"']{0,200}(?:hooks\.(?:slack|zapier)\.com|\.webhook\.office\.com)/([^\s\"'\\]+)"),
    ("webhook", r"(?i)://[^\s\"']{0,200}?/webhooks?/((?=[^\s\"'\\]{0,200}?[\w-]{16})[^\s\"'\\]+)"),
    ("api.telegram.org", r"api\.telegram\.org/bot([^\s/\"']+)"),
    ("://", r"://([A-Za-z0-9_-]{20,200})(?::[\w-]{0,20})?@"),
    ("?", r"(?i)[?&](?:key|sig|code|jwt)=([^\s&#\"'\\]+)"),
    ("curl", r"\bcurl\b[^\n|;]{0,500}? (?:-u ?|--user[ =])[\"']?[^\s:]{0,100}:([^\s\"']+)"),
    ("mysql", r"\bmysql\w*\b[^\n|;]{0,200}? -p[\"']?([^\s\"']+)"),
    ("sshpass", r"\bsshpass +-p *[\"']?([^\s\"']+)"),
    (" login", r"\b(?:docker|podman|az) login\b[^\n|;]{0,200}? -p +[\"']?([^\s\"']+)"),
    ("redis-cli", r"\bredis-cli\b[^\n|;]{0,200}? (?:-a|--pass) +[\"']?([^\s\"']+)"),
    ("--password-stdin", r"\b(?:echo|printf) +(?:-n +|'%s' +)?[\"']?([^\s\"'|]+)[\"']? *\|[^\n|;]{0,200}-stdin"),
    ("_authtoken ", r"_authToken +[\"']?([^\s\"'=]+)"),
    ("password is", r"(?i)\bpassword is:? +[\"'`]?((?=[^\s\d]{0,40}\d)[^\s\"'`]{6,})"),
    ("cookie", r"(?i)\bcookie: *([^\n\"'=]{1,100}=[^\n\"']+)"),
)


def find(text: str) -> Iterator[Found]:
    """The credentials in a text that are sure enough to stop a call for. Placeholders are none."""
    for source in (_tokens, _private_keys, _remote_passwords, _random_values):
        yield from (found for found in source(text) if not _is_placeholder(text[found[1] : found[2]]))


def hard_coded_lines(text: str, most: int = 20) -> set[int]:
    """Indexes of lines of code that have a credential, or give a quoted word to a name that marks one."""
    from itertools import islice

    literals = ((name, value["quoted"] or "", value.start()) for name, value in _named_values(text))
    likely = (start for name, value, start in literals if _is_likely(name, value))
    starts = [*islice((start for _, start, _ in find(text)), most), *islice(likely, most)]
    return {text.count("\n", 0, start) for start in starts}


def is_credential(name: str, value: str) -> bool:
    """Whether a variable or header holds a credential itself, judged by its name or by the value's shape."""
    if _is_placeholder(value):
        return False
    return _is_named(name, value) or any(not _is_placeholder(value[start:end]) for start, end in _spans(value))


def mask(text: str, name: str = "") -> str:
    """The text with all that may be a credential replaced. `name` is the key that it is the value of, if any."""
    if name and _is_named(name, text):
        return MASK
    pieces, position = [], 0
    for start, end in sorted(_spans(text)):
        if start >= position:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    return "".join(pieces) + text[position:]


def _spans(text: str) -> Iterator[tuple[int, int]]:
    yield from ((start, end) for _, start, end in (*_tokens(text), *_private_keys(text)))
    lower = text.lower()
    for sign, pattern in (("@", shapes.URL_PASSWORD), *_IN_CONTEXT):
        if sign in lower:
            yield from (match.span(1) for match in _matches(pattern, text) if not _is_reference(match[1]))
    for name, value in _named_values(text):
        group = "quoted" if value["quoted"] else "bare"
        if _is_named(name, value[group]):
            yield value.span(group)


def _matches(pattern: str, text: str) -> Iterator[Match[str]]:
    import re

    return re.finditer(pattern, text, re.ASCII)


def _tokens(text: str) -> Iterator[Found]:
    # Every token is a long word, so a short text is searched by its long words alone.
    words = " ".join(_long_words(text)) if len(text) <= _SHORT_TEXT else None
    for kind, starts, rest in shapes.TOKENS if words != "" else ():
        for start in starts.split():
            if start in text if words is None else start in words and _may_begin_word(start, words):
                literal = start.replace(".", r"\.")
                # The literal comes first, and the look at what precedes it second, because that is ten times as fast.
                edge = rf"(?:(?<![A-Za-z0-9]{literal})|(?<=\\[nrt]{literal})|(?<=%[0-9A-F]{{2}}{literal}))"
                yield from ((kind, *match.span()) for match in _matches(literal + edge + rest, text))


def _long_words(text: str) -> list[str]:
    return [word for word in text.encode("ascii", "replace").translate(_WORD_BYTES).decode().split() if len(word) >= 16]


def _may_begin_word(start: str, words: str) -> bool:
    """Not so `sk-` in `task-list`; but so after an escape such as \\n."""
    return any(not before[-1:].islower() or before[-1] in "nrt" for before in words.split(start)[:-1])


def _private_keys(text: str) -> Iterator[Found]:
    if "PRIVATE KEY" in text:
        yield from (("private key", *match.span(1)) for match in _matches(shapes.PRIVATE_KEY, text))


def _remote_passwords(text: str) -> Iterator[Found]:
    """A stock password, or one for a database on this machine, is how examples and test set-ups are written."""
    if len(text) > _SHORT_TEXT or any("@" in rest[:400].partition("\n")[0] for rest in text.split("://")[1:]):
        for match in _matches(shapes.URL_PASSWORD, text):
            password, host = match.groups()
            is_local = "." not in host or host.startswith(("127.", "0.0.0.0", "host.docker."))
            is_stock = len(password) < 6 or password.lower() in shapes.STOCK_PASSWORDS
            if not (is_local or is_stock or _is_reference(password)):
                yield ("password in a URL", *match.span(1))


def _random_values(text: str) -> Iterator[Found]:
    """A long random word given to a name such as `api_key`."""
    lower = text.encode("ascii", "replace").lower().decode()  # one character for each, so positions hold
    ends = [end for end in _NAME_ENDS if end in lower]
    if not ends or (len(text) < _SHORT_TEXT and not any(map(_is_random, _long_words(text)))):
        return
    words = text.encode("ascii", "replace").translate(_WORD_BYTES).replace(b".", b" ")
    verdicts: dict[bytes, bool] = {}
    for end in ends:
        link = " +" if end == "bearer" else r"""(?:\\?["']\]?)?(?:: ?str(?:ing)?)? *(?::=|=>|[:=]) *\\?["'`]?"""
        for match in _matches(rf"{end}{link}(?=[a-z_+/-]{{0,40}}\d)([\w+/-]{{20,}}=*)(?![\w+/(.-])", lower):
            name = words[max(0, match.start() - 40) : match.start() + len(end)].rpartition(b" ")[2]
            if name not in verdicts:  # a data file repeats one name many thousand times
                verdicts[name] = end == "bearer" or _marks_credential(name.decode())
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


def _named_values(text: str) -> Iterator[tuple[str, Match[str]]]:
    lower = text.lower()
    signs = [word for word in (*shapes.STRONG_WORDS, *shapes.LAST_WORDS) if word in lower]
    if not signs:
        return
    import re

    for pattern, is_possible in ((_NAME, "=" in text or ":" in text), (_FLAG, "--" in text or "aws_" in text)):
        for name in _matches(pattern, text) if is_possible else ():
            if _marks_credential(name[1]) and (value := re.compile(_VALUE).match(text, name.end())):
                yield name[1], value


def _words(name: str) -> list[str]:
    spaced = (f" {two}" if one.islower() and two.isupper() else two for one, two in zip(f" {name}", name))
    return "".join(letter if letter.isalnum() else " " for letter in "".join(spaced)).lower().split()


def _marks_credential(name: str) -> bool:
    words = _words(name)
    if words[-2:] == ["webhook", "url"]:
        return True
    if not words or words[-1] in shapes.DESCRIBING_WORDS or words in (["key"], ["pwd"], ["pass"], ["signature"]):
        return False
    if words[-1] in ("key", "token") and not shapes.OPEN_KINDS.isdisjoint(words[-2:-1]):
        return False
    return words[-1] in shapes.LAST_WORDS or any(word.endswith(shapes.STRONG_WORDS) for word in words)


def _is_named(name: str, value: str) -> bool:
    if not _marks_credential(name):
        return False
    scheme, _, rest = value.partition(" ")
    value = (rest if scheme.lower() in ("bearer", "basic", "token") else value).strip()
    is_switch = value.lower() in ("", "0", "1", "true", "false", "yes", "no", "on", "off", "none", "null")
    is_path = value.startswith(("~/", "./", "../")) or (value[:1] == "/" and ("." in value or value.islower()))
    return not (is_switch or is_path or _is_reference(value))


def _is_reference(value: str) -> bool:
    """A variable, a substitution or a template's slot, as opposed to the thing itself."""
    if value[:1] == "$" and value[1:2] not in "{(":
        name = value[1:].removeprefix("env:")
        return (name.isidentifier() and (name.isupper() or name.islower() or name.isalpha())) or len(name) == 1
    if value.startswith("${") and ":-" in value:
        return _is_reference(default := value.partition(":-")[2].removesuffix("}")) or not default
    is_slot = value[:1] + value[-1:] in ("{}", "<>", "%%", "``") and '"' not in value
    return is_slot or value.startswith(("${", "$(", "#{", "%(", "op://", "os.environ", "os.getenv", "process.env."))


def _is_placeholder(value: str) -> bool:
    lower = value.lower()
    return len(value) < 200 and "://" not in value and any(part in lower for part in shapes.PLACEHOLDER_PARTS)


def _is_likely(name: str, value: str) -> bool:
    if len(value) < 6 or " " in value or not is_credential(name, value):
        return False
    # `TOKEN_KEY = "auth_token"` only names a field.
    return not (all(map(str.isalpha, _words(value))) and (_marks_credential(value) or _words(name)[-1] == "key"))
