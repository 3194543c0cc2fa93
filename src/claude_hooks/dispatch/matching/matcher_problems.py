"""Matchers that cannot do what their author meant, and what to write instead."""

import re
from collections.abc import Iterator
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
    "misspelt",
    "former-tool",
    "impossible-name",
]
_LONG_TOOL_NAME = "mcp__plugin_review_github__create_pull_request_review_comment"
"""A regex can be quick on the built-in names, and still hang on a name like this one."""
_TOKEN = r"\\.|\[(?:\\.|[^\]\\])*\]|\{\d[\d,]*\}|."
"""An escape, a character class, a count of repeats, or any other character."""
_PERMISSION_RULE = r"(?:^|[|,])\s*(\w+)(?:\((.*?)\)|:.*?)(?=\s*(?:$|[|,]\s*\w+[(:]))"
"""`Tool(pattern)` or `Tool:pattern`, alone or in a list."""
_FILE_PATTERN = r"(\*|\\)\.[\w{(]|\*/|/\*"
"""A suffix as in `*.py`, or a star beside a slash."""
_FOREIGN_SYNTAX = r"\(\?[aiLmsux]+\)|\(\?P[<=]|\(\?[#>]|\\[AZz]|\[:\w+:\]|\\p\{|\{,\d+\}|[*+?]\+"
"""What Python, PCRE or POSIX have, and a JavaScript regex without flags lacks."""
_ONLY_NAMES = r"[\w^$()|]+(\.\*)?"
"""A regex that does no more than list, group and anchor names."""
_PUNCTUATION = r"\\[^\w-]|[^\w.^$*+?)-]"
"""A token that stands for one character which no name holds."""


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
            reason = "the matcher is a list without a name in it"
            return MatcherProblem("impossible-name", reason, suggestion="*")
        problems = dead_names(event, matcher)
        return problems[0] if len(problems) == len(names(matcher)) else None
    if kind == "regex":
        return _why_regex_never_fires(event, matcher)
    return _wrong_syntax(event, matcher) or _invalid_regex(event, matcher)


def _why_regex_never_fires(event: Event, matcher: str) -> MatcherProblem | None:
    values = list(_known_values(event))
    if event.is_tool_event:
        values.append(_LONG_TOOL_NAME)
    for value in values:
        is_match = regexes.search(matcher, value)
        if is_match is None:
            return MatcherProblem("slow-regex", f'the regex backtracks for too long on "{value}"')
        if is_match and not _hangs_on_long_name(event, matcher):
            return None
    return _wrong_syntax(event, matcher) or _dead_regex(event, matcher)


def _hangs_on_long_name(event: Event, matcher: str) -> bool:
    return event.is_tool_event and regexes.search(matcher, _LONG_TOOL_NAME) is None


def dead_names(event: Event, matcher: str | None) -> list[MatcherProblem]:
    """A problem for each item of a plain list that matches nothing.

    Each suggestion is the whole list, with all of its items fixed.
    """
    if not matcher or classify(event, matcher) != "list":
        return []
    problems = []
    fixed_names = []
    for name in names(matcher):
        problem = _dead_name(event, name)
        if problem:
            problems.append(problem)
            fixed_names.append(problem.suggestion or name)
        else:
            fixed_names.append(name)
    fixed_matcher = _matcher_for(event, fixed_names)
    for index, problem in enumerate(problems):
        if problem.suggestion:
            problems[index] = problem._replace(suggestion=fixed_matcher)
    return problems


def _matcher_for(event: Event, items: list[str]) -> str:
    matcher = _alternatives(items)
    if len(set(items)) > 1 and classify(event, matcher) == "regex":
        return f"^({matcher})$"
    return matcher


def _alternatives(items: list[str]) -> str:
    return "|".join(dict.fromkeys(items))


def _known_values(event: Event) -> tuple[str, ...]:
    return event.values or (*tools.TOOLS, *tools.ALIASES)


def _is_closed(event: Event) -> bool:
    """Whether the subject has only the known values."""
    return bool(event.values) and not event.open_values


