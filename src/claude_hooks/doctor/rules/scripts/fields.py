"""Scripts: reading the event

Fields and values that the event does not have.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from claude_hooks.dispatch.matching import matchers
from claude_hooks.doctor.analysis.code import Code
from claude_hooks.doctor.analysis.hook_code import constructs, uses
from claude_hooks.doctor.analysis.reading.facts import Comparison, FieldPath, Read
from claude_hooks.doctor.problem import Problem
from claude_hooks.doctor.registry import code_rule
from claude_hooks.doctor.rules.costs import excerpt, open_effect
from claude_hooks.doctor.rules.examples import with_script
from claude_hooks.doctor.rules.scripts.common import SHELLS, Cause, command_guard, construct_problem
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.source import Hook
from claude_hooks.spec import inputs, tools
from claude_hooks.spec.events import EVENTS
from claude_hooks.wording import closest, words

_USUAL_WRONG_NAMES = {
    **dict.fromkeys(words("tool name"), "tool_name"),
    **dict.fromkeys(words("input parameters params args arguments tool_args"), "tool_input"),
    **dict.fromkeys(words("tool_output tool_result output result response"), "tool_response"),
    **dict.fromkeys(words("user_prompt user_message user_input message text"), "prompt"),
    **dict.fromkeys(words("event hook_type event_name hook_event"), "hook_event_name"),
    **dict.fromkeys(words("path file filename"), "file_path"),
    "cmd": "command",
}
"""Names that authors guess, each with the real field."""
_CONTAINERS = (("tool_input",), ("tool_response",))
_MOST_FIELDS_SHOWN = 12


class _EventShape(NamedTuple):
    """What the events that reach a command or script can hold."""

    top_fields: frozenset[str]
    tool_names: set[str]
    """Empty if the matchers do not list them."""
    checks_tool_name: bool
    """If so, the code may serve more tools than it is registered for."""


def _hooks_by_code(snapshot: Snapshot) -> dict[Code, list[Hook]]:
    """The commands and scripts that read fields of the event, with the hooks that run them."""
    hooks: dict[Code, list[Hook]] = {}
    for use in uses(snapshot):
        if use.facts.reads and use.hook.event in EVENTS:
            hooks.setdefault(use.code, []).append(use.hook)
    return hooks


def _matched_tools(hooks: list[Hook]) -> set[str]:
    """The tools that these hooks run for. Empty unless every matcher is a list of names."""
    names: set[str] = set()
    for hook in hooks:
        event = EVENTS[hook.event]
        if not event.is_tool_event:
            continue
        if not isinstance(hook.matcher, str) or matchers.classify(event, hook.matcher) != "list":
            return set()
        names.update(tools.canonical(name) for name in matchers.names(hook.matcher))
    return names


def _input_fields(tool_names: Iterable[str] = ()) -> set[str]:
    """The fields of `tool_input` for these tools or, if none is given, for all known tools."""
    fields: set[str] = set()
    for name in tool_names or tools.INPUT_FIELDS:
        fields.update(tools.INPUT_FIELDS.get(name, ()))
    return fields


@code_rule("warning", bad=command_guard("cmd=$(jq -r .command)"), good=command_guard())
def unknown_input_field(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook reads a field that its event or tool does not have.

    It gets an empty value, so a guard lets everything through. A field that is only a fallback for
    a real one is left alone.
    """
    for code, hooks in snapshot.derived(_hooks_by_code).items():
        hook = hooks[0]
        shape = _event_shape(code, hooks)
        for read, absent in _unknown_reads(code.facts.reads, shape):
            owner = hook.event
            if len(absent) > 1:
                owner = f"the {hook.matcher or 'tool'} call"
            yield Problem(
                where=code.locate(read.span),
                message=f"{owner} has no field {'.'.join(absent)}",
                cost="The hook works on an empty value.",
                remedy=_remedy_for_absent(absent, shape),
                effect=open_effect(hook),
                hook=hook,
            )


