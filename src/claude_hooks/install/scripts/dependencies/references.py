"""What the reader of each language reports."""

import os
from pathlib import Path
from typing import NamedTuple

OWN_FILE = "\0"
"""Starts a computed path, for the file that is being read. Its folder is OWN_FILE + PARENT."""
PARENT = "/.."


class Reference(NamedTuple):
    """A path that a script names. It may not exist."""

    path: Path
    is_import: bool
    """The file is imported or sourced, as opposed to being read, written or started."""


def resolve(computed: str, file: Path) -> Path:
    """The real path for one that starts with OWN_FILE."""
    return Path(os.path.normpath(str(file) + computed.removeprefix(OWN_FILE)))
