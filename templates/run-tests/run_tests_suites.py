"""The test runners: which package a file belongs to, and how to run all of its tests or only the related ones."""

from __future__ import annotations

import os
import re
from collections.abc import Callable

from claude_hooks_runtime import markers, quickjson
from claude_hooks_runtime.hook import Call, Notice
from claude_hooks_runtime.programs import cargo_workspace, run
from claude_hooks_runtime.project import SCRIPT_SUFFIXES, Project, has_marker, suffix
from claude_hooks_runtime.storage import digest, read_text, state_path

Suite = Callable[[Call, Project, str, list[str]], tuple[int, str]]

_NOTHING = (0, "")
_PYTEST_FOUND_NONE = 5
_PROSE = (".md", ".rst", ".adoc")
_PYTHON_TEST = r"/(test_[^/]*|[^/]*_test)\.py$"
_SCRIPT_TEST = r"([./_-](test|spec)|/test-[^/]*|/(tests?|__tests__)/.*)\.[cm]?[jt]sx?$"
_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock*": "bun"}


def is_source(path: str) -> bool:
    return any(path.endswith(suffixes) for _, suffixes, _ in _SUITES)


def suites_of(project: Project, files: list[str]) -> list[tuple[str, Suite]]:
    """Code belongs to the nearest package of its language; data and settings to the nearest of any; prose to none."""
    found = []
    for start, extension in dict.fromkeys((os.path.dirname(path), suffix(path)) for path in files):
        kinds = [kind for kind in _SUITES if extension in kind[1]] or ([] if extension in _PROSE else _SUITES)
        for folder in project.folders_above(start):
            if here := [(folder, suite) for suite, _, signs in kinds if has_marker(folder, signs)]:
                found += here
                break
        else:
            found += [(project.root, _pytest)] if extension == ".py" else []
    return list(dict.fromkeys(found))


def _related(project: Project, folder: str, path: str, test_pattern: str) -> list[str]:
    """The file if it is a test; else the tests that are named after it or import it."""

    def is_test(candidate: str) -> bool:
        return bool(re.search(test_pattern, candidate[len(folder) :].replace(os.sep, "/")))

    if is_test(path):
        return [path]
    stem = os.path.splitext(os.path.basename(path))[0]
    name = re.escape(os.path.basename(os.path.dirname(path)) if stem in ("__init__", "index") else stem)
    named = re.compile(rf"(test[_-])?{name}([._-](test|spec))?\.\w+")
    imported = re.compile(rf"\b(?:import|from|require)\b(?:[^\n(]*| ?\([^)]*)\b{name}\b")
    tests = (test for test in project.files(folder) if is_test(test))
    return [test for test in tests if named.fullmatch(os.path.basename(test)) or imported.search(read_text(test))]


def _pytest(call: Call, project: Project, folder: str, files: list[str]) -> tuple[int, str]:
    targets = []
    if call.tool:
        is_shared = os.path.basename(files[0]) == "conftest.py"
        targets = [os.path.dirname(files[0])] if is_shared else _related(project, folder, files[0], _PYTHON_TEST)
        if not targets:
            return _NOTHING
    code, output = run(
        [project.program("pytest", folder), "-q", "--tb=short", *targets],
        folder,
        PYTHONPATH=os.pathsep.join(filter(None, [folder, os.environ.get("PYTHONPATH")])),  # as `python -m pytest`
        COVERAGE_FILE=state_path("coverage", digest(folder)),
    )
    return _NOTHING if code == _PYTEST_FOUND_NONE else (code, output)


def _package_script(call: Call, project: Project, folder: str, files: list[str]) -> tuple[int, str]:
    try:
        script = str(quickjson.loads(read_text(f"{folder}/package.json"))["scripts"]["test"])
    except (KeyError, TypeError):
        return _NOTHING
    except ValueError:
        raise Notice(f"{folder}/package.json is not valid JSON, so its tests were not run.") from None
    if "no test specified" in script:  # what `npm init` writes
        return _NOTHING
    manager = next((name for marker, name in _MANAGERS.items() if project.nearest(folder, marker)), "npm")
    manager = manager if project.find_program(manager, folder) else "npm"
    command = [project.program(manager, folder), "run", "test"]
    if call.tool:
        dashes = ["--"] if manager == "npm" else []
        if vitest := re.fullmatch(r"vitest(?: run| watch)?((?: -[\w=./ -]*)?)", script):
            # `related` has to come first, so the script's options move behind it.
            command = [project.program("vitest", folder), "related", *files, *vitest[1].split()]
            command += [flag for flag in ("--run", "--passWithNoTests") if flag not in command]
        elif "jest" in script or "react-scripts" in script:
            command += [*dashes, "--passWithNoTests", "--findRelatedTests", *files]
        elif tests := _related(project, folder, files[0], _SCRIPT_TEST):
            command += [*dashes, *tests]
        else:
            return _NOTHING
    return run(command, folder, CI="1")  # without CI, many runners watch for ever


def _go(call: Call, project: Project, folder: str, files: list[str]) -> tuple[int, str]:
    return run([project.program("go", folder), "test", os.path.dirname(files[0]) if call.tool else "./..."], folder)


def _cargo(call: Call, project: Project, folder: str, files: list[str]) -> tuple[int, str]:
    parts = os.path.splitext(os.path.relpath(files[0], folder))[0].split(os.sep) if call.tool else []
    selection = []
    if len(parts) == 2 and parts[0] == "tests":
        selection = ["--test", parts[1]]
    elif parts[:1] == ["src"] and parts[1] not in ("lib", "main", "bin"):
        selection = ["::".join(part for part in parts[1:] if part != "mod")]
    with cargo_workspace(project, folder) as variables:
        return run([project.program("cargo", folder), "test", "--quiet", *selection], folder, True, **variables)


_SUITES: list[tuple[Suite, tuple[str, ...], tuple[str, ...]]] = [
    (_pytest, (".py",), markers.PYTHON),
    (_package_script, (*SCRIPT_SUFFIXES, ".vue", ".svelte"), markers.TEST_SCRIPT),
    (_go, (".go",), markers.GO),
    (_cargo, (".rs",), markers.CARGO),
]
