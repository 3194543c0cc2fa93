"""Scripts: answers and messages

The JSON that a hook prints.
"""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING

from claude_hooks.doctor.analysis import guards, printed_answers
from claude_hooks.doctor.analysis.hook_code import Use, constructs, single_event_uses
from claude_hooks.doctor.analysis.reading.facts import Facts, Output
from claude_hooks.doctor.problem import Problem
from claude_hooks.doctor.registry import code_rule
from claude_hooks.doctor.rules.costs import open_effect
from claude_hooks.doctor.rules.examples import guard, with_script
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.source import Hook
from claude_hooks.spec import tools

if TYPE_CHECKING:
    from claude_hooks.dispatch.answers.answer import Answer

_NO_EFFECT = "The answer has no effect."
_READ_ONLY_TOOLS = ("Read", "Glob", "Grep")


def _echo_answer(**fields: str) -> str:
    """The line of an example's script that prints these fields in `hookSpecificOutput`."""
    return f"echo '{json.dumps({'hookSpecificOutput': fields})}'"


_DENY = _echo_answer(
    hookEventName="PreToolUse",
    permissionDecision="deny",
    permissionDecisionReason="No rm -rf.",
)
_ALLOW = _echo_answer(hookEventName="PreToolUse", permissionDecision="allow")
_HEALTHY = with_script(guard(_DENY))


