"""Trial runs, with `doctor --run`"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from claude_hooks.doctor.analysis import phrases, printed_answers
from claude_hooks.doctor.analysis.guards import can_block, is_async
from claude_hooks.doctor.analysis.hook_code import uses
from claude_hooks.doctor.problem import Problem, at_field
from claude_hooks.doctor.registry import code_rule, trial_check
from claude_hooks.doctor.rules.costs import excerpt, failure, open_effect
from claude_hooks.doctor.rules.examples import example, guard, with_script
from claude_hooks.doctor.rules.trials.reporting import findings_about, first_problems, given
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.spec.events import STOP_EVENTS, effects

if TYPE_CHECKING:
    from claude_hooks.doctor.analysis.trials import Run, Trial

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
    """An example whose violation is in a second file, where reading does not look."""
    return with_script('. "$CLAUDE_PROJECT_DIR"/lib.sh', event) | {"lib.sh": text + "\n"}


_HEALTHY = _through_helper(guard())


@trial_check(
    "refusal-does-not-block", bad=_through_helper(guard('echo "Blocked: rm -rf" >&2\n  exit 1')), good=_HEALTHY
)
def refusal_does_not_block(snapshot: Snapshot) -> Iterator[Problem]:
    """`doctor --run` also reports this: a hook objects to a sample call, but does not block it.

    It says that it has blocked the call, or fails only on a call that a guard would refuse.
    """

    def judge(trial: "Trial", run: "Run") -> Problem | None:
        code, said = run.result.exit_code, run.result.stderr.strip() or run.result.stdout.strip()
        if run.sample.kind != "refusable" or not can_block(trial.hook) or run.answer.decision or code is None:
            return None
        is_alone = code != 0 and trial.runs[0].result.exit_code == 0 and not re.search(_BROKEN, said)
        is_verdict = phrases.objects(said) and run.miss("unseen-output") and not trial.runs[0].miss("unseen-output")
        if not (is_alone or is_verdict or phrases.claims_a_block(said)):
            return None
        what = f"the hook exits {code}" + (f" with {excerpt(said)}" if said else "")
        remedy = (
            'answer with "decision": {"behavior": "deny"}' if trial.hook.event == "PermissionRequest" else "exit with 2"
        )
        return given(trial.hook, run, what, "The call goes ahead.", remedy, "fails-open")

    return first_problems(snapshot, judge)


@code_rule("warning", needs="run", bad=_through_helper('set -u\necho "$BRANCH"'), good=_HEALTHY)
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
            and not printed_answers.has_effect(run.answer._replace(decision=None))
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


@trial_check("invalid-answer", bad=_through_helper("echo Welcome\n" + guard(_DENY)), good=_through_helper(guard(_DENY)))
def invalid_answer(snapshot: Snapshot) -> Iterator[Problem]:
    """`doctor --run` also reports this: a hook gives an answer that Claude Code rejects or ignores.

    A common cause is a shell profile that prints a greeting before the JSON.
    """

    def judge(trial: "Trial", run: "Run") -> Problem | None:
        miss, hook = printed_answers.answer_problem(run.answer), trial.hook
        if miss is None or (run.result.exit_code == 2 and run.result.stderr.strip()):
            return None
        is_quoted = (
            miss.kind == "text-around-json" and run.answer.context and "hookSpecificOutput" not in run.result.stdout
        )
        if is_quoted and not re.search(r'"(?:decision|systemMessage)"', run.result.stdout[-500:]):
            return None
        what = f"{miss.message}: {excerpt(run.result.stdout, 60)}"
        remedy = "print one valid JSON object to stdout, and nothing else"
        # The cause may lie outside the hook, as with a shell profile.
        problem = given(hook, run, what, "The answer has no effect.", remedy, open_effect(hook))
        return problem._replace(severity="warning")

    return first_problems(snapshot, judge)


_EXPORT = """echo 'export EDITOR={}' >> "$CLAUDE_ENV_FILE\""""


