"""A handler's `if`: one permission rule, read more narrowly than the permission system reads it."""

import os
import posixpath
import re
import warnings
from functools import cached_property
from typing import Any, NamedTuple

from claude_hooks.dispatch.matching import bash_reading, command_rules, regexes
from claude_hooks.spec import tools
from claude_hooks.spec.event import Event
from claude_hooks.wording import closest

PATTERN_TOOLS = (*tools.SHELL_TOOLS, *tools.FILE_TOOLS, *tools.SEARCH_TOOLS)
"""With any other tool, a rule that has a pattern never matches."""
_HARMLESS_STARS = 3
"""With more, a path pattern could backtrack for long."""


class Rule(NamedTuple):
    tool: str
    pattern: str | None


def parse(text: str) -> Rule:
    """Whatever is not `Tool(pattern)` is taken as a tool's name, however odd."""
    found = re.fullmatch(r"([^(]+)\((.*)\)", text, re.DOTALL)
    if not found:
        return Rule(tools.canonical(text), None)
    return Rule(tools.canonical(found[1]), None if found[2] in ("", "*") else re.sub(r"\\([()\\])", r"\1", found[2]))


def why_never_holds(event: Event, text: str) -> str | None:
    """Why no call can satisfy the rule. None if one might."""
    if not text:
        return None
    if not event.takes_if:
        return f'{event.name} has no tool call to check an "if" against, so a handler with one never runs'
    tool, pattern = parse(text)
    if not re.fullmatch(r"[\w-]+", tool):
        return f'"if" must be one rule for one tool, such as Bash(git *), and no tool is named "{tool}"'
    if tool.startswith("mcp__") and "__" not in tool[5:]:
        return '"if" needs the full name of one MCP tool; use the matcher for a whole server'
    if pattern is not None and tool not in PATTERN_TOOLS and (tools.is_known(tool) or tool.startswith("mcp__")):
        return f'"if" cannot look into the input of {tool}, so a rule with a pattern never matches'
    if tool in tools.FORMER_TOOLS:
        return f"Claude Code no longer has a {tool} tool"
    if not tools.is_known(tool) and (meant := closest(tool, tools.TOOLS)):
        return f'"if" names the tool "{tool}", which is spelled "{meant}"'
    return None


class ToolCall:
    """One call, which is read once however many rules are compared with it."""

    def __init__(self, tool: str, tool_input: dict[str, Any], cwd: str, home: str, platform: str = "linux") -> None:
        self.tool, self.cwd, self.home, self.platform = tools.canonical(tool), cwd, home, platform
        value = tool_input.get(tools.main_field(self.tool) or "")
        self.value = value if isinstance(value, str) else ""

    @property
    def names(self) -> tuple[str, ...]:
        """A shell command that Monitor runs also counts as a Bash call."""
        return (self.tool, "Bash") if self.tool == "Monitor" and self.value else (self.tool,)

    @cached_property
    def reading(self) -> bash_reading.Reading:
        if self.tool != "PowerShell":
            return bash_reading.read(self.value, self.home)
        texts = [text.strip() for text in re.split(r"[;|&\n]+", self.value.lower())]
        return bash_reading.Reading([bash_reading.Command(text.split(), text) for text in texts if text])

    def why_not(self, text: str) -> str | None:
        """None if the call satisfies the rule."""
        tool, pattern = parse(text)
        if tool not in self.names:
            return f'its "if" is {text}, which covers {tool} alone, not {self.tool}'
        if pattern is None or self._matches(pattern):
            return None
        return f'its "if", {text}, does not match this {(tools.main_field(self.tool) or "call").replace("_", " ")}'

    def doubt(self, text: str) -> str | None:
        """What the client cannot follow in the command, if that is the only reason why the rule holds."""
        pattern = parse(text).pattern
        if pattern is None or self.tool not in tools.SHELL_TOOLS:
            return None
        return None if command_rules.reading_matches(pattern, self.reading._replace(doubt=None)) else self.reading.doubt

    def _matches(self, pattern: str) -> bool:
        if self.tool in tools.SHELL_TOOLS:
            return command_rules.reading_matches(
                pattern.lower() if self.tool == "PowerShell" else pattern, self.reading
            )
        if self.tool in tools.FILE_TOOLS:
            return any(self._path_matches(pattern, path) for path in self._paths)
        return self.tool in tools.SEARCH_TOOLS and command_rules.wildcard_matches(pattern, self.value)

    @cached_property
    def _paths(self) -> set[str]:
        path = self._posix(self.value)
        path = self._posix(self.home) + path[1:] if path.startswith("~/") else path
        path = posixpath.normpath(posixpath.join(self._posix(self.cwd), path))
        return {path, os.path.realpath(path)} if self.platform != "win32" and path.isprintable() else {path}

    def _posix(self, path: str) -> str:
        if self.platform != "win32":
            return path
        return re.sub(r"^([A-Za-z]):", lambda drive: f"/{drive[1].lower()}", path.replace("\\", "/"))

    def _path_matches(self, pattern: str, path: str) -> bool:
        """As a gitignore line below its anchor, or else as a wildcard over the whole path."""
        if pattern == path or (not pattern.startswith("/") and command_rules.wildcard_matches(pattern, path)):
            return True
        if pattern.startswith(("//", "~/")):
            root, line = "/" if pattern[0] == "/" else self.home, pattern[1:]
        else:
            root, line = self.cwd, pattern.removeprefix("./")
        folder = self._posix(root).rstrip("/") + "/"
        return path.startswith(folder) and _is_ignored(line.lower(), path.removeprefix(folder).lower())


def _is_ignored(line: str, relative: str) -> bool:
    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    try:
        # Python warns of the `[[` in a name such as [[...slug]]. The client has no negated character classes.
        with warnings.catch_warnings(action="ignore"):
            pattern = GitIgnoreBasicPattern(re.sub("/+", "/", line).replace("[!", r"[\!"))
    except (ValueError, re.error):
        return False
    if not (pattern.include and pattern.regex):
        return False
    # As in git, whatever lies in a folder that matches is matched too.
    paths = [relative[: end.start()] for end in re.finditer("/|$", relative)]
    if len(re.findall(r"\*+", line)) <= _HARMLESS_STARS:
        return any(map(pattern.regex.search, paths))
    regex = pattern.regex.pattern
    return not regexes.syntax_error(regex) and any(regexes.search(regex, path) for path in paths)
