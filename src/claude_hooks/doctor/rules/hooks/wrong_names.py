"""Names in a matcher that could exist, since the lists of names are open, but are likely wrong."""

import re
from collections.abc import Sequence

from claude_hooks.dispatch.matching import matchers
from claude_hooks.dispatch.matching.matcher_problems import MatcherProblem
from claude_hooks.settings.mcp_servers import as_in_tool_names
from claude_hooks.spec import tools
from claude_hooks.spec.event import Event
from claude_hooks.spec.events import EVENTS
from claude_hooks.wording import fold, word_set

# How other agents, the API and Claude Code's own display call these tools, and what is run with
# them. The names are without case and separators.
_OTHER_NAMES = {
    "Bash": word_set("""
        shell terminal command exec execute run runcommand runshellcommand bashtool
        git npm rm sudo"""),
    "Edit": word_set("""
        update editfile fileedit edittool strreplace strreplaceeditor strreplacebasededittool
        replace applypatch"""),
    "Write": word_set("create createfile writefile filewrite writetool"),
    "Read": word_set("readfile fileread readtool"),
    "Grep": word_set("search"),
    "WebFetch": word_set("fetch"),
    "Agent": word_set("subagent"),
    "*": word_set("all any"),
}
_MCP_WITH_WRONG_SEPARATOR = r"mcp[_:-](?P<server>[A-Za-z0-9-]+)(?:[_:-](?P<tool>.*))?"
_MCP_WITH_GLOB_FOR_SERVER = r"mcp__\*__[A-Za-z][\w*-]*"
_MCP_SERVER = r"mcp__([A-Za-z0-9_-]+?)__"


def wrong_name(event: Event, matcher: str) -> MatcherProblem | None:
    """For a matcher in which nothing else is wrong, and no name is known to work."""
    if event.is_tool_event and (problem := _wrong_mcp_syntax(matcher)):
        return problem
    if matchers.classify(event, matcher) != "list":
        return None
    names = matchers.names(matcher)
    known = event.values or (*tools.TOOLS, *tools.ALIASES)
    if not names or any(name in known for name in names):
        return None
    return _other_names(event, names) or _tool_names_on_other_event(event, names)


def wrong_server(matcher: str, servers: list[str]) -> MatcherProblem | None:
    """A server that the project declares, spelt otherwise than in the names of its tools."""
    spellings = list(map(as_in_tool_names, servers))
    for name in re.findall(_MCP_SERVER, matcher):
        if name in spellings:
            continue
        if spelling := _differently_spelt(name, spellings):
            reason = f'the tools of this server in .mcp.json start with "mcp__{spelling}__"'
            suggestion = matcher.replace(f"mcp__{name}__", f"mcp__{spelling}__")
            return _misspelling(reason, suggestion)
    return None


def _misspelling(reason: str, suggestion: str | None = None) -> MatcherProblem:
    return MatcherProblem("misspelt", reason, suggestion)


def _wrong_mcp_syntax(matcher: str) -> MatcherProblem | None:
    if parts := re.fullmatch(_MCP_WITH_WRONG_SEPARATOR, matcher):
        tool = parts["tool"]
        if not tool or tool == "*":
            tool = ".*"
        reason = "MCP tools are named mcp__<server>__<tool>, with two underscores each time"
        return _misspelling(reason, f"mcp__{parts['server']}__{tool}")
    if re.fullmatch(_MCP_WITH_GLOB_FOR_SERVER, matcher):
        reason = 'in a regex, "*" only repeats the underscore before it'
        return MatcherProblem("glob", reason, matcher.replace("*", ".*"))
    return None


def _other_names(event: Event, names: list[str]) -> MatcherProblem | None:
    """Reported only if every name stands for a known one."""
    intended = []
    for name in names:
        known_name = _intended_name(event, name)
        if not known_name:
            return None
        intended.append(known_name)
    reason = f'"{names[0]}" is no known {event.subject}; "{intended[0]}" is'
    return _misspelling(reason, "|".join(dict.fromkeys(intended)))


def _tool_names_on_other_event(event: Event, names: list[str]) -> MatcherProblem | None:
    if event.subject not in ("agent_type", "notification_type"):
        return None
    if not all(tools.is_known(name) or name in EVENTS for name in names):
        return None
    reason = f"{event.name} compares its matcher with the {event.subject}, not with a tool's name"
    return _misspelling(reason)


def _intended_name(event: Event, name: str) -> str | None:
    if event.is_tool_event:
        return _intended_tool(name)
    if event.subject == "agent_type":
        return _differently_spelt(name, event.values)
    if event.name == "Notification":
        for value in event.values:
            if value.startswith(f"{name}_"):
                return value
    return None


def _intended_tool(name: str) -> str | None:
    folded = fold(name)
    for tool, other_names in _OTHER_NAMES.items():
        if folded in other_names:
            return tool
    for tool in tools.TOOLS:
        has_same_letters = sorted(tool) == sorted(name)
        if has_same_letters:
            return tool
    return None


def _differently_spelt(name: str, known: Sequence[str]) -> str | None:
    """The known name that differs from this one at most in case and separators."""
    for candidate in known:
        if fold(candidate) == fold(name):
            return candidate
    return None
