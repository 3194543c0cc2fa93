"""The program and arguments that the client starts for a command handler, on each system."""

import os
import re
from collections.abc import Mapping
from typing import Any

from claude_hooks import programs, shell
from claude_hooks.settings.source import Hook
from claude_hooks.spec.events import EVENTS
from claude_hooks.spec.schema import PLACEHOLDER
from claude_hooks_runtime.executables import BATCH_ENDINGS, BINARY_ENDINGS, find_program

_PLUGIN_VARIABLES = ("CLAUDE_PLUGIN_ROOT", "CLAUDE_PLUGIN_DATA")
_FOLDER_VARIABLES = ("CLAUDE_PROJECT_DIR", *_PLUGIN_VARIABLES)


class CannotStart(Exception):
    pass


def uses_powershell(env: Mapping[str, str], platform: str) -> bool:
    """Whether the client gives shell commands to PowerShell, as on Windows without Git Bash.

    `env` should include the `env` of the settings, which may name Git Bash.
    """
    return platform == "win32" and not programs.git_bash(env)


def command_line(
    handler: dict[str, Any], placeholders: Mapping[str, str], env: Mapping[str, str], platform: str
) -> list[str]:
    words = [handler["command"], *handler.get("args", ())]
    if not words[0]:
        raise CannotStart("the command is empty")
    for name in _PLUGIN_VARIABLES:
        if name not in placeholders and any(f"${{{name}}}" in word for word in words):
            raise CannotStart(f"Claude Code refuses ${{{name}}} in a hook that no plugin provides")
    if "args" in handler:
        return _exec_line(words, placeholders, env, platform)
    is_in_plugin = "CLAUDE_PLUGIN_DATA" in placeholders
    if is_in_plugin and "${user_config." in handler["command"]:
        raise CannotStart(
            "Claude Code refuses ${user_config.*} in shell form; read $CLAUDE_PLUGIN_OPTION_<KEY>"
        )
    return _shell_line(handler, env, platform)


def _exec_line(
    words: list[str], placeholders: Mapping[str, str], env: Mapping[str, str], platform: str
) -> list[str]:
    def fill(placeholder: re.Match[str]) -> str:
        return placeholders.get(placeholder[1], placeholder[0])

    program, *arguments = [re.sub(r"\$\{([\w.]+)\}", fill, word) for word in words]
    if platform == "win32":
        program = _windows_executable(program, env)
    return [program, *arguments]


def _shell_line(handler: dict[str, Any], env: Mapping[str, str], platform: str) -> list[str]:
    command = handler["command"]
    if bash := _git_bash_for(handler, env, platform):
        return [bash, "-c", _with_bash_for_script(command)]
    if platform != "win32" and handler.get("shell") != "powershell":
        return ["/bin/sh", "-c", command]
    if handler.get("shell") == "bash":
        variable = programs.GIT_BASH_VARIABLE
        raise CannotStart(f"Claude Code finds no Git Bash; install it, or set {variable}")
    return _powershell_line(command, env, platform)


def environment(handler: dict[str, Any], env: Mapping[str, str], platform: str) -> dict[str, str]:
    """For Git Bash, the client writes its folders with `/` and puts bash first on the PATH."""
    bash = _git_bash_for(handler, env, platform)
    if not bash:
        return dict(env)
    folders = {name: env[name].replace("\\", "/") for name in _FOLDER_VARIABLES if name in env}
    path = os.pathsep.join([os.path.dirname(bash), *programs.path_folders(env)])
    return {**env, **folders, "PATH": path}


def _git_bash_for(handler: dict[str, Any], env: Mapping[str, str], platform: str) -> str | None:
    if platform != "win32" or "args" in handler or handler.get("shell") == "powershell":
        return None
    return programs.git_bash(env)


def _with_bash_for_script(command: str) -> str:
    """On Windows a `.sh` file that starts the command is read by bash, whatever its `#!` line."""
    commands = shell.commands(command)
    if not commands:
        return command
    program = commands[0][0].text
    if command.lstrip().startswith(program) and program.rstrip("\"'").endswith(".sh"):
        return f"bash {command}"
    return command


def _powershell_line(command: str, env: Mapping[str, str], platform: str) -> list[str]:
    powershell = programs.powershell(env, platform)
    if not powershell:
        raise CannotStart("neither pwsh nor powershell is on PATH")
    options = ["-NoProfile", "-NonInteractive"]
    if not env.get("CLAUDE_CODE_POWERSHELL_RESPECT_EXECUTION_POLICY"):
        options += ["-ExecutionPolicy", "Bypass"]
    return [powershell, *options, "-Command", re.sub(PLACEHOLDER, r"${env:\1}", command)]


def _windows_executable(program: str, env: Mapping[str, str]) -> str:
    """Given a bare name, Windows would look in our current folder, not on the hook's PATH."""
    if program.lower().endswith(BATCH_ENDINGS):
        raise CannotStart(f"{program} is a batch file, which exec form cannot start")
    if "/" in program or "\\" in program:
        return program
    path = find_program(program, programs.path_folders(env), BINARY_ENDINGS)
    if not path:
        raise CannotStart(f"no {program.removesuffix('.exe')}.exe is on PATH")
    return path


def fails_closed(hook: Hook, env: Mapping[str, str], platform: str) -> bool:
    """Whether a failure counts as a block.

    On Windows without Git Bash, a guard's does unless its `onFailure` says otherwise.
    """
    handler = hook.handler
    if "onFailure" in handler:
        return bool(handler["onFailure"] == "block")
    is_shell_form = handler["type"] == "command" and "args" not in handler
    is_guard = EVENTS[hook.event].violation_drops_file and is_shell_form
    return is_guard and uses_powershell(env, platform)
