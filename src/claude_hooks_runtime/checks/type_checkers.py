"""The type checkers. Each checks the whole package, since a changed signature breaks its callers."""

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
_MYPY_TARGETS = re.compile(r"^\[(?:tool\.)?mypy\]\s*$(?:\n(?!\[).*)*?\n(?:files|packages|modules)\s*=", re.MULTILINE)
_COMPILERS = ("vue-tsc", "tsgo", "tsc")


def _cache(job: Job[Checker], *more: object) -> str:
    return cache_path(job.tool.name, job.folder, job.copy is None, more)


def _python(job: Job[Checker]) -> str:
    """The project's Python, whose packages the checker has to see even if it is installed elsewhere."""
    environment = toolchain.python_environment(job.project, job.folder)
    return toolchain.python_of(environment) if environment else ""


def _mypy(job: Job[Checker]) -> list[Finding]:
    options = ["--no-pretty", "--show-column-numbers", "--no-error-summary", f"--cache-dir={_cache(job)}"]
    if python := _python(job):
        options.append(f"--python-executable={python}")
    if any(_MYPY_TARGETS.search(read_text(os.path.join(job.folder, name))) for name in _MYPY_FILES):
        code, output = job.run(*options, **import_path(job))
    else:
        code, output = job.run(*options, ".", **import_path(job))
        # Two files of one name, such as conftest.py, keep mypy from checking a whole tree.
        if re.search(r"Duplicate module|found twice|not a valid Python package|no \.py", output):
            packages = {job.path(top_package(change.path, job.folder)) for change in job.changes}
            targets = sorted(path for path in packages if os.path.exists(path))
            code, output = job.run(*options, *targets, **import_path(job)) if targets else (0, "")
    pattern = r"^(?P<path>\S.*?):(?P<line>\d+):(?:(?P<column>\d+):)? error: (?P<message>.*)"
    findings = parse_findings(job, code, output, pattern)
    return [found._replace(is_fatal=found.message.endswith("[syntax]")) for found in findings]


def _pyright(job: Job[Checker]) -> list[Finding]:
    environment = toolchain.python_environment(job.project, job.folder)
    has_own_node = bool(environment) and os.path.exists(os.path.join(environment, "bin", "node"))
    if job.tool.name == "pyright" and not find_program("node") and not has_own_node:
        raise Notice("pyright was not run: node is not on PATH, and pyright would download it.")
    options = ["--pythonpath", python] if (python := _python(job)) else []
    code, output = job.run(*options, **import_path(job))
    pattern = r"^ *(?P<path>\S.*?):(?P<line>\d+):(?P<column>\d+) - error: (?P<message>.*)"
    return parse_findings(job, code, output, pattern)


def _tsc(job: Job[Checker]) -> list[Finding]:
    findings = []
    for configuration in _configurations(job.folder):
        cache = ["--incremental", "--tsBuildInfoFile", _cache(job, configuration)]
        code, output = job.run("--project", configuration, "--noEmit", "--pretty", "false", *cache)
        pattern = r"^(?P<path>\S.*?)\((?P<line>\d+),(?P<column>\d+)\): error (?P<rule>TS\d+): (?P<message>.*)"
        findings += parse_findings(job, code, output, pattern)
    # The numbers from 1000 to 1999 are for syntax, and tsc reports no others while one of them stands.
    return [found._replace(is_fatal=bool(re.fullmatch(r"TS1\d{3}", found.rule))) for found in dict.fromkeys(findings)]


def _configurations(folder: str) -> list[str]:
    """A tsconfig.json with no files of its own, as Vite writes it, stands for those that it refers to."""
    text = read_text(os.path.join(folder, "tsconfig.json"))
    if re.search(r'"files"\s*:\s*\[\s*\]', text) and not re.search(r'"include"\s*:\s*\[\s*"', text):
        return re.findall(r'"path"\s*:\s*"([^"]+)"', text)
    return ["tsconfig.json"]


@dataclass(frozen=True, eq=False)
class Compiler(Checker):
    """One of the programs that check TypeScript. They share a configuration, so the package's scripts decide."""

    def is_chosen_in(self, folder: str) -> bool:
        return has_marker(folder, self.markers) and _compiler_of(folder) == self.name

    @property
    def family(self) -> str:
        return "tsc"


def _compiler_of(folder: str) -> str:
    for name in _COMPILERS:
        if package_scripts.uses(folder, name):
            return name
    return next((name for name in _COMPILERS if package_scripts.declares(folder, name)), "tsc")


_PYTHON = (".py", ".pyi")
_TYPESCRIPT = (*SCRIPT_SUFFIXES, ".vue")

TYPE_CHECKERS = [
    Checker("mypy", "mypy", _PYTHON, markers.MYPY, check=_mypy, reads_all_files=True),
    Checker("pyright", "pyright", _PYTHON, markers.PYRIGHT, check=_pyright, reads_all_files=True),
    Checker("basedpyright", "basedpyright", _PYTHON, markers.BASEDPYRIGHT, check=_pyright, reads_all_files=True),
    *(
        Compiler(name, f"{name} --noEmit", _TYPESCRIPT, ("tsconfig.json",), check=_tsc, reads_all_files=True)
        for name in _COMPILERS
    ),
]
