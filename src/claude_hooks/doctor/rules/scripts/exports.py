"""Commands: variables, programs and the shell

Variables that a hook sets for the session.
"""

import re
from collections.abc import Iterator

from claude_hooks.doctor.analysis.hook_code import Use, uses
from claude_hooks.doctor.problem import Location, Problem
from claude_hooks.doctor.registry import code_rule
from claude_hooks.doctor.rules.examples import example
from claude_hooks.doctor.rules.scripts.common import SHELLS, SOURCE_COMMANDS
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.spec.events import ENV_FILE_EVENTS

_INTO_ENV_FILE = r""".{0,200}>\s*"?\$\{?CLAUDE_ENV_FILE"""
_FOLDER = r"\$\{?(?:CLAUDE_PROJECT_DIR|PWD)\b\}?|\$\(pwd\)"
_WRITES_ASSIGNMENT = rf"""echo ["']?(?!PATH=)(\w+=){_INTO_ENV_FILE}"""
"""`PATH` is exported already, so it needs no `export`."""
_WRITES_UNQUOTED_FOLDER = (
    rf"""(?m)^[^#\n]*?echo "export \w+=[^\s"'\\]*?({_FOLDER}){_INTO_ENV_FILE}"""
)


@code_rule(
    "warning",
    infers_intent=True,
    bad=example("SessionStart", command="export NODE_ENV=test"),
    good=example("SessionStart", command='echo "export NODE_ENV=test" >> "$CLAUDE_ENV_FILE"'),
)
def environment_not_kept(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook sets a variable that does not reach Claude's commands.

    A hook is a process of its own, so what it exports ends with it. Claude's commands get the
    `export` lines that a SessionStart hook appends to `$CLAUDE_ENV_FILE`. A shell reads that file,
    so its values need quotes.
    """
    for use in uses(snapshot):
        if use.hook.event not in ENV_FILE_EVENTS or use.code.language not in SHELLS:
            continue
        if "CLAUDE_ENV_FILE" in use.code.text:
            yield from _broken_env_file_lines(use)
        else:
            yield from _set_just_before_the_end(use)


def _broken_env_file_lines(use: Use) -> Iterator[Problem]:
    code = use.code
    if not re.search("export|set -a", code.text):
        for match in re.finditer(_WRITES_ASSIGNMENT, code.text):
            message = "this line for CLAUDE_ENV_FILE has no export"
            yield _lost_value(use, code.where(*match.span(1)), message, "start it with export")
    for match in re.finditer(_WRITES_UNQUOTED_FOLDER, code.text):
        message = "this path goes into CLAUDE_ENV_FILE unquoted, and is cut at its first space"
        remedy = "write the line with printf 'export NAME=%q\\n'"
        yield _lost_value(use, code.where(*match.span(1)), message, remedy)


def _set_just_before_the_end(use: Use) -> Iterator[Problem]:
    """Variables that the hook sets as its last step can only be meant for the session."""
    code = use.code
    steps = [call for call in code.facts.calls if call.words[0] not in ("exit", "echo")]
    if not steps:
        return
    last = steps[-1]
    _, end = code.offsets(last.span)
    may_be_read_later = "$" in code.text[end:]
    if last.words[0] == "export" and not may_be_read_later:
        message = "this export ends with the hook"
    elif last.words[0] in SOURCE_COMMANDS and last.words[-1].endswith("/activate"):
        message = "what this sets ends with the hook"
    else:
        return
    yield _lost_value(use, code.locate(last.span), message, 'append the line to "$CLAUDE_ENV_FILE"')


def _lost_value(use: Use, where: Location, message: str, remedy: str) -> Problem:
    cost = "The programs that Claude runs do not get the value."
    return Problem(where, message, cost, remedy, hook=use.hook)
