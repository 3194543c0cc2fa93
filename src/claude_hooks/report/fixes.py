"""What fixes did, and what they bring back."""

from collections import Counter
from collections.abc import Iterator

from claude_hooks.doctor.fixes.planning import FixResult
from claude_hooks.report.hooks import describe
from claude_hooks.report.terminal import one_line
from claude_hooks.settings.places import Places
from claude_hooks.wording import count

_RULES_AGAIN = {"allow": "allowed again, without asking", "ask": "asked about again", "deny": "denied again"}


def describe_fixes(fixed: FixResult, places: Places, is_done: bool = True) -> Iterator[str]:
    if fixed.applied:
        rules = Counter(finding.rule.name for finding in fixed.applied)
        names = ", ".join(name + f" ({number})" * (number > 1) for name, number in rules.items())
        yield f"{'Fixed' if is_done else 'Would fix'} {count(len(fixed.applied), 'finding')}: {names}"
    yield from (f"  works now: {describe(hook)}" for hook in fixed.revived)
    yield from (f"  may answer allow again: {describe(hook)}" for hook in fixed.approvers)
    for name, returned in fixed.rules.items():
        yield from (f"  {_RULES_AGAIN[name]}: {one_line(rule)}" for rule in returned)
    yield from (f"  in force again: {one_line(setting.shown)}" for setting in fixed.settings)
    yield from (f"  unsafe, since {one_line(risk, 300)}" for risk in fixed.risks)
    for (rule, problem), reason in fixed.held:
        line = problem.where.lines.position(problem.where.start)[0]
        yield f"Held back: {rule.name} at {places.show(problem.where.file)}:{line}: {one_line(reason, 300)}"
