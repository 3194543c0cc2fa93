"""The `if` field"""

import re
from collections.abc import Iterator
from typing import Any

from claude_hooks.dispatch.matching import conditions, matchers
from claude_hooks.dispatch.matching.matcher_problems import why_never_fires
from claude_hooks.doctor.analysis import guards, hooks
from claude_hooks.doctor.problem import Fix, Problem, at_field
from claude_hooks.doctor.registry import rule
from claude_hooks.doctor.rules.examples import example
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.edits import Delete, Insert, Put
from claude_hooks.settings.source import Hook
from claude_hooks.spec import tools
from claude_hooks.spec.event import Event

_NEVER = "The handler never runs."

_JOINER = r"\s*(?:\|\|?|,|&&|\s(?:or|OR)\s)\s*"


def _example(condition: str, event: str = "PreToolUse", matcher: str | None = "Bash", **fields: Any) -> dict[str, Any]:
    return example(event, matcher, **{"if": condition}, **fields)


def _conditions(snapshot: Snapshot) -> list[tuple[Hook, Event, str]]:
    pairs = snapshot.derived(hooks.with_events)
    return [(hook, event, text) for hook, event in pairs if (text := hook.handler.get("if")) and isinstance(text, str)]


def _alternatives(text: str) -> list[str]:
    """The rules that the text tries to join, or else just itself."""
    parts = re.split(rf"(?<=\))(?:{_JOINER}|\s+)(?=[A-Za-z]\w*(?:\(|$))" if "(" in text else _JOINER, text.strip())
    if len(parts) > 1 and all(tools.is_known(tool := part.partition("(")[0]) or "__" in tool for part in parts):
        return parts
    tool, pattern = conditions.parse(text)
    if pattern and len(names := tool.split("|")) > 1 and all(map(tools.is_known, names)):
        return [f"{name}({pattern})" for name in names]
    if pattern and tool in tools.FILE_TOOLS:
        braces = re.fullmatch(r"([^{}]*)\{([^{}]*,[^{}]*)\}([^{}]*)", pattern)
        patterns = [braces[1] + choice + braces[3] for choice in braces[2].split(",")] if braces else pattern.split("|")
        return [f"{tool}({each.strip()})" for each in patterns]
    if pattern and tool == "Bash" and _has_pipe(pattern) and " | " not in pattern:
        return [f"Bash({each.strip()})" for each in re.split(r"\|+", pattern)]
    return [text]


def _has_pipe(pattern: str) -> bool:
    return "|" in pattern and not re.search(r"""["'\\(]""", pattern)


def _why_dead(hook: Hook, event: Event, text: str) -> str | None:
    if why := conditions.why_never_holds(event, text):
        return why
    tool, pattern = conditions.parse(text)
    matcher = hook.matcher if isinstance(hook.matcher, str) else None
    names = ("Bash", "Monitor") if tool == "Bash" else (tool,)
    if not any(matchers.matches(event, matcher, name) is not False for name in names):
        return None if why_never_fires(event, matcher) else f'"if" is about {tool}, which the matcher does not match'
    if pattern and tool in (*tools.FILE_TOOLS, "Bash") and re.match(r"\^|\.\*\\\.|.*\\\.\w+\$\Z", pattern):
        return 'the pattern of an "if" is no regex: its only wildcard is *'
    if pattern and tool == "Bash" and _has_pipe(pattern):
        return 'an "if" is compared with each command of a pipeline, so it never sees a pipe'
    return None


@rule("error", bad=_example("Bash(git *)", "Stop", None), good=_example("Bash(git *)"))
def dead_if(snapshot: Snapshot) -> Iterator[Problem]:
    """An `if` can never hold.

    It must be one permission rule, for a tool that the matcher matches, on an event about a tool call. On any other
    event a handler with an `if` never runs.
    """
    for hook, event, text in snapshot.derived(_conditions):
        if (not event.takes_if or len(_alternatives(text)) == 1) and (why := _why_dead(hook, event, text)):
            path, meant = (*hook.path, "if"), tools.with_proper_case(text)
            fix, remedy = None, "write one rule for a tool that the matcher matches, such as Bash(git *)"
            if not event.takes_if:
                fix, remedy = Fix(hook.source.path, (Delete(path),)), "delete it, and filter in the script"
            elif not _why_dead(hook, event, meant):
                fix, remedy = Fix(hook.source.path, (Put(path, meant),), safe=True), f'write "{meant}"'
            yield Problem(at_field(hook, "if"), why, _NEVER, remedy, "never-fires", fix, hook)


