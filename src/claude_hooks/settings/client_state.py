"""`.claude.json`, where the client keeps its own state, such as the folders that it trusts."""

import json
from typing import Any

from claude_hooks.jsontext.document import lookup
from claude_hooks.settings.places import Machine, Places


def client_state(machine: Machine) -> Any:
    """None if the file is missing or cannot be read."""
    path = machine.client_state_file
    if not path or not path.is_file():
        return None
    try:
        # Read directly, since this file grows past the limit for settings.
        return json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return None


def is_trusted(places: Places) -> bool:
    """`lint` knows no home folder, and takes every project as trusted."""
    if not places.machine.client_state_file:
        return True
    state = client_state(places.machine)
    folders = [places.local_root]
    for folder in (places.project, *places.project.parents):
        # Trust in a folder above the repository does not count.
        if not places.git_root or folder.is_relative_to(places.git_root):
            folders.append(folder)
    paths = (("projects", folder.as_posix(), "hasTrustDialogAccepted") for folder in folders)
    return any(lookup(state, path) for path in paths)