def _unknown_value(event: Event, text: str) -> MatcherProblem:
    values = ", ".join(event.values)
    reason = f'the {event.subject} of {event.name} is never "{text}"; it is one of {values}'
    return MatcherProblem("unknown-value", reason, misspelt_from(text, event.values))


def _dead_name(event: Event, name: str) -> MatcherProblem | None:
    if not (event.is_tool_event or _is_closed(event) or event.name == "Notification"):
        return None  # Users name their own agents, commands, servers and files.
    known = _known_values(event)
    if name in known:
        return None
    for value in known:
        if value.lower() == name.lower():
            reason = f'matchers are case-sensitive, and "{name}" is not "{value}"'
            return MatcherProblem("wrong-case", reason, value)
    if " " in name:
        return _name_with_spaces(name, known)
    if _is_closed(event):
        return _unknown_value(event, name)
    if event.is_tool_event:
        return _dead_tool_name(event, name)
    return _misspelt_name(event, name)


def _name_with_spaces(name: str, known: tuple[str, ...]) -> MatcherProblem:
    reason = f'"{name}" is read as one name: only "|" and "," separate names'
    if all(word in known for word in name.split()):
        return MatcherProblem("impossible-name", reason, "|".join(name.split()))
    return MatcherProblem("impossible-name", reason, misspelt_from(name, known))


def _dead_tool_name(event: Event, name: str) -> MatcherProblem | None:
    if name in tools.FORMER_TOOLS:
        reason = f"Claude Code no longer has a {name} tool"
        return MatcherProblem("former-tool", reason, tools.FORMER_TOOLS[name])
    if name != "mcp" and not name.startswith("mcp__"):
        return _misspelt_name(event, name)
    if "__" in name.removeprefix("mcp__").rstrip("_"):
        return None  # It names both a server and a tool.
    reason = f'"{name}" is compared exactly, and MCP tools are named mcp__<server>__<tool>'
    return MatcherProblem("bare-mcp-server", reason, f"{name.rstrip('_')}__.*")


def _misspelt_name(event: Event, name: str) -> MatcherProblem | None:
    spelling = misspelt_from(name, _known_values(event))
    if not spelling:
        return None
    reason = f'"{name}" is no known {event.subject}, but is close to "{spelling}"'
    return MatcherProblem("misspelt", reason, spelling)


def _wrong_syntax(event: Event, matcher: str) -> MatcherProblem | None:
    """A matcher that is written as a permission rule, a file pattern or another kind of regex."""
    if event.is_tool_event:
        problem = _permission_rule(matcher) or _file_pattern(matcher)
        if problem:
            return problem
    return _foreign_regex(event, matcher)


def _permission_rule(matcher: str) -> MatcherProblem | None:
    rules = re.findall(_PERMISSION_RULE, matcher)
    if not rules:
        return None
    first_tool, first_pattern = rules[0]
    named_tools = [tool for tool, _ in rules]
    if not all(map(tools.is_known, named_tools)) or not matcher.lstrip().startswith(first_tool):
        return None
    reason = (
        "a matcher sees only the tool's name; "
        'a rule such as Bash(git *) belongs in the handler\'s "if"'
    )
    problem = MatcherProblem("permission-syntax", reason, _alternatives(named_tools))
    if len(rules) == 1 and first_pattern:
        return problem._replace(condition=matcher.strip())
    return problem


def _file_pattern(matcher: str) -> MatcherProblem | None:
    if not all(re.search(_FILE_PATTERN, branch) for branch in branches(matcher)):
        return None
    reason = "a matcher sees the tool's name, never a file's path; filter paths with \"if\""
    return MatcherProblem("glob", reason)


