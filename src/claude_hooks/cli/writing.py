"""The one way in which a command changes files."""

import contextlib
import shlex
import sys
from collections.abc import Iterator

from claude_hooks.changes.history import commit_remembered
from claude_hooks.changes.locking import locked
from claude_hooks.changes.plan import Plan
from claude_hooks.report.changes import say_outcome, track_secrets
from claude_hooks.report.links import warn_of_unread_links
from claude_hooks.report.terminal import remark
from claude_hooks.settings.places import Places


def lock_unless_dry(places: Places, dry_run: bool) -> contextlib.AbstractContextManager[None]:
    """A dry run writes nothing, so it waits for nobody."""
    if dry_run:
        return contextlib.nullcontext()
    return locked(places, remark)


@contextlib.contextmanager
def changing(
    places: Places,
    dry_run: bool,
    follow_links: bool = False,
    show_diff: bool = False,
    title: str = "",
) -> Iterator[Plan]:
    """Gives an empty plan to fill, under the lock.

    A dry run then shows the plan. Otherwise it is committed, and what changed is reported.
    """
    with lock_unless_dry(places, dry_run):
        plan = Plan(places, follow_links)
        track_secrets(plan)
        warn_of_unread_links(plan)
        yield plan
        track_secrets(plan)
        if plan.changes and not dry_run:
            commit_remembered(plan, title or shlex.join(["claude-hooks", *sys.argv[1:]]))
    say_outcome(plan, dry_run, show_diff)
