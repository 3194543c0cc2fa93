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

_PATH_INTO_HOOKS_FOLDER = (
    r"""["']?(?:/|~|\$\{?[A-Z_]+\}?"?)"""  # the root, the home folder or a variable
    r"""[^"';|&]{0,300}?\.claude/hooks/(?:claude-hooks[.\w]*/)?"""  # the folders
    r"""([^\s"']*)["']?"""  # the script, which is kept
)
_USUAL_TOOLS = ("Bash", "Write", "Edit", "Read")


def short_action(hook: Hook, width: int) -> str:
    """What does not fit loses the path to the hooks' folder first: the script's name says more."""
    secrets.track(hook.handler)  # A disabled hook is in no settings file.
    action = one_line(hook.action)
    if 0 < width < len(action):
        return one_line(re.sub(_PATH_INTO_HOOKS_FOLDER, r".../\1", action), width)
    return action


def describe(hook: Hook, template: str | None = None) -> str:
    when = hook.event
    if takes_only_deferred_work(hook):
        when += " (only what is too slow after an edit)"
    elif hook.matcher:
        when += f" ({one_line(str(hook.matcher), width=40)})"
    name = template or short_action(hook, width=60)
    return f"{name} on {when} in {hook.source.layer} scope, id {hook.id}"


def how_to_try(hook: Hook) -> str:
    words = ["claude-hooks", "test", hook.event]
    if subject := _matching_subject(hook):
        words.append(subject)
    return shlex.join(words)


def _matching_subject(hook: Hook) -> str | None:
    if not hook.matcher:
        return None
    event = EVENTS[hook.event]
    usual = event.values or _USUAL_TOOLS
    for subject in (*usual, *matchers.names(hook.matcher)):
        if matchers.matches(event, hook.matcher, subject):
            return subject
    return None


def way_out(places: Places, hook: Hook) -> str:
    return (
        "If a guard ever breaks, it blocks every matching call. Then run\n"
        "`claude-hooks doctor --fix` or `claude-hooks remove NAME`, or delete its entry\n"
        f"from {places.show(hook.source.path)}."
    )
