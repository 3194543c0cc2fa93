"""Making as many fixes as keep the promises, and finding the ones that do not."""

import gc
from collections.abc import Callable, Hashable, Iterator
from pathlib import Path
from typing import NamedTuple

from claude_hooks.changes.plan import Plan
from claude_hooks.doctor.fixes.applying import apply_to_file, fix_of
from claude_hooks.doctor.fixes.breach import Breach
from claude_hooks.doctor.fixes.fixable import fixable
from claude_hooks.doctor.fixes.promises import changed_code, new_errors, new_risks
from claude_hooks.doctor.fixes.state import State
from claude_hooks.doctor.rule import Finding
from claude_hooks.doctor.snapshot import Look
from claude_hooks.errors import CommandError
from claude_hooks.jsontext.edits import Rename

_MOST_ROUNDS = 24
"""One fix uncovers the next: a comma, a flat handler, its quoting, and then the script's mode."""
_MOST_FOLLOW_UPS = 6
"""The longest chain of fixes for uncovered errors that still counts as one step."""
_BASE_SIZE = 50
"""Sizes are in hooks and findings. However small a set-up is, checking it takes some time."""
_LARGE_SIZE = 500
"""Above this size, old snapshots are freed before each step."""
_SEARCH_BUDGET = 20_000
"""The sum of the sizes of failed steps, after which fixes that fail together are held together."""


class Applied(NamedTuple):
    identity: Hashable
    finding: Finding


class _Hold(NamedTuple):
    reason: str
    fixes_made: int
    """How many had been made when this one was held back."""


class _Step(NamedTuple):
    """Some fixes, tried on a copy of the plan."""

    plan: Plan
    state: State
    applied: list[Applied]
    breaches: list[Breach]


class Search:
    """Each step is tried on a copy of the plan, and kept only if it breaks no promise."""

    def __init__(
        self, plan: Plan, state: State, look: Look, is_chosen: Callable[[Hashable], bool]
    ) -> None:
        """`is_chosen` says, by a finding's identity, whether its fix is wanted."""
        self.plan = plan
        self.state = state
        self.applied: list[Applied] = []
        self._look = look
        self._is_chosen = is_chosen
        self._unsafe = False
        self._holds: dict[Hashable, _Hold] = {}
        self._budget = _SEARCH_BUDGET

    def run(self, unsafe: bool) -> list[tuple[Finding, str]]:
        """Go on until no fix is left. Returns those that are held back, each with the reason."""
        self._unsafe = unsafe
        self._budget = _SEARCH_BUDGET
        self._holds = {}
        for _ in range(_MOST_ROUNDS):
            pending = self._pending()
            if not pending:
                break
            self._settle(pending)
        held = []
        for finding in self._offered():
            if hold := self._holds.get(self.state.identity(finding)):
                held.append((finding, hold.reason))
        return held

    def _pending(self) -> set[Hashable]:
        """The identities of the findings whose fixes are to be tried next."""
        offered = set(map(self.state.identity, self._offered()))
        untried = offered - self._holds.keys()
        if untried or self._budget <= 0:
            return untried
        # What stood in the way of a fix may have been fixed since.
        fixes_made = len(self.applied)
        return {identity for identity in offered if self._holds[identity].fixes_made < fixes_made}

    def _offered(self) -> list[Finding]:
        state = self.state
        offered = fixable(state.snapshot, state.findings, self._unsafe)
        return [finding for finding in offered if self._is_chosen(state.identity(finding))]

    def _settle(self, wanted: set[Hashable]) -> None:
        """Make the wanted fixes that pass, as far as one round can. Hold back those that fail."""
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
        step = self._complete_step(plan, made)
        if step.breaches:
            self._budget -= _size(state)
            self._narrow_down(made, step.breaches)
        else:
            self.plan.adopt(step.plan)
            self.state = step.state
            self.applied += step.applied

    def _narrow_down(self, made: list[Finding], breaches: list[Breach]) -> None:
        """These fixes break a promise together. Find out which of them are to blame."""
        identities = list(dict.fromkeys(map(self.state.identity, made)))
        if len(identities) == 1:
            self._hold(identities[0], breaches[0].reason)
        elif suspects := _suspects(self.state, made, breaches):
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
        """Returns the findings that were fixed. Those in an unwritable file are held back."""
        by_file: dict[Path, list[Finding]] = {}
        for finding in findings:
            by_file.setdefault(fix_of(finding).file, []).append(finding)
        made: list[Finding] = []
        for path, in_file in by_file.items():
            try:
                made += apply_to_file(plan, state.snapshot, path, in_file)
            except CommandError as error:
                for finding in in_file:
                    self._hold(state.identity(finding), str(error).removeprefix(f"{path}: "))
        return made

    def _complete_step(self, plan: Plan, made: list[Finding]) -> _Step:
        """Check a plan that has these fixes against the promises.

        A fix may uncover an error that has a fix of its own. They then count as one step.
        """
        before = self.state
        if _size(before) > _LARGE_SIZE:
            # The entry point turns the collector off, and each snapshot is a reference cycle.
            gc.collect()
        applied = _as_applied(before, made)
        after = before.followed_by(self._look(plan))
        errors = list(new_errors(before, after, made))
        risks: list[Breach] = []
        for _ in range(_MOST_FOLLOW_UPS):
            plan = plan.copy()
            follow_ups = self._apply(plan, after, self._fixable_errors(after, errors))
            if not follow_ups:
                break
            applied += _as_applied(after, follow_ups)
            between = after
            after = between.followed_by(self._look(plan))
            errors = list(new_errors(before, after, made))
            if not self._unsafe:
                # A hook that the first fix uncovered has no counterpart in `before`.
                risks += changed_code(between, after)
        if not self._unsafe:
            risks += new_risks(before, after)
        return _Step(plan, after, applied, breaches=errors + risks)

    def _fixable_errors(self, state: State, errors: list[Breach]) -> list[Finding]:
        uncovered = {id(breach.finding) for breach in errors}
        findings = [finding for finding in state.findings if id(finding) in uncovered]
        return fixable(state.snapshot, findings, self._unsafe)


def _as_applied(state: State, findings: list[Finding]) -> list[Applied]:
    return [Applied(state.identity(finding), finding) for finding in findings]


def _size(state: State) -> int:
    return _BASE_SIZE + len(state.snapshot.hooks) + len(state.all_findings)


def _suspects(state: State, made: list[Finding], breaches: list[Breach]) -> dict[Hashable, str]:
    """The fixes that touch what a breach is about, each with its reason.

    This only shortens the search.
    """
    reasons: dict[Hashable, str] = {}
    for breach in breaches:
        for subject in breach.subjects:
            reasons.setdefault(subject, breach.reason)
    suspects: dict[Hashable, str] = {}
    for finding in made:
        for subject in _touched_subjects(state, finding):
            if subject in reasons:
                suspects.setdefault(state.identity(finding), reasons[subject])
    return suspects


def _touched_subjects(state: State, finding: Finding) -> Iterator[Hashable]:
    """What a finding's fix touches, in the terms of `Breach.subjects`."""
    fix = fix_of(finding)
    yield fix.file
    if finding.problem.hook:
        yield state.origin(finding.problem.hook)
    for edit in fix.edits:
        if isinstance(edit, Rename):
            yield fix.file, (*edit.path[:-1], edit.key)
        else:
            yield fix.file, edit.path
