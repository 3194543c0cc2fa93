"""Copy the transcript, and drop the oldest copies. It says nothing: on PreCompact, output steers the summary."""

from __future__ import annotations

import os
import re
import time

from claude_hooks_runtime.hook import Call
from claude_hooks_runtime.storage import lock, open_private, records_folder

_COPY = r"\d{8}T\d{6}\.\d{6}Z-[\w-]*\.jsonl"


def respond(call: Call) -> None:
    if call.is_trial or not os.path.isfile(call.transcript):
        return
    folder = records_folder(call, "transcripts")
    with open(os.path.join(folder, ".lock"), "ab", opener=open_private) as turn:
        lock(turn.fileno())
        partial = os.path.join(folder, ".partial")
        with open(call.transcript, "rb") as original, open(partial, "wb", opener=open_private) as copy:
            while chunk := original.read(1 << 20):
                copy.write(chunk)
        now = time.time()
        stamp = time.strftime("%Y%m%dT%H%M%S", time.gmtime(now)) + f".{int(now % 1 * 1e6):06}Z"
        label = re.sub(r"[^\w-]", "_", f"{call.event}-{call.session}", flags=re.ASCII)[:80]
        os.replace(partial, os.path.join(folder, f"{stamp}-{label}.jsonl"))
        copies = sorted(name for name in os.listdir(folder) if re.fullmatch(_COPY, name))
        for name in copies[: -max(call.number("keep"), 0)]:
            os.unlink(os.path.join(folder, name))
