"""What `undo` takes back. It is private and outside the repository, because settings hold secrets."""

import base64
import contextlib
import json
import os
import time
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from claude_hooks.changes.commit import commit, missing_folders
from claude_hooks.changes.plan import PRIVATE, Change, Plan
from claude_hooks.errors import CommandError
from claude_hooks.files import Content
from claude_hooks.settings.places import Places

FORMAT = 1
KEPT_FOR_A_PROJECT = 50
KEPT_IN_ALL = 500


class Step(NamedTuple):
    entry: Path
    title: str
    changes: list[Change]
    new_folders: list[Path]
    branch: str | None
    """The branch that was checked out. Entries of release 0.1.0 have none."""


def commit_remembered(plan: Plan, title: str) -> None:
    """The entry is written first, so that a run that is killed half way can be undone as well."""
    entry = _remember(plan, title)
    try:
        commit(plan)
    except BaseException:
        if entry:
            forget(entry)
        raise
    if entry:
        _unfinished_mark(entry).unlink(missing_ok=True)
        everything = sorted(entry.parent.glob("*.json"))
        for old in {*_entries(plan.places)[:-KEPT_FOR_A_PROJECT], *everything[:-KEPT_IN_ALL]}:
            forget(old)


def forget(entry: Path) -> None:
    entry.unlink(missing_ok=True)
    _unfinished_mark(entry).unlink(missing_ok=True)


def _unfinished_mark(entry: Path) -> Path:
    """An empty file that stays beside the entry of a killed run."""
    return entry.with_suffix(".unfinished")


def _folder(places: Places) -> Path | None:
    return places.machine.state_dir / "history" if places.machine.state_dir else None


def _project_key(places: Places) -> str:
    import hashlib

    return hashlib.sha256(os.fsencode(places.project)).hexdigest()[:16]


def _entries(places: Places) -> list[Path]:
    folder = _folder(places)
    return sorted(folder.glob(f"*-{_project_key(places)}.json")) if folder else []


def _remember(plan: Plan, title: str) -> Path | None:
    folder = _folder(plan.places)
    if not folder:
        plan.warnings.append("this cannot be undone: without HOME there is no place for the history")
        return None
    changes = plan.changes
    new_folders = map(str, missing_folders(changes))
    files = [
        {"path": str(path), "target": str(target), "before": _pack(before), "after": _pack(after)}
        for path, target, before, after in changes
    ]
    stored = {"format": FORMAT, "title": title, "files": files, "new_folders": sorted(new_folders)}
    text = json.dumps(stored | {"branch": plan.places.branch})
    staged = folder / f"{os.getpid()}.new"
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        # The clock may be set back; the order must not be.
        latest = max((int(path.name[:20]) for path in folder.glob("[0-9]" * 20 + "-*.json")), default=0)
        entry = folder / f"{max(time.time_ns(), latest + 1):020}-{_project_key(plan.places)}.json"
        # Some keep their whole home directory in git.
        (folder / ".gitignore").write_text("*\n")
        staged.touch(PRIVATE)
        staged.write_text(text)
        _unfinished_mark(entry).touch(PRIVATE)
        return staged.replace(entry)
    except OSError as error:
        with contextlib.suppress(OSError):
            staged.unlink()
        plan.warnings.append(f"this cannot be undone: {folder} cannot be written ({error.strerror})")
        return None


def _pack(content: Content | None) -> dict[str, Any] | None:
    return (
        {"mode": content.mode, "data": base64.b64encode(zlib.compress(content.data, 1)).decode()} if content else None
    )


def _unpack(packed: dict[str, Any] | None) -> Content | None:
    return Content(zlib.decompress(base64.b64decode(packed["data"])), int(packed["mode"])) if packed else None


def plan_undo(plan: Plan, skip: bool = False) -> Step:
    """With `skip`, a change that cannot be taken back is passed over, and stays in the history."""
    entries = _entries(plan.places)
    if not entries:
        raise CommandError("there is nothing to undo in this project")
    for entry in reversed(entries):
        step = _read(entry)
        obstacle = _obstacle(plan, step)
        if not obstacle:
            for change in reversed(step.changes):
                plan.put(change.path, change.before, anywhere=True)
                plan.unfinished_folders.add(change.target.parent)
            plan.spare_folders += step.new_folders
            return step
        if not skip:
            advice = ". `claude-hooks undo --skip` goes on to the changes before it" if len(entries) > 1 else ""
            raise CommandError(f"{obstacle}. Nothing was changed{advice}")
        plan.notes.append(f"Skipped: {obstacle}")
    raise CommandError("none of the changes in this project's history can be taken back here")


def _read(entry: Path) -> Step:
    try:
        stored = json.loads(entry.read_bytes())
        if stored["format"] != FORMAT:
            raise CommandError(f"{entry}: written by a newer claude-hooks; upgrade to undo this change")
        changes = [
            Change(Path(file["path"]), Path(file["target"]), _unpack(file["before"]), _unpack(file["after"]))
            for file in stored["files"]
        ]
        new_folders = [Path(folder) for folder in stored["new_folders"]]
        return Step(entry, str(stored["title"]), changes, new_folders, stored.get("branch"))
    except (ValueError, KeyError, TypeError, zlib.error):
        raise CommandError(
            f"{entry}: this entry of the history is damaged; delete it to reach the earlier ones"
        ) from None


def _obstacle(plan: Plan, step: Step) -> str | None:
    """Why the step cannot be taken back with the files as they are."""
    edited, absent = [], []
    for change in step.changes:
        if plan.target(change.path) != change.target or plan.read(change.path) not in (change.before, change.after):
            edited.append(change.path)
        elif plan.read(change.path) == change.before:
            absent.append(change.path)
    if (edited or absent) and step.branch and step.branch != plan.places.branch:
        return f"`{step.title}` was done on the branch {step.branch}, and its files differ here; undo it there"
    if edited:
        return f"{edited[-1]}: changed since `{step.title}`, so undoing that would lose the later change"
    if len(absent) == len(step.changes) and not _unfinished_mark(step.entry).exists():
        return f"what `{step.title}` did is not in the files; it may be on another branch, stashed or reverted"
    return None
