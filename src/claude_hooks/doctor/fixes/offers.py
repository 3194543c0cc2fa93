"""What `--fix` and `--unsafe-fixes` would do about each finding of a report."""

from collections.abc import Hashable, Iterator

from claude_hooks.changes.plan import Plan
from claude_hooks.doctor.fixes.fixable import fixable
from claude_hooks.doctor.fixes.search import Search
from claude_hooks.doctor.fixes.state import State
from claude_hooks.doctor.problem import Offer
from claude_hooks.doctor.rule import Finding
from claude_hooks.doctor.snapshot import Look, Snapshot


def offers(
    snapshot: Snapshot, findings: list[Finding], look: Look, follow_links: bool = False
) -> dict[int, Offer]:
    """The offer for each finding, by its `id`.

    The fixes are made in a plan that is then thrown away, so a report cannot promise more than
    they do.
    """
    if isinstance(snapshot.files, Plan):
        plan = snapshot.files.copy()
    else:
        plan = Plan(snapshot.places, follow_links)
    before = State(snapshot, findings)
    search = Search(plan, before, look, is_chosen=lambda identity: True)
    with_fix = set(map(id, fixable(snapshot, findings, unsafe=True)))
    reasons: dict[Hashable, str] = {}
    offered: dict[int, Offer] = {}
    for grade in ("safe", "unsafe"):
        held = search.run(unsafe=grade == "unsafe")
        for finding in _resolved(before, search, with_fix):
            offered.setdefault(id(finding), Offer(grade, reasons.get(before.identity(finding))))
        for finding, reason in held:
            reasons[search.state.identity(finding)] = reason
    for finding in findings:
        offered.setdefault(id(finding), Offer(None, reasons.get(before.identity(finding))))
    return offered


def _resolved(before: State, search: Search, with_fix: set[int]) -> Iterator[Finding]:
    """The findings that the search has done away with so far.

    `with_fix` has the `id` of those that had a fix at the start. Any other may have got one from
    the fixes before it.
    """
    after = search.state
    applied = {fix.identity for fix in search.applied}
    remaining = set(map(after.identity, after.findings))
    remaining_rules = set(map(_rule_in_file, after.findings))
    for finding in before.findings:
        identity = before.identity(finding)
        is_fixed = identity in applied and identity not in remaining
        # Another fix may have removed it. But while its rule still reports something in that
        # file, it may be only the message that has changed.
        is_gone = id(finding) in with_fix and _rule_in_file(finding) not in remaining_rules
        if is_fixed or is_gone:
            yield finding


def _rule_in_file(finding: Finding) -> Hashable:
    return finding.rule.name, finding.problem.where.file
