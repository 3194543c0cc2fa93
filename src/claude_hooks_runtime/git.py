"""Checkouts, and questions to git.

It does without `subprocess`, which takes longer to import than git takes to answer.
"""

from __future__ import annotations

import os

from claude_hooks_runtime.executables import find_program
from claude_hooks_runtime.paths import is_within


def repository_root(folder: str) -> str:
    """The nearest folder upward that holds `.git`, or nothing."""
    while not os.path.lexists(f"{folder}/.git"):
        folder, name = os.path.split(folder)
        if not name:
            return ""
    return folder


def shared_data(checkout: str) -> str:
    """The git folder that a linked worktree belongs to; nothing for any other folder."""
    try:
        with open(f"{checkout}/.git", "rb") as link:
            git_folder = os.fsdecode(link.readline()).removeprefix("gitdir: ")
    except (OSError, ValueError):
        return ""
    return git_folder.rpartition("/worktrees/")[0]


def common_folder(checkout: str) -> str:
    """The git folder that all worktrees of a repository share."""
    return os.path.realpath(os.path.join(checkout, shared_data(checkout) or ".git"))


def entered_worktree(project: str, cwd: str) -> str:
    """The worktree that Claude has moved to, if any. CLAUDE_PROJECT_DIR does not follow it."""
    checkout = repository_root(cwd)
    if checkout and not is_within(project, checkout) and shared_data(checkout):
        return checkout
    return ""


def output(folder: str, *arguments: str) -> str | None:
    """What git prints; None if it fails."""
    git = find_program("git")
    if not git:
        return None
    # The repository's own file monitor is a program, which nobody has approved.
    command = [git, "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", folder, *arguments]
    try:
        code, printed = _spawn(command) if hasattr(os, "posix_spawn") else _run(command)
    except (OSError, ValueError):
        return None
    if code:
        return None
    return os.fsdecode(printed)


def listed(folder: str, *arguments: str) -> list[str] | None:
    """The items that git prints under `-z`; None if it fails."""
    printed = output(folder, *arguments)
    if printed is None:
        return None
    return printed.split("\0")[:-1]


def _spawn(command: list[str]) -> tuple[int, bytes]:
    reading, writing = os.pipe()
    with open(reading, "rb") as pipe:
        with open(writing, "wb"), open(os.devnull, "wb") as nowhere:
            stdout = (os.POSIX_SPAWN_DUP2, writing, 1)
            stderr = (os.POSIX_SPAWN_DUP2, nowhere.fileno(), 2)
            process = os.posix_spawn(command[0], command, os.environ, file_actions=[stdout, stderr])
        printed = pipe.read()
    return os.waitpid(process, 0)[1], printed


def _run(command: list[str]) -> tuple[int, bytes]:
    import subprocess

    from claude_hooks_runtime.command_lines import prepare

    line, env = prepare(command, os.environ)
    done = subprocess.run(line, env=env, capture_output=True)
    return done.returncode, done.stdout
