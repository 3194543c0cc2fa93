"""Running one program that may hang, flood its output or leave a child holding its pipes."""

import contextlib
import io
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from typing import IO, Literal, NamedTuple

from claude_hooks_runtime.executables import system_program

KEPT_BYTES = 8 * 1024 * 1024
"""About where the client stops keeping a hook's output."""
_FLOOD_BYTES = 16 * KEPT_BYTES
_PIPE_GRACE_SECONDS = 0.5

Ending = Literal["exited", "held-pipes", "timeout", "gave-up", "flood", "not-started", "not-run"]
"""`timeout` is the client's limit; `gave-up` is our own, shorter one."""

_running: set["subprocess.Popen[bytes]"] = set()


class Result(NamedTuple):
    ending: Ending
    exit_code: int | None = None
    stdout: str = ""
    stderr: str = ""
    """For a handler that did not start or was not run, the reason."""
    ms: int = 0
    http_status: int | None = None
    exported: str = ""
    """What the hook wrote to CLAUDE_ENV_FILE."""


class _Reader(threading.Thread):
    def __init__(self, pipe: IO[bytes], process: "subprocess.Popen[bytes]") -> None:
        super().__init__(daemon=True)
        self.pipe, self.process, self.kept, self.total = pipe, process, io.BytesIO(), 0
        self.start()

    def run(self) -> None:
        with self.pipe:
            while self.total <= _FLOOD_BYTES and (chunk := self.pipe.read(1 << 16)):
                self.total += len(chunk)
                self.kept.write(chunk[: KEPT_BYTES - self.kept.tell()])
            if self.total > _FLOOD_BYTES:
                _kill(self.process)

    @property
    def text(self) -> str:
        return self.kept.getvalue().decode(errors="replace")


def run(argv: Sequence[str], stdin: bytes, cwd: str, env: Mapping[str, str], seconds: float) -> Result:
    started = time.monotonic()
    (its_in, our_in), (our_out, its_out), (our_err, its_err) = _channel(), _channel(), _channel()
    try:
        # A session of its own takes the terminal away, and lets us end its children with it.
        with its_in, its_out, its_err:
            process = subprocess.Popen(
                argv, 0, stdin=its_in, stdout=its_out, stderr=its_err, cwd=cwd, env=env, start_new_session=True
            )
    except (OSError, ValueError) as error:
        for end in (our_in, our_out, our_err):
            end.close()
        return Result("not-started", stderr=f"{argv[0]}: {getattr(error, 'strerror', error)}")
    _running.add(process)
    threading.Thread(target=_feed, args=(our_in, stdin), daemon=True).start()
    readers = [_Reader(our_out, process), _Reader(our_err, process)]
    ending = _wait(process, seconds)
    ms = round((time.monotonic() - started) * 1000)
    deadline = time.monotonic() + _PIPE_GRACE_SECONDS
    for reader in readers:
        reader.join(max(deadline - time.monotonic(), 0))
    if any(reader.total > _FLOOD_BYTES for reader in readers):
        ending = "flood"
    elif ending == "exited" and any(reader.is_alive() for reader in readers):
        ending = "held-pipes"
        _kill(process)
    _running.discard(process)
    code = process.returncode if ending in ("exited", "held-pipes") else None
    # The client reports death by a signal as exit 1.
    return Result(ending, code and max(code, 1), readers[0].text, readers[1].text, ms)


def _channel() -> tuple[IO[bytes], IO[bytes]]:
    """The end to read and the end to write. The client uses sockets, which Linux cannot open as /dev/stdin."""
    source, sink = os.pipe() if sys.platform == "win32" else (end.detach() for end in socket.socketpair())
    return open(source, "rb", 0), open(sink, "wb", 0)


def _wait(process: "subprocess.Popen[bytes]", seconds: float) -> Ending:
    # `wait(timeout)` polls, which would add up to 50 ms to the time that we report.
    waiter = threading.Thread(target=process.wait, daemon=True)
    waiter.start()
    waiter.join(min(seconds, threading.TIMEOUT_MAX))
    if not waiter.is_alive():
        return "exited"
    _kill(process)
    return "timeout"


def _feed(pipe: IO[bytes], data: bytes) -> None:
    with contextlib.suppress(OSError), pipe:
        rest = memoryview(data)
        while rest:
            rest = rest[pipe.write(rest) :]


def _kill(process: "subprocess.Popen[bytes]") -> None:
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            subprocess.run([system_program("taskkill.exe"), "/F", "/T", "/PID", str(process.pid)], capture_output=True)
        else:
            os.killpg(process.pid, signal.SIGKILL)


def kill_all() -> None:
    """For Ctrl-C, which does not reach other sessions."""
    for process in list(_running):
        _kill(process)
