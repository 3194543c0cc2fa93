"""Whether a Stop is the end of Claude's work.

The client also stops while background tasks run, and any other Stop hook can send Claude back.
What those hooks decided shows only in the transcript, after all of them have ended.
"""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Iterator

from claude_hooks_runtime.hook import Call
from claude_hooks_runtime.timestamps import timestamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO

    Record = dict[str, Any]

_ENDED_STATES = ("completed", "failed", "killed", "stopped")
_TAIL_BYTES = 256_000
_POLL_SECONDS = 0.1
_PATIENCE_SECONDS = 3600
# The client does not wait for an `async` hook, so the turn can end just before the hook starts.
_ASYNC_START_SECONDS = 2


def has_background_work(call: Call) -> bool:
    """Whether a task still runs, or has a result on its way. Either starts another turn."""
    tasks = call.data.get("background_tasks")
    if isinstance(tasks, list):
        for task in tasks:
            if isinstance(task, dict) and task.get("status") not in _ENDED_STATES:
                return True
    return _has_queued_result(call.transcript)


def _has_queued_result(transcript: str) -> bool:
    if not os.path.isfile(transcript):
        return False
    with open(transcript, "rb") as file:
        file.seek(tail_start(transcript))
        # A result from before the last Stop has been taken, or was lost with an earlier session.
        lines = [line for line in file if _is_queue_or_stop(line)]
    if not lines:
        return False
    last = _parse(lines[-1])
    is_task_result = str(last.get("content")).startswith("<task-notification>")
    return last.get("operation") == "enqueue" and is_task_result


def _is_queue_or_stop(line: bytes) -> bool:
    return b'"queue-operation"' in line or b'"stop_hook_summary"' in line


def tail_start(transcript: str) -> int:
    """An offset from which the last records of the transcript can be read."""
    if not os.path.isfile(transcript):
        return 0
    return max(0, os.path.getsize(transcript) - _TAIL_BYTES)


def can_follow(call: Call) -> bool:
    """Whether there is a transcript, and a client that will add to it."""
    return os.path.isfile(call.transcript) and os.environ.get("CLAUDE_PID", "").isdecimal()


def wait_for_end(transcript: str, offset: int, stopped_at: float) -> bool:
    """Wait for the other Stop hooks. False if Claude goes on, in which case it will stop again."""
    since = timestamp(stopped_at)
    shortly_before = timestamp(stopped_at - _ASYNC_START_SECONDS)
    for record in _follow(transcript, offset):
        written = str(record.get("timestamp", ""))
        if record.get("subtype") == "turn_duration" and written >= shortly_before:
            return True
        if written <= since:
            continue
        if record.get("type") == "assistant":
            return False
        if record.get("subtype") == "stop_hook_summary" and _lets_claude_stop(record):
            return True
    return True


def _lets_claude_stop(summary: Record) -> bool:
    if summary.get("preventedContinuation"):
        return True
    # The errors include those of hooks that merely failed, which block nothing.
    errors = summary.get("hookErrors") or []
    failures = summary.get("failedHookErrorIndexes") or []
    return len(errors) == len(failures) and not summary.get("hookAdditionalContext")


def _follow(transcript: str, offset: int) -> Iterator[Record]:
    """The records from `offset` on, as they are written, until the client exits."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    with open(transcript, "rb") as file:
        file.seek(offset)
        while time.monotonic() < deadline and _client_runs():
            yield from _whole_records(file)
            time.sleep(_POLL_SECONDS)
        yield from _whole_records(file)


def _whole_records(file: BinaryIO) -> Iterator[Record]:
    while line := file.readline():
        if not line.endswith(b"\n"):  # The client is still writing it.
            file.seek(-len(line), os.SEEK_CUR)
            return
        yield _parse(line)


def _parse(line: bytes) -> Record:
    try:
        record = json.loads(line.decode("utf-8", "replace"))
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}


def _client_runs() -> bool:
    if sys.platform == "win32":  # There, signal 0 is Ctrl-C.
        return True
    try:
        os.kill(int(os.environ["CLAUDE_PID"]), 0)
    except (OSError, OverflowError):
        return False
    return True
