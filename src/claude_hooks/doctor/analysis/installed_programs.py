"""Which shell and which programs a hook finds on this machine."""

import os
import shutil
from functools import cache
from pathlib import Path
from typing import NamedTuple

from claude_hooks import programs
from claude_hooks.dispatch.running import launching
from claude_hooks.doctor.analysis.code import Code, Command
from claude_hooks.doctor.analysis.hook_code import HookCode
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks_runtime.executables import WINDOWS_ENDINGS, find_program

# Below Git's own folder. Git Bash puts them on the PATH as it starts.
_GIT_BASH_FOLDERS = ("mingw64/bin", "clangarm64/bin", "mingw32/bin", "usr/bin")


class Absence(NamedTuple):
    """What is wrong with a program that is not installed, and what to do."""

    message: str
    remedy: str


def hook_environment(snapshot: Snapshot) -> dict[str, str]:
    """This machine's variables and those of the settings."""
    from_settings = dict(snapshot.derived(HookCode).env)
    # A PATH that counts on being expanded has a finding of its own.
    if "$" in from_settings.get("PATH", ""):
        del from_settings["PATH"]
    return {**snapshot.places.machine.env, **from_settings}


def uses_powershell(snapshot: Snapshot) -> bool:
    env = snapshot.derived(hook_environment)
    return launching.uses_powershell(env, snapshot.places.machine.platform)


def runs_in_powershell(snapshot: Snapshot, code: Code) -> bool:
    return isinstance(code, Command) and not code.is_exec_form and snapshot.derived(uses_powershell)


def is_installed(snapshot: Snapshot, name: str) -> bool:
    if snapshot.places.machine.platform != "win32":
        return _is_on_path(name, snapshot.derived(hook_environment).get("PATH", os.defpath))
    path = _find_on_windows(snapshot, name)
    return bool(path) and not _is_store_stub(Path(path))


def why_absent(snapshot: Snapshot, name: str) -> Absence:
    message = f"{name} is not on the PATH"
    if snapshot.places.machine.platform == "win32" and _find_on_windows(snapshot, name):
        message = f"{name} only opens the Microsoft Store"
    return Absence(message, _remedy(snapshot, name))


def _remedy(snapshot: Snapshot, name: str) -> str:
    if snapshot.places.machine.platform == "win32" and name in ("python", "python3"):
        for other in ("python", "py", "python3"):
            if is_installed(snapshot, other):
                return f"write {other}"
        return "install Python"
    if name == "python":
        return "write python3"
    return f"install {name}, or give its full path"


@cache
def _is_on_path(name: str, search_path: str) -> bool:
    return shutil.which(name, path=search_path) is not None


def _find_on_windows(snapshot: Snapshot, name: str) -> str:
    # Git Bash also starts scripts that have no extension.
    return find_program(name, snapshot.derived(_windows_folders), (*WINDOWS_ENDINGS, ""))


def _windows_folders(snapshot: Snapshot) -> list[str]:
    env = snapshot.derived(hook_environment)
    bash = programs.git_bash(env)
    if not bash:
        return programs.path_folders(env)
    bash_folder = Path(bash).parent
    git_folders = [str(bash_folder.parent / folder) for folder in _GIT_BASH_FOLDERS]
    return [str(bash_folder), *git_folders, *programs.path_folders(env)]


def _is_store_stub(program: Path) -> bool:
    """Windows comes with a python.exe and a python3.exe that only open the Store.

    A Python that was installed from the Store has the same paths, but also a folder of its own
    beside them.
    """
    if program.parent.name.lower() != "windowsapps":
        return False
    if program.stem.lower() not in ("python", "python3"):
        return False
    return not any(program.parent.glob("PythonSoftwareFoundation.*"))
