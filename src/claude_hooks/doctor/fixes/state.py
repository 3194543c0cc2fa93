"""A diagnosis at one point between fixes, whose hooks and findings can be traced to the next."""

from collections import deque
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property
from pathlib import Path

from claude_hooks.doctor.analysis import hooks
from claude_hooks.doctor.analysis.guards import can_block
from claude_hooks.doctor.engine import diagnose
from claude_hooks.doctor.problem import BREAKS_HOOK
from claude_hooks.doctor.rule import Finding
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import JsonPath
from claude_hooks.settings.source import Hook, Source

_Address = tuple[Path, JsonPath]
# A fix changes a hook's text or its place, so each of these is tried in turn on the hooks that are
# left. The last pairs them in their order.
_WAYS_TO_RECOGNISE: tuple[Callable[[Hook], Hashable], ...] = (
    lambda hook: hook.id,
    lambda hook: hook.path,
    lambda hook: hook.action,
    lambda hook: None,
)


def _address(hook: Hook) -> _Address:
    return hook.source.path, hook.path


class State:
    def __init__(self, snapshot: Snapshot, findings: list[Finding] | None = None) -> None:
        """`findings` are those of the snapshot, if it has been diagnosed already."""
        self.snapshot = snapshot
        self.findings = diagnose(snapshot) if findings is None else findings
        # These include the findings that are switched off, which do the same harm. Those from trial
        # runs are left out, because fixes are checked without running anything.
        self.all_findings = [
            finding for finding in snapshot.findings if not finding.problem.is_from_trial
        ]
        addresses = map(_address, self.whole.hooks)
        self._origins: dict[_Address, Hashable] = {address: address for address in addresses}

    @cached_property
    def whole(self) -> Snapshot:
        """The snapshot plus the files that `lint` was not asked about, which a fix can affect."""
        setup = self.snapshot.setup
        if self.snapshot.sources == setup.sources:
            return self.snapshot
        return Snapshot(setup, setup.sources, whole_project=self.snapshot.whole_project)

    def followed_by(self, snapshot: Snapshot) -> "State":
        """The state after some fixes, in which each hook keeps its origin."""
        following = State(snapshot)
        following._origins = {address: object() for address in following._origins}
        for old, new in _pairs(self.whole.hooks, following.whole.hooks):
            following._origins[_address(new)] = self.origin(old)
        return following

    def origin(self, hook: Hook) -> Hashable:
        """Names a hook in all the states that follow from one another."""
        return self._origins.get(_address(hook), _address(hook))

    def counterpart(self, hook: Hook, other: "State") -> Hook | None:
        """A hook of the other state, as it stands in this one."""
        return self._by_origin.get(other.origin(hook))

    @cached_property
    def _by_origin(self) -> dict[Hashable, Hook]:
        return {self.origin(hook): hook for hook in self.whole.hooks}

    def identity(self, finding: Finding) -> Hashable:
        """Names a finding in all the states that follow from one another."""
        problem = finding.problem
        place: Hashable = None
        if problem.hook:
            place = self.origin(problem.hook)
        elif problem.fix and problem.fix.edits:
            place = problem.fix.edits[-1].path
        return finding.rule.name, problem.where.file, problem.message, place

    @cached_property
    def _by_subject(self) -> dict[Hashable, list[Finding]]:
        """The findings by the hook, or else the file, that they are about."""
        findings: dict[Hashable, list[Finding]] = {}
        for finding in self.all_findings:
            problem = finding.problem
            if problem.hook and problem.where.file == problem.hook.source.path:
                findings.setdefault(_address(problem.hook), []).append(finding)
            else:
                findings.setdefault(problem.where.file, []).append(finding)
            if problem.fix and problem.fix.make_executable:
                # It is reported at one hook, but holds for all that run the script.
                findings.setdefault(problem.fix.file, []).append(finding)
        return findings

    def about(self, hook: Hook) -> list[Finding]:
        subjects = (_address(hook), *hooks.scripts(self.whole, hook))
        return [finding for subject in subjects for finding in self._by_subject.get(subject, ())]

    def failures(self, hook: Hook) -> set[str]:
        """The rules that say that the hook does not work, or not always."""
        return {finding.rule.name for finding in self._breaking(hook)}

    def _breaking(self, hook: Hook) -> list[Finding]:
        return [
            finding
            for finding in self.about(hook)
            if finding.problem.effect in BREAKS_HOOK and finding.severity != "note"
        ]

    def sources_changed_since(self, before: "State") -> Iterator[tuple[Source, Source]]:
        """Each as it was and as it is."""
        earlier = {source.path: source for source in before.whole.sources}
        for source in self.whole.sources:
            old = earlier.get(source.path)
            if old and old.text != source.text:
                yield old, source

    def revived_since(self, before: "State") -> Iterator[Hook]:
        """The hooks that work now, and did not before, or not always."""
        for hook in self.snapshot.derived(hooks.running):
            if any(finding.severity == "error" for finding in self._breaking(hook)):
                continue
            old = before.counterpart(hook, self)
            if old is None or not hooks.is_running(before.whole, old):
                yield hook
                continue
            fixed_failures = before.failures(old) - self.failures(hook)
            if fixed_failures:
                yield hook

    def blocker(self, hook: Hook) -> Finding | None:
        """The finding that says that this hook blocks every call."""
        for finding in self.about(hook):
            if finding.problem.effect != "blocks-everything":
                continue
            # A finding in a script may be that of another hook, which shares it.
            applies = finding.problem.hook is hook or can_block(hook)
            if applies and hooks.is_running(self.whole, hook):
                return finding
        return None


def _pairs(earlier: list[Hook], later: list[Hook]) -> Iterator[tuple[Hook, Hook]]:
    """Each hook that is there before and after some fixes, as it was and as it is."""
    for key in _WAYS_TO_RECOGNISE:
        waiting: dict[Hashable, deque[Hook]] = {}
        for hook in earlier:
            waiting.setdefault((hook.source.path, key(hook)), deque()).append(hook)
        unmatched = []
        for hook in later:
            if candidates := waiting.get((hook.source.path, key(hook))):
                yield candidates.popleft(), hook
            else:
                unmatched.append(hook)
        earlier = [hook for candidates in waiting.values() for hook in candidates]
        later = unmatched
