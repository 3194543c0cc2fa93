"""The program and arguments that the client starts for a command handler, on each system."""

import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from claude_hooks.settings.source import Hook
from claude_hooks.spec.events import EVENTS
from claude_hooks.spec.schema import PLACEHOLDER


class CannotStart(Exception):
    pass


def command_line(
    handler: dict[str, Any], placeholders: Mapping[str, str], env: Mapping[str, str], platform: str
) -> list[str]:
    words = [handler["command"], *handler.get("args", ())]
    if not words[0]:
        raise CannotStart("the command is empty")
    for name in ("CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA"):
        if name not in placeholders and any(f"${{{name}}}" in word for word in words):
            raise CannotStart(f"Claude Code refuses ${{{name}}} in a hook that no plugin provides")
    if "args" in handler:
        return [re.sub(r"\$\{([\w.]+)\}", lambda found: placeholders.get(found[1], found[0]), word) for word in words]
    if "CLAUDE_PLUGIN_DATA" in placeholders and "${user_config." in words[0]:
        raise CannotStart("Claude Code refuses ${user_config.*} in shell form; read $CLAUDE_PLUGIN_OPTION_<KEY>")
    bash = _git_bash(env) if platform == "win32" else "/bin/sh"
    if bash and handler.get("shell") != "powershell":
        return [bash, "-c", words[0]]
    if handler.get("shell") == "bash":
        raise CannotStart("Git Bash is not installed")
    powershell = shutil.which("pwsh", path=env.get("PATH")) or shutil.which("powershell", path=env.get("PATH"))
    if not powershell:
        raise CannotStart("neither pwsh nor powershell is on PATH")
    command = re.sub(PLACEHOLDER, r"${env:\1}", words[0])
    return [powershell, "-NoProfile", "-NonInteractive", "-Command", command]


def _git_bash(env: Mapping[str, str]) -> str | None:
    git = shutil.which("git", path=env.get("PATH"))
    beside_git = str(Path(git).parent.parent / "bin" / "bash.exe") if git else ""
    return next(filter(os.path.isfile, (env.get("CLAUDE_CODE_GIT_BASH_PATH", ""), beside_git)), None)


def fails_closed(hook: Hook, env: Mapping[str, str], platform: str) -> bool:
    """Whether a failure counts as a block. On Windows without Git Bash, a guard's does unless it says otherwise."""
    is_guard = EVENTS[hook.event].fault_drops_file and hook.handler["type"] == "command" and "args" not in hook.handler
    default = "block" if is_guard and platform == "win32" and not _git_bash(env) else "continue"
    return bool(hook.handler.get("onFailure", default) == "block")
