"""Whether one rule matches every call that another does. In doubt, the answer is no."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from claude_hooks.dispatch.matching import bash_reading
from claude_hooks.dispatch.matching.command_rules import pattern_matches
from claude_hooks.permissions import paths
from claude_hooks.permissions.rules import Permissions, Rule
from claude_hooks.permissions.tool_calls import covers_tool, host_matches, skill_matches
from claude_hooks.permissions.unchecked import why_only_exact

# An exact rule can allow a line that no wildcard would, so only plain lines count as covered.
_PLAIN_COMMAND = r"""(?:[\w@%+,./:=-]|"[\w @%+,./:=-]*"|'[\w @%+,./:=-]*'| (?![ =]))+"""
_FILE_TOOLS = ("Read", "Edit")
_LONGEST_KEY = 8


class RuleIndex:
    """Finds the rules that may cover a given one, without comparing it with all of them."""

    def __init__(self, permissions: Permissions, rules: Iterable[Rule]) -> None:
        self._permissions = permissions
        self._by_key: dict[tuple[str, ...], list[Rule]] = {}
        for rule in rules:
            self._by_key.setdefault(_key(rule.tool, rule.pattern), []).append(rule)

    def covering(self, narrow: Rule) -> Iterator[Rule]:
        """The widest first. A repeat of the rule is among them."""
        if not self._by_key:
            return
        key = _key(narrow.tool, narrow.pattern)
        for length in range(len(key) + 1):
            for wide in self._by_key.get(key[:length], ()):
                if wide is not narrow and covers(self._permissions, wide, narrow):
                    yield wide


@lru_cache(4096)
def _key(tool: str, pattern: str | None) -> tuple[str, ...]:
    """The tool, and the whole words or folders that the pattern starts with."""
    if tool.startswith("mcp__") or "*" in tool:
        return _whole_parts(tool, "__")
    text = (pattern or "*").removeprefix("./").lower()
    if tool == "WebFetch":
        text = " ".join(reversed(text.removeprefix("domain:").split(".")))
    parts = _whole_parts(re.sub(r":\*$", " *", text), r"[\s/]+")
    return tool, *parts[:_LONGEST_KEY]


def _whole_parts(pattern: str, separator: str) -> tuple[str, ...]:
    """Those before the part that has the first wildcard."""
    start, star, _ = pattern.partition("*")
    parts = tuple(re.split(separator, start))
    return parts[:-1] if star else parts


def covers(permissions: Permissions, wide: Rule, narrow: Rule) -> bool:
    if wide.pattern is None:
        return _covers_as_whole_tool(wide, narrow)
    if wide.tool != narrow.tool or narrow.pattern is None:
        return False
    if wide.tool in _FILE_TOOLS:
        return _covers_paths(permissions, wide, narrow)
    if wide.pattern == narrow.pattern:
        return True
    if wide.tool == "Bash":
        return _covers_commands(wide.pattern, narrow.pattern)
    if "*" in narrow.pattern:
        return False
    if wide.tool == "WebFetch":
        return host_matches(wide.pattern, narrow.pattern.removeprefix("domain:").lower())
    return wide.tool == "Skill" and skill_matches(wide.pattern, narrow.pattern)


def _covers_as_whole_tool(wide: Rule, narrow: Rule) -> bool:
    # `Edit` is about one tool, but `Edit(path)` also about Write and the shell.
    if narrow.tool in _FILE_TOOLS and narrow.pattern is not None:
        return False
    return wide.tool == narrow.tool or covers_tool(wide, narrow.tool)


def _covers_commands(wide: str, narrow: str) -> bool:
    start = re.sub(r"[: ]\*$", "", narrow)
    # With a final wildcard, what matches a command also matches it with more arguments.
    if start != narrow and not wide.endswith("*"):
        return False
    return pattern_matches(wide, start) and _is_plain(start)


def _is_plain(command: str) -> bool:
    if not re.fullmatch(_PLAIN_COMMAND, command) or re.match(r" |[^ ]*=", command):
        return False
    reading = bash_reading.read(command, home="~")
    return not reading.doubt and not why_only_exact(reading)


def _covers_paths(permissions: Permissions, wide: Rule, narrow: Rule) -> bool:
    outer = paths.anchored(permissions, wide)
    inner = paths.anchored(permissions, narrow)
    if "!" in outer.line[:1] + inner.line[:1] or not set(inner.roots) <= set(outer.roots):
        return False
    if outer.line == inner.line or outer.line in ("**", "/**"):
        return True
    # A line without a slash inside matches at any depth, so no folder covers it.
    folder = re.fullmatch(r"/?([\w./ -]+)/\*\*|([\w.-]+)", outer.line)
    if not folder or "/" not in inner.line.strip("/"):
        return False
    return inner.line.lstrip("/").startswith(f"{folder[1] or folder[2]}/")
