"""What the client would make of an answer that a script prints."""

import json
import re
from typing import TYPE_CHECKING, Any

from claude_hooks.doctor.analysis.reading.facts import HOLE, Output
from claude_hooks.settings.source import Hook
from claude_hooks.spec.events import EVENTS

if TYPE_CHECKING:
    from claude_hooks.dispatch.answers.meaning import Answer
    from claude_hooks.dispatch.answers.output import AnswerProblem

_TEXT_FIELDS = ("reason", "stopReason", "systemMessage", "additionalContext", "permissionDecisionReason", "message")
_FIELDS_THAT_DECIDE_VALIDITY = ("hookSpecificOutput", "decision", "behavior")
_SPOIL_THE_ANSWER = (
    *("invalid-json", "several-answers", "invalid-field", "missing-event-name", "wrong-event-name"),
    *("text-around-json", "incomplete-input"),
)
_ABOUT_ONE_FIELD = ("misplaced-field", "unknown-field", "ignored-field")
# An invented field with one of these in its name is meant for Claude Code. Others may be for a log, or another tool.
_INSTRUCTIVE_NAMES = (
    *("block", "deny", "allow", "decision", "permission", "action", "ok$"),
    *("reason", "message", "context", "feedback", "error", "output", "prompt", "input"),
)


class _DependsOnTheRun(Exception):
    pass


def as_printed(output: Output, event: str) -> str | None:
    """A JSON answer with placeholders for what is not known. None if its validity depends on that."""
    if output.answer is None:
        text = (output.value.literal or "").strip()
        return text if text.startswith("{") and text.endswith("}") else None
    try:
        return json.dumps(_filled(output.answer, event))
    except (_DependsOnTheRun, TypeError):
        return None


def _filled(fields: dict[str, Any], event: str) -> dict[str, Any]:
    valid_values = {"hookEventName": event, "permissionDecision": "deny"}
    filled = {}
    for key, value in fields.items():
        if HOLE in key or (value == HOLE and key in _FIELDS_THAT_DECIDE_VALIDITY):
            raise _DependsOnTheRun
        if key == "updatedInput":
            if HOLE not in value:
                filled[key] = value
        elif isinstance(value, dict):
            filled[key] = _filled(value, event)
        elif value != HOLE or key in _TEXT_FIELDS:
            filled[key] = value
        elif key in valid_values:
            filled[key] = valid_values[key]
    return filled


def meaning(hook: Hook, stdout: str, tool: str = "") -> "Answer":
    from claude_hooks.dispatch.answers.meaning import interpret
    from claude_hooks.dispatch.running.processes import Result

    return interpret(EVENTS[hook.event], {}, Result("exited", 0, stdout), tool=tool)


def has_effect(answer: "Answer") -> bool:
    parts = (answer.decision, answer.context, answer.message, answer.updated_input, answer.other)
    return any(parts) or answer.halt is not None


def answer_problem(answer: "Answer") -> "AnswerProblem | None":
    """Why the answer does not do what it says. A field that is merely extra is no problem."""
    for problem in answer.problems:
        if problem.kind in _SPOIL_THE_ANSWER:
            return problem
        if problem.kind in _ABOUT_ONE_FIELD and _is_instruction(problem) and not _is_carried_out(problem, answer):
            return problem
    return None


def _is_instruction(problem: "AnswerProblem") -> bool:
    return problem.meant_field is not None or bool(re.search("|".join(_INSTRUCTIVE_NAMES), problem.field.lower()))


def _is_carried_out(problem: "AnswerProblem", answer: "Answer") -> bool:
    """By another field, as where a script writes the same thing in an old form and a new one."""
    name = problem.field.lower()
    if "decision" in name:
        return answer.decision is not None
    if "context" in name:
        return bool(answer.context)
    return has_effect(answer)
