"""One line of JSON for each event. It says nothing, since on some events any output has an effect."""

from __future__ import annotations

import json
import os
import re
import time

from claude_hooks_runtime.credentials import mask
from claude_hooks_runtime.hook import Call
from claude_hooks_runtime.storage import lock, open_private, records_folder
from claude_hooks_runtime.timestamps import timestamp

# What files and commands hold can be secret in ways that no pattern knows, so only its size is logged.
_CONTENT = {"tool_response", "content", "old_string", "new_string", "new_source"}
# Claude's own words quote both.
_CONTENT |= {"last_assistant_message", "compact_summary", "delta"}
_LONGEST_TEXT = 4000
_MOST_ITEMS = 100
_DEEPEST = 10


def respond(call: Call) -> None:
    if call.is_trial:
        return
    fields = {key: _cleaned(value, key) for key, value in _without_output(call).items()}
    line = json.dumps({"time": timestamp(time.time())} | fields) + "\n"
    folder = records_folder(call, "audit-log")
    with open(os.path.join(folder, ".lock"), "ab", opener=open_private) as turn:
        lock(turn.fileno())
        log, limit = os.path.join(folder, "audit.jsonl"), call.number("kilobytes") * 1000
        if limit > 0 and os.path.isfile(log) and os.path.getsize(log) + len(line) > limit:
            _rotate(folder, call.number("keep"))
        with open(log, "a+b", opener=open_private) as file:
            if file.tell():  # A full disk may have cut the last line short.
                file.seek(-1, os.SEEK_END)
                line = line if file.read(1) == b"\n" else "\n" + line
            file.write(line.encode())


def _without_output(call: Call) -> dict[str, object]:
    """The input, without the output that comes under another name than `tool_response`."""
    data = dict(call.data)
    if call.event == "PostToolUseFailure" and "error" in data:
        exit_code = re.match(r"Exit code \d+\b", str(data["error"]))
        size = _size(data["error"])
        data["error"] = f"{exit_code[0]} {size}" if exit_code else size
    # The result of a background task reaches Claude as a prompt.
    if str(data.get("prompt")).startswith("<task-notification>"):
        data["prompt"] = f"<task-notification> {_size(data['prompt'])}"
    return data


def _size(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value)
    return f"[{len(text)} characters]"


def _cleaned(value: object, name: str, depth: int = 0) -> object:
    if name in _CONTENT or depth > _DEEPEST:
        return _size(value)
    if isinstance(value, dict):
        return {mask(key): _cleaned(item, key, depth + 1) for key, item in list(value.items())[:_MOST_ITEMS]}
    if isinstance(value, list):
        more = [f"[{len(value) - _MOST_ITEMS} more]"] if value[_MOST_ITEMS:] else []
        items = value[:_MOST_ITEMS]
        # In a list of arguments, an option such as --password names the item after it.
        names = [name, *(item if str(item).startswith("--") else name for item in items)]
        return [_cleaned(item, label, depth + 1) for item, label in zip(items, names)] + more
    if not isinstance(value, str):
        return value if mask(str(value), name) == str(value) else mask(str(value), name)
    if len(value) <= _LONGEST_TEXT:
        return mask(value, name)
    # Cut between words: half a token would not be recognised.
    start = value[: max(value.rfind(space, 0, _LONGEST_TEXT) for space in " \n,") + 1]
    return f"{mask(start, name)}[{len(value) - len(start)} more characters]"


def _rotate(folder: str, keep: int) -> None:
    names = ["audit.jsonl", *(f"audit.{number}.jsonl" for number in range(1, keep + 1))]
    paths = [os.path.join(folder, name) for name in names]
    if os.path.lexists(paths[-1]):
        os.unlink(paths[-1])
    for newer, older in reversed(list(zip(paths, paths[1:]))):
        if os.path.lexists(newer):
            os.replace(newer, older)
