"""Which permission rules the client accepts."""

import re

from claude_hooks.settings.violations import describe_type

_FILE_TOOLS = ("Read", "Edit", "Write", "Glob", "NotebookRead", "NotebookEdit")


def split_rule(rule: str) -> tuple[str, str | None]:
    """The tool, and what stands in parentheses after it."""
    tool, opener, rest = rule.partition("(")
    if tool and opener and rest.endswith(")"):
        return tool, rest[:-1]
    return rule, None


def why_rejected(rule: object, list_name: str) -> str | None:
    if not isinstance(rule, str):
        return f"a permission rule must be a string, not {describe_type(rule)}"
    if not rule.strip():
        return "the rule is empty"
    tool, specifier = split_rule(rule)
    if specifier is None and _has_stray_parenthesis(rule):
        return "a rule must end at the parenthesis that closes its pattern"
    if specifier == "":
        return f"the parentheses are empty; {tool} alone covers every call"
    if why := _why_bad_tool(tool, list_name):
        return why
    if specifier and specifier != "*":
        return _why_bad_specifier(tool, specifier)
    return None


def _has_stray_parenthesis(rule: str) -> bool:
    return "(" in rule[1:] or (")" in rule and not rule.startswith("("))


def _why_bad_tool(tool: str, list_name: str) -> str | None:
    if "*" in tool and list_name == "allow" and not _names_mcp_server(tool):
        return "an allow rule takes a wildcard in the tool name only after mcp__<server>__"
    if tool[0].islower() and "_" not in tool:
        return "a rule starts with a tool name, which starts with a capital"
    return None


def _names_mcp_server(tool: str) -> bool:
    parts = tool.split("__")
    return len(parts) > 2 and parts[0] == "mcp" and "*" not in parts[1]


def _why_bad_specifier(tool: str, specifier: str) -> str | None:
    if tool.startswith("mcp__"):
        return "an MCP rule takes no pattern in parentheses"
    if tool == "WebFetch" and not specifier.startswith("domain:"):
        return "a WebFetch rule takes a host, as in WebFetch(domain:example.com)"
    if tool == "WebSearch" and re.search(r"[*?]", specifier):
        return "a WebSearch rule takes no wildcards"
    if tool == "Bash" and specifier == ":*":
        return "there is no command before :*"
    if tool in _FILE_TOOLS and ":*" in specifier:
        return ":* is for commands; a path takes * and **"
    return None
