"""Finding the matchers that match nothing in whole or in part, and sorting them by their rules."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from claude_hooks.dispatch.matching import matchers
from claude_hooks.dispatch.matching.matcher_problems import (
    MatcherProblem,
    branches,
    dead_names,
    why_never_fires,
)
from claude_hooks.doctor.analysis import hooks
from claude_hooks.doctor.problem import Fix, Location, Problem, at
from claude_hooks.doctor.rules.hooks.wrong_names import wrong_name, wrong_server
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import JsonPath
from claude_hooks.jsontext.edits import Edit, Put
from claude_hooks.settings.mcp_servers import project_servers
from claude_hooks.settings.source import Hook
from claude_hooks.spec.event import Event

Category = Literal[
    "wrong-case", "permission-syntax", "bare-mcp-server", "dead", "wrong-name", "former-tool"
]
"""Each is reported by one rule."""
_REGEX_SYNTAX = r"\.[*+]|[|\\^$]"


class _Diagnosis(NamedTuple):
    cause: MatcherProblem
    is_dead: bool
    """Otherwise another part of the matcher works."""


def matcher_path(hook: Hook) -> JsonPath:
    return (*hook.group_path, "matcher")


def at_matcher(hook: Hook) -> Location:
    return at(hook.source, matcher_path(hook))


def is_also_registered_for(snapshot: Snapshot, hook: Hook, name: str | None) -> bool:
    """Whether a hook with the same event and action has this name in its matcher."""
    return (hook.event, hook.action, name) in snapshot.derived(_registrations)


def _registrations(snapshot: Snapshot) -> set[tuple[str, str, str]]:
    registrations = set()
    for hook in snapshot.hooks:
        for name in matchers.names(str(hook.matcher)):
            registrations.add((hook.event, hook.action, name))
    return registrations


def broken_matchers(snapshot: Snapshot, category: Category) -> Iterator[Problem]:
    """The problems of this category. A matcher has at most one problem."""
    for hook, diagnosis in snapshot.derived(_diagnose_all).get(category, ()):
        yield _problem(hook, diagnosis)


def _diagnose_all(snapshot: Snapshot) -> dict[Category, list[tuple[Hook, _Diagnosis]]]:
    by_category: dict[Category, list[tuple[Hook, _Diagnosis]]] = {}
    for hook, event, matcher in hooks.groups(snapshot):
        if event.name == "FileChanged":
            continue  # `unwatched_file` checks those.
        diagnosis = _diagnose(event, matcher) or _diagnose_server(snapshot, matcher)
        if diagnosis and not _names_custom_agent(snapshot, event, matcher):
            category = _category(snapshot, hook, diagnosis)
            by_category.setdefault(category, []).append((hook, diagnosis))
    return by_category


@lru_cache(4096)
def _diagnose(event: Event, matcher: str) -> _Diagnosis | None:
    cause = why_never_fires(event, matcher)
    if dead := dead_names(event, matcher):
        return _diagnose_list(matcher, dead, is_dead=cause is not None)
    cause = cause or wrong_name(event, matcher)
    if cause:
        return _Diagnosis(cause, is_dead=True)
    if matchers.classify(event, matcher) == "regex":
        return _diagnose_branches(event, matcher)
    return None


def _diagnose_list(matcher: str, dead: list[MatcherProblem], is_dead: bool) -> _Diagnosis | None:
    """`dead` has a problem for each name that matches nothing. A former tool matters least."""
    former_tools = [problem for problem in dead if problem.kind == "former-tool"]
    others = [problem for problem in dead if problem.kind != "former-tool"]
    if others and (is_dead or not _lists_every_correction(matcher, dead)):
        return _Diagnosis(others[0], is_dead)
    if former_tools:
        return _Diagnosis(former_tools[0], is_dead)
    return None


def _lists_every_correction(matcher: str, dead: list[MatcherProblem]) -> bool:
    """Then nothing is lost, as with `Bash|bash`."""
    listed = set(matchers.names(matcher))
    return all(
        problem.suggestion and listed.issuperset(matchers.names(problem.suggestion))
        for problem in dead
    )


def _diagnose_branches(event: Event, regex: str) -> _Diagnosis | None:
    parts = branches(regex)
    if len(parts) == 1:
        return None
    for part in parts:
        # In a regex a plain name also matches inside longer ones, such as those of MCP tools.
        if matchers.classify(event, part) == "list":
            continue
        if cause := why_never_fires(event, part):
            reason = f'"{part}" matches nothing: {cause.reason}'
            return _Diagnosis(MatcherProblem("impossible-name", reason), is_dead=False)
    return None


def _diagnose_server(snapshot: Snapshot, matcher: str) -> _Diagnosis | None:
    if "mcp__" not in matcher:
        return None
    if cause := wrong_server(matcher, snapshot.derived(_declared_servers)):
        return _Diagnosis(cause, is_dead="|" not in matcher)
    return None


def _declared_servers(snapshot: Snapshot) -> list[str]:
    return project_servers(snapshot.setup)


def _names_custom_agent(snapshot: Snapshot, event: Event, matcher: str) -> bool:
    if event.subject != "agent_type":
        return False
    for scope in snapshot.places.scopes:
        folder = snapshot.places.folder(scope) / "agents"
        if any(snapshot.files.status(folder / f"{name}.md") for name in matchers.names(matcher)):
            return True
    return False


def _category(snapshot: Snapshot, hook: Hook, diagnosis: _Diagnosis) -> Category:
    cause, is_dead = diagnosis
    match cause.kind:
        case "wrong-case" | "permission-syntax" | "bare-mcp-server":
            return cause.kind
        case "former-tool":
            # It is harmless while the hook runs for another name, or for the tool's successor.
            if not is_dead or is_also_registered_for(snapshot, hook, cause.suggestion):
                return "former-tool"
            return "wrong-name"
        case "misspelt":
            return "wrong-name"
        case _:
            return "dead" if is_dead else "wrong-name"


def _problem(hook: Hook, diagnosis: _Diagnosis) -> Problem:
    cause = diagnosis.cause
    if cause.kind == "permission-syntax":
        remedy, fix = _move_rule_to_handlers(hook, cause)
    else:
        remedy, fix = _use_suggestion(hook, cause)
    cost = "That part of the matcher matches nothing."
    problem = Problem(at_matcher(hook), cause.reason, cost, remedy, fix=fix, hook=hook)
    if diagnosis.is_dead:
        return problem._replace(cost="The hooks of this group never run.", effect="never-fires")
    return problem


def _use_suggestion(hook: Hook, cause: MatcherProblem) -> tuple[str, Fix | None]:
    """The remedy and the fix that replace the matcher."""
    if not cause.suggestion:
        return 'name what it should match, joined with "|"', None
    # The suggestion fixes the whole list, which may take a guess at another of its names.
    keeps_names = _lower_case_names(cause.suggestion) == _lower_case_names(hook.matcher)
    edit = Put(matcher_path(hook), cause.suggestion)
    fix = Fix(hook.source.path, (edit,), safe=cause.kind == "wrong-case" and keeps_names)
    return f'write "{cause.suggestion}"', fix


def _lower_case_names(matcher: str) -> set[str]:
    return set(matchers.names(matcher.lower()))


def _move_rule_to_handlers(hook: Hook, cause: MatcherProblem) -> tuple[str, Fix | None]:
    """The remedy and the fix for a permission rule that is written as a matcher."""
    remedy = f'write "{cause.suggestion}"'
    if not cause.condition or not _handlers_can_take_if(hook):
        return f'{remedy}, and one "if" to a handler', None
    edits: list[Edit] = [Put(matcher_path(hook), cause.suggestion)]
    for index in range(len(hook.group["hooks"])):
        edits.append(Put((*hook.group_path, "hooks", index, "if"), cause.condition))
    # An `if` is no regex, so one that is written like a regex would mean something else.
    is_safe = not re.search(_REGEX_SYNTAX, cause.condition)
    fix = Fix(hook.source.path, tuple(edits), safe=is_safe)
    return f'{remedy}, and give each handler "if": "{cause.condition}"', fix


def _handlers_can_take_if(hook: Hook) -> bool:
    handlers = hook.group.get("hooks")
    if not isinstance(handlers, list) or hook.event == "PreSkillShellCommand":
        return False
    return all(isinstance(handler, dict) and "if" not in handler for handler in handlers)
