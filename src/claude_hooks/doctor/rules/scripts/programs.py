"""Commands: variables, programs and the shell

Programs that are not installed, and syntax that the shell does not have.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from claude_hooks.doctor.analysis import guards, powershell
from claude_hooks.doctor.analysis.code import Code, Script
from claude_hooks.doctor.analysis.guards import can_block
from claude_hooks.doctor.analysis.hook_code import (
    Launch,
    Use,
    constructs,
    launches,
    launches_of,
    uses,
)
from claude_hooks.doctor.analysis.installed_programs import (
    is_installed,
    runs_in_powershell,
    why_absent,
)
from claude_hooks.doctor.analysis.reading.facts import Call, Construct
from claude_hooks.doctor.problem import Fix, Location, Problem
from claude_hooks.doctor.registry import code_rule
from claude_hooks.doctor.rules.costs import failure, open_effect
from claude_hooks.doctor.rules.examples import example, with_script
from claude_hooks.doctor.rules.scripts.common import SHELLS, loads_shell_code
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.source import Hook
from claude_hooks.shell import Word
from claude_hooks.wording import word_set

_BASH_SHEBANG = "#!/usr/bin/env bash"
_PLAIN_SH_SHEBANGS = ("#!/bin/sh", "#!/usr/bin/env sh")
_JSON_READERS = word_set("jq jaq gojq")
_PROGRAMS_OF_ANY_SHELL = _JSON_READERS | word_set("python python3 py uv uvx node npm npx bun deno")
_BUILTINS = word_set("""
    : . [ alias bg break builtin caller cd command compgen continue declare disown echo eval exec
    exit export false fg getopts hash jobs kill let local mapfile popd printf pushd pwd read
    readarray readonly return set shift shopt source test time times trap true type typeset ulimit
    umask unalias unset wait
""")
_PROGRAM_NAME = r"\w[\w.+-]*"
_LOOKS_FOR_PROGRAM = r"""\b(?:command -v|which|type|hash|has\w*|\w*exists)[ (]+(?:-\w )?["']?"""
"""What comes before a program's name in a test of whether it is installed."""


@code_rule(
    "warning",
    bad=with_script("#!/bin/sh\n[[ -d .git ]] || exit 0"),
    good=with_script("[[ -d .git ]] || exit 0"),
)
def bash_syntax_under_sh(snapshot: Snapshot) -> Iterator[Problem]:
    """Code that `sh` runs uses syntax that only bash has.

    A command runs under `/bin/sh`, even with `"shell": "bash"`, and so does a script without a bash
    shebang. On Debian and Ubuntu that is dash, which lacks `[[`, `source`, `<<<`, arrays and more.
    """
    # One is reported for each command or script, and a fatal one if there is any.
    bashisms = constructs(snapshot, "fatal-bashism") + constructs(snapshot, "bashism")
    first_bashisms: dict[Code, Construct] = {}
    for use, construct in bashisms:
        if not _may_run_under_dash(snapshot, use.hook):
            continue
        first_bashisms.setdefault(use.code, construct)
        if construct == first_bashisms[use.code]:
            yield _bashism_problem(snapshot, use, construct)


def _may_run_under_dash(snapshot: Snapshot, hook: Hook) -> bool:
    """A personal hook runs only on this machine, and a shared one on any."""
    if snapshot.on_machine and hook.source.layer in ("user", "local"):
        return os.path.realpath("/bin/sh").endswith("dash")
    return True


def _bashism_problem(snapshot: Snapshot, use: Use, construct: Construct) -> Problem:
    hook, code, _ = use
    fix = None
    if not isinstance(code, Script):
        remedy = "move it to a bash script, or wrap it in bash -c"
    elif any(launch.invocation.is_direct for launch in launches_of(snapshot, code)):
        remedy = f"start the script with {_BASH_SHEBANG}"
        fix = _bash_shebang_fix(code)
    else:
        remedy = "run the script with bash"

    message = f"{construct.detail} needs bash, but this runs under sh"
    problem = failure(hook, code.locate(construct.span), message, remedy, exit_code=2, fix=fix)
    if construct.kind == "bashism":
        cost = "Where sh is dash, this line misfires and the rest runs on."
        return problem._replace(cost=cost, effect=open_effect(hook))
    return problem._replace(cost=f"Where sh is dash: {problem.cost[0].lower()}{problem.cost[1:]}")


def _bash_shebang_fix(script: Script) -> Fix | None:
    if not script.shebang:
        return script.replace(0, 0, _BASH_SHEBANG + "\n")
    shebang = script.shebang.rstrip()
    if shebang in _PLAIN_SH_SHEBANGS:
        return script.replace(0, len(shebang), _BASH_SHEBANG)
    return None


@code_rule(
    "error",
    needs="machine",
    bad=example("PostToolUse", "Write", command="jqq .tool_name >> /tmp/tools.log"),
    good=example("PostToolUse", "Write", command="jq .tool_name >> /tmp/tools.log"),
)
def missing_program(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook needs a program that is not on the `PATH`.

    This is a note if the hook starts the program only in some cases. Code that changes `PATH`, or
    looks for the program first, is left alone. On Windows the programs of Git Bash count as
    installed, and a `python` or `python3` that only opens the Microsoft Store does not.
    """
    for launch in launches(snapshot):
        if wrapper := _absent_wrapper(snapshot, launch):
            yield _cannot_start(
                snapshot, launch.hook, launch.command.at_word(wrapper), wrapper.text
            )
        elif _lacks_its_program(snapshot, launch):
            where = launch.command.at_word(launch.invocation.words[0])
            yield _cannot_start(snapshot, launch.hook, where, launch.invocation.program or "")
    for use in uses(snapshot):
        if not runs_in_powershell(snapshot, use.code):
            yield from _calls_of_absent_programs(snapshot, use)


def _is_absent(snapshot: Snapshot, name: str) -> bool:
    if name in _BUILTINS or name == "claude" or not re.fullmatch(_PROGRAM_NAME, name):
        return False
    return not is_installed(snapshot, name)


def _absent_wrapper(snapshot: Snapshot, launch: Launch) -> Word | None:
    """Such as `gtimeout`, in a command that a teammate wrote on a Mac."""
    command = launch.command
    wrapper = launch.invocation.wrapper
    if not wrapper or command.language or runs_in_powershell(snapshot, command):
        return None
    return wrapper if _is_absent(snapshot, wrapper.text) else None


def _lacks_its_program(snapshot: Snapshot, launch: Launch) -> bool:
    command = launch.command
    program = launch.invocation.program or ""
    if runs_in_powershell(snapshot, command):
        return _is_needed_in_powershell(command, program) and _is_absent(snapshot, program)
    # A command that is read as shell code is judged call by call, like a script.
    if not command.language and "PATH=" not in command.text and _is_absent(snapshot, program):
        return True
    return _lacks_its_interpreter(snapshot, launch)


def _is_needed_in_powershell(command: Code, program: str) -> bool:
    """Other words may be built into PowerShell, such as `ls`. A missing bash has its own rule."""
    if program not in _PROGRAMS_OF_ANY_SHELL:
        return False
    return not powershell.is_written_for_powershell(command.text)


def _lacks_its_interpreter(snapshot: Snapshot, launch: Launch) -> bool:
    """Whether a script is given to an interpreter by a full path that does not exist."""
    invocation = launch.invocation
    if not invocation.script_word or invocation.is_direct:
        return False
    if launch.context.branches or launch.context.may_fail:
        return False
    program = invocation.program or ""
    # Git Bash has a /bin and a /usr of its own.
    if snapshot.places.machine.platform == "win32" and program.startswith("/"):
        return False
    return os.path.isabs(program) and not snapshot.files.status(Path(program))


def _calls_of_absent_programs(snapshot: Snapshot, use: Use) -> Iterator[Problem]:
    first_calls = {call.words[0]: call for call in reversed(use.facts.calls)}
    for program, call in first_calls.items():
        if not _is_absent(snapshot, program) or _may_find_more_programs(use):
            continue
        if _is_optional(use, call) and not _is_guards_json_reader(snapshot, use, call):
            continue
        where = use.code.locate(call.span)
        if call.is_certain or program in _JSON_READERS:
            yield _cannot_start(snapshot, use.hook, where, program)
        else:
            message, _ = why_absent(snapshot, program)
            cost = "This step fails whenever the hook gets to it."
            remedy = f"install {program}, or test for it first"
            yield Problem(where, message, cost, remedy, hook=use.hook, severity="note")


def _may_find_more_programs(use: Use) -> bool:
    """Whether the code changes the `PATH`, or may have functions that were not read."""
    changes_path = "PATH" in use.facts.assigned or "PATH=" in use.hook.action
    return changes_path or loads_shell_code(use) or use.facts.doubts_syntax


def _is_optional(use: Use, call: Call) -> bool:
    """Whether the code tests for the program first, or catches the error of starting it."""
    # A test of a variable may be a test of any program.
    test = rf"{_LOOKS_FOR_PROGRAM}(?:{re.escape(call.words[0])}\b|\$)"
    if re.search(test, use.code.text):
        return True
    return call.context.may_fail and use.code.language not in SHELLS


def _is_guards_json_reader(snapshot: Snapshot, use: Use, call: Call) -> bool:
    """A guard that steps aside when its JSON reader is missing guards nothing."""
    if call.words[0] not in _JSON_READERS or call.context.branches or call.context.may_fail:
        return False
    return can_block(use.hook) and guards.is_guard(snapshot, use.hook)


def _cannot_start(snapshot: Snapshot, hook: Hook, where: Location, program: str) -> Problem:
    if os.path.isabs(program):
        message = f"{snapshot.places.show(Path(program))} does not exist"
        remedy = "create it, or correct the path"
    else:
        message, remedy = why_absent(snapshot, program)
    return failure(hook, where, message, remedy)
