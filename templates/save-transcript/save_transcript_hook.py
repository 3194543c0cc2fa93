"""Copy the transcript, and drop the oldest copies.

It prints nothing: on PreCompact, output steers the summary.
"""

from __future__ import annotations

import os
import re
import time

from claude_hooks_runtime.hook import Call
from claude_hooks_runtime.storage import lock, open_private, records_folder

_COPY_NAME = r"\d{8}T\d{6}\.\d{6}Z-[\w-]*\.jsonl"
_CHUNK_BYTES = 1 << 20


def respond(call: Call) -> None:
    if call.is_trial or not os.path.isfile(call.transcript):
        return
    folder = records_folder(call, "transcripts")
    with open(os.path.join(folder, ".lock"), "ab", opener=open_private) as lock_file:
        lock(lock_file.fileno())
        partial = os.path.join(folder, ".partial")
        _copy(call.transcript, partial)
        os.replace(partial, os.path.join(folder, _copy_name(call)))
        _drop_oldest(folder, call.number("keep"))


def _copy(source: str, destination: str) -> None:
    with open(source, "rb") as original, open(destination, "wb", opener=open_private) as copy:
        while chunk := original.read(_CHUNK_BYTES):
            copy.write(chunk)


def _copy_name(call: Call) -> str:
    """It starts with the time, so that the names sort by age."""
    now = time.time()
    stamp = time.strftime("%Y%m%dT%H%M%S", time.gmtime(now)) + f".{int(now % 1 * 1e6):06}Z"
    label = re.sub(r"[^\w-]", "_", f"{call.event}-{call.session}", flags=re.ASCII)[:80]
    return f"{stamp}-{label}.jsonl"


def _drop_oldest(folder: str, keep: int) -> None:
    if keep <= 0:  # no limit
        return
    copies = sorted(name for name in os.listdir(folder) if re.fullmatch(_COPY_NAME, name))
    for name in copies[:-keep]:
        os.unlink(os.path.join(folder, name))
