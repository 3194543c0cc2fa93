"""What people write that is not JSON: naming the cause, and reading on regardless."""

import re
from typing import Literal, NamedTuple

from claude_hooks.jsontext.document import STRING, Document, InvalidJson

_COMMENT = r"//[^\r\n]*+|#[^\r\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
_STRING_COMMENT_OR_COMMA = rf'{STRING}|"[^\n]*|(?P<comment>{_COMMENT})|(?P<comma>,)(?=(?:\s|(?>{_COMMENT}))*+[\]}}])'
_MOST_PROBLEMS = 20_000
_CAUSES = {
    "Extra data": "there is more text after the end of the JSON value",
    "Expecting ',' delimiter": "a comma or a closing bracket is missing here",
    "Expecting ':' delimiter": "a colon is missing after the key",
    "Expecting property name enclosed in double quotes": "a key in double quotes is expected here",
    "Expecting value": "a value is expected here",
    "Invalid control character at": "a string holds a raw line break or tab, or lacks its closing quote",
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

    The document is what the author meant, with every offset unchanged; None where that cannot be told.
    """
    problems = []

    def blank(found: re.Match[str]) -> str:
        if found["comment"]:
            problems.append(JsonProblem("comment", *found.span(), "JSON has no comments"))
        elif found["comma"]:
            problems.append(
                JsonProblem("trailing-comma", *found.span(), "JSON allows no comma before a closing bracket")
            )
        if len(problems) > _MOST_PROBLEMS:
            raise OverflowError
        return re.sub(r"[^\r\n]", " ", found[0]) if found.lastgroup else found[0]

    try:
        meant = re.sub(_STRING_COMMENT_OR_COMMA, blank, text)
    except OverflowError:
        return [
            problems[0]._replace(kind="syntax", cause=f"{problems[0].cause}, and the file has thousands more")
        ], None
    try:
        return problems, Document(meant)
    except InvalidJson as error:
        problems.append(JsonProblem("syntax", error.offset, error.offset + 1, _cause(meant, error)))
        if str(error) != "Extra data":
            return problems, None
        return problems, find_problems(meant[: error.offset])[1]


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
