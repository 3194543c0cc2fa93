"""Making as many fixes as keep the promises, and finding the ones that do not."""

import gc
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import NamedTuple

from claude_hooks.changes.plan import Plan
from claude_hooks.doctor.finding import Finding
from claude_hooks.doctor.fixable import fixable
from claude_hooks.doctor.fixes.applying import apply_to_file, fix_of
from claude_hooks.doctor.fixes.promises import Breach, new_errors, new_risks
from claude_hooks.doctor.fixes.state import State
from claude_hooks.doctor.snapshot import Look
from claude_hooks.errors import Refusal
from claude_hooks.jsontext.edits import Rename

_MOST_ROUNDS = 24
"""One fix uncovers the next: a comma, then a flat handler, then its quoting, then the script's mode."""
_MOST_FOLLOW_UPS = 6
_LARGE = 500
"""Hooks and findings."""
_SEARCH_BUDGET = 20_000
"""Hooks and findings, summed over the trials that fail. After that, fixes that fail together are held back together."""


class Applied(NamedTuple):
    identity: Hashable
    finding: Finding


class _Trial(NamedTuple):
    plan: Plan
    state: State
    applied: list[Applied]
    breaches: list[Breach]


class Search:
    """Each step is tried on a copy of the plan, and kept only if the set-up passes the comparison with the last."""

    def __init__(self, plan: Plan, state: State, look: Look, is_chosen: Callable[[Hashable], bool]) -> None:
        """`is_chosen` says, by a finding's identity, whether its fix is wanted."""
        self.plan, self.state = plan, state
        self.applied: list[Applied] = []
        self._look, self._is_chosen = look, is_chosen
        self._unsafe = False
        self._reasons: dict[Hashable, str] = {}
        self._budget = _SEARCH_BUDGET

    def run(self, unsafe: bool) -> list[tuple[Finding, str]]:
        """Go on until no fix is left. Returns those that are held back, each with the reason."""
        self._unsafe, self._budget = unsafe, _SEARCH_BUDGET
        held_at: dict[Hashable, int] = {}
        self._reasons = {}
        for _ in range(_MOST_ROUNDS):
            pending = [finding for finding in self._offered() if self.state.identity(finding) not in held_at]
            if not pending and self._budget > 0:
                # What stood in the way of a fix may have been mended since.
                held_at = {identity: count for identity, count in held_at.items() if count == len(self.applied)}
                pending = [finding for finding in self._offered() if self.state.identity(finding) not in held_at]
            if not pending:
                break
            for identity in self._settle({self.state.identity(finding) for finding in pending}):
                held_at[identity] = len(self.applied)
        reasons = ((finding, self._reasons.get(self.state.identity(finding))) for finding in self._offered())
        return [(finding, reason) for finding, reason in reasons if reason]

    def _offered(self) -> list[Finding]:
        state = self.state
        offered = fixable(state.snapshot, state.findings, self._unsafe)
        return [finding for finding in offered if self._is_chosen(state.identity(finding))]

    def _settle(self, wanted: set[Hashable]) -> set[Hashable]:
        """Make those of these fixes that pass, as far as one round can. Returns the ones that are held back."""
        state = self.state
        findings = [finding for finding in self._offered() if state.identity(finding) in wanted]
        plan = self.plan.copy()
        made, refused = self._apply(plan, state, findings)
        if not made:
            return refused | wanted
        trial = self._try(plan, made)
        if not trial.breaches:
            self.plan.adopt(trial.plan)
            self.state = trial.state
            self.applied += trial.applied
            return refused
        self._budget -= _size(state)
        suspects = _suspects(state, made, trial.breaches)
        identities = list(dict.fromkeys(map(state.identity, made)))
        reason = trial.breaches[0].reason
        del trial
        if len(identities) == 1:
            return refused | self._hold({identities[0]: reason})
        if suspects and len(suspects) < len(identities):
            cleared = {identity for identity in identities if identity not in suspects}
            if self._budget <= 0:
                return refused | self._hold(suspects)
            parts = [cleared, set(suspects)]
        elif self._budget <= 0:
            return refused | self._hold({identity: suspects.get(identity, reason) for identity in identities})
        elif suspects:
            return refused | self._one_by_one(suspects)
        else:
            middle = len(identities) // 2
            parts = [set(identities[:middle]), set(identities[middle:])]
        for part in parts:
            refused |= self._settle(part)
        return refused

    def _one_by_one(self, suspects: dict[Hashable, str]) -> set[Hashable]:
        held: set[Hashable] = set()
        for identity, reason in suspects.items():
            if self._budget > 0:
                held |= self._settle({identity})
            else:
                held |= self._hold({identity: reason})
        return held

    def _hold(self, reasons: dict[Hashable, str]) -> set[Hashable]:
        self._reasons |= reasons
        return set(reasons)

    def _apply(self, plan: Plan, state: State, findings: list[Finding]) -> tuple[list[Finding], set[Hashable]]:
        """Returns the findings whose fixes were made, and the ones whose file cannot be written."""
        by_file: dict[Path, list[Finding]] = {}
        for finding in findings:
            by_file.setdefault(fix_of(finding).file, []).append(finding)
        made: list[Finding] = []
        refused: set[Hashable] = set()
        for path, own in by_file.items():
            try:
                made += apply_to_file(plan, state.snapshot, path, own)
            except Refusal as refusal:
                reason = str(refusal).removeprefix(f"{path}: ")
                refused |= self._hold({state.identity(finding): reason for finding in own})
        return made, refused

    def _try(self, plan: Plan, made: list[Finding]) -> _Trial:
        """A fix may uncover an error that has a fix of its own. They then count as one step."""
        before = self.state
        if _size(before) > _LARGE:
            # The entry point turns the collector off, and each snapshot is a cycle.
            gc.collect()
        applied = [Applied(before.identity(finding), finding) for finding in made]
        after = before.followed_by(self._look(plan))
        breaches = list(new_errors(before, after, made))
        for _ in range(_MOST_FOLLOW_UPS):
            uncovered = {id(breach.finding) for breach in breaches}
            mendable = fixable(after.snapshot, [each for each in after.findings if id(each) in uncovered], self._unsafe)
            plan = plan.copy()
            followed, _ = self._apply(plan, after, mendable)
            if not followed:
                break
            applied += [Applied(after.identity(finding), finding) for finding in followed]
            after = after.followed_by(self._look(plan))
            breaches = list(new_errors(before, after, made))
        if not self._unsafe:
            breaches += new_risks(before, after)
        return _Trial(plan, after, applied, breaches)


def _size(state: State) -> int:
    # However small a set-up is, each look at it has its price.
    return 50 + len(state.snapshot.hooks) + len(state.all_findings)


def _suspects(state: State, made: list[Finding], breaches: list[Breach]) -> dict[Hashable, str]:
    """The fixes that touch what a breach is about, each with its reason. This only shortens the search."""
    reasons = {subject: breach.reason for breach in reversed(breaches) for subject in breach.subjects}
    suspects: dict[Hashable, str] = {}
    for finding in made:
        fix = fix_of(finding)
        touched: list[Hashable] = [fix.file]
        if finding.problem.hook:
            touched.append(state.origin(finding.problem.hook))
        for edit in fix.edits:
            path = (*edit.path[:-1], edit.key) if isinstance(edit, Rename) else edit.path
            touched.append((fix.file, path))
        for subject in touched:
            if subject in reasons:
                suspects.setdefault(state.identity(finding), reasons[subject])
    return suspects
