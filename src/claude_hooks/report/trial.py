"""What the handlers answered, and the verdict."""

import json
from collections.abc import Iterator
from typing import Any

from claude_hooks.dispatch.answers.breakage import Breakage
from claude_hooks.dispatch.answers.verdict import Run, Verdict
from claude_hooks.dispatch.matching.firing import Match
from claude_hooks.dispatch.running.payloads import Payload
from claude_hooks.permissions.hints import Inquiry
from claude_hooks.report.firing import INDENT, describe_call, hook_json, match_json, say_hook
from claude_hooks.report.permission import say_permission
from claude_hooks.report.terminal import Styled, one_line, printable, say
from claude_hooks.settings.places import Places
from claude_hooks.spec import answers as spec
from claude_hooks.spec.event import Event
from claude_hooks.spec.events import EVENTS, STOP_EVENTS
from claude_hooks.wording import count

_SHOWN_LINES = 8
_VERDICT_LINES = 40
_MESSAGE_WIDTH = 300
_OUTPUT_WIDTH = 500
_DECISION_NAMES = {"none": "no decision", "block": "a hook objects"}
_DECISION_EFFECTS = {
    "allow": "the permission prompt is skipped; deny and ask rules still apply",
    "ask": "the user is asked to confirm",
    "defer": "the call is put off for the program that drives claude -p",
    "stop": "the turn ends",
    "block": "Claude is told, but the call has already happened",
}


def meaning(run: Run) -> str:
    if run.result.ending == "not-run":
        return f"not run, because {run.result.stderr}"
    if run.result.ending == "gave-up":
        return "no answer yet; --wait gives it longer"
    return "; ".join([*_outcome(run), *_side_effects(run)]) or "no opinion"


def _outcome(run: Run) -> Iterator[str]:
    answer = run.answer
    event = EVENTS[run.hook.event]
    if answer.is_async:
        yield "runs in the background"
    if answer.failure:
        yield "fails"
    if answer.decision == "block" and event.blocks:
        yield f"blocks: {event.blocks}"
    elif answer.decision == "block":
        yield "objects, which blocks nothing here"
    elif answer.decision is not None:
        yield f"answers {answer.decision}"


def _side_effects(run: Run) -> Iterator[str]:
    answer = run.answer
    if answer.updated_input is not None:
        yield "rewrites the input"
    if answer.context:
        yield _describe_context(run)
    if answer.message and not answer.failure:
        yield "shows the user a message"
    if answer.halt is not None:
        yield "ends the turn"
    if answer.other:
        yield f"sets {', '.join(answer.other)}"
    if run.result.exported:
        yield "sets variables for later commands"


def _describe_context(run: Run) -> str:
    if run.hook.event in STOP_EVENTS and not run.answer.is_async:
        return "adds context for Claude, which keeps it working"
    return "adds context for Claude"


def describe_breakages(places: Places, broken: list[Breakage]) -> str:
    lines = [f"{count(len(broken), 'handler')} broke"]
    for hook, cause in broken:
        place = f"{places.show(hook.source.path)}:{hook.line}"
        lines.append(f"  {place}: {one_line(cause, _MESSAGE_WIDTH)}")
    return "\n".join(lines)


def as_json(
    verdict: Verdict,
    runs: list[Run],
    matches: list[Match],
    payload: Payload,
    broken: list[Breakage],
) -> dict[str, Any]:
    causes = [{"id": hook.id, "cause": one_line(cause, _MESSAGE_WIDTH)} for hook, cause in broken]
    return verdict._asdict() | {
        "handlers": [_run_json(run) for run in runs],
        "skipped": [match_json(match) for match in matches if not match.fires],
        "broken": causes,
        "input": payload,
    }


def _run_json(run: Run) -> dict[str, Any]:
    result = run.result
    notes = [{"kind": problem.kind, "message": problem.message} for problem in run.answer.problems]
    return hook_json(run.hook) | {
        "exit_code": None if result.http_status else result.exit_code,
        "http_status": result.http_status,
        "ms": result.ms,
        "ending": result.ending,
        "stdout": _shortened(result.stdout),
        "stderr": _shortened(result.stderr),
        "env_file": _shortened(result.exported),
        "meaning": meaning(run),
        "near_misses": notes,
    }


