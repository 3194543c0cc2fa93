"""Declared dependencies that are not installed, found by looking at folders alone."""

from __future__ import annotations

import json
import os
import re
import site
import sys
from collections.abc import Iterator
from glob import escape, glob

from claude_hooks_runtime.project import Project
from claude_hooks_runtime.storage import read_text
from claude_hooks_runtime.wording import listing

# Python 3.9 has no TOML parser.
_DEPENDENCY_LIST = (
    r"(?ms)^\[project\]\s*$(?:(?!^\[).)*?"  # in this section,
    r"^dependencies\s*=\s*\["  # after this key,
    r"""((?:"[^"]*"|'[^']*'|#[^\n]*|[^]"'#])*)"""  # up to a `]` outside of strings and comments
)
_COMMENT_OR_STRING = r"""#.*|"([^"]*)"|'([^']*)'"""
# A name, and perhaps extras or a version. One with a `;` may be for another system.
_REQUIREMENT = r"\s*([A-Za-z0-9][\w.-]*)\s*(?:[\[<>=!~@(#\\][^;]*)?"


def missing_dependencies(project: Project) -> Iterator[str]:
    for kind, missing in (("Node", _node(project)), ("Python", _python(project))):
        if missing:
            yield f"{kind} dependencies that are not installed: {listing(missing)}"


def _node(project: Project) -> list[str]:
    try:
        package = json.loads(read_text(f"{project.root}/package.json"))
        names = [*package.get("dependencies", {}), *package.get("devDependencies", {})]
    except (ValueError, AttributeError, TypeError):
        return []
    if project.nearest(project.root, ".pnp.cjs"):  # Yarn's way to do without node_modules
        return []
    above = project.folders_above(project.root)
    return [name for name in names if not _is_node_module(name, above)]


def _is_node_module(name: str, folders: list[str]) -> bool:
    return any(os.path.isdir(f"{folder}/node_modules/{name}") for folder in folders)


def _python(project: Project) -> list[str]:
    names = []
    for requirement in _requirements(project):
        if match := re.fullmatch(_REQUIREMENT, requirement):
            names.append(match[1])
    if not names:
        return []
    installed: set[str] = set()
    for folder in _sites(project):
        installed.update(_canonical(entry.partition("-")[0]) for entry in os.listdir(folder))
    return [name for name in dict.fromkeys(names) if _canonical(name) not in installed]


def _requirements(project: Project) -> Iterator[str]:
    yield from read_text(f"{project.root}/requirements.txt").splitlines()
    pyproject = read_text(f"{project.root}/pyproject.toml")
    if not pyproject:
        return
    if declared := re.search(_DEPENDENCY_LIST, pyproject):
        for double_quoted, single_quoted in re.findall(_COMMENT_OR_STRING, declared[1]):
            yield double_quoted or single_quoted


def _sites(project: Project) -> list[str]:
    """The package folders of the project's environment, or else of the Python that runs this."""
    for environment in _possible_environments(project):
        prefix = escape(environment)
        folders = glob(f"{prefix}/lib/*/site-packages") + glob(f"{prefix}/Lib/site-packages")
        if folders:
            return folders
    site.main()  # Hooks start without it, which saves time.
    return [folder for folder in sys.path if folder.endswith("-packages") and os.path.isdir(folder)]


def _possible_environments(project: Project) -> Iterator[str]:
    for folder in project.folders_above(project.root):
        yield f"{folder}/.venv"
        yield f"{folder}/venv"
    for variable in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        if environment := os.environ.get(variable):
            yield environment


def _canonical(name: str) -> str:
    return name.lower().replace("-", "_").replace(".", "_")
