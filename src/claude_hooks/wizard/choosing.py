"""Asking which templates to install, and with which options."""

from collections.abc import Mapping
from typing import Any

from claude_hooks.changes.plan import Plan
from claude_hooks.install.templates import catalogue
from claude_hooks.install.templates.catalogue import Template
from claude_hooks.install.templates.options import Option
from claude_hooks.report.terminal import say, warn
from claude_hooks.wizard import asking
from claude_hooks.wizard.proposal import Proposal, writable_scopes
from claude_hooks.wizard.recommending import propose_templates


def ask_templates(
    plan: Plan, scope: str | None, recommended: list[str], installed: Mapping[str, list[str]]
) -> Proposal | None:
    found = {template.name: template for template in catalogue.usable(plan.places, warn)}
    if found.keys() <= installed.keys():
        say("Every template is installed already.")
        return None
    names = sorted(found, key=lambda name: (name in installed, [*recommended, name].index(name)))
    width = max(map(len, names))
    labels = {name: name if name in installed else f"{name:<{width}}  {found[name].description}" for name in names}
    fixed = {name: f"installed: {', '.join(scopes)}" for name, scopes in installed.items()}
    picked = asking.tick("Which hooks do you want?", labels, set(recommended) - installed.keys(), fixed)
    if not picked:
        return None
    scope = scope or asking.scope(writable_scopes(plan.places))
    return propose_templates(plan, scope, [(found[name], _ask_options(found[name])) for name in picked])


def _ask_options(template: Template) -> dict[str, Any]:
    """Only what differs from the defaults."""
    answers = {option.name: _ask_option(template, option) for option in template.options.values() if option.ask}
    return {name: value for name, value in answers.items() if value != template.options[name].default}


def _ask_option(template: Template, option: Option) -> Any:
    message = f"{template.name}: {option.description or option.name}"
    labels = {choice: choice for choice in option.choices}
    if option.type == "boolean":
        return asking.confirm(f"{message}?", option.default)
    if labels:
        return (
            asking.tick(message, labels, option.default)
            if option.type == "list"
            else asking.choose(message, labels, option.default)
        )
    hint = "" if option.default else " (optional)"
    return option.parse(
        [asking.text(f"{message}{hint}:", lambda text: option.parse([text]), option.show(option.default))]
    )
