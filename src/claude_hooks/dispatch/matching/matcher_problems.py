"""Matchers that cannot do what their author meant, and what to write instead."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from claude_hooks.dispatch.matching import regexes
from claude_hooks.dispatch.matching.matchers import classify, matches, names
from claude_hooks.spec import tools
from claude_hooks.spec.event import Event
from claude_hooks.wording import misspelt_from

Kind = Literal[
    "wrong-case",
    "permission-syntax",
    "glob",
    "invalid-regex",
    "foreign-regex",
    "slow-regex",
    "comma-in-regex",
    "bare-mcp-server",
    "unknown-value",
    "near-miss",
    "former-tool",
    "impossible-name",
]
_LONG_NAME = "mcp__plugin_review_github__create_pull_request_review_comment"
_TOKEN = r"\\.|\[(?:\\.|[^\]\\])*\]|\{\d[\d,]*\}|."


class MatcherProblem(NamedTuple):
    kind: Kind
    reason: str
    suggestion: str | None = None
    """A whole matcher to use instead."""
    condition: str | None = None
    """An `if` rule that carries the rest of the meaning."""


def why_never_fires(event: Event, matcher: str | None) -> MatcherProblem | None:
    """Why no call can match. None if one might: an unknown tool name alone proves nothing."""
    kind = classify(event, matcher)
    if not matcher or kind in ("everything", "ignored"):
        return None
    if kind == "list":
        if not names(matcher):
            return MatcherProblem("impossible-name", "the matcher is a list without a name in it", "*")
        problems = dead_names(event, matcher)
        return problems[0] if len(problems) == len(names(matcher)) else None
    if kind == "invalid":
        return _misplaced_filter(event, matcher) or _foreign_syntax(event, matcher) or _invalid(event, matcher)
    for value in (*_known_values(event), *([_LONG_NAME] if event.is_tool_event else [])):
        found = regexes.search(matcher, value)
        if found is None:
            return MatcherProblem("slow-regex", f'the regex backtracks for too long on "{value}"')
        if found and not (event.is_tool_event and regexes.search(matcher, _LONG_NAME) is None):
            return None
    return _misplaced_filter(event, matcher) or _foreign_syntax(event, matcher) or _dead_regex(event, matcher)


def dead_names(event: Event, matcher: str | None) -> list[MatcherProblem]:
    """A problem for each item of a plain list that matches nothing. Each suggests the whole list, repaired."""
    if not matcher or classify(event, matcher) != "list":
        return []
    items = [(name, _dead_name(event, name)) for name in names(matcher)]
    problems = [problem for _, problem in items if problem]
    repaired = list(dict.fromkeys(problem.suggestion or name if problem else name for name, problem in items))
    suggestion = "|".join(repaired)
    if len(repaired) > 1 and classify(event, suggestion) == "regex":
        suggestion = f"^({suggestion})$"
    return [problem._replace(suggestion=problem.suggestion and suggestion) for problem in problems]


def _known_values(event: Event) -> tuple[str, ...]:
    return event.values or (*tools.TOOLS, *tools.ALIASES)


def _is_closed(event: Event) -> bool:
    return bool(event.values) and not event.open_values


def _unknown_value(event: Event, text: str) -> MatcherProblem:
    reason = f'the {event.subject} of {event.name} is never "{text}"; it is one of {", ".join(event.values)}'
    return MatcherProblem("unknown-value", reason, misspelt_from(text, event.values))


def _dead_name(event: Event, name: str) -> MatcherProblem | None:
    known = _known_values(event)
    if name in known or not (event.is_tool_event or _is_closed(event) or event.name == "Notification"):
        return None  # Users name their own agents, commands, servers and files.
    if right := next((value for value in known if value.lower() == name.lower()), None):
        return MatcherProblem("wrong-case", f'matchers are case-sensitive, and "{name}" is not "{right}"', right)
    if " " in name:
        repaired = "|".join(name.split()) if all(word in known for word in name.split()) else misspelt_from(name, known)
        return MatcherProblem(
            "impossible-name", f'"{name}" is read as one name: only "|" and "," separate names', repaired
        )
    if _is_closed(event):
        return _unknown_value(event, name)
    if event.is_tool_event and name in tools.FORMER_TOOLS:
        return MatcherProblem("former-tool", f"Claude Code no longer has a {name} tool", tools.FORMER_TOOLS[name])
    if event.is_tool_event and (name == "mcp" or name.startswith("mcp__")):
        if "__" in name[5:].rstrip("_"):
            return None
        reason = f'"{name}" is compared exactly, and MCP tools are named mcp__<server>__<tool>'
        return MatcherProblem("bare-mcp-server", reason, f"{name.rstrip('_')}__.*")
    if right := misspelt_from(name, known):
        return MatcherProblem("near-miss", f'"{name}" is no known {event.subject}, but is close to "{right}"', right)
    return None


def _misplaced_filter(event: Event, matcher: str) -> MatcherProblem | None:
    """A permission rule or a file pattern, where only the tool's name is compared."""
    if not event.is_tool_event:
        return None
    rules = re.findall(r"(?:^|[|,])\s*(\w+)(?:\((.*?)\)|:(.*?))(?=\s*(?:$|[|,]\s*\w+[(:]))", matcher)
    if rules and all(tools.is_known(tool) for tool, _, _ in rules) and matcher.lstrip().startswith(rules[0][0]):
        reason = "a matcher sees only the tool's name; a rule such as Bash(git *) belongs in the handler's \"if\""
        condition = matcher.strip() if len(rules) == 1 and rules[0][1] else None
        return MatcherProblem(
            "permission-syntax", reason, "|".join(dict.fromkeys(rule[0] for rule in rules)), condition
        )
    is_file_pattern = r"(\*|\\)\.[\w{(]|\*/|/\*"
    if all(re.search(is_file_pattern, branch) for branch in branches(matcher)):
        return MatcherProblem("glob", "a matcher sees the tool's name, never a file's path; filter paths with \"if\"")
    return None


