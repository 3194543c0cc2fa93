"""A counter on the terminal, for work that turns out to be long."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
_QUIET_SECONDS = 0.3


def counted(items: Iterable[T], total: int, verb: str) -> Iterator[T]:
    due, line = time.monotonic() + _QUIET_SECONDS if sys.stderr.isatty() else float("inf"), ""
    try:
        for done, item in enumerate(items, 1):
            yield item
            if time.monotonic() > due:
                due, line = time.monotonic() + 0.1, f"{verb} {done} of {total}"
                print(f"\r{line}", end="", file=sys.stderr, flush=True)
    finally:
        if line:
            print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)
