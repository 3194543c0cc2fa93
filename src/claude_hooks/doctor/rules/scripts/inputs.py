"""Scripts: reading the event"""

from collections.abc import Iterator

from claude_hooks.dispatch.matching import matchers
from claude_hooks.doctor.analysis import guards
from claude_hooks.doctor.analysis.code import Code
from claude_hooks.doctor.analysis.hook_code import Launch, Use, constructs, scripts, uses
from claude_hooks.doctor.analysis.reading.facts import Comparison, Construct, FieldPath
from claude_hooks.doctor.problem import Problem
from claude_hooks.doctor.registry import code_rule
from claude_hooks.doctor.rules.costs import excerpt, open_effect
from claude_hooks.doctor.rules.examples import with_script
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.source import Hook
from claude_hooks.spec import inputs, tools
from claude_hooks.spec.events import EVENTS
from claude_hooks.wording import closest

_USUAL_MISTAKES = {
    **dict.fromkeys(("tool", "name"), "tool_name"),
    **dict.fromkeys(("input", "parameters", "params", "args", "arguments", "tool_args"), "tool_input"),
    **dict.fromkeys(("tool_output", "tool_result", "output", "result", "response"), "tool_response"),
    **dict.fromkeys(("user_prompt", "user_message", "user_input", "message", "text"), "prompt"),
    **dict.fromkeys(("event", "hook_type", "event_name", "hook_event"), "hook_event_name"),
    **dict.fromkeys(("path", "file", "filename"), "file_path"),
    "cmd": "command",
}


def _reading(line: str, check: str = '[[ $cmd != *"rm -rf"* ]] || { echo "Blocked: rm -rf" >&2; exit 2; }') -> str:
    return f"{line}\n{check}"


_READ = "cmd=$(jq -r .tool_input.command)"
_HEALTHY = with_script(_reading(_READ))


def _problem(use: Use, construct: Construct, message: str, cost: str, remedy: str, safe: bool = True) -> Problem:
    where, fix = use.code.locate(construct.span), use.code.fix_for(construct, safe)
    return Problem(where, message, cost, remedy, open_effect(use.hook), fix, use.hook)


def _tools(hooks: list[Hook]) -> set[str] | None:
    """The tools that these hooks run for, if all are named."""
    names: set[str] = set()
    for hook in hooks:
        event, matcher = EVENTS[hook.event], hook.matcher
        if event.is_tool_event:
            if not isinstance(matcher, str) or matchers.classify(event, matcher) != "list":
                return None
            names.update(map(tools.canonical, matchers.names(matcher)))
    return names or None


def _by_code(snapshot: Snapshot) -> list[tuple[Code, list[Hook]]]:
    hooks: dict[Code, list[Hook]] = {}
    for use in uses(snapshot):
        if use.facts.reads and use.hook.event in EVENTS:
            hooks.setdefault(use.code, []).append(use.hook)
    return list(hooks.items())