def _foreign_syntax(event: Event, matcher: str) -> MatcherProblem | None:
    found = re.search(r"\(\?[aiLmsux]+\)|\(\?P[<=]|\(\?[#>]|\\[AZz]|\[:\w+:\]|\\p\{|\{,\d+\}|[*+?]\+", matcher)
    if not found or (classify(event, matcher) == "regex" and not all(found[0] in b for b in branches(matcher))):
        return None
    repaired = re.sub(r"\\[Zz]", "$", matcher.replace("\\A", "^").replace("(?P<", "(?<"))
    repaired = re.sub(r"^\(\?i\)(.*)", r"(?i:\1)", repaired)
    reason = f'matchers are JavaScript regexes without flags, where "{found[0]}" does not have its usual meaning'
    return MatcherProblem("foreign-regex", reason, _if_it_works(event, repaired))


def _invalid(event: Event, matcher: str) -> MatcherProblem:
    reason = f"the matcher is not a valid JavaScript regex ({regexes.syntax_error(matcher)})"
    starred = re.sub(r"(?<![.*])\*+", ".*", matcher)
    if starred != matcher and not regexes.syntax_error(starred):
        return MatcherProblem(
            "glob", f'{reason}; it is not a glob, so "anything" is written ".*"', _if_it_works(event, starred)
        )
    return MatcherProblem("invalid-regex", reason)


def _dead_regex(event: Event, matcher: str) -> MatcherProblem | None:
    """A valid regex that matches none of the known values."""
    strays = [_stray_character(branch) for branch in branches(matcher)]
    if all(strays) and "," in strays:
        reason = 'this matcher is read as a regex, where a comma is only a comma; separate names with "|"'
        return MatcherProblem("comma-in-regex", reason, re.sub(r"\s*,\s*", "|", matcher.strip()))
    if not (event.is_tool_event or _is_closed(event)):
        return None
    cases = {value.lower(): value for value in _known_values(event)}
    words = re.findall(r"\w+", matcher)
    if re.fullmatch(r"[\w^$()|]+(\.\*)?", matcher) and words and all(word.lower() in cases for word in words):
        recased = re.sub(r"\w+", lambda word: cases[word[0].lower()], matcher)
        if recased != matcher:
            return MatcherProblem("wrong-case", "matchers are case-sensitive", _if_it_works(event, recased))
    if all(strays):
        reason = f"the regex asks for {strays[0]!r}, which no {event.subject} holds"
        meant = "|".join(dict.fromkeys(word for word in words if word in cases.values()))
        return MatcherProblem("impossible-name", reason, meant or None)
    return _unknown_value(event, matcher) if _is_closed(event) else None


def _if_it_works(event: Event, matcher: str) -> str | None:
    works = any(matches(event, matcher, value) for value in _known_values(event))
    return matcher if works or ("mcp__" in matcher and not regexes.syntax_error(matcher)) else None


def _outer_tokens(pattern: str) -> Iterable[tuple[str, bool]]:
    """Each token, and whether it stands outside every group."""
    depth = 0
    for token in re.findall(_TOKEN, pattern, re.DOTALL):
        depth += (token == "(") - (token == ")")
        yield token, depth == 0


def branches(pattern: str) -> list[str]:
    return "".join("\0" if token == "|" and outer else token for token, outer in _outer_tokens(pattern)).split("\0")


def _stray_character(branch: str) -> str | None:
    """A character that the branch requires, though names are made of letters, digits, `_` and `-`."""
    tokens = [token if outer else "." for token, outer in _outer_tokens(branch)]
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        if re.fullmatch(r"\\[^\w-]|[^\w.^$*+?)-]", token) and not following.startswith(("*", "?", "{")):
            return token[-1]
    return None
