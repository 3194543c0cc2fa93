"""Rules that the client accepts, but that match nothing, or less than they seem to."""

import re
from functools import lru_cache
from typing import NamedTuple

from claude_hooks.permissions.command_patterns import has_wildcard
from claude_hooks.permissions.rules import Rule
from claude_hooks.spec import builtin_permissions as builtin
from claude_hooks.spec import tools
from claude_hooks.wording import word_set, words

_CONSULTED_AS = {
    **dict.fromkeys(("Write", "MultiEdit", "NotebookEdit"), "Edit"),
    **dict.fromkeys(("Glob", "NotebookRead"), "Read"),
}
"""The tool whose path rules the client consults for each of these."""
_HOME_FOLDERS = words("/Users/ /home/ /root/")
_SYSTEM_FOLDERS = (*_HOME_FOLDERS, *words("/etc/ /tmp/ /var/ /usr/ /opt/ /private/ /mnt/"))
_BUILT_IN_AGENTS = {name.lower(): name for name in ("Explore", "Plan", "general-purpose")}
_TAKE_GLOBS = (
    builtin.READS_ITS_OPERANDS | builtin.WRITES_ITS_OPERANDS | word_set("add chmod du echo")
)

_QUOTED = r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*\""""
_NEXT_RULES_TOOL = r"\)\s*[|,]\s*(\w+)\("
"""As in `Bash(git *), Bash(gh *)`."""
_EARLY_WILDCARD = r"[\w./-]+:\* |.* :\* "
"""A `:*` after the first word or after a space, with more to follow.

