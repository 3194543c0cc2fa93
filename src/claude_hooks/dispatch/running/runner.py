"""Running handlers as the client does."""

import json
import os
import re
import signal
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from claude_hooks.dispatch.matching.firing import http_limit, own_folder
from claude_hooks.dispatch.running import posting, processes
from claude_hooks.dispatch.running.launching import CannotStart, command_line, environment
from claude_hooks.dispatch.running.payloads import Payload
from claude_hooks.dispatch.running.processes import Result
from claude_hooks.files import DISK
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Hook
from claude_hooks.spec.events import ENV_FILE_EVENTS, EVENTS
from claude_hooks_runtime.hook import TRIAL_VARIABLE

PATIENCE_SECONDS = 30.0
"""How long we wait for a handler that has no timeout of its own. The client waits ten minutes."""
_NOT_INHERITED = ("OTEL_", "CLAUDE_ENV_FILE", "CLAUDE_PLUGIN_")
_MAX_PARALLEL = 64


def inherited_variables(setup: Setup) -> dict[str, str]:
    return {**setup.places.machine.env, **setup.merged.get("env", {})}


def run_all(setup: Setup, jobs: Sequence[tuple[Hook, Payload]], patience: float = PATIENCE_SECONDS) -> list[Result]:
    """Run each hook on its input, all at once."""
    env = inherited_variables(setup)
    with tempfile.TemporaryDirectory(prefix="claude-hooks-", ignore_cleanup_errors=True) as scratch:

        def run(number: int) -> Result:
            folder = Path(scratch, str(number))
            folder.mkdir()
            return _run(setup, *jobs[number], env, folder, patience)

        with _ended_with_us(ThreadPoolExecutor(_MAX_PARALLEL)) as pool:
            return list(pool.map(run, range(len(jobs))))


@contextmanager
def _ended_with_us(pool: ThreadPoolExecutor) -> Iterator[ThreadPoolExecutor]:
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        processes.kill_all()
        signal.signal(signal.SIGTERM, before)


def client_timeout(hook: Hook, env: Mapping[str, str]) -> float | None:
    """Seconds after which the client ends the handler; None if it never does."""
    own: float | None = hook.handler.get("timeout")
    if hook.handler.get("async") and not hook.handler.get("asyncRewake"):
        return None
    default = EVENTS[hook.event].timeout
    if hook.event != "SessionEnd":
        return own or default
    override = env.get("CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS", "")
    if override.isdecimal() and float(override):
        return min(own or float("inf"), float(override) / 1000)
    return min(own or default, default if hook.source.layer == "plugin" else 60)


def _run(setup: Setup, hook: Hook, payload: Payload, env: dict[str, str], folder: Path, patience: float) -> Result:
    handler = hook.handler
    if handler["type"] not in ("command", "http"):
        needs = "an MCP server" if handler["type"] == "mcp_tool" else "a model"
        return Result("not-run", stderr=f"this kind of handler needs {needs}")
    limit = client_timeout(hook, env)
    seconds = limit if limit and "timeout" in handler else min(limit or patience, patience)
    body = _input_line(payload, folder)
    if handler["type"] == "http":
        headers = posting.headers(handler, env, http_limit(setup, hook, "httpHookAllowedEnvVars"))
        result = posting.post(handler["url"], body, headers, seconds)
    else:
        result = _run_command(setup, hook, payload, body, env, folder, seconds)
    return result._replace(ending="gave-up") if result.ending == "timeout" and seconds != limit else result


def _run_command(
    setup: Setup, hook: Hook, payload: Payload, body: bytes, inherited: dict[str, str], folder: Path, seconds: float
) -> Result:
    plugin = hook.source.plugin
    placeholders = {"CLAUDE_PROJECT_DIR": str(setup.places.project)}
    if root := own_folder(hook.source):
        placeholders["CLAUDE_PLUGIN_ROOT"] = str(root)
    options = plugin.options(setup.merged) if plugin else {}
    if plugin:
        # The client makes the data folder on first use; a trial leaves none behind.
        placeholders["CLAUDE_PLUGIN_DATA"] = str(plugin.data if plugin.data.is_dir() else folder)
    env = {name: value for name, value in inherited.items() if not name.startswith(_NOT_INHERITED)}
    env |= {"CLAUDE_PLUGIN_OPTION_" + re.sub(r"\W", "_", name).upper(): value for name, value in options.items()}
    env |= placeholders | _session_variables(payload)
    env_file = folder / "env.sh"
    if hook.event in ENV_FILE_EVENTS and hook.handler.get("shell") != "powershell":
        env["CLAUDE_ENV_FILE"] = str(env_file)
    placeholders |= {f"user_config.{name}": value for name, value in options.items()}
    platform = setup.places.machine.platform
    try:
        argv = command_line(hook.handler, placeholders, env, platform)
    except CannotStart as why:
        return Result("not-started", stderr=str(why))
    cwd = str(payload.get("cwd"))
    cwd = cwd if os.path.isdir(cwd) else str(setup.places.project)
    result = processes.run(argv, body, cwd, environment(hook.handler, env, platform) | {"PWD": cwd}, seconds)
    return result._replace(exported=DISK.text(env_file) or "")


def _session_variables(payload: Payload) -> dict[str, str]:
    return {
        "CLAUDECODE": "1",
        "CLAUDE_CODE_CHILD_SESSION": "1",
        "CLAUDE_CODE_ENTRYPOINT": "cli",
        "CLAUDE_CODE_SESSION_ID": str(payload.get("session_id", "")),
        "CLAUDE_EFFORT": "medium",
        "CLAUDE_PID": str(os.getpid()),
        TRIAL_VARIABLE: "1",
    }


def _input_line(payload: Payload, folder: Path) -> bytes:
    """The input as the client writes it, with a short transcript behind each empty transcript path."""
    transcript = folder / "transcript.jsonl"
    reply = [{"type": "text", "text": "Done."}]
    turns = [("user", "Describe this project."), ("assistant", reply)]
    lines = [json.dumps({"type": role, "message": {"role": role, "content": said}}) + "\n" for role, said in turns]
    transcript.write_text("".join(lines))
    paths = {name: str(transcript) for name in ("transcript_path", "agent_transcript_path") if payload.get(name) == ""}
    line = json.dumps(payload | paths, ensure_ascii=False, separators=(",", ":")) + "\n"
    return line.encode(errors="backslashreplace")
