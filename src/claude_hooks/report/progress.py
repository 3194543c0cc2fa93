"""A line of progress on the terminal, for work that turns out to be long."""

import contextlib
import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
_QUIET_SECONDS = 0.5
_SECONDS_BETWEEN_UPDATES = 0.1
_WIDTH = 40


def _show(text: str) -> None:
    print(f"\r{text:{_WIDTH}}\r", end="", file=sys.stderr, flush=True)


def counted(items: Iterable[T], total: int, verb: str) -> Iterator[T]:
    """Counts the items as they pass. It starts no thread, so the work may fork."""
    if not sys.stderr.isatty():
        yield from items
        return
    due = time.monotonic() + _QUIET_SECONDS
    is_shown = False
    try:
        for done, item in enumerate(items, 1):
            if time.monotonic() > due:
                due = time.monotonic() + _SECONDS_BETWEEN_UPDATES
                is_shown = True
                _show(f"{verb} {done} of {total}")
            yield item
    finally:
        if is_shown:
            _show("")


@contextlib.contextmanager
def waiting(verb: str) -> Iterator[None]:
    """Counts the seconds of work that has no steps to count."""
    if not sys.stderr.isatty():
        yield
        return
    import threading

    is_over = threading.Event()

    def tick() -> None:
        seconds = 0
        while not is_over.wait(1):
            seconds += 1
            _show(f"{verb}... {seconds} s")
        if seconds:
            _show("")

    thread = threading.Thread(target=tick, daemon=True)
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()
