"""What the client would make of an answer that a script prints."""

import json
import re
from typing import TYPE_CHECKING, Any

from claude_hooks.doctor.analysis.reading.facts import HOLE, Output
from claude_hooks.settings.source import Hook
from claude_hooks.spec.events import EVENTS
from claude_hooks.wording import word_set

if TYPE_CHECKING:
    from claude_hooks.dispatch.answers.answer import Answer
    from claude_hooks.dispatch.answers.output import AnswerProblem

_TEXT_FIELDS = word_set(
    "reason stopReason systemMessage additionalContext permissionDecisionReason message"
)
_FIELDS_THAT_DECIDE_VALIDITY = ("hookSpecificOutput", "decision", "behavior")
_SPOIL_THE_ANSWER = (
    "invalid-json",
    "several-answers",
    "invalid-field",
    "missing-event-name",
    "wrong-event-name",
    "text-around-json",
    "incomplete-input",
)
_ABOUT_ONE_FIELD = ("misplaced-field", "unknown-field", "ignored-field")
# An invented field whose name matches this is meant for Claude Code. Others may be for a log, or
# for another tool.
_INSTRUCTIVE_NAME = (
    "block|deny|allow|decision|permission|action|ok$"
    "|reason|message|context|feedback|error|output|prompt|input"
)


class _DependsOnTheRun(Exception):
    """Only running the script can tell whether its answer is valid."""


def as_printed(output: Output, event: str) -> str | None:
    """A JSON answer, with placeholders for what is not known. None if that decides its validity."""
    if output.answer is None:
        text = (output.value.literal or "").strip()
        if text.startswith("{") and text.endswith("}"):
            return text
        return None
    try:
        return json.dumps(_filled(output.answer, event))
    except (_DependsOnTheRun, TypeError):
        return None


def _filled(fields: dict[str, Any], event: str) -> dict[str, Any]:
    """A field whose value is not known gets a valid one, or is left out."""
    filled = {}
    for key, value in fields.items():
        if HOLE in key:
            raise _DependsOnTheRun
        if key == "updatedInput":
            if HOLE not in value:
                filled[key] = value
        elif isinstance(value, dict):
            filled[key] = _filled(value, event)
        elif value != HOLE:
            filled[key] = value
        elif (placeholder := _placeholder_for(key, event)) is not None:
            filled[key] = placeholder
    return filled


def _placeholder_for(key: str, event: str) -> str | None:
    if key in _FIELDS_THAT_DECIDE_VALIDITY:
        raise _DependsOnTheRun
    if key in _TEXT_FIELDS:
        return HOLE
    return {"hookEventName": event, "permissionDecision": "deny"}.get(key)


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
        is_instruction = problem.kind in _ABOUT_ONE_FIELD and _is_instruction(problem)
        if is_instruction and not _is_carried_out(problem, answer):
            return problem
    return None


def _is_instruction(problem: "AnswerProblem") -> bool:
    if problem.suggested_field is not None:
        return True
    return bool(re.search(_INSTRUCTIVE_NAME, problem.field.lower()))


def _is_carried_out(problem: "AnswerProblem", answer: "Answer") -> bool:
    """By another field, as where a script writes the same thing in an old form and a new one."""
    name = problem.field.lower()
    if "decision" in name:
        return answer.decision is not None
    if "context" in name:
        return bool(answer.context)
    return has_effect(answer)
