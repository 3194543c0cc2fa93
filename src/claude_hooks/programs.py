"""Finding the programs that are started to check a project, and the client's shells on Windows."""

import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from claude_hooks.settings.places import Places
from claude_hooks_runtime.executables import WINDOWS_ENDINGS, find_program

GIT_BASH_VARIABLE = "CLAUDE_CODE_GIT_BASH_PATH"
_SHELL_NAMES = ("bash.exe", "sh.exe", "bash", "sh")
_USUAL_GIT_BASHES = (
    r"C:\Program Files\Git\bin\bash.exe",
    r"C:\Program Files (x86)\Git\bin\bash.exe",
)
# Where the client looks for PowerShell 7 if it is not on the PATH: a variable, and a path below it.
_USUAL_PWSHS = (
    ("PROGRAMFILES", "PowerShell/7/pwsh.exe"),
    ("LOCALAPPDATA", "Microsoft/WindowsApps/pwsh.exe"),
    ("USERPROFILE", ".dotnet/tools/pwsh.exe"),
)
_WINDOWS_POWERSHELL = "System32/WindowsPowerShell/v1.0/powershell.exe"


def path_folders(env: Mapping[str, str]) -> list[str]:
    return env.get("PATH", os.defpath).split(os.pathsep)


def on_path(name: str, env: Mapping[str, str], platform: str) -> str | None:
    return find_program(name, path_folders(env), _endings(platform)) or None


def outside_program(places: Places, name: str, not_in: Collection[str] = ()) -> str | None:
    """The program on the PATH, but not one that the project supplies.

    A project can do that through `.` or `node_modules/.bin`.
    """
    for folder in path_folders(places.machine.env):
        program = find_program(name, [folder], _endings(places.machine.platform))
        if program and folder not in not_in and not _is_in_project(places, program):
            return program
    return None


def _endings(platform: str) -> tuple[str, ...]:
    if platform == "win32":
        return WINDOWS_ENDINGS
    return ("",)


def _is_in_project(places: Places, program: str) -> bool:
    paths = (Path(program), Path(os.path.realpath(program)))
    for root in (places.project, places.git_root):
        # The home directory and the top of the file system hold the user's own programs.
        if not root or places.machine.is_home(root) or root == root.parent:
            continue
        if any(path.is_relative_to(root) for path in paths):
            return True
    return False


def outside_bash(places: Places) -> str | None:
    """The system's own bash; on Windows, that of Git."""
    if os.name != "nt":
        return find_program("bash", os.defpath.split(os.pathsep)) or None
    bash = git_bash(places.machine.env)
    if not bash or _is_in_project(places, bash):
        return None
    return bash


def git_bash(env: Mapping[str, str]) -> str | None:
    """The bash that the client finds on Windows. It looks in these places, in this order."""
    chosen = env.get(GIT_BASH_VARIABLE, "")
    candidates = list(_USUAL_GIT_BASHES)
    if os.path.isabs(chosen) and os.path.basename(chosen).lower() in _SHELL_NAMES:
        candidates.insert(0, chosen)
    if git := on_path("git", env, "win32"):
        # From other shells it is cmd\git.exe. Inside Git Bash it is mingw64\bin\git.exe, which is
        # a folder deeper.
        candidates += [str(folder / "bin" / "bash.exe") for folder in Path(git).parents[1:3]]
    return _first_file(candidates)


def powershell(env: Mapping[str, str], platform: str) -> str | None:
    """The PowerShell that the client finds: version 7 if it can, and otherwise Windows' own 5.1."""
    if platform != "win32":
        return on_path("pwsh", env, platform) or on_path("powershell", env, platform)
    candidates = [on_path("pwsh", env, platform)]
    for variable, rest in _USUAL_PWSHS:
        if env.get(variable):
            candidates.append(str(Path(env[variable], rest)))
    candidates.append(on_path("powershell", env, platform))
    candidates.append(str(Path(env.get("SYSTEMROOT", r"C:\Windows"), _WINDOWS_POWERSHELL)))
    return _first_file(candidates)


def _first_file(candidates: Iterable[str | None]) -> str | None:
    for path in candidates:
        if path and os.path.isfile(path):
            return path
    return None
