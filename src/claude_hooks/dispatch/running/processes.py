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
_CHUNK_BYTES = 64 * 1024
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
        self.pipe = pipe
        self.process = process
        self.kept = io.BytesIO()
        self.total = 0
        self.start()

    def run(self) -> None:
        with self.pipe:
            while chunk := self.pipe.read(_CHUNK_BYTES):
                self.total += len(chunk)
                self.kept.write(chunk[: KEPT_BYTES - self.kept.tell()])
                if self.is_flooded:
                    _kill(self.process)
                    return

    @property
    def is_flooded(self) -> bool:
        return self.total > _FLOOD_BYTES

    @property
    def text(self) -> str:
        return self.kept.getvalue().decode(errors="replace")


def run(
    argv: Sequence[str], stdin: bytes, cwd: str, env: Mapping[str, str], seconds: float
) -> Result:
    started = time.monotonic()
    its_stdin, our_stdin = _channel()
    our_stdout, its_stdout = _channel()
    our_stderr, its_stderr = _channel()
    try:
        # A session of its own takes the terminal away, and lets us end its children with it.
        with its_stdin, its_stdout, its_stderr:
            process = subprocess.Popen(
                argv,
                bufsize=0,
                stdin=its_stdin,
                stdout=its_stdout,
                stderr=its_stderr,
                cwd=cwd,
                env=env,
                start_new_session=True,
            )
    except (OSError, ValueError) as error:
        for end in (our_stdin, our_stdout, our_stderr):
            end.close()
        return Result("not-started", stderr=f"{argv[0]}: {getattr(error, 'strerror', error)}")
    _running.add(process)
    threading.Thread(target=_feed, args=(our_stdin, stdin), daemon=True).start()
    stdout = _Reader(our_stdout, process)
    stderr = _Reader(our_stderr, process)
    ending = _wait(process, seconds)
    ms = round((time.monotonic() - started) * 1000)
    ending = _wait_for_output(process, [stdout, stderr], ending)
    _running.discard(process)
    return Result(ending, _exit_code(process, ending), stdout.text, stderr.text, ms)


def _wait_for_output(
    process: "subprocess.Popen[bytes]", readers: list[_Reader], ending: Ending
) -> Ending:
    """Give the pipes a moment to close. What they did may change how the run has ended."""
    deadline = time.monotonic() + _PIPE_GRACE_SECONDS
    for reader in readers:
        reader.join(max(deadline - time.monotonic(), 0))
    if any(reader.is_flooded for reader in readers):
        return "flood"
    if ending == "exited" and any(reader.is_alive() for reader in readers):
        _kill(process)
        return "held-pipes"
    return ending


def _exit_code(process: "subprocess.Popen[bytes]", ending: Ending) -> int | None:
    if ending not in ("exited", "held-pipes"):
        return None
    if process.returncode < 0:
        return 1  # The client reports death by a signal as exit 1.
    return process.returncode


def _channel() -> tuple[IO[bytes], IO[bytes]]:
    """The end to read and the end to write.

    The client uses sockets, which Linux cannot open as /dev/stdin.
    """
    if sys.platform == "win32":
        source, sink = os.pipe()
    else:
        source, sink = (end.detach() for end in socket.socketpair())
    return open(source, "rb", buffering=0), open(sink, "wb", buffering=0)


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
            command = [system_program("taskkill.exe"), "/F", "/T", "/PID", str(process.pid)]
            subprocess.run(command, capture_output=True)
        else:
            os.killpg(process.pid, signal.SIGKILL)


def kill_all() -> None:
    """For Ctrl-C, which does not reach other sessions."""
    for process in list(_running):
        _kill(process)
