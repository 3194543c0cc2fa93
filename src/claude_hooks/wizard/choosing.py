"""Asking which templates to install, and with which options."""

from collections.abc import Collection, Mapping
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
    templates = {template.name: template for template in catalogue.usable(plan.places, warn)}
    if templates.keys() <= installed.keys():
        say("Every template is installed already.")
        return None
    picked = asking.tick(
        "Which hooks do you want?",
        _labels(templates, recommended, installed),
        ticked=set(recommended) - installed.keys(),
        fixed={name: f"installed: {', '.join(scopes)}" for name, scopes in installed.items()},
    )
    if not picked:
        return None
    scope = scope or asking.scope(writable_scopes(plan.places))
    chosen = [(templates[name], _ask_options(templates[name])) for name in picked]
    return propose_templates(plan, scope, chosen)


def _labels(
    templates: Mapping[str, Template], recommended: list[str], installed: Collection[str]
) -> dict[str, str]:
    """The recommended templates come first, and the installed ones last."""
    ranks = {name: rank for rank, name in enumerate(recommended)}
    names = sorted(templates, key=lambda name: (name in installed, ranks.get(name, len(ranks))))
    width = max(map(len, names))
    labels = {}
    for name in names:
        if name in installed:
            labels[name] = name
        else:
            labels[name] = f"{name:<{width}}  {templates[name].description}"
    return labels


def _ask_options(template: Template) -> dict[str, Any]:
    """Returns only the answers that differ from the defaults."""
    answers = {}
    for option in template.options.values():
        if not option.ask:
            continue
        answer = _ask_option(template, option)
        if answer != option.default:
            answers[option.name] = answer
    return answers


def _ask_option(template: Template, option: Option) -> Any:
    message = f"{template.name}: {option.description or option.name}"
    labels = {choice: choice for choice in option.choices}
    if option.type == "boolean":
        return asking.confirm(f"{message}?", option.default)
    if labels and option.type == "list":
        return asking.tick(message, labels, option.default)
    if labels:
        return asking.choose(message, labels, option.default)
    if not option.default:
        message += " (optional)"
    default = option.show(option.default)
    answer = asking.text(f"{message}:", lambda text: option.parse([text]), default)
    return option.parse([answer])
