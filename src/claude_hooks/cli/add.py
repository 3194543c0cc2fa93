"""The commands that install a hook: add and new."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from claude_hooks.changes.plan import Plan
from claude_hooks.cli import completion, options
from claude_hooks.cli.writing import changing
from claude_hooks.errors import UsageError
from claude_hooks.install.editor import Editor, writable_source
from claude_hooks.install.scripts.own_hooks import add_handler, own_action, script_handler
from claude_hooks.install.templates import catalogue
from claude_hooks.install.templates.adding import Request, add_template
from claude_hooks.install.templates.options import parse_settings
from claude_hooks.operations import finish_adding
from claude_hooks.report import terminal
from claude_hooks.report.hooks import how_to_try, way_out
from claude_hooks.settings.source import Hook
from claude_hooks.spec.schema import HANDLERS

Events = Annotated[
    list[str] | None,
    typer.Option(
        "--event", metavar="EVENT", autocompletion=options.complete_event, help="When it runs; can be repeated."
    ),
]
Matcher = Annotated[
    str | None, typer.Option(metavar="TEXT", help="The tools or values it runs for, as in 'Edit|Write'.")
]
Condition = Annotated[
    str | None, typer.Option("--if", metavar="RULE", help="Only for calls that fit, as in 'Bash(git *)'.")
]
Timeout = Annotated[float | None, typer.Option(metavar="SECONDS", help="How long it may take.")]

_FLAGS = {
    "asyncRewake": "--async-rewake",
    "onFailure": "--on-failure",
    "headers": "--header",
    "allowedEnvVars": "--header",
}
_FLAGS |= {"args": "--arg or --exec", "continueOnBlock": "--continue-on-block"}


def _text(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


def add(
    templates: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TEMPLATE]...", autocompletion=completion.templates, help="Names, or folders."),
    ] = None,
    event: Events = None,
    matcher: Matcher = None,
    condition: Condition = None,
    timeout: Timeout = None,
    background: Annotated[bool | None, typer.Option("--async/--no-async", help="Run it in the background.")] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A template's option; += and -= for a list.")
    ] = None,
    script: Annotated[Path | None, _text("PATH", "Register this script of your own.")] = None,
    command: Annotated[str | None, _text("TEXT", "Register this shell command.")] = None,
    prompt: Annotated[str | None, _text("TEXT", "Register a question for a model.")] = None,
    agent: Annotated[str | None, _text("TEXT", "Register a task for a subagent.")] = None,
    url: Annotated[str | None, typer.Option("--url", metavar="URL", help="Register an HTTP endpoint.")] = None,
    mcp_tool: Annotated[str | None, _text("SERVER/TOOL", "Register an MCP tool.")] = None,
    arg: Annotated[list[str] | None, _text("TEXT", "An argument; with --command it implies --exec.")] = None,
    exec_form: Annotated[bool, typer.Option("--exec", help="Start the program without a shell.")] = False,
    shell: Annotated[Literal["bash", "powershell"] | None, typer.Option(help="The shell for --command.")] = None,
    async_rewake: Annotated[
        bool, typer.Option("--async-rewake", help="In the background; exit 2 wakes Claude.")
    ] = False,
    on_failure: Annotated[Literal["continue", "block"] | None, typer.Option(help="What a broken hook does.")] = None,
    header: Annotated[list[str] | None, _text("'NAME: VALUE'", "For --url; a $VARIABLE in it gets allowed.")] = None,
    tool_input: Annotated[str | None, typer.Option("--input", metavar="JSON", help="For --mcp-tool.")] = None,
    model: Annotated[str | None, _text("NAME", "For --prompt and --agent.")] = None,
    continue_on_block: Annotated[bool, typer.Option("--continue-on-block", help="For --prompt.")] = False,
    status_message: Annotated[str | None, _text("TEXT", "Shown while the hook runs.")] = None,
    force: options.Force = False,
    scope: options.Scope = "project",
    project: options.Project = None,
    dry_run: options.DryRun = False,
    follow_links: options.FollowLinks = False,
    show_secrets: options.ShowSecrets = False,
) -> None:
    """Install templates, or register a hook of your own.

    Example: claude-hooks add lint --event PostToolUse
    """
    actions = {"script": script, "command": command, "prompt": prompt, "agent": agent, "url": url, "mcp-tool": mcp_tool}
    given = {name: value for name, value in actions.items() if value is not None}
    if len(given) + bool(templates) != 1:
        raise UsageError(
            f"name a template, or give one of --{', --'.join(actions)}. `claude-hooks templates` lists them"
        )
    events = event_names(event)
    fields = handler_fields(condition, timeout, background)
    extras = {"asyncRewake": async_rewake, "onFailure": on_failure, "shell": shell, "model": model}
    extras |= {"continueOnBlock": continue_on_block, "statusMessage": status_message}
    fields |= {name: value for name, value in extras.items() if value} | _headers(header) | _input(tool_input)
    if (arg or exec_form) and not script:
        fields["args"] = arg or []
    if given and (settings or not events):
        raise UsageError("--set is for templates" if settings else "say when the hook runs, with --event")
    with changing(options.find_places(project), dry_run, follow_links) as plan:
        editor = Editor(plan, writable_source(plan, scope))
        before = {hook.id for hook in editor.source.hooks}
        if templates:
            hooks = _add_templates(editor, templates, events, matcher, fields, settings or [])
        else:
            ((kind, value),) = given.items()
            action = (
                script_handler(editor, script.absolute(), arg or [], exec_form)
                if script
                else own_action(kind, str(value))
            )
            _check_fields(action["type"], fields)
            hooks = [add_handler(editor, name, matcher or None, action | fields) for name in events]
        finish_adding(editor, hooks, before, check=bool(given or fields), force=force)
    say_how_to_try(plan, hooks, dry_run)


def _add_templates(
    editor: Editor,
    names: list[str],
    events: list[str],
    matcher: str | None,
    fields: dict[str, Any],
    settings: list[str],
) -> list[Hook]:
    found = [catalogue.find(editor.places, name) for name in dict.fromkeys(names)]
    values = parse_settings(settings, [template.options for template in found])
    hooks = []
    for template, chosen in zip(found, values, strict=True):
        _check_fields("prompt" if "prompt" in template.manifest else "command", fields, ("args", "shell"))
        hooks += add_template(editor, Request(template, tuple(events), matcher, fields, chosen))
    return hooks


def new(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The script's name.")],
    event: Annotated[
        str, typer.Option("--event", metavar="EVENT", autocompletion=options.complete_event, help="When it runs.")
    ],
    lang: Annotated[
        Literal["python", "sh", "js"] | None, typer.Option(help="The language; by default the name's, or python.")
    ] = None,
    matcher: Matcher = None,
    condition: Condition = None,
    timeout: Timeout = None,
    scope: options.Scope = "project",
    project: options.Project = None,
    dry_run: options.DryRun = False,
    follow_links: options.FollowLinks = False,
) -> None:
    """Write a starter script for an event, and register it."""
    from claude_hooks.install.scripts.starters import add_starter

    with changing(options.find_places(project), dry_run, follow_links) as plan:
        editor = Editor(plan, writable_source(plan, scope))
        fields = handler_fields(condition, timeout, None)
        hook = add_starter(editor, name, options.event_named(event), lang, matcher, fields)
        finish_adding(editor, [hook], set(), check=bool(fields))
    say_how_to_try(plan, [hook], dry_run)


def event_names(given: list[str] | None) -> list[str]:
    return list(
        dict.fromkeys(options.event_named(name.strip()).name for text in given or () for name in text.split(","))
    )


def handler_fields(condition: str | None, timeout: float | None, background: bool | None) -> dict[str, Any]:
    """A field that is None is to be taken away."""
    fields: dict[str, Any] = {}
    if condition is not None:
        fields["if"] = condition or None
    if timeout is not None:
        if not 0 < timeout < float("inf"):
            raise UsageError("--timeout takes a number of seconds above 0")
        fields["timeout"] = int(timeout) if timeout.is_integer() else timeout
    if background is not None:
        fields |= {"async": True} if background else {"async": None, "asyncRewake": None}
    return fields


def _headers(lines: list[str] | None) -> dict[str, Any]:
    headers = {}
    for line in lines or ():
        found = re.fullmatch(r"([\w-]+)\s*[:=]\s*(.*)", line)
        if not found:
            raise UsageError("--header takes 'Name: value'")
        headers[found[1]] = found[2]
    # The client empties any variable that is not listed.
    variables = list(dict.fromkeys(re.findall(r"\$\{?([A-Za-z_]\w*)", " ".join(headers.values()))))
    return {name: value for name, value in (("headers", headers), ("allowedEnvVars", variables)) if value}


def _input(text: str | None) -> dict[str, Any]:
    return {} if text is None else {"input": options.json_object("--input", text)}


def _check_fields(kind: str, fields: dict[str, Any], never: tuple[str, ...] = ()) -> None:
    for name, value in fields.items():
        if value is not None and (name in never or name not in HANDLERS[kind]["properties"]):
            raise UsageError(f"{_FLAGS.get(name, '--' + name)} has no effect on this {kind} hook")


def say_how_to_try(plan: Plan, hooks: list[Hook], dry_run: bool) -> None:
    if not plan.changes or dry_run:
        return
    terminal.say(f"Try it: {how_to_try(hooks[0])}")
    if any(hook.handler.get("onFailure") == "block" for hook in hooks):
        terminal.say(way_out(plan.places, hooks[0]))
