"""The verdict on one part of a call: a command in a line, a path, a host."""

from typing import Literal, NamedTuple

from claude_hooks.permissions.rules import Decision, Rule

Firmness = Literal["open", "plan", "protected", "always"]
"""What can lift a prompt that no ask rule causes.

`open`: a rule for the whole tool, a hook's allow, or bypassPermissions. `plan`: only leaving plan
mode. `protected`: only bypassPermissions. `always`: nothing.
"""


class Step(NamedTuple):
    subject: str
    decision: Decision
    reason: str = ""
    """Left out where the rule says it all."""
    rule: Rule | None = None
    certain: bool = True
    firmness: Firmness = "open"
    needed_rule: str | None = None
    """A narrow allow rule that would spare this prompt."""
    needed_directory: str | None = None
    advice: str | None = None
    """What else would spare it, where no setting does."""


def by_rule(subject: str, rule: Rule, reason: str = "") -> Step:
    return Step(subject, rule.decision, reason, rule)
