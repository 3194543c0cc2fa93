"""Editing a JSON file within a plan."""

from pathlib import Path

from claude_hooks.changes.plan import PRIVATE, Plan
from claude_hooks.errors import Refusal
from claude_hooks.jsontext.document import Document
from claude_hooks.jsontext.edits import Edit, apply
from claude_hooks.settings.faults import Fault
from claude_hooks.settings.source import Source


def locate(source: Source, fault: Fault) -> str:
    """The fault with its file, line and column."""
    where = "" if fault.span == (0, 0) else ":{}:{}".format(*source.position(fault))
    return f"{source.path}{where}: {fault.message}"


def editable(source: Source) -> Document:
    """The document of a file that is valid JSON."""
    if source.outside_link:
        raise source.outside_link
    faults = [fault for fault in source.text_faults if fault.kind != "encoding"]
    if faults or not source.document:
        can_mend = all(fault.kind in ("comment", "trailing-comma") for fault in faults)
        advice = "`claude-hooks doctor` shows how to mend it" if can_mend else "Mend it first"
        raise Refusal(f"{locate(source, faults[0])}. {advice}; nothing was changed")
    return source.document


def edited(source: Source, *edits: Edit) -> Source:
    document = editable(source)
    try:
        text = apply(document, *edits).text
    except Refusal as refusal:
        raise Refusal(f"{source.path}: {refusal}") from None
    return Source(source.layer, source.path, source.saved._replace(text=text), source.name) if edits else source


def save(plan: Plan, source: Source) -> None:
    write_in_layer(plan, source.layer, source.path, source.saved.encode())


def write_in_layer(plan: Plan, layer: str, path: Path, data: bytes) -> None:
    """Only a project's files are for others to read, and only the user's links are the user's own."""
    plan.write(path, data, new_mode=0o666 if layer == "project" else PRIVATE, anywhere=layer == "user")
