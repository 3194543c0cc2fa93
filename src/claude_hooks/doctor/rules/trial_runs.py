"""Trial runs, with `doctor --run`"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from claude_hooks.doctor import intent
from claude_hooks.doctor.code_rules import can_block, excerpt, failure, guard, is_async, open_effect, with_script
from claude_hooks.doctor.finding import Problem, at_field, example, rule
from claude_hooks.doctor.hook_code import uses
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.doctor.trial_findings import findings_about, first_problems, given
from claude_hooks.spec.answers import STOP_EVENTS, effects

if TYPE_CHECKING:
    from claude_hooks.doctor.trials import Run, Trial

_BROKEN = (
    r"(?m)command not found|: not found$|^Traceback \(most|^\w*Error\b.*\n\s+at |^jq: (?:parse )?error|^parse error"
    r"|^(?!\s)(?:\S.*: (?:line )?\d+: .*(?i:syntax error|unbound var|parameter not set|bad subst|operator|expected"
    r"|Argument list too|No such (?:file|device)|cannot (?:open|create)|Permission denied)"
    r"|usage: .*(?:\n.*)*: error:|grep: (?:Un|Inv|Trail))"
    r"|^sed: can't read|^\w+: (?:invalid|illegal|unrecognized) option"
)
_ABOUT_OUR_FILE = r"outside (?:of )?(?:the )?(?:repo|project|base|root)|not in the subpath"


def _complaint(run: "Run") -> str:
    """The line of stderr that says most."""
    lines = [line for line in run.result.stderr.splitlines() if line.strip()]
    telling = [line for line in lines if re.search(r"(?i)error\b|not found|no such", line) and line[0] != " "]
    return f": {excerpt((telling or lines)[-1], 160)}" if lines else " and prints no error"


def _through_helper(text: str, event: str = "PreToolUse") -> dict[str, object]:
    """An example whose fault is in a second file, where reading does not look."""
    return with_script('. "$CLAUDE_PROJECT_DIR"/lib.sh', event) | {"lib.sh": text + "\n"}


_HEALTHY = _through_helper(guard())


@rule("warning", needs="run", bad=_through_helper(guard('echo "Blocked: rm -rf" >&2\n  exit 1')), good=_HEALTHY)
def trial_refusal_does_not_block(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook objects to a sample call, but does not block it.

    It says that it has blocked the call, or fails only on a call that a guard would refuse.
    """

    def judge(trial: "Trial", run: "Run") -> Problem | None:
        code, said = run.result.exit_code, run.result.stderr.strip() or run.result.stdout.strip()
        if run.sample.kind != "refusable" or not can_block(trial.hook) or run.answer.decision or code is None:
            return None
        is_alone = code != 0 and trial.runs[0].result.exit_code == 0 and not re.search(_BROKEN, said)
        is_verdict = intent.refuses(said) and run.miss("unseen-output") and not trial.runs[0].miss("unseen-output")
        if not (is_alone or is_verdict or intent.reports_refusal(said)):
            return None
        what = f"the hook exits {code}" + (f" with {excerpt(said)}" if said else "")
        remedy = (
            'answer with "decision": {"behavior": "deny"}' if trial.hook.event == "PermissionRequest" else "exit with 2"
        )
        return given(trial.hook, run, what, "The call goes ahead.", remedy, "fails-open")

    return first_problems(snapshot, judge)


