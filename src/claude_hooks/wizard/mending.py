"""Running the doctor, and going through its fixes one at a time."""

from claude_hooks.changes.plan import Plan
from claude_hooks.doctor.engine import diagnose
from claude_hooks.doctor.fixable import fixable
from claude_hooks.doctor.fixing import mend
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.report import findings
from claude_hooks.report.mending import describe_mending
from claude_hooks.report.terminal import say
from claude_hooks.settings.setup import Setup
from claude_hooks.wizard import asking
from claude_hooks.wizard.checkup import say_checkup
from claude_hooks.wizard.proposal import Proposal


def ask_fixes(plan: Plan) -> Proposal | None:
    """One fix can uncover the next, so the doctor looks again after each."""
    declined: set[tuple[str, str, str]] = set()
    needs_guess = False
    while True:
        snapshot = Snapshot(Setup(plan.places, plan))
        offered = fixable(snapshot, diagnose(snapshot), unsafe=True)
        # A value can be changed only once its file is valid JSON, so fixes to the text come first.
        offered.sort(key=lambda each: bool(each.problem.fix and each.problem.fix.edits))
        keyed = (((each.rule.name, str(each.problem.where.file), each.problem.message), each) for each in offered)
        key, finding = next(((key, each) for key, each in keyed if key not in declined), (None, None))
        if not key or not finding or not finding.problem.fix:
            break
        findings.say_finding(findings.report_of(snapshot, [finding]).rows[0], "doctor", plan.places.show)
        is_safe, before = finding.problem.fix.safe, plan.changes
        if asking.confirm("Fix it?" if is_safe else "This fix is a guess. Apply it?", is_safe):
            for line in describe_mending(mend(plan, only=[finding]), plan.places, is_done=False):
                say(line)
        if plan.changes == before:
            declined.add(key)
        else:
            needs_guess |= not is_safe
    if not plan.changes:
        say_checkup(plan.places)
        return None
    is_whole = not declined or (not needs_guess and not fixable(snapshot, offered))
    return Proposal(plan, [["doctor", "--unsafe-fixes" if needs_guess else "--fix"]] if is_whole else [])
