"""The `config` commands."""

from enum import Enum
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from claude_hooks.changes.documents import locate
from claude_hooks.cli import completion, options
from claude_hooks.errors import CommandError
from claude_hooks.jsontext.document import JsonPath, lookup
from claude_hooks.report import secrets, terminal
from claude_hooks.report.origins import mask_at, origin_json, say_origins
from claude_hooks.settings import key_paths
from claude_hooks.settings.merging import MISSING, merge, origins
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Source

app = typer.Typer(
    help="Show the merged settings, or change any of them.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Key = Annotated[
    str,
    typer.Argument(metavar="KEY", autocompletion=completion.keys, help="As in permissions.deny."),
]
Values = Annotated[list[str], typer.Argument(metavar="VALUE...", help="Items of the list.")]
Value = Annotated[
    str, typer.Argument(metavar="VALUE", help="Text, a number, true or false, or JSON.")
]
Force = Annotated[bool, options.flag("--force", "Write a key although it looks mistyped.")]
ShowOrigin = Annotated[bool, options.flag("--show-origin", "Name the layer of each value.")]


class _Offer(Enum):
    """As an enum, since typer takes no list of literals."""

    SECRETS = "secrets"
    ONE_OFF = "one-off"
    MERGES = "merges"


Also = Annotated[
    list[_Offer] | None,
    typer.Option("--also", help="Say yes to a clean-up that does change decisions."),
]

_DONE = {"set": "Set", "unset": "Unset", "add": "Added to", "remove": "Removed from"}


class _Request(NamedTuple):
    """A change to one key, as it was typed."""

    verb: str
    key: str
    values: list[str]
    scope: str
    force: bool = False


@app.command()
def show(
    show_origin: ShowOrigin = False,
    scope: options.ScopeFilter = None,
    settings: options.FlagSettings = None,
    project: options.Project = None,
    form: options.Format = "text",
    follow_links: options.FollowLinks = False,
    show_secrets: options.ShowSecrets = False,
) -> None:
    """Show the settings in effect."""
    setup = options.load_setup(project, settings)
    layers = _layers(setup, scope)
    merged = merge(layers)
    if not show_origin:
        terminal.say_json(merged)
    elif form == "json":
        described = [origin_json(origin) for origin in origins(layers, merged)]
        terminal.say_json({"settings": merged, "origins": described})
    else:
        say_origins(setup.places, list(origins(layers, merged)))


@app.command()
def get(
    key: Key,
    scope: options.ScopeFilter = None,
    settings: options.FlagSettings = None,
    project: options.Project = None,
    form: options.Format = "text",
    follow_links: options.FollowLinks = False,
    show_secrets: options.ShowSecrets = False,
) -> None:
    """Show one setting, the layer that it comes from, and what it overrides."""
    setup = options.load_setup(project, settings)
    path = key_paths.parse_key(key)
    layers = _layers(setup, scope)
    merged = merge(layers)
    value = lookup(merged, path, MISSING)
    if value is MISSING:
        raise CommandError(f"{key} is not set.{_why_not_set(layers, path)}")
    key_origins = list(origins(layers, merged, path))
    if form == "json":
        described = [origin_json(origin) for origin in key_origins]
        terminal.say_json({"key": key, "value": mask_at(merged, path, value), "origins": described})
    else:
        say_origins(setup.places, key_origins)


def _why_not_set(layers: list[Source], path: JsonPath) -> str:
    """A sentence to append to the message, or nothing."""
    for source in layers:
        if lookup(source.value, path, MISSING) is not MISSING:
            return f" Claude Code ignores the value in {source.layer} scope."
    if unknown := key_paths.first_unknown(path):
        _, suggestion = unknown
        if suggestion:
            return f" Did you mean {suggestion}?"
    return ""


def _layers(setup: Setup, scope: str | None) -> list[Source]:
    layers = [source for source in setup.layers if scope in (None, source.layer)]
    for source in layers:
        if source.dropped_by:
            violation = locate(source, source.dropped_by)
            terminal.warn(f"left out, as Claude Code ignores the whole file: {violation}")
    return layers


