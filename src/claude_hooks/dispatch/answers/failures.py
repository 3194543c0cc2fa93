"""When the client counts a handler as failed."""

import re

from claude_hooks.dispatch.answers.output import AnswerProblem, Output
from claude_hooks.dispatch.running.processes import Result
from claude_hooks.spec.event import Event

_MISSING_SCRIPT = r"(?i)no such file|can't open"


def find_failure(event: Event, result: Result, output: Output, layer: str) -> AnswerProblem | None:
    """`layer` is where the handler comes from."""
    if result.exit_code is None:
        return _why_no_exit_code(result)
    if result.http_status and (result.exit_code or output.text):
        response = result.stderr.strip() or "with text, where only JSON counts"
        return AnswerProblem("http-error", f"the server answered {response}")
    if output.error:
        return output.error
    if _is_missing_script(event, result, layer):
        return AnswerProblem("not-found", "its script was not found")
    if result.exit_code not in (0, 2):
        return _exit_code_failure(event, result.exit_code)
    if result.exit_code == 0:
        return _missing_worktree_path(event, output)
    return None


def _why_no_exit_code(result: Result) -> AnswerProblem:
    if result.ending == "timeout":
        message = f"it timed out after {result.ms / 1000:.1f} s, and its output is discarded"
        return AnswerProblem("timeout", message)
    if result.ending == "flood":
        return AnswerProblem("flood", "it flooded its output and was ended")
    return AnswerProblem("not-started", f"it could not be started: {result.stderr.strip()}")


def _is_missing_script(event: Event, result: Result, layer: str) -> bool:
    """Interpreters exit 2 for a missing script. In a few places the client sees no block in it."""
    if result.exit_code != 2 or result.stdout.strip():
        return False
    is_plugin_prompt_hook = event.name == "UserPromptSubmit" and layer == "plugin"
    if event.effects.takes_on_failure and not is_plugin_prompt_hook:
        return False
    return bool(re.search(_MISSING_SCRIPT, result.stderr))


def _exit_code_failure(event: Event, code: int) -> AnswerProblem:
    if code == 127:
        return AnswerProblem("not-found", "exit 127: a program or script was not found")
    if code == 126:
        return AnswerProblem("not-executable", "exit 126: the script is not executable")
    message = f"exit {code} is an error"
    if event.blocks:
        message += ", not a block; only exit 2 blocks"
    return AnswerProblem("exit-code", message)


def _missing_worktree_path(event: Event, output: Output) -> AnswerProblem | None:
    if event.name == "WorktreeCreate" and not (output.text or output.fields):
        return AnswerProblem("invalid-field", "it must print the path of the new worktree")
    return None
