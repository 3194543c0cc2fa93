"""What the rules about commands and scripts share."""

from typing import NamedTuple

from claude_hooks.doctor.analysis.hook_code import Launch, Use
from claude_hooks.doctor.analysis.reading.facts import Construct
from claude_hooks.doctor.analysis.script_paths import missing_code
from claude_hooks.doctor.problem import Problem
from claude_hooks.doctor.rules.costs import failure, open_effect
from claude_hooks.doctor.rules.examples import with_script

SHELLS = ("sh", "bash")
SOURCE_COMMANDS = (".", "source")


class Cause(NamedTuple):
    """What is wrong and what to do about it, for a rule that adds the place and the cost."""

    message: str
    remedy: str


def construct_problem(
    use: Use, construct: Construct, *, message: str, cost: str, remedy: str, safe: bool = True
) -> Problem:
    """A problem at a construct. If the construct has a replacement, that is the fix."""
    return Problem(
        where=use.code.locate(construct.span),
        message=message,
        cost=cost,
        remedy=remedy,
        effect=open_effect(use.hook),
        fix=use.code.fix_for(construct, safe),
        hook=use.hook,
    )


def cost_if_missing(launch: Launch) -> str:
    """What it would cost if the script were not found."""
    exit_code = missing_code(launch)
    return failure(launch.hook, launch.where, message="", remedy="", exit_code=exit_code).cost


def loads_shell_code(use: Use) -> bool:
    """Whether the code sources or evaluates more, which may define variables and functions."""
    return any(call.words[0] in (*SOURCE_COMMANDS, "eval") for call in use.facts.calls)


def command_guard(reading: str = "cmd=$(jq -r .tool_input.command)") -> dict[str, object]:
    """An example: a guard that gets the command into `$cmd` in this way, and refuses rm -rf."""
    check = '[[ $cmd != *"rm -rf"* ]] || { echo "Blocked: rm -rf" >&2; exit 2; }'
    return with_script(f"{reading}\n{check}")
