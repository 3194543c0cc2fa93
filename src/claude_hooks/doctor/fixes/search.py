"""Making as many fixes as keep the promises, and finding the ones that do not."""

import gc
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import NamedTuple

from claude_hooks.changes.plan import Plan
from claude_hooks.doctor.fixes.applying import apply_to_file, fix_of
from claude_hooks.doctor.fixes.fixable import fixable
from claude_hooks.doctor.fixes.promises import Breach, changed_code, new_errors, new_risks
from claude_hooks.doctor.fixes.state import State
from claude_hooks.doctor.rule import Finding
from claude_hooks.doctor.snapshot import Look
from claude_hooks.errors import CommandError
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


class _Hold(NamedTuple):
    reason: str
    fixes_made: int
    """By the time that this one was held back."""


class Search:
    """Each step is tried on a copy of the plan, and kept only if the set-up passes the comparison with the last."""

    def __init__(self, plan: Plan, state: State, look: Look, is_chosen: Callable[[Hashable], bool]) -> None:
        """`is_chosen` says, by a finding's identity, whether its fix is wanted."""
        self.plan, self.state = plan, state
        self.applied: list[Applied] = []
        self._look, self._is_chosen = look, is_chosen
        self._unsafe = False
        self._holds: dict[Hashable, _Hold] = {}
        self._budget = _SEARCH_BUDGET

    def run(self, unsafe: bool) -> list[tuple[Finding, str]]:
        """Go on until no fix is left. Returns those that are held back, each with the reason."""
        self._unsafe, self._budget, self._holds = unsafe, _SEARCH_BUDGET, {}
        for _ in range(_MOST_ROUNDS):
            offered = set(map(self.state.identity, self._offered()))
            pending = offered - self._holds.keys()
            if not pending and self._budget > 0:
                # What stood in the way of a fix may have been fixed since.
                pending = {each for each in offered if self._holds[each].fixes_made < len(self.applied)}
            if not pending:
                break
            self._settle(pending)
        holds = ((finding, self._holds.get(self.state.identity(finding))) for finding in self._offered())
        return [(finding, hold.reason) for finding, hold in holds if hold]

    def _offered(self) -> list[Finding]:
        state = self.state
        offered = fixable(state.snapshot, state.findings, self._unsafe)
        return [finding for finding in offered if self._is_chosen(state.identity(finding))]

    def _settle(self, wanted: set[Hashable]) -> None:
        """Make those of these fixes that pass, as far as one round can, and hold back those that do not."""
        state = self.state
        findings = [finding for finding in self._offered() if state.identity(finding) in wanted]
        for identity in wanted:
            self._holds.pop(identity, None)
        plan = self.plan.copy()
        made = self._apply(plan, state, findings)
        if not made:
            for identity in wanted - self._holds.keys():
                self._hold(identity, "it would change nothing")
            return
        breaches = self._keep_if_sound(plan, made)
        if not breaches:
            return
        self._budget -= _size(state)
        suspects = _suspects(state, made, breaches)
        identities = list(dict.fromkeys(map(state.identity, made)))
        if len(identities) == 1:
            self._hold(identities[0], breaches[0].reason)
        elif suspects:
            self._settle_suspects(identities, suspects)
        elif self._budget > 0:
            middle = len(identities) // 2
            self._settle(set(identities[:middle]))
            self._settle(set(identities[middle:]))
        else:
            for identity in identities:
                self._hold(identity, f"with the other fixes, {breaches[0].reason}")

    def _settle_suspects(self, identities: list[Hashable], suspects: dict[Hashable, str]) -> None:
        if cleared := set(identities) - suspects.keys():
            self._settle(cleared)
        for identity, reason in suspects.items():
            if self._budget > 0:
                self._settle({identity})
            else:
                self._hold(identity, reason)

    def _hold(self, identity: Hashable, reason: str) -> None:
        self._holds[identity] = _Hold(reason, len(self.applied))

    def _apply(self, plan: Plan, state: State, findings: list[Finding]) -> list[Finding]:
        """Returns the findings whose fixes were made. Those whose file cannot be written are held back."""
        by_file: dict[Path, list[Finding]] = {}
        for finding in findings:
            by_file.setdefault(fix_of(finding).file, []).append(finding)
        made: list[Finding] = []
        for path, own in by_file.items():
            try:
                made += apply_to_file(plan, state.snapshot, path, own)
            except CommandError as error:
                for finding in own:
                    self._hold(state.identity(finding), str(error).removeprefix(f"{path}: "))
        return made

    def _keep_if_sound(self, plan: Plan, made: list[Finding]) -> list[Breach]:
        """Go on from this plan unless it breaks a promise."""
        before = self.state
        if _size(before) > _LARGE:
            # The entry point turns the collector off, and each snapshot is a cycle.
            gc.collect()
        applied = [Applied(before.identity(finding), finding) for finding in made]
        after = before.followed_by(self._look(plan))
        errors = list(new_errors(before, after, made))
        risks: list[Breach] = []
        # A fix may uncover an error that has a fix of its own. They then count as one step.
        for _ in range(_MOST_FOLLOW_UPS):
            uncovered = {id(breach.finding) for breach in errors}
            findings = [finding for finding in after.findings if id(finding) in uncovered]
            plan = plan.copy()
            followed = self._apply(plan, after, fixable(after.snapshot, findings, self._unsafe))
            if not followed:
                break
            applied += [Applied(after.identity(finding), finding) for finding in followed]
            between, after = after, after.followed_by(self._look(plan))
            errors = list(new_errors(before, after, made))
            if not self._unsafe:
                # A hook that the first fix brought to light has nothing to be compared with in `before`.
                risks += changed_code(between, after)
        if not self._unsafe:
            risks += new_risks(before, after)
        if errors or risks:
            return errors + risks
        self.plan.adopt(plan)
        self.state = after
        self.applied += applied
        return []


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
