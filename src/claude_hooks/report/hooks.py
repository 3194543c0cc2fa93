"""Naming a hook in a sentence."""

import re
import shlex

from claude_hooks.dispatch.matching import matchers
from claude_hooks.install.scope import takes_only_deferred_work
from claude_hooks.report import secrets
from claude_hooks.report.terminal import one_line
from claude_hooks.settings.places import Places
from claude_hooks.settings.source import Hook
from claude_hooks.spec.events import EVENTS

_LONG_PATH = r"""["']?(?:/|~|\$\{?[A-Z_]+\}?"?)[^"';|&]{0,300}?\.claude/hooks/(?:claude-hooks[.\w]*/)?([^\s"']*)["']?"""


def short_action(hook: Hook, width: int) -> str:
    """What does not fit loses the way to the hooks' folder first, since the script's name says more."""
    secrets.track(hook.handler)  # A disabled hook is in no settings file.
    action = one_line(hook.action)
    return one_line(re.sub(_LONG_PATH, r".../\1", action), width) if 0 < width < len(action) else action


def describe(hook: Hook, template: str | None = None) -> str:
    matcher = f" ({one_line(str(hook.matcher), 40)})" if hook.matcher else ""
    if takes_only_deferred_work(hook):
        matcher = " (only what is too slow after an edit)"
    return f"{template or short_action(hook, 60)} on {hook.event}{matcher} in {hook.source.layer} scope, id {hook.id}"


def how_to_try(hook: Hook) -> str:
    event = EVENTS[hook.event]
    candidates = (*(event.values or ("Bash", "Write", "Edit", "Read")), *matchers.names(hook.matcher or ""))
    subject = next(
        (value for value in candidates if hook.matcher and matchers.matches(event, hook.matcher, value)), None
    )
    return shlex.join(["claude-hooks", "test", hook.event, *([subject] if subject else [])])


def way_out(places: Places, hook: Hook) -> str:
    return (
        "If a guard ever breaks, it blocks every matching call. Then run\n"
        "`claude-hooks doctor --fix` or `claude-hooks remove NAME`, or delete its entry\n"
        f"from {places.show(hook.source.path)}."
    )
