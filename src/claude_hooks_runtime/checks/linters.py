"""The linters: how each is run, and how it is told which rules to fix.

To add one, add a row to LINTERS at the end of this file. If it prints a line for each finding, the
row is all that it needs, as flake8's shows. A row has these fields:

    name               the program
    command            how people would type it; the wizard shows this
    suffixes           the extensions of the files that it takes
    markers            the files by which a project chooses it: `name`, `name*` or `name:text`
    check              a `LineReport`, or a function from a job to its findings

and may have these:

    fix                a function that applies its safe fixes
    fallback           the suffixes that it also lints where the project has chosen no linter
    script_flags       flags to take over from a script in package.json, as `job.options`
    is_python_package  True if it may be in an environment of Poetry, Pipenv or Hatch
    has_baseline       False if a second run, to tell old findings from new, would take too long
"""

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

_PLACE = r"(?P<path>\S.*?):(?P<line>\d+):(?P<column>\d+): "
"""The usual start of a finding: `src/a.py:1:7: `."""


@dataclass(frozen=True, eq=False)
class Linter(Checker):
    fix: Callable[[Job[Any], list[str], list[str]], object] | None = None
    """`fix(job, wanted, unwanted)` applies the safe fixes of the wanted rules, and no others."""


@dataclass(frozen=True, eq=False)
class LineReport:
    """The `check` of a linter that takes files as arguments and prints a line for each finding."""

    arguments: tuple[str, ...]
    """What goes before the files."""
    pattern: str
    """A line, with the groups that `parse_findings` takes."""
    fatal_rules: tuple[str, ...] = ()
    """Those that mean that the file does not parse."""
    ignored_rules: tuple[str, ...] = ()

    def __call__(self, job: Job[Linter]) -> list[Finding]:
        code, output = job.run(*job.options, *self.arguments, *job.files)
        return [
            finding._replace(is_fatal=finding.rule in self.fatal_rules)
            for finding in parse_findings(job, code, output, self.pattern)
            if finding.rule not in self.ignored_rules
        ]


_RUFF_CHECK = ("check", "--quiet", "--force-exclude", "--no-fix-only", "--no-unsafe-fixes")
_RUFF_LINE = (
    r"^(?P<path>\S.*?):(?:(?P<cell>cell \d+):)?(?P<line>\d+):(?P<column>\d+): "
    r"(?P<rule>\S+) ?(?P<message>.*)"
)
_RUFF_FIXABLE = "[*] "


def _ruff(job: Job[Linter]) -> list[Finding]:
    code, output = job.run(*_RUFF_CHECK, "--no-fix", "--output-format=concise", *job.files)
    if code > 1:
        raise job.failure(output)
    return [
        finding._replace(
            message=finding.message.removeprefix(_RUFF_FIXABLE),
            is_fixable=finding.message.startswith(_RUFF_FIXABLE),
            is_fatal="syntax" in finding.rule.lower(),
        )
        for finding in parse_findings(job, code, output, _RUFF_LINE)
    ]


def _fix_with_ruff(job: Job[Linter], wanted: list[str], unwanted: list[str]) -> None:
    rules = ",".join(rule.rstrip(":") for rule in wanted)
    job.run(*_RUFF_CHECK, "--fix", f"--fixable={rules}", *job.files)


def _eslint(job: Job[Linter]) -> list[Finding]:
    _, output, errors = job.capture(*job.options, "--format=json", *job.files)
    # Plugins may print warnings first.
    last_line = output.decode("utf-8", "replace").strip().rpartition("\n")[2]
    try:
        results = json.loads(last_line)
    except ValueError:
        raise job.failure(errors) from None
    findings = []
    for result in results:
        for message in result["messages"]:
            # One without a line says that the file is ignored. But in a copy, a parser that cannot
            # find the file spoils the baseline.
            if "line" in message or (job.copy and message.get("fatal")):
                findings.append(_eslint_finding(job.as_real(result["filePath"]), message))
    return findings


