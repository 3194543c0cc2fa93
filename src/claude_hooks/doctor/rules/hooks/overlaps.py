"""Hooks that overlap"""

import re
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from typing import Any

from claude_hooks.dispatch.matching.firing import identity
from claude_hooks.doctor.analysis import guards, hooks, rewrites
from claude_hooks.doctor.analysis.hook_code import single_event_uses, started_by, uses_by
from claude_hooks.doctor.problem import Problem, at, at_field
from claude_hooks.doctor.registry import rule
from claude_hooks.doctor.rules.examples import example
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.scripts import fill_placeholders
from claude_hooks.settings.source import Hook

_FILE = ".claude/settings.json"
_LOCAL = ".claude/settings.local.json"
_GUARD = "if grep -q 'git push'; then echo 'Ask before pushing.' >&2; exit 2; fi"
_LOG = {".claude/hooks/log.sh": '#!/bin/sh\ncat >> "$CLAUDE_PROJECT_DIR/calls.log"\n'}
_RUN_LOG = '"$CLAUDE_PROJECT_DIR"/.claude/hooks/log.sh'


def _line(snapshot: Snapshot, hook: Hook) -> str:
    return f"{snapshot.places.show(hook.source.path)}:{hook.line}"


def _rivals(snapshot: Snapshot, key: Callable[[Snapshot, Hook], Hashable]) -> list[Hook]:
    return [hook for hook in hooks.beside_others(snapshot, partial(key, snapshot)) if hooks.is_running(snapshot, hook)]


@rule(
    "warning",
    bad=example(command=_GUARD, onFailure="block") | {_LOCAL: example(command=_GUARD)[_FILE]},
    good=example(command=_GUARD, onFailure="block"),
)
def disarmed_guard(snapshot: Snapshot) -> Iterator[Problem]:
    """A second copy of a guard replaces it, and is weaker.

    Of handlers with the same `command`, `args` and `if`, only the last one in the highest layer runs, with its own
    `async`, `onFailure` and `timeout`.
    """
    for loser, winner in snapshot.derived(hooks.copies):
        if (weakening := hooks.weakening(loser, winner)) and guards.is_guard(snapshot, loser):
            message = f"this copy replaces the guard at {_line(snapshot, loser)}, but {weakening[0]}"
            yield Problem(at(winner.source, winner.path), message, weakening[1], "delete it", "fails-open", hook=winner)


@rule("note", bad=example() | {_LOCAL: example()[_FILE]}, good=example())
def duplicate_hook(snapshot: Snapshot) -> Iterator[Problem]:
    """The same handler is registered twice.

    It runs once, as the later copy has it. A change to the other copy has no effect, or makes it run twice.
    """
    for loser, winner in snapshot.derived(hooks.copies):
        if not (hooks.weakening(loser, winner) and guards.is_guard(snapshot, loser)):
            message, cost = f"this repeats the hook at {_line(snapshot, loser)}", "Only this copy runs."
            yield Problem(at(winner.source, winner.path), message, cost, "delete one of the two", hook=winner)


@rule(
    "warning",
    bad=example(command=_RUN_LOG) | {_LOCAL: example(command=f"sh {_RUN_LOG}")[_FILE]} | _LOG,
    good=example(command=_RUN_LOG) | _LOG,
)
def runs_twice(snapshot: Snapshot) -> Iterator[Problem]:
    """One script is registered twice, in different words or as two copies.

    Claude Code merges only equal commands, and never a plugin's with another's, so both run at the same moment.
    Registrations with a different `if` or different arguments are not reported.
    """
    earlier: dict[Hashable, Hook] = {}
    for hook in _rivals(snapshot, _job):
        job = _job(snapshot, hook)
        twins = [earlier.setdefault((job, subject), hook) for subject in sorted(hooks.subjects(hook))]
        if twin := next((twin for twin in twins if identity(twin) != identity(hook)), None):
            message, cost = f"this runs the same script as {_line(snapshot, twin)}", "It runs twice, in parallel."
            yield Problem(at_field(hook, "command"), message, cost, "delete one of the two", "runs-twice", hook=hook)


def _job(snapshot: Snapshot, hook: Hook) -> Hashable:
    """The script and its arguments, for a command that does nothing else."""
    started = started_by(snapshot, hook)
    if len(started) != 1 or not started[0].invocation.script or re.search(r"^\S*=|[<>]", hook.action):
        return None
    launch, path = started[0], started[0].invocation.script
    words, variables = launch.invocation.words, launch.variables
    arguments = [
        fill_placeholders(word.text, variables) if launch.command.is_exec_form else word.expand(variables) or word.text
        for word in words[words.index(launch.word) + 1 :]
    ]
    # A copy of the script in another folder does the same work.
    return hook.event, hook.handler.get("if"), path.name, launch.script.text if launch.script else path, *arguments


def _side_by_side(event: str, matcher: str, *commands: str) -> dict[str, Any]:
    handlers = [{"type": "command", "command": command} for command in commands]
    return {_FILE: {"hooks": {event: [{"matcher": matcher, "hooks": handlers}]}}}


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

    Matching hooks run in parallel, whatever their order in the file. The one that finishes last wins.
    """
    earlier: list[tuple[Hook, frozenset[str]]] = []
    for hook in _rivals(snapshot, lambda snapshot, hook: bool(_rewritten(snapshot, hook))):
        targets = _rewritten(snapshot, hook)
        rivals = (other for other, others in earlier if rewrites.overlap(targets, others))
        if rival := next((other for other in rivals if _run_together(snapshot, other, hook)), None):
            what = "the tool's input" if hook.event == "PreToolUse" else "the same files"
            yield Problem(
                at_field(hook, "command"),
                f"this hook and the one at {_line(snapshot, rival)} both rewrite {what}",
                "They run in parallel, so one's change can be lost.",
                "run the two steps in order from one hook",
                "race",
                hook=hook,
            )
        earlier.append((hook, targets))


def _rewritten(snapshot: Snapshot, hook: Hook) -> frozenset[str]:
    """The suffixes of the files that the hook rewrites after a call. The input of a call counts as any suffix."""
    own = uses_by(snapshot, hook)
    if hook.event == "PostToolUse":
        return frozenset().union(*map(rewrites.rewritten_suffixes, own))
    if hook.event == "PreToolUse" and any(map(rewrites.rewrites_input, own)):
        return frozenset({rewrites.ANY_SUFFIX})
    return frozenset()


def _run_together(snapshot: Snapshot, one: Hook, other: Hook) -> bool:
    if one.event != other.event or one.action == other.action or not hooks.subjects(one) & hooks.subjects(other):
        return False
    conditions = one.handler.get("if"), other.handler.get("if")
    if all(conditions) and conditions[0] != conditions[1]:
        return False
    scripts = hooks.scripts(snapshot, one)
    return not scripts or scripts != hooks.scripts(snapshot, other)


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
            message, cost = "this hook rewrites the file before Claude changes it", "The new text is not formatted."
            yield Problem(at_field(hook, "command"), message, cost, "move the hook to PostToolUse", hook=hook)
