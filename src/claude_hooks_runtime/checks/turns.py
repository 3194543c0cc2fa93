"""Makes the checks take turns, although Claude Code starts them all at once.

Each reads the settings to learn which of the others this call starts. If there are any, they meet in a file named
after the call: each takes a lock, signs in, waits until the earlier ones have signed in, and then for their locks.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import FileIO

from claude_hooks_runtime.checks.handlers import Handler, started_by
from claude_hooks_runtime.hook import Call
from claude_hooks_runtime.memory import Memory
from claude_hooks_runtime.storage import digest, lock, open_private, prune, state_path

# The last two only read, so they need not wait for each other.
_RANKS = {"format": 0, "lint": 1, "typecheck": 2, "run-tests": 2}
# Seconds for an expected hook to start. It never does if it is broken, or if the client has dropped its file.
_PATIENCE = 0.6


@contextmanager
def turn(call: Call, template: str) -> Iterator[list[Handler]]:
    """Wait until the checks before this one are done with the call, and keep those after it waiting.

    Gives the earlier handlers that really ran.
    """
    expected = [] if call.is_trial else started_by(call)
    ran = []
    with ExitStack() as stack:
        if len({_RANKS[handler.template] for handler in expected}) > 1:
            with suppress(OSError):  # with nowhere to meet, working out of turn beats not working
                path = state_path("turns", digest(call.data))
                meeting = stack.enter_context(FileIO(path, "a+", opener=open_private))
                _sign_in(meeting, path, _RANKS[template], len(expected))
                earlier = [handler for handler in expected if _RANKS[handler.template] < _RANKS[template]]
                ran = _wait_for(call, meeting, earlier)
        yield ran


@contextmanager
def holding(call: Call, paths: list[str]) -> Iterator[None]:
    """Keep the hooks of other calls, such as a parallel subagent's, off these files."""
    with ExitStack() as stack:
        if paths and not call.is_trial:
            with suppress(OSError):
                locks = stack.enter_context(FileIO(state_path("locks", "files"), "a", opener=open_private))
                # Files share a few hundred locks, since the system takes longer for each one that a process holds.
                for slot in sorted({int(digest(path)[:2], 16) for path in paths}):
                    lock(locks.fileno(), slot)
        yield


def _sign_in(meeting: FileIO, path: str, rank: int, expected: int) -> None:
    lock(meeting.fileno(), os.getpid())
    meeting.write(f"{rank} {os.getpid()}\n".encode())
    if len(_present(meeting)) >= expected:
        with suppress(OSError):
            os.unlink(path)  # All have it open, and the next Stop may look just like this one.
    prune(os.path.dirname(path), time.time() - 60)


def _wait_for(call: Call, meeting: FileIO, earlier: list[Handler]) -> list[Handler]:
    ranks = {_RANKS[handler.template] for handler in earlier}
    # A hook that stayed away the last time is not waited for, until it is seen again.
    absence = Memory(call, "absent", sorted(str(handler) for handler in earlier))
    absent = int(absence.recall() or 0)
    deadline = time.monotonic() + _PATIENCE
    while sum(rank in ranks for rank, _ in _present(meeting)) < len(earlier) - absent:
        if time.monotonic() > deadline:
            break
        time.sleep(0.003)
    present = [(rank, process) for rank, process in _present(meeting) if rank in ranks]
    if len(earlier) - len(present) != absent:
        absence.keep(str(max(len(earlier) - len(present), 0)))
    for _, process in present:
        lock(meeting.fileno(), process)
        lock(meeting.fileno(), process, release=True)
    return [handler for handler in earlier if _RANKS[handler.template] in dict(present)]


def _present(meeting: FileIO) -> list[tuple[int, int]]:
    meeting.seek(0)
    numbers = [int(word) for word in meeting.readall().split()]
    return list(zip(numbers[::2], numbers[1::2]))
