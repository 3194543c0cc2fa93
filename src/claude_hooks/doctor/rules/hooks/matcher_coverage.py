"""Matchers

Those that are valid, but cover more or less than their author expects.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from claude_hooks.dispatch.matching import matchers
from claude_hooks.dispatch.matching.matcher_problems import branches, why_never_fires
from claude_hooks.doctor.analysis import hooks
from claude_hooks.doctor.problem import Fix, Problem
from claude_hooks.doctor.registry import rule
from claude_hooks.doctor.rules.examples import example
from claude_hooks.doctor.rules.hooks.broken_matchers import (
    at_matcher,
    is_also_registered_for,
    matcher_path,
)
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.edits import Delete, Put
from claude_hooks.settings.source import Hook
from claude_hooks.spec import tools
from claude_hooks.spec.event import Event

_MATCH_ALL = (".*", "^.*$", ".+", "**", ".")
_WORD_IN_BRACKETS = r"\[\^?(\w+)"
_NOT_IN_FILE_NAME = r"[*\\^$(,/]"
"""Characters that make a pattern or a path of it."""

_TOOL_LEFT_OUT = {"Edit": "Write", "Edit|MultiEdit": "Write", "Write": "Edit"}
"""By the matchers that cover only one of the two tools that change files."""
_NEW_TEXT_FIELDS = {"Write": "content", "Edit": "new_string"}
_READS_NEW_TEXT = r"tool_input.{0,20}\b(content|new_string)\b"
_MENTIONS_TEXT = r"content|(old|new)_string"


@rule("warning", bad=example("UserPromptSubmit", "deploy"), good=example("UserPromptSubmit"))
def ignored_matcher(snapshot: Snapshot) -> Iterator[Problem]:
    """A matcher is set on an event that takes none.

    It filters nothing: the hook runs every time.
    """
    for hook, event, matcher in hooks.groups(snapshot):
        asks_for_all = matcher.strip() in (*_MATCH_ALL, "", "all", event.name)
        if not event.subject and not asks_for_all:
            yield Problem(
                at_matcher(hook),
                message=f"{event.name} takes no matcher",
                cost=f"The hook runs on every {event.name}.",
                remedy="delete it, and filter in the script",
                effect="no-effect",
                fix=Fix(hook.source.path, (Delete(matcher_path(hook)),)),
                hook=hook,
            )


class _Coverage(NamedTuple):
    """Built-in tools. Both lists are empty unless the matcher is a regex that names some."""

    named: list[str]
    unnamed: list[str]
    """Those that it matches without naming them."""


@lru_cache(4096)
def _coverage(event: Event, matcher: str) -> _Coverage:
    if not event.is_tool_event or matchers.classify(event, matcher) != "regex":
        return _Coverage([], [])
    words = dict.fromkeys(re.findall(r"\w+", matcher))
    named = [word for word in words if tools.is_known(word)]
    if not named:
        return _Coverage([], [])
    intended = set(map(tools.canonical, named))
    others = [tool for tool in tools.TOOLS if tool not in intended]
    return _Coverage(named, [tool for tool in others if matchers.matches(event, matcher, tool)])


def _is_sweeping(event: Event, matcher: str) -> bool:
    if not _coverage(event, matcher).unnamed:
        return False
    if any(map(tools.is_known, re.findall(_WORD_IN_BRACKETS, matcher))):
        return True
    asks_for_all = any(branch in _MATCH_ALL for branch in branches(matcher))
    if asks_for_all:
        return False
    return all(matchers.matches(event, matcher, tool) for tool in (*tools.TOOLS, "mcp__a__b"))


@rule(
    "warning",
    infers_intent=True,
    bad=example(matcher="[Edit|Write]"),
    good=example(matcher="Edit|Write"),
)
def sweeping_matcher(snapshot: Snapshot) -> Iterator[Problem]:
    """A regex that names a few tools matches nearly all.

    An empty alternative or an unanchored `(?!...)` matches anything, and `[...]` matches any one of
    its letters.
    """
    for hook, event, matcher in hooks.groups(snapshot):
        if not _is_sweeping(event, matcher):
            continue
        named, unnamed = _coverage(event, matcher)
        suggestion = "|".join(named)
        is_negated = "(?!" in matcher or "[^" in matcher
        if is_negated:
            suggestion = f"^(?!({suggestion})$)"
        yield Problem(
            at_matcher(hook),
            message=f"this regex matches {len(unnamed)} built-in tools beside those that it names",
            cost="The hook runs on calls that it was not written for.",
            remedy=f'write "{suggestion}"',
            effect="fires-too-often",
            fix=Fix(hook.source.path, (Put(matcher_path(hook), suggestion),)),
            hook=hook,
        )


@rule("note", bad=example(matcher="(Edit|Write)"), good=example(matcher="^(Edit|Write)$"))
def unanchored_matcher(snapshot: Snapshot) -> Iterator[Problem]:
    """A regex matches more tools than it names.

    One special character makes the whole matcher a regex, which also matches inside longer names.
    So `(Edit|Write)` matches NotebookEdit and TodoWrite too.
    """
    for hook, event, matcher in hooks.groups(snapshot):
        named, unnamed = _coverage(event, matcher)
        longer_names = [tool for tool in unnamed if _has_name_inside(tool, named)]
        if longer_names and "(?!" not in matcher and not _is_sweeping(event, matcher):
            yield Problem(
                at_matcher(hook),
                message=f"this regex also matches {' and '.join(longer_names[:3])}",
                cost="The hook runs for those too, with other input fields.",
                remedy=f'write "^({matcher})$"',
                effect="fires-too-often",
                hook=hook,
            )


def _has_name_inside(tool: str, names: list[str]) -> bool:
    """A name at the start does not count, since `Task.*` is written to match those."""
    return any(name in tool for name in names) and not tool.startswith(tuple(names))


_LOG_PATH = "jq -r .tool_input.file_path >> edited.log"


@rule(
    "note",
    infers_intent=True,
    bad=example("PostToolUse", "Edit", command=_LOG_PATH),
    good=example("PostToolUse", "Edit|Write", command=_LOG_PATH),
)
def half_of_the_edits(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook about changed files covers Edit or Write, but not both.

    Claude changes files with either. The new text is in `content` for Write, and in `new_string`
    for Edit.
    """
    for hook, _, matcher in hooks.groups(snapshot):
        names = matchers.names(matcher)
        if "Edit" in names and "Write" in names:
            yield from _unread_text(snapshot, hook)
        elif matcher in _TOOL_LEFT_OUT and "if" not in hook.handler:
            yield from _unmatched_tool(snapshot, hook, _TOOL_LEFT_OUT[matcher])


