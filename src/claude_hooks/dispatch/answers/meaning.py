"""What the result of one handler means."""

import re
from typing import Any

from claude_hooks.dispatch.answers.answer import NO_STDERR, Answer
from claude_hooks.dispatch.answers.failures import find_failure
from claude_hooks.dispatch.answers.fields import answer_from_fields
from claude_hooks.dispatch.answers.output import AnswerProblem, Output, read_stdout
from claude_hooks.dispatch.answers.problems import find_problems
from claude_hooks.dispatch.running.processes import Result
from claude_hooks.spec.event import Event

# With this as its first line of output, a handler sends itself to the background.
_ASYNC_LINE = r'\s*\{\s*"async"\s*:\s*true\b[^\n]*'


def interpret(
    event: Event,
    handler: dict[str, Any],
    result: Result,
    fails_closed: bool = False,
    tool: str = "",
    layer: str = "",
) -> Answer:
    """`tool` is the tool of the call, and `layer` where the handler comes from."""
    if result.ending in ("not-run", "gave-up"):
        return _unknown_answer(result)
    output = _read_output(event, result)
    failure = find_failure(event, result, output, layer)
    answer = _apply(event, result, output, failure, tool)
    defect = answer.defect
    if not defect and not _decided_despite_exit_code(output, answer, failure):
        defect = failure

    if _is_async(handler, result):
        answer = _in_background(handler, result, answer)
    elif failure:
        answer = _after_failure(event, result, output, answer, failure, fails_closed)
    elif _is_refused_for_held_pipes(event, result, answer):
        reason = "the hook grants or adds something, but a child of it keeps its output open"
        answer = Answer("block", reason)
        defect = AnswerProblem("held-pipes", reason)

    problems = [*output.problems, *answer.problems, *find_problems(event, result, output, answer)]
    if failure and (fails_closed or not _decided_despite_exit_code(output, answer, failure)):
        problems.insert(0, failure)
    return answer._replace(problems=tuple(problems), defect=defect)


def _unknown_answer(result: Result) -> Answer:
    if result.ending == "not-run":
        return Answer()
    message = (
        f"it was ended after {result.ms / 1000:.0f} s; "
        "Claude Code would wait longer, so its answer is unknown"
    )
    return Answer(problems=(AnswerProblem("gave-up", message),))


def _read_output(event: Event, result: Result) -> Output:
    if result.exit_code is None:
        return Output()
    stdout = result.stdout
    if async_line := re.match(_ASYNC_LINE, stdout):
        stdout = stdout[async_line.end() :]
    return read_stdout(event.name, stdout)


def _is_async(handler: dict[str, Any], result: Result) -> bool:
    if handler.get("async") or handler.get("asyncRewake"):
        return True
    return bool(re.match(_ASYNC_LINE, result.stdout))


def _decided_despite_exit_code(
    output: Output, answer: Answer, failure: AnswerProblem | None
) -> bool:
    """A valid answer counts on any exit code."""
    if not failure or failure.kind != "exit-code":
        return False
    return output.fields is not None and answer.decision is not None


def _apply(
    event: Event, result: Result, output: Output, failure: AnswerProblem | None, tool: str
) -> Answer:
    """What the client takes from the exit code and output, before `onFailure` is applied."""
    ignores_fields = event.name.startswith("Elicitation") and result.exit_code
    answer = Answer()
    if output.fields is not None and not ignores_fields:
        answer = answer_from_fields(event, output.fields, tool)
    elif result.exit_code == 0 and output.text and not failure:
        answer = _answer_from_text(event, output.text)
    if result.exit_code == 2:
        return _after_exit_2(event, result, answer, failure)
    return answer


def _answer_from_text(event: Event, text: str) -> Answer:
    if event.name == "WorktreeCreate":
        return Answer(other={"worktreePath": text.splitlines()[-1]})
    if event.name == "PreCompact":
        return Answer(other={"instructions": text})
    if event.effects.takes_text:
        return Answer(context=text)
    return Answer()


def _after_exit_2(
    event: Event, result: Result, answer: Answer, failure: AnswerProblem | None
) -> Answer:
    if answer.decision == "block" or event.name == "PermissionRequest":
        return answer
    if failure and failure.kind == "wrong-event-name" and event.name == "PreToolUse":
        return Answer("block", failure.message)
    if failure and failure.kind in ("wrong-event-name", "not-found"):
        return answer
    return answer.blocking(result.stderr.strip() or NO_STDERR)


def _is_refused_for_held_pipes(event: Event, result: Result, answer: Answer) -> bool:
    if result.ending != "held-pipes" or event.name != "PreToolUse" or answer.decision == "block":
        return False
    return bool(answer.decision == "allow" or answer.updated_input or answer.context)


def _in_background(handler: dict[str, Any], result: Result, answer: Answer) -> Answer:
    background = Answer(context=answer.context, message=answer.message, is_async=True)
    if handler.get("asyncRewake") and result.exit_code == 2:
        return background._replace(context=(result.stderr or result.stdout).strip())
    if answer.decision or answer.halt is not None:
        message = "it runs in the background, so Claude Code does not wait for its decision"
        return background._replace(problems=(AnswerProblem("async-cannot-block", message),))
    return background


def _after_failure(
    event: Event,
    result: Result,
    output: Output,
    answer: Answer,
    failure: AnswerProblem,
    fails_closed: bool,
) -> Answer:
    if answer.decision == "block":
        return answer
    if _failure_blocks(event, result, failure, fails_closed):
        reason = f"the hook failed, which blocks here ({failure.message})\n"
        if result.exit_code is not None and failure.kind != "wrong-event-name":
            reason += result.stderr.strip()
        return Answer("block", reason.strip(), halt=answer.halt, failure=failure)
    if output.fields is not None:
        return answer
    return answer._replace(failure=failure, message=_failure_notice(event, result, output, failure))


def _failure_blocks(
    event: Event, result: Result, failure: AnswerProblem, fails_closed: bool
) -> bool:
    if event.replaces_builtin:
        return True
    if event.name == "PreModelSwitch" and failure.kind == "timeout":
        return True
    if event.name == "PermissionRequest" and result.exit_code == 2:
        return False
    return fails_closed and event.effects.takes_on_failure


def _failure_notice(event: Event, result: Result, output: Output, failure: AnswerProblem) -> str:
    """What the user is shown of a failure that does not block."""
    if not (event.effects.shows_messages or event.effects.objection_to):
        return ""
    stderr = result.stderr.strip()
    if result.exit_code and stderr and not output.error:
        return f"{event.name} hook error: {stderr}"
    return f"{event.name} hook error: {failure.message}"
