"""Finding the tests of some files by name and by imports, for runners that cannot do so."""

from __future__ import annotations

import os
import re
from typing import Literal, NamedTuple

from claude_hooks_runtime.project import SCRIPT_SUFFIXES, Project
from claude_hooks_runtime.storage import read_text

Reach = Literal["all", "importers", "nearest"]
"""How much of a suite is run:

all        the whole suite
importers  each test that imports a changed file, however indirectly
nearest    only the most direct of those
"""


class Naming(NamedTuple):
    """How a language names its files."""

    suffixes: tuple[str, ...]
    test_path: re.Pattern[str]


PYTHON_TESTS = Naming((".py",), re.compile(r"/(test_[^/]*|[^/]*_test|tests)\.py$"))
SCRIPT_TESTS = Naming(
    SCRIPT_SUFFIXES,
    re.compile(r"([./_-](test|spec)|/test-[^/]*|/(tests?|__tests__)/.*)\.[cm]?[jt]sx?$"),
)

# An import in either language: to the end of its line, or of brackets that open on that line.
_IMPORT = re.compile(r"\b(?:import|from|require)\b(?: ?\([^)]*|[^\n(]*(?:\([^)]*)?)")
_MOST_STEPS = 3


class RelatedTests:
    def __init__(self, project: Project, folder: str, naming: Naming) -> None:
        self._folder = folder
        self._naming = naming
        self._sources = [path for path in project.files(folder) if path.endswith(naming.suffixes)]
        self._tests = [source for source in self._sources if self._is_test(source)]
        self._imported: dict[str, set[str]] = {}

    def of(self, paths: list[str], only_nearest: bool = True) -> list[str]:
        tests: set[str] = set()
        for path in paths:
            tests.update(self._nearest_tests(path))
        if not only_nearest:
            tests.update(filter(self._is_test, self._all_importers(paths)))
        return sorted(test for test in tests if os.path.isfile(test))

    def _is_test(self, path: str) -> bool:
        name = path[len(self._folder) :].replace(os.sep, "/")
        return bool(self._naming.test_path.search(name))

    def _nearest_tests(self, path: str) -> list[str]:
        """Those of the file itself, or else those of the files that import it, and so on."""
        if self._is_test(path):
            return [path]
        if os.path.basename(path) == "conftest.py":
            folder = os.path.dirname(path) + os.sep
            return [test for test in self._tests if test.startswith(folder)]
        modules = self._modules_for(path)
        for _ in range(_MOST_STEPS):
            if not modules:
                break
            if tests := self._direct_tests(modules):
                return tests
            modules = self._importers(modules, excluded=set(modules))
        return []

    def _modules_for(self, path: str) -> list[str]:
        """A module itself; for data, the modules that name the file in full."""
        if path.endswith(self._naming.suffixes):
            return [path]
        return [source for source in self._sources if os.path.basename(path) in read_text(source)]

    def _direct_tests(self, modules: list[str]) -> list[str]:
        names = set(map(_module_name, modules))
        return [
            test
            for test in self._tests
            if test in modules or _subject(test) in names or self._imports(test, names)
        ]

    def _importers(self, modules: list[str], excluded: set[str]) -> list[str]:
        names = set(map(_module_name, modules))
        candidates = [source for source in self._sources if source not in excluded]
        return [source for source in candidates if self._imports(source, names)]

    def _all_importers(self, paths: list[str]) -> set[str]:
        reached = set(paths)
        latest = paths
        while latest:
            latest = self._importers(latest, excluded=reached)
            reached.update(latest)
        return reached

    def _imports(self, path: str, names: set[str]) -> bool:
        if path not in self._imported:
            statements = " ".join(_IMPORT.findall(read_text(path)))
            self._imported[path] = set(re.findall(r"[\w-]+", statements))
        return not self._imported[path].isdisjoint(names)


def _module_name(path: str) -> str:
    name = os.path.basename(path).partition(".")[0]
    if name in ("__init__", "index"):
        return os.path.basename(os.path.dirname(path))
    return name


def _subject(test: str) -> str:
    """The module that a test is named after."""
    return re.sub(r"^test[_-]|[_-](test|spec)$", "", os.path.basename(test).partition(".")[0])
