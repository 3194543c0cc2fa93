"""How the client reads a group's matcher."""

import re
from typing import Literal

from claude_hooks.dispatch.matching import regexes
from claude_hooks.spec import tools
from claude_hooks.spec.event import Event

Kind = Literal["everything", "ignored", "list", "regex", "invalid"]


def classify(event: Event, matcher: str | None) -> Kind:
    if not matcher or matcher == "*":
        return "everything"
    if event.subject is None:
        return "ignored"
    if re.fullmatch(r"[A-Za-z0-9_|, -]+" if event.comma_lists else r"[A-Za-z0-9_|]+", matcher):
        return "list"
    return "invalid" if regexes.syntax_error(matcher) else "regex"


def names(matcher: str) -> list[str]:
    """The items of a plain list."""
    return [name for item in re.split(r"[|,]", matcher) if (name := item.strip())]


def matches(event: Event, matcher: str | None, subject: str) -> bool | None:
    """None where a regex backtracks for too long to tell."""
    kind = classify(event, matcher)
    if not matcher or kind in ("everything", "ignored"):
        return True
    spellings = tools.names_of(tools.canonical(subject)) if event.is_tool_event else (subject,)
    if kind == "list":
        return any(name in spellings for name in names(matcher))
    if kind == "regex":
        for spelling in spellings:
            if (found := regexes.search(matcher, spelling)) is not False:
                return found
    return False
