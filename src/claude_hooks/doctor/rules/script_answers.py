"""Scripts: answers and messages"""

import json
from collections.abc import Iterator

from claude_hooks.doctor import intent
from claude_hooks.doctor.code_rules import can_block, excerpt, guard, is_async, open_effect, with_script
from claude_hooks.doctor.finding import Problem, rule
from claude_hooks.doctor.hook_code import Use, flaws, single_event_uses
from claude_hooks.doctor.reading.facts import HOLE, Output
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.spec import tools
from claude_hooks.spec.answers import effects
from claude_hooks.spec.events import EVENTS


def _echo(**fields: str) -> str:
    return f"echo '{json.dumps({'hookSpecificOutput': fields})}'"


_DENY = _echo(hookEventName="PreToolUse", permissionDecision="deny", permissionDecisionReason="No rm -rf.")
_HEALTHY = with_script(guard(_DENY))
_ADVICE = with_script(_echo(hookEventName="PostToolUse", additionalContext="Update the changelog."), "PostToolUse")


@rule("error", bad=with_script(guard(_echo(permissionDecision="deny"))), good=_HEALTHY)
def invalid_answer(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook prints a JSON answer that Claude Code rejects or ignores.

    `hookSpecificOutput` needs the right `hookEventName`, `"decision"` takes only `block` and `approve`, and
    `permissionDecision` and `additionalContext` do nothing at the top level.
    """
    for hook, code, _ in single_event_uses(snapshot):
        printed = [(one, intent.as_printed(one, hook.event)) for one in code.facts.outputs if one.stream == "stdout"]
        tool = hook.matcher if isinstance(hook.matcher, str) and hook.matcher in tools.TOOLS else ""
        answers = [(output, intent.meaning(hook, text, tool)) for output, text in printed if text]
        # A script may have answers for other agents too, beside one that Claude Code takes.
        serves_others = any(intent.has_effect(answer) and answer.decision != "allow" for _, answer in answers)
        refusing = [output for step in code.facts.exits if step.code == 2 for output in step.said]
        for output, answer in answers:
            miss = intent.answer_fault(answer)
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
                miss = next((one for one in answer.near_misses if one.kind == "cannot-block"), None)
                cost, remedy = "The call is not stopped.", 'add "permissionDecision": "deny" in "hookSpecificOutput"'
            if miss:
                yield Problem(code.locate(output.span), miss.message, cost, remedy, open_effect(hook), hook=hook)
        for output in code.facts.outputs:
            if (
                output.stream == "stderr"
                and intent.decision(output.answer)
                and all(step.code == 0 for step in code.facts.exits)
            ):
                message, cost = "this answer goes to stderr", "The answer has no effect."
                yield Problem(
                    code.locate(output.span), message, cost, "print it to stdout", open_effect(hook), hook=hook
                )


@rule("warning", bad=with_script('echo "Checking..."\n' + guard(_DENY)), good=_HEALTHY)
def text_beside_answer(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook prints something else to stdout as well as its JSON answer.

    Stdout must hold one JSON object and nothing more, or none of it counts as an answer.
    """
    for use, flaw in flaws(snapshot, "stray-output"):
        message, cost = f"this prints {flaw.detail} beside the answer", "The answer has no effect."
        remedy = "print only the answer to stdout, and the rest to stderr"
        yield Problem(use.code.locate(flaw.span), message, cost, remedy, open_effect(use.hook), hook=use.hook)


_READ = "cmd=$(jq -r .tool_input.command)\n[[ $cmd == *'rm -rf'* ]] || exit 0\n"


@rule(
    "warning",
    bad=with_script(_READ + r'echo "{\"decision\": \"block\", \"reason\": \"Not this: $cmd\"}"'),
    good=with_script(_READ + """jq -n --arg why "Not this: $cmd" '{decision: "block", reason: $why}'"""),
)
def unescaped_answer(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook pastes text from the event into JSON that it writes by hand.

    One quote or line break in that text makes the answer invalid.
    """
    for use, flaw in flaws(snapshot, "unescaped-field"):
        if flaw.detail.endswith(("path", "cwd")):
            continue
        message, cost = f"{flaw.detail} goes into JSON unescaped", "With a quote in it, the answer has no effect."
        remedy = "build the answer with jq -n --arg, json.dumps or JSON.stringify"
        yield Problem(use.code.locate(flaw.span), message, cost, remedy, open_effect(use.hook), hook=use.hook)


_ALLOW = _echo(hookEventName="PreToolUse", permissionDecision="allow")


@rule("note", bad=with_script(guard(_DENY + "\n  exit") + "\n" + _ALLOW), good=_HEALTHY)
def blanket_allow(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook answers `allow` for everything that it does not refuse.

    `allow` skips the permission prompt. A hook with no objection prints nothing.
    """
    for hook, code, _ in single_event_uses(snapshot):
        is_narrow = hook.handler.get("if") or hook.matcher in ("Read", "Glob", "Grep")
        if hook.event not in ("PreToolUse", "PermissionRequest") or is_narrow:
            continue
        refusals = [step.context.branches for step in intent.blocks(code.facts)]
        passes = [one for one in code.facts.exits if one.code == 0 and not one.said and one.context.branches]
        for output in code.facts.outputs:
            branches = output.context.branches
            is_else = len(branches) == 1 and any(other and other[0].test == branches[0].test for other in refusals)
            is_default = is_else or (not branches and (refusals or not passes))
            if is_default and intent.decision(output.answer) in ("allow", "approve") and output.stream == "stdout":
                message, cost = "this approves whatever the hook does not refuse", "Those calls run without a prompt."
                remedy = "print nothing where the hook has no objection"
                yield Problem(code.locate(output.span), message, cost, remedy, "skips-prompt", hook=hook)


def _unseen(snapshot: Snapshot) -> list[tuple[bool, Problem]]:
    """For each hook the first message that ends in the debug log, with whether it is plainly meant to be read."""
    found = []
    for use in single_event_uses(snapshot):
        hook = use.hook
        if not use.facts.outputs or EVENTS[hook.event].replaces_builtin or hook.event == "Setup":
            continue
        is_context = effects(hook.event).takes_text and intent.only_prints(use) and not use.facts.keeps_state
        if is_async(hook) and not is_context:
            continue
        outputs = [output for output in use.facts.outputs if _is_unseen(use, output)]
        warnings = [output for output in outputs if _is_warning(output)]
        is_all_it_says = len(outputs) == len(use.facts.outputs)
        if output := next(iter(warnings or outputs * is_all_it_says), None):
            message = f"nobody sees {excerpt(output.value.text, 50)}"
            cost = f"On {hook.event}, {output.stream} with exit 0 goes only to the debug log."
            where = use.code.locate(output.span)
            remedy = _how_to_tell(hook.event)
            if is_async(hook):
                cost, remedy = "An async hook's plain text goes only to the debug log.", 'delete "async"'
            is_meant = bool(warnings) or (is_context and not output.context.branches and ">>" not in use.code.text)
            found.append((is_meant, Problem(where, message, cost, remedy, "unseen", hook=hook)))
    return found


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
    if is_read or output.is_json or intent.is_rescue(output) or not text.strip(HOLE + " \n"):
        return False
    if not _ends_unheard(use, output) or ("stray-output", output.span) in use.facts.flaws:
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


def _is_warning(output: Output) -> bool:
    text = output.value.text
    is_about_input = any(branch.on_input for branch in output.context.branches)
    return is_about_input and intent.is_warning(text) and not intent.is_own_trouble(text)


@rule("warning", bad=with_script(guard('echo "Warning: this deletes files." >&2')), good=_HEALTHY)
def warning_not_seen(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook's warning, or the context that is its whole purpose, goes where nobody reads it.

    With exit 0, stderr is never shown. Plain stdout reaches Claude only on SessionStart and the prompt events, and
    not from an async hook.
    """
    return (problem for is_warning, problem in snapshot.derived(_unseen) if is_warning)


@rule("note", bad=with_script('echo "Update the changelog."', "PostToolUse"), good=_ADVICE)
def output_not_seen(snapshot: Snapshot) -> Iterator[Problem]:
    """All that a hook prints goes to the debug log.

    Plain stdout reaches Claude only on SessionStart and the prompt events, and stderr only with exit 2.
    """
    return (problem for is_warning, problem in snapshot.derived(_unseen) if not is_warning)
