import json
import subprocess
import sys
from pathlib import Path

import pytest

from support.installed import TOKEN, add, eventually, fire, stand_in
from support.world import LOCAL_SETTINGS, hooks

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


BACKGROUND_CALLS = {
    "shell": ("Bash", {"command": "sleep 2", "run_in_background": True}),
    "subagent": ("Agent", {"description": "Look", "prompt": "Look", "run_in_background": True}),
}
FIRST_STOP_ONLY = """grep -q '"stop_hook_active":true' && exit; sleep 1; """
GO_ON = json.dumps({"hookSpecificOutput": {"hookEventName": "Stop", "additionalContext": "Go on."}})


def is_delivering(world):
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if f"{world.project}/.claude/hooks".encode() in (process / "cmdline").read_bytes():
                return True
        except OSError:
            continue
    return False


def run_session(world, *calls):
    """For each message on the desktop, how often Claude had stopped by then; and which Stops wrote to the terminal."""
    add(world, "notify", via=["desktop", "terminal"])
    stand_in(world, "osascript", """cat ~/.claude/projects/*/*.jsonl | grep -c '"stop_hook_summary"' >> ~/shown""")
    run = world.client(*calls)
    eventually(lambda: not is_delivering(world))
    sequences = ["terminalSequence" in hook["stdout"] for hook in run["hooks"] if hook["event"] == "Stop"]
    return [int(line) for line in world.read("~/shown").split()], sequences


@pytest.mark.client
@pytest.mark.parametrize("kind", BACKGROUND_CALLS)
def test_finished_is_said_once_after_the_background_work(world, kind):
    desktop, terminal = run_session(world, BACKGROUND_CALLS[kind])
    assert desktop == [len(terminal)]
    assert (sum(terminal), terminal[-1]) == (1, True)


@pytest.mark.client
@pytest.mark.parametrize(
    ("other_hook", "stops"),
    [
        (FIRST_STOP_ONLY + "echo Go on. >&2; exit 2", 2),
        (FIRST_STOP_ONLY + f"echo '{GO_ON}'", 2),
        ("sleep 1; exit 1", 1),
    ],
    ids=["blocks", "adds context", "fails"],
)
def test_finished_waits_for_the_other_stop_hooks(world, other_hook, stops):
    world.write(LOCAL_SETTINGS, hooks("Stop", other_hook))
    desktop, terminal = run_session(world)
    assert desktop == [stops]
    assert sum(terminal) == 1


def test_a_result_that_claude_is_about_to_get_is_background_work(world):
    add(world, "notify", via="terminal")
    queued = '{"type":"queue-operation","operation":"enqueue","content":"<task-notification>"}\n'
    taken = '{"type":"queue-operation","operation":"dequeue"}\n'
    assert fire(world, "Stop", transcript_path=str(world.write("~/t.jsonl", queued))) == {}
    assert "terminalSequence" in fire(world, "Stop", transcript_path=str(world.write("~/t.jsonl", queued + taken)))


def test_a_second_stop_is_told_if_the_first_was_not(world):
    add(world, "notify", via="terminal")
    assert "terminalSequence" in fire(world, "Stop")
    assert fire(world, "Stop", background_tasks=[{"status": "running"}]) == {}
    assert "terminalSequence" in fire(world, "Stop", stop_hook_active=True)
    assert fire(world, "Stop", stop_hook_active=True) == {}
