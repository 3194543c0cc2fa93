"""Lists of file patterns: the built-in tables, and every option that takes one."""

from __future__ import annotations

from claude_hooks_runtime import globs, paths


class Patterns:
    """Patterns that are sorted by their form, so that testing a path is quick.

    `name` is a file anywhere, `a/b` the end of a path, and `a/` everything in a folder. `/a` and
    `~/a` are anchored. The folders above the project say nothing about the files in it. Case is
    ignored, as it is by the usual file systems of macOS and Windows.
    """

    def __init__(self, patterns: list[str], project: str) -> None:
        self._project = project.lower() + "/"
        self._names: set[str] = set()
        self._suffixes: tuple[str, ...] = ()
        self._prefixes: tuple[str, ...] = ()
        # Pairs of a pattern's longest literal part, which rules most paths out, and the pattern.
        self._wild_names: list[tuple[str, str]] = []
        self._wild_paths: list[tuple[str, str]] = []
        self._by_folder: dict[str, list[str]] = {}
        home = paths.real(paths.home())
        for pattern in patterns:
            if pattern[:2] == "~/":
                pattern = home + pattern[1:]
            self._add(pattern.lower())

    def _add(self, pattern: str) -> None:
        if "/" in pattern:
            self._add_path(pattern)
        elif not globs.has_wildcard(pattern):
            self._names.add(pattern)
        elif pattern[0] == "*" and not globs.has_wildcard(pattern[1:]):
            self._suffixes += (pattern[1:],)
        elif pattern[-1] == "*" and not globs.has_wildcard(pattern[:-1]):
            self._prefixes += (pattern[:-1],)
        else:
            self._wild_names.append((_longest_literal(pattern), pattern))

    def _add_path(self, pattern: str) -> None:
        is_anchored = pattern[0] == "/" or pattern[1:3] == ":/"
        if not is_anchored:
            pattern = "*/" + pattern
        if pattern[-1] == "/":
            pattern += "*"
        folder = pattern.rpartition("/")[0]
        self._wild_paths.append((_longest_literal(folder), pattern))

    def covers(self, path: str) -> bool:
        """The path is absolute, and ends with a slash if it is a folder's."""
        path = path.lower()
        folder, _, name = path.rpartition("/")
        if name in self._names or name.endswith(self._suffixes) or name.startswith(self._prefixes):
            return True
        for literal, pattern in self._wild_names:
            if literal in name and globs.matches(pattern, name):
                return True
        if folder not in self._by_folder:
            self._by_folder[folder] = self._candidates(folder)
        if patterns := self._by_folder[folder]:
            return self._matches_any(patterns, path)
        return False

    def _candidates(self, folder: str) -> list[str]:
        """The patterns of paths that may match in this folder."""
        return [pattern for literal, pattern in self._wild_paths if literal in folder]

    def _matches_any(self, patterns: list[str], path: str) -> bool:
        from_project = "/" + path.removeprefix(self._project)
        for pattern in patterns:
            is_anchored = pattern[0] != "*"
            if globs.matches(pattern, path if is_anchored else from_project):
                return True
        return False


def _longest_literal(pattern: str) -> str:
    """The longest stretch without wildcards, before any `[`."""
    literals = pattern.partition("[")[0].replace("?", "*").split("*")
    return max(literals, key=len)


def own_patterns(patterns: list[str], project: str) -> Patterns:
    """A user's patterns.

    As in .gitignore, a name also covers a folder, and `/a` may start at the project.
    """
    spellings = [_without_globstars(pattern) for pattern in patterns if pattern]
    spellings += [project + pattern for pattern in spellings if pattern.startswith("/")]
    spellings += [pattern + "/" for pattern in spellings if not pattern.endswith("/")]
    return Patterns(spellings, project)


def _without_globstars(pattern: str) -> str:
    """Here `*` covers slashes too, and a relative pattern matches at any depth already."""
    return pattern.replace("/**/", "/*").removeprefix("**/").removeprefix("./")
