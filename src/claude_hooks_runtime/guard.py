"""What the guards have in common: findings, a limit on time, and a question in place of a crash."""

from __future__ import annotations

import signal

from claude_hooks_runtime import git
from claude_hooks_runtime.shell.syntax import TooLarge

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from claude_hooks_runtime.hook import Answer, Call
    from claude_hooks_runtime.shell.run import Run

DENY, ASK = "deny", "ask"
_PROCESSOR_SECONDS = 0.75  # not wall time, which a busy machine would use up
_MOST_QUESTIONS = 80  # to git, whose time that limit does not count
_answers: dict[tuple[str, ...], list[str] | None] = {}


class Denied(Exception):
    """Ends the judging at once, with its text as the reason."""


class Findings:
    """A denial outranks any question, and of several questions the first is put."""

    def __init__(self, guard: str) -> None:
        self.guard = guard
        self.question = ""

    def add(self, decision: str, rule: str, text: str) -> None:
        reason = f"{self.guard} [{rule}]: {text}"
        if decision == DENY:
            raise Denied(reason)
        self.question = self.question or reason


def judged(call: Call, findings: Findings, examine: Callable[[], Answer | None]) -> Answer | None:
    """Run `examine`, and turn what it finds into the answer. A call that cannot be judged goes to the user."""
    answer = None
    try:
        answer = _in_limited_time(examine)
    except Denied as denied:
        return call.deny(str(denied))
    except (TooLarge, RecursionError, MemoryError):
        findings.add(ASK, "too-large", "This is too long or too deeply nested to judge. Split it into smaller calls.")
    except Exception as error:
        findings.add(ASK, "not-judged", f"This call could not be judged ({type(error).__name__}). Check it yourself.")
    return call.ask(findings.question) if findings.question else answer


def shell_command(call: Call) -> str:
    command = call.tool_input.get("command")
    return command if isinstance(command, str) and call.tool != "PowerShell" else ""


def each_run(call: Call, visit: Callable[[Run], None]) -> None:
    """Visit every program that the call's shell command may start."""
    if command := shell_command(call):
        from claude_hooks_runtime.shell.walk import Walker

        Walker(call.cwd, call.project, visit).walk(command)


def ask_git(*question: str) -> list[str] | None:
    """As `git.listed`, with each question put once."""
    if question not in _answers:
        if len(_answers) == _MOST_QUESTIONS:
            raise TooLarge
        _answers[question] = git.listed(*question)
    return _answers[question]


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
