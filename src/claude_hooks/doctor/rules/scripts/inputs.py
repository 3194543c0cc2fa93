"""Scripts: reading the event

How the event gets into a script, and what the script does with its text.
"""

from collections.abc import Iterator

from claude_hooks.doctor.analysis import guards
from claude_hooks.doctor.analysis.hook_code import Launch, Use, constructs, scripts, uses
from claude_hooks.doctor.analysis.reading.facts import Construct, Facts, Variable
from claude_hooks.doctor.problem import Problem
from claude_hooks.doctor.registry import code_rule
from claude_hooks.doctor.rules.costs import open_effect
from claude_hooks.doctor.rules.examples import with_script
from claude_hooks.doctor.rules.scripts.common import command_guard, construct_problem
from claude_hooks.doctor.snapshot import Snapshot

_DEVICE_REMEDIES = {
    "/dev/stdin": "read stdin itself, or descriptor 0",
    "/dev/stdout": "just print",
    "/dev/stderr": "use >&2",
}


@code_rule("warning", bad=command_guard("cmd=$1"), good=command_guard())
def input_from_arguments(snapshot: Snapshot) -> Iterator[Problem]:
    """A script expects its input as an argument.

    The command gives it none, and Claude Code adds none: the event arrives on stdin.
    """
    for use in uses(snapshot):
        argument = _first_argument(use.facts)
        if argument is None or use.has_arguments:
            continue
        if _may_read_stdin(use) or _has_useful_default(use, argument):
            continue
        yield Problem(
            where=use.code.locate(argument.span),
            message="this hook is started without arguments",
            cost="The hook works on an empty value, or crashes.",
            remedy="read the event as JSON from stdin",
            effect=open_effect(use.hook),
            hook=use.hook,
        )


def _first_argument(facts: Facts) -> Variable | None:
    """Where the code first reads `$1` or its like, unless it sets that itself."""
    if "1" in facts.assigned:
        return None
    return next((variable for variable in facts.variables if variable.name == "1"), None)


def _may_read_stdin(use: Use) -> bool:
    return bool(use.facts.stdin_reads) or use.facts.delegates or "stdin" in use.code.text


def _has_useful_default(use: Use, argument: Variable) -> bool:
    """The empty default in `${1:-}` does not make the argument optional."""
    start, end = use.code.offsets(argument.span)
    return argument.has_default and ":-}" not in use.code.text[start:end]


