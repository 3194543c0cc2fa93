"""The tree that Claude works in, and what lies nearest to a file in it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from claude_hooks_runtime.executables import find_program as find_program
from claude_hooks_runtime.git import common_folder, entered_worktree, repository_root
from claude_hooks_runtime.globs import files_under
from claude_hooks_runtime.hook import Call
from claude_hooks_runtime.paths import is_within
from claude_hooks_runtime.storage import read_text

SCRIPT_SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_FOREIGN_FOLDERS = {".git", ".venv", "venv", "node_modules", "__pycache__", "claude-hooks.local"}
_INSTALLED_HOOKS = ".claude/hooks/claude-hooks/"
_SHELLS = {"sh", "bash", "dash", "ksh"}
_MOST_WALKED = 20_000


class Project:
    def __init__(self, call: Call, root: str = "") -> None:
        self.call = call
        self.start = os.path.realpath(call.project)
        """Where the session began. A worktree without tools of its own borrows them from there."""
        self.root = root or entered_worktree(self.start, os.path.realpath(call.cwd)) or self.start
        """Where Claude works now."""
        self.repository = repository_root(self.root)
        self.top = self.repository
        """The outermost folder that belongs to the project."""
        if self.repository in ("", os.path.expanduser("~")):
            self.top = self.root

    def checkout_of(self, path: str) -> Project | None:
        """The project that a path belongs to: this one, a checkout in it, or another worktree."""
        main = self if self.root == self.start else Project(self.call, self.start)
        checkout = repository_root(path)
        if is_within(path, main.top):
            is_nested = checkout != main.top and is_within(checkout, main.top)
            project = Project(self.call, checkout) if is_nested else main
        elif main._shares_repository_with(checkout):
            project = Project(self.call, checkout)
        else:
            return None
        if path == project.top or project.owns(path):
            return project
        return None

    def _shares_repository_with(self, checkout: str) -> bool:
        if not checkout or not self.repository:
            return False
        return common_folder(checkout) == common_folder(self.repository)

    def owns(self, path: str) -> bool:
        """Whether a path is in the project, and neither a dependency nor an installed hook."""
        if not is_within(path, self.top):
            return False
        name = path[len(self.top) :].replace(os.sep, "/")
        return _FOREIGN_FOLDERS.isdisjoint(name.split("/")) and _INSTALLED_HOOKS not in name

    def files(self, folder: str) -> list[str]:
        """The files below a folder, up to a limit.

        Hidden folders, dependencies and build output are left out.
        """
        return sorted(map(os.path.normpath, files_under(folder, _MOST_WALKED, enters_hidden=False)))

    def name(self, path: str) -> str:
        return os.path.relpath(path, self.root).replace(os.sep, "/")

    def folders_above(self, path: str) -> list[str]:
        """From the folder of a file, or from a folder itself, up to the top of the project."""
        inside = [folder for folder in _upward(path) if is_within(folder, self.top)]
        return [folder for folder in inside if os.path.isdir(folder)]

    def nearest(self, path: str, *markers: str) -> str:
        """The closest folder above a file that has one of the markers; empty if there is none."""
        for folder in self.folders_above(path):
            if has_marker(folder, markers):
                return folder
        return ""


def has_marker(folder: str, markers: Iterable[str]) -> bool:
    """Whether the folder has one of the markers.

    A marker is a file's name (`name`) or the start of one (`name*`). It may add text that the file
    has to hold (`name:text`).
    """
    for marker in markers:
        name, _, text = marker.partition(":")
        for path in _marked_files(os.path.join(folder, name)):
            if not text or text in read_text(path):
                return True
    return False


def _marked_files(pattern: str) -> list[str]:
    if not pattern.endswith("*"):
        return [pattern] if os.path.exists(pattern) else []
    folder, start = os.path.split(pattern[:-1])
    if not os.path.isdir(folder):
        return []
    return [os.path.join(folder, name) for name in os.listdir(folder) if name.startswith(start)]


def suffix(path: str) -> str:
    """A file's extension; `.sh` for a shell script that has none."""
    if extension := os.path.splitext(path)[1].lower():
        return extension
    first_line = read_text(path, 200).partition("\n")[0]
    if first_line.startswith("#!") and _SHELLS.intersection(first_line.replace("/", " ").split()):
        return ".sh"
    return ""


def _upward(path: str) -> Iterator[str]:
    yield path
    while path != os.path.dirname(path):
        path = os.path.dirname(path)
        yield path
