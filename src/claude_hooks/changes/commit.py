"""Carrying out a plan: all of it, or nothing."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from claude_hooks.changes import staging
from claude_hooks.changes.plan import Change, Plan
from claude_hooks.errors import CommandError
from claude_hooks.files import DISK, Content
from claude_hooks_runtime.loader import RUNTIME_FILE


def commit(plan: Plan) -> None:
    for prove in plan.proofs:
        prove()
    changes = plan.changes
    new_folders: list[Path] = []
    done: list[Change] = []
    parents = {change.target.parent for change in changes}
    try:
        for folder in missing_folders(changes):
            with _writing(folder):
                folder.mkdir(exist_ok=True)
            new_folders.append(folder)
        # A full disk shows here, before the first file is replaced.
        _stage(changes)
        for change in changes:
            _check_unchanged(change)
        for change in changes:
            with _writing(change.path):
                _check_unchanged(change)
                _swap(change.target, change.after)
            done.append(change)
    except BaseException:
        staging.clear(parents)  # On a full disk, this makes room for the old content.
        _roll_back(done)
        staging.clear(parents)
        _remove_empty(new_folders)
        raise
    staging.clear(parents | plan.unfinished_folders)
    _remove_empty(plan.spare_folders)


def _stage(changes: list[Change]) -> None:
    for parent in _folders_written_to(changes):
        with _writing(parent):
            staging.prepare(parent)
    for change in changes:
        if change.after:
            with _writing(change.path):
                staging.stage(change.target, change.after)


def _folders_written_to(changes: list[Change]) -> set[Path]:
    return {change.target.parent for change in changes if change.after}


@contextlib.contextmanager
def _writing(path: Path) -> Iterator[None]:
    """Turns an error of the system into a message that names the file."""
    try:
        yield
    except OSError as error:
        message = f"{path}: cannot be written: {error.strerror}. Nothing was changed"
        raise CommandError(message) from None


def _check_unchanged(change: Change) -> None:
    if DISK.read(change.target) != change.before:
        raise CommandError(
            f"{change.path}: something else changed the file meanwhile. "
            "Nothing was written; try again"
        )


def missing_folders(changes: list[Change]) -> list[Path]:
    """The folders that have to be made for the new files, each after its parent."""
    needed: set[Path] = set()
    for folder in _folders_written_to(changes):
        needed.update([folder, *folder.parents])
    return sorted(folder for folder in needed if not os.path.lexists(folder))


def _swap(target: Path, content: Content | None) -> None:
    if content:
        staging.put_in_place(target, content)
    else:
        target.unlink()
    if target.suffix == ".py" or target.name == RUNTIME_FILE:
        _delete_bytecode(target)


def _delete_bytecode(source: Path) -> None:
    """Python would use the old bytecode if a file keeps its size and changes within a second."""
    cache = source.parent / "__pycache__"
    if cache.is_symlink():
        return
    with contextlib.suppress(OSError):
        for name in os.listdir(cache):
            is_from_source = source.name == RUNTIME_FILE or name.startswith(f"{source.stem}.")
            if is_from_source and name.endswith(".pyc"):
                (cache / name).unlink()
        cache.rmdir()


def _roll_back(done: list[Change]) -> None:
    # If one step fails, the earlier ones stay: they are what it depends on.
    with contextlib.suppress(OSError):
        for change in reversed(done):
            if change.before:
                staging.prepare(change.target.parent)
                staging.stage(change.target, change.before)
            _swap(change.target, change.before)


def _remove_empty(folders: list[Path]) -> None:
    for folder in sorted(set(folders), reverse=True):
        with contextlib.suppress(OSError):
            folder.rmdir()
