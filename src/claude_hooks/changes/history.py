"""What `undo` takes back. It is kept private and outside the repository: settings hold secrets."""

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
_TIME_DIGITS = 20
"""An entry's name starts with the time in nanoseconds, padded so that names sort by age."""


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
    if not places.machine.state_dir:
        return None
    return places.machine.state_dir / "history"


def _project_key(places: Places) -> str:
    import hashlib

    return hashlib.sha256(os.fsencode(places.project)).hexdigest()[:16]


def _entries(places: Places) -> list[Path]:
    """This project's entries, the oldest first."""
    folder = _folder(places)
    if not folder:
        return []
    return sorted(folder.glob(f"*-{_project_key(places)}.json"))


def _remember(plan: Plan, title: str) -> Path | None:
    folder = _folder(plan.places)
    if not folder:
        plan.warnings.append(
            "this cannot be undone: without HOME there is no place for the history"
        )
        return None
    text = _entry_text(plan, title)
    staged = folder / f"{os.getpid()}.new"
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        entry = _next_entry(folder, plan.places)
        # Some users keep their whole home directory in git.
        (folder / ".gitignore").write_text("*\n")
        staged.touch(PRIVATE)
        staged.write_text(text)
        _unfinished_mark(entry).touch(PRIVATE)
        return staged.replace(entry)
    except OSError as error:
        with contextlib.suppress(OSError):
            staged.unlink()
        cause = f"{folder} cannot be written ({error.strerror})"
        plan.warnings.append(f"this cannot be undone: {cause}")
        return None


def _next_entry(folder: Path, places: Places) -> Path:
    """A name that sorts after all others, even if the clock has been set back."""
    entries = folder.glob("[0-9]" * _TIME_DIGITS + "-*.json")
    latest = max((int(entry.name[:_TIME_DIGITS]) for entry in entries), default=0)
    stamp = max(time.time_ns(), latest + 1)
    return folder / f"{stamp:0{_TIME_DIGITS}}-{_project_key(places)}.json"


def _entry_text(plan: Plan, title: str) -> str:
    changes = plan.changes
    stored = {
        "format": FORMAT,
        "title": title,
        "files": [_pack_change(change) for change in changes],
        "new_folders": sorted(map(str, missing_folders(changes))),
        "branch": plan.places.branch,
    }
    return json.dumps(stored)


def _pack_change(change: Change) -> dict[str, Any]:
    return {
        "path": str(change.path),
        "target": str(change.target),
        "before": _pack(change.before),
        "after": _pack(change.after),
    }


def _unpack_change(packed: dict[str, Any]) -> Change:
    return Change(
        path=Path(packed["path"]),
        target=Path(packed["target"]),
        before=_unpack(packed["before"]),
        after=_unpack(packed["after"]),
    )


def _pack(content: Content | None) -> dict[str, Any] | None:
    if not content:
        return None
    compressed = zlib.compress(content.data, zlib.Z_BEST_SPEED)
    return {"mode": content.mode, "data": base64.b64encode(compressed).decode()}


def _unpack(packed: dict[str, Any] | None) -> Content | None:
    if not packed:
        return None
    return Content(zlib.decompress(base64.b64decode(packed["data"])), int(packed["mode"]))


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
            message = f"{obstacle}. Nothing was changed"
            if len(entries) > 1:
                message += ". `claude-hooks undo --skip` goes on to the changes before it"
            raise CommandError(message)
        plan.notes.append(f"Skipped: {obstacle}")
    raise CommandError("none of the changes in this project's history can be taken back here")


def _read(entry: Path) -> Step:
    try:
        stored = json.loads(entry.read_bytes())
        if stored["format"] != FORMAT:
            raise CommandError(
                f"{entry}: written by a newer claude-hooks; upgrade to undo this change"
            )
        changes = [_unpack_change(packed) for packed in stored["files"]]
        new_folders = [Path(folder) for folder in stored["new_folders"]]
        return Step(entry, str(stored["title"]), changes, new_folders, stored.get("branch"))
    except (ValueError, KeyError, TypeError, zlib.error):
        raise CommandError(
            f"{entry}: this entry of the history is damaged; delete it to reach the earlier ones"
        ) from None


def _obstacle(plan: Plan, step: Step) -> str | None:
    """Why the step cannot be taken back with the files as they are."""
    edited = []
    reverted = []
    for change in step.changes:
        if _is_edited_since(plan, change):
            edited.append(change.path)
        elif plan.read(change.path) == change.before:
            reverted.append(change.path)
    is_other_branch = step.branch and step.branch != plan.places.branch
    if is_other_branch and (edited or reverted):
        return (
            f"`{step.title}` was done on the branch {step.branch}, and its files differ here; "
            "undo it there"
        )
    if edited:
        return (
            f"{edited[-1]}: changed since `{step.title}`, "
            "so undoing that would lose the later change"
        )
    if len(reverted) == len(step.changes) and not _unfinished_mark(step.entry).exists():
        return (
            f"what `{step.title}` did is not in the files; "
            "it may be on another branch, stashed or reverted"
        )
    return None


def _is_edited_since(plan: Plan, change: Change) -> bool:
    if plan.target(change.path) != change.target:
        return True
    return plan.read(change.path) not in (change.before, change.after)
