"""Findings as plain data, and as a compiler would print them."""

import shutil
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from claude_hooks.doctor.engine import describe_failures
from claude_hooks.doctor.problem import Effect, Location, Offer, Severity
from claude_hooks.doctor.rule import Finding
from claude_hooks.doctor.snapshot import Look, Snapshot
from claude_hooks.errors import EXPECTED_ERRORS, describe_bug
from claude_hooks.jsontext.document import Lines, lookup
from claude_hooks.report import secrets
from claude_hooks.report.terminal import Part, Styled, printable, say, say_masked, say_table
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import SETTINGS_LAYERS, Source
from claude_hooks.spec.keys import PERMISSION_LISTS
from claude_hooks.wording import count

_COLOURS: dict[Severity, str] = {"error": "red", "warning": "yellow", "note": "cyan"}
_FLAGS = {"safe": "--fix", "unsafe": "--unsafe-fixes"}
_WIDTH = 110


class Row(NamedTuple):
    """A finding that holds on to no file, so that thousands are cheap to keep and to pass between processes."""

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
    excerpt: tuple[str, int, int]
    """The line as it may be shown, and where its marks start and end."""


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
    bugs = describe_failures(snapshot)
    offered: dict[int, Offer] = {}
    if any(finding.problem.fix for finding in findings):
        from claude_hooks.doctor.fixes.planning import offers

        look = look or (lambda files: Snapshot(Setup(snapshot.places, files, snapshot.setup.flag)))
        try:
            offered = offers(snapshot, findings, look, follow_links)
        except EXPECTED_ERRORS:
            raise
        except Exception as error:
            bugs.append(f"the fixes could not be worked out: {describe_bug(error)}")
    rows = [row_of(finding, offered.get(id(finding), Offer()), excerpts) for finding in findings]
    files = len({source.path for source in snapshot.sources})
    return Report(rows, files, len(snapshot.findings) - len(findings), list(map(secrets.mask_text, bugs)))


def row_of(finding: Finding, offer: Offer, with_excerpt: bool = True) -> Row:
    problem = finding.problem
    where, hook = problem.where, problem.hook
    return Row(
        finding.rule.name,
        finding.severity,
        problem.effect,
        str(where.file),
        *where.lines.position(where.start),
        *where.lines.position(max(where.start, where.end)),
        secrets.mask_text(problem.message),
        secrets.mask_text(problem.cost),
        secrets.mask_text(problem.remedy),
        offer.grade,
        offer.held_back and secrets.mask_text(offer.held_back),
        hook.id if hook else None,
        _excerpt(where) if with_excerpt else ("", 0, 0),
    )


def _shown(text: str) -> str:
    return printable(text.replace("\t", " "))


@lru_cache(1)
def _line(lines: Lines, number: int) -> tuple[str, str, bool]:
    """Masked whole, since a piece of a credential is no longer recognised."""
    text = lines.line(number)
    shown = _shown(secrets.mask_line(lines, number))
    return text, shown, shown == text.replace("\t", " ")


def _excerpt(where: Location) -> tuple[str, int, int]:
    number, column = where.lines.position(where.start)
    text, shown, is_unchanged = _line(where.lines, number)
    start, end = column - 1, min(column - 1 + where.end - where.start, len(text))
    if not where.end or (not is_unchanged and len(text) > 4000):
        return "", 0, 0
    if not is_unchanged:
        start, end = min(len(_shown(text[:start])), len(shown)), len(shown) - len(_shown(text[end:]))
    # On a terminal, a line that wraps would part the marks from the text. The margin holds the number and the dots.
    width = max(50, min(_WIDTH, shutil.get_terminal_size().columns - 14)) if sys.stdout.isatty() else _WIDTH
    if len(shown) > width and (cut := min(start - 30, len(shown) - width)) > 3:
        shown, start, end = "..." + shown[cut : cut + width], start - cut + 3, end - cut + 3
    if len(shown) > width + 3:
        shown = shown[:width] + "..."
    return shown, _columns(shown[:start]), _columns(shown[: max(end, start)])


