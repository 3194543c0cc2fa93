"""The `rules` command."""

from typing import Annotated, Any

import typer

from claude_hooks.cli import options
from claude_hooks.doctor.engine import all_rules
from claude_hooks.doctor.rule import Rule
from claude_hooks.errors import UsageError
from claude_hooks.report import manual, terminal
from claude_hooks.wording import did_you_mean


def _complete_rule(incomplete: str) -> list[str]:
    return [name for name in all_rules() if name.startswith(incomplete)]


RuleName = Annotated[str | None, typer.Argument(metavar="[RULE]", autocompletion=_complete_rule)]


def rules(
    name: RuleName = None, form: options.Format = "text", project: options.Project = None
) -> None:
    """List the rules of doctor and lint, or explain one."""
    known = all_rules()
    if name and name not in known:
        raise UsageError(f"there is no rule {name}.{did_you_mean(name, known)}")
    if form == "json":
        described = []
        for subject, listed in manual.subjects().items():
            described += [_as_json(rule, subject) for rule in listed if name in (None, rule.name)]
        terminal.say_json({"rules": described})
    elif name:
        manual.say_rule(known[name])
    else:
        manual.say_list()


def _as_json(rule: Rule, subject: str) -> dict[str, Any]:
    return {
        "name": rule.name,
        "severity": rule.severity,
        "subject": subject,
        "summary": rule.summary,
        "explanation": "\n\n".join(rule.paragraphs),
        "checked_by": manual.checked_by(rule),
        "infers_intent": rule.infers_intent,
    }
