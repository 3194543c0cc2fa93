"""What the client takes from the fields of a valid JSON answer."""

from typing import Any

from claude_hooks.dispatch.answers.answer import Answer, Decision
from claude_hooks.dispatch.answers.output import AnswerProblem
from claude_hooks.spec import tools
from claude_hooks.spec.event import Event

# The fields of `hookSpecificOutput` that have a place of their own in an `Answer`.
_INTERPRETED_FIELDS = (
    "decision",
    "additionalContext",
    "updatedInput",
    "permissionDecision",
    "permissionDecisionReason",
)
_PERMISSIONS: dict[str, Decision] = {
    "deny": "block",
    "defer": "defer",
    "ask": "ask",
    "allow": "allow",
}


def answer_from_fields(event: Event, fields: dict[str, Any], tool: str) -> Answer:
    """`tool` is the tool of the call."""
    reader = _FieldReader(event, fields)
    answer = Answer(
        context=reader.context(),
        message=reader.message(),
        halt=reader.halt(),
        updated_input=reader.updated_input(),
        other=reader.other(),
    )
    decision = reader.decision()
    if decision == "block":
        return answer.blocking(reader.reason())
    if problem := _incomplete_input(answer.updated_input, tool):
        return answer.blocking(problem.message)._replace(problems=(problem,), defect=problem)
    if decision:
        return answer._replace(decision=decision, reason=reader.reason())
    return answer


def _incomplete_input(updated_input: dict[str, Any] | None, tool: str) -> AnswerProblem | None:
    if updated_input is None:
        return None
    for name in tools.REQUIRED_FIELDS.get(tool, ()):
        if name not in updated_input:
            message = f'"updatedInput" replaces the whole input, but has no "{name}"'
            return AnswerProblem("incomplete-input", message)
    return None


class _FieldReader:
    """Finds each part of an answer on whichever of three levels the event has it."""

    def __init__(self, event: Event, fields: dict[str, Any]) -> None:
        self.event = event
        self.common = fields
        known = event.answer_fields or {}
        written = fields.get("hookSpecificOutput", {})
        self.specific = {name: value for name, value in written.items() if name in known}
        self.permission_request: dict[str, Any] = self.specific.get("decision", {})

    def decision(self) -> Decision | None:
        if self.specific.get("action") == "decline":
            return "block"
        if self.common.get("decision") == "block" and self.event.effects.takes_block:
            return "block"
        permission = self._permission()
        # A skill's shell command runs as written or not at all.
        wants_more = permission in ("ask", "defer") or self.updated_input() is not None
        if self.event.name == "PreSkillShellCommand" and wants_more:
            return "block"
        return permission

    def _permission(self) -> Decision | None:
        word = self.specific.get("permissionDecision", self.permission_request.get("behavior"))
        if word:
            return _PERMISSIONS[word]
        if self.common.get("decision") == "approve" and self.event.name == "PreToolUse":
            return "allow"
        return None

    def reason(self) -> str:
        denial = self.permission_request.get("message")
        if not isinstance(denial, str):
            denial = ""  # Beside "allow" its type has not been checked.
        specific_reason = self.specific.get("permissionDecisionReason", denial)
        reason: str = specific_reason or self.common.get("reason", "")
        return reason

    def context(self) -> str:
        if not self.event.effects.takes_context:
            return ""
        return str(self.specific.get("additionalContext", ""))

    def message(self) -> str:
        if not self.event.effects.shows_messages:
            return ""
        return str(self.common.get("systemMessage", ""))

    def halt(self) -> str | None:
        ends_turn = self.common.get("continue") is False and self.event.effects.can_halt
        if ends_turn or self.permission_request.get("interrupt"):
            return str(self.common.get("stopReason", ""))
        return None

    def updated_input(self) -> dict[str, Any] | None:
        nested = self.permission_request.get("updatedInput")
        updated: dict[str, Any] | None = self.specific.get("updatedInput", nested)
        return updated

    def other(self) -> dict[str, Any] | None:
        names = [name for name in self.specific if name not in _INTERPRETED_FIELDS]
        return {name: self.specific[name] for name in names} or None
