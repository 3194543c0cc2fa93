"""What fixes did, and what they bring back."""

from collections import Counter
from collections.abc import Iterator

from claude_hooks.doctor.fixes.planning import FixResult
from claude_hooks.report.hooks import describe
from claude_hooks.report.terminal import one_line
from claude_hooks.settings.places import Places
from claude_hooks.wording import count

_RULES_AGAIN = {
    "allow": "allowed again, without asking",
    "ask": "asked about again",
    "deny": "denied again",
}
_REASON_WIDTH = 300


def describe_fixes(fixed: FixResult, places: Places, is_done: bool = True) -> Iterator[str]:
    if fixed.applied:
        verb = "Fixed" if is_done else "Would fix"
        yield f"{verb} {count(len(fixed.applied), 'finding')}: {_rule_names(fixed)}"
    yield from _consequences(fixed)
    for (rule, problem), reason in fixed.held:
        line, _ = problem.where.lines.position(problem.where.start)
        place = f"{places.show(problem.where.file)}:{line}"
        yield f"Held back: {rule.name} at {place}: {one_line(reason, _REASON_WIDTH)}"


def _rule_names(fixed: FixResult) -> str:
    labels = []
    for name, number in Counter(finding.rule.name for finding in fixed.applied).items():
        if number > 1:
            labels.append(f"{name} ({number})")
        else:
            labels.append(name)
    return ", ".join(labels)


def _consequences(fixed: FixResult) -> Iterator[str]:
    for hook in fixed.revived:
        yield f"  works now: {describe(hook)}"
    for hook in fixed.approvers:
        yield f"  may answer allow again: {describe(hook)}"
    for name, rules in fixed.rules.items():
        for rule in rules:
            yield f"  {_RULES_AGAIN[name]}: {one_line(rule)}"
    for setting in fixed.settings:
        yield f"  in force again: {one_line(setting.shown)}"
    for risk in fixed.risks:
        yield f"  unsafe, since {one_line(risk, _REASON_WIDTH)}"
