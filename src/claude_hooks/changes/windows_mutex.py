"""A lock between processes on Windows, which cannot lock a folder. It ends with its process."""

import ctypes
import hashlib
import os
import sys

_WAIT_TIMEOUT = 0x102
_WAIT_FAILED = -1

if sys.platform == "win32":
    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.CreateMutexW.restype = ctypes.c_void_p

    class FolderMutex:
        def __init__(self, folder: str) -> None:
            digest = hashlib.sha256(os.fsencode(os.path.normcase(folder))).hexdigest()
            # A global name is also seen from other logon sessions, such as one over SSH.
            handle = _kernel.CreateMutexW(None, False, f"Global\\claude-hooks-{digest}")
            if not handle:
                raise ctypes.WinError(ctypes.get_last_error())
            self._handle = ctypes.c_void_p(handle)

        def try_lock(self) -> bool:
            """The mutex of a process that was killed counts as free."""
            outcome: int = _kernel.WaitForSingleObject(self._handle, 0)
            if outcome == _WAIT_FAILED:
                raise ctypes.WinError(ctypes.get_last_error())
            return outcome != _WAIT_TIMEOUT

        def close(self) -> None:
            _kernel.ReleaseMutex(self._handle)
            _kernel.CloseHandle(self._handle)