def _eslint_finding(path: str, message: dict[str, Any]) -> Finding:
    line = message.get("line", 0)
    rule = message["ruleId"] or ""
    return Finding(
        path=path,
        line=line,
        place=f"{line}:{message.get('column', 1)}",
        rule=rule,
        message=message["message"],
        is_fixable="fix" in message and bool(rule),
        is_fatal=bool(message.get("fatal")),
    )


def _fix_with_eslint(job: Job[Linter], wanted: list[str], unwanted: list[str]) -> None:
    # Without these types it would also delete, as unused, the comments that switch off an unwanted
    # rule.
    fix = ["--fix", "--fix-type=problem,suggestion,layout"]
    switched_off = json.dumps(dict.fromkeys(unwanted, "off"))
    job.run(*job.options, *fix, f"--rule={switched_off}", *job.files)


_BIOME_LINT = ("lint", "--no-errors-on-unmatched", "--colors=off")
_BIOME_LINE = (
    r"^::(?:error|warning) title=(?P<rule>(?:lint|parse).*?),file=(?P<path>.*?),line=(?P<line>\d+),"
    r".*?col=(?P<column>\d+).*?::(?P<message>.*)"
)


def _biome(job: Job[Linter]) -> list[Finding]:
    report = ("--reporter=github", "--max-diagnostics=none")
    code, output = job.run(*_BIOME_LINT, *job.options, *report, *job.files)
    # Its report does not say which findings have a fix.
    return [
        finding._replace(is_fixable=finding.rule != "parse", is_fatal=finding.rule == "parse")
        for finding in parse_findings(job, code, output, _BIOME_LINE)
    ]


def _fix_with_biome(job: Job[Linter], wanted: list[str], unwanted: list[str]) -> None:
    only = [f"--only={rule.removeprefix('lint/')}" for rule in wanted]
    job.run(*_BIOME_LINT, *job.options, "--write", *only, *job.files)


_OXLINT_LINE = rf"^{_PLACE}(?P<message>.*?) \[\w+/?(?P<rule>[^]\s]*)\]$"
# It reports `eslint-plugin-react(jsx-key)`, and its flags take `react/jsx-key`.
_OXLINT_PLUGIN_AND_RULE = r"(?:eslint-plugin-)?([\w-]+?)(?:-eslint)?\((.+)\)"


def _oxlint(job: Job[Linter]) -> list[Finding]:
    names = [os.path.join(".", os.path.relpath(change.path, job.folder)) for change in job.changes]
    code, output = job.run(*job.options, "--format=unix", *names)
    if "No files found" in output:  # they are all ignored
        return []
    findings = []
    for finding in parse_findings(job, code, output, _OXLINT_LINE):
        rule = re.sub(_OXLINT_PLUGIN_AND_RULE, r"\1/\2", finding.rule)
        is_lint = bool(rule) and not rule.startswith("typescript/TS")
        findings.append(finding._replace(rule=rule, is_fixable=is_lint, is_fatal=not rule))
    return findings


def _fix_with_oxlint(job: Job[Linter], wanted: list[str], unwanted: list[str]) -> None:
    options = [option for option in job.options if not option.startswith("--type-")]
    job.run(*options, "--fix", *(f"--allow={rule}" for rule in unwanted), *job.files)


# It names no rules. That group catches `vet: `, which means that the code does not compile.
_GO_VET_LINE = rf"^(?P<rule>vet: )?{_PLACE}(?P<message>.*)"


def _go_vet(job: Job[Linter]) -> list[Finding]:
    targets = job.files
    if os.path.exists(os.path.join(job.folder, "go.mod")):
        targets = sorted({os.path.dirname(path) for path in job.files})
    code, output = job.run("vet", *targets)
    if "GOPROXY=off" in output:
        raise job.failure(output)
    findings = parse_findings(job, code, output, _GO_VET_LINE)
    return [finding._replace(rule="", is_fatal=bool(finding.rule)) for finding in findings]


