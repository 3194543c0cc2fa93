"""Editing a JSON file within a plan."""

from pathlib import Path

from claude_hooks.changes.plan import PRIVATE, SHARED, Plan
from claude_hooks.errors import CommandError
from claude_hooks.jsontext.document import Document
from claude_hooks.jsontext.edits import Edit, apply
from claude_hooks.settings.source import Source
from claude_hooks.settings.violations import Violation


def locate(source: Source, violation: Violation) -> str:
    """The violation with its file, line and column."""
    if violation.span == (0, 0):  # It concerns the whole file.
        return f"{source.path}: {violation.message}"
    line, column = source.position(violation)
    return f"{source.path}:{line}:{column}: {violation.message}"


def editable(source: Source) -> Document:
    """The document of a file that is valid JSON."""
    if source.outside_link:
        raise source.outside_link
    violations = [violation for violation in source.text_violations if violation.kind != "encoding"]
    if source.document and not violations:
        return source.document
    advice = "Fix it first"
    if all(violation.kind in ("comment", "trailing-comma") for violation in violations):
        advice = "`claude-hooks doctor` shows how to fix it"
    raise CommandError(f"{locate(source, violations[0])}. {advice}; nothing was changed")


def edited(source: Source, *edits: Edit) -> Source:
    document = editable(source)
    if not edits:
        return source
    try:
        text = apply(document, *edits).text
    except CommandError as error:
        raise CommandError(f"{source.path}: {error}") from None
    return Source(source.layer, source.path, source.saved._replace(text=text), source.name)


def save(plan: Plan, source: Source) -> None:
    write_in_layer(plan, source.layer, source.path, source.saved.encode())


def write_in_layer(plan: Plan, layer: str, path: Path, data: bytes) -> None:
    """Only a project's files are for others to read, and only the user's links are trusted."""
    mode = SHARED if layer == "project" else PRIVATE
    plan.write(path, data, new_mode=mode, anywhere=layer == "user")
