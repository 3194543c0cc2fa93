"""Private files that hooks keep, and locks between hooks."""

from __future__ import annotations

import os
import sys
import zlib

from claude_hooks_runtime.hook import Notice
from claude_hooks_runtime.paths import expand_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from claude_hooks_runtime.hook import Call

_UTF16_BYTE_ORDER_MARKS = (b"\xff\xfe", b"\xfe\xff")
# Locks lie past all data, which Windows would refuse to read under a lock.
_FIRST_LOCK_OFFSET = 1 << 30
_LOCK_SLOTS = 1 << 29


def digest(*parts: object) -> str:
    """A short name for these values. It uses two checksums, since hashlib is slow to load."""
    data = ascii(parts).encode()
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"


def _state_folder() -> str:
    """Raises OSError if there is neither a state folder nor a home folder."""
    variable = "LOCALAPPDATA" if sys.platform == "win32" else "XDG_STATE_HOME"
    base = os.environ.get(variable, "")
    # A relative one is invalid, and would lead into the project.
    if not os.path.isabs(base):
        base = expand_home("~/.local/state")
    return os.path.join(base, "claude-hooks")


def state_path(kind: str, name: str) -> str:
    """A place for working data, outside every project. Raises OSError if there is none."""
    folder = os.path.join(_state_folder(), "hooks", kind)
    return os.path.join(_private_folder(folder), name)


def project_state(project: str) -> str:
    """Where in the state folder a project's logs are. The digest tells namesakes apart."""
    path = os.path.realpath(project)
    name = os.path.basename(path)[:40]
    label = "".join(letter if letter.isalnum() else "-" for letter in name).strip("-")
    return os.path.join("projects", f"{label or 'project'}-{digest(path)}")


def records_folder(call: Call, name: str) -> str:
    """A private folder for a log: in the user's state folder, or where the `folder` option says.

    Not in the project, because packaging tools and image builds take in what git ignores.
    """
    try:
        if call.text("folder"):
            parent = os.path.join(call.project, expand_home(call.text("folder")))
        else:
            parent = os.path.join(_state_folder(), project_state(call.project))
        return _private_folder(os.path.join(parent, name))
    except OSError as error:
        raise Notice(f"nothing was saved: {error}. Choose a place with --set folder=") from None


def _private_folder(folder: str) -> str:
    ignore_file = os.path.join(folder, ".gitignore")
    if not os.path.lexists(ignore_file):
        os.makedirs(folder, 0o700, exist_ok=True)
        with open(ignore_file, "w", opener=open_private) as file:
            file.write("*\n")
    return folder


def open_private(path: str, flags: int) -> int:
    """An `opener` for files that only their owner may read.

    It follows no link and waits for no FIFO.
    """
    no_follow = getattr(os, "O_NOFOLLOW", 0)
    no_wait = getattr(os, "O_NONBLOCK", 0)
    return os.open(path, flags | no_follow | no_wait, 0o600)


def read_text(path: str, limit: int = 1_000_000) -> str:
    """The start of a regular file; nothing if there is none to read."""
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return ""
    with open(path, "rb") as file:
        data = file.read(limit)
    if data.startswith(_UTF16_BYTE_ORDER_MARKS):
        return data.decode("utf-16", "replace")
    return data.decode("utf-8-sig", "replace")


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
    """Wait for one of a file's locks and take it.

    The lock ends when the file closes, so also when the process is killed.
    """
    offset = _FIRST_LOCK_OFFSET + slot % _LOCK_SLOTS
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
