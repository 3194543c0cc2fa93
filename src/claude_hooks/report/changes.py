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
            _say_files(plan, plan.changes, "{}d")
    for warning in dict.fromkeys(plan.warnings):
        warn(warning)
    if dry_run:
        remark("Dry run: nothing was written." if plan.changes else "Dry run: nothing would change.")


def say_diff(plan: Plan) -> None:
    """Our own record, and template files that come or go whole, are only named."""
    named = [change for change in plan.changes if _is_record(change) or _is_whole_template_file(change)]
    _say_files(plan, named, "{}")
    for change in plan.changes:
        if change not in named:
            say_file_diff(plan.places, change)


def _is_record(change: Change) -> bool:
    return change.path.match("claude-hooks*.toml")


def _is_whole_template_file(change: Change) -> bool:
    is_in_own_folder = "/hooks/claude-hooks" in change.path.parent.as_posix()
    # The runtime is replaced whole, and its diff would run to thousands of lines.
    return is_in_own_folder and (change.path.name == RUNTIME_FILE or not (change.before and change.after))


def _say_files(plan: Plan, changes: list[Change], tense: str) -> None:
    support: Counter[str] = Counter()
    for change in changes:
        verb = tense.format("change" if change.before and change.after else "create" if change.after else "delete")
        content = change.after or change.before
        if _is_whole_template_file(change) and content and not content.executable and change.path.name != RUNTIME_FILE:
            support[verb] += 1
        else:
            say(Styled(f"  {verb} ", "dim"), plan.places.show(change.path))
    for verb, number in support.items():
        say(Styled(f"  {verb} ", "dim"), count(number, "support file"))


def say_file_diff(places: Places, change: Change) -> None:
    name, before, after = places.show(change.path), change.before, change.after
    say(Styled(f"--- {name if before else '/dev/null'}\n+++ {name if after else '/dev/null'}", "bold"))
    if before and after and before.mode != after.mode:
        say(f"mode {before.mode:o} -> {after.mode:o}")
    old, new = _lines(before), _lines(after)
    if before and after and before.data != after.data and old == new:
        say("only the line ends or the encoding change")
    for line in _hunks(old, new):
        say_masked(Styled(line, _STYLES.get(line[0], "")))


def _lines(content: Content | None) -> list[str]:
    text = decode(content.data).text.replace("\r\n", "\n") if content else ""
    return text.removesuffix("\n").split("\n") if text else []


def _hunks(old: list[str], new: list[str]) -> Iterator[str]:
    """The lines are compared as they are and shown masked, so that a changed credential still shows as a change."""
    import difflib

    shown_old, shown_new = secrets.mask_lines(old), secrets.mask_lines(new)
    for group in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes():
        first, last = group[0], group[-1]
        yield f"@@ -{_range(first[1], last[2])} +{_range(first[3], last[4])} @@"
        for tag, old_start, old_end, new_start, new_end in group:
            if tag == "equal":
                pairs = zip(shown_old[old_start:old_end], shown_new[new_start:new_end], strict=True)
                for line, (before, after) in zip(old[old_start:old_end], pairs, strict=True):
                    # Only one side may have the line before it that shows this one to be secret.
                    yield f" {after if before == line else before}"
            else:
                yield from (f"-{line}" for line in shown_old[old_start:old_end])
                yield from (f"+{line}" for line in shown_new[new_start:new_end])


def _range(start: int, end: int) -> str:
    """As in the header of a unified diff's hunk."""
    length = end - start
    if length == 1:
        return str(end)
    return f"{start + 1 if length else start},{length}"
