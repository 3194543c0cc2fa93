"""Questions to git, without `subprocess`, which takes longer to import than git takes to answer."""

from __future__ import annotations

import os

from claude_hooks_runtime.shell.syntax import TooLarge

_MOST_QUESTIONS = 80  # git's own time is not counted by a guard's limit
_answers: dict[tuple[str, ...], list[str] | None] = {}


def listed(folder: str, *arguments: str) -> list[str] | None:
    """The items that git prints under `-z`; None if it fails."""
    question = ("-C", folder, *arguments)
    if question not in _answers:
        if len(_answers) == _MOST_QUESTIONS:
            raise TooLarge
        _answers[question] = _ask(question)
    return _answers[question]


def _ask(question: tuple[str, ...]) -> list[str] | None:
    # The repository's own file monitor is a program, and nobody has approved this call yet.
    command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *question]
    try:
        code, printed = _spawn(command) if hasattr(os, "posix_spawnp") else _run(command)
    except (OSError, ValueError):
        return None
    return None if code else os.fsdecode(printed).split("\0")[:-1]


def _spawn(command: list[str]) -> tuple[int, bytes]:
    reading, writing = os.pipe()
    with open(reading, "rb") as pipe:
        with open(writing, "wb"), open(os.devnull, "wb") as nowhere:
            actions = [(os.POSIX_SPAWN_DUP2, writing, 1), (os.POSIX_SPAWN_DUP2, nowhere.fileno(), 2)]
            process = os.posix_spawnp(command[0], command, os.environ, file_actions=actions)
        printed = pipe.read()
    return os.waitpid(process, 0)[1], printed


def _run(command: list[str]) -> tuple[int, bytes]:
    import subprocess

    done = subprocess.run(command, capture_output=True)
    return done.returncode, done.stdout
