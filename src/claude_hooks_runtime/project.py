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
_MOST_WALKED = 20_000


class Project:
    def __init__(self, call: Call, root: str = "") -> None:
        self.call = call
        self.start = os.path.realpath(call.project)
        """Where the session began. A worktree without tools of its own borrows them from there."""
        self.root = root or entered_worktree(self.start, os.path.realpath(call.cwd)) or self.start
        self.repository = repository_root(self.root)
        self.top = self.repository if self.repository not in ("", os.path.expanduser("~")) else self.root

    def checkout_of(self, path: str) -> Project | None:
        """The project that a path belongs to: this one, a checkout inside it, or another of its worktrees."""
        first = self if self.root == self.start else Project(self.call, self.start)
        checkout = repository_root(path)
        if is_within(path, first.top):
            is_nested = checkout != first.top and is_within(checkout, first.top)
            project = Project(self.call, checkout) if is_nested else first
        elif checkout and first.repository and common_folder(checkout) == common_folder(first.repository):
            project = Project(self.call, checkout)
        else:
            return None
        return project if path == project.top or project.owns(path) else None

    def owns(self, path: str) -> bool:
        """Whether this is the project's own work: not outside it, not a dependency, not an installed hook."""
        if not is_within(path, self.top):
            return False
        name = path[len(self.top) :].replace(os.sep, "/")
        return _FOREIGN_FOLDERS.isdisjoint(name.split("/")) and ".claude/hooks/claude-hooks/" not in name

    def files(self, folder: str) -> list[str]:
        """The files below a folder, without hidden folders, dependencies and build output, up to a limit."""
        return sorted(map(os.path.normpath, files_under(folder, _MOST_WALKED, enters_hidden=False)))

    def name(self, path: str) -> str:
        return os.path.relpath(path, self.root).replace(os.sep, "/")

    def folders_above(self, path: str) -> list[str]:
        """From the folder of a file, or from a folder itself, up to the top of the project."""
        return [folder for folder in _upward(path) if is_within(folder, self.top) and os.path.isdir(folder)]

    def nearest(self, path: str, *markers: str) -> str:
        """The closest folder above a file that has one of the markers; empty if there is none."""
        return next((folder for folder in self.folders_above(path) if has_marker(folder, markers)), "")


def has_marker(folder: str, markers: Iterable[str]) -> bool:
    """A marker is a file's name or the start of one (`name*`), and may add text that is in it (`name:text`)."""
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
    is_shell = first_line.startswith("#!") and {"sh", "bash", "dash", "ksh"} & {*first_line.replace("/", " ").split()}
    return ".sh" if is_shell else ""


def _upward(path: str) -> Iterator[str]:
    yield path
    while path != (path := os.path.dirname(path)):
        yield path
