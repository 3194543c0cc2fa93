"""Running cargo so that it leaves no build folder or lock file where there was none."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from claude_hooks_runtime.programs import cache_path
from claude_hooks_runtime.project import Project


def workspace_of(project: Project, folder: str) -> str:
    return project.nearest(folder, "Cargo.toml:[workspace") or folder


@contextmanager
def cargo_workspace(project: Project, folder: str) -> Iterator[dict[str, str]]:
    """Gives the variables for cargo."""
    workspace = workspace_of(project, folder)
    lock_file = os.path.join(workspace, "Cargo.lock")
    had_lock_file = os.path.lexists(lock_file)
    has_target_folder = os.path.isdir(os.path.join(workspace, "target"))
    variables = {}
    if "CARGO_TARGET_DIR" not in os.environ and not has_target_folder:
        variables["CARGO_TARGET_DIR"] = cache_path("cargo", workspace)
    try:
        yield variables
    finally:
        if not had_lock_file:
            with suppress(FileNotFoundError):
                os.unlink(lock_file)
