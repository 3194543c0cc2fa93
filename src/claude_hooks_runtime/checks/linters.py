"""The linters: how each is run, and how it is told which rules to fix."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from claude_hooks_runtime import markers
from claude_hooks_runtime.checks.cargo import cargo_workspace, workspace_of
from claude_hooks_runtime.checks.findings import Checker, Finding, parse_findings
from claude_hooks_runtime.checks.tools import Job
from claude_hooks_runtime.project import SCRIPT_SUFFIXES

_PLACE = r"^(?P<path>\S.*?):(?P<line>\d+):(?P<column>\d+): "


@dataclass(frozen=True, eq=False)
class Linter(Checker):
    fix: Callable[[Job[Any], list[str], list[str]], object] | None = None
    """Applies the safe fixes of the first rules, and of none of the second."""


def _ruff(job: Job[Linter]) -> list[Finding]:
    code, output = job.run(*_RUFF_CHECK, "--no-fix", "--output-format=concise", *job.files)
    if code > 1:
        raise job.failure(output)
    pattern = r"^(?P<path>\S.*?):(?:(?P<cell>cell \d+):)?(?P<line>\d+):(?P<column>\d+): (?P<rule>\S+) ?(?P<message>.*)"
    return [
        found._replace(
            message=found.message.removeprefix("[*] "),
            is_fixable=found.message.startswith("[*] "),
            is_fatal="syntax" in found.rule.lower(),
        )
        for found in parse_findings(job, code, output, pattern)
    ]


_RUFF_CHECK = ("check", "--quiet", "--force-exclude", "--no-fix-only", "--no-unsafe-fixes")


def _fix_with_ruff(job: Job[Linter], wanted: list[str], unwanted: list[str]) -> None:
    job.run(*_RUFF_CHECK, "--fix", f"--fixable={','.join(rule.rstrip(':') for rule in wanted)}", *job.files)


def _flake8(job: Job[Linter]) -> list[Finding]:
    code, output = job.run("--format=default", *job.files)
    findings = parse_findings(job, code, output, _PLACE + r"(?P<rule>\S+) (?P<message>.*)")
    return [found._replace(is_fatal=found.rule == "E999") for found in findings]


def _pylint(job: Job[Linter]) -> list[Finding]:
    form = "--msg-template={path}:{line}:{column}: {symbol} {msg}"
    code, output = job.run("--output-format=text", form, "--persistent=no", *job.files)
    findings = parse_findings(job, code, output, _PLACE + r"(?P<rule>\S+) (?P<message>.*)")
    return [found._replace(is_fatal=found.rule == "syntax-error") for found in findings]


def _eslint(job: Job[Linter]) -> list[Finding]:
    _, output, errors = job.capture(*job.options, "--format=json", *job.files)
    try:  # Plugins may print warnings first.
        results = json.loads(output.decode("utf-8", "replace").strip().rpartition("\n")[2])
    except ValueError:
        raise job.failure(errors) from None
    return [
        Finding(
            job.copy.as_real(result["filePath"]) if job.copy else result["filePath"],
            fault.get("line", 0),
            f"{fault.get('line', 0)}:{fault.get('column', 1)}",
            fault["ruleId"] or "",
            fault["message"],
            is_fixable="fix" in fault and bool(fault["ruleId"]),
            is_fatal=bool(fault.get("fatal")),
        )
        for result in results
        for fault in result["messages"]
        # The others say that a file is ignored. In a copy, a parser that cannot find the file spoils the baseline.
        if "line" in fault or (job.copy and fault.get("fatal"))
    ]


def _fix_with_eslint(job: Job[Linter], wanted: list[str], unwanted: list[str]) -> None:
    # Without these types it would also delete the comments that switch off an unwanted rule, as unused.
    fix = ["--fix", "--fix-type=problem,suggestion,layout"]
    job.run(*job.options, *fix, f"--rule={json.dumps(dict.fromkeys(unwanted, 'off'))}", *job.files)


def _biome(job: Job[Linter]) -> list[Finding]:
    code, output = job.run(*_BIOME_LINT, *job.options, "--reporter=github", "--max-diagnostics=none", *job.files)
    pattern = (
        r"^::(?:error|warning) title=(?P<rule>(?:lint|parse).*?),file=(?P<path>.*?),line=(?P<line>\d+),"
        r".*?col=(?P<column>\d+).*?::(?P<message>.*)"
    )
    # Its report does not say which findings have a fix.
    return [
        found._replace(is_fixable=found.rule != "parse", is_fatal=found.rule == "parse")
        for found in parse_findings(job, code, output, pattern)
    ]


_BIOME_LINT = ("lint", "--no-errors-on-unmatched", "--colors=off")


def _fix_with_biome(job: Job[Linter], wanted: list[str], unwanted: list[str]) -> None:
    only = [f"--only={rule.removeprefix('lint/')}" for rule in wanted]
    job.run(*_BIOME_LINT, *job.options, "--write", *only, *job.files)


def _oxlint(job: Job[Linter]) -> list[Finding]:
    names = [os.path.join(".", os.path.relpath(change.path, job.folder)) for change in job.changes]
    code, output = job.run(*job.options, "--format=unix", *names)
    if "No files found" in output:  # they are all ignored
        return []
    findings = []
    for found in parse_findings(job, code, output, _PLACE + r"(?P<message>.*?) \[\w+/?(?P<rule>[^]\s]*)\]$"):
        rule = re.sub(r"(?:eslint-plugin-)?([\w-]+?)(?:-eslint)?\((.+)\)", r"\1/\2", found.rule)
        is_lint = bool(rule) and not rule.startswith("typescript/TS")
        findings.append(found._replace(rule=rule, is_fixable=is_lint, is_fatal=not rule))
    return findings


def _fix_with_oxlint(job: Job[Linter], wanted: list[str], unwanted: list[str]) -> None:
    options = [option for option in job.options if not option.startswith("--type-")]
    job.run(*options, "--fix", *(f"--allow={rule}" for rule in unwanted), *job.files)


def _shellcheck(job: Job[Linter]) -> list[Finding]:
    code, output = job.run("--format=gcc", "--external-sources", "--source-path=SCRIPTDIR", *job.files)
    findings = parse_findings(job, code, output, _PLACE + r"(?P<message>.*) \[(?P<rule>SC\d+)\]$")
    return [
        found._replace(is_fatal=found.rule == "SC1072")
        for found in findings
        if found.rule != "SC1071"  # "this is zsh"
    ]


def _go_vet(job: Job[Linter]) -> list[Finding]:
    is_in_module = os.path.exists(os.path.join(job.folder, "go.mod"))
    packages = sorted({os.path.dirname(path) for path in job.files})
    code, output = job.run("vet", *(packages if is_in_module else job.files))
    if "GOPROXY=off" in output:
        raise job.failure(output)
    pattern = r"^(?P<rule>vet: )?(?P<path>\S.*?):(?P<line>\d+):(?P<column>\d+): (?P<message>.*)"
    return [found._replace(rule="", is_fatal=bool(found.rule)) for found in parse_findings(job, code, output, pattern)]


def _clippy(job: Job[Linter]) -> list[Finding]:
    with cargo_workspace(job.project, job.folder) as variables:
        code, output = job.run("clippy", "--quiet", "--all-targets", "--message-format=short", **variables)
    in_workspace = replace(job, folder=workspace_of(job.project, job.folder))
    findings = parse_findings(in_workspace, code, output, _PLACE + r"(?P<message>.*)")
    return [found._replace(is_fatal=found.message.startswith("error")) for found in findings]


_PYTHON = (".py", ".pyi", ".ipynb")
_SHELL = (".sh", ".bash")
_COMPONENTS = (*SCRIPT_SUFFIXES, ".vue", ".svelte", ".astro")
_ESLINT_FLAGS = ("-c=", "--config=", "--ignore-path=", "--ignore-pattern=", "--rulesdir=")
_OXLINT_FLAGS = ("-c=", "--config=", "--ignore-path=", "--ignore-pattern=", "--tsconfig=", "--type-aware")
_OXLINT_FLAGS_ON_RULES = ("-A=", "-W=", "-D=", "--allow=", "--warn=", "--deny=", "--type-check")

LINTERS = [
    Linter("ruff", "ruff check", _PYTHON, markers.RUFF, _PYTHON, check=_ruff, fix=_fix_with_ruff),
    Linter("flake8", "flake8", (".py",), markers.FLAKE8, check=_flake8),
    Linter("pylint", "pylint", (".py",), markers.PYLINT, check=_pylint),
    Linter(
        "oxlint",
        "oxlint",
        _COMPONENTS,
        markers.OXLINT,
        script_flags=_OXLINT_FLAGS + _OXLINT_FLAGS_ON_RULES,
        check=_oxlint,
        fix=_fix_with_oxlint,
    ),
    Linter(
        "biome",
        "biome lint",
        (*SCRIPT_SUFFIXES, ".json", ".jsonc", ".css"),
        markers.BIOME,
        script_flags=("--config-path=",),
        check=_biome,
        fix=_fix_with_biome,
    ),
    Linter(
        "eslint",
        "eslint",
        _COMPONENTS,
        markers.ESLINT,
        script_flags=_ESLINT_FLAGS,
        check=_eslint,
        fix=_fix_with_eslint,
    ),
    Linter("shellcheck", "shellcheck", _SHELL, (".shellcheckrc",), _SHELL, check=_shellcheck),
    Linter("go", "go vet", (".go",), markers.GO, (".go",), check=_go_vet),
    Linter("cargo", "cargo clippy", (".rs",), markers.CARGO, check=_clippy, has_baseline=False),
]
