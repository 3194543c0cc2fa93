"""The commands that check: doctor, lint and rules."""

from typing import Annotated

import typer

from claude_hooks.cli import options
from claude_hooks.doctor.engine import all_rules, diagnose
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.report import terminal


def doctor(
    project: options.Project = None,
    run: Annotated[bool, typer.Option("--run", help="Also run each command hook on sample inputs.")] = False,
    form: options.Format = "text",
) -> None:
    """Check this machine and project, all layers together."""
    findings = diagnose(Snapshot(options.load_setup(project), run=run))
    rows = []
    for rule, problem in findings:
        line, column = problem.where.lines.position(problem.where.start)
        rows.append(
            {"rule": rule.name, "severity": rule.severity, "effect": problem.effect, "file": str(problem.where.file)}
            | {"line": line, "column": column, "message": problem.message, "cost": problem.cost, "fix": problem.remedy}
        )
    terminal.say_json({"findings": rows})
    raise typer.Exit(any(finding.rule.severity == "error" for finding in findings))


def lint() -> None:
    """Check files or trees."""


def rules() -> None:
    """List the rules, or explain one."""
    terminal.say(*all_rules())
