"""Scripts: refusing"""

import re
from collections.abc import Iterator

from claude_hooks.doctor.analysis import guards, intent, phrases
from claude_hooks.doctor.analysis.guards import can_block, is_async
from claude_hooks.doctor.analysis.hook_code import Use, constructs, scripts, single_event_uses, uses
from claude_hooks.doctor.analysis.reading.facts import Exit, Output
from claude_hooks.doctor.problem import Problem
from claude_hooks.doctor.registry import code_rule
from claude_hooks.doctor.rules.costs import excerpt, failure, open_effect
from claude_hooks.doctor.rules.examples import guard, with_script
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.spec.events import EVENTS, STOP_EVENTS, effects

_HEALTHY = with_script(guard())


@code_rule("warning", infers_intent=True, bad=with_script(guard('echo "Blocked: rm -rf" >&2\n  exit 1')), good=_HEALTHY)
def refusal_does_not_block(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook refuses with an exit code other than 2.

    Exit 1 is an error of the hook's own: the call goes ahead, and Claude is not told. An exit counts as a
    refusal where a test of the call leads to it, or where its message objects. One in an exception handler, or after a
    test for a missing program, file or value, is left alone.
    """
    for use in single_event_uses(snapshot):
        hook, code, facts = use.hook, use.code, use.facts
        if is_async(hook) or EVENTS[hook.event].replaces_builtin or hook.event == "PermissionRequest":
            continue
        if not can_block(hook) and effects(hook.event).objection_to != "claude":
            continue
        cost = "Nothing is stopped, and Claude is not told." if can_block(hook) else "Claude is not told."
        fails_closed = hook.handler.get("onFailure") == "block" and effects(hook.event).takes_on_failure
        for step in facts.exits:
            if step.code not in (0, 2, None) and not fails_closed and intent.means_to_refuse(use, step):
                start, end = code.offsets(step.span)
                written = re.sub(rf"\b{step.code}(?=\)?;?$)", "2", code.text[start:end])
                fix = code.replace(start, end, written, safe=False) if written != code.text[start:end] else None
                message = f"exit {step.code} is an error, not a refusal"
                yield Problem(code.where(start, end), message, cost, "exit with 2", open_effect(hook), fix, hook)
        for output in facts.outputs:
            if _means_to_go_on(use, output):
                message, remedy = '"continue" does not keep Claude working', 'answer with "decision": "block"'
                yield Problem(code.locate(output.span), message, cost, remedy, "fails-open", hook=hook)
        if can_block(hook) and not guards.may_refuse(facts) and not facts.delegates and _only_exits_0(use):
            for output in facts.outputs:
                if intent.says_it_refuses(output):
                    message, remedy = f"the hook says {excerpt(output.value.text)}, but exits 0", "exit with 2"
                    yield Problem(code.locate(output.span), message, cost, remedy, "fails-open", hook=hook)


def _means_to_go_on(use: Use, output: Output) -> bool:
    answer = output.answer or {}
    is_wary = use.hook.event in STOP_EVENTS and "stop_hook_active" in use.code.text and not guards.refusals(use.facts)
    has_reason = "reason" in answer or "stopReason" in answer
    return is_wary and "continue" in answer and has_reason and "decision" not in answer


def _only_exits_0(use: Use) -> bool:
    return all(step.code == 0 for step in use.facts.exits)


@code_rule("warning", bad=with_script(guard(), command="{} || true"), good=_HEALTHY)
def refusal_is_lost(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook exits 2, but that code does not reach Claude Code.

    The command discards it with `|| true`, a pipe, `&` or a later command. Or the `exit` ends only a subshell, or
    Python's bare `except` catches it.
    """
    cost = "The hook never blocks."
    for launch, script in scripts(snapshot):
        hook, lost = launch.hook, launch.context.status_lost
        if lost and can_block(hook):
            exits = [step for step in script.facts.exits if step.code == 2 and not step.context.is_rescue]
            is_captured = launch.context.exit_lost == "$(...)" or launch.invocation.program in (".", "source")
            if exits and not is_captured and not any(output.is_json for output in script.facts.outputs):
                message, remedy = f"the script's exit 2 is lost to {lost}", "let the script be the whole command"
                yield Problem(launch.where, message, cost, remedy, "fails-open", hook=hook)
    for hook, code, _ in uses(snapshot):
        for step in code.facts.exits if can_block(hook) else ():
            if step.code == 2 and (lost := step.context.exit_lost) and not step.context.is_rescue:
                is_python = "except" in lost
                message = f"this exit {'is caught by' if is_python else 'ends only'} {lost}"
                remedy = "catch Exception" if is_python else "pass the status on with || exit, or exit outside it"
                yield Problem(code.locate(step.span), message, cost, remedy, "fails-open", hook=hook)


_CAREFUL = """import json, sys
try:
    if "rm -rf" in json.load(sys.stdin)["tool_input"]["command"]:
        print("Blocked: rm -rf", file=sys.stderr)
        sys.exit(2)
except Exception as error:
    print(error, file=sys.stderr)
    sys.exit"""


@code_rule("note", bad=with_script(_CAREFUL + "(0)", suffix="py"), good=with_script(_CAREFUL + "(2)", suffix="py"))
def guard_swallows_errors(snapshot: Snapshot) -> Iterator[Problem]:
    """A guard catches every error of its own, and exits 0.

    A bug or an unexpected input then looks the same as approval.
    """
    for (hook, code, _), construct in constructs(snapshot, "swallowed-error"):
        refusals = [step for step in guards.refusals(code.facts) if not step.context.exit_lost]
        if hook.event == "PreToolUse" and refusals:
            message, cost = "this hides every error of the guard", "If the guard breaks, calls go ahead unnoticed."
            yield Problem(
                code.locate(construct.span), message, cost, "print the error, and exit 2", "fails-open", hook=hook
            )


@code_rule("warning", bad=with_script(f"main() {{\n{guard()}\n}}"), good=with_script(f"main() {{\n{guard()}\n}}\nmain"))
def code_never_reached(snapshot: Snapshot) -> Iterator[Problem]:
    """A script ends before it gets to its work.

    It defines `main` and never calls it, or it exits while its callbacks still wait for stdin.
    """
    for (hook, code, _), construct in constructs(snapshot, "never-reached"):
        remedy = "call it at the end" if "main" in construct.detail else "exit inside the callback"
        yield Problem(
            code.locate(construct.span),
            construct.detail,
            "The hook does nothing.",
            remedy,
            open_effect(hook),
            hook=hook,
        )


@code_rule("warning", bad=with_script(guard('echo "Blocked: rm -rf"\n  exit 2')), good=_HEALTHY)
def reason_not_seen(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook exits 2 with its reason on stdout.

    The reason is read from stderr. Without one, Claude learns only "No stderr output", and tends to try again.
    """
    cost = 'All that is passed on is "No stderr output".'
    for hook, code, _ in uses(snapshot):
        if not effects(hook.event).objection_to or is_async(hook) or hook.event == "PermissionRequest":
            continue
        reasons = [one.context.branches for one in code.facts.outputs if one.stream == "stderr" or one.is_json]
        for step in code.facts.exits:
            if step.code != 2 or not step.said or step.said[-1].stream != "stdout":
                continue
            own = step.context.branches
            if not any(other[: len(own)] == own[: len(other)] for other in reasons):
                start, end = code.offsets(step.said[-1].span)
                is_echo = len(step.said) == 1 and code.text.startswith(("echo ", "printf "), start)
                fix = code.replace(end, end, " >&2") if is_echo else None
                message = "the reason for exit 2 goes to stdout"
                yield Problem(code.where(start, end), message, cost, "print it to stderr", "unseen", fix, hook)
    for launch, script in scripts(snapshot):
        is_diverted = launch.context.stderr != "stderr" and not launch.context.status_lost and can_block(launch.hook)
        if (
            is_diverted
            and launch.context.stdout
            and any(step.code == 2 and intent.message_of(step) for step in script.facts.exits)
        ):
            message, remedy = "the command redirects the script's stderr, which holds its reason", "remove the 2>"
            yield Problem(launch.where, message, cost, remedy, "unseen", hook=launch.hook)


@code_rule(
    "warning",
    infers_intent=True,
    bad=with_script('echo "Keep answers short." >&2\nexit 2', "UserPromptSubmit"),
    good=with_script('echo "Keep answers short."', "UserPromptSubmit"),
)
def always_blocks(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook on every prompt, or on every tool, exits 2 whatever its input.

    Nothing can be done in such a session. A hook that always refuses particular tools is taken to mean it.
    """
    for hook, code, _ in single_event_uses(snapshot):
        takes_all = hook.event == "PreToolUse" and hook.matcher in (None, "", "*", ".*") and not hook.handler.get("if")
        is_bare = not code.facts.delegates and not re.search(r"\b(?:return|for|while|set -\w*e)", code.text)
        for step in code.facts.exits[:1] if takes_all or hook.event == "UserPromptSubmit" else ():
            if step.code == 2 and is_bare and not step.context.branches and can_block(hook):
                remedy = "exit 2 only to refuse; to tell Claude something, give it as context and exit 0"
                yield failure(hook, code.locate(step.span), "the hook always ends here", remedy, 2)


@code_rule("warning", infers_intent=True, bad=with_script(guard(), "PermissionRequest"), good=_HEALTHY)
def refusal_has_no_effect(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook refuses on an event that takes no such refusal.

    SessionStart, Notification and their like cannot be blocked, and PermissionRequest only by a JSON answer. On
    PostToolUse the call has already run. Where the reason is at least passed on, this is a note.
    """
    guarding = {use.code for use in uses(snapshot) if can_block(use.hook) and use.hook.event != "PermissionRequest"}
    for use in single_event_uses(snapshot):
        if use.code in guarding or is_async(use.hook) or EVENTS[use.hook.event].replaces_builtin:
            continue
        for step in guards.refusals(use.facts):
            if not step.context.is_rescue and (problem := _idle_refusal(use, step)):
                yield problem
                break


def _idle_refusal(use: Use, step: Exit | Output) -> Problem | None:
    event, is_exit = use.hook.event, isinstance(step, Exit)
    said = intent.message_of(step) if isinstance(step, Exit) else str(step.answer).replace("'deny'", "")
    remedy = "refuse on PreToolUse or UserPromptSubmit"
    where = use.code.locate(step.span)
    problem = Problem(where, f"{event} cannot be blocked", "Nothing is stopped.", remedy, "fails-open", hook=use.hook)
    if event == "PermissionRequest":
        if not isinstance(step, Exit) or any(output.is_json for output in step.said):
            return None
        remedy = 'answer with "decision": {"behavior": "deny"}, or move the hook to PreToolUse'
        return problem._replace(message="PermissionRequest ignores exit 2", remedy=remedy)
    if effects(event).objection_to == "claude":
        # Exit 2 is also the usual way to give Claude feedback here, so only the words tell a guard that comes late.
        if not phrases.objects(said):
            return None
        message, cost = f"by {event} the call has already run", "Nothing is stopped; Claude is only told."
        return problem._replace(message=message, cost=cost, severity="note")
    if isinstance(step, Output) and guards.decision(step.answer) == "deny":
        return None  # The answer is invalid here, which has a rule of its own.
    if effects(event).objection_to and is_exit and not phrases.objects(said):
        return problem._replace(cost="Nothing is stopped; the user is only told.", severity="note")
    return problem


_REVIEW = '[ -f reviewed ] || { echo "Review the change first." >&2; exit 2; }'


@code_rule(
    "warning",
    infers_intent=True,
    bad=with_script(_REVIEW, "Stop"),
    good=with_script(f'[ "$(jq .stop_hook_active)" = true ] && exit 0\n{_REVIEW}', "Stop"),
)
def stop_hook_loops(snapshot: Snapshot) -> Iterator[Problem]:
    """A Stop hook blocks without looking at `stop_hook_active`.

    If Claude cannot satisfy it, every attempt to stop is blocked until Claude Code overrides the hook after eight
    rounds. A hook that keeps a marker or a count of its own is left alone.
    """
    for hook, code, _ in single_event_uses(snapshot):
        facts = code.facts
        if hook.event not in STOP_EVENTS or not can_block(hook) or facts.keeps_state or facts.delegates:
            continue
        continuing = [one for one in facts.outputs if "additionalContext" in str(one.answer)]
        looks_back = re.search(r"(?im)^[^#\n]*(?:stop_?hook_?active|transcript_path|last_assistant_message)", code.text)
        steps = [step for step in (*guards.refusals(facts), *continuing) if not step.context.is_rescue]
        if steps and not looks_back:
            message = "this keeps Claude working, and the hook never checks stop_hook_active"
            cost = "If Claude cannot satisfy the hook, each turn runs eight more rounds."
            remedy = "exit 0 when stop_hook_active is true"
            yield Problem(code.locate(steps[0].span), message, cost, remedy, "loops", hook=hook)


@code_rule(
    "warning",
    bad=with_script('claude -p "Sum up the last commit." >> notes.log', "Stop"),
    good=with_script('claude --bare -p "Sum up the last commit." >> notes.log', "Stop"),
)
def starts_itself(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook starts Claude Code, and the new session fires the same hook.

    That goes on without end, and each session costs tokens. `doctor --run` does not run such a hook.
    """
    for use in single_event_uses(snapshot):
        if call := intent.unguarded_session(use):
            message, cost = f"this session fires {use.hook.event} again", "Sessions start each other without end."
            remedy = "pass --settings '{\"disableAllHooks\": true}', or export a marker and exit when it is set"
            yield Problem(use.code.locate(call.span), message, cost, remedy, "loops", hook=use.hook)
