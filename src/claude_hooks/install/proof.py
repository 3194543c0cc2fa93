"""Trying a guard before it is registered, since one that cannot start blocks every matching call."""

import json
import os
import shlex
import tempfile
from pathlib import Path

from claude_hooks.dispatch import launching, payloads, processes
from claude_hooks.errors import Refusal
from claude_hooks.install.bundles import Bundle
from claude_hooks.settings.places import Places
from claude_hooks.spec.events import Event
from claude_hooks_runtime.hook import TRIAL_VARIABLE

_SECONDS = 20


def prove_start(places: Places, bundle: Bundle, installed: Path, arguments: list[str], event: Event) -> None:
    """It runs a fresh copy, because what lies in the project may be a stranger's."""
    folder_there = next(folder for folder in installed.parents if folder.exists())
    if hasattr(os, "ST_NOEXEC") and os.statvfs(folder_there).f_flag & os.ST_NOEXEC:
        raise Refusal(f"{installed}: this disk does not let files be executed. Nothing was changed")
    machine = places.machine
    env = {
        **machine.env,
        "CLAUDE_PROJECT_DIR": str(places.project),
        TRIAL_VARIABLE: "1",
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    with tempfile.TemporaryDirectory(prefix="claude-hooks-") as folder:
        for name, data in bundle.files.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(data)
        # The interpreter is named, as a temporary folder often forbids executing.
        interpreter = os.fsdecode(bundle.files[bundle.script].partition(b"\n")[0][2:])
        command = " ".join([interpreter, shlex.quote(Path(folder, bundle.script).as_posix()), *arguments])
        try:
            words = launching.command_line({"command": command, "shell": "bash"}, {}, env, machine.platform)
        except launching.CannotStart as why:
            raise Refusal(f"the guard cannot start on this machine: {why}. Nothing was changed") from None
        result = processes.run(words, json.dumps(payloads.build(event, places.project)).encode(), folder, env, _SECONDS)
    if result.exit_code != 0:
        cause = result.stderr.strip().rpartition("\n")[2] or result.ending
        raise Refusal(f"{bundle.script} fails here, and would block every matching call: {cause}. Nothing was changed")
