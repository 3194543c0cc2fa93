"""The `init` command."""

from typing import Annotated

import typer

from claude_hooks.cli import options
from claude_hooks.errors import UsageError
from claude_hooks.report import terminal
from claude_hooks.settings.places import Places

Yes = Annotated[
    bool, typer.Option("--yes", "-y", help="Install what fits the project, without asking.")
]
Scope = Annotated[
    options.ScopeName | None,
    typer.Option("--scope", help="Where to install; the project by default."),
]


def init(
    yes: Yes = False,
    scope: Scope = None,
    project: options.Project = None,
    dry_run: options.DryRun = False,
    follow_links: options.FollowLinks = False,
) -> None:
    """Set up hooks by answering a few questions."""
    from claude_hooks.wizard import finishing

    places = options.find_places(project)
    if yes:
        is_sound = finishing.apply_recommendation(places, scope or "project", dry_run, follow_links)
    elif terminal.is_interactive():
        is_sound = _converse(places, scope, dry_run, follow_links)
    else:
        raise UsageError(
            "the wizard needs a terminal. "
            "`claude-hooks init --yes` installs what it would recommend"
        )
    raise typer.Exit(not is_sound)


def _converse(places: Places, scope: str | None, dry_run: bool, follow_links: bool) -> bool:
    from claude_hooks.wizard import finishing, session

    try:
        proposal = session.converse(finishing.empty_plan(places, follow_links), scope, dry_run)
    except KeyboardInterrupt:
        terminal.remark("Cancelled. Nothing was written.")
        raise
    return finishing.finish(proposal, dry_run)
