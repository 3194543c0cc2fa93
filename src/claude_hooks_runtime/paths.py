"""Paths as the shell spells them: with forward slashes, on Windows too."""

from __future__ import annotations

import os
import posixpath

_IS_WINDOWS = os.name == "nt"
TEMPORARY = (
    *("/tmp", "/var/tmp", "/var/folders", "/dev/shm"),
    *("/private/tmp", "/private/var/tmp", "/private/var/folders"),
)
_TMPDIR = os.environ.get("TMPDIR", "").rstrip("/")
_IN_TEMPORARY = tuple(folder + "/" for folder in (*TEMPORARY, _TMPDIR) if folder)
_real_folders: dict[str, str] = {}


def absolute(path: str, cwd: str) -> str:
    if _IS_WINDOWS:
        path = _with_drive(path)
        if path[1:3] == ":/":
            return posixpath.normpath(path)
    if path[:1] == "/":
        return posixpath.normpath("/" + path.lstrip("/"))
    # Most paths need no normalising, which is slow.
    if path[:1] in ("", ".") or path[-1] == "/" or "/." in path or "//" in path or cwd == "/":
        return posixpath.normpath(f"{cwd.rstrip('/')}/{path}")
    return f"{cwd}/{path}"


def real(path: str) -> str:
    """With symbolic links followed."""
    if _IS_WINDOWS and path[:1] == "/":  # a path of Git Bash's, on no drive
        return path
    try:
        return os.path.realpath(path).replace(os.sep, "/")
    except (OSError, ValueError):
        return path


def real_folder(folder: str) -> str:
    """As `real`, and looked up once. The root is the empty string, as `rpartition` gives it."""
    if folder not in _real_folders:
        _real_folders[folder] = real(folder + "/").rstrip("/")
    return _real_folders[folder]


def home() -> str:
    """For comparing paths only: without a home folder it names nothing. See `expand_home`."""
    return absolute(os.path.expanduser("~"), "/")


def expand_home(path: str) -> str:
    """The path with a leading `~` or `~user` replaced.

    Raises OSError if there is no such home folder. `os.path.expanduser` would leave the `~`, and
    writing there makes a folder of that name.
    """
    if not path.startswith("~"):
        return path
    owner = path.replace(os.sep, "/").partition("/")[0]
    is_home_empty = owner == "~" and not _IS_WINDOWS and os.environ.get("HOME") == ""
    if is_home_empty or not os.path.isabs(os.path.expanduser(owner)):
        raise OSError(f"no home folder is known for {path}")
    return os.path.expanduser(path)


def is_within(path: str, folder: str) -> bool:
    if _IS_WINDOWS:
        path = path.replace("\\", "/")
        folder = folder.replace("\\", "/")
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def is_temporary(path: str) -> bool:
    """Whether the path is below a folder for temporary files."""
    return path.startswith(_IN_TEMPORARY)


def _with_drive(path: str) -> str:
    r"""Both `C:\a` and Git Bash's `/c/a` as `C:/a`."""
    path = path.replace("\\", "/")
    if path[:1] == "/" and path[1:2].isalpha() and path[2:3] in ("", "/"):
        return f"{path[1].upper()}:/{path[3:]}"
    if path[1:2] == ":":
        return path[0].upper() + path[1:]
    return path
