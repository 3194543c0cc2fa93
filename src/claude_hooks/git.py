"""Asking git about files, without running anything that a repository configures."""

import os
import subprocess
from pathlib import Path
from typing import Literal

from claude_hooks.programs import outside_program
from claude_hooks.settings.places import Places
from claude_hooks_runtime.command_lines import prepare

_PLAIN_FILE_MODE = "100644"
_TIMEOUT_SECONDS = 10


def paths_from(
    places: Places, command: Literal["ls-files", "check-ignore"], paths: list[Path]
) -> set[Path]:
    """Those of `paths` that git tracks, or ignores. None of them if there is no git."""
    if not places.git_root:
        return set()
    root = places.git_root
    if not paths[0].is_relative_to(root):
        root = places.local_root
    if command == "check-ignore":
        stdin = b"\0".join(map(os.fsencode, paths))
        names = _ask(places, root, [command, "-z", "--stdin"], stdin)
    else:
        names = _ask(places, root, [command, "-z", "--", *_pathspecs(paths)])
    return {root / name for name in names}


def recorded_as_plain(places: Places, paths: list[Path]) -> list[Path]:
    """Those of `paths` that git tracks without the execute bit."""
    root = places.git_root
    if not root:
        return []
    inside = [path for path in paths if path.is_relative_to(root)]
    if not inside:
        return []
    # An entry is "MODE HASH STAGE", a tab, and the name.
    entries = _ask(places, root, ["ls-files", "-z", "--stage", "--", *_pathspecs(inside)])
    plain = [entry for entry in entries if entry.startswith(_PLAIN_FILE_MODE)]
    return [root / entry.partition("\t")[2] for entry in plain]


def _pathspecs(paths: list[Path]) -> list[str]:
    return [f":(literal){path}" for path in paths]


def _ask(places: Places, root: Path, arguments: list[str], stdin: bytes = b"") -> list[str]:
    git = outside_program(places, "git")
    if not git:
        return []
    command = [git, "-c", "core.fsmonitor=false", *arguments]
    try:
        line, env = prepare(command, places.machine.env)
        process = subprocess.run(
            line, cwd=root, env=env, input=stdin, capture_output=True, timeout=_TIMEOUT_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        return []
    return [os.fsdecode(name) for name in process.stdout.split(b"\0") if name]
