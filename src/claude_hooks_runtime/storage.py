"""Private files that hooks keep, and locks between hooks."""

from __future__ import annotations

import os
import sys
import zlib

from claude_hooks_runtime.hook import Notice
from claude_hooks_runtime.paths import is_within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from claude_hooks_runtime.hook import Call


def digest(*parts: object) -> str:
    """A short name for these values. Two checksums stand in for hashlib, which is slow to load."""
    data = ascii(parts).encode()
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"


def state_path(kind: str, name: str) -> str:
    """A place for working data, outside every project. It cannot be opened where the home folder is read-only."""
    base = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    folder = os.path.join(base, "claude-hooks", "hooks", kind)
    try:
        return os.path.join(_private_folder(folder), name)
    except OSError:
        return os.path.join(folder, name)


def records_folder(call: Call, name: str) -> str:
    """A private folder that git ignores, in the project's `.claude` or where the `folder` option says."""
    parent = os.path.join(call.project, os.path.expanduser(call.text("folder") or ".claude"))
    folder = os.path.join(parent, name)
    if not call.text("folder") and not is_within(os.path.realpath(folder), os.path.realpath(call.project)):
        raise Notice(f"{folder} leads out of the project, so nothing was written. Choose a place with --set folder=")
    return _private_folder(folder)


def _private_folder(folder: str) -> str:
    ignore_file = os.path.join(folder, ".gitignore")
    if not os.path.lexists(ignore_file):
        os.makedirs(folder, 0o700, exist_ok=True)
        with open(ignore_file, "w", opener=open_private) as file:
            file.write("*\n")
    return folder


def open_private(path: str, flags: int) -> int:
    """An `opener` for files that only their owner may read. It follows no link and waits for no FIFO."""
    return os.open(path, flags | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0), 0o600)


def read_text(path: str, limit: int = 1_000_000) -> str:
    """The start of a regular file; nothing if there is none to read."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return ""
    with open(path, "rb") as file:
        data = file.read(limit)
    return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")


def is_utf8(path: str) -> bool:
    """Tools that run on Node write any other file back with its accents replaced."""
    with open(path, "rb") as file:
        data = file.read()
    return data.decode("utf-8", "replace").encode() == data


def prune(folder: str, before: float) -> None:
    for entry in os.scandir(folder):
        try:
            if entry.name != ".gitignore" and entry.stat().st_mtime < before:
                os.unlink(entry.path)
        except OSError:  # another hook was quicker
            continue


def lock(descriptor: int, slot: int = 0, release: bool = False) -> None:
    """Wait for one of a file's locks and take it. It ends when the file closes, so also with a killed process."""
    offset = (1 << 30) + slot % (1 << 29)  # past all data, which Windows would refuse to read under a lock
    if sys.platform == "win32":
        import errno
        import msvcrt

        os.lseek(descriptor, offset, os.SEEK_SET)
        while True:
            try:
                msvcrt.locking(descriptor, msvcrt.LK_UNLCK if release else msvcrt.LK_LOCK, 1)
                break
            except OSError as error:
                if error.errno != errno.EDEADLOCK:  # which here means that ten seconds have passed
                    raise
    else:
        import fcntl

        fcntl.lockf(descriptor, fcntl.LOCK_UN if release else fcntl.LOCK_EX, 1, offset)
