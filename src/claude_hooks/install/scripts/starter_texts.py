"""The text of a starter: an event's real input fields and a correct answer.

A starter does nothing until it is filled in.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from claude_hooks.dispatch.matching import matchers
from claude_hooks.dispatch.running import payloads
from claude_hooks.spec import tools
from claude_hooks.spec.event import Event
from claude_hooks.spec.events import STOP_EVENTS, effects

_READY_MADE = Path(__file__).with_name("worktree_starters")
_READY_MADE_SUFFIXES = {"python": ".py.txt", "sh": ".sh.txt", "js": ".js.txt"}
_REASON = "<reason>"
_LONGEST_EXAMPLE = 70
_LOOP_WARNING = "Claude was sent back once already; doing so again could loop."
_OMITTED_FIELDS = {
    "session_id",
    "prompt_id",
    "hook_event_name",
    "effort",
    "context_window",
    "tool_use_id",
    "model",
}
_SH_FIELD = """\
# One field of the input, such as tool_input.command; empty if there is none.
field() {
  printf '%s' "$input" | python3 -c '
import json, sys
value = json.load(sys.stdin)
for key in sys.argv[1].split("."):
    value = value.get(key, "") if isinstance(value, dict) else ""
print(value if isinstance(value, str) else json.dumps(value))' "$1"
}"""


class _Reply(NamedTuple):
    effect: str
    fields: dict[str, Any] | None = None
    """Of `hookSpecificOutput`. Without them the reason goes to stderr, with exit code 2."""


def _reply(event: Event) -> _Reply | None:
    if event.name == "PreToolUse":
        denial = {"permissionDecision": "deny", "permissionDecisionReason": _REASON}
        return _Reply("the call is denied, and Claude is told why", denial)
    if event.name == "PermissionRequest":
        decision = {"behavior": "deny", "message": _REASON}
        return _Reply("the call is denied without asking you", {"decision": decision})
    if event.name == "MessageDisplay":
        return _Reply("it is shown in place of the text", {"displayContent": _REASON})
    if event.blocks:
        return _Reply(event.blocks)
    if effects(event.name).takes_context:
        return _Reply("Claude is told it", {"additionalContext": _REASON})
    return None


def starter_text(event: Event, lang: str, matcher: str | None) -> str:
    if event.replaces_builtin:
        # Doing nothing would break these, so their starters do what the client would have done.
        path = _READY_MADE / f"{event.name}{_READY_MADE_SUFFIXES[lang]}"
        return path.read_text(encoding="utf-8")
    write = {"python": _python, "sh": _sh, "js": _javascript}[lang]
    return "\n".join(write(event, matcher, _reply(event))) + "\n"


def _named_tools(event: Event, matcher: str | None) -> list[str]:
    if not event.is_tool_event or matchers.classify(event, matcher) == "everything":
        return []
    candidates = event.values or tools.TOOLS
    matched = [tool for tool in candidates if matchers.matches(event, matcher, tool)]
    return sorted(matched, key=lambda tool: tool not in tools.INPUT_FIELDS)


def _tool_fields(event: Event, matcher: str | None, comment: str) -> Iterator[str]:
    """Comment lines with the fields of `tool_input`, for each tool that the matcher names."""
    described = [tool for tool in _named_tools(event, matcher) if tool in tools.INPUT_FIELDS]
    if described:
        yield f"\n{comment} The fields of tool_input:"
    for tool in described:
        required = tools.REQUIRED_FIELDS.get(tool, tools.INPUT_FIELDS[tool])
        optional = [name for name in tools.INPUT_FIELDS[tool] if name not in required]
        yield f"{comment}   {tool}: {', '.join(required)}"
        if optional:
            yield f"{comment}     optional: {', '.join(optional)}"


def _example_tool(event: Event, matcher: str | None) -> str | None:
    if named := _named_tools(event, matcher):
        return named[0]
    if event.is_tool_event and matcher and "mcp__" in matcher:
        return "mcp__server__tool"
    return None


def _examples(event: Event, matcher: str | None) -> dict[str, str]:
    """A value for each input field, as JSON."""
    sample = payloads.build(event, Path("/project"), _example_tool(event, matcher))
    sample["transcript_path"] = "/path/to/session.jsonl"
    names = [name for name in sample if name not in _OMITTED_FIELDS]
    return {name: _shortened(json.dumps(sample[name])) for name in names}


def _shortened(text: str) -> str:
    if len(text) < _LONGEST_EXAMPLE:
        return text
    ellipsis = " ..."
    return text[: _LONGEST_EXAMPLE - len(ellipsis)] + ellipsis


def _variable(field: str) -> str:
    """For a field of the event. `reason` is taken by the hook's own answer."""
    return "given_reason" if field == "reason" else field


