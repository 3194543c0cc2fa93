"""The catalogue on the command line."""

from typing import Annotated, Any

import typer

from claude_hooks.cli import completion, options
from claude_hooks.install.scope import installed_templates
from claude_hooks.install.templates import catalogue
from claude_hooks.install.templates.catalogue import Template
from claude_hooks.report import terminal
from claude_hooks.report.terminal import Styled, one_line, say
from claude_hooks.settings.places import Places
from claude_hooks.settings.setup import Setup

Name = Annotated[
    str | None,
    typer.Argument(
        metavar="[NAME]", autocompletion=completion.templates, help="Show this one in full."
    ),
]


def templates(
    name: Name = None,
    project: options.Project = None,
    form: options.Format = "text",
    follow_links: options.FollowLinks = False,
) -> None:
    """List the templates, or show one's events, options and needs."""
    places = options.find_places(project)
    if name:
        _show_template(places, name, form)
    else:
        _show_catalogue(places, form)


def _show_template(places: Places, name: str, form: str) -> None:
    template = catalogue.find(places, name)
    scopes = installed_templates(Setup(places), terminal.warn).get(template.name, [])
    if form == "json":
        terminal.say_json(_as_json(template, scopes))
    else:
        _say_details(template, scopes)


def _show_catalogue(places: Places, form: str) -> None:
    usable = catalogue.usable(places, terminal.warn)
    installed = installed_templates(Setup(places), terminal.warn)
    if form == "json":
        described = [_as_json(template, installed.get(template.name, [])) for template in usable]
        terminal.say_json({"templates": described})
        return
    rows = [_row(template, installed.get(template.name, [])) for template in usable]
    terminal.say_table(rows)
    say("\n`claude-hooks templates NAME` shows one in full; `claude-hooks add NAME` installs it.")


def _row(template: Template, scopes: list[str]) -> list[terminal.Part]:
    description = one_line(template.description)
    if template.origin != "built-in":
        description += f" [{template.origin} template]"
    if scopes:
        description += f" [installed: {', '.join(scopes)}]"
    return [Styled(one_line(template.name), "bold"), description]


def _as_json(template: Template, scopes: list[str]) -> dict[str, Any]:
    return {
        "name": template.name,
        "description": template.description,
        "origin": template.origin,
        "events": template.events,
        "default_events": template.default_events,
        "needs": template.manifest.get("needs"),
        "options": [option._asdict() for option in template.options.values()],
        "installed": scopes,
    }


def _say_details(template: Template, scopes: list[str]) -> None:
    terminal.say_table([_row(template, scopes)])
    say("\nEvents")
    terminal.say_table([_event_row(template, event) for event in template.events], indent="  ")
    if template.options:
        say("\nOptions, for --set")
    for option in template.options.values():
        setting = f"{option.name}={option.show(option.default)}"
        kind = "|".join(option.choices) or option.type
        say("  ", Styled(setting, "bold"), Styled(f"  ({kind})", "dim"))
        say(f"      {option.description}")
    say(f"\nNeeds: {_needs(template)}")


def _event_row(template: Template, event: str) -> list[terminal.Part]:
    mark = "default" if event in template.default_events else ""
    return [event, mark, template.defaults_on(event).get("matcher", "")]


def _needs(template: Template) -> str:
    needs: str = template.manifest.get("needs", "")
    if template.origin == "built-in" and "script" in template.manifest:
        needs = f"Python 3.9 or later. {needs}"
    return needs.strip() or "nothing else."
