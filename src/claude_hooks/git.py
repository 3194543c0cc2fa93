"""Asking git about files, without running anything that a repository configures."""

import os
import subprocess
from pathlib import Path
from typing import Literal

from claude_hooks.programs import outside_program
from claude_hooks.settings.places import Places
from claude_hooks_runtime.command_lines import prepare


def paths_from(places: Places, command: Literal["ls-files", "check-ignore"], paths: list[Path]) -> set[Path]:
    """Those of `paths` that git tracks, or ignores. None of them if there is no git."""
    if not places.git_root:
        return set()
    root = places.git_root if paths[0].is_relative_to(places.git_root) else places.local_root
    names = [os.fsencode(path) for path in paths]
    arguments = ["--stdin"] if command == "check-ignore" else ["--", *(f":(literal){path}" for path in paths)]
    return {root / name for name in _ask(places, root, [command, "-z", *arguments], b"\0".join(names))}


def recorded_as_plain(places: Places, paths: list[Path]) -> list[Path]:
    """Those of `paths` that git tracks without the execute bit."""
    root = places.git_root
    inside = [f":(literal){path}" for path in paths if root and path.is_relative_to(root)]
    entries = _ask(places, root, ["ls-files", "-z", "--stage", "--", *inside]) if root and inside else []
    return [root / entry.partition("\t")[2] for entry in entries if root and entry.startswith("100644")]


def _ask(places: Places, root: Path, arguments: list[str], stdin: bytes = b"") -> list[str]:
    if not (git := outside_program(places, "git")):
        return []
    command = [git, "-c", "core.fsmonitor=false", *arguments]
    try:
        line, env = prepare(command, places.machine.env)
        done = subprocess.run(line, cwd=root, env=env, input=stdin, capture_output=True, timeout=10)
    except (OSError, subprocess.TimeoutExpired):
        return []
    return [os.fsdecode(name) for name in done.stdout.split(b"\0") if name]
