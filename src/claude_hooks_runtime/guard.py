"""What the guards share: findings, a time limit, and asking the user in place of a crash."""

from __future__ import annotations

import signal

from claude_hooks_runtime.shell.syntax import TooLarge

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from claude_hooks_runtime.hook import Answer, Call
    from claude_hooks_runtime.shell.run import Run

DENY = "deny"
ASK = "ask"
_PROCESSOR_SECONDS = 0.75  # not wall time, which a busy machine would use up
_MAX_GIT_QUERIES = 80  # that limit does not count the time that git takes
_git_results: dict[tuple[str, ...], list[str] | None] = {}


class Denied(Exception):
    """Ends the check at once, with its text as the reason."""


class Findings:
    """A denial outranks any request to ask the user. Of several such requests, the first counts."""

    def __init__(self, guard: str) -> None:
        self.guard = guard
        self.reason_to_ask = ""

    def add(self, decision: str, rule: str, text: str) -> None:
        reason = f"{self.guard} [{rule}]: {text}"
        if decision == DENY:
            raise Denied(reason)
        if not self.reason_to_ask:
            self.reason_to_ask = reason


def judged(call: Call, findings: Findings, examine: Callable[[], Answer | None]) -> Answer | None:
    """Run `examine`, and turn its findings into the answer.

    A call that cannot be judged goes to the user.
    """
    answer = None
    try:
        answer = _in_limited_time(examine)
    except Denied as denied:
        return call.deny(str(denied))
    except (TooLarge, RecursionError, MemoryError):
        problem = "This is too long or too deeply nested to judge."
        findings.add(ASK, "too-large", f"{problem} Split it into smaller calls.")
    except Exception as error:
        problem = f"This call could not be judged ({type(error).__name__})."
        findings.add(ASK, "not-judged", f"{problem} Check it yourself.")
    if findings.reason_to_ask:
        return call.ask(findings.reason_to_ask)
    return answer


def shell_command(call: Call) -> str:
    command = call.tool_input.get("command")
    if isinstance(command, str) and call.tool != "PowerShell":
        return command
    return ""


def each_run(call: Call, visit: Callable[[Run], None]) -> None:
    """Visit every program that the call's shell command may start."""
    if command := shell_command(call):
        from claude_hooks_runtime.shell.walk import Walker

        Walker(call.cwd, call.project, visit).walk(command)


def ask_git(*query: str) -> list[str] | None:
    """As `git.listed`, with each result remembered."""
    if query not in _git_results:
        from claude_hooks_runtime import git

        if len(_git_results) == _MAX_GIT_QUERIES:
            raise TooLarge
        _git_results[query] = git.listed(*query)
    return _git_results[query]


def _in_limited_time(examine: Callable[[], Answer | None]) -> Answer | None:
    if not hasattr(signal, "setitimer"):
        return examine()
    signal.signal(signal.SIGPROF, _give_up)
    signal.setitimer(signal.ITIMER_PROF, _PROCESSOR_SECONDS)
    try:
        return examine()
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _give_up(*_: object) -> None:
    raise TooLarge
