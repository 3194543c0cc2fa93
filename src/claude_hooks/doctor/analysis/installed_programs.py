"""Which shell and which programs a hook finds on this machine."""

import os
import shutil
from functools import cache
from pathlib import Path

from claude_hooks import programs
from claude_hooks.dispatch.running import launching
from claude_hooks.doctor.analysis.code import Code, Command
from claude_hooks.doctor.analysis.hook_code import HookCode
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks_runtime.executables import WINDOWS_ENDINGS, find_program

# Below Git's own folder. Git Bash puts them on the PATH as it starts.
_GIT_BASH_FOLDERS = ("mingw64/bin", "clangarm64/bin", "mingw32/bin", "usr/bin")


def hook_environment(snapshot: Snapshot) -> dict[str, str]:
    """This machine's variables and those of the settings."""
    own = dict(snapshot.derived(HookCode).env)
    # A PATH that counts on being expanded has a finding of its own.
    if "$" in own.get("PATH", ""):
        del own["PATH"]
    return {**snapshot.places.machine.env, **own}


def uses_powershell(snapshot: Snapshot) -> bool:
    return launching.uses_powershell(snapshot.derived(hook_environment), snapshot.places.machine.platform)


def runs_in_powershell(snapshot: Snapshot, code: Code) -> bool:
    return isinstance(code, Command) and not code.is_exec_form and snapshot.derived(uses_powershell)


def is_installed(snapshot: Snapshot, name: str) -> bool:
    if snapshot.places.machine.platform != "win32":
        return _is_on_path(name, snapshot.derived(hook_environment).get("PATH", os.defpath))
    found = _on_windows(snapshot, name)
    return bool(found) and not _is_store_stub(Path(found))


def why_absent(snapshot: Snapshot, name: str) -> tuple[str, str]:
    """What is wrong with a program that is not installed, and what to do."""
    message, remedy = f"{name} is not on the PATH", f"install {name}, or give its full path"
    if snapshot.places.machine.platform != "win32":
        return message, "write python3" if name == "python" else remedy
    if _on_windows(snapshot, name):
        message = f"{name} only opens the Microsoft Store"
    if name in ("python", "python3"):
        working = [other for other in ("python", "py", "python3") if is_installed(snapshot, other)]
        remedy = f"write {working[0]}" if working else "install Python"
    return message, remedy


@cache
def _is_on_path(name: str, search_path: str) -> bool:
    return shutil.which(name, path=search_path) is not None


def _on_windows(snapshot: Snapshot, name: str) -> str:
    # Git Bash also starts scripts that have no extension.
    return find_program(name, snapshot.derived(_windows_folders), (*WINDOWS_ENDINGS, ""))


def _windows_folders(snapshot: Snapshot) -> list[str]:
    env = snapshot.derived(hook_environment)
    bash = programs.git_bash(env)
    if not bash:
        return programs.path_folders(env)
    own = [Path(bash).parent, *(Path(bash).parent.parent / folder for folder in _GIT_BASH_FOLDERS)]
    return [*map(str, own), *programs.path_folders(env)]


def _is_store_stub(program: Path) -> bool:
    """Windows comes with a python.exe and a python3.exe that only open the Store.

    A Python that was installed from the Store has the same paths, but also a folder of its own beside them.
    """
    is_alias = program.parent.name.lower() == "windowsapps" and program.stem.lower() in ("python", "python3")
    return is_alias and not any(program.parent.glob("PythonSoftwareFoundation.*"))