def _shortened(text: str) -> str:
    if len(text) <= spec.TEXT_LIMIT:
        return text
    # Masked with a margin before the cut, since half a credential is no longer recognised.
    masked = printable(text[: 2 * spec.TEXT_LIMIT])
    return f"{masked[: spec.TEXT_LIMIT]}\n[{len(text):,} characters in all]"


def say_trial(
    places: Places, event: Event, payload: Payload, runs: list[Run], matches: list[Match]
) -> None:
    say(Styled(describe_call(event, payload), "bold"))
    for run in runs:
        _say_run(places, run)
    say()
    if skipped := len(matches) - len(runs):
        handlers = count(skipped, "handler")
        say(f"{handlers} did not fire; `claude-hooks explain` with the same call says why.")
    elif not runs:
        say(f"There are no {event.name} handlers.")


def say_verdict(event: Event, verdict: Verdict, runs: list[Run], inquiry: Inquiry | None) -> None:
    """`verdict` is that of the hooks alone. `inquiry` adds the permission rules."""
    if inquiry and not verdict.blocked and inquiry.ruling.decision == "deny":
        say(Styled("Blocked", "red"), f" (deny): {event.blocks}.")
    else:
        _say_hooks_verdict(event, verdict)
    if inquiry and not verdict.blocked:
        say_permission(inquiry, "Permission:    ")
    if unknown := sum(run.result.ending in ("not-run", "gave-up") for run in runs):
        say(f"This leaves out {count(unknown, 'handler')} whose answer is unknown.")


def _say_run(places: Places, run: Run) -> None:
    result = run.result
    say()
    if result.ending == "not-run":
        say_hook(places, Styled("skip", "dim"), run.hook)
        say(INDENT, meaning(run))
    else:
        say_hook(places, Styled("ran", "green"), run.hook)
        say(INDENT, f"{_status(run)}, {result.ms} ms: ", meaning(run))
    if result.ending not in ("not-run", "not-started"):
        _say_text(f"{INDENT}stdout: ", result.stdout, _SHOWN_LINES)
        _say_text(f"{INDENT}stderr: ", result.stderr, _SHOWN_LINES)
        _say_text(f"{INDENT}env file: ", result.exported, _SHOWN_LINES)
    for problem in run.answer.problems:
        say(INDENT, Styled("note: ", "yellow"), one_line(problem.message, _MESSAGE_WIDTH))


def _status(run: Run) -> str:
    result = run.result
    if result.exit_code is None:
        return result.ending.replace("-", " ")
    if result.http_status:
        return f"HTTP {result.http_status}"
    return f"exit {result.exit_code}"


def _say_hooks_verdict(event: Event, verdict: Verdict) -> None:
    if verdict.blocked:
        say(Styled("Blocked", "red"), f" ({verdict.decision}): {event.blocks}.")
    else:
        effect = _DECISION_EFFECTS.get(verdict.decision, "Claude Code carries on as usual")
        decision = _DECISION_NAMES.get(verdict.decision, verdict.decision)
        say(Styled("Not blocked", "green"), f" ({decision}): {effect}.")
    if verdict.updated_input is not None:
        new_input = json.dumps(verdict.updated_input, ensure_ascii=False)
        _say_text("New input:     ", new_input, most_lines=1)
    _say_text("Claude sees:   ", verdict.claude_sees or "nothing", _VERDICT_LINES)
    _say_text("The user sees: ", verdict.user_sees or "nothing", _VERDICT_LINES)


def _say_text(label: str, text: str, most_lines: int) -> None:
    """The first line follows the label, and the others stand under it."""
    lines = printable(_shortened(text.strip().replace("\r\n", "\n"))).splitlines()
    if len(lines) > most_lines:
        lines = [*lines[:most_lines], "..."]
    margin = label
    for line in lines:
        say(margin, one_line(line, _OUTPUT_WIDTH))
        margin = " " * len(label)
