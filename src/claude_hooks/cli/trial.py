"""`test`: run the handlers that fire for a call."""

from typing import Annotated, Literal

import typer

from claude_hooks.cli import calls, options
from claude_hooks.dispatch.answers.breakage import breakages
from claude_hooks.dispatch.answers.verdict import Run, Verdict, conclude, try_hooks
from claude_hooks.errors import CommandError
from claude_hooks.permissions.after_hooks import inquiry_after, with_rules
from claude_hooks.permissions.rules import Permissions
from claude_hooks.report import terminal, trial
from claude_hooks.report.permission import permission_json
from claude_hooks.spec.event import Event

Expectation = Literal["block", "deny", "ask", "defer", "allow", "none", "pass", "stop"]
_EXPECT_HELP = (
    "Exit 1 unless the verdict is this and no handler broke. Deny and ask rules count. "
    "block and deny are the same. "
    "allow and pass: nothing stands in the way. none: no hook decides anything."
)
Wait = Annotated[
    float,
    typer.Option(
        "--wait", min=0.001, metavar="SECONDS", help="End a handler that has no timeout after this."
    ),
]


def test(
    event_name: options.EventArgument,
    subject: calls.Subject = None,
    input_json: calls.Input = None,
    command: calls.Command = None,
    file: calls.File = None,
    prompt: calls.Prompt = None,
    fields: calls.Fields = None,
    payload_file: calls.PayloadFile = None,
    active: calls.Active = None,
    mode: calls.Mode = None,
    expect: Annotated[Expectation | None, typer.Option("--expect", help=_EXPECT_HELP)] = None,
    wait: Wait = 30,
    scope: options.ScopeFilter = None,
    project: options.Project = None,
    settings: options.FlagSettings = None,
    output: options.Format = "text",
    follow_links: options.FollowLinks = False,
    show_secrets: options.ShowSecrets = False,
) -> None:
    """Run a call's hooks, and say what Claude Code would do.

    The hooks run for real, with CLAUDE_HOOKS_TRIAL=1 set, and HTTP handlers are posted to. The call
    itself is never carried out.

    Example: claude-hooks test PreToolUse Bash --command 'git push -f' --expect deny
    """
    event = options.event_named(event_name)
    setup = options.load_setup(project, settings)
    call = calls.CallOptions(
        subject=subject,
        input_json=input_json,
        command=command,
        file=file,
        prompt=prompt,
        fields=fields,
        payload_file=payload_file,
    )
    payload = calls.in_mode(calls.build_payload(event, setup.places.project, call), mode)
    matches = calls.find_matches(setup, event, payload, active, scope)
    runs = try_hooks(setup, [(match.hook, payload) for match in matches if match.fires], wait)
    fastest_first = sorted(runs, key=lambda run: run.result.ms)
    hooks_verdict = conclude(event, [run.answer for run in fastest_first])
    verdict = hooks_verdict
    inquiry = None
    if event.name == "PreToolUse":
        inquiry = inquiry_after(Permissions(setup, mode), payload, hooks_verdict)
        verdict = with_rules(hooks_verdict, inquiry.ruling)
    broken = list(breakages(setup.places, matches, runs))
    if output == "json":
        answer = trial.as_json(verdict, runs, matches, payload, broken)
        if inquiry:
            answer["permission"] = permission_json(setup.places, inquiry.ruling)
        terminal.say_json(answer)
    else:
        trial.say_trial(setup.places, event, payload, runs, matches)
        trial.say_verdict(event, hooks_verdict, runs, inquiry)
    if expect and broken:
        raise CommandError(
            f"expected {expect}, but {trial.describe_breakages(setup.places, broken)}"
        )
    if expect == "none" and not verdict.blocked:
        verdict = hooks_verdict
    if expect:
        _require(expect, event, verdict, runs, wait)


def _require(
    expect: Expectation, event: Event, verdict: Verdict, runs: list[Run], wait: float
) -> None:
    if not verdict.meets(expect, event):
        outcome = f"the verdict is {verdict.decision}"
    elif not verdict.blocked and any(run.result.ending == "gave-up" for run in runs):
        outcome = f"a handler did not answer within --wait {wait:g}"
    else:
        return
    raise CommandError(f"expected {expect}, but {outcome}")
