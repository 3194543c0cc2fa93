"""Where a path lands."""

from __future__ import annotations

import posixpath

from claude_hooks_runtime import globs, paths
from claude_hooks_runtime.shell.run import NOWHERE

# The kinds of place.
VITAL = "vital"  # the project or the home folder as a whole, or a folder near the root
GIT = "git"  # git's own data
OUTSIDE = "outside"  # anything else outside the project
UNCERTAIN = "uncertain"  # a path that cannot be worked out
PROJECT = "project"
DISPOSABLE = "disposable"  # build output, caches and temporary files

_BUILD_OUTPUT = {
    *("build", "dist", "out", "target", "obj", "coverage", "htmlcov", "_build"),
    *("tmp", ".tmp", "temp", ".cache", ".gradle", ".terraform", "Pods"),
    *("node_modules", ".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache"),
    *("__pycache__", ".venv", "venv", ".tox", ".nox", ".eggs"),
    *(".pytest_cache", ".mypy_cache", ".ruff_cache"),
}
_HOME_CACHES = (
    *(".cache", "Library/Caches", "Library/Developer/Xcode/DerivedData", "AppData/Local/Temp"),
    *(".npm/_cacache", ".npm/_npx", ".gradle/caches", ".cargo/registry", ".m2/repository"),
)
# Git itself advises deleting the folders of a rebase.
_GIT_SCRATCH_FOLDERS = ("hooks/", "rebase-merge", "rebase-apply")
_GIT_SCRATCH_ENDINGS = (".lock", ".log", ".swp", "_MSG", "EDITMSG")
_EVERYTHING = ("*", "**", "*.*", ".*", ".[!.]*", ".[^.]*", ".??*", "?*")


def is_build_output(path: str) -> bool:
    return not _BUILD_OUTPUT.isdisjoint(path.split("/"))


def without_wildcards(path: str) -> str:
    """The folder that `dir/*` empties, in place of the pattern."""
    while posixpath.basename(path) in _EVERYTHING:
        path = posixpath.dirname(path)
    return path


class Places:
    def __init__(self, project: str, cwd: str) -> None:
        from claude_hooks_runtime.git import entered_worktree

        self.home = paths.real(paths.home())
        project = paths.real(project)
        self._projects = [project]
        if worktree := entered_worktree(project, paths.real(cwd)):
            self._projects.insert(0, worktree)

    def landing(self, path: str, follows_link: bool) -> str:
        """The real path. `rm link` takes the link itself, but `rm link/` what it leads to."""
        if follows_link:
            return paths.real(path)
        folder, _, name = path.rpartition("/")
        return f"{paths.real_folder(folder)}/{name}"

    def of(self, path: str) -> str:
        """The kind of place that a real path, or a pattern, is in."""
        if path.startswith(NOWHERE):
            return DISPOSABLE if is_build_output(path) else UNCERTAIN
        whole = without_wildcards(path)
        if any(_reaches(whole, folder) for folder in (*self._projects, self.home)):
            empties_temporary_folder = whole in paths.TEMPORARY and whole != path
            return OUTSIDE if empties_temporary_folder else VITAL
        for project in self._projects:
            if whole.startswith(project + "/") and not paths.is_within(self.home, project):
                return _in_project(whole.removeprefix(project + "/"))
        return self._outside_project(whole)

    def _outside_project(self, path: str) -> str:
        if paths.is_within(path, self.home):
            if any(paths.is_within(path, f"{self.home}/{cache}") for cache in _HOME_CACHES):
                return DISPOSABLE
            return OUTSIDE
        if paths.is_temporary(path):
            return DISPOSABLE
        if path.count("/") == 1 and path not in paths.TEMPORARY:  # such as /etc
            return VITAL
        return OUTSIDE

    def is_project(self, path: str) -> bool:
        return without_wildcards(path) in self._projects


def _reaches(pattern: str, folder: str) -> bool:
    """Whether the pattern is the folder, or one above it."""
    if not globs.has_wildcard(pattern) or "/**/" in pattern or paths.is_within(folder, pattern):
        return paths.is_within(folder, pattern)
    pattern_parts = pattern.split("/")
    folder_parts = folder.split("/")
    if len(pattern_parts) > len(folder_parts):
        return False
    return all(map(globs.shell_matches, pattern_parts, folder_parts))


def _in_project(relative_path: str) -> str:
    first, _, rest = relative_path.removeprefix("**/").partition("/")
    if globs.shell_matches(first, ".git"):
        if rest.startswith(_GIT_SCRATCH_FOLDERS) or rest.endswith(_GIT_SCRATCH_ENDINGS):
            return DISPOSABLE
        return GIT
    if is_build_output(relative_path):
        return DISPOSABLE
    return PROJECT
