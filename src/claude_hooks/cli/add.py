"""The commands that install a hook: add and new."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from claude_hooks.changes.plan import Plan
from claude_hooks.cli import completion, options
from claude_hooks.cli.handler_fields import check_fields, common_fields, given_fields, header_fields
from claude_hooks.cli.options import event_option, flag
from claude_hooks.cli.writing import changing
from claude_hooks.errors import UsageError
from claude_hooks.install.editor import Editor, writable_source
from claude_hooks.install.scripts.own_hooks import add_handler, own_action, script_handler
from claude_hooks.install.templates import catalogue
from claude_hooks.install.templates.adding import add_template
from claude_hooks.install.templates.options import parse_settings
from claude_hooks.install.templates.request import Request
from claude_hooks.operations import finish_adding
from claude_hooks.report import terminal
from claude_hooks.report.hooks import how_to_try, way_out
from claude_hooks.settings.source import Hook


def _text(metavar: str, help: str) -> Any:
    """An option that takes a value, and has the name of its parameter."""
    return typer.Option(metavar=metavar, help=help)


Templates = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[TEMPLATE]...", autocompletion=completion.templates, help="Names, or folders."
    ),
]
Events = Annotated[list[str] | None, event_option("When it runs; can be repeated.")]
Matcher = Annotated[
    str | None, _text("TEXT", "The tools or values it runs for, as in 'Edit|Write'.")
]
Condition = Annotated[
    str | None,
    typer.Option("--if", metavar="RULE", help="Only for calls that fit, as in 'Bash(git *)'."),
]
Timeout = Annotated[float | None, _text("SECONDS", "How long it may take.")]
Background = Annotated[bool | None, flag("--async/--no-async", "Run it in the background.")]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="A template's option; += and -= for a list."),
]
Url = Annotated[str | None, typer.Option("--url", metavar="URL", help="Register an HTTP endpoint.")]
Arguments = Annotated[
    list[str] | None, _text("TEXT", "An argument; with --command it implies --exec.")
]
Shell = Annotated[
    Literal["bash", "powershell"] | None, typer.Option(help="The shell for --command.")
]
AsyncRewake = Annotated[bool, flag("--async-rewake", "In the background; exit 2 wakes Claude.")]
OnFailure = Annotated[
    Literal["continue", "block"] | None, typer.Option(help="What a broken hook does.")
]
Headers = Annotated[
    list[str] | None, _text("'NAME: VALUE'", "For --url; a $VARIABLE in it gets allowed.")
]
ToolInput = Annotated[str | None, typer.Option("--input", metavar="JSON", help="For --mcp-tool.")]
Language = Annotated[
    Literal["python", "sh", "js"] | None,
    typer.Option(help="The language; by default the name's, or python."),
]


def add(
    templates: Templates = None,
    event: Events = None,
    matcher: Matcher = None,
    condition: Condition = None,
    timeout: Timeout = None,
    background: Background = None,
    settings: Settings = None,
    script: Annotated[Path | None, _text("PATH", "Register this script of your own.")] = None,
    command: Annotated[str | None, _text("TEXT", "Register this shell command.")] = None,
    prompt: Annotated[str | None, _text("TEXT", "Register a question for a model.")] = None,
    agent: Annotated[str | None, _text("TEXT", "Register a task for a subagent.")] = None,
    url: Url = None,
    mcp_tool: Annotated[str | None, _text("SERVER/TOOL", "Register an MCP tool.")] = None,
    arg: Arguments = None,
    exec_form: Annotated[bool, flag("--exec", "Start the program without a shell.")] = False,
    shell: Shell = None,
    async_rewake: AsyncRewake = False,
    on_failure: OnFailure = None,
    header: Headers = None,
    tool_input: ToolInput = None,
    model: Annotated[str | None, _text("NAME", "For --prompt and --agent.")] = None,
    continue_on_block: Annotated[bool, flag("--continue-on-block", "For --prompt.")] = False,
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
    actions = {
        "script": script,
        "command": command,
        "prompt": prompt,
        "agent": agent,
        "url": url,
        "mcp-tool": mcp_tool,
    }
    kind = _kind_of_own_hook(actions, has_templates=bool(templates))
    events = _event_names(event or [])
    arguments = arg or []
    fields = common_fields(condition, timeout, background)
    fields |= given_fields(
        asyncRewake=async_rewake,
        onFailure=on_failure,
        shell=shell,
        model=model,
        continueOnBlock=continue_on_block,
        statusMessage=status_message,
    )
    fields |= header_fields(header or [])
    if tool_input is not None:
        fields["input"] = options.json_object("--input", tool_input)
    if (arguments or exec_form) and not script:
        fields["args"] = arguments
    if kind:
        _check_own_hook_options(settings, events)

    with changing(options.find_places(project), dry_run, follow_links) as plan:
        editor = Editor(plan, writable_source(plan, scope))
        before = {hook.id for hook in editor.source.hooks}
        if kind is None:
            hooks = _add_templates(editor, templates, events, matcher, fields, settings)
        elif script:
            handler = script_handler(editor, script.absolute(), arguments, exec_form)
            hooks = _add_own_hook(editor, handler, events, matcher, fields)
        else:
            handler = own_action(kind, str(actions[kind]))
            hooks = _add_own_hook(editor, handler, events, matcher, fields)
        finish_adding(editor, hooks, before, check=bool(kind or fields), force=force)
    _say_how_to_try(plan, hooks, dry_run)


def _kind_of_own_hook(actions: Mapping[str, object], has_templates: bool) -> str | None:
    """Which one of the options in `actions` was given. None if templates were named instead."""
    given = [name for name, value in actions.items() if value is not None]
    if has_templates and not given:
        return None
    if has_templates or len(given) != 1:
        choices = ", ".join(f"--{name}" for name in actions)
        raise UsageError(
            f"name a template, or give one of {choices}. `claude-hooks templates` lists them"
        )
    return given[0]


def _check_own_hook_options(settings: list[str] | None, events: list[str]) -> None:
    if settings:
        raise UsageError("--set is for templates")
    if not events:
        raise UsageError("say when the hook runs, with --event")


def _event_names(given: list[str]) -> list[str]:
    """Each text may name several, with commas between them."""
    names = [name.strip() for text in given for name in text.split(",")]
    return list(dict.fromkeys(options.event_named(name).name for name in names))


def _add_own_hook(
    editor: Editor,
    handler: dict[str, Any],
    events: list[str],
    matcher: str | None,
    fields: dict[str, Any],
) -> list[Hook]:
    check_fields(handler["type"], fields)
    return [add_handler(editor, event, matcher or None, handler | fields) for event in events]


def _add_templates(
    editor: Editor,
    names: list[str] | None,
    events: list[str],
    matcher: str | None,
    fields: dict[str, Any],
    settings: list[str] | None,
) -> list[Hook]:
    templates = [catalogue.find(editor.places, name) for name in dict.fromkeys(names or [])]
    values = parse_settings(settings or [], [template.options for template in templates])
    hooks = []
    for template, chosen in zip(templates, values, strict=True):
        kind = "prompt" if "prompt" in template.manifest else "command"
        check_fields(kind, fields, never=("args", "shell"))
        hooks += add_template(editor, Request(template, tuple(events), matcher, fields, chosen))
    return hooks


def new(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The script's name.")],
    event: Annotated[str, event_option("When it runs.")],
    lang: Language = None,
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
        fields = common_fields(condition, timeout)
        hook = add_starter(editor, name, options.event_named(event), lang, matcher, fields)
        finish_adding(editor, [hook], before=set(), check=bool(fields))
    _say_how_to_try(plan, [hook], dry_run)


def _say_how_to_try(plan: Plan, hooks: list[Hook], dry_run: bool) -> None:
    if not plan.changes or dry_run:
        return
    terminal.say(f"Try it: {how_to_try(hooks[0])}")
    if any(hook.handler.get("onFailure") == "block" for hook in hooks):
        terminal.say(way_out(plan.places, hooks[0]))
