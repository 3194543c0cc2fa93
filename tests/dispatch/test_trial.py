import json
import signal
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from claude_hooks.dispatch.running import launching, payloads
from claude_hooks.settings.source import Hook
from claude_hooks.spec.events import EVENTS
from support.world import REPOSITORY, SETTINGS, TOOL, hooks


def handlers(*listed, event="PreToolUse", **settings):
    return {"hooks": {event: [{"hooks": list(listed)}]}, **settings}


def has_ended(pid_file):
    status = Path("/proc", pid_file.read_text().strip(), "stat")
    for _ in range(200):
        if not status.exists() or ") Z " in status.read_text():
            return True
        time.sleep(0.02)
    return False


def test_a_guard_as_a_regression_test(world):
    world.write(SETTINGS, hooks("PreToolUse", 'if grep -q \'"command":"git push\'; then echo No >&2; exit 2; fi'))
    text = world.ok("test", "PreToolUse", "--command", "git push", "--expect", "deny").stdout
    assert "Blocked (deny): the call is denied." in text
    assert "Claude sees:   No" in text
    world.ok("test", "PreToolUse", "--command", "ls", "--expect", "allow")
    failed = world.run("test", "PreToolUse", "--command", "ls", "--expect", "block")
    assert (failed.returncode, failed.stderr) == (1, "error: expected block, but the verdict is none\n")


def test_a_problem_in_an_answer_is_pointed_out(world):
    world.write(SETTINGS, hooks("PreToolUse", "printf '\\033[2J' >&2; exit 1"))
    text = world.ok("test", "PreToolUse").stdout
    assert "only exit 2 blocks" in text
    assert "\x1b" not in text


def test_handlers_run_in_parallel(world):
    meet = "touch {}; until [ -e {} ]; do sleep 0.01; done"
    world.write(SETTINGS, hooks("Stop", meet.format("a", "b"), meet.format("b", "a"), timeout=20))
    assert [entry["exit_code"] for entry in world.json("test", "Stop")["handlers"]] == [0, 0]


def test_the_environment(world):
    script = 'echo "$CLAUDE_PROJECT_DIR|$LEVEL|$CLAUDE_HOOKS_TRIAL|$OTEL_X"; echo export A=1 >> "$CLAUDE_ENV_FILE"'
    world.write(SETTINGS, hooks("SessionStart", script) | {"env": {"LEVEL": 1, "CLAUDE_HOOKS_TRIAL": "0"}})
    verdict = world.json("test", "SessionStart", OTEL_X="1")
    assert verdict["claude_sees"] == f"{world.project}|1|1|"
    assert verdict["handlers"][0]["env_file"] == "export A=1\n"


def test_a_credential_that_a_hook_prints_is_masked(world):
    secret = "hunter" + "2-abcdef"
    world.write(SETTINGS, hooks("SessionStart", "echo $API_TOKEN") | {"env": {"API_TOKEN": secret}})
    assert secret not in world.ok("test", "SessionStart").stdout + json.dumps(world.json("test", "SessionStart"))


def test_exec_form_and_handlers_that_do_not_run(world):
    exec_form = {"type": "command", "command": "echo", "args": ["${CLAUDE_PROJECT_DIR}", "$HOME"]}
    others = [{"type": "command", "command": "echo x", "args": []}, {"type": "prompt", "prompt": "Fine?"}]
    world.write(SETTINGS, handlers(exec_form, *others, {"type": "command", "command": "${CLAUDE_PLUGIN_ROOT}/a"}))
    first, *rest = world.json("test", "PreToolUse")["handlers"]
    assert first["stdout"] == f"{world.project} $HOME\n"
    assert [entry["ending"] for entry in rest] == ["not-started", "not-run", "not-started"]


def test_a_plugin_gets_its_variables(world):
    root = "~/.claude/skills/tidy"
    command = 'echo "$CLAUDE_PLUGIN_ROOT|$CLAUDE_PLUGIN_OPTION_LEVEL"'
    world.write(f"{root}/.claude-plugin/plugin.json", {"name": "tidy"} | hooks("SessionStart", command))
    world.write("~/.claude/settings.json", {"pluginConfigs": {"tidy@skills-dir": {"options": {"level": 3}}}})
    assert world.json("test", "SessionStart")["claude_sees"] == f"{world.path(root)}|3"


