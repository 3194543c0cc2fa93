"""Editing a JSON file within a plan."""

from pathlib import Path

from claude_hooks.changes.plan import PRIVATE, Plan
from claude_hooks.errors import CommandError
from claude_hooks.jsontext.document import Document
from claude_hooks.jsontext.edits import Edit, apply
from claude_hooks.settings.source import Source
from claude_hooks.settings.violations import Violation


def locate(source: Source, violation: Violation) -> str:
    """The violation with its file, line and column."""
    where = "" if violation.span == (0, 0) else ":{}:{}".format(*source.position(violation))
    return f"{source.path}{where}: {violation.message}"


def editable(source: Source) -> Document:
    """The document of a file that is valid JSON."""
    if source.outside_link:
        raise source.outside_link
    violations = [violation for violation in source.text_violations if violation.kind != "encoding"]
    if violations or not source.document:
        can_fix = all(violation.kind in ("comment", "trailing-comma") for violation in violations)
        advice = "`claude-hooks doctor` shows how to fix it" if can_fix else "Fix it first"
        raise CommandError(f"{locate(source, violations[0])}. {advice}; nothing was changed")
    return source.document


def edited(source: Source, *edits: Edit) -> Source:
    document = editable(source)
    try:
        text = apply(document, *edits).text
    except CommandError as error:
        raise CommandError(f"{source.path}: {error}") from None
    return Source(source.layer, source.path, source.saved._replace(text=text), source.name) if edits else source


def save(plan: Plan, source: Source) -> None:
    write_in_layer(plan, source.layer, source.path, source.saved.encode())


def write_in_layer(plan: Plan, layer: str, path: Path, data: bytes) -> None:
    """Only a project's files are for others to read, and only the user's links are the user's own."""
    plan.write(path, data, new_mode=0o666 if layer == "project" else PRIVATE, anywhere=layer == "user")
