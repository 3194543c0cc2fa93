"""The tree that Claude works in, and what lies nearest to a file in it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from claude_hooks_runtime.git import entered_worktree, repository_root
from claude_hooks_runtime.globs import files_under
from claude_hooks_runtime.hook import Call, Notice
from claude_hooks_runtime.paths import is_within
from claude_hooks_runtime.storage import read_text

SCRIPT_SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_TOOL_FOLDERS = (".venv/bin", ".venv/Scripts", "venv/bin", "venv/Scripts", "node_modules/.bin")
_FOREIGN_FOLDERS = {".git", ".venv", "venv", "node_modules", "__pycache__", "claude-hooks.local"}
_MOST_WALKED = 20_000


class Project:
    def __init__(self, call: Call) -> None:
        self._start = os.path.realpath(call.project)
        self.root = entered_worktree(self._start, os.path.realpath(call.cwd)) or self._start
        self.repository = repository_root(self.root)
        self.top = self.repository if self.repository not in ("", os.path.expanduser("~")) else self.root

    def owns(self, path: str) -> bool:
        """Whether this is the project's own work: not outside it, not a dependency, not an installed hook."""
        parts = os.path.relpath(path, self.top).split(os.sep) if is_within(path, self.top) else None
        return bool(
            parts and _FOREIGN_FOLDERS.isdisjoint(parts) and ".claude/hooks/claude-hooks/" not in "/".join(parts)
        )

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

    def tool_folders(self, path: str) -> list[str]:
        folders = dict.fromkeys([*self.folders_above(path), self._start])
        candidates = (os.path.join(folder, tools) for folder in folders for tools in _TOOL_FOLDERS)
        return [folder for folder in candidates if os.path.isdir(folder)]

    def find_program(self, name: str, path: str, own_only: bool = False) -> str:
        """A program as installed nearest to a file, or else on PATH."""
        return find_program(name, self.tool_folders(path) + ([] if own_only else os.get_exec_path()))

    def program(self, name: str, path: str) -> str:
        if found := self.find_program(name, path):
            return found
        raise Notice(f"{name} is not in .venv, in node_modules/.bin or on PATH, so it was not run.")


def find_program(name: str, folders: Iterable[str] | None = None) -> str:
    endings = (".exe", ".cmd") if os.name == "nt" else ("",)
    folders = os.get_exec_path() if folders is None else folders
    paths = (os.path.join(folder, name + ending) for folder in folders if os.path.isabs(folder) for ending in endings)
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), "")


def has_marker(folder: str, markers: Iterable[str]) -> bool:
    """A marker is a file's name, the start of one (`name*`), or a file and text in it (`name:text`)."""
    for marker in markers:
        name, _, text = marker.partition(":")
        if name.endswith("*"):
            if any(entry.startswith(name[:-1]) for entry in os.listdir(folder)):
                return True
        elif os.path.exists(path := os.path.join(folder, name)) and (not text or text in read_text(path)):
            return True
    return False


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
