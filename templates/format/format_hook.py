"""Format the edited file, or on Stop all changed files. The client itself tells Claude that a file has changed."""

from __future__ import annotations

import os
import re

from claude_hooks_runtime import markers
from claude_hooks_runtime.changes import files_of
from claude_hooks_runtime.hook import Answer, Call, Notice
from claude_hooks_runtime.memory import tell_user_once
from claude_hooks_runtime.programs import capture, failure
from claude_hooks_runtime.project import SCRIPT_SUFFIXES, Project
from claude_hooks_runtime.storage import is_utf8, read_text
from claude_hooks_runtime.toolbox import Job, Tool, work
from claude_hooks_runtime.turns import holding, turn
from claude_hooks_runtime.wording import listing

_GENERATED = ("-lock.json", "-lock.yaml", "-lock.yml", ".lock.json", "-shrinkwrap.json", ".min.js", ".min.css")
# Helm, Jinja, Django and their like, whose tags prettier pulls apart.
_TEMPLATE_TAGS = {
    **dict.fromkeys((".yaml", ".yml"), r"(?m)(?:^|[:-] ) *\{[{%]"),
    ".html": r"\{%|<%|\{\{-? ?(?:end\b|[#/])",
}


def respond(call: Call) -> Answer | None:
    if call.is_trial:
        return None
    project = Project(call)
    with turn(call, "format"):
        files = [path for path in files_of(call, project) if os.path.isfile(path) and not _is_spared(call, path)]
        with holding(call, files):
            _, notices = work(call, project, files, _FORMATTERS, lambda job: _check(job, *job.run_given()))
    return tell_user_once(call, notices)


def _is_spared(call: Call, path: str) -> bool:
    """Whether a formatter would damage the file, and report no error."""
    text = read_text(path)
    if "<<<<<<< " in text and re.search(r"^<{7} ", text, re.MULTILINE):
        return True  # in Markdown, a merge conflict becomes a heading and a quotation
    if call.text("command"):
        return False
    tags = _TEMPLATE_TAGS.get(os.path.splitext(path)[1])
    return path.endswith(_GENERATED) or bool(tags and re.search(tags, text))


def _check(job: Job, code: int, output: str) -> str:
    if code:
        raise failure(job.program, output)
    return ""


def _in_place(job: Job, *arguments: str) -> str:
    others = [path for path in job.files if not is_utf8(path)]
    if files := [path for path in job.files if path not in others]:
        _check(job, *job.run(*arguments, *files))
    if others:
        raise Notice(f"not in UTF-8, and so not formatted: {listing(list(map(job.project.name, others)))}")
    return ""


def _ruff(job: Job) -> str:
    return _in_place(job, "format", "--quiet", "--force-exclude")


def _black(job: Job) -> str:
    return _in_place(job, "--quiet")


def _biome(job: Job) -> str:
    return _in_place(job, "format", "--write", "--no-errors-on-unmatched", "--colors=off")


def _prettier(job: Job) -> str:
    job.folder = job.project.nearest(job.folder, ".prettierignore") or job.folder  # read from the current folder only
    return _in_place(job, "--write", "--ignore-unknown")


def _write_flag(job: Job) -> str:
    return _in_place(job, "-w")


def _rustfmt(job: Job) -> str:
    """Through stdin, because with a path rustfmt also rewrites every module that the file declares."""
    manifests = "\n".join(read_text(f"{folder}/Cargo.toml") for folder in job.project.folders_above(job.folder))
    edition = re.search(r"""^\s*edition\s*=\s*["'](\d+)""", manifests, re.MULTILINE)
    command = [job.program, f"--edition={edition[1] if edition else 2015 if manifests.strip() else 2021}"]
    for path in job.files:
        with open(path, "rb") as file:
            source = file.read()
        code, formatted, errors = capture(command, os.path.dirname(path), source)
        _check(job, code, errors)
        if formatted and formatted != source:
            with open(path, "wb") as file:
                file.write(formatted)
    return ""


def _unsupported(job: Job) -> str:
    raise Notice("Python files are skipped: the project has another formatter. Name it with --set command=")


_PYTHON = (".py", ".pyi")
_SHELL = (".sh", ".bash")
_WEB = (*SCRIPT_SUFFIXES, ".css")
_PRETTIER = (*_WEB, ".scss", ".less", ".vue", ".svelte", ".html", ".json", ".jsonc", ".md", ".mdx", ".yaml", ".yml")
_OTHER_PYTHON = (".style.yapf", "pyproject.toml:[tool.yapf", "pyproject.toml:[tool.autopep8", "setup.cfg:[yapf]")

# In one folder the first that is configured wins. Many projects lint with ruff or biome and format with another.
_FORMATTERS = [
    Tool("ruff", _ruff, (*_PYTHON, ".ipynb"), markers.RUFF_FORMAT, _PYTHON),
    Tool("black", _black, _PYTHON, markers.BLACK, _PYTHON),
    Tool("", _unsupported, _PYTHON, _OTHER_PYTHON),
    Tool("ruff", _ruff, (*_PYTHON, ".ipynb"), markers.RUFF),
    Tool("prettier", _prettier, _PRETTIER, markers.PRETTIER),
    Tool("biome", _biome, (*_WEB, ".json", ".jsonc"), markers.BIOME),
    Tool("prettier", _prettier, _PRETTIER, markers.PRETTIER_PACKAGE, _WEB),
    Tool("gofmt", _write_flag, (".go",), (), (".go",)),
    Tool("rustfmt", _rustfmt, (".rs",), markers.CARGO, (".rs",)),
    Tool("shfmt", _write_flag, _SHELL, (), _SHELL),
]