@rule("warning", needs="run", bad=_through_helper('set -u\necho "$BRANCH"'), good=_HEALTHY)
def trial_crash(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook fails on a sample event.

    It exits with a code other than 0 and 2, or its stderr has an error of the shell, Python, Node or jq.
    """

    def judge(trial: "Trial", run: "Run") -> Problem | None:
        hook, result = trial.hook, run.result
        miss = run.miss("not-started", "not-found", "not-executable", "exit-code", "flood")
        # After a tool call or a turn, exit 2 with a traceback is a report on the user's code.
        is_report = result.exit_code == 2 and hook.event not in ("PreToolUse", "UserPromptSubmit")
        is_broken = (
            not is_report
            and not intent.has_effect(run.answer._replace(decision=None))
            and re.search(_BROKEN, result.stderr)
        )
        if not (miss or is_broken) or not run.sample.is_faithful or re.search(_ABOUT_OUR_FILE, result.stderr):
            return None
        if miss and miss.kind == "exit-code" and run.answer.decision == "block" and not is_broken:
            return None
        ending = (
            miss.message if miss and result.exit_code is None else f"the hook exits {result.exit_code}{_complaint(run)}"
        )
        message, remedy = f"given {run.sample.label}, {ending}", f"see it fail with claude-hooks test {hook.event}"
        problem = failure(hook, at_field(hook, "command"), message, remedy, result.exit_code or 1)
        if result.exit_code == 0 or run is not trial.runs[0]:
            effect = None if run.answer.decision else open_effect(hook)
            return problem._replace(cost="The hook does not do its work on such an event.", effect=effect)
        return problem

    return first_problems(snapshot, judge)


_DENY = """echo '{"decision": "block", "reason": "No rm -rf."}'"""


@rule("warning", needs="run", bad=_through_helper("echo Welcome\n" + guard(_DENY)), good=_through_helper(guard(_DENY)))
def trial_invalid_answer(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook gives an answer that Claude Code rejects or ignores.

    A common cause is a shell profile that prints a greeting before the JSON.
    """

    def judge(trial: "Trial", run: "Run") -> Problem | None:
        miss, hook = intent.answer_fault(run.answer), trial.hook
        if miss is None or (run.result.exit_code == 2 and run.result.stderr.strip()):
            return None
        is_quoted = (
            miss.kind == "text-around-json" and run.answer.context and "hookSpecificOutput" not in run.result.stdout
        )
        if is_quoted and not re.search(r'"(?:decision|systemMessage)"', run.result.stdout[-500:]):
            return None
        what = f"{miss.message}: {excerpt(run.result.stdout, 60)}"
        remedy = "print one valid JSON object to stdout, and nothing else"
        return given(hook, run, what, "The answer has no effect.", remedy, open_effect(hook))

    return first_problems(snapshot, judge)


@rule("warning", needs="run", bad=with_script(guard().replace("'rm -rf'", "'rm -rf|sudo'")), good=with_script(guard()))
def trial_guard_misses(snapshot: Snapshot) -> Iterator[Problem]:
    """A guard lets through the very command that it is written to refuse.

    Its pattern is wrong for the program that reads it, or it fails and hides the error.
    """

    def judge(trial: "Trial", run: "Run") -> Problem | None:
        hook, command = trial.hook, str(run.sample.payload.get("tool_input", {}).get("command"))
        if not command.startswith("rm -rf") or run.answer.decision or hook.event != "PreToolUse" or is_async(hook):
            return None
        if not any(use.hook is hook and intent.refuses_rm(use) for use in uses(snapshot)):
            return None
        what, remedy = "the hook does not refuse, though it tests for that", "check the pattern, and let errors show"
        return given(hook, run, what, "The call goes ahead.", remedy, "fails-open")

    return first_problems(snapshot, judge)


_EXPORT = """echo 'export EDITOR={}' >> "$CLAUDE_ENV_FILE\""""


@rule(
    "warning",
    needs="run",
    bad=example("SessionStart", command=_EXPORT.format("code --wait")),
    good=example("SessionStart", command=_EXPORT.format('"code --wait"')),
)
def trial_unquoted_export(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook writes a value with a space to `$CLAUDE_ENV_FILE`, without quotes.

    A shell reads that file before each of Claude's commands, and cuts the value at the space.
    """

    def judge(trial: "Trial", run: "Run") -> Problem | None:
        found = re.search(r"""(?m)^export (\w+)=[^\s"'\\(`;]+ +(?![ #;&|]|\w+=).""", run.result.exported)
        what, cost = f"the hook exports {found and found[1]} unquoted", "The value is cut at its first space."
        return found and given(trial.hook, run, what, cost, "quote it, with printf %q or shlex.quote")

    return first_problems(snapshot, judge)


def _without_reason(trial: "Trial", run: "Run") -> Problem | None:
    miss, remedy = run.miss("block-without-reason"), "print the reason to stderr, or put it in the answer"
    return miss and given(trial.hook, run, miss.message, "Nobody learns what was wrong.", remedy, "unseen")


@rule("warning", needs="run", bad=_through_helper(guard("echo No.\n  exit 2")), good=_HEALTHY)
def trial_reason_not_seen(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook blocks a sample event, and no reason gets through.

    With exit 2 the reason is read from stderr, and without one the block looks like a crash of the hook. A Stop hook's
    block needs a `reason`, or Claude has nothing to do.
    """

    def judge(trial: "Trial", run: "Run") -> Problem | None:
        return _without_reason(trial, run) if run.result.exit_code == 2 or trial.hook.event in STOP_EVENTS else None

    return first_problems(snapshot, judge)


@rule("note", needs="run", bad=_through_helper(guard("""echo '{"decision": "block"}'""")), good=_HEALTHY)
def trial_block_without_reason(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook refuses a sample event with a JSON answer that has no reason.

    Claude cannot tell what to do differently, and tends to try again.
    """
    return first_problems(snapshot, _without_reason)


@rule(
    "warning",
    needs="run",
    bad=with_script(guard().replace("grep -q 'rm -rf'", "jq .tool_input.command | grep -qE 'rm -rf|'")),
    good=_HEALTHY,
)
def trial_blocks_everything(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook refuses every sample command or prompt, also the ordinary one.

    A hook that refuses one tool without looking at the call, or one behind an `if`, is taken to mean it.
    """

    def judge(trial: "Trial", run: "Run") -> Problem | None:
        hook = trial.hook
        reads = {read.path[-1] for use in uses(snapshot) if use.hook is hook for read in use.facts.reads}
        if hook.handler.get("if") or not can_block(hook) or not reads & {"command", "prompt"}:
            return None
        if len(trial.runs) < 3 or any(other.answer.decision != "block" for other in trial.runs):
            return None
        what, cost = f"the hook refuses: {excerpt(run.answer.reason)}", "It refused every other sample too."
        return given(hook, run, what, cost, "check the condition that leads to the refusal", "blocks-everything")

    return first_problems(snapshot, judge)


@rule(
    "warning",
    needs="run",
    bad=_through_helper('echo "Run the tests." >&2\nexit 2', "Stop"),
    good=_through_helper('[ "$(jq .stop_hook_active)" = true ] && exit 0\necho "Run the tests." >&2\nexit 2', "Stop"),
)
def trial_stop_hook_loops(snapshot: Snapshot) -> Iterator[Problem]:
    """A Stop hook keeps blocking while `stop_hook_active` is true.

    Claude Code overrides it only after eight rounds.
    """
    from claude_hooks.doctor.trial_inputs import REPEATS
    from claude_hooks.doctor.trials import keeps_claude_working

    def judge(trial: "Trial", run: "Run") -> Problem | None:
        if sum(other.sample.kind == "repeated" and keeps_claude_working(other) for other in trial.runs) < REPEATS:
            return None
        run = trial.runs[-1]
        what, cost = f"the hook blocks {REPEATS} times in a row", "Each turn runs eight more rounds."
        return given(trial.hook, run, what, cost, "exit 0 when stop_hook_active is true", "loops")

    return first_problems(snapshot, judge)


@rule(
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
        what, cost = f"the hook adds {len(run.answer.context):,} characters", "Claude gets only the first 2,000."
        return run.miss("too-long") and given(trial.hook, run, what, cost, "keep it under 10,000", "cut-short")

    return first_problems(snapshot, judge, alone=False)


@rule("note", needs="run", bad=example("PostToolUse", command="date"), good=example("SessionStart", command="date"))
def trial_output_not_seen(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook prints text and exits 0 on an event where that goes only to the debug log.

    That is harmless for a progress message, but not for advice that Claude should get.
    """

    def judge(trial: "Trial", run: "Run") -> Problem | None:
        hook = trial.hook
        is_known = any(one.rule.name == "output-not-seen" for one in findings_about(snapshot, hook))
        if not run.miss("unseen-output") or is_known or is_async(hook) or not effects(hook.event).takes_context:
            return None
        what = f"nobody sees {excerpt(run.result.stdout or run.result.stderr, 50)}"
        remedy = 'answer with "additionalContext" for Claude, or "systemMessage" for the user'
        return given(hook, run, what, "It goes only to the debug log.", remedy, "unseen")

    return first_problems(snapshot, judge)