def _clippy(job: Job[Linter]) -> list[Finding]:
    arguments = ("clippy", "--quiet", "--all-targets", "--message-format=short")
    with cargo_workspace(job.project, job.folder) as variables:
        code, output = job.run(*arguments, **variables)
    in_workspace = replace(job, folder=workspace_of(job.project, job.folder))
    return [
        finding._replace(is_fatal=finding.message.startswith("error"))
        for finding in parse_findings(in_workspace, code, output, rf"^{_PLACE}(?P<message>.*)")
    ]


_PYTHON = (".py", ".pyi", ".ipynb")
_SHELL = (".sh", ".bash")
_COMPONENTS = (*SCRIPT_SUFFIXES, ".vue", ".svelte", ".astro")
_CONFIG_FLAGS = ("-c=", "--config=", "--ignore-path=", "--ignore-pattern=")
_OXLINT_TYPE_FLAGS = ("--tsconfig=", "--type-aware", "--type-check")
_OXLINT_RULE_FLAGS = ("-A=", "-W=", "-D=", "--allow=", "--warn=", "--deny=")

LINTERS = [
    Linter(
        name="ruff",
        command="ruff check",
        suffixes=_PYTHON,
        markers=markers.RUFF,
        fallback=_PYTHON,
        is_python_package=True,
        check=_ruff,
        fix=_fix_with_ruff,
    ),
    Linter(
        name="flake8",
        command="flake8",
        suffixes=(".py",),
        markers=markers.FLAKE8,
        is_python_package=True,
        check=LineReport(
            arguments=("--format=default",),
            pattern=rf"^{_PLACE}(?P<rule>\S+) (?P<message>.*)",
            fatal_rules=("E999",),
        ),
    ),
    Linter(
        name="pylint",
        command="pylint",
        suffixes=(".py",),
        markers=markers.PYLINT,
        is_python_package=True,
        check=LineReport(
            arguments=(
                "--output-format=text",
                "--msg-template={path}:{line}:{column}: {symbol} {msg}",
                "--persistent=no",
            ),
            pattern=rf"^{_PLACE}(?P<rule>\S+) (?P<message>.*)",
            fatal_rules=("syntax-error",),
        ),
    ),
    Linter(
        name="oxlint",
        command="oxlint",
        suffixes=_COMPONENTS,
        markers=markers.OXLINT,
        script_flags=(*_CONFIG_FLAGS, *_OXLINT_TYPE_FLAGS, *_OXLINT_RULE_FLAGS),
        check=_oxlint,
        fix=_fix_with_oxlint,
    ),
    Linter(
        name="biome",
        command="biome lint",
        suffixes=(*SCRIPT_SUFFIXES, ".json", ".jsonc", ".css"),
        markers=markers.BIOME,
        script_flags=("--config-path=",),
        check=_biome,
        fix=_fix_with_biome,
    ),
    Linter(
        name="eslint",
        command="eslint",
        suffixes=_COMPONENTS,
        markers=markers.ESLINT,
        script_flags=(*_CONFIG_FLAGS, "--rulesdir="),
        check=_eslint,
        fix=_fix_with_eslint,
    ),
    Linter(
        name="shellcheck",
        command="shellcheck",
        suffixes=_SHELL,
        markers=(".shellcheckrc",),
        fallback=_SHELL,
        check=LineReport(
            arguments=("--format=gcc", "--external-sources", "--source-path=SCRIPTDIR"),
            pattern=rf"^{_PLACE}(?P<message>.*) \[(?P<rule>SC\d+)\]$",
            fatal_rules=("SC1072",),
            ignored_rules=("SC1071",),  # "this is zsh"
        ),
    ),
    Linter(
        name="go",
        command="go vet",
        suffixes=(".go",),
        markers=markers.GO,
        fallback=(".go",),
        check=_go_vet,
    ),
    Linter(
        name="cargo",
        command="cargo clippy",
        suffixes=(".rs",),
        markers=markers.CARGO,
        check=_clippy,
        has_baseline=False,
    ),
]
