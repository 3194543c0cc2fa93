"""The ways to reach the user. A message is always an argument or a variable, never part of a script."""

from __future__ import annotations

import json
import os
import sys

from claude_hooks_runtime.hook import Call, Notice
from claude_hooks_runtime.programs import capture, failure
from claude_hooks_runtime.project import find_program

_SECONDS = 10
_APPLESCRIPT = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
_TOAST = (
    "$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications,"
    " ContentType = WindowsRuntime]; $content = $manager::GetTemplateContent('ToastText02');"
    " $lines = $content.GetElementsByTagName('text');"
    " $lines.Item(0).InnerText = $env:NOTIFY_TITLE; $lines.Item(1).InnerText = $env:NOTIFY_TEXT;"
    r" $manager::CreateToastNotifier('{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe')"
    ".Show([Windows.UI.Notifications.ToastNotification]::new($content))"
)
_LINUX_SOUND = "/usr/share/sounds/freedesktop/stereo/complete.oga"
_PLAYERS = (
    ("afplay", "/System/Library/Sounds/Glass.aiff"),
    ("powershell.exe", "-NoProfile", "-Command", "[System.Media.SystemSounds]::Asterisk.Play(); Start-Sleep 1"),
    ("canberra-gtk-play", "--id=complete"),
    ("paplay", _LINUX_SOUND),
    ("pw-play", _LINUX_SOUND),
)


def has_desktop() -> bool:
    """Whether a desktop notification would appear in front of the user."""
    if os.environ.get("SSH_CONNECTION"):
        return False
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return bool(_program("osascript") or _program("powershell.exe") or (has_display and _program("notify-send")))


def terminal_sequence(title: str, text: str) -> str:
    terminal = " ".join(os.environ.get(name, "") for name in ("TERM", "TERM_PROGRAM", "LC_TERMINAL")).lower()
    if "kitty" in terminal:
        return f"\x1b]99;;{title}: {text}\a"
    if any(name in terminal for name in ("ghostty", "wezterm", "foot", "rxvt")):
        return f"\x1b]777;notify;{title.replace(';', ',')};{text.replace(';', ',')}\a"
    return f"\x1b]9;{title}: {text}\a" + ("" if "iterm" in terminal else "\a")  # the bell, for those that know no OSC 9


def sound_command() -> list[str]:
    return next(([program, *rest] for name, *rest in _PLAYERS if (program := _program(name))), [])


def webhook_url(call: Call) -> str:
    name = call.text("webhook-variable")
    if not name.isidentifier():
        raise Notice("webhook-variable must be the name of a variable, not the URL itself.")
    url = os.environ.get(name, "").strip()
    if not url.startswith(("https://", "http://")):
        raise Notice(f"nothing is sent to Slack, because {name} " + ("holds no URL." if url else "is not set."))
    return url


def _desktop(call: Call, title: str, text: str) -> None:
    if program := _program("osascript"):
        _start([program, "-e", _APPLESCRIPT, title, text])
    elif program := _program("powershell.exe"):
        shared = filter(None, [os.environ.get("WSLENV"), "NOTIFY_TITLE:NOTIFY_TEXT"])
        os.environ.update(NOTIFY_TITLE=title, NOTIFY_TEXT=text, WSLENV=":".join(shared))
        _start([program, "-NoProfile", "-NonInteractive", "-Command", _TOAST])
    elif program := _program("notify-send"):  # which reads markup and backslash escapes in the body
        _start([program, "--app-name=Claude Code", "--", title, _escaped(text).replace("\\", "\\\\")], has_desktop())


def _sound(call: Call, title: str, text: str) -> None:
    if command := sound_command():
        _start(command)


def _slack(call: Call, title: str, text: str) -> None:
    from http.client import HTTPException
    from urllib.request import Request, urlopen

    body = json.dumps({"text": _escaped(f"{title}: {text}"), "mrkdwn": False}).encode()
    try:
        urlopen(Request(webhook_url(call), body, {"Content-Type": "application/json"}), timeout=_SECONDS).close()
    except (OSError, ValueError, HTTPException) as error:  # The text of the last two may hold the URL.
        cause = error if isinstance(error, OSError) else type(error).__name__
        raise Notice(f"the last message did not reach Slack: {cause}") from None


def _program(name: str) -> str:
    return find_program(name.removesuffix(".exe") if sys.platform == "win32" else name)


def _start(command: list[str], must_work: bool = True) -> None:
    code, _, errors = capture(command, os.getcwd(), timeout=_SECONDS)
    if code and must_work:
        raise failure(command[0], errors)


def _escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


CHANNELS = {"desktop": _desktop, "slack": _slack, "sound": _sound}
