"""Going through what `config tidy` offers."""

from claude_hooks.changes.plan import Plan
from claude_hooks.install.tidying import Tidying
from claude_hooks.permissions.tidying import Offer
from claude_hooks.report.terminal import say
from claude_hooks.report.tidying import OFFERS, SPARE, say_removals
from claude_hooks.wizard import asking
from claude_hooks.wizard.proposal import Proposal


def ask_offers(tidying: Tidying) -> list[Offer]:
    accepted = []
    for offer, (heading, question) in OFFERS.items():
        say_removals(tidying.plan.places, heading, tidying.offers[offer])
        if tidying.offers[offer] and asking.confirm(question, default=False):
            accepted.append(offer)
    return accepted


def ask_tidying(plan: Plan) -> Proposal | None:
    tidying = Tidying(plan, scope=None)
    say_removals(plan.places, SPARE, tidying.spare)
    accepted = ask_offers(tidying)
    tidying.carry_out(accepted)
    if not plan.changes:
        say("There is nothing to take out.")
        return None
    also = [word for offer in accepted for word in ("--also", offer)]
    return Proposal(plan, commands=[["config", "tidy", *also]])
