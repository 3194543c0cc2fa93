"""Showing a plan: as a diff, or as a list of files."""

from collections import Counter
from collections.abc import Iterator

from claude_hooks.changes.plan import Change, Plan
from claude_hooks.files import Content, decode
from claude_hooks.report import secrets
from claude_hooks.report.terminal import Styled, remark, say, say_masked, warn
from claude_hooks.settings.places import Places
from claude_hooks.settings.setup import Setup
from claude_hooks.wording import count
from claude_hooks_runtime.loader import RUNTIME_FILE

_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def track_secrets(plan: Plan) -> None:
    """Call it before and after filling a plan, so that both sides of its diff are masked."""
    for source in Setup(plan.places, plan).layers:
        secrets.track(source.value)


def say_outcome(plan: Plan, dry_run: bool, show_diff: bool = False) -> None:
    if dry_run or show_diff:
        say_diff(plan)
    if not dry_run:
        for note in plan.notes:
            say(note)
        if not show_diff:
            _say_files(plan, plan.changes, is_done=True)
    for warning in dict.fromkeys(plan.warnings):
        warn(warning)
    if dry_run and plan.changes:
        remark("Dry run: nothing was written.")
    elif dry_run:
        remark("Dry run: nothing would change.")


def say_diff(plan: Plan) -> None:
    """Our own record, and template files that come or go whole, are only named."""
    named = [change for change in plan.changes if _is_only_named(change)]
    _say_files(plan, named, is_done=False)
    for change in plan.changes:
        if change not in named:
            say_file_diff(plan.places, change)


def _is_only_named(change: Change) -> bool:
    return change.path.match("claude-hooks*.toml") or _is_whole_template_file(change)


def _is_whole_template_file(change: Change) -> bool:
    if "/hooks/claude-hooks" not in change.path.parent.as_posix():
        return False
    # The runtime is replaced whole, and its diff would run to thousands of lines.
    return change.path.name == RUNTIME_FILE or not (change.before and change.after)


def _is_support_file(change: Change) -> bool:
    """A template's file that is neither its script nor the runtime. These are only counted."""
    if not _is_whole_template_file(change) or change.path.name == RUNTIME_FILE:
        return False
    content = change.after or change.before
    return content is not None and not content.executable


def _verb(change: Change) -> str:
    if not change.after:
        return "delete"
    if not change.before:
        return "create"
    return "change"


def _say_files(plan: Plan, changes: list[Change], is_done: bool) -> None:
    support_files: Counter[str] = Counter()
    for change in changes:
        verb = _verb(change)
        if is_done:
            verb += "d"
        if _is_support_file(change):
            support_files[verb] += 1
        else:
            say(Styled(f"  {verb} ", "dim"), plan.places.show(change.path))
    for verb, number in support_files.items():
        say(Styled(f"  {verb} ", "dim"), count(number, "support file"))


def say_file_diff(places: Places, change: Change) -> None:
    name = places.show(change.path)
    before, after = change.before, change.after
    old_name = name if before else "/dev/null"
    new_name = name if after else "/dev/null"
    say(Styled(f"--- {old_name}\n+++ {new_name}", "bold"))
    old_lines, new_lines = _lines(before), _lines(after)
    if before and after:
        if before.mode != after.mode:
            say(f"mode {before.mode:o} -> {after.mode:o}")
        if before.data != after.data and old_lines == new_lines:
            say("only the line ends or the encoding change")
    for line in _hunks(old_lines, new_lines):
        say_masked(Styled(line, _STYLES.get(line[0], "")))


def _lines(content: Content | None) -> list[str]:
    if not content:
        return []
    text = decode(content.data).text.replace("\r\n", "\n")
    if not text:
        return []
    return text.removesuffix("\n").split("\n")


def _hunks(old: list[str], new: list[str]) -> Iterator[str]:
    """The lines of a unified diff.

    They are compared as they are and shown masked, so that a changed credential shows as a change.
    """
    import difflib

    masked_old, masked_new = secrets.mask_lines(old), secrets.mask_lines(new)
    for group in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes():
        _, old_first, _, new_first, _ = group[0]
        _, _, old_last, _, new_last = group[-1]
        yield f"@@ -{_range(old_first, old_last)} +{_range(new_first, new_last)} @@"
        for tag, old_start, old_end, new_start, new_end in group:
            old_side = masked_old[old_start:old_end]
            new_side = masked_new[new_start:new_end]
            if tag == "equal":
                yield from _context(old[old_start:old_end], old_side, new_side)
            else:
                yield from (f"-{line}" for line in old_side)
                yield from (f"+{line}" for line in new_side)


def _context(lines: list[str], masked_old: list[str], masked_new: list[str]) -> Iterator[str]:
    """Unchanged lines, masked if either side masks them.

    The line before, which shows a line to be secret, may be on one side only.
    """
    for line, old, new in zip(lines, masked_old, masked_new, strict=True):
        if old != line:
            yield f" {old}"
        else:
            yield f" {new}"


def _range(start: int, end: int) -> str:
    """As in the header of a unified diff's hunk."""
    length = end - start
    if length == 0:
        return f"{start},0"
    if length == 1:
        return str(end)
    return f"{start + 1},{length}"
