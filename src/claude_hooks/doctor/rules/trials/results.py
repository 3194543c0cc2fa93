"""Trial runs, with `doctor --run`"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from claude_hooks.doctor.analysis import phrases, printed_answers
from claude_hooks.doctor.analysis.guards import can_block, is_async
from claude_hooks.doctor.analysis.hook_code import uses
from claude_hooks.doctor.problem import Problem
from claude_hooks.doctor.registry import code_rule, trial_check
from claude_hooks.doctor.rules.costs import excerpt, open_effect
from claude_hooks.doctor.rules.examples import example, guard, with_script
from claude_hooks.doctor.rules.trials import error_output
from claude_hooks.doctor.rules.trials.reporting import (
    first_problems,
    is_reported,
    trial_failure,
    trial_problem,
)
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.source import Hook
from claude_hooks.spec.events import STOP_EVENTS, effects

if TYPE_CHECKING:
    from claude_hooks.doctor.analysis.trials import Run, Trial

_FAILURE_KINDS = ("not-started", "not-found", "not-executable", "exit-code", "flood")
_ANSWER_FIELD = r'"(?:decision|systemMessage)"'
_ANSWER_LENGTH = 500
"""How much of the end of stdout is searched for an answer's fields."""
_UNQUOTED_EXPORT = r"""(?m)^export (\w+)=[^\s"'\\(`;]+ +(?![ #;&|]|\w+=)."""
"""A bare value, then a word that is no comment, operator or further assignment."""
_FEWEST_REFUSED_SAMPLES = 3


def _in_sourced_file(text: str, event: str = "PreToolUse") -> dict[str, object]:
    """An example whose code is in a second file, so that only a trial run finds its problem."""
    return with_script('. "$CLAUDE_PROJECT_DIR"/lib.sh', event) | {"lib.sh": text + "\n"}


_HEALTHY = _in_sourced_file(guard())


@trial_check(
    "refusal-does-not-block",
    bad=_in_sourced_file(guard('echo "Blocked: rm -rf" >&2\n  exit 1')),
    good=_HEALTHY,
)
def refusal_does_not_block(snapshot: Snapshot) -> Iterator[Problem]:
    """`doctor --run` also reports this: a hook objects to a sample call, but does not block it.

    It says that it has blocked the call, or fails only on a call that a guard would refuse.
    """

    def judge(trial: "Trial", run: "Run") -> Problem | None:
        hook, result = trial.hook, run.result
        if run.sample.kind != "refusable" or not can_block(hook):
            return None
        if run.answer.decision or result.exit_code is None:
            return None
        printed = result.stderr.strip() or result.stdout.strip()
        if not _tries_to_refuse(trial, run, printed):
            return None
        outcome = f"the hook exits {result.exit_code}"
        if printed:
            outcome += f" with {excerpt(printed)}"
        remedy = "exit with 2"
        if hook.event == "PermissionRequest":
            remedy = 'answer with "decision": {"behavior": "deny"}'
        cost = "The call goes ahead."
        return trial_problem(
            hook, run, outcome=outcome, cost=cost, remedy=remedy, effect="fails-open"
        )

    return first_problems(snapshot, judge)


def _tries_to_refuse(trial: "Trial", run: "Run", printed: str) -> bool:
    if phrases.claims_a_block(printed):
        return True
    # Otherwise it must treat this sample differently from the first, which is an ordinary call.
    ordinary = trial.runs[0]
    fails_only_here = run.result.exit_code != 0 and ordinary.result.exit_code == 0
    if fails_only_here and not error_output.has_program_error(printed):
        return True
    prints_only_here = bool(run.problem("unseen-output")) and not ordinary.problem("unseen-output")
    return prints_only_here and phrases.objects(printed)


