"""Options that several commands share, and what they lead to."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from claude_hooks.errors import UsageError
from claude_hooks.jsontext.document import Document, InvalidJson
from claude_hooks.report import secrets, terminal
from claude_hooks.report.links import warn_of_unread_links
from claude_hooks.settings.places import Machine, Places
from claude_hooks.settings.project_files import follow_all_links
from claude_hooks.settings.setup import Setup
from claude_hooks.spec.event import Event
from claude_hooks.spec.events import EVENTS
from claude_hooks.wording import did_you_mean

ScopeName = Literal["user", "project", "local"]


def complete_event(incomplete: str) -> list[str]:
    return [name for name in EVENTS if name.startswith(incomplete)]


def _reveal(asked: bool) -> bool:
    if asked:
        secrets.reveal()
    return asked


def _follow_links(asked: bool) -> bool:
    if asked:
        follow_all_links()
    return asked


def flag(name: str, help: str) -> Any:
    """An option that is on if it is given. Naming it keeps typer from adding a `--no-` form."""
    return typer.Option(name, help=help)


def event_option(help: str) -> Any:
    return typer.Option("--event", metavar="EVENT", autocompletion=complete_event, help=help)


Project = Annotated[
    Path | None,
    typer.Option(
        "--project", metavar="DIR", help="Act as if Claude Code were started in this folder."
    ),
]
Scope = Annotated[
    ScopeName,
    typer.Option(
        "--scope", help="project: the team. local: only you, here. user: all your projects."
    ),
]
ScopeFilter = Annotated[ScopeName | None, typer.Option("--scope", help="Look only at this scope.")]
Format = Annotated[
    Literal["text", "json"], typer.Option("--format", help="The form of the output.")
]
FlagSettings = Annotated[
    Path | None,
    typer.Option(
        "--settings",
        metavar="FILE",
        exists=True,
        help="A file that you pass to claude with --settings.",
    ),
]
ShowSecrets = Annotated[
    bool, typer.Option("--show-secrets", callback=_reveal, help="Do not mask credentials.")
]
Force = Annotated[bool, flag("--force", "Go ahead although the doctor finds an error in the hook.")]
DryRun = Annotated[bool, flag("--dry-run", "Show the diff, and write nothing.")]
FollowLinks = Annotated[
    bool,
    typer.Option(
        "--follow-links", callback=_follow_links, help="Use links that lead out of the project."
    ),
]
EventArgument = Annotated[
    str, typer.Argument(metavar="EVENT", autocompletion=complete_event, help="A hook event.")
]


def find_places(project: Path | None) -> Places:
    places = Places.find(Machine.detect(), project)
    if not project and places.project != Path.cwd():
        advice = "Start Claude Code there: it does not look upward."
        terminal.remark(f"Using the project in {places.project}. {advice}")
    return places


def load_setup(project: Path | None, settings: Path | None = None) -> Setup:
    setup = Setup(find_places(project), flag=settings.absolute() if settings else None)
    for source in setup.sources:
        secrets.track(source.value)
    warn_of_unread_links(setup.files)
    return setup


def event_named(name: str) -> Event:
    if name not in EVENTS:
        hint = did_you_mean(name, EVENTS) or f" The events: {', '.join(EVENTS)}"
        raise UsageError(f"{name} is not a hook event.{hint}")
    return EVENTS[name]


def event_filter(name: str | None) -> str | None:
    """The checked value of an `--event` that may be left out."""
    if not name:
        return None
    return event_named(name).name


def json_object(option: str, text: str) -> dict[str, Any]:
    try:
        value = Document(text).value
    except InvalidJson as error:
        place = f"at character {error.offset + 1}"
        raise UsageError(f"{option} is not valid JSON: {error}, {place}") from None
    if not isinstance(value, dict):
        raise UsageError(f"{option} takes a JSON object")
    return value
