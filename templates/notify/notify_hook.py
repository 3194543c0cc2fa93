"""Hand the message to a detached copy of this script and return at once.

An `async` hook would not do: the client kills it when `claude -p` ends, before the message is out.
"""

from __future__ import annotations

import json
import os
import subprocess
import time

import notify_turn
from claude_hooks_runtime.credentials import mask
from claude_hooks_runtime.hook import Answer, Call, Notice
from claude_hooks_runtime.loader import own_command
from claude_hooks_runtime.memory import Memory, tell_user_once
from notify_channels import CHANNELS, has_desktop, sound_command, terminal_sequence, webhook_url

_DELIVER = "CLAUDE_HOOKS_NOTIFY_DELIVER"


def respond(call: Call) -> Answer | None:
    if os.environ.get(_DELIVER):
        _deliver_when_due(call)
        return None
    if call.is_trial:
        return None
    if call.event == "Stop" and notify_turn.has_background_work(call):
        _has_just_notified(call).keep("")
        return None
    return _notify(call)


def _notify(call: Call) -> Answer:
    message = str(call.data.get("message") or "Claude has finished")
    text = _one_line(mask(message[:4000]))
    notices = _delivery_problems(call)
    is_repeat = _is_repeat(call)
    if set(call.values("via")) & set(CHANNELS):
        _order_delivery(call, text, is_repeat)
    answer = tell_user_once(call, notices)
    if is_repeat:
        return answer
    # Only the client may write to its terminal, so this cannot wait for the other hooks.
    if sequence := _for_the_terminal(call, text):
        answer["terminalSequence"] = sequence
    return answer


def _delivery_problems(call: Call) -> list[str]:
    """What went wrong with the last message, and what will with this one."""
    problems = Memory(call).recall().splitlines()
    if "slack" in call.values("via"):
        try:
            webhook_url(call)
        except Notice as notice:
            problems.append(str(notice))
    return problems


def _order_delivery(call: Call, text: str, is_repeat: bool) -> None:
    if call.event == "Stop" and notify_turn.can_follow(call):
        order = {
            "message": text,
            "transcript_path": call.transcript,
            "offset": notify_turn.tail_start(call.transcript),
            "stopped_at": time.time(),
        }
        _detach(order)
    elif not is_repeat:
        _detach({"message": text})


def _title(call: Call) -> str:
    return _one_line(f"Claude Code: {os.path.basename(os.path.normpath(call.project))}")


def _has_just_notified(call: Call) -> Memory:
    """Holds something if the last Stop of this session led to a message."""
    return Memory(call, call.session, "stop")


def _is_repeat(call: Call) -> bool:
    """Whether a hook sent Claude back after a Stop that the user was told of."""
    if call.event != "Stop":
        return False
    memory = _has_just_notified(call)
    if call.is_sent_back and memory.recall():
        return True
    memory.keep("told")
    return False


def _for_the_terminal(call: Call, text: str) -> str:
    via = call.values("via")
    sequence = ""
    if "terminal" in via or ("desktop" in via and not has_desktop()):
        sequence += terminal_sequence(_title(call), text)
    if "sound" in via and not sound_command():
        sequence += "\a"
    return sequence


def _detach(order: dict[str, object]) -> None:
    reader, writer = os.pipe()
    subprocess.Popen(
        own_command(),
        env=os.environ | {_DELIVER: "1"},
        stdin=reader,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    os.write(writer, json.dumps(order).encode())
    os.close(writer)


def _deliver_when_due(call: Call) -> None:
    """The detached copy's work. Its input is the order that `_detach` wrote."""
    order = call.data
    if call.transcript:
        has_ended = notify_turn.wait_for_end(call.transcript, order["offset"], order["stopped_at"])
        if not has_ended:
            return
    failures = _deliver(call, _title(call), order["message"])
    Memory(call).keep("\n".join(failures))


def _deliver(call: Call, title: str, text: str) -> list[str]:
    failures = []
    for name, send in CHANNELS.items():
        if name not in call.values("via"):
            continue
        try:
            send(call, title, text)
        except Notice as notice:
            failures.append(_one_line(str(notice)))
    return failures


def _one_line(text: str) -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return " ".join(printable.split())[:250]
