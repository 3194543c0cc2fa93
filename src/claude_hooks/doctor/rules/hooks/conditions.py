"""The `if` field"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from claude_hooks.dispatch.matching import conditions, matchers
from claude_hooks.dispatch.matching.matcher_problems import why_never_fires
from claude_hooks.doctor.analysis import guards, hooks
from claude_hooks.doctor.problem import Fix, Problem, at_field
from claude_hooks.doctor.registry import rule
from claude_hooks.doctor.rules.examples import PUSH_GUARD, example
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.edits import Delete, Insert, Put
from claude_hooks.settings.source import Hook
from claude_hooks.spec import tools
from claude_hooks.spec.event import Event

_NEVER_RUNS = "The handler never runs."
_OTHER_EDITING_TOOL = {"Edit": "Write", "Write": "Edit"}

_JOINER = r"\s*(?:\|\|?|,|&&|\s(?:or|OR)\s)\s*"
_BETWEEN_RULES = rf"(?<=\))(?:{_JOINER}|\s+)(?=[A-Za-z]\w*(?:\(|$))"
"""A joiner or a space, after a closing parenthesis and before the name of a tool."""
_BRACE_ALTERNATIVES = r"([^{}]*)\{([^{}]*,[^{}]*)\}([^{}]*)"
_REGEX_SYNTAX = r"\^|\.\*\\\.|.*\\\.\w+\$\Z"
r"""A pattern that starts with `^` or `.*\.`, or ends like `\.py$`."""
_EXACT_COMMAND = r"Bash\([\w -]+\)"


class _Condition(NamedTuple):
    hook: Hook
    event: Event
    text: str


def _example(
    condition: str, event: str = "PreToolUse", matcher: str | None = "Bash", **fields: Any
) -> dict[str, Any]:
    return example(event, matcher, **{"if": condition}, **fields)


def _conditions(snapshot: Snapshot) -> list[_Condition]:
    written = []
    for hook, event in snapshot.derived(hooks.with_events):
        text = hook.handler.get("if")
        if text and isinstance(text, str):
            written.append(_Condition(hook, event, text))
    return written


def _alternatives(text: str) -> list[str]:
    """The rules that the text tries to join, or else just itself."""
    separator = _BETWEEN_RULES if "(" in text else _JOINER
    parts = re.split(separator, text.strip())
    if len(parts) > 1 and all(map(_starts_with_tool, parts)):
        return parts
    tool, pattern = conditions.parse(text)
    if not pattern:
        return [text]
    names = tool.split("|")
    if len(names) > 1 and all(map(tools.is_known, names)):
        return [f"{name}({pattern})" for name in names]
    if patterns := _split_pattern(tool, pattern):
        return [f"{tool}({part.strip()})" for part in patterns]
    return [text]


def _starts_with_tool(text: str) -> bool:
    name = text.partition("(")[0]
    is_mcp_tool = "__" in name
    return tools.is_known(name) or is_mcp_tool


def _split_pattern(tool: str, pattern: str) -> list[str] | None:
    """The patterns in `*.{js,ts}`, `*.js|*.ts` or `git *|gh *`."""
    if tool in tools.FILE_TOOLS:
        if braces := re.fullmatch(_BRACE_ALTERNATIVES, pattern):
            before, choices, after = braces.groups()
            return [before + choice + after for choice in choices.split(",")]
        return pattern.split("|")
    # With spaces around it, a bar is taken to be a pipeline.
    if tool == "Bash" and _has_pipe(pattern) and " | " not in pattern:
        return re.split(r"\|+", pattern)
    return None


def _has_pipe(pattern: str) -> bool:
    may_be_quoted = re.search(r"""["'\\(]""", pattern)
    return "|" in pattern and not may_be_quoted


def _why_dead(hook: Hook, event: Event, text: str) -> str | None:
    """Why the condition `text` would never hold for this hook."""
    if reason := conditions.why_never_holds(event, text):
        return reason
    tool, pattern = conditions.parse(text)
    matcher = hook.matcher if isinstance(hook.matcher, str) else None
    if not _may_match(event, matcher, tool):
        if why_never_fires(event, matcher):
            return None  # The rules about matchers report that.
        return f'"if" is about {tool}, which the matcher does not match'
    if not pattern:
        return None
    if tool in (*tools.FILE_TOOLS, "Bash") and re.match(_REGEX_SYNTAX, pattern):
        return 'the pattern of an "if" is no regex: its only wildcard is *'
    if tool == "Bash" and _has_pipe(pattern):
        return 'an "if" is compared with each command of a pipeline, so it never sees a pipe'
    return None


def _may_match(event: Event, matcher: str | None, tool: str) -> bool:
    """Whether the matcher may let through a call that an `if` about this tool applies to."""
    names = ("Bash", "Monitor") if tool == "Bash" else (tool,)
    return any(matchers.matches(event, matcher, name) is not False for name in names)


def _can_hold(hook: Hook, event: Event, text: str) -> bool:
    return len(_alternatives(text)) == 1 and not _why_dead(hook, event, text)