def _event_shape(code: Code, hooks: list[Hook]) -> _EventShape:
    events = [hook.event for hook in hooks]
    if "hook_event_name" in code.text:
        # Code that tells events apart may have a branch for any of them.
        events = list(EVENTS)
    return _EventShape(
        top_fields=inputs.COMMON_FIELDS.union(*(EVENTS[event].input_fields for event in events)),
        tool_names=_matched_tools(hooks),
        checks_tool_name="tool_name" in code.text,
    )


def _unknown_reads(reads: list[Read], shape: _EventShape) -> Iterator[tuple[Read, FieldPath]]:
    """The first read of each absent field that is no fallback, with the path of that field."""
    unknown = []
    handled_paths: set[FieldPath] = set()
    working_choices = set()  # as in `.file_path // .path`, where one of the two exists
    for read in reads:
        if absent := _absent_part(read.path, shape):
            unknown.append((read, absent))
            continue
        handled_paths.update([read.path, read.path[:1]])
        if read.choice is not None and read.path not in _CONTAINERS:
            working_choices.add(read.choice)

    for read, absent in unknown:
        if read.choice in working_choices or absent in handled_paths:
            continue
        # Code that also reads the right field tries both spellings on purpose.
        if _intended_field(absent, shape) not in handled_paths:
            handled_paths.add(absent)
            yield read, absent


def _absent_part(path: FieldPath, shape: _EventShape) -> FieldPath | None:
    """The path up to its first key that the event does not have."""
    if path[0] not in shape.top_fields:
        return path[:1]
    if len(path) == 1:
        return None
    container, key = path[:2]
    if container == "tool_input" and _tool_input_lacks(key, shape):
        return container, key
    is_bash_response = container == "tool_response" and shape.tool_names == {"Bash"}
    if is_bash_response and key in inputs.ABSENT_FROM_BASH_RESPONSE:
        return container, key
    return None


def _tool_input_lacks(key: str, shape: _EventShape) -> bool:
    names = shape.tool_names
    unknown_tools = names - tools.INPUT_FIELDS.keys() - {"MultiEdit"}
    if not names or unknown_tools:
        return False
    # Scripts still provide for MultiEdit, a former tool whose input had `edits`.
    if key == "edits" and (shape.checks_tool_name or "MultiEdit" in names):
        return False
    # Some tools have `path`, but it is also the usual wrong name for `file_path`.
    if shape.checks_tool_name and key != "path":
        return key not in _input_fields()
    return key not in _input_fields(names)


def _intended_field(absent: FieldPath, shape: _EventShape) -> FieldPath | None:
    """The real field that the author most likely had in mind."""
    name = absent[-1]
    is_top_level = len(absent) == 1
    if not is_top_level and absent[0] == "tool_response":
        return ("tool_response", "stdout") if name == "output" else None

    candidates: set[str] = set()
    if "tool_input" in shape.top_fields:
        candidates |= _input_fields(shape.tool_names)
    if is_top_level:
        candidates |= shape.top_fields
    intended = _most_likely_name(name, candidates)
    if intended is None:
        return None
    if is_top_level and intended in shape.top_fields:
        return (intended,)
    return "tool_input", intended


def _most_likely_name(name: str, candidates: set[str]) -> str | None:
    if name in candidates:
        return name  # the right name at the wrong depth
    if _USUAL_WRONG_NAMES.get(name) in candidates:
        return _USUAL_WRONG_NAMES[name]
    return closest(name, candidates, cutoff=0.8)


def _remedy_for_absent(absent: FieldPath, shape: _EventShape) -> str:
    if intended := _intended_field(absent, shape):
        return f"read {'.'.join(intended)}"
    if len(absent) == 1:
        fields = shape.top_fields - inputs.COMMON_FIELDS
    elif absent[0] == "tool_response":
        return "use PostToolUseFailure for commands that fail; this response has stdout and stderr"
    else:
        fields = frozenset(_input_fields(shape.tool_names))
    shown = sorted(fields or shape.top_fields)[:_MOST_FIELDS_SHOWN]
    return f"use one of its fields: {', '.join(shown)}"


