"""One line of JSON for each event. It prints nothing: on some events any output has an effect."""

from __future__ import annotations

import json
import os
import re
import time

from claude_hooks_runtime.credentials import mask
from claude_hooks_runtime.hook import Call
from claude_hooks_runtime.storage import lock, open_private, records_folder
from claude_hooks_runtime.timestamps import timestamp

# What files and commands hold can be secret in ways that no pattern knows, so only its size is
# logged.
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
    with open(os.path.join(folder, ".lock"), "ab", opener=open_private) as lock_file:
        lock(lock_file.fileno())
        log = os.path.join(folder, "audit.jsonl")
        limit = call.number("kilobytes") * 1000
        if limit > 0 and os.path.isfile(log) and os.path.getsize(log) + len(line) > limit:
            _rotate(folder, call.number("keep"))
        _append(log, line)


def _append(log: str, line: str) -> None:
    with open(log, "a+b", opener=open_private) as file:
        if file.tell():
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":  # A full disk has cut the last line short.
                line = "\n" + line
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
    """The value of the field `name`, shortened and with its credentials masked."""
    if name in _CONTENT or depth > _DEEPEST:
        return _size(value)
    if isinstance(value, dict):
        items = list(value.items())[:_MOST_ITEMS]
        return {mask(key): _cleaned(item, key, depth + 1) for key, item in items}
    if isinstance(value, list):
        return _cleaned_list(value, name, depth)
    if isinstance(value, str):
        return _cleaned_text(value, name)
    # A number keeps its type, unless it is a credential.
    masked = mask(str(value), name)
    return value if masked == str(value) else masked


def _cleaned_list(items: list[object], name: str, depth: int) -> list[object]:
    cleaned = []
    label = name
    for item in items[:_MOST_ITEMS]:
        cleaned.append(_cleaned(item, label, depth + 1))
        # In a list of arguments, an option such as --password names the item after it.
        label = name
        if isinstance(item, str) and item.startswith("--"):
            label = item
    if len(items) > _MOST_ITEMS:
        cleaned.append(f"[{len(items) - _MOST_ITEMS} more]")
    return cleaned


def _cleaned_text(text: str, name: str) -> str:
    if len(text) <= _LONGEST_TEXT:
        return mask(text, name)
    # Cut between words: half a token would not be recognised.
    last_separator = max(text.rfind(separator, 0, _LONGEST_TEXT) for separator in " \n,")
    start = text[: last_separator + 1]
    return f"{mask(start, name)}[{len(text) - len(start)} more characters]"


def _rotate(folder: str, keep: int) -> None:
    names = ["audit.jsonl", *(f"audit.{number}.jsonl" for number in range(1, keep + 1))]
    paths = [os.path.join(folder, name) for name in names]
    if os.path.lexists(paths[-1]):
        os.unlink(paths[-1])
    for newer, older in reversed(list(zip(paths, paths[1:]))):
        if os.path.lexists(newer):
            os.replace(newer, older)
