"""`explain`: which handlers fire for a call."""

from claude_hooks.cli import calls, options
from claude_hooks.permissions.rules import Permissions
from claude_hooks.report import firing, terminal
from claude_hooks.report.permission import permission_json, say_permission


def explain(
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
    scope: options.ScopeFilter = None,
    project: options.Project = None,
    settings: options.FlagSettings = None,
    output: options.Format = "text",
    follow_links: options.FollowLinks = False,
    show_secrets: options.ShowSecrets = False,
) -> None:
    """Say which handlers fire for a call, and why the others do not. Runs nothing.

    Example: claude-hooks explain PreToolUse Bash --command 'git push'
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
    inquiry = None
    if event.name == "PreToolUse":
        inquiry = calls.inquiry_into(Permissions(setup, mode), payload)
    if output == "json":
        answer: dict[str, object] = {"handlers": [firing.match_json(match) for match in matches]}
        if inquiry:
            answer["permission"] = permission_json(setup.places, inquiry.ruling)
        terminal.say_json(answer)
        return
    firing.say_matches(setup.places, event, payload, matches)
    if inquiry:
        say_permission(inquiry, "Apart from hooks: ")
