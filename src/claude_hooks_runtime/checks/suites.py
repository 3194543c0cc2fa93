"""The test runners: which package a file belongs to, and how to run all of its tests or only the related ones."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from claude_hooks_runtime import markers, programs
from claude_hooks_runtime.checks import package_tests, toolchain
from claude_hooks_runtime.checks.cargo import cargo_workspace
from claude_hooks_runtime.checks.python_imports import import_path
from claude_hooks_runtime.checks.related_tests import PYTHON_TEST, Reach, RelatedTests
from claude_hooks_runtime.checks.tools import Job, Tool
from claude_hooks_runtime.hook import Notice
from claude_hooks_runtime.project import SCRIPT_SUFFIXES, has_marker, suffix
from claude_hooks_runtime.session.change import Change

PASSED = (0, "")
_PYTEST_FOUND_NONE = 5
_PYTEST_TESTS_FAILED = 1
# No test depends on prose, or on the output of a command.
_NOT_TESTED = (".md", ".mdx", ".rst", ".adoc", ".log", ".out", ".diff", ".patch")


@dataclass(frozen=True, eq=False)
class Suite(Tool):
    run: Callable[[Job[Any], Reach], tuple[int, str]] = lambda job, reach: PASSED
    reaches: tuple[Reach, ...] = ("all", "nearest")
    """Those that it tells apart, widest first."""


@dataclass(frozen=True, eq=False)
class PythonSuite(Suite):
    def command_in(self, folder: str) -> str:
        """Any Python package may have tests, but only one that names pytest is known to."""
        return self.command if has_marker(folder, markers.PYTEST) else ""


@dataclass(frozen=True, eq=False)
class PackageSuite(Suite):
    def is_chosen_in(self, folder: str) -> bool:
        return bool(package_tests.steps_in(folder))

    def command_in(self, folder: str) -> str:
        return " && ".join(package_tests.steps_in(folder))


def is_source(path: str) -> bool:
    return any(path.endswith(suite.suffixes) for suite in SUITES)


def suites_for(changes: list[Change], notices: list[str]) -> list[Job[Suite]]:
    """Code belongs to the nearest package of its language; data and settings to the nearest of any; prose to none."""
    packages: dict[tuple[str, str], list[tuple[Suite, str]]] = {}
    shares: dict[tuple[Suite, str], list[Change]] = {}
    for change in changes:
        place = os.path.dirname(change.path), suffix(change.path)
        if place not in packages:
            packages[place] = _packages_of(change, place[1])
        for package in packages[place]:
            shares.setdefault(package, []).append(change)
    jobs = []
    for (suite, folder), share in shares.items():
        project = share[0].project
        try:
            jobs.append(Job(suite, project, toolchain.require(project, suite.name, folder), folder, share))
        except Notice as notice:
            notices.append(str(notice))
    return jobs


def _packages_of(change: Change, extension: str) -> list[tuple[Suite, str]]:
    if extension in _NOT_TESTED:
        return []
    suites = [suite for suite in SUITES if extension in suite.suffixes] or SUITES
    for folder in change.project.folders_above(os.path.dirname(change.path)):
        if here := [(suite, folder) for suite in suites if suite.is_chosen_in(folder)]:
            return here
    return [(_PYTEST, change.project.root)] if extension == ".py" else []


def _pytest(job: Job[Suite], reach: Reach) -> tuple[int, str]:
    environment = toolchain.python_environment(job.project, job.folder)
    if environment and toolchain.python_of(environment) and not job.program.is_installed_here:
        raise Notice(f"pytest is not in {environment}, so the tests were not run. Another would lack its packages.")
    targets = []
    if reach != "all":
        paths = [change.path for change in job.changes]
        related = RelatedTests(job.project, job.folder, PYTHON_TEST).of(paths, only_nearest=reach == "nearest")
        targets = [path for path in map(job.path, related) if os.path.exists(path)]
        if not targets:
            return PASSED
    variables = import_path(job, job.folder)  # the folder comes first, as with `python -m pytest`
    with tempfile.TemporaryDirectory() as scratch:
        variables["COVERAGE_FILE"] = os.path.join(scratch, "coverage")
        code, output = job.run("-q", "--tb=short", "-rfE", "--continue-on-collection-errors", *targets, **variables)
    has_failures = re.search(r"^(FAILED|ERROR) ", output, re.MULTILINE)
    # A part of the suite falls short of a required coverage.
    if code == _PYTEST_FOUND_NONE or (code == _PYTEST_TESTS_FAILED and " passed" in output and not has_failures):
        return PASSED
    if code and not job.program.is_installed_here:
        _check_packages(job, output)
    return code, output


def _check_packages(job: Job[Suite], output: str) -> None:
    """A pytest from PATH may belong to a Python that lacks the project's dependencies."""
    missing = set(re.findall(r"ModuleNotFoundError: No module named '(\w+)", output))
    if not missing:
        return
    paths = job.project.files(job.project.top) + [change.path for change in job.changes]
    own = {part.removesuffix(".py") for path in paths for part in job.project.name(path).split("/")}
    if foreign := sorted(missing - own):
        raise Notice(f"the tests were not run: the pytest on PATH lacks {', '.join(foreign)}.")


def _go(job: Job[Suite], reach: Reach) -> tuple[int, str]:
    packages = ["./..."]
    if reach != "all":
        folders = {os.path.dirname(path) for path in job.files if path.endswith(".go")}
        packages = sorted(folder for folder in folders if os.path.isdir(folder))
        if not packages:
            return PASSED
    code, output = job.run("test", *packages)
    if "no packages to test" in output:
        return PASSED
    # Go exits as for a failed test when it lacks a module, or the toolchain that go.mod asks for.
    if code and ("GOPROXY=off" in output or not re.search(r"^FAIL\b", output, re.MULTILINE)):
        raise job.failure(output)
    return code, output


def _cargo(job: Job[Suite], reach: Reach) -> tuple[int, str]:
    selection = [] if reach == "all" else _cargo_selection(job)
    with cargo_workspace(job.project, job.folder) as variables:
        if job.copy:  # or cargo would later take the old code's build for the current one
            variables = {"CARGO_TARGET_DIR": programs.cache_path("cargo", job.folder, "copy")}
        code, output = job.run("test", "--quiet", "--no-fail-fast", *selection, **variables)
    if code and not re.search(r"test failed|targets? failed|could not compile|failed to parse", output):
        raise job.failure(output)
    return code, output


def _cargo_selection(job: Job[Suite]) -> list[str]:
    """The test files, or the tests of the modules. Any other change may concern all of the crate."""
    names = [os.path.splitext(os.path.relpath(change.path, job.folder))[0].split(os.sep) for change in job.changes]
    if all(len(parts) == 2 and parts[0] == "tests" for parts in names):
        return [f"--test={parts[1]}" for parts in names]
    if all(parts[0] == "src" and parts[1:] and parts[1] not in ("lib", "main", "bin") for parts in names):
        return ["--", *("::".join(part for part in parts[1:] if part != "mod") for parts in names)]
    return []


_PYTEST = PythonSuite(
    "pytest", "pytest", (".py",), markers.PYTHON, run=_pytest, reaches=("all", "importers", "nearest")
)
SUITES = [
    _PYTEST,
    PackageSuite("sh", "", (*SCRIPT_SUFFIXES, ".vue", ".svelte"), run=package_tests.run),
    Suite("go", "go test", (".go",), markers.GO, run=_go),
    Suite("cargo", "cargo test", (".rs",), markers.CARGO, run=_cargo),
]
