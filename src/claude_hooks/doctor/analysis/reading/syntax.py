"""Whether a script has a syntax error.

Our parsers only raise a doubt. The language's own checker, which runs nothing, decides.
"""

import os
import re
import subprocess
import warnings
from functools import cache
from typing import NamedTuple

_ERROR_IN_ANY_PYTHON = "Missing paren|outside|expected ':'"
_BASH_ERROR = r"line (?P<line>\d+): (?!warning)(?P<cause>.+)"
_NODE_ERROR = r"(?s)\[stdin\]:(?P<line>\d+).*\nSyntaxError: (?P<cause>[^\n]+)"
_TIMEOUT_SECONDS = 10


class SyntaxProblem(NamedTuple):
    line: int
    cause: str


def python_problem(text: str, is_doubted: bool) -> SyntaxProblem | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(text, "hook", "exec", dont_inherit=True)
    except SyntaxError as error:
        # What only this Python rejects may be the syntax of a newer one.
        if is_doubted or _is_error_in_any_python(error):
            return SyntaxProblem(error.lineno or 1, error.msg)
    except (ValueError, RecursionError, MemoryError):
        pass
    return None


def _is_error_in_any_python(error: SyntaxError) -> bool:
    return isinstance(error, IndentationError) or bool(re.search(_ERROR_IN_ANY_PYTHON, error.msg))


@cache
def shell_problem(text: str, bash: str) -> SyntaxProblem | None:
    # Bash also judges sh scripts: what only dash rejects has a rule of its own.
    errors = _run_checker([bash, "-O", "extglob", "-n"], text)
    return _problem_in(errors, _BASH_ERROR)


@cache
def javascript_problem(text: str, node: str) -> SyntaxProblem | None:
    """It must fail as both kinds of module. The reading that gets further is the likelier one."""
    problems = []
    for kind in ("commonjs", "module"):
        errors = _run_checker([node, f"--input-type={kind}", "--check"], text)
        problem = _problem_in(errors, _NODE_ERROR)
        if problem is None:
            return None
        problems.append(problem)
    return max(problems)


def _problem_in(errors: str, pattern: str) -> SyntaxProblem | None:
    match = re.search(pattern, errors)
    if match is None:
        return None
    return SyntaxProblem(int(match["line"]), match["cause"])


def _run_checker(checker: list[str], text: str) -> str:
    """Its stderr, if it fails.

    It starts outside the project and with no environment, where BASH_ENV or NODE_OPTIONS could
    load code.
    """
    env = {}
    if "SYSTEMROOT" in os.environ:
        # Windows programs cannot start without it.
        env["SYSTEMROOT"] = os.environ["SYSTEMROOT"]
    try:
        result = subprocess.run(
            checker,
            input=text.encode("utf-8", "replace"),
            capture_output=True,
            env=env,
            cwd=os.path.dirname(checker[0]),
            timeout=_TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    if result.returncode == 0:
        return ""
    return result.stderr.decode("utf-8", "replace")
