"""Findings as plain data, and as a compiler would print them."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from claude_hooks.doctor.engine import describe_failures
from claude_hooks.doctor.problem import Effect, Offer, Severity
from claude_hooks.doctor.rule import Finding
from claude_hooks.doctor.snapshot import Look, Snapshot
from claude_hooks.errors import EXPECTED_ERRORS, describe_bug
from claude_hooks.files import Files
from claude_hooks.report import secrets
from claude_hooks.report.excerpts import NO_EXCERPT, Excerpt, excerpt_at
from claude_hooks.report.terminal import Part, Styled, escape_newlines, printable, say, say_masked
from claude_hooks.settings.setup import Setup
from claude_hooks.wording import count

_COLOURS: dict[Severity, str] = {"error": "red", "warning": "yellow", "note": "cyan"}
"""The worst severity comes first."""
_FLAGS = {"safe": "--fix", "unsafe": "--unsafe-fixes"}


class Row(NamedTuple):
    """A finding without its file, so that thousands are cheap to keep and pass between processes.

    All fields but the excerpt are the public JSON format.
    """

    rule: str
    severity: Severity
    effect: Effect | None
    file: str
    line: int
    column: int
    end_line: int
    end_column: int
    message: str
    cost: str
    fix: str
    fixable: str | None
    held_back: str | None
    hook: str | None
    excerpt: Excerpt


class Report(NamedTuple):
    rows: list[Row]
    files: int
    silenced: int
    bugs: list[str]
    """Where claude-hooks itself failed, so that the report may lack findings."""


def report_of(
    snapshot: Snapshot,
    findings: list[Finding],
    excerpts: bool = True,
    look: Look | None = None,
    follow_links: bool = False,
) -> Report:
    """`look` is how the snapshot was taken, if that was not of this machine."""

    def look_at_machine(files: Files) -> Snapshot:
        return Snapshot(Setup(snapshot.places, files, snapshot.setup.flag))

    bugs = describe_failures(snapshot)
    offered: dict[int, Offer] = {}
    if any(finding.problem.fix for finding in findings):
        from claude_hooks.doctor.fixes.offers import offers

        try:
            offered = offers(snapshot, findings, look or look_at_machine, follow_links)
        except EXPECTED_ERRORS:
            raise
        except Exception as error:
            bugs.append(f"the fixes could not be worked out: {describe_bug(error)}")
    return Report(
        rows=[row_of(finding, offered.get(id(finding), Offer()), excerpts) for finding in findings],
        files=len({source.path for source in snapshot.sources}),
        silenced=len(snapshot.findings) - len(findings),
        bugs=list(map(secrets.mask_text, bugs)),
    )


def row_of(finding: Finding, offer: Offer, with_excerpt: bool = True) -> Row:
    problem = finding.problem
    where = problem.where
    line, column = where.lines.position(where.start)
    end_line, end_column = where.lines.position(max(where.start, where.end))
    return Row(
        rule=finding.rule.name,
        severity=finding.severity,
        effect=problem.effect,
        file=str(where.file),
        line=line,
        column=column,
        end_line=end_line,
        end_column=end_column,
        message=secrets.mask_text(problem.message),
        cost=secrets.mask_text(problem.cost),
        fix=secrets.mask_text(problem.remedy),
        fixable=offer.grade,
        held_back=secrets.mask_text(offer.held_back) if offer.held_back else None,
        hook=problem.hook.id if problem.hook else None,
        excerpt=excerpt_at(where) if with_excerpt else NO_EXCERPT,
    )


def say_report(report: Report, command: str, show: Callable[[Path], str]) -> None:
    for row in report.rows:
        say_finding(row, command, show)
    say(*_summary(report, command))


def say_finding(row: Row, command: str, show: Callable[[Path], str]) -> None:
    say_masked(*_finding(row, command, printable(show(Path(row.file)))))


def _finding(row: Row, command: str, file: str) -> Iterator[Part]:
    colour = _COLOURS[row.severity]
    margin = " " * len(str(row.line))
    yield Styled(f"{row.severity}[{row.rule}]", colour)
    yield Styled(f": {escape_newlines(row.message)}\n", "bold")
    yield f"{margin}--> {escape_newlines(file)}:{row.line}:{row.column}\n"
    text, start, end = row.excerpt
    if text.strip():
        yield f"{margin} |\n{row.line} | {text}\n{margin} | "
        yield Styled(" " * start + "^" * max(end - start, 1) + "\n", colour)
    remedy = escape_newlines(row.fix)
    if row.fixable:
        remedy += f" (claude-hooks {command} {_FLAGS[row.fixable]})"
    yield f"{margin} = {escape_newlines(row.cost)}\n{margin} = fix: {remedy}\n"
    if row.held_back:
        label = "not with --fix" if row.fixable else "held back"
        yield f"{margin} = {label}: {escape_newlines(row.held_back)}\n"


def _summary(report: Report, command: str) -> Iterator[Part]:
    yield _totals(report)
    fixes = Counter(row.fixable for row in report.rows)
    if offers := [f"{fixes[grade]} with {flag}" for grade, flag in _FLAGS.items() if fixes[grade]]:
        yield f" claude-hooks {command} can fix {' and '.join(offers)}."
    if report.silenced:
        yield f" {count(report.silenced, 'more finding')} switched off in claude-hooks.toml."


def _totals(report: Report) -> Styled:
    numbers = Counter(row.severity for row in report.rows)
    severities = [severity for severity in _COLOURS if numbers[severity]]
    totals = ", ".join(count(numbers[severity], severity) for severity in severities)
    files = count(report.files, "file")
    if report.bugs:
        return Styled(f"The check is incomplete. It found {totals or 'nothing'} in {files}.", "red")
    if not severities:
        return Styled(f"No problems in {files}.", "green")
    return Styled(f"{totals} in {files}.", _COLOURS[severities[0]])