@rule("error", bad=_example("Bash(git *)|Bash(gh *)"), good=_example("Bash(git *)"))
def joined_if(snapshot: Snapshot) -> Iterator[Problem]:
    """An `if` tries to hold several rules or patterns.

    It has no `|`, no commas and no `{a,b}`. Register the handler once for each rule.
    """
    for hook, event, text in snapshot.derived(_conditions):
        if event.takes_if and len(rules := _alternatives(text)) > 1:
            fix = None
            if hook.group is not hook.handler and "&&" not in text:
                copies = (Insert(hook.path, hook.handler | {"if": each}, int(hook.path[-1])) for each in rules[-2::-1])
                fix = Fix(hook.source.path, (*copies, Put((*hook.path, "if"), rules[-1])))
            remedy = f"register the handler once for each of {', '.join(rules)}"
            message = '"if" holds one rule with one pattern, and has no alternatives'
            yield Problem(at_field(hook, "if"), message, _NEVER, remedy, "never-fires", fix, hook)


@rule(
    "warning",
    bad=_example("Edit(*.py)", "PostToolUse", "Edit|Write"),
    good=_example("Edit(*.py)", "PostToolUse", "Edit"),
)
def if_misses_tool(snapshot: Snapshot) -> Iterator[Problem]:
    """An `if` shuts out a tool that the matcher lists.

    In a permission rule `Edit(...)` covers Write as well. In an `if` it covers Edit alone, so new files are missed.
    """
    if not (filtered := snapshot.derived(_conditions)):
        return
    covered = {(hook.event, hook.action, conditions.parse(str(hook.handler.get("if"))).tool) for hook in snapshot.hooks}
    for hook, event, text in filtered:
        tool, pattern = conditions.parse(text)
        other = {"Edit": "Write", "Write": "Edit"}.get(tool)
        is_missed = other in matchers.names(str(hook.matcher)) and (hook.event, hook.action, other) not in covered
        if pattern and is_missed and len(_alternatives(text)) == 1 and not _why_dead(hook, event, text):
            yield Problem(
                at_field(hook, "if"),
                f'this "if" covers {tool} alone, though the matcher also lists {other}',
                f"The handler never runs for {other}.",
                f'register it again with "if": "{other}({pattern})", or take {other} out of the matcher',
                hook=hook,
            )


@rule(
    "note",
    bad=_example("Bash(git push *)", command="echo 'Ask before pushing.' >&2; exit 2"),
    good=example(matcher="Bash", command="if grep -q 'git push'; then echo 'Ask before pushing.' >&2; exit 2; fi"),
)
def guard_behind_if(snapshot: Snapshot) -> Iterator[Problem]:
    """A guard runs only for commands that match an `if`.

    `Bash(git *)` misses `/usr/bin/git` and `bash -c 'git ...'`, so the guard is not asked about those.
    """
    for hook, event, text in snapshot.derived(_conditions):
        is_sound = text.startswith("Bash(") and len(_alternatives(text)) == 1 and not _why_dead(hook, event, text)
        if is_sound and guards.is_guard(snapshot, hook):
            message, cost = 'this guard sits behind an "if"', "A full path or `bash -c` gets a command past it."
            yield Problem(at_field(hook, "if"), message, cost, 'delete the "if", and decide in the script', hook=hook)


@rule("note", infers_intent=True, bad=_example("Bash(git push)"), good=_example("Bash(git push *)"))
def if_without_wildcard(snapshot: Snapshot) -> Iterator[Problem]:
    """An `if` names a command without a `*`.

    It then holds for exactly that command, and not with any further argument.
    """
    for hook, event, text in snapshot.derived(_conditions):
        if re.fullmatch(r"Bash\([\w -]+\)", text) and not _why_dead(hook, event, text):
            cost, remedy = "With another argument, the handler does not run.", f'write "{text[:-1]} *)"'
            yield Problem(at_field(hook, "if"), 'this "if" holds for one exact command', cost, remedy, hook=hook)
