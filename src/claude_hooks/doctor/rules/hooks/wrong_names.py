"""Names in a matcher that might exist, since the lists are open, but are known mistakes."""

import re

from claude_hooks.dispatch.matching import matchers
from claude_hooks.dispatch.matching.matcher_problems import MatcherProblem
from claude_hooks.spec import tools
from claude_hooks.spec.event import Event
from claude_hooks.spec.events import EVENTS
from claude_hooks.wording import fold

# How other agents, the API and Claude Code's own display call these tools, and what is run with them.
_OTHER_NAMES = {
    "Bash": "shell terminal command exec execute run runcommand runshellcommand bashtool git npm rm sudo",
    "Edit": "update editfile fileedit edittool strreplace strreplaceeditor strreplacebasededittool replace applypatch",
    "Write": "create createfile writefile filewrite writetool",
    "Read": "readfile fileread readtool",
    "Grep": "search",
    "WebFetch": "fetch",
    "Agent": "subagent",
    "*": "all any",
}
_TOOL_FOR = {name: tool for tool, names in _OTHER_NAMES.items() for name in names.split()}


def mistaken_name(event: Event, matcher: str) -> MatcherProblem | None:
    """For a matcher in which nothing else is wrong, and no name is known to work."""
    if event.is_tool_event and (found := re.fullmatch(r"mcp[_:-]([A-Za-z0-9-]+)(?:[_:-](.*))?", matcher)):
        reason = "MCP tools are named mcp__<server>__<tool>, with two underscores each time"
        return MatcherProblem(
            "near-miss", reason, f"mcp__{found[1]}__{found[2] if found[2] not in (None, '', '*') else '.*'}"
        )
    if event.is_tool_event and re.fullmatch(r"mcp__\*__[A-Za-z][\w*-]*", matcher):
        return MatcherProblem(
            "glob", 'in a regex, "*" only repeats the underscore before it', matcher.replace("*", ".*")
        )
    names = matchers.names(matcher) if matchers.classify(event, matcher) == "list" else []
    if not names or any(name in (event.values or (*tools.TOOLS, *tools.ALIASES)) for name in names):
        return None
    meant = [_meant(event, name) for name in names]
    if all(meant):
        suggestion = "|".join(dict.fromkeys(map(str, meant)))
        return MatcherProblem("near-miss", f'"{names[0]}" is no known {event.subject}; "{meant[0]}" is', suggestion)
    takes_own_names = event.subject in ("agent_type", "notification_type")
    if takes_own_names and all(tools.is_known(name) or name in EVENTS for name in names):
        return MatcherProblem(
            "near-miss", f"{event.name} compares its matcher with the {event.subject}, not with a tool's name"
        )
    return None


def mistaken_server(matcher: str, servers: list[str]) -> MatcherProblem | None:
    """A server that the project declares, spelt otherwise than in the names of its tools."""
    spelt = [re.sub(r"[^A-Za-z0-9_-]", "_", server) for server in servers]
    for name in re.findall(r"mcp__([A-Za-z0-9_-]+?)__", matcher):
        if name not in spelt and (meant := next((each for each in spelt if fold(each) == fold(name)), None)):
            reason = f'the tools of this server in .mcp.json start with "mcp__{meant}__"'
            return MatcherProblem("near-miss", reason, matcher.replace(f"mcp__{name}__", f"mcp__{meant}__"))
    return None


def _meant(event: Event, name: str) -> str | None:
    if event.is_tool_event:
        return _TOOL_FOR.get(fold(name)) or next((tool for tool in tools.TOOLS if sorted(tool) == sorted(name)), None)
    if event.subject == "agent_type":
        return next((value for value in event.values if fold(value) == fold(name)), None)
    starts = [value for value in event.values if value.startswith(f"{name}_")]
    return starts[0] if event.name == "Notification" and starts else None
