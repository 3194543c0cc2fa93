"""Telling the user of a bug in claude-hooks."""

from claude_hooks.errors import DEBUG_VARIABLE
from claude_hooks.report.terminal import Styled, remark


def say_bugs(bugs: list[str]) -> None:
    for bug in bugs:
        remark(Styled("internal error: ", "red"), bug)
    if bugs:
        remark(f"This is a bug in claude-hooks. To see its traceback, set {DEBUG_VARIABLE}=1.")
