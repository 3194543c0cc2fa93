"""How a fix would break one of the promises, and how that is put into words."""

from collections.abc import Hashable
from typing import NamedTuple

from claude_hooks.doctor.analysis import hooks
from claude_hooks.doctor.fixes.state import State
from claude_hooks.doctor.rule import Finding
from claude_hooks.settings.source import Hook


class Breach(NamedTuple):
    reason: str
    """A sentence that starts with "it would"."""
    subjects: tuple[Hashable, ...] = ()
    """Where to look first for the fix to blame: hooks' origins, scripts, and places in settings."""
    finding: Finding | None = None
    """The new finding, whose own fix may set things right."""


def subjects_of(state: State, hook: Hook | None) -> tuple[Hashable, ...]:
    if hook is None:
        return ()
    return state.origin(hook), *hooks.scripts(state.whole, hook)


def changed_hook(state: State, hook: Hook, how: str) -> Breach:
    return Breach(f"it would change {name_of(state, hook)}: {how}", subjects_of(state, hook))


def name_of(state: State, hook: Hook) -> str:
    return f"the {hook.event} hook at {place_of(state, hook)}"


def place_of(state: State, hook: Hook) -> str:
    return f"{state.snapshot.places.show(hook.source.path)}:{hook.line}"
