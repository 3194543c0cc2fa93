"""Temporary copies of the project with other text in some files.

A tool that runs in one shows how things stood before Claude's work, and the real files are never
touched for that.
"""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from claude_hooks_runtime.paths import is_within
from claude_hooks_runtime.project import Project
from claude_hooks_runtime.session.change import write_source

_CACHES = {".cache", ".turbo", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
_BUILDS = {".next", ".nuxt", ".tox", ".nox", "target"}
_LEFT_OUT = {".git", ".claude", *_CACHES, *_BUILDS}
_CACHES_IN_NODE_MODULES = {".cache", ".vite", ".vite-temp", ".tmp"}
_DEPENDENCIES = {".venv", "venv", ".pixi", ".yarn", "vendor"}
_MOST_FILES = 20_000
_MOST_BYTES = 300_000_000


class TooLargeToCopy(OSError):
    pass


class Copy:
    def __init__(self, top: str, folder: str) -> None:
        self._top = top
        self.folder = folder
        self._files = 0
        self._bytes = 0

    def path(self, real: str) -> str:
        """Where a path of the project is in the copy."""
        if not is_within(real, self._top):
            return real
        return self.folder + real[len(self._top) :]

    def as_real(self, text: str) -> str:
        """A tool's output, with the project's paths in place of the copy's."""
        return text.replace(self.folder, self._top)

    def write(self, texts: Mapping[str, str | None]) -> None:
        for real, text in texts.items():
            path = self.path(real)
            # A write must never pass through a link into the project.
            if not is_within(os.path.realpath(os.path.dirname(path)), self.folder):
                raise OSError(f"{real} lies behind a link")
            is_executable = os.access(real, os.X_OK)
            if os.path.lexists(path):
                os.unlink(path)
            if text is not None:
                os.makedirs(os.path.dirname(path), exist_ok=True)
                write_source(path, text)
                os.chmod(path, 0o700 if is_executable else 0o600)

    def fill_whole(self, folder: str) -> None:
        """Copy the project's own files, and link to its dependencies."""
        for entry in self._entries(folder):
            if entry.is_symlink():
                self._relink(entry.path)
            elif entry.name == "node_modules":
                self._fill_modules(entry.path)
            elif entry.is_dir():
                if _holds_dependencies(entry):
                    self._link(entry.path)
                elif entry.name not in _LEFT_OUT:
                    self.fill_whole(entry.path)
            elif entry.name.startswith(".env") or not entry.is_file():  # secrets are not spread
                self._link(entry.path)
            else:
                self._copy(entry.path)

    def fill_linked(self, folders: set[str]) -> None:
        """Make only these folders, and link to all else: quick, and enough for a read-only tool."""
        for folder in sorted(folders):
            for entry in self._entries(folder):
                if entry.path in folders or entry.name == ".git":
                    continue
                # A configuration in JavaScript finds the project by its own real path.
                if "config" in entry.name and entry.is_file():
                    self._copy(entry.path)
                else:
                    self._link(entry.path)

    def fill_sparse(self, folders: set[str], names: tuple[str, ...]) -> None:
        """Copy only files with these names, so a tool that rewrites a folder reaches no others."""
        for folder in sorted(folders):
            os.makedirs(self.path(folder), exist_ok=True)
            for name in names:
                path = os.path.normpath(os.path.join(folder, name))
                if os.path.isfile(path) and is_within(path, self._top):
                    self._copy(path)

    def _fill_modules(self, folder: str) -> None:
        """A workspace's packages are links into the project, which have to lead into the copy."""
        for entry in self._entries(folder):
            if entry.name.startswith("@") and not entry.is_symlink():
                self._fill_modules(entry.path)
            elif entry.is_symlink():
                self._relink(entry.path)
            elif entry.name not in _CACHES_IN_NODE_MODULES:
                self._link(entry.path)

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        os.makedirs(self.path(folder), exist_ok=True)
        entries = list(os.scandir(folder))
        self._files += len(entries)
        if self._files > _MOST_FILES:
            raise TooLargeToCopy
        return entries

    def _copy(self, real: str) -> None:
        self._bytes += os.path.getsize(real)
        if self._bytes > _MOST_BYTES:
            raise TooLargeToCopy
        os.makedirs(os.path.dirname(self.path(real)), exist_ok=True)
        shutil.copy(real, self.path(real))

    def _link(self, real: str) -> None:
        os.symlink(real, self.path(real), os.path.isdir(real))

    def _relink(self, link: str) -> None:
        target = os.path.realpath(link)
        is_folder = os.path.isdir(target)
        if "node_modules" not in target.split(os.sep):
            target = self.path(target)
        os.symlink(target, self.path(link), is_folder)


def _holds_dependencies(folder: os.DirEntry[str]) -> bool:
    return folder.name in _DEPENDENCIES or os.path.exists(os.path.join(folder.path, "pyvenv.cfg"))


@contextmanager
def empty_copy(project: Project) -> Iterator[Copy]:
    folder = os.path.realpath(tempfile.mkdtemp(prefix="claude-hooks-"))
    try:
        copy = Copy(project.top, os.path.join(folder, os.path.basename(project.top)))
        os.mkdir(copy.folder)
        yield copy
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def folders_above(project: Project, paths: list[str]) -> set[str]:
    starts = {os.path.dirname(path) for path in paths}
    return {folder for start in starts for folder in project.folders_above(start)}
