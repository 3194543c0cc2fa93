"""Finding the programs that are started to check a project."""

import os
import shutil
from collections.abc import Collection
from pathlib import Path

from claude_hooks.settings.places import Places


def outside_program(places: Places, name: str, not_in: Collection[str] = ()) -> str | None:
    """The program on the PATH, passing over any that the project supplies, as through `.` or `node_modules/.bin`."""
    roots = [root for root in (places.project, places.git_root) if root and not places.machine.is_home(root)]
    roots = [root for root in roots if root != root.parent]
    for folder in places.machine.env.get("PATH", os.defpath).split(os.pathsep):
        if os.path.isabs(folder) and folder not in not_in and (found := shutil.which(name, path=folder)):
            paths = Path(found), Path(os.path.realpath(found))
            if not any(path.is_relative_to(root) for root in roots for path in paths):
                return found
    return None
