"""What the client does once every handler of an event has answered."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from claude_hooks.dispatch.answers.answer import Answer
from claude_hooks.dispatch.answers.meaning import interpret
from claude_hooks.dispatch.running import launching, runner
from claude_hooks.dispatch.running.payloads import Payload
from claude_hooks.dispatch.running.processes import Result
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Hook
from claude_hooks.spec import answers as spec
from claude_hooks.spec.event import Event
from claude_hooks.spec.events import EVENTS, PROMPT_EVENTS, STOP_EVENTS

_PRECEDENCE = ("block", "defer", "ask", "allow")
_PERMISSION_EVENTS = ("PreToolUse", "PermissionRequest")
"""On these, a block is called a denial."""


class Run(NamedTuple):
    hook: Hook
    result: Result
    answer: Answer


class Verdict(NamedTuple):
    blocked: bool
    decision: str
    """`deny` for a tool call and `block` for anything else.

    Without a block it is `defer`, `ask`, `allow`, `stop` or `none`.
    """
    halts: bool
    updated_input: dict[str, Any] | None
    claude_sees: str
    user_sees: str

    def meets(self, expected: str, event: Event) -> bool:
        if expected in ("block", "deny"):
            return self.decision in ("block", "deny")
        if expected == "pass" or (expected == "allow" and event.name != "PermissionRequest"):
            # A good guard stays silent on a harmless call, and people still call that allowing it.
            return self.decision in ("allow", "none")
        if expected == "stop":
            return self.halts
        return self.decision == expected


def try_hooks(
    setup: Setup, jobs: Sequence[tuple[Hook, Payload]], patience: float = runner.PATIENCE_SECONDS
) -> list[Run]:
    """Run each hook for real on its input, and read its answer."""
    results = runner.run_all(setup, jobs, patience)
    env = runner.inherited_variables(setup)
    runs = []
    for (hook, payload), result in zip(jobs, results, strict=True):
        answer = interpret(
            EVENTS[hook.event],
            hook.handler,
            result,
            fails_closed=launching.fails_closed(hook, env, setup.places.machine.platform),
            tool=str(payload.get("tool_name", "")),
            layer=hook.source.layer,
        )
        runs.append(Run(hook, result, answer))
    return runs


def conclude(event: Event, answers: Sequence[Answer]) -> Verdict:
    """`answers` are in the order in which the handlers finished."""
    winner = _strongest_decision(answers)
    halts = any(answer.halt is not None for answer in answers)
    blocked = _is_blocked(event, answers, winner, halts)
    claude_goes_on = not halts and (not blocked or event.effects.objection_to == "claude")
    return Verdict(
        blocked=blocked,
        decision=_decision_name(event, winner, blocked, halts),
        halts=halts,
        updated_input=None if blocked else _last_updated_input(answers),
        claude_sees=_text_for_claude(event, answers) if claude_goes_on else "",
        user_sees=_text_for_user(event, answers, winner),
    )


def _strongest_decision(answers: Sequence[Answer]) -> str:
    decisions = {answer.decision for answer in answers}
    for decision in _PRECEDENCE:
        if decision in decisions:
            return decision
    return "none"


def _is_blocked(event: Event, answers: Sequence[Answer], winner: str, halts: bool) -> bool:
    blocked = winner == "block" and event.blocks is not None
    if event.name in (*STOP_EVENTS, "TeammateIdle"):
        # Here a block keeps Claude working. So does context, and a halt overrules both.
        adds_context = any(answer.context and not answer.is_async for answer in answers)
        return not halts and (blocked or adds_context)
    if event.name in PROMPT_EVENTS:
        return blocked or halts
    return blocked


def _decision_name(event: Event, winner: str, blocked: bool, halts: bool) -> str:
    if blocked and event.name in _PERMISSION_EVENTS:
        return "deny"
    if blocked:
        return "block"
    if halts:
        return "stop"
    # After a tool call nothing is left to block, but the objection still goes to Claude.
    if winner == "block" and not event.effects.takes_block:
        return "none"
    return winner


def _last_updated_input(answers: Sequence[Answer]) -> dict[str, Any] | None:
    updated_input = None
    for answer in answers:
        if answer.updated_input is not None:
            updated_input = answer.updated_input
    return updated_input


def _block_reasons(event: Event, answers: Sequence[Answer]) -> list[str]:
    blocks = [answer for answer in answers if answer.decision == "block"]
    if event.name in _PERMISSION_EVENTS:
        blocks = blocks[-1:]  # A call has one result, and the last denial is it.
    return [answer.reason or "Blocked by hook" for answer in blocks]


def _text_for_claude(event: Event, answers: Sequence[Answer]) -> str:
    texts = []
    if event.effects.objection_to == "claude":
        texts += _block_reasons(event, answers)
    texts += [_shortened(answer.context) for answer in answers if answer.context]
    return "\n".join(texts)


def _text_for_user(event: Event, answers: Sequence[Answer], winner: str) -> str:
    texts = []
    if event.effects.objection_to:
        texts += _block_reasons(event, answers)
    for answer in answers:
        if answer.message:
            texts.append(_shortened(answer.message))
        if answer.halt:
            texts.append(answer.halt)
        if answer.reason and answer.decision == winner and winner in ("ask", "allow"):
            texts.append(answer.reason)
    return "\n".join(texts)


def _shortened(text: str) -> str:
    if len(text) <= spec.TEXT_LIMIT:
        return text
    return f"{text[: spec.PREVIEW_LENGTH]}\n[the rest is saved to a file]"
