"""Whether a hook runs for the same calls, and on the same terms, after a fix as before.

What is not known to be the same counts as changed.
"""

import re
from pathlib import Path
from typing import NamedTuple

from claude_hooks.dispatch.matching import matchers
from claude_hooks.dispatch.matching.matcher_problems import why_never_fires
from claude_hooks.doctor.analysis import guards
from claude_hooks.doctor.analysis.code import Script
from claude_hooks.doctor.analysis.hook_code import Launch, started_by
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.source import Hook
from claude_hooks.settings.validation import handler_schema
from claude_hooks.spec.events import EVENTS

_PROJECT_FOLDER = r'"(\$CLAUDE_PROJECT_DIR|\$\{CLAUDE_PROJECT_DIR\})"'
_PATH_THAT_NEEDS_NO_QUOTES = r"[\w./@+-]+"
_DEFAULTS = {"async": False, "asyncRewake": False, "once": False, "if": "", "onFailure": "continue"}


class Version(NamedTuple):
    """A hook before or after a fix."""

    snapshot: Snapshot
    hook: Hook

    @property
    def launches(self) -> list[Launch]:
        return started_by(self.snapshot, self.hook)

    @property
    def scripts(self) -> dict[Path, Script]:
        return {launch.script.path: launch.script for launch in self.launches if launch.script}

    @property
    def fields(self) -> dict[str, object]:
        """The handler's fields that the client acts on, apart from the command."""
        handler = self.hook.handler
        known = handler_schema(handler)["properties"].keys() - {"command", "args", "statusMessage"}
        return _DEFAULTS | {name: value for name, value in handler.items() if name in known}


def is_untouched(old: Version, new: Version) -> bool:
    """Nothing has changed, but for quotes around a project folder that needs none."""
    return (
        old.hook.event == new.hook.event
        and old.hook.matcher == new.hook.matcher
        and old.fields == new.fields
        and _exact_code(old) == _exact_code(new)
    )


class _ExactCode(NamedTuple):
    texts: list[str]
    """The command, and then each script."""
    args: object
    execute_bits: list[bool]


def _exact_code(version: Version) -> _ExactCode:
    handler = version.hook.handler
    scripts = version.scripts.values()
    texts = [str(handler.get("command")), *(script.text for script in scripts)]
    if _needs_no_quotes(version):
        texts = [re.sub(_PROJECT_FOLDER, r"\1", text) for text in texts]
    return _ExactCode(texts, handler.get("args"), [script.is_executable for script in scripts])


def _needs_no_quotes(version: Version) -> bool:
    """Whether the project folder means the same to the hook with quotes and without."""
    # A user's hook also runs in other projects, whose paths may have spaces.
    if version.hook.source.layer == "user" or "args" in version.hook.handler:
        return False
    project = version.snapshot.places.project
    return bool(re.fullmatch(_PATH_THAT_NEEDS_NO_QUOTES, project.as_posix()))


def why_does_less(old: Version, new: Version) -> str | None:
    """How a valid hook comes to run for fewer calls, or on other terms."""
    if old.hook.event != new.hook.event or not _matches_as_much(old.hook, new.hook):
        return "it would run for fewer calls"
    old_fields, new_fields = old.fields, new.fields
    for name in old_fields | new_fields:
        if old_fields.get(name) == new_fields.get(name):
            continue
        if name == "onFailure" and new_fields[name] == "block":
            continue
        if name == "timeout" and not _cuts_guard_short(old, new):
            continue
        return f'its "{name}" would change'
    return None


def _matches_as_much(old: Hook, new: Hook) -> bool:
    if old.matcher == new.matcher or new.matcher in (None, "", "*"):
        return True
    event = EVENTS[old.event]
    if not event.subject:
        return True
    # The list of tools is open, so what a regex matches cannot be counted.
    if matchers.classify(event, old.matcher) != "list":
        return False
    names = [name for name in matchers.names(old.matcher) if not why_never_fires(event, name)]
    return all(matchers.matches(event, new.matcher, name) for name in names)


def _cuts_guard_short(old: Version, new: Version) -> bool:
    """A guard that times out lets the call through."""
    event = EVENTS[old.hook.event]
    old_timeout = old.hook.handler.get("timeout", event.timeout)
    new_timeout = new.hook.handler.get("timeout", event.timeout)
    if new_timeout >= old_timeout or not event.blocks:
        return False
    return old.hook.handler["type"] != "command" or guards.is_guard(old.snapshot, old.hook)
