"""The catalogue on the command line."""

from typing import Annotated, Any

import typer

from claude_hooks.cli import completion, options
from claude_hooks.install.scope import installed_templates
from claude_hooks.install.templates import catalogue
from claude_hooks.install.templates.catalogue import Template
from claude_hooks.report import terminal
from claude_hooks.report.terminal import Styled, one_line, say
from claude_hooks.settings.setup import Setup


def templates(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", autocompletion=completion.templates, help="Show this one in full.")
    ] = None,
    project: options.Project = None,
    form: options.Format = "text",
    follow_links: options.FollowLinks = False,
) -> None:
    """List the templates, or show one's events, options and needs."""
    places = options.find_places(project)
    found = [catalogue.find(places, name)] if name else catalogue.usable(places, terminal.warn)
    installed = installed_templates(Setup(places), terminal.warn)
    if form == "json":
        rows = [_as_json(template, installed.get(template.name, [])) for template in found]
        terminal.say_json(rows[0] if name else {"templates": rows})
    elif name:
        _say_details(found[0], installed.get(found[0].name, []))
    else:
        terminal.say_table([_row(template, installed.get(template.name, [])) for template in found])
        say("\n`claude-hooks templates NAME` shows one in full; `claude-hooks add NAME` installs it.")


def _row(template: Template, scopes: list[str]) -> list[terminal.Part]:
    marks = [] if template.origin == "built-in" else [f"{template.origin} template"]
    marks += [f"installed: {', '.join(scopes)}"] if scopes else []
    return [
        Styled(one_line(template.name), "bold"),
        one_line(template.description) + "".join(f" [{mark}]" for mark in marks),
    ]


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
    rows: list[list[terminal.Part]] = [
        [event, "default" * (event in template.default_events), template.defaults_on(event).get("matcher", "")]
        for event in template.events
    ]
    terminal.say_table(rows, "  ")
    if template.options:
        say("\nOptions, for --set")
    for option in template.options.values():
        kind = "|".join(option.choices) or option.type
        say("  ", Styled(f"{option.name}={option.show(option.default)}", "bold"), Styled(f"  ({kind})", "dim"))
        say(f"      {option.description}")
    needs = ["Python 3.9 or later."] * (template.origin == "built-in" and "script" in template.manifest)
    say(f"\nNeeds: {' '.join([*needs, template.manifest.get('needs', '')]).strip() or 'nothing else.'}")
