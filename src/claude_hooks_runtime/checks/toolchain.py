"""Finding a tool where the project's people would: in its environment, and only then on PATH."""

from __future__ import annotations

import os
from typing import NamedTuple

from claude_hooks_runtime import programs
from claude_hooks_runtime.checks.package_scripts import declares
from claude_hooks_runtime.hook import Notice
from claude_hooks_runtime.memory import Memory
from claude_hooks_runtime.project import Project, find_program

_ENVIRONMENTS = (".venv", "venv", "env", ".env", ".pixi/envs/default")
_SECONDS_TO_ANSWER = 20


class _Manager(NamedTuple):
    """A tool that keeps a Python environment outside the project."""

    name: str
    arguments: tuple[str, ...]
    """These make it print where the environment is."""
    markers: tuple[str, ...]


_MANAGERS = (
    _Manager(
        name="poetry",
        arguments=("env", "info", "--path"),
        markers=("poetry.lock", "pyproject.toml:[tool.poetry"),
    ),
    _Manager(name="pipenv", arguments=("--venv",), markers=("Pipfile",)),
    _Manager(
        name="hatch",
        arguments=("env", "find", "default"),
        markers=("hatch.toml", "pyproject.toml:[tool.hatch.envs"),
    ),
)


class Program(NamedTuple):
    name: str
    command: list[str]
    variables: dict[str, str]
    is_installed_here: bool
    """False for one that was only found on PATH."""


def locate(project: Project, name: str, folder: str, asks_manager: bool) -> Program | None:
    """The program that serves the files in a folder."""
    environment = python_environment(project, folder, asks_manager)
    own_folders = _own_folders(project, folder, environment)
    variables = programs.OFFLINE | _activated(own_folders, environment)
    if path := find_program(name, own_folders):
        return Program(name, [path], variables, is_installed_here=True)
    if command := _through_yarn(project, name, folder):
        return Program(name, command, variables, is_installed_here=True)
    if path := find_program(name):
        return Program(name, [path], variables, is_installed_here=False)
    return None


def _through_yarn(project: Project, name: str, folder: str) -> list[str]:
    """The command for a program that is installed with Plug'n'Play; empty for any other."""
    yarn = yarn_without_modules(project, folder)
    if not yarn:
        return []
    declaring = [above for above in project.folders_above(folder) if declares(above, name)]
    if not declaring:
        return []
    if declaring[0] == project.nearest(folder, "package.json"):
        return [*yarn, "run", "--binaries-only", name]
    return [*yarn, "run", "--top-level", "--binaries-only", name]


def shell_variables(project: Project, folder: str) -> dict[str, str]:
    """For a shell command that names the project's tools."""
    environment = python_environment(project, folder)
    return _activated(_own_folders(project, folder, environment), environment)


def python_environment(project: Project, folder: str, asks_manager: bool = True) -> str:
    """The folder of the project's virtual environment; empty if it has none."""
    names = list(_ENVIRONMENTS)
    if uv_environment := os.environ.get("UV_PROJECT_ENVIRONMENT"):
        names.insert(0, uv_environment)
    for above in _nearest_first(project, folder):
        for name in names:
            environment = os.path.join(above, name)
            if _is_environment(environment):
                return environment
    if not asks_manager:
        return ""
    for manager in _MANAGERS:
        if package := project.nearest(folder, *manager.markers):
            return _managed_environment(project, package, manager)
    return ""


def python_of(environment: str) -> str:
    return find_program("python", _program_folders(environment))


def yarn_without_modules(project: Project, folder: str) -> list[str]:
    """The command for Yarn where the project uses Plug'n'Play, and so has no `.bin` folder."""
    top = project.nearest(folder, ".pnp.cjs")
    if not top:
        return []
    releases = os.path.join(top, ".yarn", "releases")
    if yarn := find_program("yarn"):
        return [yarn]
    if os.path.isdir(releases) and os.listdir(releases):
        return ["node", os.path.join(releases, max(os.listdir(releases)))]
    raise Notice("yarn is not on PATH, so the project's tools were not run.")


def _is_environment(folder: str) -> bool:
    if not any(map(os.path.isdir, _program_folders(folder))):
        return False
    # A folder with so general a name as `env` has to prove it.
    is_general = os.path.basename(folder) in ("env", ".env")
    return not is_general or os.path.isfile(os.path.join(folder, "pyvenv.cfg"))


def _managed_environment(project: Project, folder: str, manager: _Manager) -> str:
    """Asking takes about a second, so the answer is kept for the session."""
    memory = Memory(project.call, project.call.session, "environment", folder)
    if known := memory.load():
        return str(known["environment"])
    program = find_program(manager.name)
    if not program:
        return ""
    command = [program, *manager.arguments]
    code, output, _ = programs.capture(command, folder, timeout=_SECONDS_TO_ANSWER)
    environment = os.fsdecode(output).strip().rpartition("\n")[2]
    if code or not os.path.isabs(environment) or not _is_environment(environment):
        return ""
    memory.store({"environment": environment})
    return environment


def _nearest_first(project: Project, folder: str) -> list[str]:
    return list(dict.fromkeys([*project.folders_above(folder), project.start]))


def _program_folders(environment: str) -> list[str]:
    return [os.path.join(environment, name) for name in ("bin", "Scripts")]


def _own_folders(project: Project, folder: str, environment: str) -> list[str]:
    folders = _program_folders(environment) if environment else []
    for above in _nearest_first(project, folder):
        folders.append(os.path.join(above, "node_modules", ".bin"))
    return [folder for folder in folders if os.path.isdir(folder)]


def _activated(own_folders: list[str], environment: str) -> dict[str, str]:
    variables = {"PATH": os.pathsep.join([*own_folders, *os.get_exec_path()])}
    if environment:
        variables["VIRTUAL_ENV"] = environment
    return variables
