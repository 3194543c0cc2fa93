"""A handler's `if`: one permission rule, read more narrowly than in the permission lists."""

import os
import posixpath
import re
from functools import cached_property
from typing import Any, NamedTuple

from claude_hooks.dispatch.matching import bash_reading, command_rules
from claude_hooks.dispatch.matching.path_rules import as_posix, gitignore_matches
from claude_hooks.spec import tools
from claude_hooks.spec.event import Event
from claude_hooks.wording import closest

PATTERN_TOOLS = (*tools.SHELL_TOOLS, *tools.FILE_TOOLS, *tools.SEARCH_TOOLS)
"""With any other tool, a rule that has a pattern never matches."""


class Rule(NamedTuple):
    tool: str
    pattern: str | None


def parse(text: str) -> Rule:
    """Whatever is not `Tool(pattern)` is taken as a tool's name, however odd."""
    match = re.fullmatch(r"([^(]+)\((.*)\)", text, re.DOTALL)
    if not match:
        return Rule(tools.canonical(text), None)
    tool, pattern = match.groups()
    if pattern in ("", "*"):
        return Rule(tools.canonical(tool), None)
    return Rule(tools.canonical(tool), re.sub(r"\\([()\\])", r"\1", pattern))


def why_never_holds(event: Event, text: str) -> str | None:
    """Why no call can satisfy the rule. None if one might."""
    if not text:
        return None
    if not event.takes_if:
        return (
            f'{event.name} has no tool call to check an "if" against, '
            "so a handler with one never runs"
        )
    tool, pattern = parse(text)
    if why := _why_not_one_tool(tool):
        return why
    exists = tools.is_known(tool) or tool.startswith("mcp__")
    if exists and pattern is not None and tool not in PATTERN_TOOLS:
        return f'"if" cannot look into the input of {tool}, so a rule with a pattern never matches'
    return _why_unknown_tool(tool)


def _why_not_one_tool(tool: str) -> str | None:
    if not re.fullmatch(r"[\w-]+", tool):
        return (
            '"if" must be one rule for one tool, such as Bash(git *), '
            f'and no tool is named "{tool}"'
        )
    if tool.startswith("mcp__") and "__" not in tool.removeprefix("mcp__"):
        return '"if" needs the full name of one MCP tool; use the matcher for a whole server'
    return None


def _why_unknown_tool(tool: str) -> str | None:
    if tool in tools.FORMER_TOOLS:
        return f"Claude Code no longer has a {tool} tool"
    if tools.is_known(tool):
        return None
    if spelling := closest(tool, tools.TOOLS):
        return f'"if" names the tool "{tool}", which is spelled "{spelling}"'
    return None


class ToolCall:
    """One call, which is read once however many rules are compared with it."""

    def __init__(
        self, tool: str, tool_input: dict[str, Any], cwd: str, home: str, platform: str = "linux"
    ) -> None:
        self.tool = tools.canonical(tool)
        self.cwd = cwd
        self.home = home
        self.platform = platform
        value = tool_input.get(tools.main_field(self.tool) or "")
        self.value = value if isinstance(value, str) else ""

    @property
    def names(self) -> tuple[str, ...]:
        """A shell command that Monitor runs also counts as a Bash call."""
        if self.tool == "Monitor" and self.value:
            return (self.tool, "Bash")
        return (self.tool,)

    @cached_property
    def reading(self) -> bash_reading.Reading:
        if self.tool != "PowerShell":
            return bash_reading.read(self.value, self.home)
        texts = [text.strip() for text in re.split(r"[;|&\n]+", self.value.lower())]
        commands = [bash_reading.Command(text.split(), text) for text in texts if text]
        return bash_reading.Reading(commands)

    def why_not(self, text: str) -> str | None:
        """None if the call satisfies the rule."""
        tool, pattern = parse(text)
        if tool not in self.names:
            return f'its "if" is {text}, which covers {tool} alone, not {self.tool}'
        if pattern is None or self._matches(pattern):
            return None
        field = tools.main_field(self.tool) or "call"
        return f'its "if", {text}, does not match this {field.replace("_", " ")}'

    def doubt(self, text: str) -> str | None:
        """What the client cannot follow in the command, if the rule holds for that reason alone."""
        pattern = parse(text).pattern
        if pattern is None or self.tool not in tools.SHELL_TOOLS:
            return None
        if command_rules.reading_matches(pattern, self.reading._replace(doubt=None)):
            return None
        return self.reading.doubt

    def _matches(self, pattern: str) -> bool:
        if self.tool == "PowerShell":
            return command_rules.reading_matches(pattern.lower(), self.reading)
        if self.tool in tools.SHELL_TOOLS:
            return command_rules.reading_matches(pattern, self.reading)
        if self.tool in tools.FILE_TOOLS:
            return any(self._path_matches(pattern, path) for path in self._paths)
        if self.tool in tools.SEARCH_TOOLS:
            return command_rules.wildcard_matches(pattern, self.value)
        return False

    @cached_property
    def _paths(self) -> set[str]:
        """The file's absolute path, as given and with links resolved."""
        path = self._posix(self.value)
        if path.startswith("~/"):
            path = self._posix(self.home) + path[1:]
        path = posixpath.normpath(posixpath.join(self._posix(self.cwd), path))
        if self.platform != "win32" and path.isprintable():
            return {path, os.path.realpath(path)}
        return {path}

    def _posix(self, path: str) -> str:
        return as_posix(path, self.platform)

    def _path_matches(self, pattern: str, path: str) -> bool:
        """As a gitignore line below its anchor, or else as a wildcard over the whole path."""
        if pattern == path:
            return True
        if not pattern.startswith("/") and command_rules.wildcard_matches(pattern, path):
            return True
        anchor, line = self._split_anchor(pattern)
        folder = self._posix(anchor).rstrip("/") + "/"
        if not path.startswith(folder):
            return False
        return gitignore_matches(line.lower(), path.removeprefix(folder).lower())

    def _split_anchor(self, pattern: str) -> tuple[str, str]:
        """The folder that a pattern starts from, and the rest of the pattern."""
        if pattern.startswith("//"):
            return "/", pattern[1:]
        if pattern.startswith("~/"):
            return self.home, pattern[1:]
        return self.cwd, pattern.removeprefix("./")
