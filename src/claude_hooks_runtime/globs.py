"""Wildcards as the shell reads them, and the files that they find."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_UNSEARCHED = {
    *(".git", "node_modules", ".venv", "venv", "__pycache__"),
    *("target", ".tox", ".cache", "Library"),
}
_MAX_ENTRIES = 5000


def has_wildcard(text: str) -> bool:
    return "*" in text or "?" in text or "[" in text


def matches(pattern: str, text: str) -> bool:
    """Whether the pattern, with its `*`, `?` and `[…]`, covers the whole text, slashes included."""
    if pattern == text:
        return True
    if not has_wildcard(pattern):
        return False
    import fnmatch

    return fnmatch.fnmatchcase(text, pattern.replace("[^", "[!"))


def shell_matches(pattern: str, name: str) -> bool:
    """As `matches`, but a leading dot has to be spelled out."""
    return (pattern[:1] == "." or name[:1] != ".") and matches(pattern, name)


def expand(pattern: str) -> list[str]:
    """The paths that an absolute pattern finds.

    `**/name` is at any depth, and includes hidden files as `find` does.
    """
    top, is_deep, name = pattern.partition("/**/")
    first, *components = top.split("/")
    paths = [first]
    for component in components:
        if has_wildcard(component):
            paths = _matching_children(paths, component)
        else:
            paths = [f"{path}/{component}" for path in paths]
    if not is_deep:
        return [path for path in paths if os.path.lexists(path)]
    files: list[str] = []
    for folder in paths:
        files += (file for file in files_under(folder + "/") if matches("*/" + name, file))
    return files


def _matching_children(folders: list[str], pattern: str) -> list[str]:
    children = []
    for folder in folders:
        for entry in _entries(folder + "/"):
            if shell_matches(pattern, entry.name):
                children.append(f"{folder}/{entry.name}")
    return children[:_MAX_ENTRIES]


def files_under(top: str, most: int = _MAX_ENTRIES, enters_hidden: bool = True) -> Iterator[str]:
    """The nearest few thousand files, outside dependencies and caches."""
    folders = [top]  # a queue, which grows during the loop
    entries_seen = 0
    for folder in folders:
        for entry in _entries(folder):
            if not entry.is_dir(follow_symlinks=False):
                yield entry.path.replace(os.sep, "/")
            elif entry.name not in _UNSEARCHED and (enters_hidden or entry.name[0] != "."):
                folders.append(entry.path)
            entries_seen += 1
        if entries_seen > most:
            return


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError:
        return []
