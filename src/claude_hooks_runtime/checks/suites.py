"""The test runners: which package a file belongs to, and how to run all or some of its tests."""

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
from claude_hooks_runtime.checks.related_tests import PYTHON_TESTS, Reach, RelatedTests
from claude_hooks_runtime.checks.tools import Job, Tool, require_program
from claude_hooks_runtime.hook import Notice
from claude_hooks_runtime.project import SCRIPT_SUFFIXES, has_marker, suffix
from claude_hooks_runtime.session.change import Change

PASSED = (0, "")
_PYTEST_FOUND_NONE = 5
_PYTEST_TESTS_FAILED = 1
_PYTEST_OPTIONS = ("-q", "--tb=short", "-rfE", "--continue-on-collection-errors")
# Without one of these, cargo has failed for a reason that does not lie in the code.
_CARGO_BLAMES_CODE = r"test failed|targets? failed|could not compile|failed to parse"
# No test depends on prose, or on the output of a command.
_NOT_TESTED = (".md", ".mdx", ".rst", ".adoc", ".log", ".out", ".diff", ".patch")


@dataclass(frozen=True, eq=False)
class Suite(Tool):
    run: Callable[[Job[Any], Reach], tuple[int, str]] = lambda job, reach: PASSED
    """Gives the exit code and the output."""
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
    """A job for each package that has changed.

    Code belongs to the nearest package of its language, data and settings to the nearest of any,
    and prose to none.
    """
    packages: dict[tuple[str, str], list[tuple[Suite, str]]] = {}
    shares: dict[tuple[Suite, str], list[Change]] = {}
    for change in changes:
        extension = suffix(change.path)
        place = os.path.dirname(change.path), extension
        if place not in packages:
            packages[place] = _packages_of(change, extension)
        for package in packages[place]:
            shares.setdefault(package, []).append(change)
    jobs = []
    for (suite, folder), share in shares.items():
        project = share[0].project
        try:
            program = require_program(project, suite, folder)
        except Notice as notice:
            notices.append(str(notice))
            continue
        jobs.append(Job(suite, project, program, folder, changes=share))
    return jobs


def _packages_of(change: Change, extension: str) -> list[tuple[Suite, str]]:
    if extension in _NOT_TESTED:
        return []
    suites = [suite for suite in SUITES if extension in suite.suffixes] or SUITES
    for folder in change.project.folders_above(os.path.dirname(change.path)):
        if here := [(suite, folder) for suite in suites if suite.is_chosen_in(folder)]:
            return here
    if extension == ".py":
        return [(_PYTEST, change.project.root)]
    return []


def _pytest(job: Job[Suite], reach: Reach) -> tuple[int, str]:
    _check_environment(job)
    targets = []
    if reach != "all":
        paths = [change.path for change in job.changes]
        related = RelatedTests(job.project, job.folder, PYTHON_TESTS)
        targets = job.existing(related.of(paths, only_nearest=reach == "nearest"))
        if not targets:
            return PASSED
    variables = import_path(job, job.folder)  # the folder comes first, as with `python -m pytest`
    with tempfile.TemporaryDirectory() as scratch:
        variables["COVERAGE_FILE"] = os.path.join(scratch, "coverage")
        code, output = job.run(*_PYTEST_OPTIONS, *targets, **variables)
    if code == _PYTEST_FOUND_NONE or _lacks_only_coverage(code, output):
        return PASSED
    if code and not job.program.is_installed_here:
        _check_packages(job, output)
    return code, output


def _check_environment(job: Job[Suite]) -> None:
    environment = toolchain.python_environment(job.project, job.folder)
    if environment and toolchain.python_of(environment) and not job.program.is_installed_here:
        raise Notice(
            f"pytest is not in {environment}, so the tests were not run. "
            "Another would lack its packages."
        )


