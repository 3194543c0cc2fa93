"""Hooks that overlap"""

import re
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from claude_hooks.dispatch.matching.firing import identity
from claude_hooks.doctor.analysis import guards, hooks, rewrites
from claude_hooks.doctor.analysis.hook_code import Launch, single_event_uses, started_by, uses_by
from claude_hooks.doctor.problem import Problem, at, at_field
from claude_hooks.doctor.registry import rule
from claude_hooks.doctor.rules.examples import LOCAL_SETTINGS, PUSH_GUARD, SETTINGS, example
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.scripts import fill_placeholders
from claude_hooks.settings.source import Hook

_ASSIGNMENT_OR_REDIRECT = r"^\S*=|[<>]"
_LOG = {".claude/hooks/log.sh": '#!/bin/sh\ncat >> "$CLAUDE_PROJECT_DIR/calls.log"\n'}
_RUN_LOG = '"$CLAUDE_PROJECT_DIR"/.claude/hooks/log.sh'


def _local_example(**handler: Any) -> dict[str, Any]:
    return {LOCAL_SETTINGS: example(**handler)[SETTINGS]}


def _file_and_line(snapshot: Snapshot, hook: Hook) -> str:
    return f"{snapshot.places.show(hook.source.path)}:{hook.line}"


def _running_hooks_sharing(snapshot: Snapshot, key: Callable[[Hook], Hashable]) -> list[Hook]:
    """The running hooks that have the same event and `key` as another hook."""
    return [hook for hook in hooks.beside_others(snapshot, key) if hooks.is_running(snapshot, hook)]


@rule(
    "warning",
    bad=example(command=PUSH_GUARD, onFailure="block") | _local_example(command=PUSH_GUARD),
    good=example(command=PUSH_GUARD, onFailure="block"),
)
def disarmed_guard(snapshot: Snapshot) -> Iterator[Problem]:
    """A second copy of a guard replaces it, and is weaker.

    Of handlers with the same `command`, `args` and `if`, only the last one in the highest layer
    runs, with its own `async`, `onFailure` and `timeout`.
    """
    for loser, winner in snapshot.derived(hooks.copies):
        weakening = hooks.weakening(loser, winner)
        if not weakening or not guards.is_guard(snapshot, loser):
            continue
        difference, cost = weakening
        place = _file_and_line(snapshot, loser)
        yield Problem(
            at(winner.source, winner.path),
            message=f"this copy replaces the guard at {place}, but {difference}",
            cost=cost,
            remedy="delete it",
            effect="fails-open",
            hook=winner,
        )


@rule("note", bad=example() | _local_example(), good=example())
def duplicate_hook(snapshot: Snapshot) -> Iterator[Problem]:
    """The same handler is registered twice.

    It runs once, with the fields of the later copy. A change to the other copy has no effect, or
    makes it run twice.
    """
    for loser, winner in snapshot.derived(hooks.copies):
        if hooks.weakening(loser, winner) and guards.is_guard(snapshot, loser):
            continue  # `disarmed_guard` reports it.
        yield Problem(
            at(winner.source, winner.path),
            message=f"this repeats the hook at {_file_and_line(snapshot, loser)}",
            cost="Only this copy runs.",
            remedy="delete one of the two",
            hook=winner,
        )


class _Job(NamedTuple):
    """The work of a hook that only starts a script, however its command is worded."""

    event: str
    condition: str | None
    script_name: str
    script: str | Path
    """Its text if that can be read, since a copy in another folder does the same work."""
    arguments: tuple[str, ...]


@rule(
    "warning",
    bad=example(command=_RUN_LOG) | _local_example(command=f"sh {_RUN_LOG}") | _LOG,
    good=example(command=_RUN_LOG) | _LOG,
)
def runs_twice(snapshot: Snapshot) -> Iterator[Problem]:
    """One script is registered twice, by different commands or as two copies of the file.

    Claude Code merges only equal commands, and never a plugin's with another's, so both run at the
    same moment. Registrations with a different `if` or different arguments are not reported.
    """
    first_hooks: dict[tuple[_Job | None, str], Hook] = {}
    for hook in _running_hooks_sharing(snapshot, partial(_job, snapshot)):
        job = _job(snapshot, hook)
        duplicates = []
        for subject in sorted(hooks.subjects(hook)):
            first = first_hooks.setdefault((job, subject), hook)
            if first is not hook and identity(first) != identity(hook):
                duplicates.append(first)
        if duplicates:
            yield Problem(
                at_field(hook, "command"),
                message=f"this runs the same script as {_file_and_line(snapshot, duplicates[0])}",
                cost="It runs twice, in parallel.",
                remedy="delete one of the two",
                effect="runs-twice",
                hook=hook,
            )


