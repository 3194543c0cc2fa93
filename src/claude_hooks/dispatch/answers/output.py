"""Reading a hook's stdout: one valid JSON answer, an invalid one, or plain text."""

import json
import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from claude_hooks.jsontext.document import Document, InvalidJson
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
_SPECIFIC_FIELDS = {name: event.answer_fields for name, event in EVENTS.items() if event.answer_fields}
_NOUNS = {bool: "true or false", str: "a string", dict: "an object", list: "a list"}


class AnswerProblem(NamedTuple):
    """Something that the hook's author probably did not mean."""

    kind: Kind
    message: str
    field: str = ""
    """The field of the answer that has no effect, if it is about one."""
    meant_field: str | None = None
    """The field that this may be a misspelling of."""


class Output(NamedTuple):
    text: str = ""
    fields: dict[str, Any] | None = None
    """A valid answer."""
    error: AnswerProblem | None = None
    problems: tuple[AnswerProblem, ...] = ()


def read(event: str, stdout: str) -> Output:
    text = stdout.strip().strip("\ufeff").strip()
    if not (text.startswith("{") and text.endswith("}")):
        return Output(text, problems=tuple(_buried_answer(text)))
    try:
        fields = Document(text).value
    except InvalidJson as error:
        return _not_one_object(text, str(error))
    if error_found := next(_errors(event, fields), None):
        return Output(error=error_found)
    return Output(fields=fields, problems=tuple(_ignored_fields(event, fields)))


def _not_one_object(text: str, cause: str) -> Output:
    try:
        documents = [json.loads(line) for line in text.splitlines() if line.strip()]
    except (ValueError, RecursionError):
        documents = []
    if len(documents) < 2:
        return Output(error=AnswerProblem("invalid-json", f"stdout looks like JSON, but is not valid: {cause}"))
    if any(isinstance(document, dict) and document.keys() & answers.COMMON_FIELDS for document in documents):
        return Output(error=AnswerProblem("several-answers", "stdout holds several JSON objects; only one is allowed"))
    return Output(text)


def _buried_answer(text: str) -> Iterator[AnswerProblem]:
    if re.search(rf'\{{\s*"({"|".join(answers.COMMON_FIELDS)})"\s*:', text):
        where = "does not end where the JSON does" if text.startswith("{") else "has text before the JSON"
        yield AnswerProblem("text-around-json", f"stdout {where}, so all of it is read as plain text")


def _errors(event: str, fields: dict[str, Any]) -> Iterator[AnswerProblem]:
    yield from _type_errors(fields, answers.COMMON_FIELDS)
    if (specific := fields.get("hookSpecificOutput")) is None:
        return
    name = specific.get("hookEventName")
    if event not in _SPECIFIC_FIELDS and name in (None, event):
        yield AnswerProblem("invalid-field", f'{event} takes no "hookSpecificOutput", so the whole answer is rejected')
    elif not isinstance(name, str) or name not in _SPECIFIC_FIELDS:
        yield AnswerProblem("missing-event-name", f'"hookSpecificOutput" needs "hookEventName": "{event}"')
    else:
        yield from _type_errors(specific, _SPECIFIC_FIELDS[name])
        if name == "PermissionRequest":
            decision = specific.get("decision", {})
            if decision.get("behavior") not in ("allow", "deny"):
                yield AnswerProblem("invalid-field", f'{name} needs "decision": {{"behavior": "allow" or "deny"}}')
            yield from _type_errors(decision, answers.BEHAVIOR_FIELDS[decision["behavior"]])
        if name != event:
            yield AnswerProblem("wrong-event-name", f'"hookEventName" is "{name}", but the event is {event}')


def _type_errors(fields: dict[str, Any], expected: answers.Fields) -> Iterator[AnswerProblem]:
    for name, value in fields.items():
        wanted = expected.get(name, object)
        if not (value in wanted if isinstance(wanted, tuple) else isinstance(value, wanted)):
            noun = " or ".join(map(json.dumps, wanted)) if isinstance(wanted, tuple) else _NOUNS[wanted]
            found = json.dumps(value) if isinstance(value, str) else describe_type(value)
            yield AnswerProblem(
                "invalid-field", f'"{name}" must be {noun}, not {found}, so the whole answer is rejected'
            )


def _ignored_fields(event: str, fields: dict[str, Any]) -> Iterator[AnswerProblem]:
    own = _SPECIFIC_FIELDS.get(event, {})
    anywhere = {name for names in _SPECIFIC_FIELDS.values() for name in names}
    levels = [
        (fields, answers.COMMON_FIELDS, own, 'inside "hookSpecificOutput"'),
        (
            fields.get("hookSpecificOutput", {}),
            {"hookEventName": str, **own},
            answers.COMMON_FIELDS,
            "at the top level",
        ),
    ]
    for given, known, elsewhere, place in levels:
        for name in (name for name in given if name not in known):
            if name in elsewhere:
                yield AnswerProblem("misplaced-field", f'"{name}" is ignored here; it belongs {place}', name)
            elif name in anywhere:
                yield AnswerProblem("ignored-field", f'"{name}" has no effect on {event}', name)
            else:
                meant = closest(name, [*known, *elsewhere], 0.8)
                hint = f'; did you mean "{meant}"?' if meant else ""
                yield AnswerProblem(
                    "unknown-field", f'"{name}" is not a field of an answer, and is ignored{hint}', name, meant
                )
