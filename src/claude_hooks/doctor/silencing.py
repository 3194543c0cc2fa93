"""Rules that the `[doctor]` table of a claude-hooks.toml switches off."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from claude_hooks.doctor.rule import Finding
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.errors import CommandError
from claude_hooks.settings.places import record_path
from claude_hooks.spec.schema import STRINGS, map_of, object_with

_DOCTOR_TABLE = object_with(ignore=STRINGS, hooks=map_of(STRINGS)) | {"additionalProperties": False}
_SCHEMA = object_with(doctor=_DOCTOR_TABLE)


class Silence(NamedTuple):
    file: Path
    everywhere: list[str]
    """Each entry is a rule's name, or `name:severity` for its findings of that severity."""
    by_hook: dict[str, list[str]]
    """By a hook's id, or by a piece of its command."""
    error: str = ""

    def covers(self, finding: Finding) -> bool:
        entries = {finding.rule.name, f"{finding.rule.name}:{finding.severity}"}
        if not entries.isdisjoint(self.everywhere):
            return True
        for key, listed in self.by_hook.items():
            if not entries.isdisjoint(listed) and _names_place(key, finding):
                return True
        return False


def _names_place(key: str, finding: Finding) -> bool:
    hook = finding.problem.hook
    if key in finding.problem.where.file.name:
        return True
    return hook is not None and (key == hook.id or key in hook.action)


def silences(snapshot: Snapshot) -> list[Silence]:
    return [_read(snapshot, path) for path in _paths(snapshot) if snapshot.files.status(path)]


def _paths(snapshot: Snapshot) -> Iterator[Path]:
    places = snapshot.places
    if snapshot.on_machine:
        yield from (record_path(scope, places.folder(scope)) for scope in places.scopes)
    else:
        # Not the local file, which CI does not have.
        yield from _shared_paths(places.git_root or places.project, places.project)


@lru_cache(1)
def _shared_paths(*roots: Path) -> list[Path]:
    return [record_path("project", root / ".claude") for root in dict.fromkeys(roots)]


def _read(snapshot: Snapshot, path: Path) -> Silence:
    from claude_hooks.install.retired_rules import migrated
    from claude_hooks.install.toml import read_toml, require

    try:
        table = read_toml(snapshot.files, path).get("doctor", {})
        if table:
            require({"doctor": table}, _SCHEMA, path)
    except CommandError as error:
        return Silence(path, everywhere=[], by_hook={}, error=str(error).removeprefix(f"{path}: "))
    table = migrated(table or {})
    return Silence(path, everywhere=table.get("ignore", []), by_hook=table.get("hooks", {}))
