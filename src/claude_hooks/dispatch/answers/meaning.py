"""What the result of one handler means."""

import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from claude_hooks.dispatch.answers import output
from claude_hooks.dispatch.answers.output import AnswerProblem, Output
from claude_hooks.dispatch.running.processes import Result
from claude_hooks.spec import answers as spec
from claude_hooks.spec import tools
from claude_hooks.spec.event import Event

Decision = Literal["block", "defer", "ask", "allow"]


class Answer(NamedTuple):
    decision: Decision | None = None
    """On an event that cannot be blocked, `block` only passes the reason on."""
    reason: str = ""
    context: str = ""
    message: str = ""
    """For the user."""
    halt: str | None = None
    """The reason, if the hook ends the turn."""
    updated_input: dict[str, Any] | None = None
    failure: AnswerProblem | None = None
    """Why the client counts the handler as failed."""
    problems: tuple[AnswerProblem, ...] = ()
    """The failure is among them."""
    is_async: bool = False
    other: dict[str, Any] | None = None
    """Further fields that the client acts on, such as `sessionTitle`."""
    defect: AnswerProblem | None = None
    """Why the handler did not work as it was written to, whatever the client makes of that."""


def interpret(
    event: Event, handler: dict[str, Any], result: Result, fails_closed: bool = False, tool: str = "", layer: str = ""
) -> Answer:
    """`tool` is the tool of the call, and `layer` where the handler comes from."""
    if result.ending == "not-run":
        return Answer()
    if result.ending == "gave-up":
        message = (
            f"it was ended after {result.ms / 1000:.0f} s; Claude Code would wait longer, so its answer is unknown"
        )
        return Answer(problems=(AnswerProblem("gave-up", message),))
    went_async = re.match(r'\s*\{\s*"async"\s*:\s*true\b[^\n]*', result.stdout)
    stdout = result.stdout[went_async.end() if went_async else 0 :]
    said = output.read(event.name, stdout) if result.exit_code is not None else Output()
    failure = _failure(event, result, said, layer)
    answer = _apply(event, result, said, failure, tool)
    defect = answer.defect or failure
    if failure and failure.kind == "exit-code" and said.fields is not None and answer.decision:
        defect = answer.defect  # It has answered, and only its exit code is odd.
    if went_async or handler.get("async") or handler.get("asyncRewake"):
        answer = _in_background(handler, result, answer)
    elif failure:
        answer = _after_failure(event, result, said, answer, failure, fails_closed)
    elif result.ending == "held-pipes" and event.name == "PreToolUse" and _grants(answer):
        answer = Answer("block", "the hook grants or adds something, but a child of it keeps its output open")
        defect = AnswerProblem("held-pipes", answer.reason)
    misses = [*filter(None, [failure]), *said.problems, *answer.problems, *_slips(event, result, said, answer)]
    if said.fields is not None and answer.decision and failure and failure.kind == "exit-code" and not fails_closed:
        misses.remove(failure)  # A valid answer counts on any exit code.
    return answer._replace(problems=tuple(misses), defect=defect)


def _failure(event: Event, result: Result, said: Output, layer: str) -> AnswerProblem | None:
    code, stderr = result.exit_code, result.stderr.strip()
    if code is None:
        return {
            "timeout": AnswerProblem(
                "timeout", f"it timed out after {result.ms / 1000:.1f} s, and its output is discarded"
            ),
            "flood": AnswerProblem("flood", "it flooded its output and was ended"),
        }.get(result.ending, AnswerProblem("not-started", f"it could not be started: {stderr}"))
    if result.http_status and (code or said.text):
        return AnswerProblem("http-error", f"the server answered {stderr or 'with text, where only JSON counts'}")
    if said.error:
        return said.error
    forgives = not event.effects.takes_on_failure or (event.name, layer) == ("UserPromptSubmit", "plugin")
    if code == 2 and forgives and not result.stdout.strip() and re.search(r"(?i)no such file|can't open", stderr):
        return AnswerProblem("not-found", "its script was not found")
    if code == 127:
        return AnswerProblem("not-found", "exit 127: a program or script was not found")
    if code == 126:
        return AnswerProblem("not-executable", "exit 126: the script is not executable")
    if code not in (0, 2):
        return AnswerProblem(
            "exit-code", f"exit {code} is an error" + (", not a block; only exit 2 blocks" * bool(event.blocks))
        )
    if event.name == "WorktreeCreate" and code == 0 and not (said.text or said.fields):
        return AnswerProblem("invalid-field", "it must print the path of the new worktree")
    return None


def _apply(event: Event, result: Result, said: Output, failure: AnswerProblem | None, tool: str) -> Answer:
    """What the client takes from the exit code and output, before `onFailure` has its say."""
    effects, answer = event.effects, Answer()
    if said.fields is not None and not (event.name.startswith("Elicitation") and result.exit_code):
        answer = _from_fields(event, said.fields, tool)
    elif result.exit_code == 0 and said.text and not failure:
        other = {
            "WorktreeCreate": {"worktreePath": said.text.splitlines()[-1]},
            "PreCompact": {"instructions": said.text},
        }
        answer = Answer(context=said.text if effects.takes_text else "", other=other.get(event.name))
    if result.exit_code != 2 or answer.decision == "block" or event.name == "PermissionRequest":
        return answer
    if failure and failure.kind == "wrong-event-name":
        return Answer("block", failure.message) if event.name == "PreToolUse" else answer
    if failure and failure.kind == "not-found":
        return answer
    return answer._replace(decision="block", reason=result.stderr.strip() or "No stderr output", updated_input=None)