@code_rule("warning", bad=with_script(_reading("cmd=$(jq -r .command)")), good=_HEALTHY)
def unknown_input_field(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook reads a field that its event or tool does not have.

    It gets an empty value, so a guard lets everything through. A field that is only a fallback for a real one is left
    alone.
    """
    for code, hooks in snapshot.derived(_by_code):
        events = EVENTS if "hook_event_name" in code.text else [hook.event for hook in hooks]
        top = inputs.COMMON_FIELDS.union(*(EVENTS[event].input_fields for event in events))
        names = _tools(hooks)
        judged = [(read, _absent_part(read.path, top, names, "tool_name" in code.text)) for read in code.facts.reads]
        containers = [("tool_input",), ("tool_response",)]
        real = [read for read, absent in judged if not absent and read.path not in containers]
        covered, paths = {read.choice for read in real} - {None}, {read.path for read, absent in judged if not absent}
        paths |= {path[:1] for path in paths}
        for read, absent in judged:
            meant = _meant_field(absent, top, names) if absent else None
            if absent and read.choice not in covered and meant not in paths and absent not in paths:
                paths.add(absent)
                owner = f"{hooks[0].event} has" if len(absent) == 1 else f"the {hooks[0].matcher or 'tool'} call has"
                remedy = f"read {'.'.join(meant)}" if meant else _known_fields(absent, top, names)
                message, cost = f"{owner} no field {'.'.join(absent)}", "The hook works on an empty value."
                yield Problem(code.locate(read.span), message, cost, remedy, open_effect(hooks[0]), hook=hooks[0])


def _tool_fields(names: set[str] | None) -> set[str]:
    return {field for name in names or tools.INPUT_FIELDS for field in tools.INPUT_FIELDS.get(name, ())}


def _absent_part(path: FieldPath, top: frozenset[str], names: set[str] | None, checks_tool: bool) -> FieldPath:
    if path[0] not in top:
        return path[:1]
    if path[0] == "tool_response" and names == {"Bash"} and inputs.ABSENT_FROM_BASH_RESPONSE.intersection(path[1:2]):
        return path[:2]
    if path[0] == "tool_input" and len(path) > 1 and names and names - {"MultiEdit"} <= tools.INPUT_FIELDS.keys():
        # A script that asks for the tool's name may serve more tools than it is registered for.
        known = _tool_fields(None if checks_tool else names) | (
            {"edits"} if checks_tool or "MultiEdit" in names else set()
        )
        is_serving = checks_tool and path[1] == "path" and "path" not in _tool_fields(names)
        return path[:2] if path[1] not in known or is_serving else ()
    return ()


def _meant_field(absent: FieldPath, top: frozenset[str], names: set[str] | None) -> FieldPath | None:
    name, inner = absent[-1], _tool_fields(names) if "tool_input" in top else set()
    if absent[0] == "tool_response" and len(absent) > 1:
        return ("tool_response", "stdout") if name == "output" else None
    known = inner if len(absent) > 1 else top | inner
    usual = name if name in known else _USUAL_MISTAKES.get(name)
    meant = usual if usual in known else closest(name, known, 0.8)
    if meant is None:
        return None
    return (meant,) if len(absent) == 1 and meant in top else ("tool_input", meant)


def _known_fields(absent: FieldPath, top: frozenset[str], names: set[str] | None) -> str:
    if len(absent) > 1 and absent[0] == "tool_response":
        return "use PostToolUseFailure for commands that fail; this response has stdout and stderr"
    own = _tool_fields(names) if len(absent) > 1 else top - inputs.COMMON_FIELDS
    return f"use one of its fields: {', '.join(sorted(own or top)[:12])}"


@code_rule(
    "warning",
    bad=with_script('[ "$(jq -r .tool_name)" = bash ] || exit 0'),
    good=with_script('[ "$(jq -r .tool_name)" = Bash ] || exit 0'),
)
def impossible_comparison(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook compares a field with a value that it never has.

    That is a tool's name in the wrong case, a tool that the matcher leaves out, a relative `file_path`, or a bare word
    beside the quoted string that `jq` prints without `-r`.
    """
    cost = "The two never match."
    for use, construct in constructs(snapshot, "quoted-field"):
        yield _problem(use, construct, f"jq prints {construct.detail} in quotes", cost, "use jq -r")
    for use, construct in constructs(snapshot, "event-as-text"):
        yield _problem(use, construct, construct.detail, cost, "take the field out with jq -r")
    for code, hooks in snapshot.derived(_by_code):
        for comparison in code.facts.comparisons:
            if cause := _why_never(comparison, code, hooks):
                yield Problem(
                    code.locate(comparison.span), cause[0], cost, cause[1], open_effect(hooks[0]), hook=hooks[0]
                )
                break


def _why_never(comparison: Comparison, code: Code, hooks: list[Hook]) -> tuple[str, str] | None:
    path, text = comparison.path, comparison.text
    others = {other.text for other in code.facts.comparisons if other.path == path}
    if path == ("tool_input", "file_path"):
        is_relative = text[:1].isalnum() or (text[:1] == "." and text[1:2].isalnum())
        if is_relative and text[1:2] != ":" and text != "null" and code.text.count(text.strip("/")) == 1:
            return f"file_path is absolute, so it never starts with {excerpt(text)}", "compare the end of the path"
    elif path == ("stop_hook_active",) and text != "null":
        if code.language not in ("sh", "bash") or text not in ("true", "false", ""):
            return f"stop_hook_active is a boolean, not {excerpt(text)}", "compare it with true"
    elif path in (("tool_name",), ("hook_event_name",)):
        known = tools.TOOLS if path == ("tool_name",) else EVENTS
        meant = next((name for name in known if name.lower() == tools.canonical(text).lower()), text)
        if meant not in others:
            return f'{path[0]} is "{meant}", never "{text}"', f"compare it with {meant}"
        names = _tools(hooks) if path == ("tool_name",) else None
        if names and names <= set(tools.TOOLS) and others <= set(tools.TOOLS) and not names & others:
            return (
                f"the matcher lets only {', '.join(sorted(names))} through, never {text}",
                f"add {text} to the matcher",
            )
    return None


@code_rule("warning", bad=with_script(_reading("cmd=$1")), good=_HEALTHY)
def input_from_arguments(snapshot: Snapshot) -> Iterator[Problem]:
    """A script expects its input as an argument.

    The command gives it none, and Claude Code adds none: the event arrives on stdin.
    """
    for use in uses(snapshot):
        first = next((one for one in use.facts.variables if one.name == "1" and "1" not in use.facts.assigned), None)
        reads_stdin = use.facts.stdin_reads or use.facts.delegates or "stdin" in use.code.text
        is_optional = first and first.has_default and ":-}" not in use.code.text[slice(*use.code.offsets(first.span))]
        if first and not (use.has_arguments or reads_stdin or is_optional):
            where, cost = use.code.locate(first.span), "The hook works on an empty value, or crashes."
            message, remedy = "this hook is started without arguments", "read the event as JSON from stdin"
            yield Problem(where, message, cost, remedy, open_effect(use.hook), hook=use.hook)


@code_rule("warning", bad=with_script(_reading(f"tool=$(jq -r .tool_name)\n{_READ}")), good=_HEALTHY)
def input_read_twice(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook reads stdin after the event is gone from it.

    The event can be read from stdin once. A second reader gets nothing, and neither does Python when its own code comes
    from a here-document.
    """
    cost, remedy = "This reader gets nothing.", "keep the event in a variable, and pass that on"
    for use, construct in constructs(snapshot, "second-read"):
        message = "stdin is the here-document, not the event" if construct.detail else "stdin has already been read"
        yield _problem(use, construct, message, cost, remedy)
    earlier: Launch | None = None
    for launch, script in scripts(snapshot):
        if launch.context.stdin is None and script.facts.stdin_reads:
            if (
                earlier
                and earlier.hook is launch.hook
                and not earlier.context.may_fail
                and not earlier.context.branches
            ):
                message, hook = "the script before this one has already read stdin", launch.hook
                yield Problem(launch.where, message, cost, "make each script a hook", open_effect(hook), hook=hook)
            earlier = launch


def _through(printer: str) -> str:
    return _reading(f'#!/bin/sh\nevent=$(cat)\ncmd=$({printer} "$event" | jq -r .tool_input.command)', "")


@code_rule("warning", bad=with_script(_through("echo")), good=with_script(_through("printf %s")))
def mangled_input(snapshot: Snapshot) -> Iterator[Problem]:
    """The shell changes the event before it is parsed.

    The `echo` of `sh`, `echo -e`, a `printf` format and `read` without `-r` all interpret backslashes, and so break the
    event's JSON when it holds a line break or a quote. A pattern in place of a JSON parser cuts the command short.
    """
    for use, construct in constructs(snapshot, "mangled-event"):
        if use.facts.reads or (
            construct.detail != "read" and any(call.words[0] != "echo" for call in use.facts.calls[2:])
        ):
            remedy = "use read -r" if construct.detail == "read" else "pass it on with printf '%s\\n'"
            cost = "An event with a line break or a quote in it no longer parses."
            yield _problem(use, construct, f"{construct.detail} interprets the backslashes in the event", cost, remedy)
    for use, construct in constructs(snapshot, "cut-at-quote"):
        if guards.refusals(use.facts):
            message, cost = "this pattern stops at the first quote in the command", "The guard misses all that follows."
            yield _problem(use, construct, message, cost, "take the field out with jq -r")


def _on_file(line: str) -> dict[str, object]:
    return with_script(f"file=$(jq -r .tool_input.file_path)\n{line}", "PostToolUse", "Write")


@code_rule("warning", bad=_on_file("chmod a+r $file"), good=_on_file('chmod a+r "$file"'))
def unquoted_input(snapshot: Snapshot) -> Iterator[Problem]:
    """Text from the event is split into words.

    The shell, or `xargs`, splits a path at its spaces, so the program works on other files or none.
    """
    for use, construct in constructs(snapshot, "unquoted-field"):
        remedy = (
            f"write {construct.replacement}" if construct.replacement else 'put it in a variable, and pass "$variable"'
        )
        cost = "With a space or a wildcard in it, the program gets other arguments than were meant."
        yield _problem(
            use,
            construct,
            f"{construct.detail} is split into words",
            cost,
            remedy,
            safe=construct.detail.endswith("path"),
        )


@code_rule("warning", bad=_on_file('eval "chmod a+r $file"'), good=_on_file('chmod a+r "$file"'))
def executed_input(snapshot: Snapshot) -> Iterator[Problem]:
    """Text from the event is run as code.

    It reaches `eval`, `sh -c`, `python -c`, `os.system`, `execSync` or the like. Hooks run outside the sandbox and the
    permission rules.
    """
    for use, construct in constructs(snapshot, "executed-field"):
        cost = "A quote in it breaks the hook, and a crafted value runs any command without a prompt."
        problem = _problem(
            use, construct, f"{construct.detail} is run as code", cost, "pass it as an argument, or on stdin"
        )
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
    for use, construct in constructs(snapshot, "terminal"):
        remedy = 'answer with "systemMessage", "terminalSequence" or the decision "ask"'
        yield _problem(
            use, construct, f"{construct.detail} needs a terminal, and a hook has none", "This step fails.", remedy
        )


@code_rule("warning", bad=with_script(_reading("cmd=$(jq -r .tool_input.command < /dev/stdin)")), good=_HEALTHY)
def stream_opened_by_name(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook opens `/dev/stdin`, `/dev/stdout` or `/dev/stderr`.

    Claude Code connects a hook through sockets, which Linux cannot open as `/dev/stdin`, `/dev/stdout` or
    `/dev/stderr`. The same script works in a terminal, and on macOS.
    """
    remedies = {
        "/dev/stdin": "read stdin itself, or descriptor 0",
        "/dev/stdout": "just print",
        "/dev/stderr": "use >&2",
    }
    for use, construct in constructs(snapshot, "device"):
        if snapshot.places.machine.platform == "linux" or use.hook.source.layer not in ("user", "local"):
            cost = 'On Linux this fails with "No such device or address".'
            yield _problem(use, construct, f"a hook cannot open {construct.detail}", cost, remedies[construct.detail])
