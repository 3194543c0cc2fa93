"""Which hooks are guards, and where their code refuses."""

import re
from typing import Any

from claude_hooks.doctor.analysis.code import Code
from claude_hooks.doctor.analysis.hook_code import started_by
from claude_hooks.doctor.analysis.reading.facts import HOLE, Context, Exit, Facts, Output
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.source import Hook
from claude_hooks.spec.events import EVENTS

# For code in which the readers cannot follow a refusal: it is in another language, or the value
# passes through a variable.
_EXIT_2 = r"\bexit[ (]*2\b"
_YIELDS_2 = r"(?:=|\breturn|\belse|\?)[ (]*2\b"
_DECIDES_TO_REFUSE = r"""(?:[dD]ecision|behavior)\\?["']?\]?\s*[:=]\s*\\?["'](?:deny|block)\b"""
_PASSES_A_REFUSAL = r"""[(=]\s*["'](?:deny|block)["']"""

CHECKS_ITS_SET_UP = r"command -v|\bwhich[ (]|\b(?:type|hash) |\$#|argv"
"""A test of whether a program is installed, or the hook has its arguments."""


def is_async(hook: Hook) -> bool:
    return hook.handler.get("async") is True or hook.handler.get("asyncRewake") is True


def can_block(hook: Hook) -> bool:
    event = EVENTS.get(hook.event)
    return bool(event and event.blocks and not is_async(hook))


def is_guard(snapshot: Snapshot, hook: Hook) -> bool:
    """Whether a command hook is written to refuse something, on an event where that is possible."""
    if not EVENTS[hook.event].blocks or hook.handler.get("type") != "command":
        return False
    if hook.handler.get("onFailure") == "block":
        return True
    for launch in started_by(snapshot, hook):
        if _is_written_to_refuse(launch.command):
            return True
        if launch.script and _is_written_to_refuse(launch.script):
            return True
    return False


def _is_written_to_refuse(code: Code) -> bool:
    facts = code.facts
    if any(not _is_giving_up(step.context, facts) for step in refusals(facts)):
        return True
    if not facts.is_parsed:
        return bool(re.search(f"{_EXIT_2}|{_DECIDES_TO_REFUSE}", code.without_comments))
    has_unknown_exit = any(step.code is None for step in facts.exits)
    if has_unknown_exit and re.search(_YIELDS_2, code.without_comments):
        return True
    if any(map(_has_unknown_decision, facts.outputs)):
        return bool(re.search(f"{_DECIDES_TO_REFUSE}|{_PASSES_A_REFUSAL}", code.without_comments))
    return False


def _is_giving_up(context: Context, facts: Facts) -> bool:
    """A hook that exits 2 only when it crashes or cannot start judges nothing."""
    if context.handles_exception:
        return True
    if facts.delegates or context.depends_on_input or not context.branches:
        return False
    return bool(re.search(CHECKS_ITS_SET_UP, context.branches[-1].test))


def _has_unknown_decision(output: Output) -> bool:
    if output.stream != "stdout" or not output.is_json:
        return False
    return output.answer is None or HOLE in output.answer or decision(output.answer) == HOLE


def decision(answer: dict[str, Any] | None) -> str | None:
    """The verdict in an answer as it is written, valid or not."""
    if not answer:
        return None
    verdict = answer.get("permissionDecision") or answer.get("behavior") or answer.get("decision")
    if isinstance(verdict, str):
        return verdict
    inner = answer.get("hookSpecificOutput") or answer.get("decision")
    if isinstance(inner, dict):
        return decision(inner)
    return None


def refusals(facts: Facts) -> list[Exit | Output]:
    """The places where the code exits 2, or answers with a denial or a block."""
    exits = [step for step in facts.exits if step.code == 2]
    answers = [output for output in facts.outputs if decision(output.answer) in ("block", "deny")]
    return [*exits, *answers]


def may_refuse(facts: Facts) -> bool:
    if any(step.code in (2, None) for step in facts.exits):
        return True
    return any(output.is_json for output in facts.outputs)
