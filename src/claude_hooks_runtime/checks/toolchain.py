"""Finding a tool where the project's own people would: in its environment, and only then on PATH."""

from __future__ import annotations

import os
from typing import NamedTuple

from claude_hooks_runtime import programs
from claude_hooks_runtime.checks.package_scripts import declares
from claude_hooks_runtime.hook import Notice
from claude_hooks_runtime.memory import Memory
from claude_hooks_runtime.project import Project, find_program

_PYTHON_TOOLS = ("ruff", "black", "flake8", "pylint", "mypy", "pyright", "basedpyright", "pytest")
_ENVIRONMENTS = (".venv", "venv", "env", ".env", ".pixi/envs/default")
# The tools that keep an environment outside the project: their markers, and how to ask them where it is.
_MANAGERS = (
    (("poetry.lock", "pyproject.toml:[tool.poetry"), ("poetry", "env", "info", "--path")),
    (("Pipfile",), ("pipenv", "--venv")),
    (("hatch.toml", "pyproject.toml:[tool.hatch.envs"), ("hatch", "env", "find", "default")),
)
_SECONDS_TO_ANSWER = 20


class Program(NamedTuple):
    name: str
    command: list[str]
    variables: dict[str, str]
    is_installed_here: bool
    """False for one that was only found on PATH."""


def locate(project: Project, name: str, folder: str) -> Program | None:
    """The program that serves the files in a folder."""
    environment = python_environment(project, folder, asks_manager=name in _PYTHON_TOOLS)
    own_folders = _own_folders(project, folder, environment)
    variables = programs.OFFLINE | _activated(own_folders, environment)
    if path := find_program(name, own_folders):
        return Program(name, [path], variables, True)
    if yarn := yarn_without_modules(project, folder):
        declaring = [above for above in project.folders_above(folder) if declares(above, name)]
        if declaring:
            is_own_package = declaring[0] == project.nearest(folder, "package.json")
            where = [] if is_own_package else ["--top-level"]
            return Program(name, [*yarn, "run", *where, "--binaries-only", name], variables, True)
    if path := find_program(name):
        return Program(name, [path], variables, False)
    return None


def require(project: Project, name: str, folder: str) -> Program:
    if program := locate(project, name, folder):
        return program
    raise Notice(f"{name} is not in the project's environment or on PATH, so it was not run.")


def shell_variables(project: Project, folder: str) -> dict[str, str]:
    """For a shell command that names the project's tools."""
    environment = python_environment(project, folder)
    return _activated(_own_folders(project, folder, environment), environment)


def python_environment(project: Project, folder: str, asks_manager: bool = True) -> str:
    """The folder of the project's virtual environment; empty if it has none."""
    names = [*filter(None, [os.environ.get("UV_PROJECT_ENVIRONMENT")]), *_ENVIRONMENTS]
    for above in _nearest_first(project, folder):
        for name in names:
            environment = os.path.join(above, name)
            if _is_environment(environment):
                return environment
    if not asks_manager:
        return ""
    for markers, question in _MANAGERS:
        if home := project.nearest(folder, *markers):
            return _managed_environment(project, home, question)
    return ""


def python_of(environment: str) -> str:
    return find_program("python", _program_folders(environment))


def yarn_without_modules(project: Project, folder: str) -> list[str]:
    """The command for Yarn where the project uses Plug'n'Play, which has no `node_modules/.bin`."""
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


def _managed_environment(project: Project, folder: str, question: tuple[str, ...]) -> str:
    """Asking takes about a second, so the answer is kept for the session."""
    memory = Memory(project.call, project.call.session, "environment", folder)
    if known := memory.load():
        return str(known["environment"])
    environment = ""
    if manager := find_program(question[0]):
        code, output, _ = programs.capture([manager, *question[1:]], folder, timeout=_SECONDS_TO_ANSWER)
        answer = os.fsdecode(output).strip().rpartition("\n")[2]
        if not code and os.path.isabs(answer) and _is_environment(answer):
            environment = answer
            memory.store({"environment": environment})
    return environment


def _nearest_first(project: Project, folder: str) -> list[str]:
    return list(dict.fromkeys([*project.folders_above(folder), project.start]))


def _program_folders(environment: str) -> list[str]:
    return [os.path.join(environment, name) for name in ("bin", "Scripts")]


def _own_folders(project: Project, folder: str, environment: str) -> list[str]:
    folders = _program_folders(environment) if environment else []
    folders += [os.path.join(above, "node_modules", ".bin") for above in _nearest_first(project, folder)]
    return [folder for folder in folders if os.path.isdir(folder)]


def _activated(own_folders: list[str], environment: str) -> dict[str, str]:
    variables = {"PATH": os.pathsep.join([*own_folders, *os.get_exec_path()])}
    if environment:
        variables["VIRTUAL_ENV"] = environment
    return variables
