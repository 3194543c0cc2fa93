"""The text that a file had before a write, kept for the checks at the end of the turn.

The transcript has it only for a small file that the main agent edits. For others it can be worked
out from the edits, but not once a formatter has been over them.
"""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress

from claude_hooks_runtime.hook import Call
from claude_hooks_runtime.paths import real
from claude_hooks_runtime.secret_files import SecretFiles
from claude_hooks_runtime.session.history import Write
from claude_hooks_runtime.storage import digest, open_private, prune, state_path

_KEPT_SECONDS = 24 * 3600
_LONGEST_IN_A_TRANSCRIPT = 10_000


def keep_original(call: Call, path: str, write: Write, text: str) -> None:
    is_in_transcript = write.call.original is not None and len(text) < _LONGEST_IN_A_TRANSCRIPT
    if is_in_transcript and not call.data.get("agent_id"):
        return
    if SecretFiles(real(call.project), [], []).covers(real(path)):
        return
    with suppress(OSError):
        kept = _place(call, path, write)
        prune(os.path.dirname(kept), time.time() - _KEPT_SECONDS)
        # Each check does this at once, with the same text.
        with open(f"{kept}.{os.getpid()}", "w", encoding="utf-8", opener=open_private) as file:
            json.dump(text, file)
        os.replace(file.name, kept)


def with_original(call: Call, path: str, write: Write) -> Write:
    """The write, with the text that was kept for it if the transcript lacks that."""
    if write.kind not in ("edit", "append") or write.call.original is not None:
        return write
    try:
        with open(_place(call, path, write), encoding="utf-8") as file:
            original = json.load(file)
    except (OSError, ValueError):
        return write
    result = write.call.result | {"originalFile": original}
    return write._replace(call=write.call._replace(result=result))


def _place(call: Call, path: str, write: Write) -> str:
    return state_path("originals", digest(call.session, write.call.id, path))
