"""The `list` command."""

from typing import Annotated

from claude_hooks.cli import options
from claude_hooks.dispatch.matching.firing import Firing
from claude_hooks.errors import CommandError
from claude_hooks.install.scope import Scope, scopes_of
from claude_hooks.report import listing, secrets, terminal
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Hook
from claude_hooks.spec.events import EVENTS


def list_hooks(
    event: Annotated[str | None, options.event_option("Only this event.")] = None,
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
    event = options.event_filter(event)
    setup = options.load_setup(project, settings)
    rows = _rows(setup)
    if event:
        rows = [row for row in rows if row.hook.event == event]
    if scope:
        rows = [row for row in rows if row.hook.source.layer == scope]
    # Unknown events come last, by name.
    order = {name: index for index, name in enumerate(EVENTS)}
    rows.sort(key=lambda row: (order.get(row.hook.event, len(order)), row.hook.event))
    if form == "json":
        handlers = [listing.as_json(row) for row in rows]
        terminal.say_json({"handlers": handlers, "not_visible": listing.NOT_VISIBLE})
    else:
        listing.say_hooks(setup, rows)


def _rows(setup: Setup) -> list[listing.Row]:
    scopes = {scope.source.path: scope for scope in scopes_of(setup)}
    firing = Firing(setup)
    rows = []
    for hook in firing.hooks:
        row = _row(scopes.get(hook.source.path), hook)
        if off := firing.why_off(hook):
            row = row._replace(status=off.kind, reason=off.reason)
        rows.append(row)
    for scope in scopes.values():
        try:
            disabled = scope.disabled_hooks
        except CommandError as error:
            terminal.warn(f"{error}. Its disabled hooks are not listed")
            continue
        secrets.track([hook.handler for hook in disabled])
        reason = "`claude-hooks enable` puts it back"
        rows += [_row(scope, hook)._replace(status="disabled", reason=reason) for hook in disabled]
    return rows


def _row(scope: Scope | None, hook: Hook) -> listing.Row:
    if scope and (template := scope.template_of(hook)):
        return listing.Row(hook, template, options=tuple(scope.options_of(hook)))
    return listing.Row(hook, None)
