"""Findings for other programs: JSON, SARIF 2.1.0 and GitHub's workflow commands."""

import json
import sys
from pathlib import Path
from typing import Any

from claude_hooks import __version__
from claude_hooks.doctor.registry import RULES
from claude_hooks.doctor.rule import Rule
from claude_hooks.report.findings import Report, Row
from claude_hooks.report.terminal import say

_SARIF_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)

_GITHUB_LEVELS = {"error": "error", "warning": "warning", "note": "notice"}


def _print(value: Any) -> None:
    # Rows are masked when they are made. With `indent`, Python falls back on its slow encoder.
    sys.stdout.write(json.dumps(value, indent=2 if sys.stdout.isatty() else None) + "\n")


def say_json(report: Report) -> None:
    document = {
        "findings": [_as_json(row) for row in report.rows],
        "files": report.files,
        "switched_off": report.silenced,
        "internal_errors": report.bugs,
    }
    _print(document)


def _as_json(row: Row) -> dict[str, Any]:
    fields = row._asdict()
    del fields["excerpt"]
    return fields


def _relative(row: Row, root: Path) -> str | None:
    path = Path(row.file)
    if not path.is_relative_to(root):
        return None
    return path.relative_to(root).as_posix()


def _text(row: Row) -> str:
    return f"{row.message.removesuffix('.')}\n{row.cost}\nFix: {row.fix}"


def say_sarif(report: Report, root: Path) -> None:
    """Paths are given from `root`, which is where the repository is checked out."""
    names = dict.fromkeys(row.rule for row in report.rows)
    indexes = {name: index for index, name in enumerate(names)}
    descriptors = [_descriptor(RULES[name]) for name in names]
    driver = {"name": "claude-hooks", "version": __version__, "rules": descriptors}
    run = {
        "tool": {"driver": driver},
        "originalUriBaseIds": {"%SRCROOT%": {"uri": root.as_uri().removesuffix("/") + "/"}},
        "invocations": [{"executionSuccessful": not report.bugs}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(row, indexes[row.rule], root) for row in report.rows],
    }
    _print({"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]})


def _descriptor(rule: Rule) -> dict[str, Any]:
    explanation = " ".join(rule.paragraphs)
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": explanation},
        "help": {"text": f"{explanation} For examples: claude-hooks rules {rule.name}"},
        "defaultConfiguration": {"level": rule.severity},
    }


def _result(row: Row, index: int, root: Path) -> dict[str, Any]:
    from urllib.parse import quote

    relative = _relative(row, root)
    artifact = {"uri": Path(row.file).as_uri()}
    if relative:
        artifact = {"uri": quote(relative, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}
    region = {
        "startLine": row.line,
        "startColumn": row.column,
        "endLine": row.end_line,
        "endColumn": row.end_column,
    }
    return {
        "ruleId": row.rule,
        "ruleIndex": index,
        "level": row.severity,
        "message": {"text": _text(row)},
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region}}],
        "properties": {"effect": row.effect, "fixable": row.fixable, "held_back": row.held_back},
    }


def say_annotations(report: Report, root: Path) -> None:
    for row in report.rows:
        file = _escaped(_relative(row, root) or row.file).replace(":", "%3A").replace(",", "%2C")
        # GitHub takes columns only for a range within one line.
        if row.line == row.end_line:
            extent = f"col={row.column},endColumn={row.end_column}"
        else:
            extent = f"endLine={row.end_line}"
        level = _GITHUB_LEVELS[row.severity]
        properties = f"file={file},line={row.line},{extent},title={row.rule}"
        say(f"::{level} {properties}::{_escaped(_text(row))}")


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
