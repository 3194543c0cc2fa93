"""What the client does once every handler of an event has answered."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from claude_hooks.dispatch.answers.meaning import Answer, interpret
from claude_hooks.dispatch.running import launching, runner
from claude_hooks.dispatch.running.payloads import Payload
from claude_hooks.dispatch.running.processes import Result
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Hook
from claude_hooks.spec import answers as spec
from claude_hooks.spec.event import Event
from claude_hooks.spec.events import EVENTS, PROMPT_EVENTS, STOP_EVENTS

_PRECEDENCE = ("block", "defer", "ask", "allow")
_SAY_DENY = ("PreToolUse", "PermissionRequest")


class Run(NamedTuple):
    hook: Hook
    result: Result
    answer: Answer


class Verdict(NamedTuple):
    blocked: bool
    decision: str
    """`deny` for a tool call and `block` for anything else; `defer`, `ask`, `allow`; `stop`; or `none`."""
    halts: bool
    updated_input: dict[str, Any] | None
    claude_sees: str
    user_sees: str

    def meets(self, expected: str, event: Event) -> bool:
        if expected in ("block", "deny"):
            return self.decision in ("block", "deny")
        if expected == "pass" or (expected == "allow" and event.name != "PermissionRequest"):
            # A good guard stays silent on a harmless call, and people still say that it allows the call.
            return self.decision in ("allow", "none")
        return self.halts if expected == "stop" else self.decision == expected


def try_hooks(
    setup: Setup, jobs: Sequence[tuple[Hook, Payload]], patience: float = runner.PATIENCE_SECONDS
) -> list[Run]:
    """Run each hook for real on its input, and read its answer."""
    machine, runs = setup.places.machine, []
    for (hook, payload), result in zip(jobs, runner.run_all(setup, jobs, patience), strict=True):
        fails_closed = launching.fails_closed(hook, runner.inherited_variables(setup), machine.platform)
        tool = str(payload.get("tool_name", ""))
        answer = interpret(EVENTS[hook.event], hook.handler, result, fails_closed, tool, hook.source.layer)
        runs.append(Run(hook, result, answer))
    return runs


def conclude(event: Event, answers: Sequence[Answer]) -> Verdict:
    """`answers` are in the order in which the handlers finished."""
    effects = event.effects
    winner = next((word for word in _PRECEDENCE if any(answer.decision == word for answer in answers)), "none")
    halts = any(answer.halt is not None for answer in answers)
    blocked = winner == "block" and event.blocks is not None
    if event.name in (*STOP_EVENTS, "TeammateIdle"):
        blocked = not halts and (blocked or any(answer.context and not answer.is_async for answer in answers))
    elif event.name in PROMPT_EVENTS:
        blocked = blocked or halts
    reasons = [answer.reason or "Blocked by hook" for answer in answers if answer.decision == "block"]
    if event.name in _SAY_DENY:
        reasons = reasons[-1:]  # A call has one result, and the last denial is it.
    for_claude = [*(reasons if effects.objection_to == "claude" else ()), *(_cut(answer.context) for answer in answers)]
    for_user = [
        *(reasons if effects.objection_to else ()),
        *(text for answer in answers for text in _notices(answer, winner)),
    ]
    goes_on = not halts and not (blocked and effects.objection_to != "claude")
    rewrites = [answer.updated_input for answer in answers if answer.updated_input is not None and not blocked]
    return Verdict(
        blocked,
        _name(event, winner, blocked, halts),
        halts,
        rewrites[-1] if rewrites else None,
        "\n".join(filter(None, for_claude)) if goes_on else "",
        "\n".join(filter(None, for_user)),
    )


def _name(event: Event, winner: str, blocked: bool, halts: bool) -> str:
    if blocked:
        return "deny" if event.name in _SAY_DENY else "block"
    if halts:
        return "stop"
    # After a tool call nothing is left to block, but the objection still goes to Claude.
    return "none" if winner == "block" and not event.effects.takes_block else winner


def _notices(answer: Answer, winner: str) -> list[str]:
    shows_reason = answer.decision == winner and winner in ("ask", "allow")
    return [_cut(answer.message), answer.halt or "", answer.reason if shows_reason else ""]


def _cut(text: str) -> str:
    return text if len(text) <= spec.TEXT_LIMIT else f"{text[: spec.PREVIEW_LENGTH]}\n[the rest is saved to a file]"
