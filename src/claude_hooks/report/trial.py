"""What the handlers answered, and the verdict."""

import json
from typing import Any

from claude_hooks.dispatch.answers.breakage import Breakage
from claude_hooks.dispatch.answers.verdict import Run, Verdict
from claude_hooks.dispatch.matching.firing import Match
from claude_hooks.dispatch.running.payloads import Payload
from claude_hooks.report.firing import INDENT, describe_call, hook_json, match_json, say_hook
from claude_hooks.report.terminal import Styled, one_line, printable, say
from claude_hooks.settings.places import Places
from claude_hooks.spec import answers as spec
from claude_hooks.spec.event import Event
from claude_hooks.spec.events import EVENTS, STOP_EVENTS
from claude_hooks.wording import count

_SHOWN_LINES = 8
_VERDICT_LINES = 40
_DECISIONS = {
    "allow": "the permission prompt is skipped; deny and ask rules still apply",
    "ask": "the user is asked to confirm",
    "defer": "the call is put off for the program that drives claude -p",
    "stop": "the turn ends",
    "block": "Claude is told, but the call has already happened",
}


def meaning(run: Run) -> str:
    answer, event = run.answer, EVENTS[run.hook.event]
    if run.result.ending == "not-run":
        return f"not run, because {run.result.stderr}"
    if run.result.ending == "gave-up":
        return "no answer yet; --wait gives it longer"
    objection = f"blocks: {event.blocks}" if event.blocks else "objects, which blocks nothing here"
    keeps_working = event.name in STOP_EVENTS and not answer.is_async
    parts = {
        "runs in the background": answer.is_async,
        "fails": answer.failure,
        objection: answer.decision == "block",
        f"answers {answer.decision}": answer.decision not in (None, "block"),
        "rewrites the input": answer.updated_input is not None,
        "adds context for Claude" + ", which keeps it working" * keeps_working: answer.context,
        "shows the user a message": answer.message and not answer.failure,
        "ends the turn": answer.halt is not None,
        f"sets {', '.join(answer.other or ())}": answer.other,
        "sets variables for later commands": run.result.exported,
    }
    return "; ".join(text for text, applies in parts.items() if applies) or "no opinion"


def describe_breakages(places: Places, broken: list[Breakage]) -> str:
    lines = [f"{count(len(broken), 'handler')} broke"]
    for hook, cause in broken:
        lines.append(f"  {places.show(hook.source.path)}:{hook.line}: {one_line(cause, 300)}")
    return "\n".join(lines)


def as_json(
    verdict: Verdict, runs: list[Run], matches: list[Match], payload: Payload, broken: list[Breakage]
) -> dict[str, Any]:
    return verdict._asdict() | {
        "handlers": [_run_json(run) for run in runs],
        "skipped": [match_json(match) for match in matches if not match.fires],
        "broken": [{"id": hook.id, "cause": one_line(cause, 300)} for hook, cause in broken],
        "input": payload,
    }


def _run_json(run: Run) -> dict[str, Any]:
    result = run.result
    return hook_json(run.hook) | {
        "exit_code": None if result.http_status else result.exit_code,
        "http_status": result.http_status,
        "ms": result.ms,
        "ending": result.ending,
        "stdout": _shortened(result.stdout),
        "stderr": _shortened(result.stderr),
        "env_file": _shortened(result.exported),
        "meaning": meaning(run),
        "near_misses": [{"kind": each.kind, "message": each.message} for each in run.answer.problems],
    }


def _shortened(text: str) -> str:
    if len(text) <= spec.TEXT_LIMIT:
        return text
    # Masked with a margin before the cut, since half a credential is no longer recognised.
    return printable(text[: 2 * spec.TEXT_LIMIT])[: spec.TEXT_LIMIT] + f"\n[{len(text):,} characters in all]"


def say_trial(
    places: Places, event: Event, payload: Payload, verdict: Verdict, runs: list[Run], matches: list[Match]
) -> None:
    say(Styled(describe_call(event, payload), "bold"))
    for run in runs:
        _say_run(places, run)
    say()
    if skipped := len(matches) - len(runs):
        say(f"{count(skipped, 'handler')} did not fire; `claude-hooks explain` with the same call says why.")
    elif not runs:
        say(f"There are no {event.name} handlers.")
    _say_verdict(event, verdict)
    if unknown := sum(run.result.ending in ("not-run", "gave-up") for run in runs):
        say(f"This leaves out {count(unknown, 'handler')} whose answer is unknown.")


def _say_run(places: Places, run: Run) -> None:
    result, was_run = run.result, run.result.ending != "not-run"
    say()
    say_hook(places, Styled("ran", "green") if was_run else Styled("skip", "dim"), run.hook)
    status = f"HTTP {result.http_status}" if result.http_status else f"exit {result.exit_code}"
    status = result.ending.replace("-", " ") if result.exit_code is None else status
    say(INDENT, f"{status}, {result.ms} ms: " * was_run, meaning(run))
    if result.ending not in ("not-run", "not-started"):
        for name, text in (("stdout", result.stdout), ("stderr", result.stderr), ("env file", result.exported)):
            _say_text(f"{INDENT}{name}: ", text, _SHOWN_LINES)
    for miss in run.answer.problems:
        say(INDENT, Styled("note: ", "yellow"), one_line(miss.message, 300))


def _say_verdict(event: Event, verdict: Verdict) -> None:
    if verdict.blocked:
        say(Styled("Blocked", "red"), f" ({verdict.decision}): {event.blocks}.")
    else:
        effect = _DECISIONS.get(verdict.decision, "Claude Code carries on as usual")
        decision = {"none": "no decision", "block": "a hook objects"}.get(verdict.decision, verdict.decision)
        say(Styled("Not blocked", "green"), f" ({decision}): {effect}.")
    if verdict.updated_input is not None:
        _say_text("New input:     ", json.dumps(verdict.updated_input, ensure_ascii=False), 1)
    _say_text("Claude sees:   ", verdict.claude_sees or "nothing", _VERDICT_LINES)
    _say_text("The user sees: ", verdict.user_sees or "nothing", _VERDICT_LINES)


def _say_text(label: str, text: str, most: int) -> None:
    lines = printable(_shortened(text.strip().replace("\r\n", "\n"))).splitlines()
    for number, line in enumerate([*lines[:most], *["..."] * (len(lines) > most)]):
        say(" " * len(label) if number else label, one_line(line, 500))
