"""What git knows of a session's work: the revision that it began on, and the files that differ."""

from __future__ import annotations

import os

from claude_hooks_runtime import git
from claude_hooks_runtime.project import Project

_REFLOG = ("log", "--walk-reflogs", "-n", "500", "--date=unix", "--format=%gd %gs")
"""Prints lines such as `HEAD@{1700000000} commit: Add a test`, newest first."""
_STATUS = ("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", ".")
_STATUS_PREFIX = len("?? ")
_MOST_NAMED_TO_GIT = 200


def revision_before(repository: str, commits: int, since: float) -> str:
    """The revision that was checked out before the last `commits` commits since a time.

    The log's times are whole seconds, too coarse to go by alone.
    """
    log = git.output(repository, *_REFLOG) or ""
    revision = "HEAD"
    for steps_back, entry in enumerate(log.splitlines(), 1):
        selector, _, action = entry.partition("} ")
        seconds = int(selector.rpartition("{")[2])
        if not commits or seconds < int(since):
            break
        if action.startswith("commit"):
            revision = f"HEAD@{{{steps_back}}}"
            commits -= 1
    return revision


def differing_files(project: Project, base: str) -> list[str]:
    """The files that differ from a revision, deleted and untracked ones too; without git, all."""
    if not project.repository:
        return project.files(project.root)
    status = git.listed(project.top, *_STATUS) or []
    names = {entry[_STATUS_PREFIX:] for entry in status}
    if base != "HEAD":
        names.update(_committed_since(project, base))
    paths = [_full_path(project, name) for name in names]
    return sorted(path for path in paths if project.owns(path) and not os.path.isdir(path))


def tracked_files(project: Project, paths: set[str]) -> list[str]:
    """Those of the paths that git tracks; none if they are too many to ask about."""
    files = [f":(literal){path}" for path in paths if project.owns(path) and os.path.isfile(path)]
    if not project.repository or not 0 < len(files) <= _MOST_NAMED_TO_GIT:
        return []
    names = git.listed(project.repository, "ls-files", "-z", "--", *files) or []
    return [_full_path(project, name) for name in names]


def _committed_since(project: Project, base: str) -> list[str]:
    names = git.listed(project.top, "diff", "--name-only", "-z", "--no-renames", base, "--")
    if names is None:  # it was the first commit
        names = git.listed(project.top, "ls-files", "-z", "--full-name")
    return names or []


def _full_path(project: Project, name: str) -> str:
    return os.path.normpath(os.path.join(project.repository, name))
