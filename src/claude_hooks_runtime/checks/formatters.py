"""The formatters, as functions from text to text. None is given a project's file to rewrite."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from claude_hooks_runtime import markers
from claude_hooks_runtime.checks.copies import empty_copy, folders_above
from claude_hooks_runtime.checks.tools import Job, Tool
from claude_hooks_runtime.hook import Notice
from claude_hooks_runtime.project import SCRIPT_SUFFIXES
from claude_hooks_runtime.session.change import decode_source, encode_source, read_source
from claude_hooks_runtime.storage import read_text

Reformat = Callable[[Job[Any], str, str], str]
"""`reformat(job, path, text)` gives the formatted text; unchanged if the project excludes it."""


@dataclass(frozen=True, eq=False)
class Formatter(Tool):
    reformat: Reformat | None = None
    """None for one that we only know of, so as not to run another in its place."""


@dataclass(frozen=True, eq=False)
class Biome(Formatter):
    def is_chosen_in(self, folder: str) -> bool:
        """A project may have it only for linting."""
        text = "".join(read_text(os.path.join(folder, name)) for name in markers.BIOME)
        switches = re.findall(r'"formatter"\s*:\s*\{[^{}]*?"enabled"\s*:\s*(\w+)', text)
        return super().is_chosen_in(folder) and set(switches) != {"false"}


def _through_stdin(job: Job[Formatter], text: str, *arguments: str) -> str:
    code, output, errors = job.capture(*arguments, stdin=encode_source(text))
    if code:
        raise job.failure(errors)
    return decode_source(output) or text


def _in_a_copy(
    job: Job[Formatter], path: str, text: str, arguments: list[str], configuration: tuple[str, ...]
) -> str:
    """For a tool that honours its exclusions only when it is given a folder.

    `configuration` names the files that the tool needs beside the one to format.
    """
    with empty_copy(job.project) as copy:
        copy.fill_sparse(folders_above(job.project, [path]), configuration)
        copy.write({path: text})
        code, output = replace(job, copy=copy).run(*arguments)
        if code:
            raise job.failure(output)
        return read_source(copy.path(path)) or text


def _ruff(job: Job[Formatter], path: str, text: str) -> str:
    arguments = ["format", "--quiet", "--force-exclude", "--stdin-filename", path]
    return _through_stdin(job, text, *arguments)


def _black(job: Job[Formatter], path: str, text: str) -> str:
    configuration = ("pyproject.toml", ".gitignore")
    return _in_a_copy(job, path, text, ["--quiet", "."], configuration)


def _biome(job: Job[Formatter], path: str, text: str) -> str:
    arguments = ["format", *job.options, "--colors=off", f"--stdin-file-path={path}"]
    return _through_stdin(job, text, *arguments)


def _prettier(job: Job[Formatter], path: str, text: str) -> str:
    options = job.options
    if not options:  # it reads the ignore list from the current folder only
        job = replace(job, folder=job.project.nearest(job.folder, ".prettierignore") or job.folder)
    return _through_stdin(job, text, *options, "--ignore-unknown", "--stdin-filepath", path)


def _oxfmt(job: Job[Formatter], path: str, text: str) -> str:
    """Its earlier versions do not read stdin."""
    options = job.options
    named_files = options[1::2]  # each of its flags is followed by a file
    configuration = (*markers.OXFMT, ".gitignore", ".prettierignore", ".editorconfig", *named_files)
    name = os.path.relpath(path, job.folder)
    arguments = [*options, "--no-error-on-unmatched-pattern", f"./{name}"]
    return _in_a_copy(job, path, text, arguments, configuration)


def _gofmt(job: Job[Formatter], path: str, text: str) -> str:
    return _through_stdin(job, text)


def _shfmt(job: Job[Formatter], path: str, text: str) -> str:
    return _in_a_copy(job, path, text, ["-w", "."], configuration=(".editorconfig",))


def _rustfmt(job: Job[Formatter], path: str, text: str) -> str:
    beside_file = replace(job, folder=os.path.dirname(path))
    return _through_stdin(beside_file, text, f"--edition={_rust_edition(job)}")


def _rust_edition(job: Job[Formatter]) -> str:
    folders = job.project.folders_above(job.folder)
    manifests = "\n".join(read_text(f"{folder}/Cargo.toml") for folder in folders)
    if stated := re.search(r"""^\s*edition\s*=\s*["'](\d+)""", manifests, re.MULTILINE):
        return stated[1]
    # Cargo's default is the oldest edition. A file outside any crate is more likely a new one.
    return "2015" if manifests.strip() else "2021"


