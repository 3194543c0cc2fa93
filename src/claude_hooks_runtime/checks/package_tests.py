"""Running the tests of a package's `test` script, without the linters and installs beside them."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from typing import Any

from claude_hooks_runtime.checks import toolchain
from claude_hooks_runtime.checks.package_scripts import program_in, scripts_in, steps_of, words_of
from claude_hooks_runtime.checks.related_tests import SCRIPT_TESTS, Reach, RelatedTests
from claude_hooks_runtime.checks.tools import Job
from claude_hooks_runtime.project import SCRIPT_SUFFIXES

_LIKE_JEST = ("jest", "react-scripts", "craco")
_TAKING_FILES = ("mocha", "ava", "tap", "tape", "jasmine", "uvu", "borp")
_RUNNERS = ("vitest", *_LIKE_JEST, *_TAKING_FILES)
# When one of these fails, no test has. The last ones need a browser, and often a server.
_OTHER_CHECKS = """
    eslint oxlint biome prettier oxfmt dprint xo standard ts-standard semistandard jshint tslint
    stylelint markdownlint remark cspell knip publint attw size-limit tsd lockfile-lint
    playwright cypress
"""
_COMPILERS = ("tsc", "tsgo", "vue-tsc")
_INSTALL = re.compile(r"(npm|pnpm|yarn|bun)( (i|ci|install|add|audit)\b.*)?")
_FILES = '"$@"'


def steps_in(folder: str) -> list[str]:
    """The commands that run the tests. Those before a runner stay: they may build what it needs."""
    scripts = scripts_in(folder)
    if "test" not in scripts or "no test specified" in scripts["test"]:  # what `npm init` writes
        return []
    steps = [_without_watching(step) for step in steps_of(scripts, "test") if not _is_no_test(step)]
    runner_indexes = [index for index, step in enumerate(steps) if _runner(step)]
    if not runner_indexes:
        return steps
    return steps[: runner_indexes[-1] + 1]


def run(job: Job[Any], reach: Reach) -> tuple[int, str]:
    steps = steps_in(job.folder)
    files = []
    if reach != "all":
        files = _selection(job, {_runner(step) for step in steps} - {""})
        if not files:
            return 0, ""
        steps = [_for_related(step) for step in steps]
    if yarn := toolchain.yarn_without_modules(job.project, job.folder):
        job = replace(job, program=job.program._replace(command=[*yarn, "exec", "sh"]))
    # Without CI, many runners watch for ever.
    return job.run("-c", " && ".join(steps), "sh", *files, CI="1", npm_lifecycle_event="test")


def _selection(job: Job[Any], runners: set[str]) -> list[str]:
    """The files to name to the runners."""
    paths = [change.path for change in job.changes]
    files = []
    if runners and runners <= {"vitest", *_LIKE_JEST}:
        # Jest and vitest follow the imports themselves, but only to scripts that exist.
        files = list(filter(os.path.exists, paths))
        followed = {path for path in files if path.endswith(SCRIPT_SUFFIXES)}
        paths = [path for path in paths if path not in followed]
    if paths:
        files += RelatedTests(job.project, job.folder, SCRIPT_TESTS).of(paths)
    return job.existing(dict.fromkeys(files))


def _runner(step: str) -> str:
    words = words_of(step)
    if "--test" in words or words[:2] == ["bun", "test"]:
        return "built in"
    return program_in(step, _RUNNERS)


def _is_no_test(step: str) -> bool:
    program = program_in(step, (*_RUNNERS, *_OTHER_CHECKS.split(), *_COMPILERS))
    if program in _COMPILERS:
        return "--noEmit" in words_of(step)
    if program and program not in _RUNNERS:
        return True
    return bool(_INSTALL.fullmatch(step))


def _without_watching(step: str) -> str:
    if not _runner(step):
        return step
    step = re.sub(r" --watch(All)?(=true)?(?= |$)", "", step)
    return re.sub(r"\bvitest( (run|watch|dev))?(?= |$)", "vitest run", step, count=1)


def _for_related(step: str) -> str:
    """A part of the suite would fall short of a required coverage, so that is switched off."""
    runner = _runner(step)
    # `related` cannot be combined with a filter, as in `vitest run src`.
    if runner == "vitest" and re.search(r"\bvitest run(?= -|$)", step):
        step = re.sub(r" --(coverage\S*|run|passWithNoTests)(?= |$)", "", step)
        related = f"vitest related {_FILES} --run --passWithNoTests --coverage.enabled=false"
        return step.replace("vitest run", related, 1)
    if runner in _LIKE_JEST:
        step = re.sub(r" --coverage(=true)?(?= |$)", "", step)
        return f"{step} --coverage=false --passWithNoTests --findRelatedTests {_FILES}"
    if runner and runner != "vitest":
        return f"{step} {_FILES}"
    return step
