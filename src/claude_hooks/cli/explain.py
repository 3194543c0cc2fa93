"""`explain`: which handlers fire for a call."""

from claude_hooks.cli import calls, options
from claude_hooks.report import firing, terminal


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
    payload = calls.build_payload(event, setup.places.project, call)
    matches = calls.find_matches(setup, event, payload, active, scope)
    if output == "json":
        terminal.say_json({"handlers": [firing.match_json(match) for match in matches]})
    else:
        firing.say_matches(setup.places, event, payload, matches)