@code_rule(
    "error",
    bad=with_script(guard(_echo_answer(permissionDecision="deny"))),
    good=_HEALTHY,
)
def invalid_answer(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook prints a JSON answer that Claude Code rejects or ignores.

    The answer must go to stdout. `hookSpecificOutput` needs a `hookEventName` that names the
    hook's event. At the top level, `"decision"` takes only `block` and `approve`, and
    `permissionDecision` and `additionalContext` do nothing: they belong in `hookSpecificOutput`.
    """
    for use in single_event_uses(snapshot):
        yield from _invalid_on_stdout(use)
        yield from _answers_on_stderr(use)


def _invalid_on_stdout(use: Use) -> Iterator[Problem]:
    answers = list(_stdout_answers(use))
    has_working_answer = any(_does_more_than_allow(answer) for _, answer in answers)
    exit_2_outputs = _printed_before_exit_2(use.facts)
    for output, answer in answers:
        if problem := _answer_problem(use, output, answer, exit_2_outputs, has_working_answer):
            yield problem


def _stdout_answers(use: Use) -> "Iterator[tuple[Output, Answer]]":
    """Each place that prints a JSON answer, with what Claude Code would make of that answer."""
    tool = _only_tool(use.hook)
    for output in use.facts.outputs:
        if output.stream != "stdout":
            continue
        if text := printed_answers.as_printed(output, use.hook.event):
            yield output, printed_answers.meaning(use.hook, text, tool)


def _only_tool(hook: Hook) -> str:
    """The matcher, if it is the name of one built-in tool. Otherwise empty."""
    if isinstance(hook.matcher, str) and hook.matcher in tools.TOOLS:
        return hook.matcher
    return ""


def _does_more_than_allow(answer: "Answer") -> bool:
    return printed_answers.has_effect(answer) and answer.decision != "allow"


def _printed_before_exit_2(facts: Facts) -> list[Output]:
    return [output for step in facts.exits if step.code == 2 for output in step.outputs]


def _answer_problem(
    use: Use,
    output: Output,
    answer: "Answer",
    exit_2_outputs: list[Output],
    has_working_answer: bool,
) -> Problem | None:
    cause = printed_answers.answer_problem(answer)
    if cause is None:
        if output in exit_2_outputs:
            return None
        return _halts_without_blocking(use, output, answer)

    if cause.kind == "incomplete-input":
        cost = "The call is refused."
    elif output in exit_2_outputs:
        # With exit 2, a reason on stderr gets through whatever the answer is.
        if any(other.stream != "stdout" for other in exit_2_outputs):
            return None
        cost = "Exit 2 still blocks, but the reason is lost."
    elif has_working_answer and _may_be_for_another_agent(output, answer):
        return None
    else:
        cost = _NO_EFFECT
    remedy = "correct the answer; claude-hooks test shows what it does"
    return _problem_at(use, output, message=cause.message, cost=cost, remedy=remedy)


def _may_be_for_another_agent(output: Output, answer: "Answer") -> bool:
    """A script may have answers for other coding agents, beside one that Claude Code takes."""
    depends_on_input = any(branch.on_input for branch in output.context.branches)
    return not answer.failure and not depends_on_input


def _halts_without_blocking(use: Use, output: Output, answer: "Answer") -> Problem | None:
    """A valid answer, such as `"continue": false`, that looks like a refusal but is none."""
    if use.hook.event != "PreToolUse":
        return None
    for cause in answer.problems:
        if cause.kind == "cannot-block":
            cost = "The call is not stopped."
            remedy = 'add "permissionDecision": "deny" in "hookSpecificOutput"'
            return _problem_at(use, output, message=cause.message, cost=cost, remedy=remedy)
    return None


def _answers_on_stderr(use: Use) -> Iterator[Problem]:
    # With another exit code than 0, stderr is shown.
    if any(step.code != 0 for step in use.facts.exits):
        return
    for output in use.facts.outputs:
        if output.stream == "stderr" and guards.decision(output.answer):
            message = "this answer goes to stderr"
            remedy = "print it to stdout"
            yield _problem_at(use, output, message=message, cost=_NO_EFFECT, remedy=remedy)


def _problem_at(use: Use, output: Output, *, message: str, cost: str, remedy: str) -> Problem:
    where = use.code.locate(output.span)
    return Problem(where, message, cost, remedy, effect=open_effect(use.hook), hook=use.hook)


@code_rule("warning", bad=with_script('echo "Checking..."\n' + guard(_DENY)), good=_HEALTHY)
def text_beside_answer(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook prints something else to stdout as well as its JSON answer.

    Stdout must hold one JSON object and nothing more, or none of it counts as an answer.
    """
    for use, construct in constructs(snapshot, "stray-output"):
        yield Problem(
            where=use.code.locate(construct.span),
            message=f"this prints {construct.detail} beside the answer",
            cost=_NO_EFFECT,
            remedy="print only the answer to stdout, and the rest to stderr",
            effect=open_effect(use.hook),
            hook=use.hook,
        )


_FIND_RM = "cmd=$(jq -r .tool_input.command)\n[[ $cmd == *'rm -rf'* ]] || exit 0\n"
_BLOCK_BY_HAND = r'echo "{\"decision\": \"block\", \"reason\": \"Not this: $cmd\"}"'
_BLOCK_WITH_JQ = """jq -n --arg why "Not this: $cmd" '{decision: "block", reason: $why}'"""


@code_rule(
    "warning",
    bad=with_script(_FIND_RM + _BLOCK_BY_HAND),
    good=with_script(_FIND_RM + _BLOCK_WITH_JQ),
)
def unescaped_answer(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook pastes text from the event into JSON that it writes by hand.

    One quote or line break in that text makes the answer invalid. Paths are left alone, since they
    seldom hold either.
    """
    for use, construct in constructs(snapshot, "unescaped-field"):
        if construct.detail.endswith(("path", "cwd")):
            continue
        yield Problem(
            where=use.code.locate(construct.span),
            message=f"{construct.detail} goes into JSON unescaped",
            cost="With a quote in it, the answer has no effect.",
            remedy="build the answer with jq -n --arg, json.dumps or JSON.stringify",
            effect=open_effect(use.hook),
            hook=use.hook,
        )


@code_rule(
    "note",
    infers_intent=True,
    bad=with_script(guard(_DENY + "\n  exit") + "\n" + _ALLOW),
    good=_HEALTHY,
)
def blanket_allow(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook answers `allow` for everything that it does not refuse.

    `allow` does not mean "no objection": it skips the permission prompt. A hook with no objection
    prints nothing.
    """
    for use in single_event_uses(snapshot):
        hook = use.hook
        if hook.event not in ("PreToolUse", "PermissionRequest"):
            continue
        if hook.handler.get("if") or hook.matcher in _READ_ONLY_TOOLS:
            continue
        for output in use.facts.outputs:
            if _approves(output) and _is_default_answer(use.facts, output):
                yield Problem(
                    where=use.code.locate(output.span),
                    message="this approves whatever the hook does not refuse",
                    cost="Those calls run without a prompt.",
                    remedy="print nothing where the hook has no objection",
                    effect="skips-prompt",
                    hook=hook,
                )


def _approves(output: Output) -> bool:
    return output.stream == "stdout" and guards.decision(output.answer) in ("allow", "approve")


def _is_default_answer(facts: Facts, output: Output) -> bool:
    """Whether every call that is not refused gets this output."""
    branches = output.context.branches
    refusals = guards.refusals(facts)
    if not branches:
        # A hook that refuses nothing may leave early for all but the calls that it approves.
        return bool(refusals) or not _has_silent_early_exit(facts)
    # It is the `else` of a test that leads to a refusal.
    tests = [step.context.branches[0].test for step in refusals if step.context.branches]
    return len(branches) == 1 and branches[0].test in tests


def _has_silent_early_exit(facts: Facts) -> bool:
    return any(
        step.code == 0 and not step.outputs and step.context.branches for step in facts.exits
    )
