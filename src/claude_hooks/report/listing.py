"""The table of all hooks."""

import shlex
import shutil
import sys
from typing import Any, NamedTuple

from claude_hooks.report.firing import hook_json, origin_of
from claude_hooks.report.hooks import short_action
from claude_hooks.report.terminal import Styled, one_line, say
from claude_hooks.settings.places import record_path
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Hook
from claude_hooks.wording import count

NOT_VISIBLE = (
    "Policy that comes from a server or through MDM cannot be seen in files, "
    "and may add hooks or switch them off."
)
_WIDEST_CELL = 28
_NARROWEST_ACTION = 20
_INDENT = "  "
_GAP = 2
_WHILE_ACTIVE = {
    "skill": "runs only once this skill has been used",
    "agent": "runs only while this agent works",
}


class Row(NamedTuple):
    hook: Hook
    template: str | None
    status: str = "on"
    reason: str = ""
    options: tuple[str, ...] = ()
    """A template's, as `name=value` or `name`."""


class _Cells(NamedTuple):
    """The columns before a hook's action."""

    id: str
    origin: str
    matcher: str


def as_json(row: Row) -> dict[str, Any]:
    source = row.hook.source
    file = source.path
    if row.hook.is_disabled:
        # A disabled hook is kept in the record.
        file = record_path(source.layer, source.path.parent)
    return hook_json(row.hook) | {
        "file": str(file),
        "enabled": row.status == "on",
        "disabled": row.status == "disabled",
        "status": row.status,
        "reason": row.reason or _WHILE_ACTIVE.get(source.layer),
        "template": row.template,
        "options": list(row.options),
    }


def say_hooks(setup: Setup, rows: list[Row]) -> None:
    """The rows must be sorted by event."""
    event = None
    for row, cells in zip(rows, _aligned_cells(rows), strict=True):
        if row.hook.event != event:
            event = row.hook.event
            say(Styled(one_line(event), "bold"))
        _say_row(row, cells)
    say(_total(rows))
    _say_sources(setup)
    say(Styled(NOT_VISIBLE, "dim"))


def _aligned_cells(rows: list[Row]) -> list[_Cells]:
    hooks = [row.hook for row in rows]
    ids = _padded([hook.id for hook in hooks])
    origins = _padded([one_line(origin_of(hook.source), _WIDEST_CELL) for hook in hooks])
    matchers = _padded([one_line(str(hook.matcher or "*"), _WIDEST_CELL) for hook in hooks])
    return [_Cells(*cells) for cells in zip(ids, origins, matchers, strict=True)]


def _padded(column: list[str]) -> list[str]:
    width = max(map(len, column), default=0) + _GAP
    return [text.ljust(width) for text in column]


def _say_row(row: Row, cells: _Cells) -> None:
    width = _action_width(cells)
    action = one_line(_action(row, width), width)
    say(_INDENT, Styled(cells.id, "cyan"), cells.origin, cells.matcher, action)
    past_id = _INDENT + " " * len(cells.id)
    if row.options:
        say(past_id, Styled(one_line(shlex.join(row.options)), "dim"))
    if remark := _remark(row):
        say(past_id, Styled(one_line(remark), "yellow"))


def _action_width(cells: _Cells) -> int:
    """It is 0, for no limit, unless the output goes to a terminal."""
    if not sys.stdout.isatty():
        return 0
    taken = len(_INDENT) + sum(map(len, cells))
    return max(_NARROWEST_ACTION, shutil.get_terminal_size().columns - taken)


def _action(row: Row, width: int) -> str:
    handler = row.hook.handler
    marks = ""
    if handler.get("if"):
        marks += f"[if {handler['if']}] "
    if handler.get("async") or handler.get("asyncRewake"):
        marks += "[async] "
    if row.template:
        return f"{marks}{row.template} (template)"
    if handler.get("type", "command") != "command":
        marks += f"{handler['type']}: "
    if width:
        width = max(_NARROWEST_ACTION, width - len(marks))
    return marks + short_action(row.hook, width)


def _remark(row: Row) -> str | None:
    if row.reason:
        return f"{row.status.replace('-', ' ')}: {row.reason}"
    return _WHILE_ACTIVE.get(row.hook.source.layer)


def _total(rows: list[Row]) -> str:
    if not rows:
        return "No hooks. `claude-hooks templates` lists ready-made ones."
    total = count(len(rows), "hook")
    if not_running := sum(row.status != "on" for row in rows):
        total += f", {not_running} not running"
    return f"\n{total}."


def _say_sources(setup: Setup) -> None:
    for source in setup.sources:
        file = one_line(setup.places.show(source.path))
        if source.dropped_by:
            reason = one_line(source.dropped_by.message)
            say(Styled(f"  {source.layer}: {file} is ignored whole: {reason}", "yellow"))
        elif source.hooks:
            say(Styled(f"  {origin_of(source)}: {file}", "dim"))
