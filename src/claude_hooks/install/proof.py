"""Trying a guard before it is registered, since one that cannot start blocks every matching call."""

import json
import subprocess

from claude_hooks.errors import Refusal
from claude_hooks.settings.places import Places
from claude_hooks.settings.source import Hook


def prove_start(places: Places, name: str, hooks: list[Hook]) -> None:
    for hook in hooks[:1]:
        payload = {"hook_event_name": hook.event, "tool_name": "Bash", "tool_input": {"command": "echo hello"}}
        env = {**places.machine.env, "CLAUDE_PROJECT_DIR": str(places.project), "CLAUDE_HOOKS_TRIAL": "1"}
        done = subprocess.run(
            ["/bin/sh", "-c", hook.action], input=json.dumps(payload), env=env, text=True, capture_output=True
        )
        if done.returncode:
            raise Refusal(f"{name} does not start on this machine: {done.stderr.strip()}. Nothing was changed")
