"""The decorators that make a function a rule, and the rules that they have registered."""

from collections.abc import Callable, Iterable
from functools import partial

from claude_hooks.doctor.problem import Problem, Severity
from claude_hooks.doctor.rule import Check, Example, Needs, Rule
from claude_hooks.doctor.snapshot import Snapshot

FindProblems = Callable[[Snapshot], Iterable[Problem]]

RULES: dict[str, Rule] = {}
CHECKS: list[tuple[Rule, Check]] = []
"""In the order in which they were registered."""


def rule(
    severity: Severity,
    *,
    bad: Example,
    good: Example,
    needs: Needs = "files",
    infers_intent: bool = False,
    is_about_code: bool = False,
) -> Callable[[FindProblems], FindProblems]:
    """Register a rule, which gets the name of its function."""

    def register(find: FindProblems) -> FindProblems:
        name = find.__name__.replace("_", "-")
        RULES[name] = Rule(
            name, severity, checks=[], infers_intent=infers_intent, is_about_code=is_about_code
        )
        _add_check(RULES[name], Check(find, needs, bad, good))
        return find

    return register


code_rule = partial(rule, is_about_code=True)
"""For a rule about a hook's command or script."""


def trial_check(
    name: str, *, bad: Example, good: Example
) -> Callable[[FindProblems], FindProblems]:
    """Have a rule that reads scripts look at trial runs too."""

    def register(find: FindProblems) -> FindProblems:
        _add_check(RULES[name], Check(find, "run", bad, good))
        return find

    return register


def _add_check(rule: Rule, check: Check) -> None:
    rule.checks.append(check)
    CHECKS.append((rule, check))
