"""Carrying out the fixes of findings in a plan, and checking what comes of them."""

import gc
from collections.abc import Callable, Collection, Hashable, Iterator
from pathlib import Path
from typing import NamedTuple

from claude_hooks.changes.documents import edited
from claude_hooks.changes.plan import Plan
from claude_hooks.doctor import hooks
from claude_hooks.doctor.code_rules import can_block
from claude_hooks.doctor.engine import diagnose
from claude_hooks.doctor.finding import RULES, Finding, Fix
from claude_hooks.doctor.fixable import fixable
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.errors import Refusal
from claude_hooks.files import Files, decode
from claude_hooks.jsontext.document import JsonPath, lookup
from claude_hooks.jsontext.edits import Insert, Splice, splice
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Hook, Source

_MOST_ROUNDS = 12
"""One fix uncovers the next: a comma, then a flat handler, then its quoting, then the script's mode."""
_MANY_FINDINGS = 500
_DEADLY = ("file-dropped", "hook-dropped", "never-fires", "hook-fails", "fails-open", "blocks-everything")
Look = Callable[[Files], Snapshot]
_Place = tuple[Path, int]
"""A hook's file and its number there, which fixes to its text do not change."""


class Mending(NamedTuple):
    applied: list[Finding]
    held: list[tuple[Finding, str]]
    """Each with the reason."""
    revived: list[Hook]
    allow_rules: list[str]
    """Those that count again, since their file loads."""


def mend(
    plan: Plan, unsafe: bool = False, only: Collection[Finding] | None = None, look: Look | None = None
) -> Mending:
    """Add fixes to the plan until none is left, or just those of the findings in `only`, safe or not."""
    examine = look or (lambda files: Snapshot(Setup(plan.places, files)))
    before = _State(examine(plan))
    chosen = None if only is None else {before.identity(finding) for finding in only}
    holds: list[_Hold] = []
    # Each attempt that wakes a blocker holds back more: the fixes about that hook, then about its file, then all.
    for reach in range(4):
        attempt = _Attempt(plan.copy(), examine, unsafe or chosen is not None, chosen, holds)
        after = attempt.run(before)
        woken = after.woken_blockers(before) if attempt.applied else []
        if not woken:
            break
        holds += [_Hold.of(after, hook, blocker, reach) for hook, blocker in woken]
    plan.adopt(attempt.plan)
    revived = after.revived(before)
    allowed = set(before.allow_rules())
    return Mending(
        attempt.applied, attempt.held, revived, [text for text in after.allow_rules() if text not in allowed]
    )


