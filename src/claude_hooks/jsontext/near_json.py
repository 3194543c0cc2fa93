"""What people write that is not JSON: naming the cause, and reading on regardless."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple

from claude_hooks.jsontext.document import STRING, Document, InvalidJson

_COMMENT = r"//[^\r\n]*+|#[^\r\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
_UNCLOSED_STRING = r'"[^\n]*'
_TRAILING_COMMA = rf",(?=(?:\s|(?>{_COMMENT}))*+[\]}}])"
# Strings are matched too, so that nothing is found inside one.
_TOKEN = rf"{STRING}|{_UNCLOSED_STRING}|(?P<comment>{_COMMENT})|(?P<comma>{_TRAILING_COMMA})"
_MAX_PROBLEMS = 20_000
_EXTRA_DATA = "Extra data"
# The messages of the `json` module, in plainer words.
_CAUSES = {
    _EXTRA_DATA: "there is more text after the end of the JSON value",
    "Expecting ',' delimiter": "a comma or a closing bracket is missing here",
    "Expecting ':' delimiter": "a colon is missing after the key",
    "Expecting property name enclosed in double quotes": (
        "a key in double quotes is expected here"
    ),
    "Expecting value": "a value is expected here",
    "Invalid control character at": (
        "a string holds a raw line break or tab, or lacks its closing quote"
    ),
    "Unterminated string starting at": "this string is never closed",
    "Invalid \\escape": "a backslash in a string must be doubled",
}


class JsonProblem(NamedTuple):
    kind: Literal["comment", "trailing-comma", "syntax"]
    start: int
    end: int
    cause: str


def find_problems(text: str) -> tuple[list[JsonProblem], Document | None]:
    """Every comment and trailing comma, and the first other error.

    The document is what the author meant, with every offset unchanged. It is None where that
    cannot be told.
    """
    problems = list(islice(_comments_and_commas(text), _MAX_PROBLEMS + 1))
    if len(problems) > _MAX_PROBLEMS:
        cause = f"{problems[0].cause}, and the file has thousands more"
        return [problems[0]._replace(kind="syntax", cause=cause)], None
    cleaned = _blanked(text, problems)
    try:
        return problems, Document(cleaned)
    except InvalidJson as error:
        cause = _cause(cleaned, error)
        problems.append(JsonProblem("syntax", error.offset, error.offset + 1, cause))
        if str(error) != _EXTRA_DATA:
            return problems, None
        _, document = find_problems(cleaned[: error.offset])
        return problems, document


def _comments_and_commas(text: str) -> Iterator[JsonProblem]:
    for token in re.finditer(_TOKEN, text):
        if token["comment"]:
            yield JsonProblem("comment", token.start(), token.end(), "JSON has no comments")
        elif token["comma"]:
            cause = "JSON allows no comma before a closing bracket"
            yield JsonProblem("trailing-comma", token.start(), token.end(), cause)


def _blanked(text: str, problems: list[JsonProblem]) -> str:
    """The text with spaces in place of each problem. Line breaks stay."""
    pieces = []
    copied = 0
    for problem in problems:
        spaces = re.sub(r"[^\r\n]", " ", text[problem.start : problem.end])
        pieces += [text[copied : problem.start], spaces]
        copied = problem.end
    return "".join(pieces) + text[copied:]


def _cause(text: str, error: InvalidJson) -> str:
    rest = text[error.offset :]
    if "\0" in rest[:2]:
        return "the file holds NUL bytes, as UTF-16 without a byte order mark and UTF-32 do"
    if not rest.strip():
        return "the file ends before every bracket is closed"
    if rest.startswith(("'", "\u201c", "\u201d", "\u2018")):
        return "JSON strings need straight double quotes"
    if rest.startswith("<<<<<<<"):
        return "the file holds an unresolved merge conflict"
    if not rest[0].isascii() and not rest[0].isprintable():
        return f"the invisible character U+{ord(rest[0]):04X} is not JSON white space"
    return _CAUSES.get(str(error), str(error))
