"""Finding a program without looking in the current folder, which belongs to the project.

On Windows `shutil.which`, `os.defpath`, CreateProcess and cmd.exe all look there first.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

BATCH_ENDINGS = (".bat", ".cmd")
BINARY_ENDINGS = (".com", ".exe")
WINDOWS_ENDINGS = (*BINARY_ENDINGS, *BATCH_ENDINGS)
_NATIVE_ENDINGS = WINDOWS_ENDINGS if os.name == "nt" else ("",)


def find_program(
    name: str, folders: Iterable[str] | None = None, endings: tuple[str, ...] = _NATIVE_ENDINGS
) -> str:
    """The full path of a program in these folders, or else on PATH. Empty if there is none."""
    if folders is None:
        folders = os.get_exec_path()
    if name.lower().endswith(endings) and "" not in endings:
        endings = ("",)
    for folder in folders:
        if not os.path.isabs(folder):
            continue
        for ending in endings:
            path = os.path.join(folder, name + ending)
            if os.path.isfile(path) and os.access(path, os.X_OK):
                return path
    return ""


def system_program(name: str) -> str:
    """The full path of a program that is part of Windows."""
    return os.path.join(os.environ.get("SYSTEMROOT", r"C:\Windows"), "System32", name)
