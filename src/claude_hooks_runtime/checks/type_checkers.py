"""The type checkers. Each checks the whole package, as a changed signature breaks its callers."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass

from claude_hooks_runtime import markers
from claude_hooks_runtime.checks import package_scripts, toolchain
from claude_hooks_runtime.checks.findings import Checker, Finding, parse_findings
from claude_hooks_runtime.checks.python_imports import import_path, top_package
from claude_hooks_runtime.checks.tools import Job
from claude_hooks_runtime.hook import Notice
from claude_hooks_runtime.programs import cache_path
from claude_hooks_runtime.project import SCRIPT_SUFFIXES, find_program, has_marker
from claude_hooks_runtime.storage import read_text

_MYPY_FILES = ("mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg")
# A `files`, `packages` or `modules` setting in mypy's section.
_MYPY_TARGETS = re.compile(
    r"^\[(?:tool\.)?mypy\]\s*$(?:\n(?!\[).*)*?\n(?:files|packages|modules)\s*=", re.MULTILINE
)
# Two files of one name, such as conftest.py, keep mypy from checking a whole tree.
_MYPY_REFUSES_TREE = r"Duplicate module|found twice|not a valid Python package|no \.py"
_MYPY_LINE = r"^(?P<path>\S.*?):(?P<line>\d+):(?:(?P<column>\d+):)? error: (?P<message>.*)"
_PYRIGHT_LINE = r"^ *(?P<path>\S.*?):(?P<line>\d+):(?P<column>\d+) - error: (?P<message>.*)"
_TSC_LINE = (
    r"^(?P<path>\S.*?)\((?P<line>\d+),(?P<column>\d+)\): error (?P<rule>TS\d+): (?P<message>.*)"
)
# The numbers from 1000 to 1999 are for syntax, and tsc reports no others while one of them stands.
_TSC_SYNTAX_RULE = r"TS1\d{3}"
_COMPILERS = ("vue-tsc", "tsgo", "tsc")


def _cache(job: Job[Checker], *more: object) -> str:
    return cache_path(job.tool.name, job.folder, job.copy is None, more)


def _python(job: Job[Checker]) -> str:
    """The project's Python, whose packages a checker has to see wherever it is installed."""
    environment = toolchain.python_environment(job.project, job.folder)
    if not environment:
        return ""
    return toolchain.python_of(environment)


def _mypy(job: Job[Checker]) -> list[Finding]:
    code, output = _run_mypy(job)
    return [
        finding._replace(is_fatal=finding.message.endswith("[syntax]"))
        for finding in parse_findings(job, code, output, _MYPY_LINE)
    ]


def _run_mypy(job: Job[Checker]) -> tuple[int, str]:
    """On the configured targets; else on the whole tree, or failing that the changed packages."""
    options = ["--no-pretty", "--show-column-numbers", "--no-error-summary"]
    options.append(f"--cache-dir={_cache(job)}")
    if python := _python(job):
        options.append(f"--python-executable={python}")
    variables = import_path(job)
    if any(_MYPY_TARGETS.search(read_text(os.path.join(job.folder, name))) for name in _MYPY_FILES):
        return job.run(*options, **variables)
    code, output = job.run(*options, ".", **variables)
    if not re.search(_MYPY_REFUSES_TREE, output):
        return code, output
    packages = {top_package(change.path, job.folder) for change in job.changes}
    targets = sorted(job.existing(packages))
    if not targets:
        return 0, ""
    return job.run(*options, *targets, **variables)


def _pyright(job: Job[Checker]) -> list[Finding]:
    environment = toolchain.python_environment(job.project, job.folder)
    has_own_node = bool(environment) and os.path.exists(os.path.join(environment, "bin", "node"))
    if job.tool.name == "pyright" and not find_program("node") and not has_own_node:
        raise Notice("pyright was not run: node is not on PATH, and pyright would download it.")
    options = []
    if python := _python(job):
        options = ["--pythonpath", python]
    code, output = job.run(*options, **import_path(job))
    return parse_findings(job, code, output, _PYRIGHT_LINE)


def _tsc(job: Job[Checker]) -> list[Finding]:
    findings = []
    for configuration in _configurations(job.folder):
        cache = ["--incremental", "--tsBuildInfoFile", _cache(job, configuration)]
        code, output = job.run("--project", configuration, "--noEmit", "--pretty", "false", *cache)
        findings += parse_findings(job, code, output, _TSC_LINE)
    return [
        finding._replace(is_fatal=bool(re.fullmatch(_TSC_SYNTAX_RULE, finding.rule)))
        for finding in dict.fromkeys(findings)
    ]


def _configurations(folder: str) -> list[str]:
    """A tsconfig.json without files, as Vite writes it, stands for those that it refers to."""
    text = read_text(os.path.join(folder, "tsconfig.json"))
    if re.search(r'"files"\s*:\s*\[\s*\]', text) and not re.search(r'"include"\s*:\s*\[\s*"', text):
        return re.findall(r'"path"\s*:\s*"([^"]+)"', text)
    return ["tsconfig.json"]


@dataclass(frozen=True, eq=False)
class Compiler(Checker):
    """A checker of TypeScript. They share a configuration, so the package's scripts decide."""

    def is_chosen_in(self, folder: str) -> bool:
        return has_marker(folder, self.markers) and _compiler_of(folder) == self.name

    @property
    def family(self) -> str:
        return "tsc"


def _compiler_of(folder: str) -> str:
    for name in _COMPILERS:
        if package_scripts.uses(folder, name):
            return name
    for name in _COMPILERS:
        if package_scripts.declares(folder, name):
            return name
    return "tsc"


_PYTHON = (".py", ".pyi")
_TYPESCRIPT = (*SCRIPT_SUFFIXES, ".vue")

TYPE_CHECKERS = [
    Checker(
        name="mypy",
        command="mypy",
        suffixes=_PYTHON,
        markers=markers.MYPY,
        is_python_package=True,
        check=_mypy,
        reads_all_files=True,
    ),
    Checker(
        name="pyright",
        command="pyright",
        suffixes=_PYTHON,
        markers=markers.PYRIGHT,
        is_python_package=True,
        check=_pyright,
        reads_all_files=True,
    ),
    Checker(
        name="basedpyright",
        command="basedpyright",
        suffixes=_PYTHON,
        markers=markers.BASEDPYRIGHT,
        is_python_package=True,
        check=_pyright,
        reads_all_files=True,
    ),
    *(
        Compiler(
            name=name,
            command=f"{name} --noEmit",
            suffixes=_TYPESCRIPT,
            markers=("tsconfig.json",),
            check=_tsc,
            reads_all_files=True,
        )
        for name in _COMPILERS
    ),
]