def test_hangs_floods_and_held_pipes_are_ended(world):
    commands = ["sleep 300 & echo $! > hang; wait", "yes", "sleep 300 & echo $! > held"]
    timed = {"type": "command", "command": "sleep 300", "timeout": 0.2}
    listed = [{"type": "command", "command": command} for command in commands]
    listed[1]["timeout"] = 60
    world.write(SETTINGS, handlers(*listed, timed))
    done = world.run("test", "PreToolUse", "--wait", "1", "--expect", "none", "--format", "json")
    endings = [entry["ending"] for entry in json.loads(done.stdout)["handlers"]]
    assert (endings, done.returncode) == (["gave-up", "flood", "held-pipes", "timeout"], 1)
    assert has_ended(world.path("hang"))
    assert has_ended(world.path("held"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_hooks_end_with_the_command(world, number):
    world.write(SETTINGS, hooks("Stop", "echo $$ > new; mv new pid; exec sleep 300"))
    with subprocess.Popen([*TOOL, "test", "Stop"], cwd=world.project, env=world.env) as process:
        while process.poll() is None and not world.path("pid").exists():
            time.sleep(0.02)
        process.send_signal(number)
    assert has_ended(world.path("pid"))


def test_a_saved_payload_reaches_a_hook_and_a_large_one_blocks_nothing(world):
    world.write(SETTINGS, hooks("PreToolUse", "cat > seen", "true"))
    saved = {"tool_name": "Write", "tool_input": {"file_path": "a", "content": "é" * 300_000}, "session_id": "s"}
    world.ok("test", "PreToolUse", "--payload", "-", stdin=json.dumps(saved, ensure_ascii=False))
    seen = json.loads(world.read("seen"))
    assert (seen["session_id"], seen["tool_input"]["content"]) == ("s", saved["tool_input"]["content"])


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["hook_event_name"]
            denial = json.dumps({"decision": "block", "reason": f"{event} {self.headers['X-Who']}"})
            self.send_response(int(self.path[1:4]))
            self.send_header("Location", "/200")
            self.end_headers()
            self.wfile.write(b"ok" if "text" in self.path else denial.encode())

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


def test_http_handlers(world, server):
    fields = {"type": "http", "headers": {"X-Who": "$A-${B}-$C"}, "allowedEnvVars": ["A", "B"]}
    listed = [fields | {"url": f"{server}/{path}"} for path in ("200", "500", "307", "200text")]
    world.write(SETTINGS, handlers(*listed, env={"A": "a", "B": "b", "C": "c"}, httpHookAllowedEnvVars=["A", "C"]))
    verdict = world.json("test", "PreToolUse")
    assert verdict["claude_sees"] == "PreToolUse a--"
    kinds = [[note["kind"] for note in entry["near_misses"]] for entry in verdict["handlers"]]
    assert kinds == [[], *[["http-error"]] * 3]


@pytest.mark.parametrize("event", EVENTS.values(), ids=EVENTS)
def test_every_event_has_an_input(event, tmp_path):
    payload = payloads.build(event, tmp_path)
    assert payload["hook_event_name"] == event.name
    assert event.subject is None or payload[event.subject]


def test_inputs_have_the_fields_that_the_real_client_sent(tmp_path):
    for sent in json.loads((REPOSITORY / "tests/cases/payloads.json").read_text()):
        event = EVENTS[sent["hook_event_name"]]
        built = payloads.build(event, tmp_path, sent.get(event.subject), sent.get("tool_input"))
        assert built.keys() == sent.keys(), event.name
        if event.name == "PostToolUse" and sent["tool_name"] in ("Bash", "Write", "Edit"):
            assert built["tool_response"].keys() == sent["tool_response"].keys()


def test_the_shell_on_each_platform(world):
    handler = {"type": "command", "command": "run ${CLAUDE_PROJECT_DIR}"}
    guard = Hook("", None, "PreToolUse", (), {}, handler, None)
    pwsh, bash = (str(world.write(f"bin/{name}", "", executable=True)) for name in ("pwsh.exe", "bash.exe"))
    plain = {"PATH": str(world.path("bin"))}
    with_git = plain | {"CLAUDE_CODE_GIT_BASH_PATH": bash}
    assert launching.command_line(handler | {"shell": "bash"}, {}, plain, "darwin") == [
        "/bin/sh",
        "-c",
        handler["command"],
    ]
    assert launching.command_line(handler, {}, with_git, "win32") == [bash, "-c", handler["command"]]
    line = launching.command_line(handler, {}, plain, "win32")
    assert (line[0], line[-1]) == (pwsh, "run ${env:CLAUDE_PROJECT_DIR}")
    assert [launching.fails_closed(guard, env, "win32") for env in (plain, with_git)] == [True, False]
