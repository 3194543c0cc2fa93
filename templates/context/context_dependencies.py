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

_DEPENDENCY_LIST = (
    r"""(?ms)^\[project\]\s*$(?:(?!^\[).)*?^dependencies\s*=\s*\[((?:"[^"]*"|'[^']*'|#[^\n]*|[^]"'#])*)"""
)
_REQUIREMENT = r"\s*([A-Za-z0-9][\w.-]*)\s*(?:[\[<>=!~@(#\\][^;]*)?"  # one with a `;` may be for another system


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
    return [name for name in names if not any(os.path.isdir(f"{folder}/node_modules/{name}") for folder in above)]


def _python(project: Project) -> list[str]:
    lines = read_text(f"{project.root}/requirements.txt").splitlines()
    pyproject = read_text(f"{project.root}/pyproject.toml")
    if pyproject and (declared := re.search(_DEPENDENCY_LIST, pyproject)):
        lines += [one or two for one, two in re.findall(r"""#.*|"([^"]*)"|'([^']*)'""", declared[1])]
    names = [match[1] for line in lines if (match := re.fullmatch(_REQUIREMENT, line))]
    if not names:
        return []
    installed = {_canonical(entry.partition("-")[0]) for folder in _sites(project) for entry in os.listdir(folder)}
    return [name for name in dict.fromkeys(names) if _canonical(name) not in installed]


def _sites(project: Project) -> list[str]:
    """The package folders of the project's environment; without one, of the Python that runs this hook."""
    own = [f"{folder}/{name}" for folder in project.folders_above(project.root) for name in (".venv", "venv")]
    for prefix in filter(None, [*own, os.environ.get("VIRTUAL_ENV"), os.environ.get("CONDA_PREFIX")]):
        if found := glob(f"{escape(prefix)}/lib/*/site-packages") + glob(f"{escape(prefix)}/Lib/site-packages"):
            return found
    site.main()  # Hooks start without it, which saves time.
    return [folder for folder in sys.path if folder.endswith("-packages") and os.path.isdir(folder)]


def _canonical(name: str) -> str:
    return name.lower().replace("-", "_").replace(".", "_")
