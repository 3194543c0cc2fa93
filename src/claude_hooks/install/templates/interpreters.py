"""Whether this machine has the interpreters that installed templates need."""

import os
import re
import subprocess
import sys

from claude_hooks.install.scope import Scope
from claude_hooks.install.templates.generated import script_name
from claude_hooks.programs import on_path, outside_program, path_folders
from claude_hooks.settings.places import Places

_NAMES = ("python3", "python", "py", *(f"python3.{minor}" for minor in range(9, 30)))
_SECONDS = 10
_VERSION_TEST = "import sys; sys.exit(sys.version_info < (3, 9))"


def missing_interpreter(scope: Scope, template: str) -> str | None:
    """The program that runs the script of a user's own template, if PATH lacks it."""
    script = scope.files.text(scope.own_folder / script_name(template)) or ""
    match = re.search(r"&& exec /usr/bin/env (?:-S )?([\w.+-]+) ", script)
    machine = scope.places.machine
    if match and not on_path(match[1], machine.env, machine.platform):
        return match[1]
    return None


def python_name(places: Places) -> str | None:
    """The first name under which PATH has Python 3.9 or later, searched as in start.sh."""
    env = places.machine.env
    platform = places.machine.platform
    for name in _NAMES:
        for folder in path_folders(env):
            python = on_path(name, {"PATH": folder}, platform)
            if not python:
                continue
            others = [other for other in path_folders(env) if other != folder]
            # One that the project supplies is taken on trust, since it must not be run.
            if not outside_program(places, name, not_in=others) or _is_new_enough(places, python):
                return name
    return None


def _is_new_enough(places: Places, python: str) -> bool:
    if os.path.realpath(python) == os.path.realpath(sys.executable):
        return True
    command = [python, "-I", "-S", "-c", _VERSION_TEST]
    try:
        done = subprocess.run(
            command,
            cwd=places.project.anchor,
            env=places.machine.env,
            input=b"",
            capture_output=True,
            timeout=_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0
