"""Results that the client accepts, but that do less than the hook's author probably expects."""

from claude_hooks.dispatch.answers.answer import NO_STDERR, Answer
from claude_hooks.dispatch.answers.output import AnswerProblem, Output
from claude_hooks.dispatch.running.processes import Result
from claude_hooks.spec.answers import PREVIEW_LENGTH, TEXT_LIMIT
from claude_hooks.spec.event import Event


def find_problems(
    event: Event, result: Result, output: Output, answer: Answer
) -> list[AnswerProblem]:
    problems = [
        _held_pipes(result),
        _block_problem(event, result, output, answer),
        _halt_without_block(event, output, answer),
        _ignored_context(event, output),
        _unseen_output(result, output, answer),
        _long_context(answer),
    ]
    return [problem for problem in problems if problem]


def _held_pipes(result: Result) -> AnswerProblem | None:
    if result.ending != "held-pipes":
        return None
    message = "a child kept its output open and was ended; redirect it with >/dev/null 2>&1"
    return AnswerProblem("held-pipes", message)


def _block_problem(
    event: Event, result: Result, output: Output, answer: Answer
) -> AnswerProblem | None:
    """A block that has no effect, or else one that gives no reason."""
    if result.exit_code == 2 and (problem := _ignored_exit_2(event, answer)):
        return problem
    if output.field("decision") == "block" and not event.effects.takes_block:
        return AnswerProblem("cannot-block", f'"decision": "block" has no effect on {event.name}')
    lacks_reason = answer.decision == "block" and answer.reason in ("", NO_STDERR)
    if lacks_reason and event.effects.objection_to:
        message = "it gives no reason"
        if output.text:
            message += "; on exit 2 it is read from stderr, not stdout"
        return AnswerProblem("block-without-reason", message)
    return None


def _ignored_exit_2(event: Event, answer: Answer) -> AnswerProblem | None:
    if event.name == "PermissionRequest" and not answer.decision:
        message = 'exit 2 is ignored here; answer with "decision": {"behavior": "deny"}'
        return AnswerProblem("cannot-block", message)
    if event.blocks or event.effects.objection_to == "claude" or answer.is_async:
        return None
    message = f"{event.name} cannot be blocked, and Claude is not told of exit 2"
    return AnswerProblem("cannot-block", message)


def _halt_without_block(event: Event, output: Output, answer: Answer) -> AnswerProblem | None:
    ends_turn = output.field("continue") is False
    if ends_turn and event.name == "PreToolUse" and answer.decision != "block":
        message = '"continue": false ends the turn, but the call still runs'
        return AnswerProblem("cannot-block", message)
    return None


def _ignored_context(event: Event, output: Output) -> AnswerProblem | None:
    has_context = output.field("hookSpecificOutput", "additionalContext") is not None
    if has_context and event.name in ("Setup", "Notification"):
        message = f'"additionalContext" has no effect on {event.name}'
        return AnswerProblem("ignored-field", message, field="additionalContext")
    return None


def _unseen_output(result: Result, output: Output, answer: Answer) -> AnswerProblem | None:
    if result.exit_code != 0 or output.problems or result.http_status:
        return None
    has_unused_text = output.text and not (answer.context or answer.other)
    has_only_stderr = result.stderr.strip() and not result.stdout
    if has_unused_text or has_only_stderr:
        message = "what it printed goes only to the debug log; Claude does not see it"
        return AnswerProblem("unseen-output", message)
    return None


def _long_context(answer: Answer) -> AnswerProblem | None:
    if len(answer.context) <= TEXT_LIMIT:
        return None
    message = (
        f"its context is longer than {TEXT_LIMIT:,} characters, "
        f"so Claude gets the first {PREVIEW_LENGTH:,} and a file's path"
    )
    return AnswerProblem("too-long", message)
