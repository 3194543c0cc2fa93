"""What the client takes from one handler."""

from typing import Any, Literal, NamedTuple

from claude_hooks.dispatch.answers.output import AnswerProblem

Decision = Literal["block", "defer", "ask", "allow"]

NO_STDERR = "No stderr output"
"""The reason that the client gives for an exit 2 with nothing on stderr."""


class Answer(NamedTuple):
    decision: Decision | None = None
    """On an event that cannot be blocked, `block` only passes the reason on."""
    reason: str = ""
    context: str = ""
    message: str = ""
    """For the user."""
    halt: str | None = None
    """The reason, if the hook ends the turn."""
    updated_input: dict[str, Any] | None = None
    failure: AnswerProblem | None = None
    """Why the client counts the handler as failed."""
    problems: tuple[AnswerProblem, ...] = ()
    """The failure is among them."""
    is_async: bool = False
    other: dict[str, Any] | None = None
    """Further fields that the client acts on, such as `sessionTitle`."""
    defect: AnswerProblem | None = None
    """Why the handler did not work as it was written to, whatever the client makes of that."""

    def blocking(self, reason: str) -> "Answer":
        """This answer as a block. A call that is blocked has no input to rewrite."""
        return self._replace(decision="block", reason=reason, updated_input=None)
