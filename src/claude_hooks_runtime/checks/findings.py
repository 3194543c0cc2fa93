"""What linters and type checkers find, and reading it from their reports."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from claude_hooks_runtime.checks.tools import Job, Tool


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
    """A linter or a type checker."""

    check: Callable[[Job[Any]], list[Finding]] = lambda job: []
    """Runs the tool on a job's files. Raises a Notice if the tool could not check at all."""
    reads_all_files: bool = False
    """A change in one file may cause a finding in another."""
    has_baseline: bool = True
    """Whether it is run again on a copy without Claude's work. For some that takes too long."""


def parse_findings(job: Job[Any], code: int, output: str, pattern: str) -> list[Finding]:
    """One finding for each match. Raises a Notice if the tool failed without any.

    The pattern has the groups `path`, `line` and `message`. It may have `column`, `rule` and, for
    a notebook, `cell`.
    """
    matches = re.finditer(pattern, output, re.MULTILINE)
    findings = [_finding(job.folder, match.groupdict("")) for match in matches]
    if code and not findings:
        raise job.failure(output)
    return list(dict.fromkeys(findings))


def _finding(folder: str, groups: dict[str, str]) -> Finding:
    cell = groups.get("cell")
    return Finding(
        path=os.path.normpath(os.path.join(folder, groups["path"])),
        line=0 if cell else int(groups["line"]),
        place=":".join(filter(None, (cell, groups["line"], groups.get("column")))),
        rule=groups.get("rule", ""),
        message=groups["message"],
    )
