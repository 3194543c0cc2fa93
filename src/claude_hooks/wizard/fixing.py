"""Running the doctor, and going through its fixes one at a time."""

from collections.abc import Hashable

from claude_hooks.changes.plan import Plan
from claude_hooks.doctor.engine import diagnose
from claude_hooks.doctor.fixes.applying import fix_of
from claude_hooks.doctor.fixes.fixable import fixable
from claude_hooks.doctor.fixes.planning import FixResult, plan_fixes
from claude_hooks.doctor.problem import Offer
from claude_hooks.doctor.rule import Finding
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.report import findings
from claude_hooks.report.fixes import describe_fixes
from claude_hooks.report.terminal import say
from claude_hooks.settings.places import Places
from claude_hooks.settings.setup import Setup
from claude_hooks.wizard import asking
from claude_hooks.wizard.checkup import say_checkup
from claude_hooks.wizard.proposal import Proposal


def ask_fixes(plan: Plan) -> Proposal | None:
    """One fix can uncover the next, so the doctor looks again after each."""
    declined: set[Hashable] = set()
    held_back: set[Hashable] = set()
    needs_unsafe_fixes = False
    while finding := _next_finding(plan, settled=declined | held_back):
        attempt = plan.copy()
        fixed = plan_fixes(attempt, only=[finding])
        if not fixed.applied:
            held_back.add(_key(finding))
        elif _is_wanted(finding, fixed, plan.places):
            plan.adopt(attempt)
            needs_unsafe_fixes |= not fixed.is_safe
            # This fix may have cleared the way for them.
            held_back.clear()
        else:
            declined.add(_key(finding))
    if not plan.changes:
        say_checkup(plan.places)
        return None
    flag = "--unsafe-fixes" if needs_unsafe_fixes else "--fix"
    if plan_fixes(plan.copy(), unsafe=needs_unsafe_fixes).applied:
        # The command would fix more than the user chose.
        return Proposal(plan, commands=[])
    return Proposal(plan, commands=[["doctor", flag]])


def _next_finding(plan: Plan, settled: set[Hashable]) -> Finding | None:
    snapshot = Snapshot(Setup(plan.places, plan))
    offered = fixable(snapshot, diagnose(snapshot), unsafe=True)
    # A value can be changed only once its file is valid JSON, so fixes to the text come first.
    offered.sort(key=lambda finding: bool(fix_of(finding).edits))
    for finding in offered:
        if _key(finding) not in settled:
            return finding
    return None


def _key(finding: Finding) -> Hashable:
    """Names a finding across fixes. An allow rule and a deny rule may get the same message."""
    rule, problem = finding
    paths = tuple(edit.path for edit in fix_of(finding).edits)
    return rule.name, problem.where.file, problem.message, paths


def _is_wanted(finding: Finding, fixed: FixResult, places: Places) -> bool:
    """Show the fix and its consequences, and ask. The default is yes only for a safe fix."""
    offer = Offer("safe" if fixed.is_safe else "unsafe")
    findings.say_finding(findings.row_of(finding, offer), "doctor", places.show)
    for line in describe_fixes(fixed, places, is_done=False):
        say(line)
    if fixed.is_safe:
        return asking.confirm("Fix it?", default=True)
    if fixed.risks:
        return asking.confirm("This fix is unsafe. Apply it?", default=False)
    return asking.confirm("This fix is a guess. Apply it?", default=False)
