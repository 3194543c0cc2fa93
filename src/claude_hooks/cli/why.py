"""`why`: whether a call is allowed, denied or prompted."""

from typing import Annotated

import typer

from claude_hooks.cli import calls, options
from claude_hooks.dispatch.matching.firing import Firing, Match
from claude_hooks.dispatch.running.payloads import Payload
from claude_hooks.errors import UsageError
from claude_hooks.permissions.decision import decide
from claude_hooks.permissions.hints import Inquiry
from claude_hooks.permissions.rules import Permissions
from claude_hooks.report import firing, terminal
from claude_hooks.report.permission import describe, headline, permission_json, say_permission
from claude_hooks.report.terminal import Styled, say
from claude_hooks.spec import tools
from claude_hooks.spec.events import EVENTS

Command = Annotated[
    str | None, typer.Argument(metavar="[COMMAND]", help="A shell command, as one argument.")
]
Url = Annotated[str | None, typer.Option("--url", metavar="URL", help="A page to fetch.")]
Tool = Annotated[
    str | None,
    typer.Option("--tool", metavar="TOOL", help="By default Bash, Read or WebFetch."),
]


def why(
    command: Command = None,
    file: calls.File = None,
    url: Url = None,
    tool: Tool = None,
    input_json: calls.Input = None,
    mode: calls.Mode = None,
    project: options.Project = None,
    settings: options.FlagSettings = None,
    output: options.Format = "text",
    follow_links: options.FollowLinks = False,
    show_secrets: options.ShowSecrets = False,
) -> None:
    """Say whether a call is allowed, denied or prompted, and why. Runs nothing.

    Example: claude-hooks why 'cd web && npm test'
    """
    call = _call_options(command, file, url, tool, input_json)
    setup = options.load_setup(project, settings)
    payload = calls.build_payload(EVENTS["PreToolUse"], setup.places.project, call)
    field = tools.main_field(payload["tool_name"])
    if not isinstance(payload["tool_input"].get(field, ""), str):
        raise UsageError(f'"{field}" in --input must be a string')
    permissions = Permissions(setup, mode)
    inquiry = calls.inquiry_into(permissions, payload)
    firing.warn_of_hidden_hooks(setup, EVENTS["PreToolUse"], [])
    matches = _hooks_with_a_say(inquiry, payload)
    if output == "json":
        permission = permission_json(setup.places, inquiry.ruling)
        handlers = [firing.match_json(match) for match in matches]
        terminal.say_json({"permission": permission, "handlers": handlers})
        return
    if file and not tool:
        say_permission(inquiry, "Read: ")
        edit = decide(permissions, "Edit", inquiry.tool_input)
        say("Edit: ", headline(edit), ": ", terminal.one_line(describe(setup.places, edit)))
    else:
        say_permission(inquiry)
    _say_hooks(permissions, matches)
    if not mode:
        _say_mode(permissions, inquiry)


def _call_options(
    command: str | None, file: str | None, url: str | None, tool: str | None, input_json: str | None
) -> calls.CallOptions:
    subjects = {"Bash": command, "Read": file, "WebFetch": url}
    given = [name for name, subject in subjects.items() if subject]
    if len(given) > 1 or not (given or tool):
        raise UsageError("give one command, --file or --url; or --tool with --input")
    tool = tool or given[0]
    fields = []
    if url and "://" not in url:
        raise UsageError(f"--url takes a whole URL, such as https://{url}")
    if url:
        fields.append(f"url={url}")
    if file and tool in tools.SEARCH_TOOLS:
        fields.append(f"path={file}")
        file = None
    if tool in tools.INPUT_FIELDS and not given and not input_json:
        raise UsageError(f"the answer for {tool} depends on its input; give it with --input")
    return calls.CallOptions(tool, input_json, command, file, None, fields, None)


def _hooks_with_a_say(inquiry: Inquiry, payload: Payload) -> list[Match]:
    names = ["PreToolUse"]
    if inquiry.ruling.decision == "ask":
        names.append("PermissionRequest")
    hooks = Firing(inquiry.permissions.setup)
    matches = [match for name in names for match in hooks.for_call(EVENTS[name], payload, [])]
    return [match for match in matches if match.fires]


def _say_hooks(permissions: Permissions, matches: list[Match]) -> None:
    if matches:
        say(Styled("These hooks have a say too", "bold"), "; `claude-hooks test` runs them:")
    for match in matches:
        firing.say_hook(permissions.places, Styled("hook", "dim"), match.hook)


def _say_mode(permissions: Permissions, inquiry: Inquiry) -> None:
    if source := permissions.mode_source:
        remark = f"Mode: {permissions.mode}, from {permissions.places.show(source.path)}."
    elif inquiry.ruling.decision == "ask" and not inquiry.ruling.cause.rule:
        remark = "Mode: default. With no defaultMode, a terminal starts in auto; see --mode."
    else:
        return
    say(Styled(remark, "dim"))
