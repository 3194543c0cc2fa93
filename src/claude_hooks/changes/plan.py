"""A set of file changes that is worked out in full before any of it is made."""

import os
import stat
from collections.abc import Callable
from enum import IntEnum, auto
from pathlib import Path
from typing import NamedTuple

from claude_hooks.errors import CommandError
from claude_hooks.files import DISK, MAX_BYTES, Content
from claude_hooks.settings.places import Places
from claude_hooks.settings.project_files import ProjectFiles
from claude_hooks_runtime.executables import WINDOWS_ENDINGS

PRIVATE = 0o600
SHARED = 0o666
"""The mode of a new file that others may read, as far as the umask allows."""
_READ_BITS = 0o444
_WRITE_BITS = 0o222
_EXECUTE_BITS = 0o111


class Change(NamedTuple):
    path: Path
    """As the user knows it."""
    target: Path
    """With links followed."""
    before: Content | None
    after: Content | None


class Plan(ProjectFiles):
    """Reading through a plan shows the disk as it will be.

    Files are written in the order of their last `write`, and deleted after that, so callers put
    first what the rest depends on.
    """

    def __init__(self, places: Places, follow_links: bool = False) -> None:
        super().__init__(places, follow_links)
        self.notes: list[str] = []
        """What to tell the user, beside the list of files."""
        self.warnings: list[str] = []
        self.proofs: list[Callable[[], None]] = []
        """Each is called before anything is written, and can refuse the whole change."""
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
        if target in self._changes:
            return self._changes[target].after
        return self._on_disk(path)

    def _on_disk(self, path: Path) -> Content | None:
        # Each file is read once. A commit checks that the disk still holds what was read then.
        target = self.target(path)
        if target not in self._seen:
            self._seen[target] = DISK.read(path)
        return self._seen[target]

    def status(self, path: Path) -> int | None:
        change = self._changes.get(self.target(path))
        if not change:
            return super().status(path)
        if not change.after:
            return None
        return stat.S_IFREG | change.after.mode

    @property
    def changes(self) -> list[Change]:
        made = [change for change in self._changes.values() if change.before != change.after]
        return sorted(made, key=_phase)

    def copy(self) -> "Plan":
        """A plan to try something on."""
        other = Plan(self.places, self.follow_links)
        other.adopt(self)
        return other

    def adopt(self, other: "Plan") -> None:
        self.notes = list(other.notes)
        self.warnings = list(other.warnings)
        self.proofs = list(other.proofs)
        self.spare_folders = list(other.spare_folders)
        self._changes = dict(other._changes)
        # Both plans share what has been read from the disk.
        self._seen = other._seen
        self._targets = other._targets

    def write(
        self, path: Path, data: bytes, *, new_mode: int = SHARED, anywhere: bool = False
    ) -> None:
        """An existing file keeps its mode. `anywhere` is for a path that no project has chosen."""
        if len(data) > MAX_BYTES:
            raise CommandError(f"{path}: the file would grow past the limit of 2 MiB")
        current = self.read(path)
        mode = current.mode if current else new_mode & ~_umask()
        self.put(path, Content(data, mode), anywhere=anywhere)

    def make_executable(self, path: Path, *, anywhere: bool = False) -> None:
        content = self.read(path)
        if content and not content.executable:
            # Whoever may read the file may run it.
            execute_bits = (content.mode & _READ_BITS) >> 2
            self.put(path, content._replace(mode=content.mode | execute_bits), anywhere=anywhere)

    def delete(self, path: Path, *, anywhere: bool = False) -> None:
        self.put(path, None, anywhere=anywhere)

    def put(self, path: Path, content: Content | None, *, anywhere: bool = False) -> None:
        if content and os.name == "nt":
            content = content._replace(mode=_windows_mode(self.target(path), content.mode))
        if content == self.read(path):
            return
        before = self._on_disk(path)
        target = self.target(path)
        if not anywhere:
            self._check_inside_project(path, target)
        if before and (not content or content.data != before.data):
            _check_writable(path, target, before)
        self._changes.pop(target, None)
        self._changes[target] = Change(path, target, before, content)

    def _check_inside_project(self, path: Path, target: Path) -> None:
        """A repository's links and settings are untrusted, so they do not choose where we write."""
        if self.follow_links or self.is_inside(target):
            return
        where = "lies" if path == target else f"leads to {target},"
        raise CommandError(
            f"{path}: {where} outside the project's files. To write there, add --follow-links"
        )


class _Phase(IntEnum):
    """The order of a commit.

    Git's exclude file covers a private file from before it exists until it is gone.
    """

    EXCLUDE_MORE = auto()
    WRITE = auto()
    DELETE = auto()
    EXCLUDE_LESS = auto()


def _phase(change: Change) -> _Phase:
    if change.path.parts[-2:] == ("info", "exclude"):
        if _size(change.after) > _size(change.before):
            return _Phase.EXCLUDE_MORE
        return _Phase.EXCLUDE_LESS
    if change.after:
        return _Phase.WRITE
    return _Phase.DELETE


def _size(content: Content | None) -> int:
    return len(content.data) if content else 0


def _check_writable(path: Path, target: Path, content: Content) -> None:
    # The mode is checked as well, since root may write anything.
    if not content.mode & _WRITE_BITS or not os.access(target, os.W_OK):
        raise CommandError(f"{path}: the file is read-only")


def _windows_mode(path: Path, mode: int) -> int:
    """The mode that reading the file back gives. Undo would take any other for a later change."""
    kept = _READ_BITS
    if mode & stat.S_IWUSR:
        kept |= _WRITE_BITS
    if path.suffix.lower() in WINDOWS_ENDINGS:
        kept |= _EXECUTE_BITS
    return kept


def _umask() -> int:
    mask = os.umask(0o077)
    os.umask(mask)
    return mask
