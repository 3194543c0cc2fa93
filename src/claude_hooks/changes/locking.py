"""Keeping other runs from writing. The folders themselves are locked, which leaves no file behind."""

import contextlib
import os
import sys
import time
from collections.abc import Callable, Iterator

from claude_hooks.errors import Refusal
from claude_hooks.settings.places import Places

QUIET_SECONDS = 0.5
PATIENCE_SECONDS = 120
_POLL_SECONDS = 0.02


@contextlib.contextmanager
def locked(places: Places, announce: Callable[[str], None]) -> Iterator[None]:
    """`announce` gets a sentence for the user if the wait is long enough to notice."""
    folders = (places.machine.home, places.machine.config_dir, places.local_root)
    with contextlib.ExitStack() as stack:
        if sys.platform != "win32":
            for folder in sorted({os.path.realpath(folder) for folder in folders if folder}):
                # Where a file system has no locks, a commit still notices another writer.
                with contextlib.suppress(OSError):
                    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
                    stack.callback(os.close, descriptor)
                    _wait_for_lock(descriptor, folder, announce)
        yield


def _wait_for_lock(descriptor: int, folder: str, announce: Callable[[str], None]) -> None:
    if _take_lock(descriptor, QUIET_SECONDS):
        return
    announce(f"Waiting for another claude-hooks, or another program, to release its lock on {folder}")
    if not _take_lock(descriptor, PATIENCE_SECONDS):
        raise Refusal(
            f"{folder} is still locked after {PATIENCE_SECONDS} seconds. End the program that holds the lock, "
            "such as a suspended claude-hooks, and try again; nothing was changed"
        )


def _take_lock(descriptor: int, seconds: float) -> bool:
    import fcntl

    deadline = time.monotonic() + seconds
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        except BlockingIOError:
            if time.monotonic() > deadline:
                return False
            time.sleep(_POLL_SECONDS)
