"""The files of claude-hooks"""

from collections.abc import Iterator
from typing import get_args

from claude_hooks.doctor.problem import Location, Problem, Severity
from claude_hooks.doctor.registry import RULES, rule
from claude_hooks.doctor.silencing import silences
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import Lines
from claude_hooks.wording import did_you_mean

_FILE = ".claude/claude-hooks.toml"


@rule(
    "warning",
    bad={_FILE: '[doctor]\nignore = ["former-tools"]\n'},
    good={_FILE: '[doctor]\nignore = ["former-tool"]\n'},
)
def invalid_config(snapshot: Snapshot) -> Iterator[Problem]:
    """A claude-hooks.toml cannot be read, or switches off a rule that does not exist.

    Claude Code does not read this file, so the hooks still run.
    """
    for file, everywhere, by_hook, error in snapshot.derived(silences):
        unknown = [name for names in (everywhere, *by_hook.values()) for name in names if not _is_known(name)]
        lines = Lines(snapshot.files.text(file) or "" if error or unknown else "")
        if error:
            yield Problem(Location(file, lines), error, "No rule is switched off by this file.", "correct the file")
        for name in unknown:
            start = max(lines.text.find(name), 0)
            message = f'there is no rule "{name}".{did_you_mean(name, RULES)}'.removesuffix(".")
            where = Location(file, lines, start, start + len(name))
            yield Problem(where, message, "It switches nothing off.", "use a name from `claude-hooks rules`")


def _is_known(entry: str) -> bool:
    name, has_severity, severity = entry.partition(":")
    return name in RULES and (not has_severity or severity in get_args(Severity))
