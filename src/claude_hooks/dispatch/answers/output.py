"""Reading a hook's stdout: one valid JSON answer, an invalid one, or plain text."""

import json
import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from claude_hooks.jsontext.document import Document, InvalidJson, lookup
from claude_hooks.settings.violations import describe_type
from claude_hooks.spec import answers
from claude_hooks.spec.events import EVENTS
from claude_hooks.wording import closest

Kind = Literal[
    # The handler failed.
    "not-started",
    "not-found",
    "not-executable",
    "timeout",
    "gave-up",
    "flood",
    "held-pipes",
    "http-error",
    "exit-code",
    # Its answer is rejected.
    "invalid-json",
    "several-answers",
    "invalid-field",
    "missing-event-name",
    "wrong-event-name",
    # Its answer, or a part of it, has no effect.
    "text-around-json",
    "misplaced-field",
    "unknown-field",
    "ignored-field",
    "cannot-block",
    "async-cannot-block",
    "block-without-reason",
    "incomplete-input",
    "unseen-output",
    "too-long",
]
_SPECIFIC_FIELDS = {
    name: event.answer_fields for name, event in EVENTS.items() if event.answer_fields
}
_FIELDS_OF_ANY_EVENT = frozenset[str]().union(*_SPECIFIC_FIELDS.values())
_START_OF_ANSWER = rf'\{{\s*"({"|".join(answers.COMMON_FIELDS)})"\s*:'
_NOUNS = {bool: "true or false", str: "a string", dict: "an object", list: "a list"}


class AnswerProblem(NamedTuple):
    """Something that the hook's author probably did not mean."""

    kind: Kind
    message: str
    field: str = ""
    """The field of the answer that has no effect, if it is about one."""
    suggested_field: str | None = None
    """The field that this may be a misspelling of."""


class Output(NamedTuple):
    text: str = ""
    fields: dict[str, Any] | None = None
    """A valid answer."""
    error: AnswerProblem | None = None
    problems: tuple[AnswerProblem, ...] = ()

    def field(self, *path: str) -> Any:
        """None if there is no valid answer, or it lacks this field."""
        return lookup(self.fields, path)


def read_stdout(event: str, stdout: str) -> Output:
    text = stdout.strip().strip("\ufeff").strip()
    if not (text.startswith("{") and text.endswith("}")):
        return _plain_text(text)
    try:
        fields = Document(text).value
    except InvalidJson as error:
        return _not_one_object(text, str(error))
    if rejection := _why_rejected(event, fields):
        return Output(error=rejection)
    return Output(fields=fields, problems=tuple(_ignored_fields(event, fields)))


def _plain_text(text: str) -> Output:
    if not re.search(_START_OF_ANSWER, text):
        return Output(text)
    if text.startswith("{"):
        cause = "stdout does not end where the JSON does"
    else:
        cause = "stdout has text before the JSON"
    problem = AnswerProblem("text-around-json", f"{cause}, so all of it is read as plain text")
    return Output(text, problems=(problem,))


def _not_one_object(text: str, cause: str) -> Output:
    try:
        values = [json.loads(line) for line in text.splitlines() if line.strip()]
    except (ValueError, RecursionError):
        values = []
    if len(values) < 2:
        message = f"stdout looks like JSON, but is not valid: {cause}"
        return Output(error=AnswerProblem("invalid-json", message))
    if any(isinstance(value, dict) and value.keys() & answers.COMMON_FIELDS for value in values):
        message = "stdout holds several JSON objects; only one is allowed"
        return Output(error=AnswerProblem("several-answers", message))
    return Output(text)


def _why_rejected(event: str, fields: dict[str, Any]) -> AnswerProblem | None:
    if error := _type_error(fields, answers.COMMON_FIELDS):
        return error
    specific = fields.get("hookSpecificOutput")
    if specific is None:
        return None
    named_event = specific.get("hookEventName")
    if event not in _SPECIFIC_FIELDS and named_event in (None, event):
        message = f'{event} takes no "hookSpecificOutput", so the whole answer is rejected'
        return AnswerProblem("invalid-field", message)
    if not isinstance(named_event, str) or named_event not in _SPECIFIC_FIELDS:
        message = f'"hookSpecificOutput" needs "hookEventName": "{event}"'
        return AnswerProblem("missing-event-name", message)
    if error := _specific_field_error(named_event, specific):
        return error
    if named_event != event:
        message = f'"hookEventName" is "{named_event}", but the event is {event}'
        return AnswerProblem("wrong-event-name", message)
    return None


def _specific_field_error(event: str, specific: dict[str, Any]) -> AnswerProblem | None:
    if error := _type_error(specific, _SPECIFIC_FIELDS[event]):
        return error
    if event != "PermissionRequest":
        return None
    decision = specific.get("decision", {})
    if decision.get("behavior") not in ("allow", "deny"):
        message = f'{event} needs "decision": {{"behavior": "allow" or "deny"}}'
        return AnswerProblem("invalid-field", message)
    return _type_error(decision, answers.BEHAVIOR_FIELDS[decision["behavior"]])


def _type_error(fields: dict[str, Any], expected: answers.Fields) -> AnswerProblem | None:
    for name, value in fields.items():
        if wanted := _unmet_expectation(value, expected.get(name, object)):
            actual = json.dumps(value) if isinstance(value, str) else describe_type(value)
            message = f'"{name}" must be {wanted}, not {actual}, so the whole answer is rejected'
            return AnswerProblem("invalid-field", message)
    return None


def _unmet_expectation(value: Any, expected: type | tuple[str, ...]) -> str | None:
    """The type or the choices in words, unless the value fits them."""
    if isinstance(expected, tuple):
        if value not in expected:
            return " or ".join(map(json.dumps, expected))
    elif not isinstance(value, expected):
        return _NOUNS[expected]
    return None


def _ignored_fields(event: str, fields: dict[str, Any]) -> Iterator[AnswerProblem]:
    common = answers.COMMON_FIELDS
    specific = _SPECIFIC_FIELDS.get(event, {})
    for name in fields:
        if name in common:
            continue
        if name in specific:
            yield _misplaced_field(name, belongs='inside "hookSpecificOutput"')
        else:
            yield _foreign_field(event, name, known=[*common, *specific])
    for name in fields.get("hookSpecificOutput", {}):
        if name == "hookEventName" or name in specific:
            continue
        if name in common:
            yield _misplaced_field(name, belongs="at the top level")
        else:
            yield _foreign_field(event, name, known=["hookEventName", *specific, *common])


def _misplaced_field(name: str, belongs: str) -> AnswerProblem:
    message = f'"{name}" is ignored here; it belongs {belongs}'
    return AnswerProblem("misplaced-field", message, field=name)


def _foreign_field(event: str, name: str, known: list[str]) -> AnswerProblem:
    """A field of another event's answer, or of none."""
    if name in _FIELDS_OF_ANY_EVENT:
        return AnswerProblem("ignored-field", f'"{name}" has no effect on {event}', field=name)
    message = f'"{name}" is not a field of an answer, and is ignored'
    suggestion = closest(name, known, cutoff=0.8)
    if suggestion:
        message += f'; did you mean "{suggestion}"?'
    return AnswerProblem("unknown-field", message, field=name, suggested_field=suggestion)
