"""The files of claude-hooks"""

from collections.abc import Iterator
from itertools import chain
from typing import get_args

from claude_hooks.doctor.problem import Location, Problem, Severity
from claude_hooks.doctor.registry import RULES, rule
from claude_hooks.doctor.silencing import silences
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import Lines
from claude_hooks.wording import did_you_mean

_CONFIG = ".claude/claude-hooks.toml"


@rule(
    "warning",
    bad={_CONFIG: '[doctor]\nignore = ["former-tools"]\n'},
    good={_CONFIG: '[doctor]\nignore = ["former-tool"]\n'},
)
def invalid_config(snapshot: Snapshot) -> Iterator[Problem]:
    """A claude-hooks.toml cannot be read, or switches off a rule that does not exist.

    Claude Code does not read this file, so the hooks still run.
    """
    for silence in snapshot.derived(silences):
        entries = chain(silence.everywhere, *silence.by_hook.values())
        unknown = [entry for entry in entries if not _is_known(entry)]
        if not silence.error and not unknown:
            continue
        lines = Lines(snapshot.files.text(silence.file) or "")
        if silence.error:
            yield Problem(
                Location(silence.file, lines),
                message=silence.error,
                cost="No rule is switched off by this file.",
                remedy="correct the file",
            )
        for entry in unknown:
            start = max(lines.text.find(entry), 0)
            message = f'there is no rule "{entry}".{did_you_mean(entry, RULES)}'
            yield Problem(
                Location(silence.file, lines, start, start + len(entry)),
                message=message.removesuffix("."),
                cost="It switches nothing off.",
                remedy="use a name from `claude-hooks rules`",
            )


def _is_known(entry: str) -> bool:
    """An entry is a rule's name, or `name:severity`."""
    name, has_severity, severity = entry.partition(":")
    return name in RULES and (not has_severity or severity in get_args(Severity))
