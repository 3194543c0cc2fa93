"""Saying what a hook's problem costs."""

import json
import re
from typing import Any

from claude_hooks.doctor.analysis.guards import can_block
from claude_hooks.doctor.analysis.reading.facts import HOLE
from claude_hooks.doctor.problem import Effect, Location, Problem
from claude_hooks.settings.source import Hook
from claude_hooks.spec.events import EVENTS, effects


def open_effect(hook: Hook) -> Effect | None:
    return "fails-open" if can_block(hook) else None


def failure(hook: Hook, where: Location, message: str, remedy: str, exit_code: int = 127, **more: Any) -> Problem:
    """A hook that ends with `exit_code` before it has done its work."""
    effect: Effect
    fails_closed = hook.handler.get("onFailure") == "block" and effects(hook.event).takes_on_failure
    if can_block(hook) and (hook.event != "PermissionRequest" if exit_code == 2 else fails_closed):
        cause = "The hook exits 2" if exit_code == 2 else 'With "onFailure": "block" that counts as a refusal'
        cost, effect = f"{cause}, so each time it runs, {EVENTS[hook.event].blocks}.", "blocks-everything"
    elif can_block(hook):
        cost, effect = "The hook fails: its work is not done, and nothing is blocked.", "fails-open"
    else:
        cost, effect = "The hook fails, and its work is not done.", "hook-fails"
    return Problem(where, message, cost, remedy, effect, hook=hook, **more)


def excerpt(text: str, length: int = 80) -> str:
    """Someone's text, quoted on one short line. No word is cut, since half a credential would escape masking."""
    line = " ".join(text[:2000].replace(HOLE, "...").split())
    shown = line if len(line) <= length else re.sub(r'[^ ",]*$', "", line[:length]) + "..."
    return json.dumps(shown, ensure_ascii=False)
