"""Which of our checks the settings files register. A hook learns of the others in no other way."""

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
_SCRIPT = re.compile(r"claude-hooks(?:\.local)?[/\\]((format|lint|typecheck|run-tests)\.hook)")


class Handler(NamedTuple):
    template: str
    script: str
    event: str
    matcher: str | None
    fields: dict[str, Any]

    def has_option(self, name: str) -> bool:
        return bool(re.search(rf" --{name}(=| |;|$)", self.fields["command"]))


def started_by(call: Call) -> list[Handler]:
    """The handlers that this call starts, if their files load. The client runs equal handlers once."""
    found = {}
    for path in _settings_files(call):
        for handler in _handlers_in(path):
            with suppress(AttributeError, TypeError, re.error):  # the client skips what is malformed, too
                is_matched = handler.event == call.event and _matcher_fits(call, handler.matcher)
                if is_matched and _may_apply(call, handler.fields):
                    found[handler.fields["command"], handler.fields.get("if")] = handler
    return list(found.values())


def timeout_of(call: Call, template: str) -> float:
    """The seconds after which the client ends this template's handler."""
    timeouts = [handler.fields.get("timeout") for handler in started_by(call) if handler.template == template]
    return min((timeout for timeout in timeouts if isinstance(timeout, (int, float))), default=_USUAL_TIMEOUT)


def own_stop_handler(call: Call) -> Handler | None:
    """The Stop handler of the script that is running, if it can take over work from this call.

    It has to stand in the same settings file, since the client may have dropped any other.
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
                for fields in group.get("hooks", []):
                    if script := _SCRIPT.search(fields.get("command", "")):
                        yield Handler(script[2], script[1], event, group.get("matcher"), fields)


def _settings_files(call: Call) -> set[str]:
    user_folder = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    root = git.repository_root(call.project) or call.project
    root = os.path.join(root, os.path.dirname(git.shared_data(root)))
    local_files = {os.path.join(folder, ".claude/settings.local.json") for folder in (call.project, root)}
    return {f"{user_folder}/settings.json", f"{call.project}/.claude/settings.json", *local_files}


def _matcher_fits(call: Call, matcher: str | None) -> bool:
    if not call.tool or not matcher or matcher == "*":
        return True
    if re.fullmatch(r"[\w ,|-]+", matcher):
        return call.tool in (name.strip() for name in matcher.replace(",", "|").split("|"))
    return bool(re.search(matcher, call.tool))


def _may_apply(call: Call, handler: dict[str, Any]) -> bool:
    """False where the handler's `if` surely rules the call out. A wrong True only costs the wait."""
    if not handler.get("if"):
        return True
    tool, _, pattern = handler["if"].removesuffix(")").partition("(")
    names = call.file.lower().replace("\\", "/").split("/")
    parts = set(pattern.lower().split("/")) - {"", ".", "..", "~"} if call.file else set()
    return tool == call.tool and all(any(globs.matches(part, name) for name in names) for part in parts)
