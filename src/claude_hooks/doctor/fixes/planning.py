"""Carrying out the fixes of findings in a plan, and saying what comes of them."""

from collections.abc import Collection, Hashable
from typing import NamedTuple

from claude_hooks.changes.plan import Plan
from claude_hooks.doctor.analysis import hooks
from claude_hooks.doctor.fixes.approving import may_approve
from claude_hooks.doctor.fixes.loosening import InForce, Loosening, loosenings
from claude_hooks.doctor.fixes.promises import new_risks
from claude_hooks.doctor.fixes.search import Search
from claude_hooks.doctor.fixes.state import State
from claude_hooks.doctor.rule import Finding
from claude_hooks.doctor.snapshot import Look, Snapshot
from claude_hooks.files import Files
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
    plan: Plan,
    unsafe: bool = False,
    only: Collection[Finding] | None = None,
    look: Look | None = None,
) -> FixResult:
    """Add fixes to the plan until none is left.

    Given `only`, just the fixes of those findings are added, safe or not.
    """

    def look_at_machine(files: Files) -> Snapshot:
        return Snapshot(Setup(plan.places, files))

    look = look or look_at_machine
    # A snapshot reads its files when it is asked, so it must not see the plan change.
    before = State(look(plan.copy()))
    chosen = {before.identity(finding) for finding in only or ()}

    def is_chosen(identity: Hashable) -> bool:
        return only is None or identity in chosen

    search = Search(plan, before, look, is_chosen)
    held = search.run(unsafe=False)
    after_safe_fixes = search.state
    if unsafe or only is not None:
        held = search.run(unsafe=True)
    after = search.state
    loaded = _newly_loaded(before, after)
    return FixResult(
        applied=[fix.finding for fix in search.applied],
        held=held,
        is_safe=after is after_safe_fixes,
        risks=_risks(after_safe_fixes, after),
        revived=list(after.revived_since(before)),
        approvers=_approvers(after.whole, loaded),
        rules={name: _rules(loaded, name) for name in PERMISSION_LISTS},
        settings=_granting_settings(loaded),
    )


def _risks(before: State, after: State) -> list[str]:
    if after is before:
        return []
    return list(dict.fromkeys(breach.reason for breach in new_risks(before, after)))


def _newly_loaded(before: State, after: State) -> list[Source]:
    """The files that the client dropped before the fixes, and loads now."""
    changed = after.sources_changed_since(before)
    return [new for old, new in changed if old.dropped_by and not new.dropped_by]


def _approvers(snapshot: Snapshot, sources: list[Source]) -> list[Hook]:
    approvers = []
    for source in sources:
        for hook in source.hooks:
            if hooks.is_running(snapshot, hook) and may_approve(snapshot, hook):
                approvers.append(hook)
    return approvers


def _rules(sources: list[Source], name: str) -> list[str]:
    lists = (lookup(source.settings, ("permissions", name), ()) for source in sources)
    return list(dict.fromkeys(rule for rules in lists for rule in rules))


def _granting_settings(sources: list[Source]) -> list[Loosening]:
    rule_lists = [f"permissions.{name}" for name in PERMISSION_LISTS]
    granting = []
    for source in sources:
        for loosening in loosenings({}, source.settings, InForce(mode="default")):
            if loosening.key not in rule_lists:
                granting.append(loosening)
    return granting
