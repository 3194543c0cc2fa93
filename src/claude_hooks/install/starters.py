"""A short script for one event, with its real input fields and a correct answer, that does nothing until filled in."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from claude_hooks.dispatch import payloads
from claude_hooks.errors import Refusal, UsageError
from claude_hooks.install.editor import Editor
from claude_hooks.install.own_hooks import add_handler, script_handler, write_script
from claude_hooks.install.placing import is_taken, named_scripts
from claude_hooks.settings.source import Hook
from claude_hooks.spec.answers import STOP_EVENTS, effects
from claude_hooks.spec.events import Event

_SUFFIXES = {"python": ".py", "sh": ".sh"}
_READY_MADE = Path(__file__).with_name("worktree_starters")
_REASON = "<reason>"
_DULL_FIELDS = {"session_id", "prompt_id", "hook_event_name", "effort", "context_window", "tool_use_id", "model"}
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
        return _Reply(
            "the call is denied, and Claude is told why",
            {"permissionDecision": "deny", "permissionDecisionReason": _REASON},
        )
    if event.name == "PermissionRequest":
        return _Reply("the call is denied without asking you", {"decision": {"behavior": "deny", "message": _REASON}})
    if event.name == "MessageDisplay":
        return _Reply("it is shown in place of the text", {"displayContent": _REASON})
    if event.blocks:
        return _Reply(event.blocks)
    return _Reply("Claude is told it", {"additionalContext": _REASON}) if effects(event.name).takes_context else None


def check_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w.-]{0,100}", name):
        raise UsageError("a script's name is made of letters, digits, - and _")


def add_starter(
    editor: Editor, name: str, event: Event, lang: str | None, matcher: str | None, fields: dict[str, Any]
) -> Hook:
    check_name(name)
    lang = lang or ("sh" if name.endswith(".sh") else "python")
    stem = name.removesuffix(_SUFFIXES[lang])
    if lang == "python" and stem in sys.stdlib_module_names:
        # Every Python hook in the folder would import it in place of Python's own module.
        stem += "-hook"
    path = editor.scripts_folder / (stem + _SUFFIXES[lang])
    if is_taken(editor, path) or path in named_scripts(editor, path.name):
        raise Refusal(f"{path} is taken. Choose another name, or register that file with `add --script`")
    write_script(editor, path, starter_text(event, lang).encode(), 0o777)
    editor.plan.notes.append(f"Fill in {editor.places.show(path)}")
    return add_handler(editor, event.name, matcher or None, script_handler(editor, path, [], False) | fields)


def starter_text(event: Event, lang: str) -> str:
    if event.replaces_builtin:
        # Doing nothing would break these, so their starters do what the client would have done.
        return (_READY_MADE / f"{event.name}{_SUFFIXES[lang]}.txt").read_text(encoding="utf-8")
    return "\n".join((_python if lang == "python" else _sh)(event, _reply(event))) + "\n"


def _examples(event: Event) -> dict[str, str]:
    sample = payloads.build(event, Path("/project")) | {"transcript_path": "/path/to/session.jsonl"}
    texts = {name: json.dumps(value) for name, value in sample.items() if name not in _DULL_FIELDS}
    return {name: text if len(text) < 70 else text[:66] + " ..." for name, text in texts.items()}


def _answer(event: Event, fields: dict[str, Any]) -> str:
    return json.dumps({"hookEventName": event.name, **fields})


def _python(event: Event, reply: _Reply | None) -> Iterator[str]:
    yield f'#!/usr/bin/env python3\n"""{event.name}: {event.when}.\n\nTry it: claude-hooks test {event.name}\n"""\n'
    yield "import json\nimport sys\n\ndata = json.load(sys.stdin)"
    yield from (f'{name} = data.get("{name}")  # {text}' for name, text in _examples(event).items())
    if event.name in STOP_EVENTS:
        yield "\nif stop_hook_active:  # Claude was sent back once already; doing so again could loop.\n    sys.exit(0)"
    if not reply:
        yield "\n# Your work goes here. This event only reports what happened."
        return
    yield f'\n# Your check goes here. If it sets a reason, {reply.effect}.\nreason = ""\n\nif reason:'
    if reply.fields:
        yield "    answer = " + _answer(event, reply.fields).replace(f'"{_REASON}"', "reason")
        yield '    print(json.dumps({"hookSpecificOutput": answer}))'
    else:
        yield "    print(reason, file=sys.stderr)\n    sys.exit(2)"


def _sh(event: Event, reply: _Reply | None) -> Iterator[str]:
    yield f"#!/bin/sh\n# {event.name}: {event.when}.\n# Try it: claude-hooks test {event.name}"
    yield f"input=$(cat)\n\n{_SH_FIELD}\n"
    yield from (f"# {name}=$(field {name})  # {text}" for name, text in _examples(event).items())
    if event.name in STOP_EVENTS:
        yield "\n# Claude was sent back once already; doing so again could loop."
        yield '[ "$(field stop_hook_active)" = true ] && exit 0'
    if not reply:
        yield "\n# Your work goes here. This event only reports what happened."
        return
    yield f'\n# Your check goes here. If it sets a reason, {reply.effect}.\nreason=""\n\nif [ -n "$reason" ]; then'
    if reply.fields:
        yield """  text=$(python3 -c 'import json, sys; print(json.dumps(sys.argv[1]))' "$reason")"""
        answer = _answer(event, reply.fields).replace(f'"{_REASON}"', "%s")
        yield f"""  printf '{{"hookSpecificOutput": {answer}}}\\n' "$text"\nfi"""
    else:
        yield """  printf '%s\\n' "$reason" >&2\n  exit 2\nfi"""
