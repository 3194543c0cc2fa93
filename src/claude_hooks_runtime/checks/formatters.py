"""The formatters, as functions from text to text. None of them is given a file of the project to rewrite."""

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
"""From a file's path and a text for it, the formatted text. A file that the project excludes comes back unchanged."""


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


def _in_a_copy(job: Job[Formatter], path: str, text: str, configuration: tuple[str, ...], *arguments: str) -> str:
    """For a tool that honours its exclusions only when it is given a folder."""
    with empty_copy(job.project) as copy:
        copy.fill_sparse(folders_above(job.project, [path]), configuration)
        copy.write({path: text})
        code, output = replace(job, copy=copy).run(*arguments)
        if code:
            raise job.failure(output)
        return read_source(copy.path(path)) or text


def _ruff(job: Job[Formatter], path: str, text: str) -> str:
    return _through_stdin(job, text, "format", "--quiet", "--force-exclude", "--stdin-filename", path)


def _black(job: Job[Formatter], path: str, text: str) -> str:
    return _in_a_copy(job, path, text, ("pyproject.toml", ".gitignore"), "--quiet", ".")


def _biome(job: Job[Formatter], path: str, text: str) -> str:
    return _through_stdin(job, text, "format", *job.options, "--colors=off", f"--stdin-file-path={path}")


def _prettier(job: Job[Formatter], path: str, text: str) -> str:
    options = job.options
    if not options:  # it reads the ignore list from the current folder only
        job = replace(job, folder=job.project.nearest(job.folder, ".prettierignore") or job.folder)
    return _through_stdin(job, text, *options, "--ignore-unknown", "--stdin-filepath", path)


def _oxfmt(job: Job[Formatter], path: str, text: str) -> str:
    """Its earlier versions do not read stdin."""
    named = tuple(job.options[1::2])
    configuration = (*markers.OXFMT, ".gitignore", ".prettierignore", ".editorconfig", *named)
    name = os.path.relpath(path, job.folder)
    return _in_a_copy(job, path, text, configuration, *job.options, "--no-error-on-unmatched-pattern", f"./{name}")


def _gofmt(job: Job[Formatter], path: str, text: str) -> str:
    return _through_stdin(job, text)


def _shfmt(job: Job[Formatter], path: str, text: str) -> str:
    return _in_a_copy(job, path, text, (".editorconfig",), "-w", ".")


def _rustfmt(job: Job[Formatter], path: str, text: str) -> str:
    manifests = "\n".join(read_text(f"{folder}/Cargo.toml") for folder in job.project.folders_above(job.folder))
    # Cargo's default is the oldest edition. A file outside any crate is more likely a new one.
    edition = "2015" if manifests.strip() else "2021"
    if stated := re.search(r"""^\s*edition\s*=\s*["'](\d+)""", manifests, re.MULTILINE):
        edition = stated[1]
    return _through_stdin(replace(job, folder=os.path.dirname(path)), text, f"--edition={edition}")


def reformat(job: Job[Formatter], path: str, text: str) -> str:
    if not job.tool.reformat:
        raise Notice(f"{job.tool.name} is not one that format knows. Name it with --set command=")
    return job.tool.reformat(job, path, text)


_PYTHON = (".py", ".pyi")
_WITH_NOTEBOOKS = (*_PYTHON, ".ipynb")
_SHELL = (".sh", ".bash")
_WEB = (*SCRIPT_SUFFIXES, ".css")
_JSON = (".json", ".jsonc")
_PRETTIER = (*_WEB, *_JSON, ".scss", ".less", ".vue", ".svelte", ".html", ".md", ".mdx", ".yaml", ".yml")
_PRETTIER_FLAGS = ("--config=", "--ignore-path=", "--no-semi", "--single-quote", "--print-width=", "--tab-width=")
_OXFMT_FLAGS = ("-c=", "--config=", "--ignore-path=")

# In one folder the first that is configured wins. Many projects lint with ruff or biome and format with another.
FORMATTERS = [
    Formatter("ruff", "ruff format", _WITH_NOTEBOOKS, markers.RUFF_FORMAT, _PYTHON, reformat=_ruff),
    Formatter("black", "black", _PYTHON, markers.BLACK, _PYTHON, reformat=_black),
    Formatter("yapf", "", _PYTHON, (".style.yapf", "pyproject.toml:[tool.yapf", "setup.cfg:[yapf]")),
    Formatter("autopep8", "", _PYTHON, ("pyproject.toml:[tool.autopep8",)),
    # Without a command, since a project that only lints with ruff has not chosen it to format.
    Formatter("ruff", "", _WITH_NOTEBOOKS, markers.RUFF, reformat=_ruff),
    Formatter("oxfmt", "oxfmt", _PRETTIER, markers.OXFMT, script_flags=_OXFMT_FLAGS, reformat=_oxfmt),
    Formatter("prettier", "prettier", _PRETTIER, markers.PRETTIER, script_flags=_PRETTIER_FLAGS, reformat=_prettier),
    Biome("biome", "biome format", (*_WEB, *_JSON), markers.BIOME, reformat=_biome),
    Formatter("prettier", "prettier", _PRETTIER, markers.PRETTIER_PACKAGE, _WEB, reformat=_prettier),
    Formatter("gofmt", "gofmt", (".go",), markers.GO, (".go",), reformat=_gofmt),
    Formatter("rustfmt", "rustfmt", (".rs",), markers.CARGO, (".rs",), reformat=_rustfmt),
    Formatter("shfmt", "shfmt", _SHELL, (), _SHELL, reformat=_shfmt),
]
