"""Running the project's own tools: offline, without a terminal, and leaving no caches in the tree."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from claude_hooks_runtime.hook import Notice
from claude_hooks_runtime.project import Project
from claude_hooks_runtime.storage import digest, state_path
from claude_hooks_runtime.wording import trim

_QUIET = {"NO_COLOR": "1", "PYTHONDONTWRITEBYTECODE": "1", "RUFF_NO_CACHE": "true", "GIT_OPTIONAL_LOCKS": "0"}
_OFFLINE = {
    "CARGO_NET_OFFLINE": "true",
    "COREPACK_ENABLE_NETWORK": "0",
    "GOPROXY": "off",
    "GOTOOLCHAIN": "local",
    "RUSTUP_AUTO_INSTALL": "0",
    "UV_OFFLINE": "1",
    "npm_config_offline": "true",
    "npm_config_update_notifier": "false",
}
_CANNOT_START = (126, 127)


def capture(
    command: list[str], folder: str, stdin: bytes = b"", timeout: float | None = None
) -> tuple[int, bytes, str]:
    """Exit code, stdout and stderr of a program whose output is data."""
    try:
        done = subprocess.run(
            command, cwd=folder, env=os.environ | _QUIET | _OFFLINE, input=stdin, capture_output=True, timeout=timeout
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return 127, b"", str(error)
    return done.returncode, done.stdout, _plain(done.stderr)


def run(command: list[str], folder: str, offline: bool = True, **variables: str) -> tuple[int, str]:
    """Exit code and all output of a program whose output is a report."""
    import tempfile

    env = os.environ | _QUIET | (_OFFLINE if offline else {}) | variables
    # A pipe would stay open for as long as any server that a test leaves running.
    with tempfile.TemporaryFile() as log:
        try:
            code = subprocess.call(command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        except OSError as error:
            raise Notice(f"{command[0]} cannot start: {error.strerror}.") from None
        log.seek(0)
        output = _plain(log.read())
    if code in _CANNOT_START:
        raise failure("The command" if command[0] == "sh" else command[0], output)
    return code, output


def run_given(project: Project, command: str, files: list[str], **variables: str) -> tuple[int, str]:
    """Run the user's shell command. File names reach it as arguments, never as shell text."""
    path = os.pathsep.join(project.tool_folders(files[0] if files else project.root) + os.get_exec_path())
    script = re.sub(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|\{files?\}""", _fill_in, command)
    return run(["sh", "-c", script, "sh", *files], project.root, offline=False, PATH=path, **variables)


def _fill_in(part: re.Match[str]) -> str:
    arguments = {"'": "'\"$@\"'", '"': "$@"}.get(part[0][0], '"$@"')
    return re.sub(r"\{files?\}", arguments, part[0])


def with_file(command: str) -> str:
    return command if re.search(r"\{files?\}", command) else command.rstrip() + " {file}"


@contextmanager
def cargo_workspace(project: Project, folder: str) -> Iterator[dict[str, str]]:
    """Variables for cargo, so that it leaves no build folder or lock file where there was none."""
    workspace = project.nearest(folder, "Cargo.toml:[workspace") or folder
    lock_file = os.path.join(workspace, "Cargo.lock")
    had_lock_file = os.path.lexists(lock_file)
    has_target = "CARGO_TARGET_DIR" in os.environ or os.path.isdir(os.path.join(workspace, "target"))
    try:
        yield {} if has_target else {"CARGO_TARGET_DIR": state_path("cargo", digest(workspace))}
    finally:
        if not had_lock_file:
            with suppress(FileNotFoundError):
                os.unlink(lock_file)


def failure(program: str, output: str) -> Notice:
    return Notice(f"{os.path.basename(program)} could not do its work:\n{trim(output, 1000)}")


def _plain(output: bytes) -> str:
    text = output.decode("utf-8", "replace")
    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text).strip() if text else ""
