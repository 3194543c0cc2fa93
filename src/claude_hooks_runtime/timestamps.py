"""Times as Claude Code's transcripts write them, which can be compared as text."""

from __future__ import annotations

import time


def timestamp(seconds: float) -> str:
    milliseconds = int(seconds % 1 * 1000)
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds)) + f".{milliseconds:03}Z"
