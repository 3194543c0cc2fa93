"""Makes the checks take turns, although Claude Code starts them all at once.

Each reads the settings to learn which of the others this call starts. If there are any, they meet
in a file named after the call: each takes a lock, signs in, waits until the earlier ones have
signed in, and then for their locks.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import FileIO
from typing import NamedTuple

from claude_hooks_runtime.checks.handlers import Handler, started_by
from claude_hooks_runtime.hook import Call
from claude_hooks_runtime.memory import Memory
from claude_hooks_runtime.storage import digest, lock, open_private, prune, state_path

# The last two only read, so they need not wait for each other.
_RANKS = {"format": 0, "lint": 1, "typecheck": 2, "run-tests": 2}
# For an expected hook to start. It never does if it is broken, or the client has dropped its file.
_PATIENCE_SECONDS = 0.6
_POLL_SECONDS = 0.003
_MEETING_KEPT_SECONDS = 60


class _Attendee(NamedTuple):
    """A hook that has signed in. It holds the lock with its process id until it is done."""

    rank: int
    process: int


@contextmanager
def turn(call: Call, template: str) -> Iterator[list[Handler]]:
    """Wait until the checks before this one are done with the call, and keep later ones waiting.

    Gives the earlier handlers that really ran.
    """
    expected = [] if call.is_trial else started_by(call)
    rank = _RANKS[template]
    ran = []
    with ExitStack() as stack:
        if len(set(map(_rank, expected))) > 1:
            with suppress(OSError):  # with nowhere to meet, working out of turn beats not working
                path = state_path("turns", digest(call.data))
                meeting = stack.enter_context(FileIO(path, "a+", opener=open_private))
                _sign_in(meeting, path, rank, len(expected))
                earlier = [handler for handler in expected if _rank(handler) < rank]
                ran = _wait_for(call, meeting, earlier)
        yield ran


@contextmanager
def holding(call: Call, paths: list[str]) -> Iterator[None]:
    """Keep the hooks of other calls, such as a parallel subagent's, off these files."""
    with ExitStack() as stack:
        if paths and not call.is_trial:
            with suppress(OSError):
                lock_file = state_path("locks", "files")
                locks = stack.enter_context(FileIO(lock_file, "a", opener=open_private))
                # Files share 256 locks, since the system takes longer for each one that a process
                # holds.
                for slot in sorted({int(digest(path)[:2], 16) for path in paths}):
                    lock(locks.fileno(), slot)
        yield


def _rank(handler: Handler) -> int:
    return _RANKS[handler.template]


def _sign_in(meeting: FileIO, path: str, rank: int, expected: int) -> None:
    lock(meeting.fileno(), os.getpid())
    meeting.write(f"{rank} {os.getpid()}\n".encode())
    if len(_attendees(meeting)) >= expected:
        with suppress(OSError):
            os.unlink(path)  # All have it open, and the next Stop may look just like this one.
    prune(os.path.dirname(path), time.time() - _MEETING_KEPT_SECONDS)


def _wait_for(call: Call, meeting: FileIO, earlier: list[Handler]) -> list[Handler]:
    """Wait until the earlier handlers are done. Returns those that came."""
    # A hook that stayed away the last time is not waited for, until it is seen again.
    absence = Memory(call, "absent", sorted(str(handler) for handler in earlier))
    absent_before = int(absence.recall() or 0)
    present = _wait_for_arrival(meeting, set(map(_rank, earlier)), len(earlier) - absent_before)
    absent = len(earlier) - len(present)
    if absent != absent_before:
        absence.keep(str(max(absent, 0)))
    for attendee in present:
        lock(meeting.fileno(), attendee.process)
        lock(meeting.fileno(), attendee.process, release=True)
    present_ranks = {attendee.rank for attendee in present}
    return [handler for handler in earlier if _rank(handler) in present_ranks]


def _wait_for_arrival(meeting: FileIO, ranks: set[int], count: int) -> list[_Attendee]:
    """The attendees of these ranks, once there are `count` of them or the time is up."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        present = [attendee for attendee in _attendees(meeting) if attendee.rank in ranks]
        if len(present) >= count or time.monotonic() > deadline:
            return present
        time.sleep(_POLL_SECONDS)


def _attendees(meeting: FileIO) -> list[_Attendee]:
    meeting.seek(0)
    numbers = [int(word) for word in meeting.readall().split()]
    return [_Attendee(rank, process) for rank, process in zip(numbers[::2], numbers[1::2])]
