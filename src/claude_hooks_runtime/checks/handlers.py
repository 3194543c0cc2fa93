"""Which of our checks the settings files register. A hook has no other way to learn of them."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from claude_hooks_runtime import git, globs
from claude_hooks_runtime.hook import Call
from claude_hooks_runtime.storage import read_text

_USUAL_TIMEOUT = 600
_SCRIPT = re.compile(
    r"claude-hooks(?:\.local)?[/\\](?P<script>(?P<template>format|lint|typecheck|run-tests)\.hook)"
)
# The client takes any other matcher for a regex.
_LIST_OF_NAMES = r"[\w ,|-]+"


class Handler(NamedTuple):
    template: str
    script: str
    event: str
    matcher: str | None
    fields: dict[str, Any]

    def has_option(self, name: str) -> bool:
        return bool(re.search(rf" --{name}(=| |;|$)", self.fields["command"]))


def started_by(call: Call) -> list[Handler]:
    """The handlers that this call starts, if their files load. The client runs equal ones once."""
    started = {}
    for path in _settings_files(call):
        for handler in _handlers_in(path):
            # The client skips what is malformed, too.
            with suppress(AttributeError, TypeError, re.error):
                if _fires(call, handler):
                    started[handler.fields["command"], handler.fields.get("if")] = handler
    return list(started.values())


def timeout_of(call: Call, template: str) -> float:
    """The seconds after which the client ends this template's handler."""
    timeouts = []
    for handler in started_by(call):
        timeout = handler.fields.get("timeout")
        if handler.template == template and isinstance(timeout, (int, float)):
            timeouts.append(timeout)
    return min(timeouts, default=_USUAL_TIMEOUT)


def own_stop_handler(call: Call) -> Handler | None:
    """The Stop handler of the script that is running, if it can take over work from this call.

    It has to be in the same settings file, since the client may have dropped any other.
    """
    if call.is_trial or not os.path.isfile(call.transcript):
        return None
    script = os.path.abspath(sys.argv[0])
    for path in _settings_files(call):
        folder = "claude-hooks.local" if path.endswith(".local.json") else "claude-hooks"
        for handler in _handlers_in(path):
            installed = os.path.join(os.path.dirname(path), "hooks", folder, handler.script)
            is_this_script = os.path.realpath(installed) == os.path.realpath(script)
            if handler.event == "Stop" and not handler.fields.get("if") and is_this_script:
                return handler
    return None


def _handlers_in(path: str) -> Iterator[Handler]:
    with suppress(ValueError, AttributeError, TypeError, RecursionError):
        for event, groups in json.loads(read_text(path)).get("hooks", {}).items():
            for group in groups or ():
                yield from _handlers_of_group(event, group)


def _handlers_of_group(event: str, group: dict[str, Any]) -> Iterator[Handler]:
    for fields in group.get("hooks", []):
        if match := _SCRIPT.search(fields.get("command", "")):
            yield Handler(match["template"], match["script"], event, group.get("matcher"), fields)


def _settings_files(call: Call) -> set[str]:
    user_folder = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    checkout = git.repository_root(call.project) or call.project
    main_checkout = os.path.join(checkout, os.path.dirname(git.shared_data(checkout)))
    return {
        f"{user_folder}/settings.json",
        f"{call.project}/.claude/settings.json",
        os.path.join(call.project, ".claude/settings.local.json"),
        os.path.join(main_checkout, ".claude/settings.local.json"),
    }


def _fires(call: Call, handler: Handler) -> bool:
    if handler.event != call.event or not _matcher_fits(call, handler.matcher):
        return False
    return _may_apply(call, handler.fields.get("if"))


def _matcher_fits(call: Call, matcher: str | None) -> bool:
    if not call.tool or not matcher or matcher == "*":
        return True
    if re.fullmatch(_LIST_OF_NAMES, matcher):
        return call.tool in (name.strip() for name in matcher.replace(",", "|").split("|"))
    return bool(re.search(matcher, call.tool))


def _may_apply(call: Call, condition: str | None) -> bool:
    """False where a handler's `if` surely rules the call out. A wrong True only costs the wait."""
    if not condition:
        return True
    tool, _, pattern = condition.removesuffix(")").partition("(")
    if tool != call.tool:
        return False
    if not call.file:
        return True
    names = call.file.lower().replace("\\", "/").split("/")
    parts = set(pattern.lower().split("/")) - {"", ".", "..", "~"}
    return all(_matches_any(part, names) for part in parts)


def _matches_any(pattern: str, names: list[str]) -> bool:
    return any(globs.matches(pattern, name) for name in names)
