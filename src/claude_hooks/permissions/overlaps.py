"""How a rule relates to the others: which of them cover it, or win over it."""

from collections.abc import Iterator

from claude_hooks.permissions import command_patterns, dead_rules
from claude_hooks.permissions.covering import RuleIndex
from claude_hooks.permissions.rules import Decision, Permissions, Rule
from claude_hooks.spec.keys import PERMISSION_LISTS

_NOT_BOUND_BY_ASK_RULES = ("Read", "Edit", "Agent", "Skill")
"""An allow rule for these still counts somewhere, such as in the shell, beside an ask rule."""


class Overlaps:
    def __init__(self, permissions: Permissions) -> None:
        self.permissions = permissions.once_trusted()
        working = [rule for rule in self.permissions.rules if not dead_rules.defect_of(rule)]
        self._indexes = {
            decision: RuleIndex(
                permissions, [rule for rule in working if rule.decision == decision]
            )
            for decision in PERMISSION_LISTS
        }
        exceptions = [rule for rule in working if (rule.pattern or "").startswith("!")]
        self._have_exceptions = {(rule.source, rule.tool) for rule in exceptions}

    def has_exceptions(self, rule: Rule) -> bool:
        """Whether its file has a `!` pattern for its tool. The order of rules then matters."""
        return (rule.source, rule.tool) in self._have_exceptions

    def covering(self, rule: Rule, decision: Decision) -> Iterator[Rule]:
        """The other rules in lists of that name which match all that this one does."""
        for wide in self._indexes[decision].covering(rule):
            if wide != rule and not self.has_exceptions(wide):
                yield wide

    def overriding(self, rule: Rule) -> Iterator[Rule]:
        """The rules of a stricter list that leave this one nothing to decide."""
        if rule.decision == "deny" or self.weakened_denial(rule):
            return
        yield from self.covering(rule, "deny")
        if rule.decision == "allow" and rule.tool not in _NOT_BOUND_BY_ASK_RULES:
            yield from self.covering(rule, "ask")

    def weakened_denial(self, rule: Rule) -> Rule | None:
        """The wider deny rule that this ask rule turns into a prompt, by spelling out a command."""
        command = command_patterns.spelt_out(rule.pattern or "*")
        if (rule.decision, rule.tool) != ("ask", "Bash") or command is None:
            return None
        denials = self.permissions.of("deny", "Bash")
        denies_all = any(denial.pattern is None for denial in denials)
        if denies_all or command_patterns.exact_rule(denials, [command]):
            return None
        return command_patterns.matching_rule(denials, [command])

    def name(self, other: Rule, seen_from: Rule) -> str:
        """As in "the deny rule Bash(make *) in this file"."""
        return f"the {other.decision} rule {other.text} {self.place(other, seen_from)}"

    def place(self, other: Rule, seen_from: Rule) -> str:
        if other.source is seen_from.source:
            return "in this file"
        return f"in {self.permissions.places.show(other.source.path)}"