def _job(snapshot: Snapshot, hook: Hook) -> _Job | None:
    launches = started_by(snapshot, hook)
    if len(launches) != 1 or re.search(_ASSIGNMENT_OR_REDIRECT, hook.action):
        return None
    launch = launches[0]
    path = launch.invocation.script
    if not path:
        return None
    return _Job(
        event=hook.event,
        condition=hook.handler.get("if"),
        script_name=path.name,
        script=launch.script.text if launch.script else path,
        arguments=_script_arguments(launch),
    )


def _script_arguments(launch: Launch) -> tuple[str, ...]:
    words = launch.invocation.words
    arguments = words[words.index(launch.word) + 1 :]
    if launch.command.is_exec_form:
        return tuple(fill_placeholders(word.text, launch.variables) for word in arguments)
    return tuple(word.expand(launch.variables) or word.text for word in arguments)


def _side_by_side(event: str, matcher: str, *commands: str) -> dict[str, Any]:
    handlers = [{"type": "command", "command": command} for command in commands]
    return {SETTINGS: {"hooks": {event: [{"matcher": matcher, "hooks": handlers}]}}}


_TRIM = "sed -i 's/ *$//' \"$f\""
_UNTAB = "sed -i 's/\\t/  /g' \"$f\""
_EDITED = "f=$(jq -r .tool_input.file_path); "


@rule(
    "warning",
    bad=_side_by_side("PostToolUse", "Edit|Write", _EDITED + _TRIM, _EDITED + _UNTAB),
    good=_side_by_side("PostToolUse", "Edit|Write", f"{_EDITED}{_TRIM} && {_UNTAB}"),
)
def competing_rewrites(snapshot: Snapshot) -> Iterator[Problem]:
    """Two hooks rewrite the same file, or the same tool input, at the same time.

    Matching hooks run in parallel, whatever their order in the file. The one that finishes last
    wins.
    """
    earlier: list[tuple[Hook, frozenset[str]]] = []
    for hook in _running_hooks_sharing(snapshot, partial(_rewrites_anything, snapshot)):
        suffixes = _rewritten_suffixes(snapshot, hook)
        for other, other_suffixes in earlier:
            if rewrites.overlap(suffixes, other_suffixes) and _run_together(snapshot, other, hook):
                yield _race(snapshot, hook, other)
                break
        earlier.append((hook, suffixes))


def _race(snapshot: Snapshot, hook: Hook, other: Hook) -> Problem:
    target = "the tool's input" if hook.event == "PreToolUse" else "the same files"
    return Problem(
        at_field(hook, "command"),
        message=f"this hook and the one at {_file_and_line(snapshot, other)} both rewrite {target}",
        cost="They run in parallel, so one's change can be lost.",
        remedy="run the two steps in order from one hook",
        effect="race",
        hook=hook,
    )


def _rewrites_anything(snapshot: Snapshot, hook: Hook) -> bool:
    return bool(_rewritten_suffixes(snapshot, hook))


def _rewritten_suffixes(snapshot: Snapshot, hook: Hook) -> frozenset[str]:
    """Of the files that the hook rewrites after a call. A call's input counts as any suffix."""
    uses = uses_by(snapshot, hook)
    if hook.event == "PostToolUse":
        return frozenset().union(*map(rewrites.rewritten_suffixes, uses))
    if hook.event == "PreToolUse" and any(map(rewrites.rewrites_input, uses)):
        return frozenset({rewrites.ANY_SUFFIX})
    return frozenset()


def _run_together(snapshot: Snapshot, first: Hook, second: Hook) -> bool:
    """Whether one call starts both hooks, and they are not the same command or script."""
    if first.event != second.event or first.action == second.action:
        return False
    if hooks.subjects(first).isdisjoint(hooks.subjects(second)):
        return False
    first_condition, second_condition = first.handler.get("if"), second.handler.get("if")
    if first_condition and second_condition and first_condition != second_condition:
        return False
    scripts = hooks.scripts(snapshot, first)
    return not scripts or scripts != hooks.scripts(snapshot, second)


@rule(
    "warning",
    infers_intent=True,
    bad=_side_by_side("PreToolUse", "Edit|Write", _EDITED + _TRIM),
    good=_side_by_side("PostToolUse", "Edit|Write", _EDITED + _TRIM),
)
def rewrites_too_early(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook formats the file of an edit before that edit is made.

    On PreToolUse the file is still the old one, or does not exist yet.
    """
    after_edits = {hook.action for hook in snapshot.hooks if hook.event == "PostToolUse"}
    for use in single_event_uses(snapshot):
        hook = use.hook
        if hook.event != "PreToolUse" or hook.dropped_by or hook.action in after_edits:
            continue
        if rewrites.rewritten_suffixes(use) and hooks.subjects(hook) & {"Edit", "Write"}:
            yield Problem(
                at_field(hook, "command"),
                message="this hook rewrites the file before Claude changes it",
                cost="The new text is not formatted.",
                remedy="move the hook to PostToolUse",
                hook=hook,
            )
