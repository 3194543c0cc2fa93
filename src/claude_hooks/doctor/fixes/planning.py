"""Carrying out the fixes of findings in a plan, and saying what comes of them."""

from collections.abc import Collection, Hashable
from typing import NamedTuple

from claude_hooks.changes.plan import Plan
from claude_hooks.doctor.analysis import hooks
from claude_hooks.doctor.fixes.approving import may_approve
from claude_hooks.doctor.fixes.fixable import fixable
from claude_hooks.doctor.fixes.loosening import InForce, Loosening, loosenings
from claude_hooks.doctor.fixes.promises import new_risks
from claude_hooks.doctor.fixes.search import Search
from claude_hooks.doctor.fixes.state import State
from claude_hooks.doctor.problem import Offer
from claude_hooks.doctor.rule import Finding
from claude_hooks.doctor.snapshot import Look, Snapshot
from claude_hooks.jsontext.document import lookup
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Hook, Source
from claude_hooks.spec.keys import PERMISSION_LISTS


class FixResult(NamedTuple):
    applied: list[Finding]
    held: list[tuple[Finding, str]]
    """Each with the reason."""
    is_safe: bool
    """Whether plain `--fix` makes all of `applied`."""
    risks: list[str]
    """What the unsafe fixes do that safe ones never would."""
    revived: list[Hook]
    approvers: list[Hook]
    """The hooks that may answer allow, and run again because their file loads."""
    rules: dict[str, list[str]]
    """The permission rules that count again for that reason, by their list."""
    settings: list[Loosening]
    """The other settings that do, as far as they can let more happen."""


def plan_fixes(
    plan: Plan, unsafe: bool = False, only: Collection[Finding] | None = None, look: Look | None = None
) -> FixResult:
    """Add fixes to the plan until none is left, or just those of the findings in `only`, safe or not."""
    examine = look or (lambda files: Snapshot(Setup(plan.places, files)))
    # A snapshot reads its files when it is asked, so it must not see the plan change.
    before = State(examine(plan.copy()))
    chosen = {before.identity(finding) for finding in only or ()}
    search = Search(plan, before, examine, lambda identity: only is None or identity in chosen)
    held = search.run(unsafe=False)
    after_safe_fixes = search.state
    if unsafe or only is not None:
        held = search.run(unsafe=True)
    after = search.state
    is_safe = after is after_safe_fixes
    risks = [] if is_safe else [breach.reason for breach in new_risks(after_safe_fixes, after)]
    loaded = [new for old, new in after.sources_changed_since(before) if old.dropped_by and not new.dropped_by]
    return FixResult(
        applied=[finding for _, finding in search.applied],
        held=held,
        is_safe=is_safe,
        risks=list(dict.fromkeys(risks)),
        revived=list(after.revived_since(before)),
        approvers=_approvers(after.whole, loaded),
        rules={name: _rules(loaded, name) for name in PERMISSION_LISTS},
        settings=_granting_settings(loaded),
    )


def _approvers(snapshot: Snapshot, sources: list[Source]) -> list[Hook]:
    running = (hook for source in sources for hook in source.hooks if hooks.is_running(snapshot, hook))
    return [hook for hook in running if may_approve(snapshot, hook)]


def _rules(sources: list[Source], name: str) -> list[str]:
    lists = (lookup(source.settings, ("permissions", name), ()) for source in sources)
    return list(dict.fromkeys(rule for rules in lists for rule in rules))


def _granting_settings(sources: list[Source]) -> list[Loosening]:
    rule_lists = [f"permissions.{name}" for name in PERMISSION_LISTS]
    found = (each for source in sources for each in loosenings({}, source.settings, InForce(mode="default")))
    return [each for each in found if each.key not in rule_lists]


def offers(snapshot: Snapshot, findings: list[Finding], look: Look, follow_links: bool = False) -> dict[int, Offer]:
    """What `--fix` and `--unsafe-fixes` would do about each finding, by its `id`.

    Both are carried out on a plan that is then thrown away, so a report cannot promise more than they do.
    """
    plan = Plan(snapshot.places, follow_links)
    if isinstance(snapshot.files, Plan):
        plan = snapshot.files.copy()
    before = State(snapshot, findings)
    search = Search(plan, before, look, lambda identity: True)
    reasons: dict[Hashable, str] = {}
    found: dict[int, Offer] = {}
    with_fix = set(map(id, fixable(snapshot, findings, unsafe=True)))
    for grade in ("safe", "unsafe"):
        held = search.run(unsafe=grade == "unsafe")
        made = {identity for identity, _ in search.applied}
        left = set(map(search.state.identity, search.state.findings))
        rules_left = {(finding.rule.name, finding.problem.where.file) for finding in search.state.findings}
        # One that has no fix yet may get one from the fixes before it.
        for finding in findings:
            identity = before.identity(finding)
            # Another fix may have done away with it. Or only its words have changed, if its rule still speaks.
            is_gone = id(finding) in with_fix and (finding.rule.name, finding.problem.where.file) not in rules_left
            if is_gone or (identity in made and identity not in left):
                found.setdefault(id(finding), Offer(grade, reasons.get(identity)))
        reasons |= {search.state.identity(finding): reason for finding, reason in held}
    for finding in findings:
        found.setdefault(id(finding), Offer(None, reasons.get(before.identity(finding))))
    return found
