"""The doctor's report, as the wizard shows it."""

from claude_hooks.doctor.engine import diagnose
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.report import findings
from claude_hooks.report.bugs import say_bugs
from claude_hooks.report.terminal import Styled, say
from claude_hooks.settings.places import Places
from claude_hooks.settings.setup import Setup


def say_checkup(places: Places) -> bool:
    """Returns whether there is no error."""
    snapshot = Snapshot(Setup(places))
    report = findings.report_of(snapshot, diagnose(snapshot))
    say(Styled("claude-hooks doctor", "bold"))
    findings.say_report(report, "doctor", places.show)
    say_bugs(report.bugs)
    return not report.bugs and all(row.severity != "error" for row in report.rows)
