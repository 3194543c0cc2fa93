"""Carrying out a plan: all of it, or nothing."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from claude_hooks.changes import staging
from claude_hooks.changes.plan import Change, Plan
from claude_hooks.errors import CommandError
from claude_hooks.files import DISK, Content
from claude_hooks_runtime.loader import RUNTIME_FILE

_THREADS = 6


def commit(plan: Plan) -> None:
    changes = plan.changes
    folders: list[Path] = []
    done: list[Change] = []
    parents = {change.target.parent for change in changes}
    try:
        # A full disk or a failed proof shows here, before the first file is replaced.
        for folder in missing_folders(changes):
            with _naming(folder):
                folder.mkdir(exist_ok=True)
            folders.append(folder)
        for parent in {change.target.parent for change in changes if change.after}:
            with _naming(parent):
                staging.prepare(parent)
        _all_at_once([*plan.proofs, *(partial(_stage_change, change) for change in changes)])
        for change in changes:
            _check_unchanged(change)
        for change in changes:
            with _naming(change.path):
                _check_unchanged(change)
                _swap(change.target, change.after)
            done.append(change)
    except BaseException:
        staging.clear(parents)  # On a full disk, this makes room for the old content.
        _roll_back(done)
        staging.clear(parents)
        _remove_empty(folders)
        raise
    staging.clear(parents | plan.unfinished_folders)
    _remove_empty(plan.spare_folders)


def _all_at_once(jobs: list[Callable[[], None]]) -> None:
    """Each mostly waits, for the disk or for a process. A thread pool takes longer to import than it would save."""
    failures: list[Exception] = []

    def work(share: list[Callable[[], None]]) -> None:
        try:
            for job in share:
                job()
        except Exception as failure:
            failures.append(failure)

    threads = [
        threading.Thread(target=work, args=(jobs[start::_THREADS],)) for start in range(min(len(jobs), _THREADS))
    ]
    for thread in threads:
        thread.start()
    try:
        for thread in threads:
            thread.join()
    finally:
        # After Ctrl-C, nothing may still be writing while the staged files are cleared away.
        for thread in threads:
            thread.join()
    if failures:
        raise failures[0]


def _stage_change(change: Change) -> None:
    with _naming(change.path):
        if change.after:
            staging.stage(change.target, change.after)


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CommandError(f"{path}: cannot be written: {error.strerror}. Nothing was changed") from None


def _check_unchanged(change: Change) -> None:
    if DISK.read(change.target) != change.before:
        raise CommandError(f"{change.path}: something else changed the file meanwhile. Nothing was written; try again")


def missing_folders(changes: list[Change]) -> list[Path]:
    """Those that the new files need, each after its parent."""
    parents = {change.target.parent for change in changes if change.after}
    return sorted({path for parent in parents for path in (parent, *parent.parents) if not os.path.lexists(path)})


def _swap(target: Path, content: Content | None) -> None:
    if content:
        staging.put_in_place(target, content)
    else:
        target.unlink()
    cache = target.parent / "__pycache__"
    if (target.suffix == ".py" or target.name == RUNTIME_FILE) and not cache.is_symlink():
        # Python would take the old bytecode for a file of the same size that is replaced within the second.
        with contextlib.suppress(OSError):
            for name in os.listdir(cache):
                is_its_own = target.name == RUNTIME_FILE or name.startswith(f"{target.stem}.")
                if is_its_own and name.endswith(".pyc"):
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
