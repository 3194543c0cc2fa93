"""The linters. Each returns its findings as text, and raises a Notice if it could not lint at all."""

from __future__ import annotations

import os
import re

from claude_hooks_runtime import markers, quickjson
from claude_hooks_runtime.hook import Notice
from claude_hooks_runtime.programs import capture, cargo_workspace, failure
from claude_hooks_runtime.project import SCRIPT_SUFFIXES
from claude_hooks_runtime.storage import is_utf8
from claude_hooks_runtime.toolbox import Job, Tool


def _fixes(job: Job) -> bool:
    return job.call.flag("fix") and not job.call.is_trial and all(map(is_utf8, job.files))


def _in_mid_work(job: Job) -> bool:
    """Claude often adds an import in one edit and its use in the next."""
    return bool(job.call.tool)


def _findings(job: Job, code: int, output: str, pattern: str = r"^.+:\d+:\d+: .*") -> list[str]:
    lines = re.findall(pattern, output, re.MULTILINE)
    if code and not lines:
        raise failure(job.program, output)
    return lines


def _located(job: Job, lines: list[str]) -> str:
    """Findings with whole paths, since Claude does not know which folder the tool ran in."""
    return "\n".join(os.path.join(job.folder, line.removeprefix("./")) for line in dict.fromkeys(lines))


def _ruff(job: Job) -> str:
    options = ["--fix", "--no-unsafe-fixes"] if _fixes(job) else ["--no-fix"]
    options += ["--extend-unfixable=F401"] if _in_mid_work(job) else []
    code, output = job.run(
        "check", "--quiet", "--force-exclude", "--no-fix-only", "--output-format=concise", *options, *job.files
    )
    if code > 1:
        raise failure(job.program, output)
    return _located(job, _findings(job, code, output, r"^.+:(?:cell )?\d+:\d+(?::\d+)?: .*"))


def _eslint(job: Job) -> str:
    fix = ["--fix"] if _fixes(job) else []
    spare = ["--rule=unused-imports/no-unused-imports: off"] if fix and _in_mid_work(job) else []
    _, output, errors = capture([job.program, "--format=json", *fix, *spare, *job.files], job.folder)
    try:  # Plugins may print warnings first.
        results = quickjson.loads(output.decode("utf-8", "replace").strip().rpartition("\n")[2])
    except ValueError:
        raise failure(job.program, errors) from None
    return "\n".join(
        f"{result['filePath']}:{fault['line']}:{fault.get('column', 1)}: {fault['ruleId'] or ''} {fault['message']}"
        for result in results
        for fault in result["messages"]
        if "line" in fault  # the others say that a file is ignored
    )


def _biome(job: Job) -> str:
    lint = ["lint", "--no-errors-on-unmatched", "--colors=off", "--reporter=github", "--max-diagnostics=200"]
    if _fixes(job):
        job.run(*lint, "--write", *(["--skip=correctness/noUnusedImports"] if _in_mid_work(job) else []), *job.files)
    faults = _findings(job, *job.run(*lint, *job.files), r"^::(?:error|warning) title=(?:lint|parse).*")
    fields = r"::\w+ title=(.*?),file=(.*?),line=(\d+),.*?col=(\d+).*?::"
    return _located(job, [re.sub(fields, r"\2:\3:\4: \1 ", fault) for fault in faults])


def _shellcheck(job: Job) -> str:
    output = job.run("--format=gcc", "--external-sources", "--source-path=SCRIPTDIR", *job.files)
    return "\n".join(line for line in _findings(job, *output) if not line.endswith("[SC1071]"))  # "this is zsh"


def _go_vet(job: Job) -> str:
    in_module = os.path.exists(os.path.join(job.folder, "go.mod"))
    code, output = job.run("vet", *(sorted({os.path.dirname(path) for path in job.files}) if in_module else job.files))
    if "GOPROXY=off" in output:
        raise failure(job.program, output)
    return _located(job, [line.removeprefix("vet: ") for line in _findings(job, code, output)])


def _clippy(job: Job) -> str:
    with cargo_workspace(job.project, job.folder) as variables:
        lines = _findings(job, *job.run("clippy", "--quiet", "--all-targets", "--message-format=short", **variables))
    job.folder = job.project.nearest(job.folder, "Cargo.toml:[workspace") or job.folder
    # Clippy reads the whole crate. An error anywhere may come from this edit; old warnings elsewhere don't.
    lines = _located(job, lines).splitlines()
    return "\n".join(line for line in lines if ": error" in line or line.startswith(tuple(job.files)))


def _unconfigured(job: Job) -> str:
    raise Notice("JavaScript and TypeScript files are skipped: the project has no eslint or biome configuration.")


_PYTHON = (".py", ".pyi", ".ipynb")
_SHELL = (".sh", ".bash")

LINTERS = [
    Tool("ruff", _ruff, _PYTHON, markers.RUFF, _PYTHON),
    Tool("eslint", _eslint, (*SCRIPT_SUFFIXES, ".vue", ".svelte", ".astro"), markers.ESLINT),
    Tool("biome", _biome, (*SCRIPT_SUFFIXES, ".json", ".jsonc", ".css"), markers.BIOME),
    Tool("eslint", _unconfigured, SCRIPT_SUFFIXES, (), SCRIPT_SUFFIXES),
    Tool("shellcheck", _shellcheck, _SHELL, (), _SHELL),
    Tool("go", _go_vet, (".go",), markers.GO, (".go",)),
    Tool("cargo", _clippy, (".rs",), markers.CARGO),
]