def reformat(job: Job[Formatter], path: str, text: str) -> str:
    if not job.tool.reformat:
        raise Notice(f"{job.tool.name} is not one that format knows. Name it with --set command=")
    return job.tool.reformat(job, path, text)


_PYTHON = (".py", ".pyi")
_WITH_NOTEBOOKS = (*_PYTHON, ".ipynb")
_SHELL = (".sh", ".bash")
_WEB = (*SCRIPT_SUFFIXES, ".css")
_JSON = (".json", ".jsonc")
_STYLES = (".scss", ".less")
_PAGES = (".vue", ".svelte", ".html", ".md", ".mdx")
_PRETTIER = (*_WEB, *_JSON, *_STYLES, *_PAGES, ".yaml", ".yml")
_PRETTIER_FLAGS = (
    "--config=",
    "--ignore-path=",
    "--no-semi",
    "--single-quote",
    "--print-width=",
    "--tab-width=",
)
_OXFMT_FLAGS = ("-c=", "--config=", "--ignore-path=")

# In one folder the first that is configured wins. Many projects lint with ruff or biome and format
# with another.
FORMATTERS = [
    Formatter(
        name="ruff",
        command="ruff format",
        suffixes=_WITH_NOTEBOOKS,
        markers=markers.RUFF_FORMAT,
        fallback=_PYTHON,
        is_python_package=True,
        reformat=_ruff,
    ),
    Formatter(
        name="black",
        command="black",
        suffixes=_PYTHON,
        markers=markers.BLACK,
        fallback=_PYTHON,
        is_python_package=True,
        reformat=_black,
    ),
    Formatter(
        name="yapf",
        command="",
        suffixes=_PYTHON,
        markers=(".style.yapf", "pyproject.toml:[tool.yapf", "setup.cfg:[yapf]"),
    ),
    Formatter(
        name="autopep8",
        command="",
        suffixes=_PYTHON,
        markers=("pyproject.toml:[tool.autopep8",),
    ),
    # Without a command, since a project that only lints with ruff has not chosen it to format.
    Formatter(
        name="ruff",
        command="",
        suffixes=_WITH_NOTEBOOKS,
        markers=markers.RUFF,
        is_python_package=True,
        reformat=_ruff,
    ),
    Formatter(
        name="oxfmt",
        command="oxfmt",
        suffixes=_PRETTIER,
        markers=markers.OXFMT,
        script_flags=_OXFMT_FLAGS,
        reformat=_oxfmt,
    ),
    Formatter(
        name="prettier",
        command="prettier",
        suffixes=_PRETTIER,
        markers=markers.PRETTIER,
        script_flags=_PRETTIER_FLAGS,
        reformat=_prettier,
    ),
    Biome(
        name="biome",
        command="biome format",
        suffixes=(*_WEB, *_JSON),
        markers=markers.BIOME,
        reformat=_biome,
    ),
    Formatter(
        name="prettier",
        command="prettier",
        suffixes=_PRETTIER,
        markers=markers.PRETTIER_PACKAGE,
        fallback=_WEB,
        reformat=_prettier,
    ),
    Formatter(
        name="gofmt",
        command="gofmt",
        suffixes=(".go",),
        markers=markers.GO,
        fallback=(".go",),
        reformat=_gofmt,
    ),
    Formatter(
        name="rustfmt",
        command="rustfmt",
        suffixes=(".rs",),
        markers=markers.CARGO,
        fallback=(".rs",),
        reformat=_rustfmt,
    ),
    Formatter(
        name="shfmt",
        command="shfmt",
        suffixes=_SHELL,
        fallback=_SHELL,
        reformat=_shfmt,
    ),
]
