"""New content waits beside its file, and then takes the file's place.

It waits in a folder that hides itself from git, because a killed run leaves it there and it may be
private.
"""

import contextlib
import os
import stat
import sys
from collections.abc import Iterable
from pathlib import Path

from claude_hooks.errors import CommandError
from claude_hooks.files import Content, has_hard_link

_FOLDER = ".claude-hooks-new"
"""A fixed name, so that the next run clears away what a killed one left."""


def _staged(target: Path) -> Path:
    return target.parent / _FOLDER / f"{target.name}.new"


def prepare(parent: Path) -> None:
    """Make room for the new files of this folder."""
    clear([parent])
    try:
        (parent / _FOLDER).mkdir()
    except FileExistsError:
        message = f"{parent / _FOLDER} is in the way; move or delete it. Nothing was changed"
        raise CommandError(message) from None
    (parent / _FOLDER / ".gitignore").write_bytes(b"*\n")


def clear(parents: Iterable[Path]) -> None:
    for parent in parents:
        folder = parent / _FOLDER
        with contextlib.suppress(OSError):
            # Release 0.1.0 staged each file as .NAME.claude-hooks-new, in plain sight of git.
            for leftover in parent.glob(f".?*{_FOLDER}"):
                leftover.unlink()
        with contextlib.suppress(OSError):
            if folder.is_symlink() or folder.is_file():
                folder.unlink()
                continue
            for leftover in folder.glob("*.new"):
                leftover.unlink()
            (folder / ".gitignore").unlink(missing_ok=True)
            folder.rmdir()


def stage(target: Path, content: Content) -> None:
    staged = _staged(target)
    staged.unlink(missing_ok=True)
    with open(staged, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write(content.data)
        file.flush()
        os.fsync(file.fileno())
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            owner = target.stat()
            os.chown(staged, owner.st_uid, owner.st_gid)
    staged.chmod(content.mode)


def put_in_place(target: Path, content: Content) -> None:
    """`content` has been staged."""
    if not has_hard_link(target):
        os.replace(_staged(target), target)
        return
    # A rename would leave the file's other names with the old content. The staged copy has proved
    # that there is room.
    _staged(target).unlink()
    old = target.read_bytes()
    if stat.S_IMODE(target.stat().st_mode) != content.mode:
        target.chmod(content.mode)
    if content.data == old:
        return
    try:
        _overwrite(target, content.data, len(old))
    except BaseException:
        _overwrite(target, old, len(old))
        raise


def _overwrite(target: Path, data: bytes, old_size: int) -> None:
    with open(target, "r+b") as file:
        # If the run is killed before the file is cut, it ends in empty lines and not in old text.
        file.write(data.ljust(old_size, b"\n"))
        file.truncate(len(data))
        os.fsync(file.fileno())
