"""Credentials of no known shape, told by their context: a name, an option, a header or a command.

Every search here is linear in the text. A repetition is bounded, or its match is not searched
again.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from claude_hooks_runtime import credential_names as names
from claude_hooks_runtime import credential_shapes as shapes

Span = tuple[int, int]

_QUOTED = r"""(?P<quote>\\?["'`])(?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\\\n]))+)(?=(?P=quote))"""
# `${…}`, `$(…)` and `{{…}}` may hold spaces and quotes.
_SUBSTITUTION = r"\$\{[^{}\n]{0,200}\}|\$\([^()\n]{0,200}\)|\{\{[^{}\n]{0,200}\}\}"
_BARE = rf"""\\?["']?(?P<bare>(?:{_SUBSTITUTION}|[^\s"'&;\\])+)"""
_VALUE = rf"(?:{_QUOTED}|(?:(?:[Bb]earer|[Bb]asic|[Tt]oken) +)?{_BARE})"

# The ways to give a name a value. Each has signs, one of which a text must hold, and a pattern that
# ends before the value.
_ASSIGNMENTS = (
    (
        ("=", ":"),
        r"(?<![\w-])(?<!\$\{)(?P<name>[\w-]{2,80})"
        r"""(?P<link>(?:\\?["']\]?)?(?:: ?(?:str|string))?"""
        r"[ \t]*(?::=|=>|[:=](?![=:]|//))[ \t]*)",
    ),
    (
        ("--", "aws_"),
        r"(?<![\w-])(?P<name>--[\w-]{2,40}|aws_secret_access_key|aws_session_token)"
        r"(?P<link>[ \t]+(?:--arg[ =])?(?![-<>|])"
        r"""|\\?["'],\s*(?=\\?["'][^-"'\n]+["'](?!:)))""",
    ),
    (
        ("environ.get(", "getenv(", "ENV.fetch(", "process.env."),
        r"""(?:(?:environ\.get|getenv|ENV\.fetch)\(["']|process\.env\.)(?P<name>\w{2,80})"""
        r"""(?P<link>["'], *| *(?:\|\||\?\?) *)(?=["'])""",
    ),
)
_SHELL_DEFAULT = r"\$\{(?P<name>\w{2,80})(?P<link>:?[-=])(?P<quoted>[^${}\n]{1,200})\}"

_LATER_IN_COMMAND = r"[^\n|;]{0,200}?"
_CURL_OPTION = r"\bcurl\b[^\n|;]{0,500}? "
_OPEN_QUOTE = r"\\?[\"']?"  # if there is one
_WORD = r"([^\s\"'\\]+)"
_PIPED_WORD = r"[\"']?([^\s\"'|]+)[\"']? *\|"
_SECOND_ARGUMENT = r"\([^,()\n]{1,100}, *[\"']([^\"'\n]+)[\"']"
_NOT_PROSE_ABOUT_BEARERS = r"(?!(?:tokens?|auth|authentication|of|scheme)(?![^\s.,]))"
_WEBHOOK_HOSTS = r"(?:hooks\.(?:slack|zapier)\.com|\.webhook\.office\.com)"
_IN_URL = r"[^\s\"':]{0,200}?"
_WEBHOOK_ID = r"([^\s\"'\\:]{0,200}?[\w-]{16}[^\s\"'\\]*)"
# The sign that makes a pattern worth compiling, and the pattern, whose first group is the secret.
_IN_COMMANDS = (
    ("@", shapes.URL_PASSWORD),
    ("bearer", rf"(?i)\bbearer +{_NOT_PROSE_ABOUT_BEARERS}([^\s\"'\\,;]+)"),
    ("://", r"(?i)://[^\s/\"']{0,200}" + _WEBHOOK_HOSTS + "/" + _WORD),
    ("webhook", rf"(?i)://{_IN_URL}(?::\d+{_IN_URL})?/webhooks?/{_WEBHOOK_ID}"),
    ("api.telegram.org", r"api\.telegram\.org/bot([^\s/\"']+)"),
    ("://", r"://([A-Za-z0-9_-]{20,200})(?::[\w-]{0,20})?@"),
    ("?", r"(?i)[?&](?:key|sig|code|jwt)=([^\s&#\"'\\]+)"),
    ("curl", _CURL_OPTION + r"(?:-u ?|--user[ =])" + _OPEN_QUOTE + r"[^\s:]{0,100}:" + _WORD),
    ("mysql", rf"\bmysql\w*\b{_LATER_IN_COMMAND} -p{_OPEN_QUOTE}{_WORD}"),
    ("sshpass", rf"\bsshpass +-p *{_OPEN_QUOTE}{_WORD}"),
    (" login", rf"\b(?:docker|podman|az) login\b{_LATER_IN_COMMAND} -p +{_OPEN_QUOTE}{_WORD}"),
    ("sqlcmd", rf"\bsqlcmd\b{_LATER_IN_COMMAND} -P *{_OPEN_QUOTE}{_WORD}"),
    ("redis-cli", rf"\bredis-cli\b{_LATER_IN_COMMAND} -a +{_OPEN_QUOTE}{_WORD}"),
    (
        "--password-stdin",
        r"\b(?:echo|printf) +(?:-n +|'%s' +)?" + _PIPED_WORD + r"[^\n|;]{0,200}-stdin",
    ),
    ("_authtoken ", r"_authToken +[\"']?([^\s\"'=]+)"),
    ("password is", r"(?i)\bpassword is:? +[\"'`]?((?=[^\s\d]{0,40}\d)[^\s\"'`]{6,})"),
    ("cookie", r"(?i)\bcookie: *([^\n\"'=]{1,100}=[^\n\"']+)"),
    ("pwd=", r"(?i)(?:[;&?]|(?:-d|--data[\w-]{0,10}) \\?[\"']?)pwd=([^\s;&\"'\\]+)"),
    ("curl", _CURL_OPTION + r"(?:-b|--cookie) +" + _OPEN_QUOTE + r"[\w.-]{1,100}=([^\n\"'\\ ]+)"),
    ("sudo", r"\b(?:echo|printf) +(?:-n +)?" + _PIPED_WORD + r" *sudo +-\w{0,5}S"),
    ("login(", rf"\.login{_SECOND_ARGUMENT}"),
    ("auth", rf"(?:\bauth ?= ?|BasicAuth){_SECOND_ARGUMENT}"),
    ("sentry", r"://([0-9A-Za-z]{8,200})@[\w.-]{0,100}sentry"),
    # A key's body that is written a line at a time, or in comments.
    ("private key", r"(?<![A-Za-z0-9+/])([A-Za-z0-9+/]{60,}=*)"),
)

_HEADER = r"(?:^|,|\n|\\n) *(?P<name>[\w-]{1,80}) *[=:] *(?P<value>[^,\n\\]+)"
_PRINTED = (
    r"(?:\b(?:echo|printf|Write-Output) +(?:-[ne]+ +|\\?[\"']?%s(?:\\+n)?\\?[\"']? +)?|<<< *"
    r"|\b(?:print|console\.log|stdout\.write)\((?=\\?[\"']))"
    r"[\"'\\]*(?P<text>[^|;&>\n]*)(?P<stderr>>&2)?"
)
_EXPANSION = r"\$(?:[({]|[A-Z_]{2}|[a-z_]+\b)|`"
_DECLARATIONS = ("export", "local", "readonly", "declare")
_MAX_LOOK_BACK = 1000
# A name that has to do with credentials holds one of these.
_NAME_HINTS = (*shapes.STRONG_WORDS, *shapes.LAST_WORDS, "headers", "honeycomb")


class NamedValue:
    """A value in a text, with the name that it is given to."""

    def __init__(self, assignment: re.Match[str], value: re.Match[str]) -> None:
        self.name: str = assignment["name"]
        self.link: str = assignment["link"]
        self.is_quoted = value["quoted"] is not None
        group = "quoted" if self.is_quoted else "bare"
        self.text: str = value[group]
        self.start, self.end = value.span(group)
        self._assignment = assignment

    @property
    def _line_before(self) -> str:
        start = self._assignment.start()
        before = self._assignment.string[max(0, start - _MAX_LOOK_BACK) : start]
        return before.rpartition("\n")[2]

    @property
    def starts_statement(self) -> bool:
        if self.text.endswith((",", ")")):  # an argument on a line of its own
            return False
        return self._line_before.strip() in ("", *_DECLARATIONS)

    @property
    def is_credential(self) -> bool:
        # As in "PASS: all is well", or the usage line "KEY=VALUE".
        is_prose = self.link.startswith(":") or self.text.lower().rstrip(",.)]`") == "value"
        if is_prose and names.is_short_name(self.name):
            return False
        # Two of the built-in guards have an option of this name, for a pattern of files.
        if self.name == "--secret" and re.search(r"protect-files|safe-git-add", self._line_before):
            return False
        text = self.text
        if not self.is_quoted:  # in JSON, this can be `true,` or the start of an object
            text = text.rstrip(",{}[]")
        return names.is_literal(text) and names.holds_credential(self.name, self.text)


def spans(text: str) -> Iterator[Span]:
    yield from spans_in_commands(text)
    for value in named_values(text):
        if value.is_credential:
            yield value.start, value.end
        else:
            for start, end in spans_in_value(value.name, value.text):
                yield value.start + start, value.start + end


def spans_in_commands(text: str) -> Iterator[Span]:
    lower = text.lower()
    for sign, pattern in _IN_COMMANDS:
        if sign in lower:
            for match in re.finditer(pattern, text, re.ASCII):
                if not names.is_reference(match[1]):
                    yield match.span(1)


def spans_in_value(name: str, value: str) -> Iterator[Span]:
    """For a setting that holds credentials among other things."""
    if names.is_header_list(name):
        for header in re.finditer(_HEADER, value):
            if is_secret_header(header["name"], header["value"]):
                yield header.span("value")
    elif names.is_helper(name):
        yield from _printed_texts(value)


def is_secret_header(name: str, value: str) -> bool:
    """Each service has its own name for the header with its key, so the value counts too."""
    if not names.is_literal(value):
        return False
    if names.marks_credential(name):
        return True
    words = names.words_of(name)
    if not words or words[-1] in shapes.DESCRIBING_WORDS or words[-1] in shapes.PLAIN_HEADER_WORDS:
        return False
    return any(map(_looks_issued, re.findall(r"[A-Za-z0-9]{8,}", value)))


def _looks_issued(word: str) -> bool:
    if word.isdigit():
        return False
    return len(word) >= 20 or not word.isalpha()


def _printed_texts(command: str) -> Iterator[Span]:
    """What a credential helper prints, where the command spells it out."""
    for printed in re.finditer(_PRINTED, command):
        text = printed["text"].rstrip("\"'\\) ")
        is_computed = re.search(_EXPANSION, text)
        if text and not is_computed and not printed["stderr"]:
            yield printed.start("text"), printed.start("text") + len(text)
    # The key itself, pasted in place of a command.
    if command.isalnum() and _looks_issued(command):
        yield 0, len(command)


def named_values(text: str) -> Iterator[NamedValue]:
    """The values of the names that have to do with credentials."""
    lower = text.lower()
    if not any(word in lower for word in _NAME_HINTS):
        return
    for signs, pattern in _ASSIGNMENTS:
        if any(sign in text for sign in signs):
            yield from _assigned_values(pattern, text)
    if "${" in text:
        for default in re.finditer(_SHELL_DEFAULT, text, re.ASCII):
            if concerns_credentials(default["name"]):
                yield NamedValue(default, default)


def _assigned_values(pattern: str, text: str) -> Iterator[NamedValue]:
    # A value can hold a further one, as in TOKEN=$(login password=x). Going deeper than that would
    # be quadratic.
    outer_end = inner_end = 0
    for assignment in re.finditer(pattern, text, re.ASCII):
        if assignment.end() < inner_end or not concerns_credentials(assignment["name"]):
            continue
        value = re.compile(_VALUE).match(text, assignment.end())
        if not value:
            continue
        if assignment.end() < outer_end:
            inner_end = value.end()
        else:
            outer_end = value.end()
        yield NamedValue(assignment, value)


@lru_cache(1024)
def concerns_credentials(name: str) -> bool:
    tests = (names.marks_credential, names.is_short_name, names.is_header_list, names.is_helper)
    return any(test(name) for test in tests)