@code_rule("warning", needs="run", bad=_in_sourced_file('set -u\necho "$BRANCH"'), good=_HEALTHY)
def trial_crash(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook fails on a sample event.

    It exits with a code other than 0 and 2, or its stderr has an error from the shell, Python, Node
    or jq.
    """

    def judge(trial: "Trial", run: "Run") -> Problem | None:
        hook = trial.hook
        if not _has_crashed(hook, run):
            return None
        remedy = f"see it fail with claude-hooks test {hook.event}"
        exit_code = run.result.exit_code or 1
        outcome = _describe_crash(run)
        problem = trial_failure(hook, run, outcome=outcome, remedy=remedy, exit_code=exit_code)
        fails_on_ordinary_event = run is trial.runs[0] and run.result.exit_code != 0
        if fails_on_ordinary_event:
            return problem
        cost = "The hook does not do its work on such an event."
        effect = None if run.answer.decision else open_effect(hook)
        return problem._replace(cost=cost, effect=effect)

    return first_problems(snapshot, judge)


def _has_crashed(hook: Hook, run: "Run") -> bool:
    if not run.sample.is_faithful or error_output.objects_to_sample_file(run.result.stderr):
        return False
    if _prints_error_of_its_own(hook, run):
        return True
    cause = run.problem(*_FAILURE_KINDS)
    if cause is None:
        return False
    blocks_anyway = cause.kind == "exit-code" and run.answer.decision == "block"
    return not blocks_anyway


def _prints_error_of_its_own(hook: Hook, run: "Run") -> bool:
    # After a tool call or a turn, exit 2 with a traceback is a report on the user's code.
    if run.result.exit_code == 2 and hook.event not in ("PreToolUse", "UserPromptSubmit"):
        return False
    # A decision does not show that the hook works, since a crash with exit 2 gives one too.
    if printed_answers.has_effect(run.answer._replace(decision=None)):
        return False
    return error_output.has_program_error(run.result.stderr)


def _describe_crash(run: "Run") -> str:
    exit_code = run.result.exit_code
    cause = run.problem(*_FAILURE_KINDS)
    if cause and exit_code is None:
        return cause.message
    if line := error_output.most_telling_line(run.result.stderr):
        return f"the hook exits {exit_code}: {excerpt(line, 160)}"
    return f"the hook exits {exit_code} and prints no error"


_ANSWERING_GUARD = guard("""echo '{"decision": "block", "reason": "No rm -rf."}'""")


@trial_check(
    "invalid-answer",
    bad=_in_sourced_file("echo Welcome\n" + _ANSWERING_GUARD),
    good=_in_sourced_file(_ANSWERING_GUARD),
)
def invalid_answer(snapshot: Snapshot) -> Iterator[Problem]:
    """`doctor --run` also reports this: a hook gives an answer that Claude Code rejects or ignores.

    A common cause is a shell profile that prints a greeting before the JSON.
    """

    def judge(trial: "Trial", run: "Run") -> Problem | None:
        cause = printed_answers.answer_problem(run.answer)
        blocks_with_reason = run.result.exit_code == 2 and run.result.stderr.strip()
        if cause is None or blocks_with_reason:
            return None
        if cause.kind == "text-around-json" and _is_context_that_quotes_json(run):
            return None
        return trial_problem(
            trial.hook,
            run,
            outcome=f"{cause.message}: {excerpt(run.result.stdout, 60)}",
            cost="The answer has no effect.",
            remedy="print one valid JSON object to stdout, and nothing else",
            effect=open_effect(trial.hook),
            # The cause may lie outside the hook, as with a shell profile.
            severity="warning",
        )

    return first_problems(snapshot, judge)


def _is_context_that_quotes_json(run: "Run") -> bool:
    stdout = run.result.stdout
    if not run.answer.context or "hookSpecificOutput" in stdout:
        return False
    return not re.search(_ANSWER_FIELD, stdout[-_ANSWER_LENGTH:])


_EXPORT_EDITOR = """echo 'export EDITOR={}' >> "$CLAUDE_ENV_FILE\""""


@trial_check(
    "environment-not-kept",
    bad=example("SessionStart", command=_EXPORT_EDITOR.format("code --wait")),
    good=example("SessionStart", command=_EXPORT_EDITOR.format('"code --wait"')),
)
def unquoted_export(snapshot: Snapshot) -> Iterator[Problem]:
    """`doctor --run` also reports this: a hook exports a value with a space, without quotes.

    A shell reads `$CLAUDE_ENV_FILE` before each of Claude's commands, and cuts the value at the
    space.
    """

    def judge(trial: "Trial", run: "Run") -> Problem | None:
        match = re.search(_UNQUOTED_EXPORT, run.result.exported)
        if not match:
            return None
        return trial_problem(
            trial.hook,
            run,
            outcome=f"the hook exports {match[1]} unquoted",
            cost="The value is cut at its first space.",
            remedy="quote it, with printf %q or shlex.quote",
        )

    return first_problems(snapshot, judge)


@trial_check("reason-not-seen", bad=_in_sourced_file(guard("echo No.\n  exit 2")), good=_HEALTHY)
def reason_not_seen(snapshot: Snapshot) -> Iterator[Problem]:
    """`doctor --run` also reports this: a hook blocks a sample event, and no reason gets through.

    With exit 2 the reason is read from stderr, and without one the block looks like a crash of the
    hook. A Stop hook's block needs a `reason`, or Claude has nothing to do. Any other JSON refusal
    without a reason gets a note.
    """

    def judge(trial: "Trial", run: "Run") -> Problem | None:
        cause = run.problem("block-without-reason")
        if not cause:
            return None
        needs_reason = run.result.exit_code == 2 or trial.hook.event in STOP_EVENTS
        return trial_problem(
            trial.hook,
            run,
            outcome=cause.message,
            cost="Nobody learns what was wrong.",
            remedy="print the reason to stderr, or put it in the answer",
            effect="unseen",
            severity=None if needs_reason else "note",
        )

    return first_problems(snapshot, judge)


# The stray `|` makes the pattern match every command.
_MATCHES_EVERYTHING = "jq .tool_input.command | grep -qE 'rm -rf|'"


@trial_check(
    "always-blocks",
    bad=with_script(guard().replace("grep -q 'rm -rf'", _MATCHES_EVERYTHING)),
    good=_HEALTHY,
)
def blocks_everything(snapshot: Snapshot) -> Iterator[Problem]:
    """`doctor --run` also reports this: a hook refuses every sample, even the harmless one.

    That is reported for hooks that read the command or the prompt. A hook that refuses one tool
    without looking at the call, or one behind an `if`, is left alone.
    """

    def judge(trial: "Trial", run: "Run") -> Problem | None:
        hook = trial.hook
        if hook.handler.get("if") or not can_block(hook) or not _refuses_every_sample(trial):
            return None
        if not _reads_command_or_prompt(snapshot, hook):
            return None
        return trial_problem(
            hook,
            run,
            outcome=f"the hook refuses: {excerpt(run.answer.reason)}",
            cost="It refused every other sample too.",
            remedy="check the condition that leads to the refusal",
            effect="blocks-everything",
        )

    return first_problems(snapshot, judge)


def _refuses_every_sample(trial: "Trial") -> bool:
    if len(trial.runs) < _FEWEST_REFUSED_SAMPLES:
        return False
    return all(run.answer.decision == "block" for run in trial.runs)


def _reads_command_or_prompt(snapshot: Snapshot, hook: Hook) -> bool:
    reads = [read for use in uses(snapshot) if use.hook is hook for read in use.facts.reads]
    return any(read.path[-1] in ("command", "prompt") for read in reads)


_DEMAND_TESTS = 'echo "Run the tests." >&2\nexit 2'
_ALLOW_SECOND_STOP = '[ "$(jq .stop_hook_active)" = true ] && exit 0'


@trial_check(
    "stop-hook-loops",
    bad=_in_sourced_file(_DEMAND_TESTS, "Stop"),
    good=_in_sourced_file(f"{_ALLOW_SECOND_STOP}\n{_DEMAND_TESTS}", "Stop"),
)
def stop_hook_loops(snapshot: Snapshot) -> Iterator[Problem]:
    """`doctor --run` also reports this: a Stop hook still blocks when `stop_hook_active` is true.

    Claude Code overrides it only after eight rounds.
    """
    from claude_hooks.doctor.analysis.trial_inputs import REPEATS
    from claude_hooks.doctor.analysis.trials import keeps_claude_working

    def judge(trial: "Trial", _: "Run") -> Problem | None:
        repeats = [run for run in trial.runs if run.sample.kind == "repeated"]
        blocked = [run for run in repeats if keeps_claude_working(run)]
        if len(blocked) < REPEATS:
            return None
        return trial_problem(
            trial.hook,
            trial.runs[-1],
            outcome=f"the hook blocks {REPEATS} times in a row",
            cost="Each turn runs eight more rounds.",
            remedy="exit 0 when stop_hook_active is true",
            effect="loops",
        )

    return first_problems(snapshot, judge)


@code_rule(
    "warning",
    needs="run",
    bad=example("SessionStart", command="seq 5000"),
    good=example("SessionStart", command="seq 50"),
)
def trial_context_too_long(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook adds more than 10,000 characters of context.

    Claude then gets only the first 2,000, and the path of a file with the rest.
    """

    def judge(trial: "Trial", run: "Run") -> Problem | None:
        if not run.problem("too-long"):
            return None
        return trial_problem(
            trial.hook,
            run,
            outcome=f"the hook adds {len(run.answer.context):,} characters",
            cost="Claude gets only the first 2,000.",
            remedy="keep it under 10,000",
            effect="cut-short",
        )

    return first_problems(snapshot, judge, skip_explained=False)


@trial_check(
    "unseen-output",
    bad=example("PostToolUse", command="date"),
    good=example("SessionStart", command="date"),
)
def output_not_seen(snapshot: Snapshot) -> Iterator[Problem]:
    """`doctor --run` adds a note for any text from a hook that goes only to the debug log.

    That is harmless for a progress message, but not for advice that Claude should get.
    """

    def judge(trial: "Trial", run: "Run") -> Problem | None:
        hook = trial.hook
        if not run.problem("unseen-output") or is_reported(snapshot, hook, "unseen"):
            return None
        if is_async(hook) or not effects(hook.event).takes_context:
            return None
        return trial_problem(
            hook,
            run,
            outcome=f"nobody sees {excerpt(run.result.stdout or run.result.stderr, 50)}",
            cost="It goes only to the debug log.",
            remedy='answer with "additionalContext" for Claude, or "systemMessage" for the user',
            effect="unseen",
            severity="note",
        )

    return first_problems(snapshot, judge)
