"""The steps for a call of any tool."""

import json
import re
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from claude_hooks.dispatch.matching.command_rules import wildcard_matches
from claude_hooks.permissions import command_patterns, paths
from claude_hooks.permissions.file_calls import judge_change, judge_read
from claude_hooks.permissions.rules import Decision, Permissions, Rule
from claude_hooks.permissions.steps import Step, by_rule
from claude_hooks.spec import builtin_permissions as builtin
from claude_hooks.spec import tools

ToolInput = dict[str, Any]
_STRICTEST_FIRST: tuple[Decision, ...] = ("deny", "ask", "allow")


def covers_tool(rule: Rule, tool: str) -> bool:
    """Whether the rule is about every call of the tool."""
    if rule.pattern is not None:
        return False
    if rule.tool.startswith("mcp__") and tool.startswith(f"{rule.tool}__"):
        return rule.tool.count("__") == 1
    return rule.tool == tool or ("*" in rule.tool and wildcard_matches(rule.tool, tool))


def whole_tool_rule(permissions: Permissions, decision: Decision, tool: str) -> Rule | None:
    names = (tool, "Bash") if tool == "Monitor" else (tool,)
    for rule in permissions.rules:
        if rule.decision == decision and any(covers_tool(rule, name) for name in names):
            return rule
    return None


def field_rule(permissions: Permissions, tool: str, tool_input: ToolInput) -> Rule | None:
    """A deny or ask rule on an input field, such as `Bash(run_in_background:true)`."""
    for rule in (*permissions.of("deny", tool), *permissions.of("ask", tool)):
        name, _, wanted = (rule.pattern or "").partition(":")
        if name in tool_input and name != tools.main_field(tool):
            value = tool_input[name]
            if wildcard_matches(wanted, value if isinstance(value, str) else json.dumps(value)):
                return rule
    return None


def steps_for(permissions: Permissions, tool: str, tool_input: ToolInput) -> list[Step]:
    if tool in ("Bash", "Monitor"):
        from claude_hooks.permissions.shell_calls import judge_line

        return judge_line(permissions, _text(tool_input, "command"))
    if tool == "PowerShell":
        return _judge_powershell(permissions, _text(tool_input, "command"))
    if tool in tools.FILE_TOOLS or tool in tools.SEARCH_TOOLS:
        judge = judge_read if tool in ("Read", *tools.SEARCH_TOOLS) else judge_change
        return [judge(permissions, path_of(permissions, tool, tool_input))]
    if judge_input := _JUDGES.get(tool):
        return [judge_input(permissions, tool_input)]
    return [_judge_by_name(permissions, tool)]


def path_of(permissions: Permissions, tool: str, tool_input: ToolInput) -> str:
    field = "path" if tool in tools.SEARCH_TOOLS else str(tools.main_field(tool))
    pattern = _text(tool_input, "pattern")
    if tool == "Glob" and pattern.startswith("/"):
        return paths.absolute(permissions, paths.folder_of_glob(pattern))
    return paths.absolute(permissions, _text(tool_input, field))


def _text(tool_input: ToolInput, field: str) -> str:
    value = tool_input.get(field)
    return value if isinstance(value, str) else ""


def _first_rule(
    permissions: Permissions, tool: str, matches: Callable[[str], bool], lists: tuple[Decision, ...]
) -> Rule | None:
    rules = (rule for decision in lists for rule in permissions.of(decision, tool))
    return next((rule for rule in rules if rule.pattern and matches(rule.pattern)), None)


def _judge_by_name(permissions: Permissions, tool: str) -> Step:
    if tool.startswith("mcp__") and permissions.mode == "plan":
        return Step(tool, "ask", "plan mode asks before an MCP call", firmness="plan")
    if tool.startswith("mcp__") or tool == "WebSearch":
        return Step(tool, "ask", "no rule allows it", needed_rule=tool)
    if tool in builtin.TOOLS_THAT_ASK or not tools.is_known(tool):
        return Step(tool, "ask", "no rule allows it", certain=False, needed_rule=tool)
    return Step(tool, "allow", "this tool needs no rule", certain=False)