def _answer(event: Event, fields: dict[str, Any], reason: str) -> str:
    """The answer as JSON, with the code `reason` in place of the reason."""
    return json.dumps({"hookEventName": event.name, **fields}).replace(f'"{_REASON}"', reason)


def _python(event: Event, matcher: str | None, reply: _Reply | None) -> Iterator[str]:
    yield "#!/usr/bin/env python3"
    yield f'"""{event.name}: {event.when}.\n\nTry it: claude-hooks test {event.name}\n"""\n'
    yield "import json\nimport sys\n\ndata = json.load(sys.stdin)"
    for name, text in _examples(event, matcher).items():
        yield f'{_variable(name)} = data.get("{name}")  # {text}'
    yield from _tool_fields(event, matcher, "#")
    if event.name in STOP_EVENTS:
        yield f"\nif stop_hook_active:  # {_LOOP_WARNING}"
        yield "    sys.exit(0)"
    if not reply:
        yield "\n# Your work goes here. This event only reports what happened."
        return
    yield f"\n# Your check goes here. If it sets a reason, {reply.effect}."
    yield 'reason = ""\n\nif reason:'
    if reply.fields:
        yield "    answer = " + _answer(event, reply.fields, reason="reason")
        yield '    print(json.dumps({"hookSpecificOutput": answer}))'
    else:
        yield "    print(reason, file=sys.stderr)\n    sys.exit(2)"


def _sh(event: Event, matcher: str | None, reply: _Reply | None) -> Iterator[str]:
    yield f"#!/bin/sh\n# {event.name}: {event.when}.\n# Try it: claude-hooks test {event.name}"
    yield f"input=$(cat)\n\n{_SH_FIELD}\n"
    for name, text in _examples(event, matcher).items():
        yield f"# {_variable(name)}=$(field {name})  # {text}"
    yield from _tool_fields(event, matcher, "#")
    if event.name in STOP_EVENTS:
        yield f"\n# {_LOOP_WARNING}"
        yield '[ "$(field stop_hook_active)" = true ] && exit 0'
    if not reply:
        yield "\n# Your work goes here. This event only reports what happened."
        return
    yield f"\n# Your check goes here. If it sets a reason, {reply.effect}."
    yield 'reason=""\n\nif [ -n "$reason" ]; then'
    if reply.fields:
        to_json = "import json, sys; print(json.dumps(sys.argv[1]))"
        yield f"""  text=$(python3 -c '{to_json}' "$reason")"""
        answer = _answer(event, reply.fields, reason="%s")
        yield f"""  printf '{{"hookSpecificOutput": {answer}}}\\n' "$text"\nfi"""
    else:
        yield """  printf '%s\\n' "$reason" >&2\n  exit 2\nfi"""


def _javascript(event: Event, matcher: str | None, reply: _Reply | None) -> Iterator[str]:
    """Without `import`, `require` or a top-level `await`, it runs as ES module and as CommonJS."""
    yield "#!/usr/bin/env node"
    yield f"// {event.name}: {event.when}.\n// Try it: claude-hooks test {event.name}"
    yield '// Load a module with `await import("node:fs")`, which works whatever package.json says.'
    yield ""
    yield "async function main() {"
    yield '  let input = "";'
    yield '  for await (const chunk of process.stdin.setEncoding("utf8")) input += chunk;'
    yield "  const data = JSON.parse(input);"
    for name, text in _examples(event, matcher).items():
        yield f"  const {_variable(name)} = data.{name}; // {text}"
    yield from _tool_fields(event, matcher, "  //")
    if event.name in STOP_EVENTS:
        yield f"\n  // {_LOOP_WARNING}"
        yield "  if (stop_hook_active) return;"
    if reply:
        yield from _javascript_reply(event, reply)
    else:
        yield "\n  // Your work goes here. This event only reports what happened."
    yield "}\n\nmain();"


def _javascript_reply(event: Event, reply: _Reply) -> Iterator[str]:
    yield f"\n  // Your check goes here. If it sets a reason, {reply.effect}."
    yield '  let reason = "";\n'
    yield "  if (reason) {"
    if reply.fields:
        answer = _answer(event, reply.fields, reason="reason")
        yield f"    const answer = {answer};"
        yield "    console.log(JSON.stringify({ hookSpecificOutput: answer }));"
    else:
        yield "    console.error(reason);"
        yield "    process.exitCode = 2;"
    yield "  }"
