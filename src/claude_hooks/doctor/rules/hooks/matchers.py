"""Matchers

Those that match nothing, in whole or in part.
"""

from collections.abc import Iterator

from claude_hooks.doctor.problem import Problem
from claude_hooks.doctor.registry import rule
from claude_hooks.doctor.rules.examples import example
from claude_hooks.doctor.rules.hooks.broken_matchers import broken_matchers
from claude_hooks.doctor.snapshot import Snapshot


@rule("error", bad=example(matcher="bash"), good=example(matcher="Bash"))
def matcher_case(snapshot: Snapshot) -> Iterator[Problem]:
    """A name in a matcher has the wrong case.

    Matchers are case-sensitive.
    """
    return broken_matchers(snapshot, "wrong-case")


@rule(
    "error",
    bad=example(matcher="Bash(git *)"),
    good=example(matcher="Bash", **{"if": "Bash(git *)"}),
)
def rule_as_matcher(snapshot: Snapshot) -> Iterator[Problem]:
    """A matcher is written like a permission rule.

    A matcher is compared with the tool's name alone. To filter by what the tool is given, use the
    handler's `if`.
    """
    return broken_matchers(snapshot, "permission-syntax")


@rule("error", bad=example(matcher="mcp__github"), good=example(matcher="mcp__github__.*"))
def bare_mcp_server(snapshot: Snapshot) -> Iterator[Problem]:
    """A matcher names an MCP server, and no tool.

    That works in a permission rule. In a matcher it is compared exactly, and equals no tool's name.
    """
    return broken_matchers(snapshot, "bare-mcp-server")


@rule(
    "error",
    bad=example(matcher="Bash,mcp__github__.*"),
    good=example(matcher="Bash|mcp__github__.*"),
)
def dead_matcher(snapshot: Snapshot) -> Iterator[Problem]:
    """A matcher can match nothing.

    It is an invalid JavaScript regex, uses another dialect's syntax such as `(?i)`, is a file glob,
    is a comma list that one special character has turned into a regex, or is a value that the event
    never has.
    """
    return broken_matchers(snapshot, "dead")


@rule(
    "warning",
    infers_intent=True,
    bad=example(matcher="Edit|Wirte"),
    good=example(matcher="Edit|Write"),
)
def matcher_name(snapshot: Snapshot) -> Iterator[Problem]:
    """A name in a matcher is misspelt or out of date.

    There is no complete list of tools, so a name is reported only if it is close to a known one, is
    what another agent calls that tool, or cannot be a name.
    """
    return broken_matchers(snapshot, "wrong-name")


@rule("note", bad=example(matcher="Edit|MultiEdit|Write"), good=example(matcher="Edit|Write"))
def former_tool(snapshot: Snapshot) -> Iterator[Problem]:
    """A matcher lists a tool that Claude Code no longer has.

    The other names still work.
    """
    for problem in broken_matchers(snapshot, "former-tool"):
        yield problem._replace(cost="Nothing is lost.")