class _State:
    """A diagnosis, with its findings sorted by the hooks that they are about."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self.findings = snapshot, diagnose(snapshot)
        self._numbers = {
            (source.path, hook.path): number for source in snapshot.sources for number, hook in enumerate(source.hooks)
        }
        self._about: dict[Hashable, list[Finding]] = {}
        # Also those that are switched off, which block just the same.
        for finding in snapshot.findings:
            self._about.setdefault(self.subject(finding), []).append(finding)
            if (fix := finding.problem.fix) and fix.make_executable:
                # Told at one hook, but true for all that run the script.
                self._about.setdefault(fix.file, []).append(finding)

    def place(self, hook: Hook) -> _Place:
        return hook.source.path, self._numbers.get((hook.source.path, hook.path), -1)

    def subject(self, finding: Finding) -> Hashable:
        """The script, the hook or else the settings file that the finding is about."""
        hook, file = finding.problem.hook, finding.problem.where.file
        return self.place(hook) if hook and file == hook.source.path else file

    def identity(self, finding: Finding) -> Hashable:
        hook = finding.problem.hook
        return finding.rule.name, finding.problem.where.file, finding.problem.message, hook and self.place(hook)

    def about(self, hook: Hook) -> list[Finding]:
        subjects = (self.place(hook), *hooks.scripts(self.snapshot, hook))
        return [finding for subject in subjects for finding in self._about.get(subject, ())]

    def _failures(self, hook: Hook) -> set[str]:
        """The rules that say that the hook does not work, or not always."""
        deadly = (finding.rule for finding in self.about(hook) if finding.problem.effect in _DEADLY)
        return {rule.name for rule in deadly if rule.severity != "note"}

    def revived(self, before: "_State") -> list[Hook]:
        ran = {key: hook for hook in before.snapshot.derived(hooks.running) for key in (before.place(hook), hook.id)}

        def is_revived(hook: Hook) -> bool:
            old, left = ran.get(hook.id) or ran.get(self.place(hook)), self._failures(hook)
            is_better = not old or before._failures(old) - left
            return bool(is_better) and not any(RULES[name].severity == "error" for name in left)

        return list(filter(is_revived, self.snapshot.derived(hooks.running)))

    def blockers(self) -> Iterator[tuple[Hook, Finding]]:
        for hook in self.snapshot.derived(hooks.running):
            blocking = [finding for finding in self.about(hook) if finding.problem.effect == "blocks-everything"]
            # A finding in a script may be that of another hook, which shares it.
            own = [finding for finding in blocking if finding.problem.hook is hook or can_block(hook)]
            yield from ((hook, finding) for finding in own[:1])

    def woken_blockers(self, before: "_State") -> list[tuple[Hook, Finding]]:
        """Those that did not surely block before, unless nothing about them has changed."""
        known = {before.place(hook): hook for hook, _ in before.blockers()}

        def is_new(hook: Hook) -> bool:
            old = known.get(self.place(hook))
            return not old or bool(before._failures(old) - self._failures(hook))

        return [(hook, finding) for hook, finding in self.blockers() if is_new(hook)]

    def allow_rules(self) -> list[str]:
        lists = (lookup(source.settings, ("permissions", "allow"), ()) for source in self.snapshot.sources)
        return list(dict.fromkeys(text for rules in lists for text in rules))


class _Hold(NamedTuple):
    subjects: list[Hashable]
    reason: str

    @classmethod
    def of(cls, state: _State, hook: Hook, blocker: Finding, reach: int) -> "_Hold":
        file = hook.source.path
        subjects: list[Hashable] = [state.place(hook), ("dropped", file), *hooks.scripts(state.snapshot, hook)]
        subjects += [("group", file, hook.group_path), *[("in", file), "all"][:reach]]
        place = f"{state.snapshot.places.show(file)}:{hook.line}"
        cause = f"{blocker.problem.message} [{blocker.rule.name}]"
        return cls(subjects, f"it would wake the {hook.event} hook at {place}, which blocks everything: {cause}")


class _Attempt:
    def __init__(self, plan: Plan, look: Look, unsafe: bool, chosen: set[Hashable] | None, holds: list[_Hold]) -> None:
        self.plan, self._look, self._unsafe, self._chosen = plan, look, unsafe, chosen
        self._reasons = {subject: hold.reason for hold in reversed(holds) for subject in hold.subjects}
        self.applied: list[Finding] = []
        self.held: list[tuple[Finding, str]] = []

    def run(self, state: _State) -> _State:
        for _ in range(_MOST_ROUNDS):
            if not (done := self._round(state)):
                break
            self.applied += done
            del state
            if len(self.applied) > _MANY_FINDINGS:
                # The entry point turns the collector off, and the last round's snapshot is a cycle.
                gc.collect()
            state = _State(self._look(self.plan))
        return state

    def _round(self, state: _State) -> list[Finding]:
        self.held = []
        by_file: dict[Path, list[Finding]] = {}
        for finding in fixable(state.snapshot, state.findings, self._unsafe):
            if self._chosen is not None and state.identity(finding) not in self._chosen:
                continue
            if reason := self._why_held(state, finding):
                self.held.append((finding, reason))
            else:
                by_file.setdefault(_fix(finding).file, []).append(finding)
        return [finding for path, findings in by_file.items() for finding in self._try(state, path, findings)]

    def _why_held(self, state: _State, finding: Finding) -> str | None:
        problem, file = finding.problem, _fix(finding).file
        subjects = [state.subject(finding), file, ("in", file), "all"]
        subjects += [("dropped", file)] * (problem.effect == "file-dropped")
        if problem.hook and problem.effect in ("never-fires", "hook-dropped", None):
            subjects.append(("group", file, problem.hook.group_path))
        return next((self._reasons[subject] for subject in subjects if subject in self._reasons), None)

    def _try(self, state: _State, path: Path, findings: list[Finding]) -> list[Finding]:
        try:
            return _apply(self.plan, state.snapshot, path, findings)
        except Refusal as refusal:
            self.held += [(finding, str(refusal).removeprefix(f"{path}: ")) for finding in findings]
            return []


def _fix(finding: Finding) -> Fix:
    assert finding.problem.fix
    return finding.problem.fix


def _apply(plan: Plan, snapshot: Snapshot, path: Path, findings: list[Finding]) -> list[Finding]:
    """Make as many of a file's fixes as do not touch each other. The next round finds the others again."""
    source, content = snapshot.derived(_sources_by_path).get(path), plan.read(path)
    if not content:
        return []
    saved, anywhere = decode(content.data), _is_users_own(snapshot, findings[0])
    if done := _apart_in_text([finding for finding in findings if _fix(finding).splices]):
        text = splice(saved.text, [each for finding in done for each in _fix(finding).splices])
        plan.write(path, saved._replace(text=text).encode(), anywhere=anywhere)
    elif source and (done := _apart_in_value([finding for finding in findings if _fix(finding).edits])):
        if source.text_faults:
            raise Refusal("the file must be valid JSON first")
        text = edited(source, *(edit for finding in done for edit in _fix(finding).edits)).text
        plan.write(path, saved._replace(text=text).encode(), anywhere=anywhere)
    if modes := [finding for finding in findings if _fix(finding).make_executable]:
        plan.make_executable(path, anywhere=anywhere)
        done += [finding for finding in modes if not _fix(finding).splices]
    return done if plan.read(path) != content else []


