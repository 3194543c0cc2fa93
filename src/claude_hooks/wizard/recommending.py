"""The wizard's first job: from a look at the project to a plan that installs templates."""

from collections.abc import Mapping
from typing import Any

from claude_hooks.changes.plan import Plan
from claude_hooks.install.editor import Editor, writable_source
from claude_hooks.install.templates.adding import Request, add_template
from claude_hooks.install.templates.catalogue import Template
from claude_hooks.operations import finish_adding
from claude_hooks.report.terminal import Styled, one_line, say, say_table
from claude_hooks.settings.setup import Setup
from claude_hooks.wizard.proposal import Proposal, scope_arguments
from claude_hooks.wizard.survey import Survey, fallback_commands
from claude_hooks.wording import count
from claude_hooks_runtime.wording import listing


def say_survey(setup: Setup, found: Survey, installed: Mapping[str, list[str]]) -> None:
    say(Styled(f"Project {one_line(setup.places.project.name)}", "bold"))
    rows = [["languages", ", ".join(found.languages) or "none found"]]
    for template in found.commands:
        commands = _commands(found, template)
        rows.append([template, commands[0]])
        rows += [["", command] for command in commands[1:]]
    hooks = count(len(setup.hooks), "handler") + (f", with {', '.join(installed)}" if installed else "")
    say_table([*rows, ["hooks", one_line(hooks, 64) if setup.hooks else "none yet"]], "  ")
    say()


def _commands(found: Survey, template: str) -> list[str]:
    """What the template would run here, a line for each."""
    lines = []
    for command, folders in found.commands[template].items():
        where = "" if "." in folders else f"  (in {listing(folders, most=2)})"
        lines.append(one_line(command + where))
    if not lines:
        return ["none found"]
    if others := fallback_commands(found, template):
        lines.append(f"{', '.join(others)}  (for files that have no other)")
    return lines


def propose_templates(plan: Plan, scope: str, chosen: list[tuple[Template, dict[str, Any]]]) -> Proposal:
    editor = Editor(plan, writable_source(plan, scope))
    before = {hook.id for hook in editor.source.hooks}
    hooks = [hook for template, values in chosen for hook in add_template(editor, Request(template, options=values))]
    finish_adding(editor, hooks, before, check=False)
    plain = [template.name for template, values in chosen if not values]
    commands = [["add", *plain]] if plain else []
    for template, values in chosen:
        settings = [
            word for name, value in values.items() for word in ("--set", f"{name}={template.options[name].show(value)}")
        ]
        commands += [["add", template.name, *settings]] if values else []
    return Proposal(
        plan,
        [[*command, *scope_arguments(scope)] for command in commands],
        next((hook for hook in hooks if hook.handler.get("onFailure") == "block"), None),
    )
