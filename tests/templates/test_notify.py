import json
import subprocess
import sys

import pytest

from support.installed import TOKEN, add, eventually, fire, stand_in

# Takes one request, and answers only when told to, so that a hook that waited for the answer would hang.
SERVER = """
import http.server, os, pathlib, sys, time
home = pathlib.Path(os.environ["HOME"])
class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        (home / "part").write_bytes(self.rfile.read(int(self.headers["Content-Length"])))
        (home / "part").rename(home / "posted")
        for _ in range(300):
            (home / "answer").exists() or time.sleep(0.02)
        self.send_error(404)
server = http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
server.timeout = 30
print(server.server_port, flush=True)
server.handle_request()
"""
MESSAGE = '-x "a" $(touch x) <!channel> \x1b]0;b\x07'


def posted(world):
    eventually(world.path("~/posted").exists)
    world.write("~/answer", "")
    return json.loads(world.read("~/posted"))["text"]


@pytest.mark.client
def test_slack_hears_of_the_stop_although_the_client_exits(world):
    add(world, "notify", via="slack")
    world.write("server.py", SERVER)
    start = "setsid python3 server.py 8123 > port 2> /dev/null & until [ -s port ]; do sleep 0.05; done"
    world.client(("Bash", {"command": start}), args=["--env", "SLACK_WEBHOOK_URL=http://127.0.0.1:8123/hook"])
    assert posted(world) == "Claude Code: my project: Claude has finished"


def test_slack_gets_safe_text_and_a_failure_is_told_next_time(world):
    add(world, "notify", via="slack", webhook_variable="HOOK")
    assert "HOOK is not set" in fire(world, "Stop")["systemMessage"]
    command = [sys.executable, "-c", SERVER, "0"]
    with subprocess.Popen(command, env=world.env, stdout=subprocess.PIPE, text=True) as server:
        env = {"HOOK": f"http://127.0.0.1:{server.stdout.readline().strip()}/private-path"}
        fire(world, "Notification", message="trial", env=env | {"CLAUDE_HOOKS_TRIAL": "1"})
        fire(world, "Notification", message=f"<!channel> {TOKEN}", env=env)
        assert posted(world) == "Claude Code: my project: &lt;!channel&gt; ***"
    memory = world.path("~/.local/state/claude-hooks/hooks/memory")
    eventually(lambda: any("404" in path.read_text() for path in memory.iterdir()))
    told = fire(world, "Stop")["systemMessage"]
    assert "404" in told and "private-path" not in told


@pytest.mark.parametrize(
    ("program", "via", "ending"),
    [
        ("notify-send", "desktop", '--|Claude Code: my project|-x "a" $(touch x) &lt;!channel&gt; ]0;b||'),
        ("osascript", "desktop", 'end run|Claude Code: my project|-x "a" $(touch x) <!channel> ]0;b||'),
        ("powershell.exe", "desktop", '($content))|-x "a" $(touch x) <!channel> ]0;b|'),
        ("afplay", "sound", "Glass.aiff||"),
    ],
)
def test_the_message_is_data_to_each_program(world, program, via, ending):
    add(world, "notify", via=via)
    stand_in(world, program, 'cd; printf "%s|" "$@" "$NOTIFY_TEXT" > part; mv part shown')
    assert fire(world, "Notification", message=MESSAGE, env={"DISPLAY": ":99"}) == {}
    eventually(world.path("~/shown").exists)
    assert world.read("~/shown").endswith(ending)


def test_without_a_desktop_the_terminal_is_used(world):
    add(world, "notify")
    stand_in(world, "osascript", "")
    for terminal, start in (("iTerm.app", "9;"), ("kitty", "99;;"), ("ghostty", "777;notify;")):
        env = {"TERM_PROGRAM": terminal, "SSH_CONNECTION": "remote"}
        sequence = fire(world, "Notification", message=MESSAGE, env=env)["terminalSequence"]
        assert sequence.startswith(f"\x1b]{start}Claude Code") and sequence.endswith("\a")
        assert sequence[1:-1].isprintable()
