"""Finding the tests of some files by name and by imports, for the runners that cannot do so themselves."""

from __future__ import annotations

import os
import re
from typing import Literal

from claude_hooks_runtime.project import SCRIPT_SUFFIXES, Project
from claude_hooks_runtime.storage import read_text

Reach = Literal["all", "importers", "nearest"]
"""The whole suite; each test that imports a changed file, however indirectly; or only the most direct of those."""

PYTHON_TEST = re.compile(r"/(test_[^/]*|[^/]*_test|tests)\.py$")
SCRIPT_TEST = re.compile(r"([./_-](test|spec)|/test-[^/]*|/(tests?|__tests__)/.*)\.[cm]?[jt]sx?$")

_IMPORT = re.compile(r"\b(?:import|from|require)\b(?: ?\([^)]*|[^\n(]*(?:\([^)]*)?)")
_MOST_STEPS = 3


class RelatedTests:
    def __init__(self, project: Project, folder: str, test_pattern: re.Pattern[str]) -> None:
        self._folder = folder
        self._test_pattern = test_pattern
        suffixes = (".py",) if test_pattern is PYTHON_TEST else SCRIPT_SUFFIXES
        self._suffixes = suffixes
        self._sources = [path for path in project.files(folder) if path.endswith(suffixes)]
        self._imported: dict[str, set[str]] = {}

    def of(self, paths: list[str], only_nearest: bool = True) -> list[str]:
        tests = {test for path in paths for test in self._of_file(path)}
        if not only_nearest:
            tests.update(filter(self.is_test, self._all_importers(paths)))
        return sorted(test for test in tests if os.path.isfile(test))

    def is_test(self, path: str) -> bool:
        return bool(self._test_pattern.search(path[len(self._folder) :].replace(os.sep, "/")))

    def _of_file(self, path: str) -> list[str]:
        """The nearest tests: those of the file itself, or else those of the files that import it, and so on."""
        if self.is_test(path):
            return [path]
        tests = [source for source in self._sources if self.is_test(source)]
        if os.path.basename(path) == "conftest.py":
            return [test for test in tests if test.startswith(os.path.dirname(path) + os.sep)]
        modules = [path]
        if not path.endswith(self._suffixes):  # data, which code names in full
            modules = [source for source in self._sources if os.path.basename(path) in read_text(source)]
        for _ in range(_MOST_STEPS):
            names = set(map(_module_name, modules))
            found = [test for test in tests if test in modules or _subject(test) in names or self._imports(test, names)]
            if found or not modules:
                return found
            modules = [source for source in self._sources if source not in modules and self._imports(source, names)]
        return []

    def _all_importers(self, paths: list[str]) -> set[str]:
        found, latest = set(paths), paths
        while latest:
            names = set(map(_module_name, latest))
            latest = [source for source in self._sources if source not in found and self._imports(source, names)]
            found.update(latest)
        return found

    def _imports(self, path: str, names: set[str]) -> bool:
        if path not in self._imported:
            self._imported[path] = set(re.findall(r"[\w-]+", " ".join(_IMPORT.findall(read_text(path)))))
        return not self._imported[path].isdisjoint(names)


def _module_name(path: str) -> str:
    name = os.path.basename(path).partition(".")[0]
    return os.path.basename(os.path.dirname(path)) if name in ("__init__", "index") else name


def _subject(test: str) -> str:
    """The module that a test is named after."""
    return re.sub(r"^test[_-]|[_-](test|spec)$", "", os.path.basename(test).partition(".")[0])
