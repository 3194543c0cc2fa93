"""The rules that can go without changing any decision, and clean-ups that do change some."""

import re
from collections.abc import Container, Iterator
from typing import Literal, NamedTuple

from claude_hooks.permissions import command_patterns, dead_rules, suggestions
from claude_hooks.permissions.overlaps import Overlaps
from claude_hooks.permissions.rules import Decision, Permissions, Rule, rules_in
from claude_hooks.permissions.secrets import holds_secret
from claude_hooks.settings.permissions import why_rejected
from claude_hooks.settings.source import Source

Kind = Literal["repeat", "covered", "overridden", "dead", "leftover", "one-off", "secret", "merge"]
Offer = Literal["secrets", "one-off", "merges"]
_FEWEST_TO_MERGE = 3
_LONGEST_REUSABLE = 80
# Text, a line of several commands, a temporary file, or a number such as a process id or a commit.
_SERVES_ONCE = r"""["'\n;|&$`<>]|/tmp/|\b\d{4,}\b|\b(?=[a-f]*\d)[\da-f]{7,}\b"""


class Removal(NamedTuple):
    rule: Rule
    kind: Kind
    reason: str
    replacement: str | None = None
    """For a merge, the wider rule."""


def spare_rules(overlaps: Overlaps, sources: list[Source]) -> list[Removal]:
    """Of files that load. No rule is dropped for the sake of another that goes too."""
    removals: dict[Rule, Removal] = {}
    # From the last to the first, so that of two equal rules the first one stays.
    for source in reversed(sources):
        for rule in reversed(rules_in(source)):
            if removal := _never_matching(rule) or _redundant(overlaps, rule, removals):
                removals[rule] = removal
    return list(reversed(removals.values()))


def _never_matching(rule: Rule) -> Removal | None:
    """Only an allow rule. The others show what their author wanted, and the doctor mends them."""
    if rule.decision != "allow":
        return None
    if reason := why_rejected(rule.text, rule.decision):
        return Removal(rule, "dead", f"Claude Code skips it: {reason}")
    if dead_rules.is_leftover(rule):
        return Removal(rule, "leftover", "a piece of a shell statement, which is no command")
    defect = dead_rules.defect_of(rule)
    if defect and defect.is_total:
        return Removal(rule, "dead", defect.message)
    return None


def _redundant(overlaps: Overlaps, rule: Rule, gone: Container[Rule]) -> Removal | None:
    permissions = overlaps.permissions
    if overlaps.has_exceptions(rule):
        return None

    def stays(other: Rule) -> bool:
        return other not in gone and _is_always_beside(permissions, other, rule)

    for other in filter(stays, overlaps.covering(rule, rule.decision)):
        place = overlaps.place(other, rule)
        if other.text == rule.text:
            return Removal(rule, "repeat", f"it repeats a rule {place}")
        if _may_stand_for(permissions, other, rule):
            return Removal(rule, "covered", f"{other.text} {place} covers it")
    # An Edit rule also allows reading, whatever denies the edit.
    if rule.decision != "allow" or rule.tool == "Edit":
        return None
    if winner := next(filter(stays, overlaps.overriding(rule)), None):
        return Removal(rule, "overridden", f"{overlaps.name(winner, rule)} wins over it")
    return None


def _may_stand_for(permissions: Permissions, wide: Rule, narrow: Rule) -> bool:
    if narrow.tool == "WebFetch" and permissions.setting("sandbox", "enabled"):
        return False  # The sandbox takes its hosts from these rules too.
    if narrow.decision == "allow":
        # In auto mode the client sets such a rule aside, and the narrow one decides again.
        return not suggestions.allows_everything(wide)
    if narrow.tool != "Bash":
        return True
    # Between an ask and a deny rule, which one spells out the command decides.
    opposite: Decision = "deny" if narrow.decision == "ask" else "ask"
    command = command_patterns.spelt_out(narrow.pattern or "*")
    if command is None:
        return True
    return not command_patterns.matching_rule(permissions.of(opposite, "Bash"), [command])


def _is_always_beside(permissions: Permissions, other: Rule, rule: Rule) -> bool:
    """Whether everyone who has `rule` has `other` too."""
    if other.source is rule.source:
        return True
    # A protection of your own stays, since the other file can change under you.
    if rule.source.layer != "local" or rule.decision != "allow":
        return False
    if rule.source in permissions.linked_files:
        return False
    if other.source.layer == "project":
        return not permissions.lacks_trust(other.source)
    return other.source.layer == "user" and rule.source.path not in permissions.tracked_local_files


def offers(sources: list[Source], spare: list[Removal]) -> dict[Offer, list[Removal]]:
    """Clean-ups that change a decision, so that each kind needs the user's yes."""
    gone = {removal.rule for removal in spare}
    found: dict[Offer, list[Removal]] = {"secrets": [], "one-off": [], "merges": []}
    for source in sources:
        commands = []
        for rule in rules_in(source):
            if rule.decision != "allow" or rule in gone:
                continue
            if holds_secret(rule):
                found["secrets"].append(Removal(rule, "secret", "it holds a password or token"))
            elif _is_one_off(rule):
                reason = "this very command is unlikely to come again"
                found["one-off"].append(Removal(rule, "one-off", reason))
            elif rule.tool == "Bash":
                commands.append(rule)
        found["merges"] += _merges(commands)
    return found


def _is_one_off(rule: Rule) -> bool:
    pattern = rule.pattern or "*"
    if rule.tool != "Bash" or (pattern.endswith("*") and len(pattern) <= _LONGEST_REUSABLE):
        return False
    return len(pattern) > _LONGEST_REUSABLE or bool(re.search(_SERVES_ONCE, pattern))


def _merges(rules: list[Rule]) -> Iterator[Removal]:
    families: dict[str, list[Rule]] = {}
    for rule in rules:
        if family := suggestions.family_of((rule.pattern or "").removesuffix(":*")):
            families.setdefault(family, []).append(rule)
    for family, members in families.items():
        if len(members) >= _FEWEST_TO_MERGE:
            wider = f"Bash({family} *)"
            for rule in members:
                yield Removal(rule, "merge", f"{wider} takes its place", wider)
