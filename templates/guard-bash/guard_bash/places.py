"""Where a path lands."""

from __future__ import annotations

import posixpath

from claude_hooks_runtime import globs, paths
from claude_hooks_runtime.git import entered_worktree
from claude_hooks_runtime.shell.run import NOWHERE

VITAL, GIT, OUTSIDE, UNCERTAIN, PROJECT, DISPOSABLE = "vital", "git", "outside", "uncertain", "project", "disposable"

_BUILD_OUTPUT = {
    *("build", "dist", "out", "target", "obj", "coverage", "htmlcov", "tmp", ".tmp", "temp", ".cache", "_build"),
    *("node_modules", ".next", ".nuxt", ".svelte-kit", ".turbo", ".parcel-cache", ".gradle", ".terraform", "Pods"),
    *("__pycache__", ".venv", "venv", ".tox", ".nox", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".eggs"),
}
_CACHES = (
    *(".cache", "Library/Caches", "Library/Developer/Xcode/DerivedData", ".npm/_cacache", ".npm/_npx"),
    *(".gradle/caches", ".cargo/registry", ".m2/repository", "AppData/Local/Temp"),
)
_GIT_SCRATCH = ("hooks/", "rebase-merge", "rebase-apply")  # git itself advises deleting the last two
_EVERYTHING = ("*", "**", "*.*", ".*", ".[!.]*", ".[^.]*", ".??*", "?*")


def is_build_output(path: str) -> bool:
    return not _BUILD_OUTPUT.isdisjoint(path.split("/"))


def without_wildcards(path: str) -> str:
    """The folder that `dir/*` empties, in place of the pattern."""
    while (parts := posixpath.split(path))[1] in _EVERYTHING:
        path = parts[0]
    return path


class Places:
    def __init__(self, project: str, cwd: str) -> None:
        self.home = paths.real(paths.home())
        project = paths.real(project)
        self._projects = list(filter(None, [entered_worktree(project, paths.real(cwd)), project]))

    def landing(self, path: str, follows_link: bool) -> str:
        """The real path. `rm link` takes the link itself, but `rm link/` what it leads to."""
        folder, _, name = path.rpartition("/")
        return paths.real(path) if follows_link else f"{paths.real_folder(folder)}/{name}"

    def of(self, path: str) -> str:
        """The kind of place that a real path, or a pattern, is in."""
        if path.startswith(NOWHERE):
            return DISPOSABLE if is_build_output(path) else UNCERTAIN
        whole = without_wildcards(path)
        if any(_reaches(whole, folder) for folder in (*self._projects, self.home)):
            return OUTSIDE if whole in paths.TEMPORARY and whole != path else VITAL
        for project in self._projects:
            if whole.startswith(project + "/") and not paths.is_within(self.home, project):
                return _in_project(whole[len(project) + 1 :])
        if paths.is_within(whole, self.home):
            return DISPOSABLE if any(paths.is_within(whole, f"{self.home}/{name}") for name in _CACHES) else OUTSIDE
        if paths.is_temporary(whole):
            return DISPOSABLE
        return VITAL if whole.count("/") == 1 and whole not in paths.TEMPORARY else OUTSIDE

    def is_project(self, path: str) -> bool:
        return without_wildcards(path) in self._projects


def _reaches(pattern: str, folder: str) -> bool:
    """Whether the pattern is the folder, or one above it."""
    if not globs.has_wildcard(pattern) or "/**/" in pattern or paths.is_within(folder, pattern):
        return paths.is_within(folder, pattern)
    wanted, names = pattern.split("/"), folder.split("/")
    return len(wanted) <= len(names) and all(map(globs.shell_matches, wanted, names))


def _in_project(name: str) -> str:
    first, _, rest = name.removeprefix("**/").partition("/")
    if first == ".git" or (globs.has_wildcard(first) and globs.shell_matches(first, ".git")):
        is_harmless = rest.endswith((".lock", ".log", ".swp", "_MSG", "EDITMSG")) or rest.startswith(_GIT_SCRATCH)
        return DISPOSABLE if is_harmless else GIT
    return DISPOSABLE if is_build_output(name) else PROJECT
