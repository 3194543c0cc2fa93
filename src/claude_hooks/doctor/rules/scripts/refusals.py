"""Scripts: refusing

Refusals, and reasons for them, that do not reach Claude Code.
"""

import re
from collections.abc import Iterator

from claude_hooks.doctor.analysis import guards, intent
from claude_hooks.doctor.analysis.code import Script
from claude_hooks.doctor.analysis.guards import can_block, is_async
from claude_hooks.doctor.analysis.hook_code import (
    Launch,
    Use,
    constructs,
    scripts,
    single_event_uses,
    uses,
)
from claude_hooks.doctor.analysis.reading.facts import Branch, Exit, Facts, Output
from claude_hooks.doctor.problem import Problem
from claude_hooks.doctor.registry import code_rule
from claude_hooks.doctor.rules.costs import excerpt, open_effect
from claude_hooks.doctor.rules.examples import guard, with_script
from claude_hooks.doctor.rules.scripts.common import SOURCE_COMMANDS, construct_problem
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.source import Hook
from claude_hooks.spec.events import EVENTS, STOP_EVENTS, effects

_NEVER_BLOCKS = "The hook never blocks."
_NO_REASON = 'All that is passed on is "No stderr output".'

_HEALTHY = with_script(guard())


@code_rule(
    "warning",
    infers_intent=True,
    bad=with_script(guard('echo "Blocked: rm -rf" >&2\n  exit 1')),
    good=_HEALTHY,
)
def refusal_does_not_block(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook refuses with an exit code other than 2.

    Only exit 2 blocks. Exit 1 means that the hook itself has failed: the call goes ahead, and
    Claude is not told. An exit is taken for a refusal if a test of the call leads to it, or if its
    message objects to the call. An exit in an exception handler, after a test for a missing
    program, file or value, or after a write or request that failed, is left alone.
    """
    for use in single_event_uses(snapshot):
        if _exit_2_reaches_claude(use.hook):
            yield from _wrong_exit_codes(use)
            yield from _continue_in_place_of_block(use)
            yield from _refusals_in_words_only(use)


def _exit_2_reaches_claude(hook: Hook) -> bool:
    """Whether exit 2 would block something, or at least pass a reason on to Claude."""
    if is_async(hook) or EVENTS[hook.event].replaces_builtin or hook.event == "PermissionRequest":
        return False
    return can_block(hook) or effects(hook.event).objection_to == "claude"


def _cost_of_not_blocking(hook: Hook) -> str:
    if can_block(hook):
        return "Nothing is stopped, and Claude is not told."
    return "Claude is not told."


def _wrong_exit_codes(use: Use) -> Iterator[Problem]:
    hook, code, _ = use
    if hook.handler.get("onFailure") == "block" and effects(hook.event).takes_on_failure:
        return  # any failure blocks
    for step in code.facts.exits:
        if step.code in (0, 2, None) or not intent.means_to_refuse(use, step):
            continue
        start, end = code.offsets(step.span)
        statement = code.text[start:end]
        # The number is at the end, as in `exit 1` or `process.exit(1);`.
        corrected = re.sub(rf"\b{step.code}(?=\)?;?$)", "2", statement)
        fix = None
        if corrected != statement:
            fix = code.replace(start, end, corrected, safe=False)
        yield Problem(
            where=code.where(start, end),
            message=f"exit {step.code} is an error, not a refusal",
            cost=_cost_of_not_blocking(hook),
            remedy="exit with 2",
            effect=open_effect(hook),
            fix=fix,
            hook=hook,
        )


def _continue_in_place_of_block(use: Use) -> Iterator[Problem]:
    # A Stop hook that checks stop_hook_active is written to keep Claude working.
    is_written_to_block = use.hook.event in STOP_EVENTS and "stop_hook_active" in use.code.text
    if not is_written_to_block or guards.refusals(use.facts):
        return
    for output in use.facts.outputs:
        if _has_continue_with_reason(output):
            yield Problem(
                where=use.code.locate(output.span),
                message='"continue" does not keep Claude working',
                cost=_cost_of_not_blocking(use.hook),
                remedy='answer with "decision": "block"',
                effect="fails-open",
                hook=use.hook,
            )


def _has_continue_with_reason(output: Output) -> bool:
    answer = output.answer or {}
    has_reason = "reason" in answer or "stopReason" in answer
    return "continue" in answer and has_reason and "decision" not in answer


def _refusals_in_words_only(use: Use) -> Iterator[Problem]:
    facts = use.facts
    if not can_block(use.hook) or guards.may_refuse(facts) or facts.delegates:
        return
    if any(step.code != 0 for step in facts.exits):
        return
    for output in facts.outputs:
        if intent.says_it_refuses(output):
            yield Problem(
                where=use.code.locate(output.span),
                message=f"the hook says {excerpt(output.value.text)}, but exits 0",
                cost=_cost_of_not_blocking(use.hook),
                remedy="exit with 2",
                effect="fails-open",
                hook=use.hook,
            )


@code_rule("warning", bad=with_script(guard(), command="{} || true"), good=_HEALTHY)
def refusal_is_lost(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook exits 2, but that code does not reach Claude Code.

    The command discards it with `|| true`, a pipe, `&` or a later command. Or the `exit` ends only
    a subshell, or Python's bare `except` catches it.
    """
    for launch, script in scripts(snapshot):
        if can_block(launch.hook) and _command_discards_refusal(launch, script):
            yield Problem(
                where=launch.where,
                message=f"the script's exit 2 is lost to {launch.context.status_lost}",
                cost=_NEVER_BLOCKS,
                remedy="let the script be the whole command",
                effect="fails-open",
                hook=launch.hook,
            )
    for use in uses(snapshot):
        if can_block(use.hook):
            yield from _intercepted_exits(use)


def _refusing_exits(facts: Facts) -> list[Exit]:
    return [step for step in facts.exits if step.code == 2 and not step.context.is_rescue]


def _command_discards_refusal(launch: Launch, script: Script) -> bool:
    if not launch.context.status_lost or not _refusing_exits(script.facts):
        return False
    # A command may act on the output that it captures, and a sourced script's exit ends the hook.
    if launch.context.exit_lost == "$(...)" or launch.invocation.program in SOURCE_COMMANDS:
        return False
    # A JSON answer can refuse without an exit code.
    return not any(output.is_json for output in script.facts.outputs)


def _intercepted_exits(use: Use) -> Iterator[Problem]:
    for step in _refusing_exits(use.facts):
        interceptor = step.context.exit_lost
        if not interceptor:
            continue
        if interceptor == "a bare except":
            message = f"this exit is caught by {interceptor}"
            remedy = "catch Exception"
        else:
            message = f"this exit ends only {interceptor}"
            remedy = "pass the status on with || exit, or exit outside it"
        where = use.code.locate(step.span)
        yield Problem(where, message, _NEVER_BLOCKS, remedy, effect="fails-open", hook=use.hook)


_CATCHES_ERRORS = """import json, sys
try:
    if "rm -rf" in json.load(sys.stdin)["tool_input"]["command"]:
        print("Blocked: rm -rf", file=sys.stderr)
        sys.exit(2)
except Exception as error:
    print(error, file=sys.stderr)
    sys.exit({exit_code})"""


@code_rule(
    "note",
    bad=with_script(_CATCHES_ERRORS.format(exit_code=0), suffix="py"),
    good=with_script(_CATCHES_ERRORS.format(exit_code=2), suffix="py"),
)
def guard_swallows_errors(snapshot: Snapshot) -> Iterator[Problem]:
    """A guard catches every error of its own, and exits 0.

    A bug or an unexpected input then looks the same as approval.
    """
    for use, construct in constructs(snapshot, "swallowed-error"):
        can_refuse = any(not step.context.exit_lost for step in guards.refusals(use.facts))
        if use.hook.event == "PreToolUse" and can_refuse:
            yield Problem(
                where=use.code.locate(construct.span),
                message="this hides every error of the guard",
                cost="If the guard breaks, calls go ahead unnoticed.",
                remedy="print the error, and exit 2",
                effect="fails-open",
                hook=use.hook,
            )


_DEFINES_MAIN = "main() {\n" + guard() + "\n}"


@code_rule("warning", bad=with_script(_DEFINES_MAIN), good=with_script(_DEFINES_MAIN + "\nmain"))
def code_never_reached(snapshot: Snapshot) -> Iterator[Problem]:
    """A script ends before it gets to its work.

    It defines `main` and never calls it, or it exits while its callbacks still wait for stdin.
    """
    cost = "The hook does nothing."
    for use, construct in constructs(snapshot, "main-not-called"):
        message, remedy = "nothing calls main", "call it at the end"
        yield construct_problem(use, construct, message=message, cost=cost, remedy=remedy)
    for use, construct in constructs(snapshot, "early-exit"):
        message, remedy = "this exits before the event has arrived", "exit inside the callback"
        yield construct_problem(use, construct, message=message, cost=cost, remedy=remedy)


@code_rule("warning", bad=with_script(guard('echo "Blocked: rm -rf"\n  exit 2')), good=_HEALTHY)
def reason_not_seen(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook exits 2 with its reason on stdout.

    Claude Code reads the reason from stderr. Without one, Claude learns only "No stderr output",
    and tends to try again.
    """
    for use in uses(snapshot):
        if not _takes_reason_from_stderr(use.hook):
            continue
        for step in use.facts.exits:
            if step.code == 2 and _has_reason_only_on_stdout(use.facts, step):
                yield _reason_on_stdout(use, step)
    for launch, script in scripts(snapshot):
        if can_block(launch.hook) and _command_redirects_reason(launch, script):
            yield Problem(
                where=launch.where,
                message="the command redirects the script's stderr, which holds its reason",
                cost=_NO_REASON,
                remedy="remove the 2>",
                effect="unseen",
                hook=launch.hook,
            )


def _takes_reason_from_stderr(hook: Hook) -> bool:
    if is_async(hook) or hook.event == "PermissionRequest":
        return False
    return bool(effects(hook.event).objection_to)


def _has_reason_only_on_stdout(facts: Facts, step: Exit) -> bool:
    if not step.outputs or step.outputs[-1].stream != "stdout":
        return False
    reasons = [output for output in facts.outputs if output.stream == "stderr" or output.is_json]
    branches = step.context.branches
    return not any(_are_nested(reason.context.branches, branches) for reason in reasons)


def _are_nested(first: tuple[Branch, ...], second: tuple[Branch, ...]) -> bool:
    """Whether one of two places lies within the other's branch, so that a run can pass both."""
    depth = min(len(first), len(second))
    return first[:depth] == second[:depth]


def _reason_on_stdout(use: Use, step: Exit) -> Problem:
    code = use.code
    start, end = code.offsets(step.outputs[-1].span)
    fix = None
    if len(step.outputs) == 1 and code.text.startswith(("echo ", "printf "), start):
        fix = code.replace(end, end, " >&2")
    return Problem(
        where=code.where(start, end),
        message="the reason for exit 2 goes to stdout",
        cost=_NO_REASON,
        remedy="print it to stderr",
        effect="unseen",
        fix=fix,
        hook=use.hook,
    )


def _command_redirects_reason(launch: Launch, script: Script) -> bool:
    context = launch.context
    if context.stderr == "stderr" or context.status_lost or not context.stdout:
        return False
    return any(step.code == 2 and intent.message_of(step) for step in script.facts.exits)
