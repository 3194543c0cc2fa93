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
from typing import NamedTuple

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
"""How long we wait for a handler without a timeout of its own. The client waits ten minutes."""
_NOT_INHERITED = ("OTEL_", "CLAUDE_ENV_FILE", "CLAUDE_PLUGIN_")
_MAX_PARALLEL = 64
_MAX_SESSION_END_SECONDS = 60


class _Job(NamedTuple):
    hook: Hook
    payload: Payload
    folder: Path
    """A scratch folder for this run alone."""


def inherited_variables(setup: Setup) -> dict[str, str]:
    return {**setup.places.machine.env, **setup.merged.get("env", {})}


def run_all(
    setup: Setup, jobs: Sequence[tuple[Hook, Payload]], patience: float = PATIENCE_SECONDS
) -> list[Result]:
    """Run each hook on its input, all at once."""
    env = inherited_variables(setup)
    with tempfile.TemporaryDirectory(prefix="claude-hooks-", ignore_cleanup_errors=True) as scratch:

        def run(number: int) -> Result:
            folder = Path(scratch, str(number))
            folder.mkdir()
            hook, payload = jobs[number]
            return _run(setup, _Job(hook, payload, folder), env, patience)

        with _ended_with_us(ThreadPoolExecutor(_MAX_PARALLEL)) as pool:
            return list(pool.map(run, range(len(jobs))))


@contextmanager
def _ended_with_us(pool: ThreadPoolExecutor) -> Iterator[ThreadPoolExecutor]:
    """On Ctrl-C and SIGTERM too, no hook is left running."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield pool
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        processes.kill_all()
        signal.signal(signal.SIGTERM, before)


def client_timeout(hook: Hook, env: Mapping[str, str]) -> float | None:
    """Seconds after which the client ends the handler; None if it never does."""
    requested: float | None = hook.handler.get("timeout")
    if hook.handler.get("async") and not hook.handler.get("asyncRewake"):
        return None
    default = EVENTS[hook.event].timeout
    if hook.event == "SessionEnd":
        return _session_end_timeout(hook, env)
    return requested or default


def _session_end_timeout(hook: Hook, env: Mapping[str, str]) -> float:
    requested: float | None = hook.handler.get("timeout")
    default = EVENTS[hook.event].timeout
    override_ms = env.get("CLAUDE_CODE_SESSIONEND_HOOKS_TIMEOUT_MS", "")
    if override_ms.isdecimal() and float(override_ms):
        return min(requested or float("inf"), float(override_ms) / 1000)
    if hook.source.layer == "plugin":
        return min(requested or default, default)
    return min(requested or default, _MAX_SESSION_END_SECONDS)


def _run(setup: Setup, job: _Job, env: dict[str, str], patience: float) -> Result:
    handler = job.hook.handler
    if handler["type"] == "mcp_tool":
        return Result("not-run", stderr="this kind of handler needs an MCP server")
    if handler["type"] not in ("command", "http"):
        return Result("not-run", stderr="this kind of handler needs a model")
    limit = client_timeout(job.hook, env)
    seconds = limit or patience
    if "timeout" not in handler:
        seconds = min(seconds, patience)
    if handler["type"] == "http":
        permitted = http_limit(setup, job.hook, "httpHookAllowedEnvVars")
        headers = posting.headers(handler, env, permitted)
        result = posting.post(handler["url"], _input_line(job), headers, seconds)
    else:
        result = _run_command(setup, job, env, seconds)
    if result.ending == "timeout" and seconds != limit:
        return result._replace(ending="gave-up")
    return result


def _run_command(setup: Setup, job: _Job, inherited: dict[str, str], seconds: float) -> Result:
    handler = job.hook.handler
    platform = setup.places.machine.platform
    placeholders = _folder_variables(setup, job)
    env = {name: value for name, value in inherited.items() if not name.startswith(_NOT_INHERITED)}
    env |= placeholders | _session_variables(job.payload)
    for name, value in _plugin_options(setup, job.hook).items():
        env["CLAUDE_PLUGIN_OPTION_" + re.sub(r"\W", "_", name).upper()] = value
        placeholders[f"user_config.{name}"] = value
    env_file = job.folder / "env.sh"
    if job.hook.event in ENV_FILE_EVENTS and handler.get("shell") != "powershell":
        env["CLAUDE_ENV_FILE"] = str(env_file)
    try:
        argv = command_line(handler, placeholders, env, platform)
    except CannotStart as why:
        return Result("not-started", stderr=str(why))
    cwd = str(job.payload.get("cwd"))
    if not os.path.isdir(cwd):
        cwd = str(setup.places.project)
    env = environment(handler, env, platform) | {"PWD": cwd}
    result = processes.run(argv, stdin=_input_line(job), cwd=cwd, env=env, seconds=seconds)
    return result._replace(exported=DISK.text(env_file) or "")


def _folder_variables(setup: Setup, job: _Job) -> dict[str, str]:
    folders = {"CLAUDE_PROJECT_DIR": str(setup.places.project)}
    if root := own_folder(job.hook.source):
        folders["CLAUDE_PLUGIN_ROOT"] = str(root)
    if plugin := job.hook.source.plugin:
        # The client makes the data folder on first use; a trial leaves none behind.
        folders["CLAUDE_PLUGIN_DATA"] = str(plugin.data if plugin.data.is_dir() else job.folder)
    return folders


def _plugin_options(setup: Setup, hook: Hook) -> dict[str, str]:
    if not hook.source.plugin:
        return {}
    return setup.plugin_options(hook.source.plugin)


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


def _input_line(job: _Job) -> bytes:
    """The input as the client writes it. Each empty transcript path gets a short transcript."""
    transcript = job.folder / "transcript.jsonl"
    _write_transcript(transcript)
    payload = dict(job.payload)
    for name in ("transcript_path", "agent_transcript_path"):
        if payload.get(name) == "":
            payload[name] = str(transcript)
    line = json.dumps(payload, ensure_ascii=False, separators=(",", ":")) + "\n"
    return line.encode(errors="backslashreplace")


def _write_transcript(path: Path) -> None:
    messages: list[dict[str, object]] = [
        {"role": "user", "content": "Describe this project."},
        {"role": "assistant", "content": [{"type": "text", "text": "Done."}]},
    ]
    lines = [json.dumps({"type": message["role"], "message": message}) for message in messages]
    path.write_text("\n".join(lines) + "\n")
