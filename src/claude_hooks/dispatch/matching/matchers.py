"""How the client reads a group's matcher."""

import re
from typing import Literal

from claude_hooks.dispatch.matching import regexes
from claude_hooks.spec import tools
from claude_hooks.spec.event import Event

Kind = Literal["everything", "ignored", "list", "regex", "invalid"]
_LIST = r"[A-Za-z0-9_|]+"
_LIST_WITH_COMMAS = r"[A-Za-z0-9_|, -]+"


def classify(event: Event, matcher: str | None) -> Kind:
    if not matcher or matcher == "*":
        return "everything"
    if event.subject is None:
        return "ignored"
    plain_list = _LIST_WITH_COMMAS if event.comma_lists else _LIST
    if re.fullmatch(plain_list, matcher):
        return "list"
    if regexes.syntax_error(matcher):
        return "invalid"
    return "regex"


def names(matcher: str) -> list[str]:
    """The items of a plain list."""
    items = [item.strip() for item in re.split(r"[|,]", matcher)]
    return [item for item in items if item]


def matches(event: Event, matcher: str | None, subject: str) -> bool | None:
    """None where a regex backtracks for too long to tell."""
    kind = classify(event, matcher)
    if not matcher or kind in ("everything", "ignored"):
        return True
    spellings: tuple[str, ...] = (subject,)
    if event.is_tool_event:
        spellings = tools.names_of(tools.canonical(subject))
    if kind == "list":
        return any(name in spellings for name in names(matcher))
    if kind == "regex":
        for spelling in spellings:
            is_match = regexes.search(matcher, spelling)
            if is_match is not False:
                return is_match
    return False
