"""Scripts: answers and messages

The plain text that a hook prints.
"""

from collections.abc import Iterator

from claude_hooks.doctor.analysis import intent
from claude_hooks.doctor.analysis.guards import can_block, is_async
from claude_hooks.doctor.analysis.hook_code import Use, single_event_uses
from claude_hooks.doctor.analysis.reading.facts import HOLE, Facts, Output
from claude_hooks.doctor.problem import Problem, Severity
from claude_hooks.doctor.registry import code_rule
from claude_hooks.doctor.rules.costs import excerpt
from claude_hooks.doctor.rules.examples import guard, with_script
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.source import Hook
from claude_hooks.spec.events import EVENTS, effects


@code_rule(
    "warning",
    infers_intent=True,
    bad=with_script(guard('echo "Warning: this deletes files." >&2')),
    good=with_script(guard("""echo '{"systemMessage": "Warning: this deletes files."}'""")),
)
def unseen_output(snapshot: Snapshot) -> Iterator[Problem]:
    """What a hook prints goes to the debug log, where nobody reads it.

    With exit 0, stderr is never shown. Plain stdout reaches Claude only on SessionStart and the
    prompt events, and not from an async hook. This is a warning if the text warns about the call,
    or if printing it is all that the hook does. Otherwise it is a note.
    """
    for use in single_event_uses(snapshot):
        event = EVENTS[use.hook.event]
        if not use.facts.outputs or event.replaces_builtin or event.name == "Setup":
            continue
        if problem := _first_unseen(use):
            yield problem


def _first_unseen(use: Use) -> Problem | None:
    only_gives_context = _only_gives_context(use)
    if is_async(use.hook) and not only_gives_context:
        return None
    unseen = [output for output in use.facts.outputs if _is_unseen(use, output)]
    if warning := _first_warning(use.hook, unseen):
        return _unseen_problem(use, warning, "warning")
    if len(unseen) < len(use.facts.outputs):
        return None

    first = unseen[0]
    writes_a_log = ">>" in use.code.text
    if only_gives_context and not first.context.branches and not writes_a_log:
        return _unseen_problem(use, first, "warning")
    return _unseen_problem(use, first, "note")


def _only_gives_context(use: Use) -> bool:
    """Whether the hook does nothing but print, on an event where text can reach Claude."""
    if not effects(use.hook.event).takes_text:
        return False
    return intent.only_prints(use) and not use.facts.keeps_state


def _first_warning(hook: Hook, outputs: list[Output]) -> Output | None:
    # At the start of a session there is no call to warn about.
    if hook.event == "SessionStart":
        return None
    return next((output for output in outputs if intent.is_warning(output)), None)


def _is_unseen(use: Use, output: Output) -> bool:
    """Whether this is a plain message that nobody sees, and that no other rule reports."""
    if output.stream == "stdout" and _is_stdout_read(use.hook):
        return False
    has_known_text = bool(output.value.text.strip(HOLE + " \n"))
    if output.is_json or output.context.is_rescue or not has_known_text:
        return False
    if not _exits_0_without_answer(use.facts, output):
        return False
    if ("stray-output", output.span) in use.facts.constructs:
        return False  # text-beside-answer reports it
    is_refusal = can_block(use.hook) and intent.says_it_refuses(output)
    return not is_refusal  # refusal-does-not-block reports those


def _is_stdout_read(hook: Hook) -> bool:
    if is_async(hook):
        return False
    return effects(hook.event).takes_text or hook.event == "PreCompact"


def _exits_0_without_answer(facts: Facts, output: Output) -> bool:
    """Whether the hook, once it has printed this, exits 0 and prints no JSON."""
    ending = next((step for step in facts.exits if output in step.outputs), None)
    if ending and ending.context.branches:
        return ending.code == 0 and not any(other.is_json for other in ending.outputs)
    if _has_answer_in_same_branch(facts, output):
        return False
    return all(step.code == 0 for step in facts.exits if step.span > output.span)


def _has_answer_in_same_branch(facts: Facts, output: Output) -> bool:
    branches = output.context.branches
    return any(other.is_json and other.context.branches == branches for other in facts.outputs)


def _unseen_problem(use: Use, output: Output, severity: Severity) -> Problem:
    hook = use.hook
    if is_async(hook):
        cost = "An async hook's plain text goes only to the debug log."
        remedy = 'delete "async"'
    else:
        cost = f"On {hook.event}, {output.stream} with exit 0 goes only to the debug log."
        remedy = _how_to_show_text(hook.event)
    return Problem(
        where=use.code.locate(output.span),
        message=f"nobody sees {excerpt(output.value.text, 50)}",
        cost=cost,
        remedy=remedy,
        effect="unseen",
        hook=hook,
        severity=severity,
    )


def _how_to_show_text(event: str) -> str:
    if effects(event).takes_text:
        return 'print it to stdout for Claude, or answer with "systemMessage" for the user'
    if effects(event).takes_context:
        return 'answer with "additionalContext" for Claude, or "systemMessage" for the user'
    if effects(event).shows_messages:
        return 'answer with "systemMessage"'
    return "write it to a file, or send a notification"
