"""Running the shell command that the user has given in place of a detected tool."""

from __future__ import annotations

import os
import re

from claude_hooks_runtime import programs
from claude_hooks_runtime.checks import toolchain
from claude_hooks_runtime.project import Project

_PLACEHOLDER = r"\{files?\}"
# Escapes and quoted strings are matched whole, since quoting decides how a placeholder is filled.
_QUOTED_OR_PLACEHOLDER = r"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|""" + _PLACEHOLDER


def run_custom_command(
    project: Project, command: str, files: list[str], **more_variables: str
) -> tuple[int, str]:
    """Exit code and output. File names reach the command as arguments, never as shell text."""
    folder = os.path.dirname(files[0]) if files else project.root
    variables = toolchain.shell_variables(project, folder) | more_variables
    script = re.sub(_QUOTED_OR_PLACEHOLDER, _fill_in, command)
    return programs.run(["sh", "-c", script, "sh", *files], project.root, variables)


def with_file(command: str) -> str:
    """The command, with a placeholder for the file at its end unless it has one."""
    if re.search(_PLACEHOLDER, command):
        return command
    return command.rstrip() + " {file}"


def _fill_in(match: re.Match[str]) -> str:
    text = match[0]
    if text.startswith("'"):
        arguments = "'\"$@\"'"
    elif text.startswith('"'):
        arguments = "$@"
    else:
        arguments = '"$@"'
    return re.sub(_PLACEHOLDER, arguments, text)