def _columns(text: str) -> int:
    if text.isascii():
        return len(text)
    import unicodedata

    return sum(0 if unicodedata.combining(each) else 1 + (unicodedata.east_asian_width(each) in "WF") for each in text)


def say_report(report: Report, command: str, show: Callable[[Path], str]) -> None:
    for row in report.rows:
        say_finding(row, command, show)
    say(*_summary(report, command))


def say_finding(row: Row, command: str, show: Callable[[Path], str]) -> None:
    say_masked(*_finding(row, command, printable(show(Path(row.file)))))


def _finding(row: Row, command: str, file: str) -> Iterator[Part]:
    (text, start, end), colour, margin = row.excerpt, _COLOURS[row.severity], " " * len(str(row.line))
    yield Styled(f"{row.severity}[{row.rule}]", colour)
    yield Styled(f": {_flat(row.message)}\n", "bold")
    yield f"{margin}--> {_flat(file)}:{row.line}:{row.column}\n"
    if text.strip():
        yield f"{margin} |\n{row.line} | {text}\n{margin} | "
        yield Styled(" " * start + "^" * max(end - start, 1) + "\n", colour)
    how = f" (claude-hooks {command} {_FLAGS[row.fixable]})" if row.fixable else ""
    yield f"{margin} = {_flat(row.cost)}\n{margin} = fix: {_flat(row.fix)}{how}\n"
    if row.held_back:
        label = "not with --fix" if row.fixable else "held back"
        yield f"{margin} = {label}: {_flat(row.held_back)}\n"


def _flat(text: str) -> str:
    return text.replace("\n", "\\n")


def _summary(report: Report, command: str) -> Iterator[Part]:
    severities = Counter(row.severity for row in report.rows)
    found = ", ".join(count(severities[name], name) for name in _COLOURS if severities[name])
    colour = next((_COLOURS[name] for name in _COLOURS if severities[name]), "green")
    if report.bugs:
        yield Styled(f"The check is incomplete. It found {found or 'nothing'} in {count(report.files, 'file')}.", "red")
    else:
        yield Styled(f"{found or 'No problems'} in {count(report.files, 'file')}.", colour)
    fixes = Counter(row.fixable for row in report.rows)
    if offers := [f"{fixes[kind]} with {flag}" for kind, flag in _FLAGS.items() if fixes[kind]]:
        yield f" claude-hooks {command} can fix {' and '.join(offers)}."
    if report.silenced:
        yield f" {count(report.silenced, 'more finding')} switched off in claude-hooks.toml."


def say_layers(snapshot: Snapshot) -> None:
    """The picture of what Claude Code would load."""
    from claude_hooks.doctor.analysis import client

    places, version = snapshot.places, snapshot.derived(client.version_on_disk)
    name = (
        f"Claude Code {version}"
        if version
        else "Claude Code" + " (not on PATH)" * (not snapshot.derived(client.program))
    )
    say(Styled(name, "bold"), f", started in {places.project}")
    others = [source for source in snapshot.sources if source.layer not in SETTINGS_LAYERS]
    sources = [*snapshot.setup.layers, *others]
    say_table([(source.layer, _flat(places.show(source.path)), _state(snapshot, source)) for source in sources], "  ")
    say()


def _state(snapshot: Snapshot, source: Source) -> Part:
    if not source.exists:
        return Styled("no file", "dim")
    lists = (lookup(source.value, ("permissions", name)) for name in PERMISSION_LISTS)
    rules = sum(len(each) for each in lists if isinstance(each, list))
    holds = count(len(source.hooks), "hook") + f", {count(rules, 'permission rule')}" * bool(rules)
    if source.dropped_by:
        return Styled(f"ignored: {holds} lost" if source.hooks or rules else "ignored", "red")
    off = sum(bool(why and why.kind != "duplicate") for why in map(snapshot.firing.why_off, source.hooks))
    return Styled(f"{holds}; {count(off, 'hook')} off", "yellow") if off else holds
