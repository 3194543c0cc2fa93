"""Permission rules"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from claude_hooks.doctor.problem import Fix, Problem, at
from claude_hooks.doctor.registry import rule
from claude_hooks.doctor.rules.settings.losses import violation_problem, violations_of
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import lookup
from claude_hooks.jsontext.edits import Put
from claude_hooks.settings.permissions import split_rule, why_rejected
from claude_hooks.spec import tools
from claude_hooks.spec.keys import PERMISSION_LISTS

_CONSULTED_AS = {"Write": "Edit", "MultiEdit": "Edit", "NotebookEdit": "Edit", "Glob": "Read"}

_SYSTEM_FOLDERS = ("/Users/", "/home/", "/root/", "/etc/", "/tmp/", "/var/", "/usr/", "/opt/", "/private/", "/mnt/")
_COSTS = {
    "allow": "The rule allows nothing, so Claude Code still asks.",
    "ask": "The rule never makes Claude Code ask.",
    "deny": "The rule denies nothing.",
}


def _denying(*rules: str) -> dict[str, Any]:
    return {".claude/settings.json": {"permissions": {"deny": list(rules)}}}


@rule("error", bad=_denying("Bash(git push *"), good=_denying("Bash(git push *)"))
def invalid_permission_rule(snapshot: Snapshot) -> Iterator[Problem]:
    """A permission rule is malformed.

    Claude Code skips that rule and keeps the others.
    """
    for source, violation in violations_of(snapshot, "permission-rule"):
        text = lookup(source.value, violation.path)
        meant = tools.with_proper_case(text) if isinstance(text, str) else ""
        fix, remedy = None, "write it as Tool or Tool(pattern)"
        if not why_rejected(meant, str(violation.path[1])):
            fix, remedy = Fix(source.path, (Put(violation.path, meant),), safe=True), f"write {meant}"
        yield violation_problem(snapshot, source, violation, remedy, fix)


@rule("warning", bad=_denying("Write(.env)"), good=_denying("Edit(.env)"))
def ineffective_permission_rule(snapshot: Snapshot) -> Iterator[Problem]:
    """A permission rule is accepted, but never applies.

    Paths are checked only by `Edit(...)` and `Read(...)` rules, which cover the other file tools. They are gitignore
    patterns, without braces or variables, and an absolute one starts with `//`. In a Bash rule, `:*` works only at
    the end. A rule is not reported if the working form stands beside it.
    """
    for source in snapshot.sources:
        for name in PERMISSION_LISTS:
            rules = lookup(source.value, ("permissions", name))
            texts = {text for text in rules if isinstance(text, str)} if isinstance(rules, list) else set()
            flaws = {text: flaw for text in texts if (flaw := _flaw(text)) and not why_rejected(text, name)}
            for index, text in enumerate(rules if flaws else ()):
                if not isinstance(text, str) or text not in flaws:
                    continue
                (message, meant), path = flaws[text], ("permissions", name, index)
                if meant and not texts.isdisjoint(_covering(meant)):
                    continue
                fix = (
                    Fix(source.path, (Put(path, meant),), safe=meant == tools.with_proper_case(text)) if meant else None
                )
                remedy = f"write {meant}" if meant else "write a plain rule for each case"
                yield Problem(at(source, path), message, _COSTS[name], remedy, "no-effect", fix)


def _covering(text: str) -> list[str]:
    """The rule itself, and those for its whole tool or for a folder above its path."""
    tool = split_rule(text)[0]
    folders = [text[: slash.end()] for slash in re.finditer("/", text[:500])]
    return [text, tool, f"{tool}(**)", *(f"{folder}**)" for folder in folders)]


@lru_cache(4096)
def _flaw(text: str) -> tuple[str, str | None] | None:
    """Why the rule never applies, and the one that would."""
    tool, pattern = split_rule(text)
    if not tools.is_known(tool) and (meant := tools.with_proper_case(text)) != text:
        return f'no tool is named "{tool}"', meant
    if not pattern or pattern == "*":
        return None
    if ")" in pattern and any(map(tools.is_known, re.findall(r"\)\s*[|,]\s*(\w+)\(", pattern))):
        return "this is read as one rule with an odd pattern, not as several", None
    if tool in _CONSULTED_AS:
        meant = _CONSULTED_AS[tool]
        return f"{tool} rules with a path are never consulted; {meant} rules cover that tool", f"{meant}({pattern})"
    if pattern.startswith(field := f"{tools.main_field(tool)}:") and tool in ("Bash", "Read", "Edit"):
        rest = pattern.removeprefix(field)
        return None if rest == "*" else (f'a rule cannot name the field "{field[:-1]}"', f"{tool}({rest})")
    # Further on, a colon may be meant, as in `rake db:* --trace`.
    if tool == "Bash" and re.match(r"[\w./-]+:\* |.* :\* ", pattern):
        return '":*" is a wildcard only at the end of a rule', f"Bash({re.sub(r' ?:[*] ', ' * ', pattern)})"
    return _path_flaw(tool, pattern) if tool in ("Read", "Edit") else None


def _path_flaw(tool: str, pattern: str) -> tuple[str, str | None] | None:
    if pattern.startswith(_SYSTEM_FOLDERS) and (pattern.count("/") > 2 or pattern.startswith("/etc/")):
        return "a path with one leading slash is not absolute in a rule; that takes two", f"{tool}(/{pattern})"
    if home := re.match(r"\$(HOME|\{HOME\})/", pattern):
        return "a rule does not expand $HOME", f"{tool}(~/{pattern[home.end() :]})"
    return ("a rule's path has no {a,b} alternatives", None) if re.search(r"\{[^{}]*,[^{}]*\}", pattern) else None
