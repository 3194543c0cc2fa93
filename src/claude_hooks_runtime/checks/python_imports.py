"""Making Python import the code under test, and not the same package from another checkout."""

from __future__ import annotations

import os
from typing import Any

from claude_hooks_runtime import markers
from claude_hooks_runtime.checks.tools import Job


def top_package(path: str) -> str:
    """The outermost package that holds a file, or the file itself."""
    while os.path.isfile(os.path.join(os.path.dirname(path), "__init__.py")) and path != os.path.dirname(path):
        path = os.path.dirname(path)
    return path


def import_path(job: Job[Any], *first: str) -> dict[str, str]:
    """PYTHONPATH for a job. An editable install points at the checkout where the session began.

    In a copy or another worktree, the folders that hold the changed packages therefore have to come before it.
    """
    project = job.project
    folders = list(first)
    if job.copy or project.root != project.start:
        for change in job.changes:
            package = project.nearest(change.path, *markers.PYTHON) or job.folder
            folders += [os.path.join(package, "src"), package]
            if (top := top_package(change.path)) != change.path:
                folders.append(os.path.dirname(top))
    paths = [job.path(folder) for folder in dict.fromkeys(folders) if os.path.isdir(folder)]
    inherited = [job.path(path) for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path]
    return {"PYTHONPATH": os.pathsep.join(paths + inherited)} if paths + inherited else {}