def _judge_powershell(permissions: Permissions, line: str) -> list[Step]:
    """By the documentation alone, and without its aliases and read-only commands."""
    rules = [rule for each in _STRICTEST_FIRST for rule in permissions.of(each, "PowerShell")]
    lowered = {rule._replace(pattern=(rule.pattern or "").lower()): rule for rule in rules}
    steps = []
    for text in filter(None, map(str.strip, re.split(r"[;|&\n]+", line))):
        if found := command_patterns.matching_rule(lowered, [text.lower()]):
            steps.append(by_rule(text, lowered[found])._replace(certain=False))
        else:
            steps.append(Step(text, "ask", "no rule allows it", certain=False))
    return steps or [Step(line, "ask", "no rule allows it", certain=False)]


def host_matches(pattern: str, host: str) -> bool:
    """`*.a.com` is any subdomain. Any other star stays within one label."""
    wanted = pattern.removeprefix("domain:").lower().removesuffix(".")
    if wanted == "*":
        return True
    labels = host.split(".")
    patterns = wanted.removeprefix("*.").split(".")
    if wanted.startswith("*."):
        if len(labels) <= len(patterns):
            return False
        labels = labels[-len(patterns) :]
    return len(labels) == len(patterns) and all(map(wildcard_matches, patterns, labels))


def _judge_fetch(permissions: Permissions, tool_input: ToolInput) -> Step:
    url = _text(tool_input, "url")
    try:
        host = (urlsplit(url).hostname or "").removesuffix(".")
    except ValueError:
        host = ""
    if not host:
        return Step(url, "deny", "this is no valid URL", certain=False)
    matches = partial(host_matches, host=host)
    if rule := _first_rule(permissions, "WebFetch", matches, _STRICTEST_FIRST):
        return by_rule(host, rule)
    address = f"{host}{urlsplit(url).path}/"
    if host in builtin.DOCUMENTATION_HOSTS or address.startswith(builtin.DOCUMENTATION_PATHS):
        return Step(host, "allow", "a documentation host, which needs no rule")
    reason = "no rule allows this host, unless it is on the client's list of documentation hosts"
    return Step(host, "ask", reason, certain=False, needed_rule=f"WebFetch(domain:{host})")


def _judge_agent(permissions: Permissions, tool_input: ToolInput) -> Step:
    name = _text(tool_input, "subagent_type") or "general-purpose"
    if rule := _first_rule(permissions, "Agent", name.__eq__, ("deny",)):
        return by_rule(name, rule)
    return Step(name, "allow", "starting a subagent needs no rule")


def skill_matches(pattern: str, name: str) -> bool:
    pattern = pattern.removeprefix("/")
    if pattern.endswith((" *", ":*")):
        return name.startswith(pattern[:-2])
    return name == pattern


def _judge_skill(permissions: Permissions, tool_input: ToolInput) -> Step:
    name = _text(tool_input, "skill").removeprefix("/")
    if rule := _first_rule(
        permissions, "Skill", partial(skill_matches, name=name), ("deny", "allow")
    ):
        return by_rule(name, rule)
    text = _skill_text(permissions, name)
    if text and re.search(r"(?m)^(?:allowed-tools|hooks):", text.partition("\n---")[0]):
        reason = "the skill brings tools or hooks of its own"
        return Step(name, "ask", reason, needed_rule=f"Skill({name})")
    return Step(name, "allow", "a plain skill needs no rule", certain=text is not None)


def _skill_text(permissions: Permissions, name: str) -> str | None:
    if not re.fullmatch(r"[\w-]+", name):
        return None
    places = permissions.places
    for scope in places.scopes:
        for file in (f"skills/{name}/SKILL.md", f"commands/{name}.md"):
            if text := permissions.setup.files.text(places.folder(scope) / file):
                return text
    return None


_JUDGES = {"WebFetch": _judge_fetch, "Agent": _judge_agent, "Skill": _judge_skill}
