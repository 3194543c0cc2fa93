"""JavaScript regexes that cannot hang a command.

A match in this process cannot be interrupted, so a pattern that could backtrack for long runs in a worker.
"""

import functools
import json
import re
import sys
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from subprocess import Popen

BUDGET_SECONDS = 1.2
"""For all the slow patterns of one command together."""
_MAX_STEPS = 20_000_000

# The watchdog is a C thread: it ends the worker while a match holds the GIL, and also if we are gone.
_WORKER = """
import faulthandler, json, sys, regress
for line in sys.stdin:
    pattern, text, seconds = json.loads(line)
    faulthandler.dump_traceback_later(seconds, exit=True)
    found = regress.Regex(pattern).find(text) is not None
    faulthandler.cancel_dump_traceback_later()
    print(int(found), flush=True)
"""


class _Worker:
    def __init__(self) -> None:
        self.process: Popen[str] | None = None
        self.seconds_left = BUDGET_SECONDS

    def search(self, pattern: str, text: str) -> bool | None:
        if self.seconds_left <= 0:
            return None
        started = time.monotonic()
        process = self.process = self.process or self._start()
        assert process.stdin and process.stdout
        # Each slow pattern gets a share of what is left, so that later ones are still tried.
        print(json.dumps([pattern, text, max(self.seconds_left / 5, 0.03)]), file=process.stdin, flush=True)
        answer = process.stdout.readline().strip()
        if not answer:
            process.communicate()
            self.process = None
        self.seconds_left -= time.monotonic() - started
        return answer == "1" if answer else None

    @staticmethod
    def _start() -> "Popen[str]":
        from subprocess import DEVNULL, PIPE, Popen

        # -P: the current folder is the user's project, and nothing may be imported from it.
        return Popen([sys.executable, "-P", "-c", _WORKER], stdin=PIPE, stdout=PIPE, stderr=DEVNULL, text=True)


_worker = _Worker()


def _as_javascript(pattern: str) -> str:
    """regress is more generous in two places: it reads `\\u{…}` without the flag, and repeats a word boundary."""

    def fixed(found: re.Match[str]) -> str:
        return "u{" if found["braced"] else "^*" if found["boundary"] else found[0]

    return re.sub(
        r"(?P<braced>\\u\{)|(?P<boundary>\\[bB](?:[*+?]|\{\d+,?\d*\}))|\\.|\[(?:\\.|[^\]\\])*\]", fixed, pattern
    )


@functools.cache
def syntax_error(pattern: str) -> str | None:
    import regress

    try:
        regress.Regex(_as_javascript(pattern))
    except (regress.RegressError, UnicodeEncodeError) as error:
        return str(error).lower()
    return None


@functools.cache
def search(pattern: str, text: str) -> bool | None:
    """Whether a valid pattern is found in the text; None if finding out takes too long."""
    import regress

    pattern, text = _as_javascript(pattern), text.encode(errors="replace").decode()
    if _could_be_slow(pattern, len(text)):
        return _worker.search(pattern, text)
    return regress.Regex(pattern).find(text) is not None


def _could_be_slow(pattern: str, length: int) -> bool:
    """Bound the paths that a backtracking match can try: choices multiply along a branch and add up across `|`."""
    branches = [[1]]
    for token in re.findall(r"\\.|\[(?:\\.|[^\]\\])*\]|\(\??|\)[*+{]|\{\d{4}|.", pattern, re.DOTALL):
        if token[0] in "){" and len(token) > 1:
            return True
        if token[0] == "(":
            branches.append([1])
        elif token == ")" and len(branches) > 1:
            paths = sum(branches.pop())
            branches[-1][-1] *= paths
        elif token == "|":
            branches[-1].append(1)
        elif token in ("*", "+", "{", "?"):
            branches[-1][-1] *= 2 if token == "?" else length + 1
    return sum(branches[0]) * (length + 1) > _MAX_STEPS
