"""JavaScript regexes that cannot hang a command.

A match in this process cannot be interrupted, so a pattern that could backtrack for long runs in a
worker.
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
_MIN_SECONDS = 0.03
_MAX_STEPS = 20_000_000

_ESCAPE_OR_CLASS = r"\\.|\[(?:\\.|[^\]\\])*\]"
_BRACED_ESCAPE = r"\\u\{"
_REPEATED_BOUNDARY = r"\\[bB](?:[*+?]|\{\d+,?\d*\})"
_REPEATED_GROUP_OR_HUGE_COUNT = r"\)[*+{]|\{\d{4}"
_TOKEN = rf"{_ESCAPE_OR_CLASS}|\(\??|(?P<unbounded>{_REPEATED_GROUP_OR_HUGE_COUNT})|."

# The watchdog is a C thread: it ends the worker while a match holds the GIL, and also if we are
# gone.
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
        if not self.process:
            self.process = self._start()
        process = self.process
        assert process.stdin and process.stdout
        # Each slow pattern gets a share of what is left, so that later ones are still tried.
        seconds = max(self.seconds_left / 5, _MIN_SECONDS)
        print(json.dumps([pattern, text, seconds]), file=process.stdin, flush=True)
        answer = process.stdout.readline().strip()
        if not answer:
            process.communicate()
            self.process = None
        self.seconds_left -= time.monotonic() - started
        if not answer:
            return None
        return answer == "1"

    @staticmethod
    def _start() -> "Popen[str]":
        from subprocess import DEVNULL, PIPE, Popen

        # -P: the current folder is the user's project, and nothing may be imported from it.
        command = [sys.executable, "-P", "-c", _WORKER]
        return Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, text=True)


_worker = _Worker()


def _as_javascript(pattern: str) -> str:
    """A pattern that regress reads as JavaScript reads the given one.

    regress is more generous in two places: it reads `\\u{…}` without the flag, and repeats a word
    boundary.
    """

    def translate(token: re.Match[str]) -> str:
        if token["braced"]:
            return "u{"
        if token["boundary"]:
            return "^*"  # An error in regress too.
        return token[0]

    tokens = f"(?P<braced>{_BRACED_ESCAPE})|(?P<boundary>{_REPEATED_BOUNDARY})|{_ESCAPE_OR_CLASS}"
    return re.sub(tokens, translate, pattern)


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

    pattern = _as_javascript(pattern)
    text = text.encode(errors="replace").decode()
    if _could_be_slow(pattern, len(text)):
        return _worker.search(pattern, text)
    return regress.Regex(pattern).find(text) is not None


def _could_be_slow(pattern: str, length: int) -> bool:
    """Bound the paths that a backtracking match can try.

    Choices multiply along a branch, and add up across `|`.
    """
    # For each group that is open, the number of paths through each of its branches so far.
    groups = [[1]]
    for match in re.finditer(_TOKEN, pattern, re.DOTALL):
        if match["unbounded"]:
            return True
        token = match[0]
        if token.startswith("("):
            groups.append([1])
        elif token == ")" and len(groups) > 1:
            paths = sum(groups.pop())
            groups[-1][-1] *= paths
        elif token == "|":
            groups[-1].append(1)
        elif token == "?":
            groups[-1][-1] *= 2
        elif token in ("*", "+", "{"):
            groups[-1][-1] *= length + 1
    return sum(groups[0]) * (length + 1) > _MAX_STEPS
