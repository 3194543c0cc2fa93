"""What a hook remembers from one run to the next.

Forgetting costs only repeated work, so it is never an error.
"""

from __future__ import annotations

import json
import os
import sys
import time
from contextlib import suppress
from typing import Any

from claude_hooks_runtime.hook import Answer, Call, script_name
from claude_hooks_runtime.storage import digest, open_private, prune, read_text, state_path

_KEPT_SECONDS = 14 * 24 * 3600
_LONGEST = 50_000_000


class Memory:
    """One text for each topic, which this script shares between its events in this project.

    A trial run recalls nothing and keeps nothing.
    """

    def __init__(self, call: Call, *topic: object) -> None:
        self._name = digest(call.project, sys.argv[0], topic)
        self._is_trial = call.is_trial

    def recall(self) -> str:
        if self._is_trial:
            return ""
        try:
            return read_text(state_path("memory", self._name), _LONGEST)
        except OSError:
            return ""

    def keep(self, text: str) -> None:
        if self._is_trial:
            return
        with suppress(OSError):
            path = state_path("memory", self._name)
            prune(os.path.dirname(path), time.time() - _KEPT_SECONDS)
            with open(path, "w", encoding="utf-8", errors="replace", opener=open_private) as file:
                file.write(text)

    def load(self) -> dict[str, Any]:
        """The text as a JSON object."""
        try:
            value = json.loads(self.recall())
        except ValueError:
            return {}
        return value if isinstance(value, dict) else {}

    def store(self, value: dict[str, Any]) -> None:
        self.keep(json.dumps(value))


def tell_user_once(call: Call, notices: list[str]) -> Answer:
    """Those of the notices that this session has not seen yet."""
    fresh = []
    for notice in notices:
        memory = Memory(call, call.session, notice)
        if not memory.recall():
            memory.keep("told")
            fresh.append(f"{script_name()}: {notice}")
    if not fresh:
        return {}
    return call.tell_user("\n".join(fresh))
