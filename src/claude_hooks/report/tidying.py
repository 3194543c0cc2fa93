"""The rules that `config tidy` takes out, and those that it offers to."""

from itertools import groupby

from claude_hooks.permissions.tidying import Offer, Removal
from claude_hooks.report.terminal import Styled, one_line, say, say_masked
from claude_hooks.settings.places import Places

_RULE_WIDTH = 70
SPARE = "Rules that decide nothing"
OFFERS: dict[Offer, tuple[str, str]] = {
    "secrets": ("Rules that hold a password or token", "Remove them? Claude Code will ask again."),
    "one-off": ("Rules for one-off commands", "Remove them? Claude Code will ask again."),
    "merges": ("Rules that a wider one could replace", "Merge them? That allows more commands."),
}
"""The heading of each, and the question."""


def say_removals(places: Places, heading: str, removals: list[Removal]) -> None:
    for source, own in groupby(removals, lambda removal: removal.rule.source):
        say(Styled(f"{heading}, in {places.show(source.path)}:", "bold"))
        for rule, _, reason, _ in own:
            text = one_line(rule.text, _RULE_WIDTH)
            say_masked(f"  {rule.decision} {text}  ", Styled(one_line(reason), "dim"))
