"""Running the project's tools: offline, without a terminal, and leaving no caches in the tree."""

from __future__ import annotations

import os
import re
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress

from claude_hooks_runtime.command_lines import prepare
from claude_hooks_runtime.executables import system_program
from claude_hooks_runtime.hook import Notice
from claude_hooks_runtime.storage import digest, state_path
from claude_hooks_runtime.wording import trim

_QUIET = {
    "NO_COLOR": "1",
    "PYTHONDONTWRITEBYTECODE": "1",
    "RUFF_NO_CACHE": "true",
    "GIT_OPTIONAL_LOCKS": "0",
}
OFFLINE = {
    "CARGO_NET_OFFLINE": "true",
    "COREPACK_ENABLE_NETWORK": "0",
    "GOPROXY": "off",  # Go still switches to a newer toolchain that is in its cache
    "PYRIGHT_PYTHON_IGNORE_WARNINGS": "1",  # or it asks for the latest version
    "RUSTUP_AUTO_INSTALL": "0",
    "UV_OFFLINE": "1",
    "YARN_ENABLE_NETWORK": "0",
    "npm_config_offline": "true",
    "npm_config_update_notifier": "false",
    "npm_config_verify_deps_before_run": "false",
    # From version 11 pnpm reads only its own names, and installs what is missing before it runs
    # a script.
    "pnpm_config_offline": "true",
    "pnpm_config_update_notifier": "false",
    "pnpm_config_verify_deps_before_run": "false",
    "pnpm_config_pm_on_fail": "ignore",  # use the installed pnpm, and fetch no other version
}
# A shell's exit codes for a program that it cannot start.
_NOT_EXECUTABLE = 126
_NOT_FOUND = 127
# Colour and cursor sequences, and all control characters but the tab and the line feed.
_TERMINAL_CODES = r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f]"
_SECONDS_TO_CLEAN_UP = 2


class TooSlow(Exception):
    """A program was stopped at its time limit."""


def capture(
    command: list[str],
    folder: str,
    stdin: bytes = b"",
    timeout: float | None = None,
    variables: Mapping[str, str] = OFFLINE,
) -> tuple[int, bytes, str]:
    """Exit code, stdout and stderr of a program whose output is data."""
    try:
        line, env = prepare(command, {**os.environ, **_QUIET, **variables})
        done = subprocess.run(
            line, cwd=folder, env=env, input=stdin, capture_output=True, timeout=timeout
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return _NOT_FOUND, b"", str(error)
    return done.returncode, done.stdout, _plain(done.stderr)


def run(
    command: list[str], folder: str, variables: Mapping[str, str], limit: float | None = None
) -> tuple[int, str]:
    """Exit code and all output of a program whose output is a report.

    After `limit` seconds it is stopped, and TooSlow is raised.
    """
    import tempfile

    # A pipe would stay open for as long as any server that a test leaves running.
    with tempfile.TemporaryFile() as log:
        try:
            line, env = prepare(command, {**os.environ, **_QUIET, **variables})
            process = subprocess.Popen(
                line,
                cwd=folder,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=limit is not None,
            )
        except OSError as error:
            raise Notice(f"{command[0]} cannot start: {error.strerror}.") from None
        code = process.wait() if limit is None else _wait_at_most(process, limit)
        log.seek(0)
        output = _plain(log.read())
    if code in (_NOT_EXECUTABLE, _NOT_FOUND):
        name = "The command" if command[0] == "sh" else command[0]
        raise failure(name, output)
    return code, output


def _wait_at_most(process: subprocess.Popen[bytes], seconds: float) -> int:
    # The program has a process group of its own, which the client's signal to this hook does not
    # reach.
    usual_handler = signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        return process.wait(seconds)
    except subprocess.TimeoutExpired:
        raise TooSlow from None
    finally:
        if process.poll() is None:
            _interrupt(process)
        signal.signal(signal.SIGTERM, usual_handler)


def _interrupt(process: subprocess.Popen[bytes]) -> None:
    """As Ctrl-C would, so that the tests can clean up; and by force if that takes long."""
    if sys.platform == "win32":
        taskkill = system_program("taskkill.exe")
        subprocess.run([taskkill, "/F", "/T", "/PID", str(process.pid)], capture_output=True)
        return
    with suppress(OSError):
        os.killpg(process.pid, signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            process.wait(_SECONDS_TO_CLEAN_UP)
        os.killpg(process.pid, signal.SIGKILL)


def cache_path(kind: str, *owner: object) -> str:
    """A place outside the project for what a tool keeps between its runs."""
    try:
        return state_path(kind, digest(*owner))
    except OSError:
        raise Notice(f"{kind} was not run: there is no home folder for its cache.") from None


def failure(program: str, output: str) -> Notice:
    return Notice(f"{os.path.basename(program)} could not do its work:\n{trim(output, 1000)}")


def _plain(output: bytes) -> str:
    if not output:
        return ""
    return re.sub(_TERMINAL_CODES, "", output.decode("utf-8", "replace")).strip()
