"""Showing a plan: as a diff, or as a list of files."""

from collections.abc import Iterator

from claude_hooks.changes.plan import Change, Plan
from claude_hooks.files import Content, decode
from claude_hooks.report.terminal import Styled, count, say
from claude_hooks.settings.places import Places

_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def _is_bulk(change: Change) -> bool:
    """A file that comes or goes whole with a template, and that nobody needs to read."""
    in_own_folder = any(folder.name in ("claude-hooks", "claude-hooks.local") for folder in change.path.parents[:4])
    content = change.before or change.after
    is_whole = not (change.before and change.after)
    return (
        in_own_folder and is_whole and content is not None and not content.executable and "hooks" in change.path.parts
    )


def say_diff(plan: Plan) -> None:
    for change in plan.changes:
        if not _is_bulk(change):
            say_file_diff(plan.places, change)
    _say_bulk(plan, "would ")


def say_file_diff(places: Places, change: Change) -> None:
    name, before, after = places.show(change.path), change.before, change.after
    say(Styled(f"--- {name if before else '/dev/null'}\n+++ {name if after else '/dev/null'}", "bold"))
    if before and after and before.mode != after.mode:
        say(f"mode {before.mode:o} -> {after.mode:o}")
    old, new = _lines(before), _lines(after)
    if before and after and before.data != after.data and old == new:
        say("only the line ends or the encoding change")
    for line in _hunks(old, new):
        say(Styled(line, _STYLES.get(line[0], "")))


def _lines(content: Content | None) -> list[str]:
    text = decode(content.data).text.replace("\r\n", "\n") if content else ""
    return text.removesuffix("\n").split("\n") if text else []


def _hunks(old: list[str], new: list[str]) -> Iterator[str]:
    import difflib
    import itertools

    return itertools.islice(difflib.unified_diff(old, new, lineterm=""), 2, None)


def say_files(plan: Plan) -> None:
    for change in plan.changes:
        if not _is_bulk(change):
            verb = "changed" if change.before and change.after else "created" if change.after else "deleted"
            say(Styled(f"  {verb} ", "dim"), plan.places.show(change.path))
    _say_bulk(plan, "")


def _say_bulk(plan: Plan, mood: str) -> None:
    for verb, is_new in (("create", True), ("delete", False)):
        if files := [change for change in plan.changes if _is_bulk(change) and bool(change.after) == is_new]:
            say(Styled(f"would {verb} " if mood else f"  {verb}d ", "dim"), count(len(files), "support file"))
