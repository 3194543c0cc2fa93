"""Asking git about files, without running anything that a repository configures."""

import os
import subprocess
from pathlib import Path
from typing import Literal

from claude_hooks.settings.places import Places


def paths_from(places: Places, command: Literal["ls-files", "check-ignore"], paths: list[Path]) -> set[Path]:
    """Those of `paths` that git tracks, or ignores. None of them if there is no git."""
    if not places.git_root:
        return set()
    root = places.git_root if paths[0].is_relative_to(places.git_root) else places.local_root
    names = [os.fsencode(path) for path in paths]
    arguments = ["--stdin"] if command == "check-ignore" else ["--", *(f":(literal){path}" for path in paths)]
    try:
        done = subprocess.run(
            ["git", "-c", "core.fsmonitor=false", command, "-z", *arguments],
            cwd=root,
            env=places.machine.env,
            input=b"\0".join(names),
            capture_output=True,
            timeout=10,
        )
    except (OSError, subprocess.TimeoutExpired):
        return set()
    return {root / os.fsdecode(name) for name in done.stdout.split(b"\0") if name}
