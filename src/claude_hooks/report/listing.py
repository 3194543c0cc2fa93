"""The table of all hooks."""

import itertools
import shlex
import shutil
import sys
from typing import Any, NamedTuple

from claude_hooks.report.firing import hook_json
from claude_hooks.report.hooks import short_action
from claude_hooks.report.terminal import Styled, one_line, say
from claude_hooks.settings.places import record_path
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Hook
from claude_hooks.wording import count

NOT_VISIBLE = (
    "Policy that comes from a server or through MDM cannot be seen in files, and may add hooks or switch them off."
)
_WHILE_ACTIVE = {"skill": "runs only once this skill has been used", "agent": "runs only while this agent works"}


class Row(NamedTuple):
    hook: Hook
    template: str | None
    status: str = "on"
    reason: str = ""
    options: tuple[str, ...] = ()
    """A template's, as `name=value` or `name`."""


def as_json(row: Row) -> dict[str, Any]:
    hook, source = row.hook, row.hook.source
    return hook_json(hook) | {
        "file": str(source.path if hook.path else record_path(source.layer, source.path.parent)),
        "enabled": row.status == "on",
        "disabled": row.status == "disabled",
        "status": row.status,
        "reason": row.reason or _WHILE_ACTIVE.get(source.layer),
        "template": row.template,
        "options": list(row.options),
    }


def say_hooks(setup: Setup, rows: list[Row]) -> None:
    matchers = [one_line(str(row.hook.matcher or "*"), 28) for row in rows]
    origins = [one_line(f"{row.hook.source.layer} {row.hook.source.name}".strip(), 28) for row in rows]
    widths = [max(map(len, column), default=0) + 2 for column in ([row.hook.id for row in rows], origins, matchers)]
    room = max(20, shutil.get_terminal_size().columns - sum(widths) - 2) if sys.stdout.isatty() else 0
    for event, group in itertools.groupby(zip(rows, origins, matchers, strict=True), lambda each: each[0].hook.event):
        say(Styled(one_line(event), "bold"))
        for row, origin, matcher in group:
            cells = [text.ljust(width) for text, width in zip((row.hook.id, origin, matcher), widths, strict=True)]
            say("  ", Styled(cells[0], "cyan"), cells[1], cells[2], one_line(_summary(row, room), room))
            if row.options:
                say(" " * (widths[0] + 2), Styled(one_line(shlex.join(row.options)), "dim"))
            why_off = row.reason and f"{row.status.replace('-', ' ')}: {row.reason}"
            if remark := why_off or _WHILE_ACTIVE.get(row.hook.source.layer):
                say(" " * (widths[0] + 2), Styled(one_line(remark), "yellow"))
    off = sum(row.status != "on" for row in rows)
    say(
        f"\n{count(len(rows), 'hook')}{f', {off} not running' * bool(off)}."
        if rows
        else "No hooks. `claude-hooks templates` lists ready-made ones."
    )
    for source in setup.sources:
        where = one_line(setup.places.show(source.path))
        if source.dropped_by:
            say(Styled(f"  {source.layer}: {where} is ignored whole: {one_line(source.dropped_by.message)}", "yellow"))
        elif source.hooks:
            say(Styled(f"  {f'{source.layer} {source.name}'.strip()}: {where}", "dim"))
    say(Styled(NOT_VISIBLE, "dim"))


def _summary(row: Row, width: int) -> str:
    handler = row.hook.handler
    marks = f"[if {handler['if']}] " if handler.get("if") else ""
    marks += "[async] " if handler.get("async") or handler.get("asyncRewake") else ""
    if row.template:
        return f"{marks}{row.template} (template)"
    marks += "" if handler.get("type", "command") == "command" else f"{handler['type']}: "
    return marks + short_action(row.hook, max(20, width - len(marks)) if width else 0)
