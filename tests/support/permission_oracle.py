"""Ask the real client whether it allows, denies or prompts for a call, without running the call. Needs root.

No shell command ever runs: the client passes it to a wrapper that drops it. The client runs as `nobody`, with a
scratch HOME and PATH, in a network namespace that holds only loopback. File tools do run: name scratch files only.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from support.permission_cases import CaseWorld
from support.real_client import client_binary, reply_events

NOBODY = 65534
# The client hands this wrapper (CLAUDE_CODE_SHELL_PREFIX) each command that it would run.
WRAPPER = "#!/bin/sh\necho not-run\n"
TOOLS = "Bash,Read,Edit,Write,NotebookEdit,Glob,Grep,WebFetch,WebSearch,Agent,Skill"


def serve(calls, results):
    """The scripted model. It is the client's proxy too, so that an allowed WebFetch ends here."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            call = None
            if body.get("tools") and "MAIN-TASK" in json.dumps(body["messages"][0]):  # not a subagent
                results.update(
                    {
                        block["tool_use_id"]: block
                        for message in body["messages"]
                        for block in message["content"]
                        if isinstance(block, dict) and block["type"] == "tool_result"
                    }
                )
                call = calls[len(results)] if len(results) < len(calls) else None
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in reply_events(call, len(results) + 1):
                self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

        def do_CONNECT(self):
            self.send_error(404)

        do_GET = do_CONNECT

        def log_message(self, *args):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    return server


def prepare(setup, project, home, port):
    """Add the stand-ins to a scratch world. Returns the client's arguments and its process options."""
    root, url = project.parent, f"http://127.0.0.1:{port}"
    for folder in ("bin", "tmp"):
        (root / folder).mkdir()
    wrapper = root / "wrapper"
    wrapper.write_text(WRAPPER)
    wrapper.chmod(0o755)
    for program in ("git", "env"):  # the client itself asks these about the project and the shell's variables
        (root / "bin" / program).symlink_to(shutil.which(program))
    subprocess.run(["chown", "-hR", f"{NOBODY}:{NOBODY}", str(root)], check=True)
    env = {
        "HOME": str(home),
        "PATH": str(root / "bin"),
        "TMPDIR": str(root / "tmp"),
        "LANG": "C.UTF-8",
        "SHELL": "/bin/bash",
        "CLAUDE_CODE_SHELL_PREFIX": str(wrapper),
        "ANTHROPIC_BASE_URL": url,
        "HTTPS_PROXY": url,
        "HTTP_PROXY": url,
        "NO_PROXY": "127.0.0.1",
        "ANTHROPIC_API_KEY": "placeholder-for-the-scripted-model",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
    }
    arguments = ["--tools", TOOLS]
    if setup["mode"]:
        arguments += ["--permission-mode", "manual" if setup["mode"] == "default" else setup["mode"]]
    return arguments, {
        "env": env,
        "cwd": project / setup.get("cwd", "."),
        "user": NOBODY,
        "group": NOBODY,
        "extra_groups": [],
    }


def verdict(tool, text, meta, denial):
    """(allow | ask | deny | None, why). Print mode has nobody to ask, and reports a prompt as `user-rejected`."""
    decision = meta.get("permission_decision", {})
    why = denial.get("decision_reason_type") or decision.get("reason_type") or "default"
    if meta.get("non_execution_kind") == "user-rejected":
        return "ask", why
    if "No such tool available" in text:
        return "deny", "toolRemoved"
    if "has been denied by permission rule" in text:  # a subagent type is checked only once the call starts
        return "deny", "rule"
    if decision.get("decision") == "accept":
        assert tool != "Bash" or "not-run" in text, f"the wrapper was not used: {text}"
        return "allow", why
    if decision.get("decision") == "reject" and why != "classifier":
        return "deny", why
    return None, text  # the input was invalid, or a model would have decided


def decide(setup):
    """One client run, in plain print mode: an SDK host is asked about more than a person is."""
    calls, wanted = [], []
    for tool, tool_input in setup["calls"]:
        if tool == "NotebookEdit":
            calls.append(("Read", {"file_path": tool_input["notebook_path"]}))
        calls.append((tool, tool_input))
        wanted.append((tool, f"toolu_{len(calls):04}"))
    with tempfile.TemporaryDirectory(dir="/var/tmp") as root:
        world = CaseWorld(Path(root), setup)
        project, home = world.project, world.home
        results = {}
        server = serve(world.fill(calls), results)
        arguments, options = prepare(setup, project, home, server.server_port)
        done = subprocess.run(
            [
                str(client_binary()),
                "-p",
                "MAIN-TASK",
                "--output-format",
                "stream-json",
                "--verbose",
                *arguments,
                "--settings",
                '{"skipWebFetchPreflight": true}',
                "--max-turns",
                str(len(calls) + 5),
            ],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=180,
            **options,
        )
        server.shutdown()
        server.server_close()
    assert len(results) == len(calls), (setup, done.stderr, done.stdout[-1000:])
    lines = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
    metas = {meta["id"]: meta for line in lines for meta in line.get("tool_result_meta", [])}
    denials = {line["tool_use_id"]: line for line in lines if line.get("subtype") == "permission_denied"}
    return [
        verdict(tool, str(results[key]["content"]), metas.get(key, {}), denials.get(key, {})) for tool, key in wanted
    ]


def isolate():
    """Go on in a network namespace, and make sure that the Bash tool runs nothing."""
    client_binary()
    if "PERMISSIONS_ISOLATED" not in os.environ:
        os.execvpe("unshare", ["unshare", "--net", *sys.orig_argv], {**os.environ, "PERMISSIONS_ISOLATED": "1"})
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    assert decide({"files": {}, "mode": "default", "calls": [("Bash", {"command": "echo hello"})]})[0][0] == "allow"
