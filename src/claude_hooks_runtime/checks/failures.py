"""Which tests failed, read from a runner's output."""

from __future__ import annotations

import re
from collections.abc import Iterator

from claude_hooks_runtime.storage import digest

# Each gives the name of a failed test, and the first line of the reason.
_FAILURES = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"^(?:FAILED|ERROR) (\S.*?)(?: - (.*))?$",  # pytest
        r"^ FAIL +(.+ (?:>|\[) .+)\n(?=(?: FAIL .*\n)*(.*))",  # vitest, which lists tests with one reason together
        r"^ +● (?!Console)(.+)\n\s*(.*)",  # jest
        r"^ *--- FAIL: (\S+).*\n(?=(.*))",  # go
        r"^(\S+\.go):\d+:\d+: (.*)",  # go, where the code does not compile
        r"^---- (.+) stdout ----\n\s*.*\n(.*)",  # cargo
        r"^ *not ok \d+ - (.+)\n(?=(?:(?! *(?:not )?ok ).*\n)*? +error: (?:\|-\s+)?(.*))",  # node and TAP
        r"^✖ (.+) \([\d.]+ms\)\n +(\w*Error.*)",  # node
        r"^  \d+\) (.+(?:\n {6,}.*)*?):\n\s*(.*)",  # mocha
        r"^\(fail\) (.+?)(?: \[[\d.]+m?s\])?$()",  # bun
    )
]


def failures_in(output: str) -> dict[str, str]:
    """The name of each failed test, by a key that is the same when it fails in the same way again.

    Output in an unknown form counts as one failure without a name.
    """
    failures = {digest(name, _steady(reason)): name for name, reason in _named_failures(output)}
    return failures or {digest(sorted(_steady(output).splitlines())): ""}


def errors_in(output: str) -> set[str]:
    """The error messages anywhere in the output."""
    return {_steady(error) for error in re.findall(r"\b\w*(?:Error|Exception)\b(?: \[\w+\])?: .*", output)}


def _named_failures(output: str) -> Iterator[tuple[str, str]]:
    for pattern in _FAILURES:
        for name, reason in pattern.findall(output):
            yield " ".join(name.split()), reason


def _steady(text: str) -> str:
    """Without the times, line numbers and addresses that differ from run to run."""
    return re.sub(r"0x[0-9a-f]+|\d+(?:\.\d+)?(?: ?m?s\b)?", "0", text)