@rule("error", bad=_example("Bash(git *)", "Stop", None), good=_example("Bash(git *)"))
def dead_if(snapshot: Snapshot) -> Iterator[Problem]:
    """An `if` can never hold.

    It must be one permission rule, for a tool that the matcher matches, on an event about a tool
    call. On any other event a handler with an `if` never runs.
    """
    for hook, event, text in snapshot.derived(_conditions):
        if event.takes_if and len(_alternatives(text)) > 1:
            continue  # `joined_if` reports it.
        reason = _why_dead(hook, event, text)
        if not reason:
            continue
        path = (*hook.path, "if")
        corrected = tools.with_proper_case(text)
        if not event.takes_if:
            remedy = "delete it, and filter in the script"
            fix = Fix(hook.source.path, (Delete(path),))
        elif not _why_dead(hook, event, corrected):
            remedy = f'write "{corrected}"'
            fix = Fix(hook.source.path, (Put(path, corrected),), safe=True)
        else:
            remedy = "write one rule for a tool that the matcher matches, such as Bash(git *)"
            fix = None
        where = at_field(hook, "if")
        yield Problem(where, reason, _NEVER_RUNS, remedy, effect="never-fires", fix=fix, hook=hook)


@rule("error", bad=_example("Bash(git *)|Bash(gh *)"), good=_example("Bash(git *)"))
def joined_if(snapshot: Snapshot) -> Iterator[Problem]:
    """An `if` tries to hold several rules or patterns.

    Its syntax has no `|`, no commas and no `{a,b}`. Register the handler once for each rule.
    """
    for hook, event, text in snapshot.derived(_conditions):
        if not event.takes_if:
            continue
        rules = _alternatives(text)
        if len(rules) == 1:
            continue
        fix = None
        # Copies need a group to go into, and run if any rule holds, which `&&` does not ask for.
        if hook.group is not hook.handler and "&&" not in text:
            fix = _copy_for_each_rule(hook, rules)
        yield Problem(
            at_field(hook, "if"),
            message='"if" holds one rule with one pattern, and has no alternatives',
            cost=_NEVER_RUNS,
            remedy=f"register the handler once for each of {', '.join(rules)}",
            effect="never-fires",
            fix=fix,
            hook=hook,
        )


def _copy_for_each_rule(hook: Hook, rules: list[str]) -> Fix:
    """The handler keeps the last rule, and a copy for each other rule goes before it."""
    *earlier, last = rules
    index = int(hook.path[-1])
    copies = [Insert(hook.path, hook.handler | {"if": text}, index) for text in reversed(earlier)]
    return Fix(hook.source.path, (*copies, Put((*hook.path, "if"), last)))


@rule(
    "warning",
    bad=_example("Edit(*.py)", "PostToolUse", "Edit|Write"),
    good=_example("Edit(*.py)", "PostToolUse", "Edit"),
)
def if_misses_tool(snapshot: Snapshot) -> Iterator[Problem]:
    """An `if` shuts out a tool that the matcher lists.

    In a permission rule `Edit(...)` covers Write as well. In an `if` it covers Edit alone, so the
    hook does not run for new files.
    """
    for hook, event, text in snapshot.derived(_conditions):
        tool, pattern = conditions.parse(text)
        other = _OTHER_EDITING_TOOL.get(tool)
        if not pattern or other not in matchers.names(str(hook.matcher)):
            continue
        is_covered = (hook.event, hook.action, other) in snapshot.derived(_tools_in_conditions)
        if is_covered or not _can_hold(hook, event, text):
            continue
        yield Problem(
            at_field(hook, "if"),
            message=f'this "if" covers {tool} alone, though the matcher also lists {other}',
            cost=f"The handler never runs for {other}.",
            remedy=(
                f'register it again with "if": "{other}({pattern})", '
                f"or take {other} out of the matcher"
            ),
            hook=hook,
        )


def _tools_in_conditions(snapshot: Snapshot) -> set[tuple[str, str, str]]:
    """The event and action of each hook, with the tool that its `if` is about."""
    return {
        (hook.event, hook.action, conditions.parse(str(hook.handler.get("if"))).tool)
        for hook in snapshot.hooks
    }


@rule(
    "note",
    bad=_example("Bash(git push *)", command="echo 'Ask before pushing.' >&2; exit 2"),
    good=example(matcher="Bash", command=PUSH_GUARD),
)
def guard_behind_if(snapshot: Snapshot) -> Iterator[Problem]:
    """A guard runs only for commands that match an `if`.

    A guard is a hook that refuses some calls. `Bash(git *)` does not match `/usr/bin/git` or
    `bash -c 'git ...'`, so the guard is not asked about those.
    """
    for hook, event, text in snapshot.derived(_conditions):
        if not text.startswith("Bash(") or not _can_hold(hook, event, text):
            continue
        if guards.is_guard(snapshot, hook):
            yield Problem(
                at_field(hook, "if"),
                message='this guard sits behind an "if"',
                cost="A full path or `bash -c` gets a command past it.",
                remedy='delete the "if", and decide in the script',
                hook=hook,
            )


@rule("note", infers_intent=True, bad=_example("Bash(git push)"), good=_example("Bash(git push *)"))
def if_without_wildcard(snapshot: Snapshot) -> Iterator[Problem]:
    """An `if` names a command without a `*`.

    It then holds for exactly that command, and not with any further argument.
    """
    for hook, event, text in snapshot.derived(_conditions):
        if re.fullmatch(_EXACT_COMMAND, text) and not _why_dead(hook, event, text):
            yield Problem(
                at_field(hook, "if"),
                message='this "if" holds for one exact command',
                cost="With another argument, the handler does not run.",
                remedy=f'write "{text.removesuffix(")")} *)"',
                hook=hook,
            )
