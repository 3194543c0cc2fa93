"""Permission rules"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from claude_hooks.doctor.problem import Fix, Problem, at
from claude_hooks.doctor.registry import rule
from claude_hooks.doctor.rules.examples import SETTINGS
from claude_hooks.doctor.rules.settings.losses import violation_problem, violations_of
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import lookup
from claude_hooks.jsontext.edits import Put
from claude_hooks.settings.permissions import split_rule, why_rejected
from claude_hooks.settings.source import Source
from claude_hooks.spec import tools
from claude_hooks.spec.keys import PERMISSION_LISTS
from claude_hooks.wording import words

_COVERED_BY = {"Write": "Edit", "MultiEdit": "Edit", "NotebookEdit": "Edit", "Glob": "Read"}
"""The tool whose path rules Claude Code consults for each of these."""
_SYSTEM_FOLDERS = words("/Users/ /home/ /root/ /etc/ /tmp/ /var/ /usr/ /opt/ /private/ /mnt/")
_COSTS = {
    "allow": "The rule allows nothing, so Claude Code still asks.",
    "ask": "The rule never makes Claude Code ask.",
    "deny": "The rule denies nothing.",
}
_NEXT_RULES_TOOL = r"\)\s*[|,]\s*(\w+)\("
"""As in `Bash(git *), Bash(gh *)`."""
_EARLY_WILDCARD = r"[\w./-]+:\* |.* :\* "
"""A `:*` after the first word or after a space, with more to follow.

Elsewhere the colon may be intended, as in `rake db:* --trace`.
"""
_HOME_VARIABLE = r"\$(HOME|\{HOME\})/"
_BRACE_ALTERNATIVES = r"\{[^{}]*,[^{}]*\}"
_LONGEST_FOLDER = 500
"""In characters. It bounds the work for a rule with very many slashes."""


class _Ineffective(NamedTuple):
    reason: str
    replacement: str | None = None
    """A rule that does apply."""


def _denying(*rules: str) -> dict[str, Any]:
    return {SETTINGS: {"permissions": {"deny": list(rules)}}}


@rule("error", bad=_denying("Bash(git push *"), good=_denying("Bash(git push *)"))
def invalid_permission_rule(snapshot: Snapshot) -> Iterator[Problem]:
    """A permission rule is malformed.

    Claude Code skips that rule and keeps the others.
    """
    for source, violation in violations_of(snapshot, "permission-rule"):
        text = lookup(source.value, violation.path)
        list_name = str(violation.path[1])
        remedy = "write it as Tool or Tool(pattern)"
        fix = None
        if isinstance(text, str):
            corrected = tools.with_proper_case(text)
            if not why_rejected(corrected, list_name):
                remedy = f"write {corrected}"
                fix = Fix(source.path, (Put(violation.path, corrected),), safe=True)
        yield violation_problem(snapshot, source, violation, remedy, fix)


@rule("warning", bad=_denying("Write(.env)"), good=_denying("Edit(.env)"))
def ineffective_permission_rule(snapshot: Snapshot) -> Iterator[Problem]:
    """A permission rule is accepted, but never applies.

    Paths are checked only by `Edit(...)` and `Read(...)` rules, which cover the other file tools.
    They are gitignore patterns, without braces or variables, and an absolute one starts with `//`.
    In a Bash rule, `:*` works only at the end. A rule is not reported if the same list also has
    its working form.
    """
    for source in snapshot.sources:
        for list_name in PERMISSION_LISTS:
            yield from _ineffective_rules(source, list_name)


def _ineffective_rules(source: Source, list_name: str) -> Iterator[Problem]:
    entries = lookup(source.value, ("permissions", list_name))
    if not isinstance(entries, list):
        return
    all_rules = {entry for entry in entries if isinstance(entry, str)}
    for index, text in enumerate(entries):
        if not isinstance(text, str):
            continue
        ineffective = _why_ineffective(text)
        if not ineffective or why_rejected(text, list_name):
            continue
        reason, replacement = ineffective
        path = ("permissions", list_name, index)
        remedy = "write a plain rule for each case"
        fix = None
        if replacement:
            if not all_rules.isdisjoint(_rules_covering(replacement)):
                continue
            remedy = f"write {replacement}"
            changes_only_case = replacement == tools.with_proper_case(text)
            fix = Fix(source.path, (Put(path, replacement),), safe=changes_only_case)
        cost = _COSTS[list_name]
        yield Problem(at(source, path), reason, cost, remedy, effect="no-effect", fix=fix)


def _rules_covering(text: str) -> list[str]:
    """The rule itself, and those for its whole tool or for a folder above its path."""
    tool, _ = split_rule(text)
    rules = [text, tool, f"{tool}(**)"]
    for slash in re.finditer("/", text[:_LONGEST_FOLDER]):
        rules.append(f"{text[: slash.end()]}**)")
    return rules


@lru_cache(4096)
def _why_ineffective(text: str) -> _Ineffective | None:
    tool, pattern = split_rule(text)
    if not tools.is_known(tool):
        corrected = tools.with_proper_case(text)
        if corrected != text:
            return _Ineffective(f'no tool is named "{tool}"', corrected)
    if not pattern or pattern == "*":
        return None
    if ")" in pattern and any(map(tools.is_known, re.findall(_NEXT_RULES_TOOL, pattern))):
        return _Ineffective("this is read as one rule with an odd pattern, not as several")
    if covering := _COVERED_BY.get(tool):
        reason = f"{tool} rules with a path are never consulted; {covering} rules cover that tool"
        return _Ineffective(reason, f"{covering}({pattern})")
    if tool in ("Bash", "Read", "Edit"):
        return _why_pattern_fails(tool, pattern)
    return None


def _why_pattern_fails(tool: str, pattern: str) -> _Ineffective | None:
    field = tools.main_field(tool)
    if pattern.startswith(f"{field}:"):
        rest = pattern.removeprefix(f"{field}:")
        if rest == "*":
            return None
        return _Ineffective(f'a rule cannot name the field "{field}"', f"{tool}({rest})")
    if tool != "Bash":
        return _why_path_fails(tool, pattern)
    if re.match(_EARLY_WILDCARD, pattern):
        corrected = re.sub(r" ?:\* ", " * ", pattern)
        return _Ineffective('":*" is a wildcard only at the end of a rule', f"Bash({corrected})")
    return None


def _why_path_fails(tool: str, pattern: str) -> _Ineffective | None:
    if _looks_absolute(pattern):
        reason = "a path with one leading slash is not absolute in a rule; that takes two"
        return _Ineffective(reason, f"{tool}(/{pattern})")
    if home := re.match(_HOME_VARIABLE, pattern):
        return _Ineffective("a rule does not expand $HOME", f"{tool}(~/{pattern[home.end() :]})")
    if re.search(_BRACE_ALTERNATIVES, pattern):
        return _Ineffective("a rule's path has no {a,b} alternatives")
    return None


def _looks_absolute(pattern: str) -> bool:
    """A short path such as `/tmp/**` may well be intended for a folder of the project."""
    if pattern.startswith("/etc/"):
        return True
    return pattern.startswith(_SYSTEM_FOLDERS) and pattern.count("/") > 2
