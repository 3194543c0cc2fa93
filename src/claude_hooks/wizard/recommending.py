"""The wizard's first job: from a look at the project to a plan that installs templates."""

from collections.abc import Mapping
from typing import Any

from claude_hooks.changes.plan import Plan
from claude_hooks.install.editor import Editor, writable_source
from claude_hooks.install.templates.adding import add_template
from claude_hooks.install.templates.catalogue import Template
from claude_hooks.install.templates.request import Request
from claude_hooks.operations import finish_adding
from claude_hooks.report.terminal import Styled, one_line, say, say_table
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Hook
from claude_hooks.wizard.proposal import Proposal, scope_arguments
from claude_hooks.wizard.survey import Survey, fallback_commands
from claude_hooks.wording import count
from claude_hooks_runtime.wording import listing

Choice = tuple[Template, dict[str, Any]]
"""A template, and the values of its options that differ from the defaults."""


def say_survey(setup: Setup, survey: Survey, installed: Mapping[str, list[str]]) -> None:
    say(Styled(f"Project {one_line(setup.places.project.name)}", "bold"))
    rows = [["languages", ", ".join(survey.languages) or "none found"]]
    for template in survey.commands:
        first, *others = _describe_commands(survey, template)
        rows.append([template, first])
        rows += [["", command] for command in others]
    rows.append(["hooks", _describe_hooks(setup, installed)])
    say_table(rows, indent="  ")
    say()


def _describe_commands(survey: Survey, template: str) -> list[str]:
    """What the template would run here, a line for each."""
    lines = []
    for command, folders in survey.commands[template].items():
        if "." in folders:
            lines.append(one_line(command))
        else:
            lines.append(one_line(f"{command}  (in {listing(folders, most=2)})"))
    if not lines:
        return ["none found"]
    if others := fallback_commands(survey, template):
        lines.append(f"{', '.join(others)}  (for files that have no other)")
    return lines


def _describe_hooks(setup: Setup, installed: Mapping[str, list[str]]) -> str:
    if not setup.hooks:
        return "none yet"
    text = count(len(setup.hooks), "handler")
    if installed:
        text += f", with {', '.join(installed)}"
    return one_line(text, width=64)


def propose_templates(plan: Plan, scope: str, chosen: list[Choice]) -> Proposal:
    editor = Editor(plan, writable_source(plan, scope))
    before = {hook.id for hook in editor.source.hooks}
    hooks = []
    for template, values in chosen:
        hooks += add_template(editor, Request(template, options=values))
    finish_adding(editor, hooks, before, check=False)
    commands = [command + scope_arguments(scope) for command in _add_commands(chosen)]
    return Proposal(plan, commands, guard=_first_guard(hooks))


def _add_commands(chosen: list[Choice]) -> list[list[str]]:
    """One command for all the templates that keep their defaults, and one for each other."""
    commands = []
    if with_defaults := [template.name for template, values in chosen if not values]:
        commands.append(["add", *with_defaults])
    for template, values in chosen:
        if not values:
            continue
        command = ["add", template.name]
        for name, value in values.items():
            command += ["--set", f"{name}={template.options[name].show(value)}"]
        commands.append(command)
    return commands


def _first_guard(hooks: list[Hook]) -> Hook | None:
    for hook in hooks:
        if hook.handler.get("onFailure") == "block":
            return hook
    return None
