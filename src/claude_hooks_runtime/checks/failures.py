"""Which tests failed, read from a runner's output."""

from __future__ import annotations

import re
from collections.abc import Iterator

from claude_hooks_runtime.storage import digest

# Each gives the name of a failed test, and the first line of the reason.
_FAILURES = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        # pytest
        r"^(?:FAILED|ERROR) (\S.*?)(?: - (.*))?$",
        # vitest, which lists tests with one reason together
        r"^ FAIL +(.+ (?:>|\[) .+)\n(?=(?: FAIL .*\n)*(.*))",
        # jest
        r"^ +● (?!Console)(.+)\n\s*(.*)",
        # go
        r"^ *--- FAIL: (\S+).*\n(?=(.*))",
        # go, where the code does not compile
        r"^(\S+\.go):\d+:\d+: (.*)",
        # cargo
        r"^---- (.+) stdout ----\n\s*.*\n(.*)",
        # node and TAP
        r"^ *not ok \d+ - (.+)\n(?=(?:(?! *(?:not )?ok ).*\n)*? +error: (?:\|-\s+)?(.*))",
        # node
        r"^✖ (.+) \([\d.]+ms\)\n +(\w*Error.*)",
        # mocha
        r"^  \d+\) (.+(?:\n {6,}.*)*?):\n\s*(.*)",
        # bun
        r"^\(fail\) (.+?)(?: \[[\d.]+m?s\])?$()",
    )
]
# Such as `KeyError: 'a'` and `AssertionError [ERR_ASSERTION]: 1 == 2`.
_ERROR_MESSAGE = r"\b\w*(?:Error|Exception)\b(?: \[\w+\])?: .*"
_ADDRESS_NUMBER_OR_TIME = r"0x[0-9a-f]+|\d+(?:\.\d+)?(?: ?m?s\b)?"


def failures_in(output: str) -> dict[str, str]:
    """The name of each failed test, by a key that is the same when it fails in the same way again.

    Output in an unknown form counts as one failure without a name.
    """
    failures = {digest(name, _steady(reason)): name for name, reason in _named_failures(output)}
    if failures:
        return failures
    return {digest(sorted(_steady(output).splitlines())): ""}


def errors_in(output: str) -> set[str]:
    """The error messages anywhere in the output."""
    return {_steady(error) for error in re.findall(_ERROR_MESSAGE, output)}


def _named_failures(output: str) -> Iterator[tuple[str, str]]:
    for pattern in _FAILURES:
        for name, reason in pattern.findall(output):
            yield " ".join(name.split()), reason


def _steady(text: str) -> str:
    """Without the times, line numbers and addresses that differ from run to run."""
    return re.sub(_ADDRESS_NUMBER_OR_TIME, "0", text)
