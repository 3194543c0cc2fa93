"""Scripts: refusing

Hooks that keep Claude working, or start sessions, again and again.
"""

import re
from collections.abc import Iterator

from claude_hooks.doctor.analysis import guards, intent
from claude_hooks.doctor.analysis.guards import can_block
from claude_hooks.doctor.analysis.hook_code import Use, single_event_uses
from claude_hooks.doctor.analysis.reading.facts import Exit, Facts, Output
from claude_hooks.doctor.problem import Problem
from claude_hooks.doctor.registry import code_rule
from claude_hooks.doctor.rules.examples import with_script
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.spec.events import STOP_EVENTS

_READS_EARLIER_ROUNDS = (
    r"(?im)^[^#\n]*(?:stop_?hook_?active|transcript_path|last_assistant_message)"
)
"""The fields that differ from one attempt to stop to the next, outside a comment."""
_WITHOUT_HOOKS = "--settings '{\"disableAllHooks\": true}'"

_DEMAND_REVIEW = '[ -f reviewed ] || { echo "Review the change first." >&2; exit 2; }'
_ALLOW_SECOND_STOP = '[ "$(jq .stop_hook_active)" = true ] && exit 0'


@code_rule(
    "warning",
    infers_intent=True,
    bad=with_script(_DEMAND_REVIEW, "Stop"),
    good=with_script(f"{_ALLOW_SECOND_STOP}\n{_DEMAND_REVIEW}", "Stop"),
)
def stop_hook_loops(snapshot: Snapshot) -> Iterator[Problem]:
    """A Stop hook blocks without looking at `stop_hook_active`.

    That field is true when Claude is still working because a Stop hook blocked. If Claude cannot
    satisfy a hook that ignores it, every attempt to stop is blocked, until Claude Code overrides
    the hook after eight rounds. A hook that keeps a marker or a count of its own is left alone.
    """
    for use in single_event_uses(snapshot):
        if use.hook.event not in STOP_EVENTS or not can_block(use.hook) or _may_end_the_loop(use):
            continue
        if steps := _steps_that_keep_claude_working(use.facts):
            yield Problem(
                where=use.code.locate(steps[0].span),
                message="this keeps Claude working, and the hook never checks stop_hook_active",
                cost="If Claude cannot satisfy the hook, each turn runs eight more rounds.",
                remedy="exit 0 when stop_hook_active is true",
                effect="loops",
                hook=use.hook,
            )


def _may_end_the_loop(use: Use) -> bool:
    if use.facts.keeps_state or use.facts.delegates:
        return True
    return bool(re.search(_READS_EARLIER_ROUNDS, use.code.text))


def _steps_that_keep_claude_working(facts: Facts) -> list[Exit | Output]:
    with_context = [output for output in facts.outputs if "additionalContext" in str(output.answer)]
    steps = [*guards.refusals(facts), *with_context]
    return [step for step in steps if not step.context.is_rescue]


@code_rule(
    "warning",
    bad=with_script('claude -p "Sum up the last commit." >> notes.log', "Stop"),
    good=with_script('claude --bare -p "Sum up the last commit." >> notes.log', "Stop"),
)
def starts_itself(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook starts Claude Code, and the new session fires the same hook.

    That goes on without end, and each session costs tokens. `doctor --run` does not run such a
    hook.
    """
    for use in single_event_uses(snapshot):
        if call := intent.unguarded_session(use):
            yield Problem(
                where=use.code.locate(call.span),
                message=f"this session fires {use.hook.event} again",
                cost="Sessions start each other without end.",
                remedy=f"pass {_WITHOUT_HOOKS}, or export a marker and exit when it is set",
                effect="loops",
                hook=use.hook,
            )
