"""Making Python import the code under test, and not the same package from another checkout."""

from __future__ import annotations

import os
from typing import Any

from claude_hooks_runtime import markers
from claude_hooks_runtime.checks.tools import Job
from claude_hooks_runtime.paths import is_within


def top_package(path: str, root: str) -> str:
    """The outermost package below `root` that holds a file, or the file itself."""
    top = path
    folder = os.path.dirname(path)
    while folder != root and is_within(folder, root):
        if os.path.isfile(os.path.join(folder, "__init__.py")):
            top = folder
        folder = os.path.dirname(folder)
    return top


def import_path(job: Job[Any], *first: str) -> dict[str, str]:
    """PYTHONPATH for a job. An editable install points at the checkout where the session began.

    In a copy or another worktree, the folders that hold the changed packages therefore have to
    come before it.
    """
    folders = list(first)
    if job.copy or job.project.root != job.project.start:
        for change in job.changes:
            folders += _import_roots(job, change.path)
    paths = [folder for folder in dict.fromkeys(folders) if os.path.isdir(folder)]
    paths += [path for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path]
    if not paths:
        return {}
    return {"PYTHONPATH": os.pathsep.join(map(job.path, paths))}


def _import_roots(job: Job[Any], path: str) -> list[str]:
    """The folders from which a file may be imported."""
    package = job.project.nearest(path, *markers.PYTHON) or job.folder
    roots = [os.path.join(package, "src"), package]
    top = top_package(path, package)
    if top != path:
        roots.append(os.path.dirname(top))
    return roots
