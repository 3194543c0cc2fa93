"""At the end of a turn, tell Claude of the type errors that its changes caused, in any file."""

from __future__ import annotations

from claude_hooks_runtime.checks.blame import Blame
from claude_hooks_runtime.checks.reporting import answer_on_stop
from claude_hooks_runtime.checks.scope import Scope
from claude_hooks_runtime.checks.tools import jobs_for
from claude_hooks_runtime.checks.turns import turn
from claude_hooks_runtime.checks.type_checkers import TYPE_CHECKERS
from claude_hooks_runtime.hook import Answer, Call, Notice


def respond(call: Call) -> Answer | None:
    with turn(call, "typecheck"):
        scope = Scope(call)
    chosen = call.values("checkers")
    checkers = [checker for checker in TYPE_CHECKERS if not chosen or checker.family in chosen]
    jobs = jobs_for(scope.changes, checkers, scope.notices)
    if not jobs:
        return scope.quiet()
    findings = []
    for job in jobs:
        try:
            findings += Blame(scope, job).new_findings(job.tool.check(job))
        except Notice as notice:
            scope.notices.append(str(notice))
    headline = "The type checker found errors. Deal with them before you finish."
    return answer_on_stop(scope, findings, headline)
