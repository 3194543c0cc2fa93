"""Hand the message to a detached copy of this script and return at once.

An `async` hook would not do: the client kills it when `claude -p` ends, before the message is out.
"""

from __future__ import annotations

import os
import subprocess
import sys

from claude_hooks_runtime import quickjson
from claude_hooks_runtime.credentials import mask
from claude_hooks_runtime.hook import Answer, Call, Notice
from claude_hooks_runtime.memory import Memory, tell_user_once
from notify_channels import CHANNELS, has_desktop, sound_command, terminal_sequence, webhook_url

_DELIVER = "CLAUDE_HOOKS_NOTIFY_DELIVER"


def respond(call: Call) -> Answer | None:
    title = _one_line(f"Claude Code: {os.path.basename(os.path.normpath(call.project))}")
    last_failure = Memory(call)
    if os.environ.get(_DELIVER):
        last_failure.keep("\n".join(_deliver(call, title, call.data["message"])))
        return None
    if call.is_trial:
        return None
    text = _one_line(mask(str(call.data.get("message") or "Claude has finished")[:4000]))
    via, notices = call.values("via"), last_failure.recall().splitlines()
    if "slack" in via:
        try:
            webhook_url(call)
        except Notice as notice:
            notices.append(str(notice))
    if set(via) & set(CHANNELS):
        _detach(text)
    sequence = terminal_sequence(title, text) if "terminal" in via or ("desktop" in via and not has_desktop()) else ""
    sequence += "\a" if "sound" in via and not sound_command() else ""
    return ({"terminalSequence": sequence} if sequence else {}) | tell_user_once(call, notices)


def _detach(text: str) -> None:
    reader, writer = os.pipe()
    os.write(writer, quickjson.dumps({"message": text}).encode())
    os.close(writer)
    command, env, nowhere = [sys.executable, *sys.argv], os.environ | {_DELIVER: "1"}, subprocess.DEVNULL
    subprocess.Popen(command, env=env, stdin=reader, stdout=nowhere, stderr=nowhere, start_new_session=True)


def _deliver(call: Call, title: str, text: str) -> list[str]:
    failures = []
    for name, send in CHANNELS.items():
        try:
            if name in call.values("via"):
                send(call, title, text)
        except Notice as notice:
            failures.append(_one_line(str(notice)))
    return failures


def _one_line(text: str) -> str:
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())[:250]
