"""The `config` commands."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from claude_hooks.changes.documents import locate
from claude_hooks.cli import completion, options
from claude_hooks.errors import CommandError
from claude_hooks.jsontext.document import JsonPath, dotted, lookup
from claude_hooks.report import secrets, terminal
from claude_hooks.report.terminal import Styled
from claude_hooks.settings import key_paths
from claude_hooks.settings.merging import MISSING, Origin, merge, origins
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Source

app = typer.Typer(help="Show the merged settings, or change any of them.", no_args_is_help=True, rich_markup_mode=None)

Key = Annotated[str, typer.Argument(metavar="KEY", autocompletion=completion.keys, help="As in permissions.deny.")]
Values = Annotated[list[str], typer.Argument(metavar="VALUE...", help="Items of the list.")]
Force = Annotated[bool, typer.Option("--force", help="Write a key although it looks mistyped.")]


@app.command()
def show(
    show_origin: Annotated[bool, typer.Option("--show-origin", help="Name the layer of each value.")] = False,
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
        terminal.say_json({"settings": merged, "origins": [_as_json(origin) for origin in origins(layers, merged)]})
    else:
        _say_origins(setup, list(origins(layers, merged)))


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
    setup, path = options.load_setup(project, settings), key_paths.parse_key(key)
    layers = _layers(setup, scope)
    merged = merge(layers)
    value = lookup(merged, path, MISSING)
    if value is MISSING:
        _, meant = key_paths.first_unknown(path) or ("", None)
        written = [source.layer for source in layers if lookup(source.value, path, MISSING) is not MISSING]
        advice = (
            f" Claude Code ignores the value in {written[0]} scope."
            if written
            else f" Did you mean {meant}?" * bool(meant)
        )
        raise CommandError(f"{key} is not set.{advice}")
    found = list(origins(layers, merged, path))
    if form == "json":
        terminal.say_json(
            {"key": key, "value": _masked(merged, path, value), "origins": [_as_json(origin) for origin in found]}
        )
    else:
        _say_origins(setup, found)


def _layers(setup: Setup, scope: str | None) -> list[Source]:
    layers = [source for source in setup.layers if scope in (None, source.layer)]
    for source in layers:
        if source.dropped_by:
            terminal.warn(f"left out, as Claude Code ignores the whole file: {locate(source, source.dropped_by)}")
    return layers


def _masked(settings: Any, path: JsonPath, value: Any) -> Any:
    """`value` is what `settings` has at `path`. An argument is masked by the words before it."""
    if "args" in path[-2:]:
        handler_path = path[: len(path) - 1 if path[-1] == "args" else len(path) - 2]
        handler = secrets.mask_value(lookup(settings, handler_path))
        return lookup(handler, path[len(handler_path) :])
    parent, name = ["", "", *(key for key in path if isinstance(key, str))][-2:]
    return secrets.mask_value(value, name, parent)


def _as_json(origin: Origin) -> dict[str, Any]:
    def place(source: Source, written_at: JsonPath, value: Any) -> dict[str, Any]:
        line, column = source.position(written_at)
        where = {"layer": source.layer, "file": str(source.path), "line": line, "column": column}
        return {"value": _masked(source.value, written_at, value), **where}

    overrides = [place(source, origin.path, value) for source, value in origin.overrides]
    return {"key": dotted(origin.path), **place(origin.source, origin.written_at, origin.value), "overrides": overrides}


def _say_origins(setup: Setup, found: list[Origin]) -> None:
    def row(source: Source, written_at: JsonPath, label: str, value: Any) -> list[terminal.Part]:
        where = f"{setup.places.show(source.path)}:{source.position(written_at)[0]}"
        text = json.dumps(_masked(source.value, written_at, value), ensure_ascii=False)
        return [Styled(source.layer, "cyan"), Styled(terminal.one_line(where), "dim"), f"{label} {text}"]

    rows = []
    for origin in found:
        label = f"{terminal.one_line(dotted(origin.path))} ="
        rows.append(row(origin.source, origin.written_at, label, origin.value))
        rows += [row(source, origin.path, "  overridden:", value) for source, value in origin.overrides]
    terminal.say_table(rows)


def _change(
    verb: str,
    key: str,
    values: list[str],
    scope: str,
    project: Path | None,
    dry_run: bool,
    follow_links: bool,
    force: bool = True,
) -> None:
    from claude_hooks.cli.writing import changing
    from claude_hooks.install import configuring
    from claude_hooks.install.editor import Editor, writable_source

    path = key_paths.parse_key(key)
    parent, name = ["", *map(str, path)][-2:]
    secrets.track({parent: {name: values}})
    # The history names the command without its value, which may be a secret.
    with changing(
        options.find_places(project), dry_run, follow_links, title=f"claude-hooks config {verb} {key}"
    ) as plan:
        editor = Editor(plan, writable_source(plan, scope))
        if verb in ("set", "add"):
            configuring.check_key(editor, path, force)
        actions: dict[str, Callable[[], bool]] = {
            "set": lambda: configuring.set_value(editor, path, values[0]),
            "unset": lambda: configuring.unset(editor, path),
            "add": lambda: configuring.add_items(editor, path, values),
            "remove": lambda: configuring.remove_items(editor, path, values),
        }
        is_changed = actions[verb]()
        if is_changed:
            configuring.save(editor)
        configuring.warn_if_without_effect(editor, path)
        done = {"set": "Set", "unset": "Unset", "add": "Added to", "remove": "Removed from"}[verb]
        idle = "is not set" if verb == "unset" else "has that already"
        plan.notes.append(
            f"{done} {key} in {scope} scope" if is_changed else f"Nothing to change: {key} {idle} in {scope} scope"
        )


@app.command("set", context_settings={"ignore_unknown_options": True})
def set_value(
    key: Key,
    value: Annotated[str, typer.Argument(metavar="VALUE", help="Text, a number, true or false, or JSON.")],
    scope: options.Scope = "project",
    force: Force = False,
    project: options.Project = None,
    dry_run: options.DryRun = False,
    follow_links: options.FollowLinks = False,
    show_secrets: options.ShowSecrets = False,
) -> None:
    """Set a key. The value takes the key's type."""
    _change("set", key, [value], scope, project, dry_run, follow_links, force)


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
    _change("unset", key, [], scope, project, dry_run, follow_links)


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
    _change("add", key, values, scope, project, dry_run, follow_links, force)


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
    _change("remove", key, values, scope, project, dry_run, follow_links)