def _unread_text(snapshot: Snapshot, hook: Hook) -> Iterator[Problem]:
    code = hooks.code(snapshot, hook)
    if "tool_name" in code or not re.search(_READS_NEW_TEXT, code):
        return
    for tool, field in _NEW_TEXT_FIELDS.items():
        if field not in code:
            yield Problem(
                at_matcher(hook),
                message=f"this hook does not read the text that {tool} is given",
                cost="What is written that way gets past it.",
                remedy=f"also read tool_input.{field}",
                hook=hook,
            )


def _unmatched_tool(snapshot: Snapshot, hook: Hook, tool: str) -> Iterator[Problem]:
    code = hooks.code(snapshot, hook)
    # A hook that reads the text is written for the fields of one tool.
    if "file_path" not in code or re.search(_MENTIONS_TEXT, code):
        return
    if not is_also_registered_for(snapshot, hook, tool):
        yield Problem(
            at_matcher(hook),
            message=f"this hook does not run for {tool}",
            cost="Files that are changed that way get past it.",
            remedy='write "Edit|Write"',
            hook=hook,
        )


@rule("warning", bad=example("FileChanged", "*.env"), good=example("FileChanged", ".env|.envrc"))
def unwatched_file(snapshot: Snapshot) -> Iterator[Problem]:
    """A FileChanged hook names no file to watch.

    Its matcher is also the list of files to watch: literal names in the working directory, joined
    with `|`. A pattern watches nothing. Not reported if some hook answers with `watchPaths`.
    """
    cost = "A pattern or a path starts no watch, so the hook does not run for those files."
    remedy = (
        'list the names, as in ".env|.envrc", or answer with "watchPaths" from a SessionStart hook'
    )
    for hook, event in snapshot.derived(hooks.with_events):
        if event.name == "FileChanged" and _watches_nothing(snapshot, hook, event):
            yield Problem(
                at_matcher(hook),
                message="FileChanged watches only the literal file names in its matcher",
                cost=cost,
                remedy=remedy,
                effect="never-fires",
                hook=hook,
            )


def _watches_nothing(snapshot: Snapshot, hook: Hook, event: Event) -> bool:
    matcher = hook.matcher or ""
    if not isinstance(matcher, str):
        return False
    if matcher and not re.search(_NOT_IN_FILE_NAME, matcher):
        return False
    if why_never_fires(event, matcher):
        return True
    return not snapshot.derived(_sets_watch_paths)


def _sets_watch_paths(snapshot: Snapshot) -> bool:
    return any("watchPaths" in hooks.code(snapshot, hook) for hook in snapshot.hooks)
