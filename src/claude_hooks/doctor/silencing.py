"""Rules that the `[doctor]` table of a claude-hooks.toml switches off."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from claude_hooks.doctor.finding import Finding
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.errors import Refusal
from claude_hooks.settings.places import record_path
from claude_hooks.spec.schema import STRINGS, map_of, object_with

_SCHEMA = object_with(doctor=object_with(ignore=STRINGS, hooks=map_of(STRINGS)) | {"additionalProperties": False})


class Silence(NamedTuple):
    file: Path
    everywhere: list[str]
    by_hook: dict[str, list[str]]
    """By a hook's id, or by a piece of its command."""
    error: str = ""

    def covers(self, finding: Finding) -> bool:
        name, hook = finding.rule.name, finding.problem.hook
        texts = [finding.problem.where.file.name, hook.action if hook else ""]
        keys = (key for key, names in self.by_hook.items() if name in names)
        return name in self.everywhere or any((hook and hook.id == key) or key in " ".join(texts) for key in keys)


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
    from claude_hooks.install.toml import read_toml, require

    try:
        table = read_toml(snapshot.files, path).get("doctor", {})
        if table:
            require({"doctor": table}, _SCHEMA, path)
    except Refusal as refusal:
        return Silence(path, [], {}, str(refusal).removeprefix(f"{path}: "))
    return Silence(path, *((table.get("ignore", []), table.get("hooks", {})) if table else ([], {})))
