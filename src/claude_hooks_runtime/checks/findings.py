"""What linters and type checkers find, and which of it is Claude's doing."""

from __future__ import annotations

import itertools
import os
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from claude_hooks_runtime.checks.copies import empty_copy, folders_above
from claude_hooks_runtime.checks.scope import MOST_FILES_COMPARED, Scope
from claude_hooks_runtime.checks.tools import Job, Tool
from claude_hooks_runtime.hook import Answer, Notice
from claude_hooks_runtime.project import Project
from claude_hooks_runtime.storage import digest, read_text
from claude_hooks_runtime.wording import trim

_DOUBT = "These may not come from your changes. Fix those that do, and leave the others:"


class Finding(NamedTuple):
    path: str
    line: int
    """0 where the tool counts otherwise, as in a notebook."""
    place: str
    """The line and column, as they are shown."""
    rule: str
    message: str
    is_fixable: bool = False
    is_fatal: bool = False
    """The code does not parse or compile, so the tool may have missed other findings."""
    key: str = ""
    """Stays the same when lines are added above it."""
    is_doubtful: bool = False
    """It is not known whether it was there before."""

    def __str__(self) -> str:
        return " ".join(filter(None, (f"{self.path}:{self.place}:", self.rule, self.message)))


@dataclass(frozen=True, eq=False)
class Checker(Tool):
    check: Callable[[Job[Any]], list[Finding]] = lambda job: []
    """Raises a Notice if the tool could not check at all."""
    reads_all_files: bool = False
    """A change in one file may cause a finding in another."""
    has_baseline: bool = True
    """False where checking a copy would take too long."""


def parse_findings(job: Job[Any], code: int, output: str, pattern: str) -> list[Finding]:
    """The pattern has the groups `path`, `line` and `message`, and may have `column` and `rule`."""
    findings = []
    for match in re.finditer(pattern, output, re.MULTILINE):
        fields = match.groupdict()
        path = os.path.normpath(os.path.join(job.folder, fields["path"]))
        place = ":".join(filter(None, (fields.get("cell"), fields["line"], fields.get("column"))))
        line = 0 if fields.get("cell") else int(fields["line"])
        findings.append(Finding(path, line, place, fields.get("rule") or "", fields["message"]))
    if code and not findings:
        raise job.failure(output)
    return list(dict.fromkeys(findings))


