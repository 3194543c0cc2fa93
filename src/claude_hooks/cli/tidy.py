"""`config tidy`, once its options are parsed."""

from claude_hooks.changes.history import commit_remembered
from claude_hooks.changes.locking import locked
from claude_hooks.changes.plan import Plan
from claude_hooks.install.tidying import Tidying
from claude_hooks.permissions.tidying import Offer
from claude_hooks.report import changes, terminal
from claude_hooks.report.tidying import OFFERS, SPARE, say_removals
from claude_hooks.wording import count


def tidy(plan: Plan, scope: str | None, also: list[Offer], dry_run: bool) -> None:
    changes.track_secrets(plan)
    tidying = Tidying(plan, scope)
    say_removals(plan.places, SPARE, tidying.spare)
    if terminal.is_interactive() and not also and not dry_run:
        from claude_hooks.wizard.tidying import ask_offers

        also = ask_offers(tidying)
    else:
        _say_offers(tidying, also, dry_run)
    tidying.carry_out(also)
    if not plan.changes:
        terminal.say("Nothing was taken out.")
    elif dry_run:
        changes.say_outcome(plan, dry_run=True)
    else:
        # No lock is held while the user thinks; the commit notices a file that has changed since.
        with locked(plan.places, terminal.remark):
            commit_remembered(plan, "claude-hooks config tidy")
        changes.say_outcome(plan, dry_run=False)
        terminal.say("`claude-hooks undo` takes it back.")


def _say_offers(tidying: Tidying, accepted: list[Offer], dry_run: bool) -> None:
    for offer, (heading, _) in OFFERS.items():
        removals = tidying.offers[offer]
        if offer in accepted or dry_run:
            say_removals(tidying.plan.places, heading, removals)
        if removals and offer not in accepted:
            kept = count(len(removals), "rule")
            terminal.say(f"{heading} stay. `--also {offer}` takes out {kept}.")