def _lacks_only_coverage(code: int, output: str) -> bool:
    """A part of the suite falls short of a required coverage, though no test has failed."""
    if code != _PYTEST_TESTS_FAILED or " passed" not in output:
        return False
    return not re.search(r"^(FAILED|ERROR) ", output, re.MULTILINE)


def _check_packages(job: Job[Suite], output: str) -> None:
    """A pytest from PATH may belong to a Python that lacks the project's dependencies."""
    missing = set(re.findall(r"ModuleNotFoundError: No module named '(\w+)", output))
    if not missing:
        return
    paths = job.project.files(job.project.top) + [change.path for change in job.changes]
    project_modules: set[str] = set()
    for path in paths:
        parts = job.project.name(path).split("/")
        project_modules.update(part.removesuffix(".py") for part in parts)
    if foreign := sorted(missing - project_modules):
        raise Notice(f"the tests were not run: the pytest on PATH lacks {', '.join(foreign)}.")


def _go(job: Job[Suite], reach: Reach) -> tuple[int, str]:
    packages = _go_packages(job, reach)
    if not packages:
        return PASSED
    code, output = job.run("test", *packages)
    if "no packages to test" in output:
        return PASSED
    # Go exits as for a failed test when it lacks a module, or the toolchain that go.mod asks for.
    if code and ("GOPROXY=off" in output or not re.search(r"^FAIL\b", output, re.MULTILINE)):
        raise job.failure(output)
    return code, output


def _go_packages(job: Job[Suite], reach: Reach) -> list[str]:
    if reach == "all":
        return ["./..."]
    folders = {os.path.dirname(path) for path in job.files if path.endswith(".go")}
    return sorted(folder for folder in folders if os.path.isdir(folder))


def _cargo(job: Job[Suite], reach: Reach) -> tuple[int, str]:
    selection = [] if reach == "all" else _cargo_selection(job)
    with cargo_workspace(job.project, job.folder) as variables:
        if job.copy:  # or cargo would later take the old code's build for the current one
            variables = {"CARGO_TARGET_DIR": programs.cache_path("cargo", job.folder, "copy")}
        code, output = job.run("test", "--quiet", "--no-fail-fast", *selection, **variables)
    if code and not re.search(_CARGO_BLAMES_CODE, output):
        raise job.failure(output)
    return code, output


def _cargo_selection(job: Job[Suite]) -> list[str]:
    """The test files, or the tests of the modules. Any other change may concern the whole crate."""
    names = [os.path.relpath(change.path, job.folder) for change in job.changes]
    files = [os.path.splitext(name)[0].split(os.sep) for name in names]
    if all(map(_is_integration_test, files)):
        return [f"--test={name}" for _, name in files]
    if all(map(_is_inner_module, files)):
        return ["--", *map(_module_path, files)]
    return []


def _is_integration_test(parts: list[str]) -> bool:
    return len(parts) == 2 and parts[0] == "tests"


def _is_inner_module(parts: list[str]) -> bool:
    return len(parts) > 1 and parts[0] == "src" and parts[1] not in ("lib", "main", "bin")


def _module_path(parts: list[str]) -> str:
    """`a::b` for src/a/b.rs and for src/a/b/mod.rs."""
    return "::".join(part for part in parts[1:] if part != "mod")


_PYTEST = PythonSuite(
    name="pytest",
    command="pytest",
    suffixes=(".py",),
    markers=markers.PYTHON,
    is_python_package=True,
    run=_pytest,
    reaches=("all", "importers", "nearest"),
)
SUITES = [
    _PYTEST,
    PackageSuite(
        name="sh",
        command="",
        suffixes=(*SCRIPT_SUFFIXES, ".vue", ".svelte"),
        run=package_tests.run,
    ),
    Suite(name="go", command="go test", suffixes=(".go",), markers=markers.GO, run=_go),
    Suite(name="cargo", command="cargo test", suffixes=(".rs",), markers=markers.CARGO, run=_cargo),
]