@trial_check(
    "environment-not-kept",
    bad=example("SessionStart", command=_EXPORT.format("code --wait")),
    good=example("SessionStart", command=_EXPORT.format('"code --wait"')),
)
def unquoted_export(snapshot: Snapshot) -> Iterator[Problem]:
    """`doctor --run` also reports this: a hook writes a value with a space to `$CLAUDE_ENV_FILE`, without quotes.

    A shell reads that file before each of Claude's commands, and cuts the value at the space.
    """

    def judge(trial: "Trial", run: "Run") -> Problem | None:
        found = re.search(r"""(?m)^export (\w+)=[^\s"'\\(`;]+ +(?![ #;&|]|\w+=).""", run.result.exported)
        what, cost = f"the hook exports {found and found[1]} unquoted", "The value is cut at its first space."
        return found and given(trial.hook, run, what, cost, "quote it, with printf %q or shlex.quote")

    return first_problems(snapshot, judge)


@trial_check("reason-not-seen", bad=_through_helper(guard("echo No.\n  exit 2")), good=_HEALTHY)
def reason_not_seen(snapshot: Snapshot) -> Iterator[Problem]:
    """`doctor --run` also reports this: a hook blocks a sample event, and no reason gets through.

    With exit 2 the reason is read from stderr, and without one the block looks like a crash of the hook. A Stop hook's
    block needs a `reason`, or Claude has nothing to do. Any other JSON refusal without a reason gets a note.
    """

    def judge(trial: "Trial", run: "Run") -> Problem | None:
        miss = run.miss("block-without-reason")
        if not miss:
            return None
        remedy = "print the reason to stderr, or put it in the answer"
        problem = given(trial.hook, run, miss.message, "Nobody learns what was wrong.", remedy, "unseen")
        if run.result.exit_code == 2 or trial.hook.event in STOP_EVENTS:
            return problem
        return problem._replace(severity="note")

    return first_problems(snapshot, judge)


@trial_check(
    "always-blocks",
    bad=with_script(guard().replace("grep -q 'rm -rf'", "jq .tool_input.command | grep -qE 'rm -rf|'")),
    good=_HEALTHY,
)
def blocks_everything(snapshot: Snapshot) -> Iterator[Problem]:
    """`doctor --run` also reports this: a hook refuses every sample command or prompt, also the ordinary one.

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


@trial_check(
    "stop-hook-loops",
    bad=_through_helper('echo "Run the tests." >&2\nexit 2', "Stop"),
    good=_through_helper('[ "$(jq .stop_hook_active)" = true ] && exit 0\necho "Run the tests." >&2\nexit 2', "Stop"),
)
def stop_hook_loops(snapshot: Snapshot) -> Iterator[Problem]:
    """`doctor --run` also reports this: a Stop hook keeps blocking while `stop_hook_active` is true.

    Claude Code overrides it only after eight rounds.
    """
    from claude_hooks.doctor.analysis.trial_inputs import REPEATS
    from claude_hooks.doctor.analysis.trials import keeps_claude_working

    def judge(trial: "Trial", run: "Run") -> Problem | None:
        if sum(other.sample.kind == "repeated" and keeps_claude_working(other) for other in trial.runs) < REPEATS:
            return None
        run = trial.runs[-1]
        what, cost = f"the hook blocks {REPEATS} times in a row", "Each turn runs eight more rounds."
        return given(trial.hook, run, what, cost, "exit 0 when stop_hook_active is true", "loops")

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
        what, cost = f"the hook adds {len(run.answer.context):,} characters", "Claude gets only the first 2,000."
        return run.miss("too-long") and given(trial.hook, run, what, cost, "keep it under 10,000", "cut-short")

    return first_problems(snapshot, judge, alone=False)


@trial_check("unseen-output", bad=example("PostToolUse", command="date"), good=example("SessionStart", command="date"))
def output_not_seen(snapshot: Snapshot) -> Iterator[Problem]:
    """`doctor --run` adds a note for any text that a hook prints where it goes only to the debug log.

    That is harmless for a progress message, but not for advice that Claude should get.
    """

    def judge(trial: "Trial", run: "Run") -> Problem | None:
        hook = trial.hook
        is_known = any(one.problem.effect == "unseen" for one in findings_about(snapshot, hook))
        if not run.miss("unseen-output") or is_known or is_async(hook) or not effects(hook.event).takes_context:
            return None
        what = f"nobody sees {excerpt(run.result.stdout or run.result.stderr, 50)}"
        remedy = 'answer with "additionalContext" for Claude, or "systemMessage" for the user'
        return given(hook, run, what, "It goes only to the debug log.", remedy, "unseen")._replace(severity="note")

    return first_problems(snapshot, judge)