class Blame:
    """Tells Claude's findings from those that were there before.

    One on a line that Claude wrote is Claude's. For the others the tool runs again, on a copy without Claude's work.
    """

    def __init__(self, scope: Scope, job: Job[Any]) -> None:
        self._job = job
        self._is_trial = scope.call.is_trial
        changes = scope.changes if job.tool.reads_all_files else job.changes
        self._changes = {change.path: change for change in changes if change.project.top == job.project.top}
        self._memory = scope.memory("old", job.tool.name, job.folder)
        self._baseline: list[Finding] | None = None
        self._has_tried = False

    def claudes(self, findings: list[Finding]) -> list[Finding]:
        findings = _with_keys(findings, self._is_on_own_line, lambda path: path)
        if self._is_trial:
            return findings
        known_as_old = self._still_old(findings)
        elsewhere = [found for found in findings if not self._is_on_own_line(found)]
        unclear = [found for found in elsewhere if found.key not in known_as_old and not self._is_in_new_file(found)]
        old, doubtful = self._sort_out(unclear) if unclear else (set(), set())
        known_as_old.update((found.key, found.path) for found in unclear if found.key in old)
        self._memory.store(known_as_old)
        return [
            found._replace(is_doubtful=found.key in doubtful or self._is_in_doubt(found))
            for found in findings
            if self._is_on_own_line(found) or found.key not in known_as_old
        ]

    def _still_old(self, findings: list[Finding]) -> dict[str, str]:
        """The file of each old finding, by its key. One that has been fixed is forgotten, as it may be made anew."""
        keys = {found.key for found in findings}
        return {
            key: path
            for key, path in self._memory.load().items()
            if key in keys or not (path in self._changes or self._job.tool.reads_all_files)
        }

    def _sort_out(self, findings: list[Finding]) -> tuple[set[str], set[str]]:
        """The keys of those that are old, and of those that may be."""
        keys = {found.key for found in findings}
        baseline = self._find_baseline()
        if baseline is not None and not any(found.is_fatal and found.key not in keys for found in baseline):
            return keys & {found.key for found in baseline}, set()
        # Without a baseline, only what breaks the code is worth Claude's look.
        doubtful = {found.key for found in findings if found.is_fatal or self._job.tool.reads_all_files}
        return keys - doubtful, doubtful

    def _is_on_own_line(self, finding: Finding) -> bool:
        change = self._changes.get(finding.path)
        return change is not None and finding.line in change.own_lines

    def _is_in_new_file(self, finding: Finding) -> bool:
        change = self._changes.get(finding.path)
        return change is not None and change.before is None

    def _is_in_doubt(self, finding: Finding) -> bool:
        change = self._changes.get(finding.path)
        if change is None:  # it comes from a change in another file
            return any(other.is_doubtful for other in itertools.islice(self._changes.values(), MOST_FILES_COMPARED))
        return change.is_doubtful and not self._is_on_own_line(finding)

    def _find_baseline(self) -> list[Finding] | None:
        if not self._has_tried and self._job.tool.has_baseline and len(self._changes) <= MOST_FILES_COMPARED:
            self._has_tried = True
            try:
                self._baseline = self._check_copy()
            except (Notice, OSError):
                self._baseline = None
        return self._baseline

    def _check_copy(self) -> list[Finding]:
        job = self._job
        texts = {path: change.before for path, change in self._changes.items()}
        with empty_copy(job.project) as copy:
            if job.tool.reads_all_files:
                copy.fill_whole(job.project.top)
            else:
                copy.fill_linked(folders_above(job.project, list(texts)))
            copy.write(texts)
            existing = [change for change in job.changes if texts[change.path] is not None]
            findings = job.tool.check(replace(job, copy=copy, changes=existing or job.changes))
            return _with_keys(findings, lambda _: False, copy.path)


def _with_keys(
    findings: list[Finding], is_own: Callable[[Finding], bool], where: Callable[[str], str]
) -> list[Finding]:
    """Equal findings are numbered. Those on Claude's lines come last, so that the others keep their numbers."""
    lines = {path: read_text(where(path)).split("\n") for path in {found.path for found in findings}}
    seen: Counter[object] = Counter()
    keys = {}
    for found in sorted(findings, key=is_own):
        code = "".join(lines[found.path][found.line - 1 : found.line]).strip()
        identity = found.path, found.rule, re.sub(r"\d+", "0", found.message), code
        seen[identity] += 1
        keys[found] = digest(identity, seen[identity])
    return [found._replace(key=keys[found]) for found in findings]


def as_text(scope: Scope, findings: list[Finding]) -> str:
    certain = [str(found) for found in findings if not found.is_doubtful]
    doubtful = [str(found) for found in findings if found.is_doubtful]
    lines = certain + ([_DOUBT, *doubtful] if doubtful else [])
    return trim("\n".join(lines).replace(Project(scope.call).root + os.sep, ""))


def answer_on_stop(scope: Scope, findings: list[Finding], headline: str) -> Answer:
    """Send Claude back if there is a finding that it has not heard of. Otherwise the user is told what remains."""
    memory = scope.memory("told")
    told = memory.load()
    memory.store(dict.fromkeys(found.key for found in findings))
    # In a later turn, what Claude has left is in the baseline. So a sure finding then is one that it has made anew.
    is_anew = not scope.call.is_sent_back and not all(found.is_doubtful for found in findings)
    if is_anew or any(found.key not in told for found in findings):
        return scope.send_back(f"{headline}\n{as_text(scope, findings)}")
    if findings:
        scope.notices.append(f"problems remain:\n{as_text(scope, findings)}")
    return scope.quiet()
