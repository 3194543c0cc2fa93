"""Temporary copies of the project with other text in some files.

A tool that runs in one shows how things stood before Claude's work, and the real files are never touched for that.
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

_LEFT_OUT = {".git", ".claude", ".cache", ".next", ".nuxt", ".turbo", ".tox", ".nox", "__pycache__", "target"}
_LEFT_OUT |= {".mypy_cache", ".pytest_cache", ".ruff_cache"}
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
        return self.folder + real[len(self._top) :] if is_within(real, self._top) else real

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
                if entry.name in _DEPENDENCIES or os.path.exists(os.path.join(entry.path, "pyvenv.cfg")):
                    self._link(entry.path)
                elif entry.name not in _LEFT_OUT:
                    self.fill_whole(entry.path)
            elif entry.name.startswith(".env") or not entry.is_file():  # secrets are not spread
                self._link(entry.path)
            else:
                self._copy(entry.path)

    def fill_linked(self, folders: set[str]) -> None:
        """Make only these folders, and link to all else. That is quick, and enough for a tool that only reads."""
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
        """Copy only the files with these names, so that a tool which rewrites a whole folder reaches no others."""
        for folder in sorted(folders):
            os.makedirs(self.path(folder), exist_ok=True)
            for path in (os.path.normpath(os.path.join(folder, name)) for name in names):
                if os.path.isfile(path) and is_within(path, self._top):
                    self._copy(path)

    def _fill_modules(self, folder: str) -> None:
        """The packages of a workspace are links into the project, which have to lead into the copy."""
        for entry in self._entries(folder):
            if entry.name.startswith("@") and not entry.is_symlink():
                self._fill_modules(entry.path)
            elif entry.is_symlink():
                self._relink(entry.path)
            elif entry.name not in (".cache", ".vite", ".vite-temp", ".tmp"):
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
        is_dependency = "node_modules" in target.split(os.sep)
        os.symlink(target if is_dependency else self.path(target), self.path(link), os.path.isdir(target))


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
