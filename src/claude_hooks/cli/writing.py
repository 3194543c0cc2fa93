"""The one way in which a command changes files."""

import contextlib
import shlex
import sys
from collections.abc import Iterator

from claude_hooks.changes.commit import locked
from claude_hooks.changes.history import commit_remembered
from claude_hooks.changes.plan import Plan
from claude_hooks.report import changes, secrets, terminal
from claude_hooks.settings.places import Places
from claude_hooks.settings.setup import Setup


@contextlib.contextmanager
def changing(
    places: Places, dry_run: bool, follow_links: bool = False, show_diff: bool = False, title: str = ""
) -> Iterator[Plan]:
    """Gives an empty plan to fill, under the lock; then shows it, or commits it and says what changed."""
    with locked(places):
        plan = Plan(places, follow_links)
        track_secrets(plan)
        yield plan
        track_secrets(plan)
        if plan.changes and not dry_run:
            commit_remembered(plan, title or shlex.join(["claude-hooks", *sys.argv[1:]]))
    show_outcome(plan, dry_run, show_diff)


def show_outcome(plan: Plan, dry_run: bool, show_diff: bool = False) -> None:
    if dry_run or show_diff:
        changes.say_diff(plan)
    if not dry_run:
        for note in plan.notes:
            terminal.say(note)
        if not show_diff:
            changes.say_files(plan)
    for warning in dict.fromkeys(plan.warnings):
        terminal.warn(warning)
    if dry_run:
        terminal.remark("Dry run: nothing was written." if plan.changes else "Dry run: nothing would change.")


def track_secrets(plan: Plan) -> None:
    for source in Setup(plan.places, plan).layers:
        secrets.track(source.value)
