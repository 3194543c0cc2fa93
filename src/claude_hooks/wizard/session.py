"""The wizard from its first screen to its last. Nothing is written before the one confirmation."""

from collections.abc import Callable

from claude_hooks.changes.plan import Plan
from claude_hooks.errors import CommandError
from claude_hooks.install.scope import installed_templates
from claude_hooks.report import changes
from claude_hooks.report.terminal import Styled, say, warn
from claude_hooks.settings.setup import Setup
from claude_hooks.wizard import asking
from claude_hooks.wizard.building import ask_own_hook
from claude_hooks.wizard.choosing import ask_templates
from claude_hooks.wizard.fixing import ask_fixes
from claude_hooks.wizard.managing import ask_change
from claude_hooks.wizard.proposal import Proposal
from claude_hooks.wizard.recommending import say_survey
from claude_hooks.wizard.survey import survey_project
from claude_hooks.wizard.tidying import ask_tidying

_MENU = {
    "templates": "Install ready-made hooks",
    "own": "Build a hook of my own",
    "manage": "Switch off, move or remove hooks",
    "fix": "Check the set-up, and go through the fixes",
    "tidy": "Tidy the permission rules",
    "quit": "Quit",
}


def converse(plan: Plan, scope: str | None, dry_run: bool) -> Proposal | None:
    """The change that the user has agreed to."""
    setup = Setup(plan.places)
    survey = survey_project(plan.places.project)
    installed = installed_templates(setup, warn)
    say_survey(setup, survey, installed)
    jobs: dict[str, Callable[[Plan], Proposal | None]] = {
        "templates": lambda draft: ask_templates(draft, scope, survey.recommended, installed),
        "own": lambda draft: ask_own_hook(draft, scope),
        "manage": ask_change,
        "fix": ask_fixes,
        "tidy": ask_tidying,
    }
    default = "fix" if any(source.dropped_by for source in setup.sources) else "templates"
    while (job := asking.choose("What would you like to do?", _MENU, default)) != "quit":
        try:
            proposal = jobs[job](plan.copy())
        except CommandError as error:
            say(Styled("That cannot be done: ", "red"), f"{error}\n")
            continue
        if not proposal or not proposal.plan.changes:
            continue
        if dry_run or _is_agreed(proposal):
            return proposal
    return None


def _is_agreed(proposal: Proposal) -> bool:
    plan = proposal.plan
    changes.track_secrets(plan)
    say()
    changes.say_diff(plan)
    while plan.warnings:
        warn(plan.warnings.pop(0))
    say()
    return asking.confirm("Make this change?")
