"""Telling Claude and the user of findings."""

from __future__ import annotations

import os

from claude_hooks_runtime.checks.findings import Finding
from claude_hooks_runtime.checks.scope import Scope
from claude_hooks_runtime.hook import Answer
from claude_hooks_runtime.project import Project
from claude_hooks_runtime.wording import trim

_DOUBT = "These may not come from your changes. Fix those that do, and leave the others:"


def as_text(scope: Scope, findings: list[Finding]) -> str:
    lines = [str(finding) for finding in findings if not finding.is_doubtful]
    doubtful = [str(finding) for finding in findings if finding.is_doubtful]
    if doubtful:
        lines += [_DOUBT, *doubtful]
    return shortened(scope, "\n".join(lines))


def shortened(scope: Scope, report: str) -> str:
    """With paths relative to the project, and no longer than an answer may be."""
    return trim(report.replace(Project(scope.call).root + os.sep, ""))


def answer_on_stop(scope: Scope, findings: list[Finding], headline: str) -> Answer:
    """Send Claude back for a finding that it has not heard of; else tell the user what remains."""
    memory = scope.memory("told")
    told = memory.load()
    memory.store(dict.fromkeys(finding.key for finding in findings))
    # In a later turn, what Claude has left is in the baseline. So a sure finding then is one that
    # it has made anew.
    has_sure_finding = any(not finding.is_doubtful for finding in findings)
    is_made_anew = has_sure_finding and not scope.call.is_sent_back
    if is_made_anew or any(finding.key not in told for finding in findings):
        return scope.send_back(f"{headline}\n{as_text(scope, findings)}")
    if findings:
        scope.notices.append(f"problems remain:\n{as_text(scope, findings)}")
    return scope.quiet()
