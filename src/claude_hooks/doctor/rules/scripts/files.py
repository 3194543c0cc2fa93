"""Scripts: the file

A script's mode, content and line ends.
"""

import re
from collections.abc import Iterator

from claude_hooks import git
from claude_hooks.doctor.analysis.code import Script
from claude_hooks.doctor.analysis.hook_code import Launch, scripts
from claude_hooks.doctor.problem import Fix, Problem
from claude_hooks.doctor.registry import code_rule
from claude_hooks.doctor.rules.costs import failure, open_effect
from claude_hooks.doctor.rules.examples import guard, with_script
from claude_hooks.doctor.rules.scripts.common import SHELLS, SOURCE_COMMANDS
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.edits import Splice

_EXIT_NOT_EXECUTABLE = 126
_EXIT_NOT_FOUND = 127
_CR_AT_LINE_END = r"\r(?=\n|\Z)"
_CR_OUTSIDE_COMMENT = r"(?m)^[^#\n]*\r$"
_CR_THAT_EXITS_2 = r"\b(?:exit \d|then|do|in)\r"
"""The shell exits 2 on a syntax error, and on an exit code that is no number."""

_HEALTHY = with_script(guard())


@code_rule("error", bad=with_script(guard(shebang="# Refuses rm -rf.\n")), good=_HEALTHY)
def not_executable(snapshot: Snapshot) -> Iterator[Problem]:
    """A script lacks the execute bit.

    A script that the command runs directly needs the execute bit, which `chmod +x` sets. One that
    is given to an interpreter, as in `bash check.sh`, does not.
    """
    reported = set()
    for launch, script in scripts(snapshot):
        if not launch.invocation.is_direct or script.is_executable or script.path in reported:
            continue
        reported.add(script.path)
        name = snapshot.places.show(script.path)
        yield failure(
            launch.hook,
            launch.where,
            message=f"{name} is not executable",
            remedy=f"chmod +x {name}",
            exit_code=_EXIT_NOT_EXECUTABLE,
            fix=Fix(script.path, make_executable=True, safe=True),
        )


@code_rule(
    "warning",
    needs="machine",
    bad=_HEALTHY | {"$ git add --chmod=-x .claude/hooks/check.sh": ""},
    good=_HEALTHY,
)
def not_executable_in_git(snapshot: Snapshot) -> Iterator[Problem]:
    """Git has recorded a script without its execute bit.

    The hook works here, and fails in every fresh clone.
    """
    launches_by_script = {}
    for launch, script in scripts(snapshot):
        is_shared = launch.hook.source.layer == "project"
        if is_shared and launch.invocation.is_direct and script.is_executable:
            launches_by_script[script.path] = launch
    for path in git.recorded_as_plain(snapshot.places, list(launches_by_script)):
        launch = launches_by_script[path]
        name = snapshot.places.show(path)
        yield Problem(
            where=launch.where,
            message=f"git has {name} as not executable",
            cost="In a fresh clone the hook cannot start.",
            remedy=f"git add --chmod=+x {name}",
            effect=open_effect(launch.hook),
            hook=launch.hook,
            is_latent=True,
        )


@code_rule(
    "warning",
    bad=with_script("", command="sh {}") | {".claude/hooks/check.sh": ""},
    good=_HEALTHY,
)
def empty_script(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook's script is an empty file.

    It exits 0, so the hook seems to work.
    """
    for launch, script in scripts(snapshot):
        if script.text.strip() or launch.invocation.program in SOURCE_COMMANDS:
            continue
        yield Problem(
            where=launch.where,
            message=f"{snapshot.places.show(script.path)} is empty",
            cost="The hook does nothing.",
            remedy="restore the script, or remove the hook",
            effect=open_effect(launch.hook),
            hook=launch.hook,
        )


@code_rule("error", bad=with_script("#!/bin/bash\r\nexit 0\r"), good=with_script("exit 0"))
def crlf_line_ends(snapshot: Snapshot) -> Iterator[Problem]:
    """A script has Windows line ends where they matter.

    A Windows line ends in CR and LF. In a shebang or a shell script, the CR becomes part of the
    line's last word. Python and Node read such lines well, once they are started.
    """
    if snapshot.places.machine.platform == "win32":
        return
    for launch, script in scripts(snapshot):
        cannot_start = launch.invocation.is_direct and script.shebang.endswith("\r")
        if cannot_start or _has_cr_in_shell_code(script):
            yield _crlf_problem(launch, script, cannot_start)


def _has_cr_in_shell_code(script: Script) -> bool:
    if script.language not in SHELLS or "\r" not in script.text:
        return False
    return bool(re.search(_CR_OUTSIDE_COMMENT, script.text))


def _crlf_problem(launch: Launch, script: Script, cannot_start: bool) -> Problem:
    text = script.text
    removals = tuple(Splice(*match.span(), "") for match in re.finditer(_CR_AT_LINE_END, text))
    first_cr = removals[0].start
    line_start = text.rfind("\n", 0, first_cr) + 1
    # Among plain line ends, a CR may be part of a string or a here-document.
    plain_line_ends = text.count("\n") - len(removals)
    is_safe = cannot_start or plain_line_ends <= 1
    exits_2 = not cannot_start and re.search(_CR_THAT_EXITS_2, text)
    return failure(
        launch.hook,
        script.where(line_start, first_cr),
        message="the script has CRLF line ends",
        remedy="save it with LF line ends",
        exit_code=2 if exits_2 else _EXIT_NOT_FOUND,
        fix=Fix(script.path, splices=removals, safe=is_safe),
    )
