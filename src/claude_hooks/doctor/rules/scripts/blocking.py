"""Scripts: refusing

Hooks that refuse everything, or refuse where nothing can be blocked.
"""

import re
from collections.abc import Iterator

from claude_hooks.doctor.analysis import guards, intent, phrases
from claude_hooks.doctor.analysis.guards import can_block, is_async
from claude_hooks.doctor.analysis.hook_code import Use, single_event_uses, uses
from claude_hooks.doctor.analysis.reading.facts import Exit, Output
from claude_hooks.doctor.problem import Problem
from claude_hooks.doctor.registry import code_rule
from claude_hooks.doctor.rules.costs import failure
from claude_hooks.doctor.rules.examples import guard, with_script
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.source import Hook
from claude_hooks.spec.events import EVENTS, effects

_MAY_SKIP_AN_EXIT = r"\b(?:return|for|while|set -\w*e)"
"""Ways in which a run can miss an exit that stands in no branch."""


@code_rule(
    "warning",
    infers_intent=True,
    bad=with_script('echo "Keep answers short." >&2\nexit 2', "UserPromptSubmit"),
    good=with_script('echo "Keep answers short."', "UserPromptSubmit"),
)
def always_blocks(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook on every prompt, or on every tool, exits 2 whatever its input.

    Nothing can be done in such a session. A hook that always refuses particular tools is left
    alone, since that is a way to ban them.
    """
    for use in single_event_uses(snapshot):
        if can_block(use.hook) and _fires_on_everything(use.hook) and _always_exits_2(use):
            where = use.code.locate(use.facts.exits[0].span)
            remedy = (
                "exit 2 only to refuse; to tell Claude something, give it as context and exit 0"
            )
            yield failure(use.hook, where, "the hook always ends here", remedy, exit_code=2)


def _fires_on_everything(hook: Hook) -> bool:
    if hook.event == "PreToolUse":
        return hook.matcher in (None, "", "*", ".*") and not hook.handler.get("if")
    return hook.event == "UserPromptSubmit"


def _always_exits_2(use: Use) -> bool:
    if not use.facts.exits or use.facts.delegates:
        return False
    first = use.facts.exits[0]
    if first.code != 2 or first.context.branches:
        return False
    return not re.search(_MAY_SKIP_AN_EXIT, use.code.text)


@code_rule(
    "warning",
    infers_intent=True,
    bad=with_script(guard(), "PermissionRequest"),
    good=with_script(guard()),
)
def refusal_has_no_effect(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook refuses on an event that takes no such refusal.

    SessionStart, Notification and their like cannot be blocked, and PermissionRequest only by a
    JSON answer. On PostToolUse the call has already run. Where the reason is at least passed on,
    this is a note.
    """
    # In code that several hooks share, the refusal is there for the hook that can block.
    blocking_code = {use.code for use in uses(snapshot) if _exit_2_blocks(use.hook)}
    for use in single_event_uses(snapshot):
        if use.code in blocking_code:
            continue
        if is_async(use.hook) or EVENTS[use.hook.event].replaces_builtin:
            continue
        if problem := _first_ineffective_refusal(use):
            yield problem


def _exit_2_blocks(hook: Hook) -> bool:
    return can_block(hook) and hook.event != "PermissionRequest"


def _first_ineffective_refusal(use: Use) -> Problem | None:
    for refusal in guards.refusals(use.facts):
        if refusal.context.is_rescue:
            continue
        if use.hook.event == "PermissionRequest":
            problem = _on_permission_request(use, refusal)
        elif effects(use.hook.event).objection_to == "claude":
            problem = _after_the_call(use, refusal)
        else:
            problem = _on_unblockable_event(use, refusal)
        if problem:
            return problem
    return None


def _on_permission_request(use: Use, refusal: Exit | Output) -> Problem | None:
    if isinstance(refusal, Output) or any(output.is_json for output in refusal.outputs):
        return None
    return _nothing_stopped(use, refusal)._replace(
        message="PermissionRequest ignores exit 2",
        remedy='answer with "decision": {"behavior": "deny"}, or move the hook to PreToolUse',
    )


def _after_the_call(use: Use, refusal: Exit | Output) -> Problem | None:
    # Exit 2 is the usual way to give Claude feedback here, so only its words show a late guard.
    if not phrases.objects(_words_of(refusal)):
        return None
    return _nothing_stopped(use, refusal)._replace(
        message=f"by {use.hook.event} the call has already run",
        cost="Nothing is stopped; Claude is only told.",
        severity="note",
    )


def _on_unblockable_event(use: Use, refusal: Exit | Output) -> Problem | None:
    problem = _nothing_stopped(use, refusal)
    if isinstance(refusal, Output):
        if guards.decision(refusal.answer) == "deny":
            return None  # invalid-answer reports it
    elif effects(use.hook.event).objection_to and not phrases.objects(_words_of(refusal)):
        return problem._replace(cost="Nothing is stopped; the user is only told.", severity="note")
    return problem


def _words_of(refusal: Exit | Output) -> str:
    if isinstance(refusal, Exit):
        return intent.message_of(refusal)
    # The decision itself would always read as an objection.
    return str(refusal.answer).replace("'deny'", "")


def _nothing_stopped(use: Use, refusal: Exit | Output) -> Problem:
    return Problem(
        where=use.code.locate(refusal.span),
        message=f"{use.hook.event} cannot be blocked",
        cost="Nothing is stopped.",
        remedy="refuse on PreToolUse or UserPromptSubmit",
        effect="fails-open",
        hook=use.hook,
    )