def _foreign_regex(event: Event, matcher: str) -> MatcherProblem | None:
    match = re.search(_FOREIGN_SYNTAX, matcher)
    if not match:
        return None
    syntax = match[0]
    is_valid = classify(event, matcher) == "regex"
    if is_valid and not all(syntax in branch for branch in branches(matcher)):
        return None  # Another branch may still match.
    fixed = matcher.replace("\\A", "^").replace("(?P<", "(?<")
    fixed = re.sub(r"\\[Zz]", "$", fixed)
    fixed = re.sub(r"^\(\?i\)(.*)", r"(?i:\1)", fixed)
    reason = (
        "matchers are JavaScript regexes without flags, "
        f'where "{syntax}" does not have its usual meaning'
    )
    return MatcherProblem("foreign-regex", reason, _if_it_works(event, fixed))


def _invalid_regex(event: Event, matcher: str) -> MatcherProblem:
    reason = f"the matcher is not a valid JavaScript regex ({regexes.syntax_error(matcher)})"
    fixed = re.sub(r"(?<![.*])\*+", ".*", matcher)
    if fixed != matcher and not regexes.syntax_error(fixed):
        reason += '; it is not a glob, so "anything" is written ".*"'
        return MatcherProblem("glob", reason, _if_it_works(event, fixed))
    return MatcherProblem("invalid-regex", reason)


def _dead_regex(event: Event, matcher: str) -> MatcherProblem | None:
    """A valid regex that matches none of the known values."""
    punctuation = [_required_punctuation(branch) for branch in branches(matcher)]
    if all(punctuation) and "," in punctuation:
        reason = (
            "this matcher is read as a regex, where a comma is only a comma; "
            'separate names with "|"'
        )
        return MatcherProblem("comma-in-regex", reason, re.sub(r"\s*,\s*", "|", matcher.strip()))
    if not (event.is_tool_event or _is_closed(event)):
        return None
    if problem := _wrong_case_in_regex(event, matcher):
        return problem
    if all(punctuation):
        reason = f"the regex asks for {punctuation[0]!r}, which no {event.subject} holds"
        return MatcherProblem("impossible-name", reason, _known_values_in(event, matcher))
    if _is_closed(event):
        return _unknown_value(event, matcher)
    return None


def _wrong_case_in_regex(event: Event, matcher: str) -> MatcherProblem | None:
    if not re.fullmatch(_ONLY_NAMES, matcher):
        return None
    by_lower_case = {value.lower(): value for value in _known_values(event)}
    if not all(word.lower() in by_lower_case for word in re.findall(r"\w+", matcher)):
        return None
    fixed = re.sub(r"\w+", lambda word: by_lower_case[word[0].lower()], matcher)
    if fixed == matcher:
        return None
    return MatcherProblem("wrong-case", "matchers are case-sensitive", _if_it_works(event, fixed))


def _known_values_in(event: Event, matcher: str) -> str | None:
    """A plain list of the known values that the matcher mentions."""
    known = _known_values(event)
    mentioned = [word for word in re.findall(r"\w+", matcher) if word in known]
    return _alternatives(mentioned) or None


def _if_it_works(event: Event, matcher: str) -> str | None:
    if any(matches(event, matcher, value) for value in _known_values(event)):
        return matcher
    if "mcp__" in matcher and not regexes.syntax_error(matcher):
        return matcher
    return None


def _tokens(pattern: str) -> Iterator[tuple[str, bool]]:
    """Each token, and whether it stands outside every group."""
    depth = 0
    for token in re.findall(_TOKEN, pattern, re.DOTALL):
        if token == "(":
            depth += 1
        elif token == ")":
            depth -= 1
        yield token, depth == 0


def branches(pattern: str) -> list[str]:
    """The parts between the `|` that stand outside every group."""
    marked = ["\0" if is_outer and token == "|" else token for token, is_outer in _tokens(pattern)]
    return "".join(marked).split("\0")


def _required_punctuation(branch: str) -> str | None:
    """A character that the branch requires, though names hold only letters, digits, `_` and `-`."""
    tokens = [token if is_outer else "." for token, is_outer in _tokens(branch)]
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        may_be_absent = following.startswith(("*", "?", "{"))
        if re.fullmatch(_PUNCTUATION, token) and not may_be_absent:
            return token[-1]
    return None
