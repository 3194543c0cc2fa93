"""The `list` command."""

from pathlib import Path
from typing import Annotated

import typer

from claude_hooks.cli import options
from claude_hooks.dispatch.firing import Firing
from claude_hooks.install.scope import readable_scopes
from claude_hooks.report import listing, secrets, terminal
from claude_hooks.settings.setup import Setup
from claude_hooks.spec.events import EVENTS


def list_hooks(
    event: Annotated[
        str | None,
        typer.Option("--event", metavar="EVENT", autocompletion=options.complete_event, help="Only this event."),
    ] = None,
    scope: options.ScopeFilter = None,
    settings: options.FlagSettings = None,
    project: options.Project = None,
    form: options.Format = "text",
    follow_links: options.FollowLinks = False,
    show_secrets: options.ShowSecrets = False,
) -> None:
    """List every hook, with its id and origin.

    Those that do not run are marked, with the reason.
    """
    only = options.event_named(event).name if event else None
    setup = options.load_setup(project, settings)
    order = {name: place for place, name in enumerate(EVENTS)}
    rows = [row for row in _rows(setup) if only in (None, row.hook.event) and scope in (None, row.hook.source.layer)]
    rows.sort(key=lambda row: (order.get(row.hook.event, len(order)), row.hook.event))
    if form == "json":
        terminal.say_json({"handlers": [listing.as_json(row) for row in rows], "not_visible": listing.NOT_VISIBLE})
    else:
        listing.say_hooks(setup, rows)


def _rows(setup: Setup) -> list[listing.Row]:
    templates: dict[tuple[Path, str], str | None] = {}
    disabled = []
    for scope in readable_scopes(setup, lambda why: terminal.warn(f"{why}. Its disabled hooks are not listed")):
        templates |= {(scope.source.path, hook.id): scope.template_of(hook) for hook in scope.source.hooks}
        disabled += [
            listing.Row(hook, scope.template_of(hook), "disabled", "`claude-hooks enable` puts it back")
            for hook in scope.disabled_hooks
        ]
    secrets.track([row.hook.handler for row in disabled])
    firing, rows = Firing(setup), []
    for hook in firing.hooks:
        off, template = firing.why_off(hook), templates.get((hook.source.path, hook.id))
        rows.append(listing.Row(hook, template, off.kind, off.reason) if off else listing.Row(hook, template))
    return rows + disabled
