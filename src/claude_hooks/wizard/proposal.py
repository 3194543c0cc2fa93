"""A change that the wizard proposes."""

from typing import NamedTuple

from claude_hooks.changes.plan import Plan
from claude_hooks.settings.places import SCOPES, Places
from claude_hooks.settings.source import Hook


class Proposal(NamedTuple):
    plan: Plan
    commands: list[list[str]]
    """The arguments of the commands that would do the same."""
    guard: Hook | None = None
    """One of the new hooks that block when they break."""


def writable_scopes(places: Places) -> list[str]:
    return [scope for scope in SCOPES if scope in places.scopes and not places.is_users_own(scope)]


def scope_arguments(scope: str) -> list[str]:
    if scope == "project":
        return []
    return ["--scope", scope]
