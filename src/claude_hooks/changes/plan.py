"""A set of file changes that is worked out in full before any of it is made."""

import os
import stat
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from claude_hooks.errors import CommandError
from claude_hooks.files import DISK, MAX_BYTES, Content
from claude_hooks.settings.places import Places
from claude_hooks.settings.project_files import ProjectFiles
from claude_hooks_runtime.executables import WINDOWS_ENDINGS

PRIVATE = 0o600


class Change(NamedTuple):
    path: Path
    """As the user knows it."""
    target: Path
    """With links followed."""
    before: Content | None
    after: Content | None


class Plan(ProjectFiles):
    """Reading through a plan shows the disk as it will be.

    Files are written in the order of their last `write`, and deleted after that, so callers put first what the
    rest depends on.
    """

    def __init__(self, places: Places, follow_links: bool = False) -> None:
        super().__init__(places, follow_links)
        self.notes: list[str] = []
        """What to tell the user, beside the list of files."""
        self.warnings: list[str] = []
        self.proofs: list[Callable[[], None]] = []
        """Each is called before anything is replaced, and can refuse the whole change."""
        self.spare_folders: list[Path] = []
        """Removed at the end if they are empty."""
        self.unfinished_folders: set[Path] = set()
        """Where a killed run may have left staged files."""
        self._seen: dict[Path, Content | None] = {}
        self._changes: dict[Path, Change] = {}
        self._targets: dict[Path, Path] = {}

    def target(self, path: Path) -> Path:
        if path not in self._targets:
            try:
                self._targets[path] = Path(os.path.realpath(path))
            except ValueError:
                # No file can have this name: it holds a NUL or half a surrogate pair.
                self._targets[path] = path
        return self._targets[path]

    def read(self, path: Path) -> Content | None:
        self.refuse_outside_link(path)
        target = self.target(path)
        return self._changes[target].after if target in self._changes else self._on_disk(path)

    def _on_disk(self, path: Path) -> Content | None:
        # A commit compares the disk with this first sight of it.
        target = self.target(path)
        if target not in self._seen:
            self._seen[target] = DISK.read(path)
        return self._seen[target]

    def status(self, path: Path) -> int | None:
        change = self._changes.get(self.target(path))
        if change:
            return stat.S_IFREG | change.after.mode if change.after else None
        return super().status(path)

    @property
    def changes(self) -> list[Change]:
        made = [change for change in self._changes.values() if change.before != change.after]
        return sorted(made, key=_turn)

    def copy(self) -> "Plan":
        """A plan to try something on."""
        other = Plan(self.places, self.follow_links)
        other.adopt(self)
        return other

    def adopt(self, other: "Plan") -> None:
        self.notes, self.warnings = list(other.notes), list(other.warnings)
        self.proofs, self._changes = list(other.proofs), dict(other._changes)
        self.spare_folders, self._seen, self._targets = list(other.spare_folders), other._seen, other._targets

    def write(self, path: Path, data: bytes, *, new_mode: int = 0o666, anywhere: bool = False) -> None:
        """An existing file keeps its mode. `anywhere` is for a path that no project had a say in."""
        if len(data) > MAX_BYTES:
            raise CommandError(f"{path}: the file would grow past the limit of 2 MiB")
        current = self.read(path)
        self.put(path, Content(data, current.mode if current else new_mode & ~_umask()), anywhere=anywhere)

    def make_executable(self, path: Path, *, anywhere: bool = False) -> None:
        content = self.read(path)
        if content and not content.executable:
            self.put(path, content._replace(mode=content.mode | (content.mode & 0o444) >> 2), anywhere=anywhere)

    def delete(self, path: Path, *, anywhere: bool = False) -> None:
        self.put(path, None, anywhere=anywhere)

    def put(self, path: Path, content: Content | None, *, anywhere: bool = False) -> None:
        if content and os.name == "nt":
            content = content._replace(mode=_windows_mode(self.target(path), content.mode))
        if content == self.read(path):
            return
        before, target = self._on_disk(path), self.target(path)
        if not anywhere:
            self._check_inside_project(path, target)
        if before and (not content or content.data != before.data):
            _check_writable(path, target, before)
        self._changes.pop(target, None)
        self._changes[target] = Change(path, target, before, content)

    def _check_inside_project(self, path: Path, target: Path) -> None:
        """A repository's links and settings may be a stranger's, so they do not choose where we write."""
        if not self.follow_links and not self.is_inside(target):
            where = "lies" if path == target else f"leads to {target},"
            raise CommandError(f"{path}: {where} outside the project's files. To write there, add --follow-links")


def _turn(change: Change) -> int:
    """Deletions follow writes. Git's exclude file covers a private file from before it exists until it is gone."""
    if change.path.parts[-2:] == ("info", "exclude"):
        sizes = [len(content.data) if content else 0 for content in (change.before, change.after)]
        return 0 if sizes[1] > sizes[0] else 3
    return 1 if change.after else 2


def _check_writable(path: Path, target: Path, content: Content) -> None:
    # The mode is asked as well, since root may write anything.
    if not content.mode & 0o222 or not os.access(target, os.W_OK):
        raise CommandError(f"{path}: the file is read-only")


def _windows_mode(path: Path, mode: int) -> int:
    """The mode that reading the file back will give. Undo would take any other for a later change."""
    kept = 0o666 if mode & stat.S_IWUSR else 0o444
    if path.suffix.lower() in WINDOWS_ENDINGS:
        return kept | 0o111
    return kept


def _umask() -> int:
    mask = os.umask(0o077)
    os.umask(mask)
    return mask
