"""Typical inputs for each tool, and for each way that a session starts.

`{project}` and `{file}` are filled in.
"""

from typing import Any

MODELS = {"opus": "claude-opus-5-6", "sonnet": "claude-sonnet-5-6", "haiku": "claude-haiku-5-5"}
UUID = "8a40ca9d-39b0-4f87-9b19-673581f9cee2"

_COMMAND = {"command": "echo hello", "description": "Print a greeting"}
TOOL_INPUTS: dict[str, dict[str, Any]] = {
    "Bash": _COMMAND,
    "PowerShell": _COMMAND,
    "Monitor": _COMMAND | {"timeout_ms": 60000},
    "Write": {"file_path": "{file}", "content": "hello\n"},
    "Edit": {
        "file_path": "{file}",
        "old_string": "hello",
        "new_string": "goodbye",
        "replace_all": False,
    },
    "Read": {"file_path": "{file}"},
    "NotebookEdit": {
        "notebook_path": "{project}/example.ipynb",
        "cell_id": "a",
        "new_source": "print(1)",
    },
    "Glob": {"pattern": "**/*.md"},
    "Grep": {"pattern": "TODO"},
    "WebFetch": {"url": "https://example.com/", "prompt": "Summarise the page."},
    "WebSearch": {"query": "release notes"},
    "Agent": {
        "description": "Look around",
        "prompt": "Describe this project.",
        "subagent_type": "general-purpose",
    },
    "Skill": {"skill": "review"},
}

_EARLIER_SESSION = {
    "seconds_since_last_response": 60,
    "context_tokens": 20_000,
    "prompt_cache_likely_expired": False,
    "estimated_cache_write_usd": 0,
}
SESSION_START_FIELDS: dict[str, dict[str, Any]] = {
    "compact": {"model": MODELS["opus"], "prompt_id": UUID},
    "resume": _EARLIER_SESSION,
    "fork": _EARLIER_SESSION,
}