@code_rule(
    "warning",
    bad=command_guard("tool=$(jq -r .tool_name)\ncmd=$(jq -r .tool_input.command)"),
    good=command_guard(
        "event=$(cat)\n"
        'tool=$(jq -r .tool_name <<< "$event")\n'
        'cmd=$(jq -r .tool_input.command <<< "$event")'
    ),
)
def input_read_twice(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook reads stdin after the event is gone from it.

    The event can be read from stdin only once, and a second reader gets nothing. Nor does Python
    get the event when its own code comes from a here-document, which takes the place of stdin.
    """
    cost = "This reader gets nothing."
    for use, construct in constructs(snapshot, "second-read"):
        message = "stdin has already been read"
        if construct.detail:
            message = "stdin is the here-document, not the event"
        remedy = "keep the event in a variable, and pass that on"
        yield construct_problem(use, construct, message=message, cost=cost, remedy=remedy)

    previous_reader: Launch | None = None
    for launch, script in scripts(snapshot):
        if launch.context.stdin is not None or not script.facts.stdin_reads:
            continue
        if previous_reader and _always_runs_before(previous_reader, launch):
            yield Problem(
                where=launch.where,
                message="the script before this one has already read stdin",
                cost=cost,
                remedy="make each script a hook",
                effect=open_effect(launch.hook),
                hook=launch.hook,
            )
        previous_reader = launch


def _always_runs_before(earlier: Launch, later: Launch) -> bool:
    is_certain = not earlier.context.may_fail and not earlier.context.branches
    return earlier.hook is later.hook and is_certain


def _passes_event_through(printer: str) -> dict[str, object]:
    """An example: a script for `sh` that hands the event to jq with this command."""
    reading = f'cmd=$({printer} "$event" | jq -r .tool_input.command)'
    return with_script(f"#!/bin/sh\nevent=$(cat)\n{reading}")


@code_rule("warning", bad=_passes_event_through("echo"), good=_passes_event_through("printf %s"))
def mangled_input(snapshot: Snapshot) -> Iterator[Problem]:
    """The shell changes the event before it is parsed.

    The `echo` of `sh`, `echo -e`, a `printf` format and `read` without `-r` all interpret
    backslashes, and so break the event's JSON when it holds a line break or a quote. And a text
    pattern in place of a JSON parser cuts the command short at its first quote.
    """
    for use, construct in constructs(snapshot, "mangled-event"):
        if not _may_parse_mangled_event(use.facts, construct):
            continue
        remedy = "pass it on with printf '%s\\n'"
        if construct.detail == "read":
            remedy = "use read -r"
        message = f"{construct.detail} interprets the backslashes in the event"
        cost = "An event with a line break or a quote in it no longer parses."
        yield construct_problem(use, construct, message=message, cost=cost, remedy=remedy)
    for use, construct in constructs(snapshot, "cut-at-quote"):
        if guards.refusals(use.facts):
            message = "this pattern stops at the first quote in the command"
            cost = "The guard misses all that follows."
            remedy = "take the field out with jq -r"
            yield construct_problem(use, construct, message=message, cost=cost, remedy=remedy)


def _may_parse_mangled_event(facts: Facts, construct: Construct) -> bool:
    if facts.reads:
        return True
    if construct.detail == "read":
        return False
    # Two calls read the event and print it. A further program may be given it.
    return any(call.words[0] != "echo" for call in facts.calls[2:])


def _with_written_file(line: str) -> dict[str, object]:
    """An example: a script that runs this line with the path of a written file in `$file`."""
    return with_script(f"file=$(jq -r .tool_input.file_path)\n{line}", "PostToolUse", "Write")


_QUOTES_FILE = _with_written_file('chmod a+r "$file"')


@code_rule("warning", bad=_with_written_file("chmod a+r $file"), good=_QUOTES_FILE)
def unquoted_input(snapshot: Snapshot) -> Iterator[Problem]:
    """Text from the event is split into words.

    The shell, or `xargs`, splits a path at its spaces, so the program works on other files or none.
    """
    cost = "With a space or a wildcard in it, the program gets other arguments than were meant."
    for use, construct in constructs(snapshot, "unquoted-field"):
        remedy = 'put it in a variable, and pass "$variable"'
        if construct.replacement:
            remedy = f"write {construct.replacement}"
        yield construct_problem(
            use,
            construct,
            message=f"{construct.detail} is split into words",
            cost=cost,
            remedy=remedy,
            # Other text, such as a command, may be split on purpose.
            safe=construct.detail.endswith("path"),
        )


@code_rule("warning", bad=_with_written_file('eval "chmod a+r $file"'), good=_QUOTES_FILE)
def executed_input(snapshot: Snapshot) -> Iterator[Problem]:
    """Text from the event is run as code.

    It reaches `eval`, `sh -c`, `python -c`, `os.system`, `execSync` or the like. Hooks run outside
    the sandbox and the permission rules, so a crafted file name can run any command.
    """
    cost = "A quote in it breaks the hook, and a crafted value runs any command without a prompt."
    remedy = "pass it as an argument, or on stdin"
    for use, construct in constructs(snapshot, "executed-field"):
        message = f"{construct.detail} is run as code"
        problem = construct_problem(use, construct, message=message, cost=cost, remedy=remedy)
        yield problem._replace(effect="runs-input")


@code_rule(
    "warning",
    bad=with_script("printf '\\a' > /dev/tty", "Notification"),
    good=with_script("""printf '%s' '{"terminalSequence": "\\u0007"}'""", "Notification"),
)
def no_terminal(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook uses the terminal.

    Hooks run without a terminal, so they can neither open `/dev/tty` nor ask a question.
    """
    cost = "This step fails."
    remedy = 'answer with "systemMessage", "terminalSequence" or the decision "ask"'
    for use, construct in constructs(snapshot, "terminal"):
        message = f"{construct.detail} needs a terminal, and a hook has none"
        yield construct_problem(use, construct, message=message, cost=cost, remedy=remedy)


@code_rule(
    "warning",
    bad=command_guard("cmd=$(jq -r .tool_input.command < /dev/stdin)"),
    good=command_guard(),
)
def stream_opened_by_name(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook opens `/dev/stdin`, `/dev/stdout` or `/dev/stderr`.

    Claude Code connects a hook through sockets, which Linux cannot open by these names. The same
    script works in a terminal, and on macOS.
    """
    cost = 'On Linux this fails with "No such device or address".'
    for use, construct in constructs(snapshot, "device"):
        is_shared = use.hook.source.layer not in ("user", "local")
        if is_shared or snapshot.places.machine.platform == "linux":
            message = f"a hook cannot open {construct.detail}"
            remedy = _DEVICE_REMEDIES[construct.detail]
            yield construct_problem(use, construct, message=message, cost=cost, remedy=remedy)
