"""The verdict on a script's syntax. A parse gives cause; the language's own checker, which runs nothing, decides."""

import os
import re
import subprocess
import warnings
from functools import cache
from typing import NamedTuple


class SyntaxProblem(NamedTuple):
    line: int
    cause: str


def python_problem(text: str, is_doubted: bool) -> SyntaxProblem | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(text, "hook", "exec", dont_inherit=True)
    except SyntaxError as error:
        # What only this Python refuses may be the syntax of a newer one.
        is_timeless = isinstance(error, IndentationError) or re.search("Missing paren|outside|expected ':'", error.msg)
        return SyntaxProblem(error.lineno or 1, error.msg) if is_doubted or is_timeless else None
    except (ValueError, RecursionError, MemoryError):
        pass
    return None


@cache
def shell_problem(text: str, bash: str) -> SyntaxProblem | None:
    # Bash also judges sh scripts: what only dash refuses has a rule of its own.
    complaint = _complaint([bash, "-O", "extglob", "-n"], text)
    found = re.search(r"line (\d+): (?!warning)(.+)", complaint)
    return SyntaxProblem(int(found[1]), found[2]) if found else None


@cache
def javascript_problem(text: str, node: str) -> SyntaxProblem | None:
    problems = []
    for kind in ("commonjs", "module"):
        found = re.search(
            r"(?s)\[stdin\]:(\d+).*\nSyntaxError: ([^\n]+)", _complaint([node, f"--input-type={kind}", "--check"], text)
        )
        if not found:
            return None
        problems.append(SyntaxProblem(int(found[1]), found[2]))
    return max(problems)


def _complaint(checker: list[str], text: str) -> str:
    """It starts outside the project and with no environment, where BASH_ENV or NODE_OPTIONS could load code."""
    # Windows programs cannot start without this one.
    env = {"SYSTEMROOT": os.environ["SYSTEMROOT"]} if "SYSTEMROOT" in os.environ else {}
    try:
        data = text.encode("utf-8", "replace")
        folder = os.path.dirname(checker[0])
        done = subprocess.run(checker, input=data, capture_output=True, env=env, cwd=folder, timeout=10)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stderr.decode("utf-8", "replace") if done.returncode else ""
