"""Keeping other runs from writing. No lock leaves a file behind."""

import contextlib
import os
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

from claude_hooks.errors import CommandError
from claude_hooks.settings.places import Places

QUIET_SECONDS = 0.5
PATIENCE_SECONDS = 120
_POLL_SECONDS = 0.02


@contextlib.contextmanager
def locked(places: Places, announce: Callable[[str], None]) -> Iterator[None]:
    """`announce` gets a sentence for the user if the wait is long enough to notice."""
    folders = (places.machine.home, places.machine.config_dir, places.local_root)
    real_folders = {os.path.normcase(os.path.realpath(folder)) for folder in folders if folder}
    with contextlib.ExitStack() as stack:
        for folder in sorted(real_folders):
            # Where a file system has no locks, a commit still notices another writer.
            with contextlib.suppress(OSError):
                _wait_for_lock(_open_lock(folder, stack), folder, announce)
        yield


def _open_lock(folder: str, stack: contextlib.ExitStack) -> Callable[[], bool]:
    """A function that tries once to take the folder's lock. Closing the stack releases it."""
    if sys.platform == "win32":
        from claude_hooks.changes.windows_mutex import FolderMutex

        return stack.enter_context(contextlib.closing(FolderMutex(folder))).try_lock
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    stack.callback(os.close, descriptor)
    return partial(_try_flock, descriptor)


def _try_flock(descriptor: int) -> bool:
    import fcntl

    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _wait_for_lock(
    try_lock: Callable[[], bool], folder: str, announce: Callable[[str], None]
) -> None:
    if _take_lock(try_lock, QUIET_SECONDS):
        return
    announce(
        f"Waiting for another claude-hooks, or another program, to release its lock on {folder}"
    )
    if not _take_lock(try_lock, PATIENCE_SECONDS):
        raise CommandError(
            f"{folder} is still locked after {PATIENCE_SECONDS} seconds. "
            "End the program that holds the lock, such as a suspended claude-hooks, "
            "and try again; nothing was changed"
        )


def _take_lock(try_lock: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not try_lock():
        if time.monotonic() > deadline:
            return False
        time.sleep(_POLL_SECONDS)
    return True
