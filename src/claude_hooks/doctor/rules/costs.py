"""Wording and effects that rules about hooks share."""

import json
import re
from typing import Any

from claude_hooks.doctor.analysis.guards import can_block
from claude_hooks.doctor.analysis.reading.facts import HOLE
from claude_hooks.doctor.problem import Effect, Location, Problem
from claude_hooks.settings.source import Hook
from claude_hooks.spec.events import EVENTS, effects

_COMMAND_NOT_FOUND = 127
_MOST_CHARACTERS_READ = 2000
"""An excerpt shows only the start of a text, so the rest of a long one is not looked at."""
_LAST_WORD = r'[^ ",]*$'


def open_effect(hook: Hook) -> Effect | None:
    """The effect of a problem that keeps a hook from refusing, if the hook could refuse at all."""
    if can_block(hook):
        return "fails-open"
    return None


def failure(
    hook: Hook,
    where: Location,
    message: str,
    remedy: str,
    exit_code: int = _COMMAND_NOT_FOUND,
    **more: Any,
) -> Problem:
    """The problem of a hook that ends with `exit_code` before it has done its work.

    `more` holds further fields of the problem, such as `fix`.
    """
    cost, effect = _cost_of_failure(hook, exit_code)
    return Problem(where, message, cost, remedy, effect, hook=hook, **more)


def _cost_of_failure(hook: Hook, exit_code: int) -> tuple[str, Effect]:
    if not can_block(hook):
        return "The hook fails, and its work is not done.", "hook-fails"
    if cause := _why_failure_blocks(hook, exit_code):
        return f"{cause}, so each time it runs, {EVENTS[hook.event].blocks}.", "blocks-everything"
    return "The hook fails: its work is not done, and nothing is blocked.", "fails-open"


def _why_failure_blocks(hook: Hook, exit_code: int) -> str | None:
    if exit_code == 2:
        if hook.event == "PermissionRequest":
            return None
        return "The hook exits 2"
    if hook.handler.get("onFailure") == "block" and effects(hook.event).takes_on_failure:
        return 'With "onFailure": "block" that counts as a refusal'
    return None


def excerpt(text: str, length: int = 80) -> str:
    """A user's text, quoted on one short line.

    No word is cut, since half a credential would escape masking.
    """
    line = " ".join(text[:_MOST_CHARACTERS_READ].replace(HOLE, "...").split())
    if len(line) > length:
        line = re.sub(_LAST_WORD, "", line[:length]) + "..."
    return json.dumps(line, ensure_ascii=False)
