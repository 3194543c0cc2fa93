"""Windows"""

import os
import re
from collections.abc import Iterator

from claude_hooks import programs
from claude_hooks.dispatch.running import launching
from claude_hooks.doctor.analysis import powershell
from claude_hooks.doctor.analysis.hook_code import started_by
from claude_hooks.doctor.analysis.installed_programs import (
    hook_environment,
    is_installed,
    uses_powershell,
)
from claude_hooks.doctor.problem import Problem, at_field
from claude_hooks.doctor.registry import rule
from claude_hooks.doctor.rules.costs import failure
from claude_hooks.doctor.rules.examples import example
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.source import Hook
from claude_hooks.spec.events import EVENTS
from claude_hooks.wording import words
from claude_hooks_runtime.executables import BINARY_ENDINGS, find_program

_SCRIPT_ENDINGS = words(".bat .cmd .ps1 .sh .bash .py .js .mjs .cjs .ts .rb")
_UNIX_PROGRAMS = words("bash sh awk sed grep xargs env printf tr cut head tail wc")
"""Programs of sh scripts that Git Bash would bring along."""
_TEMPLATE_FOLDER = r"hooks[/\\]claude-hooks[/\\]"

_SCRIPT = {".claude/hooks/check.py": "#!/usr/bin/env python3\nimport sys\n\nsys.stdin.read()\n"}
_SCRIPT_PATH = "${CLAUDE_PROJECT_DIR}/.claude/hooks/check.py"
_EXEC_FORM = example(command="python", args=[_SCRIPT_PATH]) | _SCRIPT


@rule(
    "error",
    needs="machine",
    bad=example(command='"$CLAUDE_PROJECT_DIR"/.claude/hooks/check.py') | _SCRIPT,
    good=_EXEC_FORM,
)
def needs_git_bash(snapshot: Snapshot) -> Iterator[Problem]:
    """On Windows without Git Bash, a command cannot run in PowerShell.

    Where Claude Code finds no Git Bash, it gives each shell command to PowerShell. There
    `$CLAUDE_PROJECT_DIR` is empty, a quoted path is only a string, and most of sh's syntax is an
    error. A PreToolUse or PermissionRequest hook that fails there blocks the call, unless it sets
    `onFailure`. A handler with `args` (exec form) needs no shell, and works on every system.
    """
    if not snapshot.derived(uses_powershell):
        return
    for hook in snapshot.hooks:
        if not _is_command(hook) or "args" in hook.handler:
            continue
        if reason := _why_bash_is_needed(snapshot, hook):
            yield _failure_without_bash(snapshot, hook, reason)


def _is_command(hook: Hook) -> bool:
    has_command = isinstance(hook.handler.get("command"), str)
    return hook.handler.get("type") == "command" and has_command and hook.event in EVENTS


def _why_bash_is_needed(snapshot: Snapshot, hook: Hook) -> str | None:
    if hook.handler.get("shell") == "powershell":
        return None
    if hook.handler.get("shell") == "bash":
        return "the handler asks for bash"
    command = hook.handler["command"]
    if powershell.has_powershell_part(command) or powershell.is_written_for_powershell(command):
        return None
    if reason := powershell.why_it_fails(command, snapshot.derived(_has_powershell_7)):
        return reason
    for launch in started_by(snapshot, hook):
        program = launch.invocation.program
        if program in _UNIX_PROGRAMS and not is_installed(snapshot, program):
            return f"PowerShell has no {program}"
    return None


def _has_powershell_7(snapshot: Snapshot) -> bool:
    path = programs.powershell(snapshot.derived(hook_environment), "win32")
    return os.path.basename(path or "").lower().startswith("pwsh")


def _failure_without_bash(snapshot: Snapshot, hook: Hook, reason: str) -> Problem:
    message = f"Claude Code finds no Git Bash here, and {reason}"
    remedy = 'install Git for Windows, or write the hook in exec form, with "command" and "args"'
    if re.search(_TEMPLATE_FOLDER, hook.action):
        remedy = "install Git for Windows, or run `claude-hooks update` on this machine"
    problem = failure(hook, at_field(hook, "command"), message, remedy, is_root_cause=True)
    fails_closed = launching.fails_closed(hook, snapshot.derived(hook_environment), "win32")
    if fails_closed and problem.effect == "fails-open":
        cause = "Without Git Bash a failure counts as a refusal"
        cost = f"{cause}, so each time it runs, {EVENTS[hook.event].blocks}."
        return problem._replace(cost=cost, effect="blocks-everything")
    return problem


@rule(
    "error",
    needs="machine",
    bad=example(command=_SCRIPT_PATH, args=[]) | _SCRIPT,
    good=_EXEC_FORM,
)
def exec_form_needs_exe(snapshot: Snapshot) -> Iterator[Problem]:
    """On Windows, a handler with `args` names a script or a batch file as its program.

    Without a shell, Windows starts only real executables. It reads no shebang, and `npx` and the
    tools that npm installs are batch files.
    """
    if snapshot.places.machine.platform != "win32":
        return
    remedy = 'make its interpreter the "command", or use a shell command without "args"'
    for hook in snapshot.hooks:
        if not _is_command(hook) or "args" not in hook.handler:
            continue
        if reason := _why_shell_is_needed(snapshot, hook.handler["command"]):
            yield failure(hook, at_field(hook, "command"), reason, remedy, is_root_cause=True)


def _why_shell_is_needed(snapshot: Snapshot, program: str) -> str | None:
    if program.lower().endswith(_SCRIPT_ENDINGS):
        return f"Windows cannot start {program} without a shell"
    folders = programs.path_folders(snapshot.derived(hook_environment))
    if is_installed(snapshot, program) and not find_program(program, folders, BINARY_ENDINGS):
        return f"{program} is not an .exe on the PATH, so Windows cannot start it without a shell"
    return None
