"""Scripts: answers and messages"""

import json
from collections.abc import Iterator

from claude_hooks.doctor.analysis import guards, intent, printed_answers
from claude_hooks.doctor.analysis.guards import can_block, is_async
from claude_hooks.doctor.analysis.hook_code import Use, constructs, single_event_uses
from claude_hooks.doctor.analysis.reading.facts import HOLE, Output
from claude_hooks.doctor.problem import Problem, Severity
from claude_hooks.doctor.registry import code_rule
from claude_hooks.doctor.rules.costs import excerpt, open_effect
from claude_hooks.doctor.rules.examples import guard, with_script
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.spec import tools
from claude_hooks.spec.events import EVENTS, effects


def _echo(**fields: str) -> str:
    return f"echo '{json.dumps({'hookSpecificOutput': fields})}'"


_DENY = _echo(hookEventName="PreToolUse", permissionDecision="deny", permissionDecisionReason="No rm -rf.")
_HEALTHY = with_script(guard(_DENY))


@code_rule("error", bad=with_script(guard(_echo(permissionDecision="deny"))), good=_HEALTHY)
def invalid_answer(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook prints a JSON answer that Claude Code rejects or ignores.

    `hookSpecificOutput` needs the right `hookEventName`, `"decision"` takes only `block` and `approve`, and
    `permissionDecision` and `additionalContext` do nothing at the top level.
    """
    for hook, code, _ in single_event_uses(snapshot):
        printed = [
            (one, printed_answers.as_printed(one, hook.event)) for one in code.facts.outputs if one.stream == "stdout"
        ]
        tool = hook.matcher if isinstance(hook.matcher, str) and hook.matcher in tools.TOOLS else ""
        answers = [(output, printed_answers.meaning(hook, text, tool)) for output, text in printed if text]
        # A script may have answers for other agents too, beside one that Claude Code takes.
        serves_others = any(printed_answers.has_effect(answer) and answer.decision != "allow" for _, answer in answers)
        refusing = [output for step in code.facts.exits if step.code == 2 for output in step.said]
        for output, answer in answers:
            miss = printed_answers.answer_problem(answer)
            cost, remedy = "The answer has no effect.", "correct the answer; claude-hooks test shows what it does"
            if miss and miss.kind == "incomplete-input":
                cost = "The call is refused."
            elif miss and output in refusing:
                cost = "Exit 2 still blocks, but the reason is lost."
                miss = miss if all(other.stream == "stdout" for other in refusing) else None
            elif (
                miss
                and serves_others
                and not answer.failure
                and not any(one.on_input for one in output.context.branches)
            ):
                continue
            elif not miss and hook.event == "PreToolUse" and output not in refusing:
                miss = next((one for one in answer.problems if one.kind == "cannot-block"), None)
                cost, remedy = "The call is not stopped.", 'add "permissionDecision": "deny" in "hookSpecificOutput"'
            if miss:
                yield Problem(code.locate(output.span), miss.message, cost, remedy, open_effect(hook), hook=hook)
        for output in code.facts.outputs:
            if (
                output.stream == "stderr"
                and guards.decision(output.answer)
                and all(step.code == 0 for step in code.facts.exits)
            ):
                message, cost = "this answer goes to stderr", "The answer has no effect."
                yield Problem(
                    code.locate(output.span), message, cost, "print it to stdout", open_effect(hook), hook=hook
                )


@code_rule("warning", bad=with_script('echo "Checking..."\n' + guard(_DENY)), good=_HEALTHY)
def text_beside_answer(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook prints something else to stdout as well as its JSON answer.

    Stdout must hold one JSON object and nothing more, or none of it counts as an answer.
    """
    for use, construct in constructs(snapshot, "stray-output"):
        message, cost = f"this prints {construct.detail} beside the answer", "The answer has no effect."
        remedy = "print only the answer to stdout, and the rest to stderr"
        yield Problem(use.code.locate(construct.span), message, cost, remedy, open_effect(use.hook), hook=use.hook)


_READ = "cmd=$(jq -r .tool_input.command)\n[[ $cmd == *'rm -rf'* ]] || exit 0\n"


@code_rule(
    "warning",
    bad=with_script(_READ + r'echo "{\"decision\": \"block\", \"reason\": \"Not this: $cmd\"}"'),
    good=with_script(_READ + """jq -n --arg why "Not this: $cmd" '{decision: "block", reason: $why}'"""),
)
def unescaped_answer(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook pastes text from the event into JSON that it writes by hand.

    One quote or line break in that text makes the answer invalid.
    """
    for use, construct in constructs(snapshot, "unescaped-field"):
        if construct.detail.endswith(("path", "cwd")):
            continue
        message, cost = f"{construct.detail} goes into JSON unescaped", "With a quote in it, the answer has no effect."
        remedy = "build the answer with jq -n --arg, json.dumps or JSON.stringify"
        yield Problem(use.code.locate(construct.span), message, cost, remedy, open_effect(use.hook), hook=use.hook)


_ALLOW = _echo(hookEventName="PreToolUse", permissionDecision="allow")


@code_rule("note", infers_intent=True, bad=with_script(guard(_DENY + "\n  exit") + "\n" + _ALLOW), good=_HEALTHY)
def blanket_allow(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook answers `allow` for everything that it does not refuse.

    `allow` skips the permission prompt. A hook with no objection prints nothing.
    """
    for hook, code, _ in single_event_uses(snapshot):
        is_narrow = hook.handler.get("if") or hook.matcher in ("Read", "Glob", "Grep")
        if hook.event not in ("PreToolUse", "PermissionRequest") or is_narrow:
            continue
        refusals = [step.context.branches for step in guards.refusals(code.facts)]
        passes = [one for one in code.facts.exits if one.code == 0 and not one.said and one.context.branches]
        for output in code.facts.outputs:
            branches = output.context.branches
            is_else = len(branches) == 1 and any(other and other[0].test == branches[0].test for other in refusals)
            is_default = is_else or (not branches and (refusals or not passes))
            if is_default and guards.decision(output.answer) in ("allow", "approve") and output.stream == "stdout":
                message, cost = "this approves whatever the hook does not refuse", "Those calls run without a prompt."
                remedy = "print nothing where the hook has no objection"
                yield Problem(code.locate(output.span), message, cost, remedy, "skips-prompt", hook=hook)


@code_rule(
    "warning", infers_intent=True, bad=with_script(guard('echo "Warning: this deletes files." >&2')), good=_HEALTHY
)
def unseen_output(snapshot: Snapshot) -> Iterator[Problem]:
    """What a hook prints goes to the debug log, where nobody reads it.

    With exit 0, stderr is never shown. Plain stdout reaches Claude only on SessionStart and the prompt events, and
    not from an async hook. It is a warning if the text warns of the call, or is the hook's whole purpose.
    """
    for use in single_event_uses(snapshot):
        event = EVENTS[use.hook.event]
        if use.facts.outputs and not event.replaces_builtin and event.name != "Setup":
            yield from _first_unseen(use)


def _first_unseen(use: Use) -> Iterator[Problem]:
    gives_context = effects(use.hook.event).takes_text and intent.only_prints(use) and not use.facts.keeps_state
    if is_async(use.hook) and not gives_context:
        return
    unseen = [output for output in use.facts.outputs if _is_unseen(use, output)]
    # At the start of a session there is no call to warn of.
    warning = next(filter(intent.is_warning, unseen), None) if use.hook.event != "SessionStart" else None
    if warning:
        yield _nobody_sees(use, warning, "warning")
    elif len(unseen) == len(use.facts.outputs):
        is_its_purpose = gives_context and not unseen[0].context.branches and ">>" not in use.code.text
        yield _nobody_sees(use, unseen[0], "warning" if is_its_purpose else "note")


def _nobody_sees(use: Use, output: Output, severity: Severity) -> Problem:
    hook = use.hook
    if is_async(hook):
        cost, remedy = "An async hook's plain text goes only to the debug log.", 'delete "async"'
    else:
        cost = f"On {hook.event}, {output.stream} with exit 0 goes only to the debug log."
        remedy = _how_to_tell(hook.event)
    message = f"nobody sees {excerpt(output.value.text, 50)}"
    return Problem(use.code.locate(output.span), message, cost, remedy, "unseen", hook=hook, severity=severity)


def _how_to_tell(event: str) -> str:
    if effects(event).takes_text:
        return 'print it to stdout for Claude, or answer with "systemMessage" for the user'
    if effects(event).takes_context:
        return 'answer with "additionalContext" for Claude, or "systemMessage" for the user'
    return (
        'answer with "systemMessage"' if effects(event).shows_messages else "write it to a file, or send a notification"
    )


def _is_unseen(use: Use, output: Output) -> bool:
    text, event = output.value.text, use.hook.event
    is_read = (
        output.stream == "stdout" and not is_async(use.hook) and (effects(event).takes_text or event == "PreCompact")
    )
    if is_read or output.is_json or output.context.is_rescue or not text.strip(HOLE + " \n"):
        return False
    if not _ends_unheard(use, output) or ("stray-output", output.span) in use.facts.constructs:
        return False
    return not (can_block(use.hook) and intent.says_it_refuses(output))


def _ends_unheard(use: Use, output: Output) -> bool:
    """Whether the hook then exits 0, without an answer."""
    own = next((step for step in use.facts.exits if output in step.said), None)
    if own and own.context.branches:
        return own.code == 0 and not any(other.is_json for other in own.said)
    is_answered = any(
        other.is_json and other.context.branches == output.context.branches for other in use.facts.outputs
    )
    return not is_answered and all(step.code == 0 for step in use.facts.exits if step.span > output.span)