@code_rule(
    "warning",
    bad=with_script('[ "$(jq -r .tool_name)" = bash ] || exit 0'),
    good=with_script('[ "$(jq -r .tool_name)" = Bash ] || exit 0'),
)
def impossible_comparison(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook compares a field with a value that it never has.

    The value may be a tool's name in the wrong case, a tool that the matcher leaves out, or a
    relative path, though `file_path` is always absolute. And without `-r`, `jq` prints a string in
    quotes, so that it never equals a bare word.
    """
    cost = "The two never match."
    for use, construct in constructs(snapshot, "quoted-field"):
        message = f"jq prints {construct.detail} in quotes"
        yield construct_problem(use, construct, message=message, cost=cost, remedy="use jq -r")
    for use, construct in constructs(snapshot, "event-as-text"):
        remedy = "take the field out with jq -r"
        yield construct_problem(use, construct, message=construct.detail, cost=cost, remedy=remedy)
    for code, hooks in snapshot.derived(_hooks_by_code).items():
        for comparison in code.facts.comparisons:
            if cause := _why_never_equal(comparison, code, hooks):
                yield Problem(
                    where=code.locate(comparison.span),
                    message=cause.message,
                    cost=cost,
                    remedy=cause.remedy,
                    effect=open_effect(hooks[0]),
                    hook=hooks[0],
                )
                break


def _why_never_equal(comparison: Comparison, code: Code, hooks: list[Hook]) -> Cause | None:
    if comparison.path == ("tool_input", "file_path"):
        return _relative_file_path(comparison.text, code)
    if comparison.path == ("stop_hook_active",):
        return _text_for_boolean(comparison.text, code)
    if comparison.path == ("hook_event_name",):
        return _misspelt_name(comparison, code, EVENTS)
    if comparison.path == ("tool_name",):
        misspelt = _misspelt_name(comparison, code, tools.TOOLS)
        return misspelt or _unmatched_tool(comparison, code, hooks)
    return None


def _relative_file_path(text: str, code: Code) -> Cause | None:
    starts_with_name = text.removeprefix(".")[:1].isalnum()
    has_drive_letter = text[1:2] == ":"
    # `jq` prints null for a field that is absent.
    if not starts_with_name or has_drive_letter or text == "null":
        return None
    # Code that names the path twice may also test its absolute form.
    if code.text.count(text.strip("/")) != 1:
        return None
    message = f"file_path is absolute, so it never starts with {excerpt(text)}"
    return Cause(message, "compare the end of the path")


def _text_for_boolean(text: str, code: Code) -> Cause | None:
    # A shell has only text, so there the boolean arrives as a word.
    if text == "null" or (code.language in SHELLS and text in ("true", "false", "")):
        return None
    return Cause(f"stop_hook_active is a boolean, not {excerpt(text)}", "compare it with true")


def _compared_values(code: Code, path: FieldPath) -> set[str]:
    return {comparison.text for comparison in code.facts.comparisons if comparison.path == path}


def _misspelt_name(comparison: Comparison, code: Code, names: Iterable[str]) -> Cause | None:
    """A name in the wrong case, or an old name, unless the code also tries the right one."""
    lower_case = tools.canonical(comparison.text).lower()
    right_name = next((name for name in names if name.lower() == lower_case), None)
    if right_name is None or right_name in _compared_values(code, comparison.path):
        return None
    message = f'{comparison.path[0]} is "{right_name}", never "{comparison.text}"'
    return Cause(message, f"compare it with {right_name}")


def _unmatched_tool(comparison: Comparison, code: Code, hooks: list[Hook]) -> Cause | None:
    """The code tests only for built-in tools that its matchers leave out."""
    matched = _matched_tools(hooks)
    compared = _compared_values(code, comparison.path)
    if not matched or matched & compared or not (matched | compared).issubset(tools.TOOLS):
        return None
    message = f"the matcher lets only {', '.join(sorted(matched))} through, never {comparison.text}"
    return Cause(message, f"add {comparison.text} to the matcher")
