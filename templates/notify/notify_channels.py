"""The ways to reach the user. A message is an argument or a variable, never part of a script."""

from __future__ import annotations

import json
import os
import sys

from claude_hooks_runtime.hook import Call, Notice
from claude_hooks_runtime.programs import capture, failure
from claude_hooks_runtime.project import find_program

_SECONDS = 10
_APPLESCRIPT = (
    "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run"
)
_TOAST = (
    "$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications,"
    " ContentType = WindowsRuntime]; $content = $manager::GetTemplateContent('ToastText02');"
    " $lines = $content.GetElementsByTagName('text');"
    " $lines.Item(0).InnerText = $env:NOTIFY_TITLE; $lines.Item(1).InnerText = $env:NOTIFY_TEXT;"
    " $manager::CreateToastNotifier("
    r"'{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe')"
    ".Show([Windows.UI.Notifications.ToastNotification]::new($content))"
)
_LINUX_SOUND = "/usr/share/sounds/freedesktop/stereo/complete.oga"
_WINDOWS_SOUND = "[System.Media.SystemSounds]::Asterisk.Play(); Start-Sleep 1"
_PLAYERS = (
    ("afplay", "/System/Library/Sounds/Glass.aiff"),
    ("powershell.exe", "-NoProfile", "-Command", _WINDOWS_SOUND),
    ("canberra-gtk-play", "--id=complete"),
    ("paplay", _LINUX_SOUND),
    ("pw-play", _LINUX_SOUND),
)


def has_desktop() -> bool:
    """Whether a desktop notification would appear in front of the user."""
    if os.environ.get("SSH_CONNECTION"):
        return False
    if _program("osascript") or _program("powershell.exe"):
        return True
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return bool(has_display and _program("notify-send"))


def terminal_sequence(title: str, text: str) -> str:
    variables = ("TERM", "TERM_PROGRAM", "LC_TERMINAL")
    terminal = " ".join(os.environ.get(name, "") for name in variables).lower()
    if "kitty" in terminal:
        return f"\x1b]99;;{title}: {text}\a"
    if any(name in terminal for name in ("ghostty", "wezterm", "foot", "rxvt")):
        return f"\x1b]777;notify;{title.replace(';', ',')};{text.replace(';', ',')}\a"
    sequence = f"\x1b]9;{title}: {text}\a"
    if "iterm" in terminal:
        return sequence
    return sequence + "\a"  # the bell, for terminals that know no OSC 9


def sound_command() -> list[str]:
    for name, *arguments in _PLAYERS:
        if program := _program(name):
            return [program, *arguments]
    return []


def webhook_url(call: Call) -> str:
    name = call.text("webhook-variable")
    if not name.isidentifier():
        raise Notice("webhook-variable must be the name of a variable, not the URL itself.")
    url = os.environ.get(name, "").strip()
    if not url:
        raise Notice(f"nothing is sent to Slack, because {name} is not set.")
    if not url.startswith(("https://", "http://")):
        raise Notice(f"nothing is sent to Slack, because {name} holds no URL.")
    return url


def _desktop(call: Call, title: str, text: str) -> None:
    if program := _program("osascript"):
        _start([program, "-e", _APPLESCRIPT, title, text])
    elif program := _program("powershell.exe"):
        shared = filter(None, [os.environ.get("WSLENV"), "NOTIFY_TITLE:NOTIFY_TEXT"])
        os.environ.update(NOTIFY_TITLE=title, NOTIFY_TEXT=text, WSLENV=":".join(shared))
        _start([program, "-NoProfile", "-NonInteractive", "-Command", _TOAST])
    elif program := _program("notify-send"):
        body = _escaped(text).replace("\\", "\\\\")  # it reads markup and backslash escapes there
        _start([program, "--app-name=Claude Code", "--", title, body], must_work=has_desktop())


def _sound(call: Call, title: str, text: str) -> None:
    if command := sound_command():
        _start(command)


def _slack(call: Call, title: str, text: str) -> None:
    from http.client import HTTPException
    from urllib.request import Request, urlopen

    body = json.dumps({"text": _escaped(f"{title}: {text}"), "mrkdwn": False}).encode()
    try:
        request = Request(webhook_url(call), body, {"Content-Type": "application/json"})
        urlopen(request, timeout=_SECONDS).close()
    except (OSError, ValueError, HTTPException) as error:
        # The text of the last two may hold the URL.
        cause = error if isinstance(error, OSError) else type(error).__name__
        raise Notice(f"the last message did not reach Slack: {cause}") from None


def _program(name: str) -> str:
    if sys.platform == "win32":
        name = name.removesuffix(".exe")
    return find_program(name)


def _start(command: list[str], must_work: bool = True) -> None:
    code, _, errors = capture(command, os.getcwd(), timeout=_SECONDS)
    if code and must_work:
        raise failure(command[0], errors)


def _escaped(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


CHANNELS = {"desktop": _desktop, "slack": _slack, "sound": _sound}