def _from_fields(event: Event, fields: dict[str, Any], tool: str) -> Answer:
    effects, known = event.effects, event.answer_fields or {}
    own = {name: value for name, value in fields.get("hookSpecificOutput", {}).items() if name in known}
    behavior = own.pop("decision", {})
    context, updated = own.pop("additionalContext", ""), own.pop("updatedInput", behavior.get("updatedInput"))
    word = own.pop("permissionDecision", behavior.get("behavior"))
    reason = own.pop("permissionDecisionReason", behavior.get("message")) or fields.get("reason", "")
    if fields.get("decision") == "approve" and event.name == "PreToolUse":
        word = word or "allow"
    decision: Any = "block" if word == "deny" or own.get("action") == "decline" else word
    if fields.get("decision") == "block" and effects.takes_block:
        decision = "block"
    if event.name == "PreSkillShellCommand" and (word in ("ask", "defer") or updated is not None):
        decision, updated = "block", None
    halts = (fields.get("continue") is False and effects.can_halt) or behavior.get("interrupt")
    answer = Answer(
        decision,
        reason if decision else "",
        context if effects.takes_context else "",
        fields.get("systemMessage", "") if effects.shows_messages else "",
        fields.get("stopReason", "") if halts else None,
        updated if decision != "block" else None,
        other=own or None,
    )
    rewritten = answer.updated_input
    if rewritten is not None and (lacking := [n for n in tools.REQUIRED_FIELDS.get(tool, ()) if n not in rewritten]):
        miss = AnswerProblem("incomplete-input", f'"updatedInput" replaces the whole input, but has no "{lacking[0]}"')
        answer = answer._replace(decision="block", reason=miss.message, updated_input=None)
        return answer._replace(problems=(miss,), defect=miss)
    return answer


def _grants(answer: Answer) -> bool:
    return answer.decision != "block" and bool(answer.decision == "allow" or answer.updated_input or answer.context)


def _in_background(handler: dict[str, Any], result: Result, answer: Answer) -> Answer:
    wakes = handler.get("asyncRewake") and result.exit_code == 2
    context = (result.stderr or result.stdout).strip() if wakes else answer.context
    miss = AnswerProblem(
        "async-cannot-block", "it runs in the background, so Claude Code does not wait for its decision"
    )
    misses = (miss,) if (answer.decision or answer.halt is not None) and not wakes else ()
    return Answer(context=context, message=answer.message, problems=misses, is_async=True)


def _after_failure(
    event: Event, result: Result, said: Output, answer: Answer, failure: AnswerProblem, fails_closed: bool
) -> Answer:
    if answer.decision == "block":
        return answer
    is_ignored = event.name == "PermissionRequest" and result.exit_code == 2
    always = event.replaces_builtin or (event.name, failure.kind) == ("PreModelSwitch", "timeout")
    if always or (fails_closed and event.effects.takes_on_failure and not is_ignored):
        detail = "" if result.exit_code is None or failure.kind == "wrong-event-name" else result.stderr.strip()
        reason = f"the hook failed, which blocks here ({failure.message})\n{detail}".strip()
        return Answer("block", reason, halt=answer.halt, failure=failure)
    if said.fields is not None:
        return answer
    effects = event.effects
    cause = result.stderr.strip() if result.exit_code and not said.error else ""
    notice = f"{event.name} hook error: {cause or failure.message}"
    return answer._replace(failure=failure, message=notice if effects.shows_messages or effects.objection_to else "")


def _slips(event: Event, result: Result, said: Output, answer: Answer) -> Iterator[AnswerProblem]:
    effects, fields = event.effects, said.fields or {}
    if result.ending == "held-pipes":
        yield AnswerProblem(
            "held-pipes", "a child kept its output open and was ended; redirect it with >/dev/null 2>&1"
        )
    if result.exit_code == 2 and event.name == "PermissionRequest" and not answer.decision:
        yield AnswerProblem("cannot-block", 'exit 2 is ignored here; answer with "decision": {"behavior": "deny"}')
    elif result.exit_code == 2 and not event.blocks and effects.objection_to != "claude" and not answer.is_async:
        yield AnswerProblem("cannot-block", f"{event.name} cannot be blocked, and Claude is not told of exit 2")
    elif fields.get("decision") == "block" and not effects.takes_block:
        yield AnswerProblem("cannot-block", f'"decision": "block" has no effect on {event.name}')
    elif answer.decision == "block" and answer.reason in ("", "No stderr output") and effects.objection_to:
        hint = "; on exit 2 it is read from stderr, not stdout" if said.text else ""
        yield AnswerProblem("block-without-reason", f"it gives no reason{hint}")
    if fields.get("continue") is False and event.name == "PreToolUse" and answer.decision != "block":
        yield AnswerProblem("cannot-block", '"continue": false ends the turn, but the call still runs')
    if "additionalContext" in fields.get("hookSpecificOutput", {}) and event.name in ("Setup", "Notification"):
        yield AnswerProblem("ignored-field", f'"additionalContext" has no effect on {event.name}', "additionalContext")
    is_unseen = (said.text and not (answer.context or answer.other)) or (result.stderr.strip() and not result.stdout)
    if result.exit_code == 0 and is_unseen and not (said.problems or result.http_status):
        yield AnswerProblem("unseen-output", "what it printed goes only to the debug log; Claude does not see it")
    if len(answer.context) > spec.TEXT_LIMIT:
        limits = f"{spec.TEXT_LIMIT:,} characters, so Claude gets the first {spec.PREVIEW_LENGTH:,} and a file's path"
        yield AnswerProblem("too-long", f"its context is longer than {limits}")
