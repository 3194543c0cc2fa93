"""Lists of file patterns: the built-in tables, and every option that takes one."""

from __future__ import annotations

from claude_hooks_runtime import globs, paths


class Patterns:
    """`name` is a file anywhere, `a/b` the end of a path, `a/` all in a folder; `/a` and `~/a` are anchored.

    The folders above the project say nothing about the files in it. Case is ignored, as it is by the usual file
    systems of macOS and Windows.
    """

    def __init__(self, patterns: list[str], project: str) -> None:
        self._project = project.lower() + "/"
        self._names: set[str] = set()
        self._ends: tuple[str, ...] = ()
        self._starts: tuple[str, ...] = ()
        # Each of these comes after its clue, a plain stretch that rules most paths out at little cost.
        self._wild_names: list[tuple[str, str]] = []
        self._wild_paths: list[tuple[str, str]] = []
        self._by_folder: dict[str, list[str]] = {}
        home = paths.real(paths.home())
        for pattern in patterns:
            self._add((home + pattern[1:] if pattern[:2] == "~/" else pattern).lower())

    def _add(self, pattern: str) -> None:
        if "/" in pattern:
            is_anchored = pattern[0] == "/" or pattern[1:3] == ":/"
            pattern = ("" if is_anchored else "*/") + pattern + ("*" if pattern[-1] == "/" else "")
            self._wild_paths.append((_clue(pattern.rpartition("/")[0]), pattern))
        elif not globs.has_wildcard(pattern):
            self._names.add(pattern)
        elif pattern[0] == "*" and not globs.has_wildcard(pattern[1:]):
            self._ends += (pattern[1:],)
        elif pattern[-1] == "*" and not globs.has_wildcard(pattern[:-1]):
            self._starts += (pattern[:-1],)
        else:
            self._wild_names.append((_clue(pattern), pattern))

    def covers(self, path: str) -> bool:
        """The path is absolute, and ends with a slash if it is a folder's."""
        path = path.lower()
        folder, _, name = path.rpartition("/")
        if name in self._names or name.endswith(self._ends) or name.startswith(self._starts):
            return True
        for clue, pattern in self._wild_names:
            if clue in name and globs.matches(pattern, name):
                return True
        if folder not in self._by_folder:
            self._by_folder[folder] = [pattern for clue, pattern in self._wild_paths if clue in folder]
        if not (patterns := self._by_folder[folder]):
            return False
        end = "/" + path.removeprefix(self._project)
        return any(globs.matches(pattern, end if pattern[0] == "*" else path) for pattern in patterns)


def _clue(pattern: str) -> str:
    return max(pattern.partition("[")[0].replace("?", "*").split("*"), key=len)


def own_patterns(patterns: list[str], project: str) -> Patterns:
    """A user's patterns. As in .gitignore, a name also covers a folder, and `/a` may start at the project."""
    spelled = [pattern.replace("/**/", "/*").removeprefix("**/").removeprefix("./") for pattern in patterns if pattern]
    spelled += [project + pattern for pattern in spelled if pattern[:1] == "/"]
    return Patterns([*spelled, *(pattern + "/" for pattern in spelled if pattern[-1:] != "/")], project)
