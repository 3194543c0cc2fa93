"""Making the change that was agreed on, and checking the result."""

import shlex

from claude_hooks.changes.history import commit_remembered
from claude_hooks.changes.locking import locked
from claude_hooks.changes.plan import Plan
from claude_hooks.install.scope import installed_templates
from claude_hooks.install.templates import catalogue
from claude_hooks.report import changes
from claude_hooks.report.hooks import way_out
from claude_hooks.report.terminal import Styled, remark, say, say_wrapped, warn
from claude_hooks.settings.places import Places
from claude_hooks.settings.setup import Setup
from claude_hooks.wizard.checkup import say_checkup
from claude_hooks.wizard.proposal import Proposal
from claude_hooks.wizard.recommending import propose_templates, say_survey
from claude_hooks.wizard.survey import survey_project


def empty_plan(places: Places, follow_links: bool) -> Plan:
    plan = Plan(places, follow_links)
    changes.track_secrets(plan)
    return plan


def apply_recommendation(places: Places, scope: str, dry_run: bool, follow_links: bool) -> bool:
    """Install what fits the project. Returns whether the doctor finds no error afterwards."""
    plan = empty_plan(places, follow_links)
    setup = Setup(places)
    survey = survey_project(places.project)
    installed = installed_templates(setup, warn)
    say_survey(setup, survey, installed)
    chosen = [catalogue.find(places, name) for name in survey.recommended if name not in installed]
    if not chosen:
        say("All that fits this project is installed already.")
        return True
    return finish(propose_templates(plan, scope, [(template, {}) for template in chosen]), dry_run)


def finish(proposal: Proposal | None, dry_run: bool) -> bool:
    """Make the change. Returns whether the doctor finds no error afterwards."""
    if not proposal:
        return True
    plan = proposal.plan
    if dry_run:
        changes.say_outcome(plan, dry_run=True)
        return True
    # No lock is held while the user thinks; the commit notices a file that has changed since.
    with locked(plan.places, remark):
        commit_remembered(plan, "claude-hooks init")
    for note in plan.notes:
        say_wrapped(note)
    for warning in plan.warnings:
        warn(warning)
    say()
    is_sound = say_checkup(plan.places)
    if proposal.guard:
        say("\n" + way_out(plan.places, proposal.guard))
    if proposal.commands:
        say(Styled("\nThe same without the wizard:", "bold"))
    for arguments in proposal.commands:
        say("  " + shlex.join(["claude-hooks", *arguments]))
    say("`claude-hooks undo` takes it back.")
    return is_sound