def _change(request: _Request, project: Path | None, dry_run: bool, follow_links: bool) -> None:
    from claude_hooks.cli.writing import changing
    from claude_hooks.install import configuring, rule_remarks
    from claude_hooks.install.editor import Editor, writable_source

    path = key_paths.parse_key(request.key)
    *_, parent, name = ["", *map(str, path)]
    secrets.track({parent: {name: request.values}})
    # The history names the command without its value, which may be a secret.
    title = f"claude-hooks config {request.verb} {request.key}"
    with changing(options.find_places(project), dry_run, follow_links, title=title) as plan:
        editor = Editor(plan, writable_source(plan, request.scope))
        if request.verb == "set":
            configuring.check_key(editor, path, request.force)
            is_changed = configuring.set_value(editor, path, request.values[0])
        elif request.verb == "add":
            configuring.check_key(editor, path, request.force)
            is_changed = configuring.add_items(editor, path, request.values)
        elif request.verb == "unset":
            is_changed = configuring.unset(editor, path)
        else:
            is_changed = configuring.remove_items(editor, path, request.values)
        if is_changed:
            configuring.save(editor)
        configuring.warn_if_without_effect(editor, path)
        if request.verb == "add":
            rule_remarks.after_adding(editor, path, request.values)
        elif request.verb == "remove":
            rule_remarks.after_removing(editor, path, request.values)
        plan.notes.append(_outcome(request, is_changed))


def _outcome(request: _Request, is_changed: bool) -> str:
    if is_changed:
        return f"{_DONE[request.verb]} {request.key} in {request.scope} scope"
    if request.verb == "unset":
        return f"Nothing to change: {request.key} is not set in {request.scope} scope"
    return f"Nothing to change: {request.key} has that already in {request.scope} scope"


@app.command("set", context_settings={"ignore_unknown_options": True})
def set_value(
    key: Key,
    value: Value,
    scope: options.Scope = "project",
    force: Force = False,
    project: options.Project = None,
    dry_run: options.DryRun = False,
    follow_links: options.FollowLinks = False,
    show_secrets: options.ShowSecrets = False,
) -> None:
    """Set a key. The value takes the key's type."""
    _change(_Request("set", key, [value], scope, force), project, dry_run, follow_links)


@app.command()
def unset(
    key: Key,
    scope: options.Scope = "project",
    project: options.Project = None,
    dry_run: options.DryRun = False,
    follow_links: options.FollowLinks = False,
    show_secrets: options.ShowSecrets = False,
) -> None:
    """Remove a key."""
    _change(_Request("unset", key, [], scope), project, dry_run, follow_links)


@app.command()
def add(
    key: Key,
    values: Values,
    scope: options.Scope = "project",
    force: Force = False,
    project: options.Project = None,
    dry_run: options.DryRun = False,
    follow_links: options.FollowLinks = False,
    show_secrets: options.ShowSecrets = False,
) -> None:
    """Add items to a list, such as permissions.deny."""
    _change(_Request("add", key, values, scope, force), project, dry_run, follow_links)


@app.command()
def remove(
    key: Key,
    values: Values,
    scope: options.Scope = "project",
    project: options.Project = None,
    dry_run: options.DryRun = False,
    follow_links: options.FollowLinks = False,
    show_secrets: options.ShowSecrets = False,
) -> None:
    """Remove items from a list."""
    _change(_Request("remove", key, values, scope), project, dry_run, follow_links)


@app.command()
def tidy(
    also: Also = None,
    scope: options.ScopeFilter = None,
    project: options.Project = None,
    dry_run: options.DryRun = False,
    follow_links: options.FollowLinks = False,
    show_secrets: options.ShowSecrets = False,
) -> None:
    """Take out the permission rules that decide nothing, in the project and local files."""
    from claude_hooks.changes.plan import Plan
    from claude_hooks.cli import tidy as command

    plan = Plan(options.find_places(project), follow_links)
    command.tidy(plan, scope, [offer.value for offer in also or ()], dry_run)
