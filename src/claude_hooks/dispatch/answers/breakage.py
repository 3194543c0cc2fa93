"""Telling a handler that broke from one that gave an answer.

The client cannot: to it, Python's exit 2 for a missing script is a refusal, and a crash is no
objection.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from claude_hooks.dispatch.answers.verdict import Run
from claude_hooks.dispatch.matching.firing import Match
from claude_hooks.settings.places import Places
from claude_hooks.settings.scripts import known_variables, script_paths
from claude_hooks.settings.source import Hook

_SHELL_ERROR = (
    r"(?i:syntax error|unexpected EOF|not found|no such file|cannot open|can't open"
    r"|permission denied|bad substitution|illegal option|invalid option|unbound variable"
    r"|parameter not set|bad interpreter|numeric argument required|illegal number)"
)
# A hook may pass on what a linter or a test run printed, so these count only as the first line of
# stderr.
_FIRST_LINE_ERRORS = (
    rf"(?:\S*/)?(?:ba|da|z|k)?sh:.*{_SHELL_ERROR}",
    r"(?:\S*/)?env: .*No such file",
    r"(?:.*/)?python[\d.]*: (?:can't open file|can't find '__main__'|No module named)",
    r"error: Failed to spawn",  # uv
    r"jq: (?:error|parse error|Unknown option)",
    r"(?:[ef]?grep|sed|[gm]?awk): (?!warning)",
    r"""Can't open perl script""",
)
# These name one of the handler's own scripts, so they count on any line.
_ERRORS_IN_SCRIPT = (
    rf"(?:.*/)?SCRIPT: (?:line )?\d+: .*{_SHELL_ERROR}",
    r'Traceback \(most recent call last\):\n  File "(?:.*/)?SCRIPT"',
    r'  File "(?:.*/)?SCRIPT", line \d+\n(?:.*\n){0,2}(?:Syntax|Indentation|Tab)Error',
    # From argparse, which exits 2.
    r"SCRIPT: error: (?:unrecognized arguments|the following arguments|argument )",
    r"Error: Cannot find module '.*SCRIPT'",
    r"(?:.*/)?SCRIPT:\d+\n.*\n *\^",  # Node's uncaught exception
    r" +at .*/SCRIPT:\d+:\d+",
)
_INLINE_CODE_NAMES = ("<string>", "<stdin>", "[eval]")
_MAX_STDERR_CHARACTERS = 20_000


class Breakage(NamedTuple):
    hook: Hook
    cause: str


def breakages(places: Places, matches: Sequence[Match], runs: Sequence[Run]) -> Iterator[Breakage]:
    """The event's handlers that the client drops as invalid, and those that ran and broke."""
    for match in matches:
        if match.off and match.off.kind in ("file-dropped", "hook-dropped"):
            yield Breakage(match.hook, match.off.reason)
    for run in runs:
        if cause := _why_broken(places, run):
            yield Breakage(run.hook, cause)


def _why_broken(places: Places, run: Run) -> str | None:
    if run.answer.defect:
        return run.answer.defect.message
    if run.hook.handler["type"] != "command":
        return None
    # The exit code may show nothing: `|| true`, `|| exit 2` and a pipeline all replace it.
    stderr = run.result.stderr[:_MAX_STDERR_CHARACTERS].strip("\n")
    first_line = stderr.partition("\n")[0]
    if any(re.match(pattern, first_line) for pattern in _FIRST_LINE_ERRORS):
        return first_line
    variables = known_variables(places) | {"CLAUDE_PLUGIN_ROOT": "/"}
    script_names = [script.name for script in script_paths(run.hook.handler, variables)]
    for name in (*script_names, *_INLINE_CODE_NAMES):
        if _shows_error_in(name, stderr):
            return f"its stderr shows an error in {name}"
    return None


def _shows_error_in(script_name: str, stderr: str) -> bool:
    if script_name not in stderr:
        return False
    patterns = (pattern.replace("SCRIPT", re.escape(script_name)) for pattern in _ERRORS_IN_SCRIPT)
    return any(re.search(f"(?m)^{pattern}", stderr) for pattern in patterns)