def _sources_by_path(snapshot: Snapshot) -> dict[Path, Source]:
    return {source.path: source for source in snapshot.sources}


def _is_users_own(snapshot: Snapshot, finding: Finding) -> bool:
    """Whether the user's own settings chose this path, so that it may lead anywhere."""
    path, hook, places = _fix(finding).file, finding.problem.hook, snapshot.places
    if places.machine.config_dir and path.is_relative_to(places.machine.config_dir):
        source = snapshot.derived(_sources_by_path).get(path)
        return bool(source or (hook and hook.source.path.is_relative_to(places.machine.config_dir)))
    return bool(hook and hook.source.layer == "user" and not path.is_relative_to(places.git_root or places.project))


def _apart_in_text(findings: list[Finding]) -> list[Finding]:
    taken: list[Finding] = []
    reached = -1
    for finding in sorted(findings, key=lambda finding: min(_fix(finding).splices)):
        splices: tuple[Splice, ...] = _fix(finding).splices
        start, end = min(splices).start, max(each.end for each in splices)
        if start > reached or (start == reached and end > start):
            taken.append(finding)
            reached = end
    return taken


def _apart_in_value(findings: list[Finding]) -> list[Finding]:
    taken: list[Finding] = []
    touched: set[JsonPath] = set()
    above: set[JsonPath] = set()
    for finding in findings:
        edits = _fix(finding).edits
        paths = [edit.path for edit in edits if not isinstance(edit, Insert) or isinstance(edit.path[-1], str)]
        paths += [(*edit.path[:-1], key) for edit in edits if (key := getattr(edit, "key", None))]
        parents = {edit.path[:length] for edit in edits for length in range(len(edit.path))}
        if touched.isdisjoint({*paths, *parents}) and above.isdisjoint(paths):
            taken.append(finding)
            touched.update(paths)
            above |= parents
    return taken
