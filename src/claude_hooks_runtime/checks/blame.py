"""Telling the findings that Claude has caused from those that were there before."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from claude_hooks_runtime.checks.copies import Copy, empty_copy, folders_above
from claude_hooks_runtime.checks.findings import Finding
from claude_hooks_runtime.checks.scope import MOST_FILES_COMPARED, Scope
from claude_hooks_runtime.checks.tools import Job
from claude_hooks_runtime.hook import Notice
from claude_hooks_runtime.storage import digest, read_text


class Blame:
    """A finding on a line that Claude wrote is Claude's.

    For the others the tool runs again, on a copy without Claude's work. What it finds there is the
    baseline.
    """

    def __init__(self, scope: Scope, job: Job[Any]) -> None:
        self._job = job
        self._is_trial = scope.call.is_trial
        changes = scope.changes if job.tool.reads_all_files else job.changes
        top = job.project.top
        self._changes = {change.path: change for change in changes if change.project.top == top}
        self._memory = scope.memory("old", job.tool.name, job.folder)
        self._baseline: list[Finding] | None = None
        self._has_tried_baseline = False

    def new_findings(self, findings: list[Finding]) -> list[Finding]:
        """Those that Claude has caused or may have, with their keys."""
        findings = _with_keys(findings, is_own=self._is_on_own_line)
        if self._is_trial:
            return findings
        old = self._still_old(findings)
        unclear = [finding for finding in findings if self._is_unclear(finding, old)]
        old_keys, doubtful_keys = self._compare_with_baseline(unclear)
        old.update((finding.key, finding.path) for finding in unclear if finding.key in old_keys)
        self._memory.store(old)
        new = []
        for finding in findings:
            if self._is_on_own_line(finding) or finding.key not in old:
                is_doubtful = finding.key in doubtful_keys or self._is_in_doubt(finding)
                new.append(finding._replace(is_doubtful=is_doubtful))
        return new

    def _still_old(self, findings: list[Finding]) -> dict[str, str]:
        """The file of each finding that is remembered as old, by its key.

        One that has been fixed is forgotten, as it may be made anew.
        """
        keys = {finding.key for finding in findings}
        old = {}
        for key, path in self._memory.load().items():
            was_checked = path in self._changes or self._job.tool.reads_all_files
            if key in keys or not was_checked:
                old[key] = path
        return old

    def _is_unclear(self, finding: Finding, old: dict[str, str]) -> bool:
        """Whether only the baseline can tell who caused it."""
        if self._is_on_own_line(finding) or finding.key in old:
            return False
        return not self._is_in_new_file(finding)

    def _compare_with_baseline(self, findings: list[Finding]) -> tuple[set[str], set[str]]:
        """The keys of those that are old, and of those that may be."""
        if not findings:
            return set(), set()
        keys = {finding.key for finding in findings}
        baseline = self._find_baseline()
        if baseline is not None and _is_comparable(baseline, keys):
            return keys & {finding.key for finding in baseline}, set()
        if self._job.tool.reads_all_files:
            return set(), keys
        # Without a baseline, only what breaks the code is worth Claude's look.
        doubtful = {finding.key for finding in findings if finding.is_fatal}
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
            others = itertools.islice(self._changes.values(), MOST_FILES_COMPARED)
            return any(other.is_doubtful for other in others)
        return change.is_doubtful and not self._is_on_own_line(finding)

    def _find_baseline(self) -> list[Finding] | None:
        is_affordable = self._job.tool.has_baseline and len(self._changes) <= MOST_FILES_COMPARED
        if is_affordable and not self._has_tried_baseline:
            self._has_tried_baseline = True
            with suppress(Notice, OSError):
                self._baseline = self._check_copy()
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
            return _with_keys(findings, is_own=lambda _: False, copy=copy)


def _is_comparable(baseline: list[Finding], keys: set[str]) -> bool:
    """A fatal finding that only the baseline has may have kept the tool from finding others."""
    return all(finding.key in keys for finding in baseline if finding.is_fatal)


def _with_keys(
    findings: list[Finding], is_own: Callable[[Finding], bool], copy: Copy | None = None
) -> list[Finding]:
    """A key stands for the file, the rule, the message without its numbers, and the line's code.

    Equal findings are numbered. Those on Claude's lines come last, so that the others keep their
    numbers.
    """
    lines = {}
    for path in {finding.path for finding in findings}:
        lines[path] = read_text(copy.path(path) if copy else path).split("\n")
    seen: Counter[object] = Counter()
    keys = {}
    for finding in sorted(findings, key=is_own):
        code = "".join(lines[finding.path][finding.line - 1 : finding.line]).strip()
        identity = finding.path, finding.rule, re.sub(r"\d+", "0", finding.message), code
        seen[identity] += 1
        keys[finding] = digest(identity, seen[identity])
    return [finding._replace(key=keys[finding]) for finding in findings]
