"""Running a hook's command in PowerShell 7 for Linux, made to act as it does on Windows without Git Bash."""

from claude_hooks.dispatch.running import launching
from support.wine import TOOLS

# Only off Windows does PowerShell have an `exec`.
_WITHOUT_EXEC = "Remove-Item -ErrorAction Ignore Function:exec, Alias:exec; "


def variables(world, programs):
    """An environment whose PATH has only PowerShell and these programs, given by name and real path."""
    folder = world.root / "windows-path"
    pwsh = TOOLS / "pwsh/bin/pwsh"
    launcher = f"""#!/bin/bash
PATH={TOOLS}/pwsh/bin:/usr/bin:/bin exec {pwsh} "${{@:1:$#-1}}" "\\$env:PATH = '{folder}'; {_WITHOUT_EXEC}${{@: -1}}"
"""
    world.write(folder / "pwsh", launcher, executable=True)
    for name, path in programs.items():
        world.write(folder / name, f'#!/bin/sh\nexec "{path}" "$@"\n', executable=True)
    return {"PATH": str(folder), "DOTNET_ROOT": str(TOOLS / "pwsh/lib/dotnet")}


def run(world, command, programs, stdin=""):
    env = variables(world, programs) | {"CLAUDE_PROJECT_DIR": str(world.project)}
    words = launching.command_line({"command": command, "shell": "powershell"}, {}, env, "linux")
    return world.call(*words, stdin=stdin, **env)