Elsewhere the colon may be intended, as in `rake db:* --trace`.
"""
_STAR_IN_A_GLOB_OR_TEXT = r"""\*\.|/\*|["']"""
_JOINS_COMMANDS = r"&&|\|| ;|; "
# "Don't ask again" used to save each piece of a loop as a rule.
_CONTINUES_A_STATEMENT = r"(?:do|done|then|else|elif|fi|esac|EOF|__NEW_LINE\w*)(?:[ ;:)]|$)"
_OPENS_A_STATEMENT = r"(?:for|while|until|if)(?: |:\*$)(?!.*\b(?:done|fi)\b)"


class Defect(NamedTuple):
    message: str
    replacement: str | None = None
    """The rule that does what was meant."""
    is_total: bool = True
    """False if the rule may still match something."""


def is_leftover(rule: Rule) -> bool:
    """A piece of a shell statement, which is no command."""
    if rule.tool != "Bash" or not rule.pattern:
        return False
    return bool(re.match(f"(?s){_CONTINUES_A_STATEMENT}|{_OPENS_A_STATEMENT}", rule.pattern))


@lru_cache(4096)
def defect_of(rule: Rule) -> Defect | None:
    """For a valid rule."""
    if not tools.is_known(rule.tool) and (proper := tools.with_proper_case(rule.text)) != rule.text:
        return Defect(f'no tool is named "{rule.tool}"', proper)
    if rule.tool.startswith("mcp__") and ".*" in rule.tool:
        return Defect("a rule is no regex: its wildcard is * alone", rule.tool.replace(".*", "*"))
    if rule.pattern:
        return _pattern_defect(rule, rule.pattern)
    return None


def _pattern_defect(rule: Rule, pattern: str) -> Defect | None:
    tool = rule.tool
    if ")" in pattern and any(map(tools.is_known, re.findall(_NEXT_RULES_TOOL, pattern))):
        return Defect("this is read as one rule with an odd pattern, not as several")
    if other := _CONSULTED_AS.get(tool):
        message = f"{tool} rules with a path are never consulted; {other} rules cover that tool"
        return Defect(message, f"{other}({pattern})")
    field = tools.main_field(tool)
    rest = pattern.removeprefix(f"{field}:")
    if tool in ("Bash", "Read", "Edit") and rest not in (pattern, "*"):
        return Defect(f'a rule cannot name the field "{field}"', f"{tool}({rest})")
    if find_defect := _BY_TOOL.get(tool):
        return find_defect(rule, pattern)
    return None


def _command_defect(rule: Rule, pattern: str) -> Defect | None:
    if not has_wildcard(pattern):
        return None
    if defect := _misplaced_wildcard(pattern):
        return defect
    unquoted = re.sub(_QUOTED, "", pattern)
    if rule.decision == "allow":
        return _allowing_command_defect(pattern, unquoted)
    if re.search(r"^\*? ?>|^\w+ \*? ?>", unquoted):
        message = "redirections are cut off before a command is matched; an Edit rule covers them"
        return Defect(message, is_total=False)
    return None


def _misplaced_wildcard(pattern: str) -> Defect | None:
    if re.match(_EARLY_WILDCARD, pattern):
        spaced = re.sub(r" ?:\*(?= |$)", " *", pattern)
        # After a space it does match an argument with a colon, as in `lsof -i :* -t`.
        is_total = pattern.endswith(":*") or " :* " not in pattern
        return Defect('":*" is a wildcard only at the end of a rule', f"Bash({spaced})", is_total)
    start = pattern.removesuffix(":*")
    if start == pattern or not has_wildcard(start) or re.search(_STAR_IN_A_GLOB_OR_TEXT, start):
        return None
    start = start.rstrip(" ")
    replacement = start if start.endswith("*") else f"{start} *"
    # A command may well have a star of its own, as `git add *` does.
    is_total = _TAKE_GLOBS.isdisjoint(start.split()[:2])
    return Defect('before a final ":*", a star is only a star', f"Bash({replacement})", is_total)


def _allowing_command_defect(pattern: str, unquoted: str) -> Defect | None:
    # With a final `:*`, a rule still allows the very line that it spells out.
    if re.search(_JOINS_COMMANDS, unquoted) and not pattern.endswith(":*"):
        message = "a line is split at && ; and |, so a wildcard allows none that holds them"
        # After a star or a quote, the operator could be part of an argument.
        is_total = bool(re.match(rf"""[^*"'\\]*(?:{_JOINS_COMMANDS})""", pattern))
        return Defect(message, is_total=is_total)
    program = re.split("[ :]", pattern)[0]
    if program in builtin.NEEDS_AN_EXACT_RULE and pattern[len(program) :] in (":*", " *"):
        message = f"only an exact rule allows {program}, so the wildcard does nothing"
        return Defect(message, is_total=False)
    return None


def _path_defect(rule: Rule, pattern: str) -> Defect | None:
    tool = rule.tool
    if _looks_absolute(pattern):
        message = "a path with one leading slash is not absolute in a rule; that takes two"
        # A project may have a var/ or a tmp/ of its own.
        return Defect(message, f"{tool}(/{pattern})", is_total=pattern.startswith(_HOME_FOLDERS))
    if home := re.match(r"\$(HOME|\{HOME\})/", pattern):
        return Defect("a rule does not expand $HOME", f"{tool}(~/{pattern[home.end() :]})")
    if project := re.match(r"\$(CLAUDE_PROJECT_DIR|\{CLAUDE_PROJECT_DIR\})/", pattern):
        return Defect("a rule expands no variable", f"{tool}(./{pattern[project.end() :]})")
    if re.search(r"\{[^{}]*,[^{}]*\}", pattern):
        return Defect("a rule's path has no {a,b} alternatives")
    if pattern.removeprefix("./").startswith("../"):
        return Defect('a path that starts with "../" matches nothing; start it with // or ~/')
    if _is_meant_for_projects(rule, pattern):
        message = "in your user settings, one leading slash starts at ~/.claude, not at the project"
        return Defect(message, f"{tool}(.{pattern})", is_total=False)
    return None


def _looks_absolute(pattern: str) -> bool:
    """A short path such as `/tmp/**` may well be intended for a folder of the project."""
    if pattern.startswith("/etc/"):
        return True
    return pattern.startswith(_SYSTEM_FOLDERS) and pattern.count("/") > 2


def _is_meant_for_projects(rule: Rule, pattern: str) -> bool:
    found = re.match(r"/([\w.-]{1,200})(?:/|$)", pattern)
    if rule.source.layer != "user" or not found:
        return False
    return not (rule.source.path.parent / found[1]).exists()


def _host_defect(rule: Rule, pattern: str) -> Defect | None:
    found = re.fullmatch(r"domain:(?:\w+://)?([^/:\s\[]+)([/:].*)?", pattern)
    if found and pattern != f"domain:{found[1]}":
        message = "only the host is compared, so a scheme, port or path matches nothing"
        return Defect(message, f"WebFetch(domain:{found[1]})")
    return None


def _name_defect(rule: Rule, pattern: str) -> Defect | None:
    if pattern.partition(":")[0] in tools.INPUT_FIELDS[rule.tool][1:]:
        return None
    if rule.decision == "ask":
        return Defect(f"an ask rule for one name does nothing; only {rule.tool} alone asks")
    proper = _BUILT_IN_AGENTS.get(pattern.lower(), pattern)
    if (rule.tool, rule.decision) == ("Agent", "deny") and proper != pattern:
        message = "an agent's name must have the exact case"
        return Defect(message, f"Agent({proper})", is_total=False)
    return None


_BY_TOOL = {
    "Bash": _command_defect,
    "Read": _path_defect,
    "Edit": _path_defect,
    "WebFetch": _host_defect,
    "Agent": _name_defect,
    "Skill": _name_defect,
}
