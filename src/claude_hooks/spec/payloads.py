"""Typical inputs for each event and tool. `{project}` and `{file}` are filled in."""

from typing import Any

MODELS = {"opus": "claude-opus-5-6", "sonnet": "claude-sonnet-5-6", "haiku": "claude-haiku-5-5"}

_COMMAND = {"command": "echo hello", "description": "Print a greeting"}
TOOL_INPUTS: dict[str, dict[str, Any]] = {
    "Bash": _COMMAND,
    "PowerShell": _COMMAND,
    "Monitor": _COMMAND | {"timeout_ms": 60000},
    "Write": {"file_path": "{file}", "content": "hello\n"},
    "Edit": {"file_path": "{file}", "old_string": "hello", "new_string": "goodbye", "replace_all": False},
    "Read": {"file_path": "{file}"},
    "NotebookEdit": {"notebook_path": "{project}/example.ipynb", "cell_id": "a", "new_source": "print(1)"},
    "Glob": {"pattern": "**/*.md"},
    "Grep": {"pattern": "TODO"},
    "WebFetch": {"url": "https://example.com/", "prompt": "Summarise the page."},
    "WebSearch": {"query": "release notes"},
    "Agent": {"description": "Look around", "prompt": "Describe this project.", "subagent_type": "general-purpose"},
    "Skill": {"skill": "review"},
}

_MODE = {"permission_mode": "default"}
_TURN = _MODE | {
    "effort": {"level": "medium"},
    "model": MODELS["opus"],
    "context_window": {"context_window_size": 1_000_000},
}
_CALL = _TURN | {"tool_use_id": "toolu_0001"}
_AGENT = {"agent_id": "a3ad85e7c6c8d490d"}
_STOP = _TURN | {"stop_hook_active": False, "last_assistant_message": "Done."}
_STOP |= {"background_tasks": [], "session_crons": []}
_TASK = {"task_id": "1", "task_subject": "Add a test", "task_description": "Cover the empty input."}
_SWITCH = {"from_model": MODELS["sonnet"], "requested_model": "opus", "source": "command", "context_tokens": 0}
_SWITCH |= {"prompt_cache_warm": False, "cache_ttl": "5m", "estimated_cache_write_usd": 0, "pricing": "catalog"}
_SKILL = {"command_name": "review", "command_source": "projectSettings"}
_UUID = "8a40ca9d-39b0-4f87-9b19-673581f9cee2"

EVENT_FIELDS: dict[str, dict[str, Any]] = {
    "Setup": {},
    "SessionStart": {},
    "InstructionsLoaded": {"file_path": "{project}/CLAUDE.md", "memory_type": "Project"},
    "UserPromptSubmit": _MODE | {"prompt": "Describe this project."},
    "UserPromptExpansion": _MODE | _SKILL | {"expansion_type": "slash_command", "command_args": ""},
    "PreSkillShellCommand": _CALL | _SKILL | {"invoked_by": "user"},
    "PreToolUse": _CALL,
    "PermissionRequest": _TURN | {"permission_suggestions": []},
    "PermissionDenied": _CALL | {"permission_mode": "auto", "reason": "The call goes beyond the task."},
    "Elicitation": {"message": "Which one?", "mode": "form", "requested_schema": {"type": "object", "properties": {}}},
    "ElicitationResult": {"action": "accept", "content": {}, "mode": "form"},
    "PostToolUse": _CALL | {"duration_ms": 12},
    "PostToolUseFailure": _CALL | {"error": "Exit code 1", "is_interrupt": False, "duration_ms": 12},
    "PostToolBatch": _TURN
    | {"tool_calls": [{"tool_name": "Bash", "tool_input": _COMMAND, "tool_use_id": "toolu_0001", "tool_response": ""}]},
    "Notification": {"message": "Claude needs your attention"},
    "MessageDisplay": {"turn_id": _UUID, "message_id": _UUID, "index": 0, "final": True, "delta": "Done."},
    "SubagentStart": _AGENT,
    "SubagentStop": _AGENT | _STOP | {"agent_transcript_path": ""},
    "TaskCreated": _TASK,
    "TaskCompleted": _TASK,
    "Stop": _STOP,
    "StopFailure": {"error_details": "The request failed.", "last_assistant_message": "API Error"},
    "Interrupt": {"source": "user", "reason": "stop"},
    "TeammateIdle": _MODE | {"teammate_name": "reviewer", "team_name": "team"},
    "ConfigChange": {"file_path": "{project}/.claude/settings.json"},
    "CwdChanged": {"old_cwd": "{project}", "new_cwd": "{project}"},
    "DirectoryAdded": {"directory": "{project}"},
    "FileChanged": {"event": "change"},
    "WorktreeCreate": {"name": "claude-hooks-trial"},
    "WorktreeRemove": {"worktree_path": "{project}/.claude/worktrees/claude-hooks-trial"},
    "PreCompact": {"custom_instructions": None},
    "PostCompact": {"compact_summary": "The user asked about the project."},
    "PreModelSwitch": _SWITCH,
    "PostModelSwitch": _SWITCH,
    "SessionEnd": {},
}
"""Beside the fields that every input has, and the event's subject."""

BEFORE_ANY_PROMPT = ("Setup", "SessionStart", "InstructionsLoaded")

SESSION_START_FIELDS: dict[str, dict[str, Any]] = {
    "compact": {"model": MODELS["opus"], "prompt_id": _UUID},
    **{
        source: {
            "seconds_since_last_response": 60,
            "context_tokens": 20_000,
            "prompt_cache_likely_expired": False,
            "estimated_cache_write_usd": 0,
        }
        for source in ("resume", "fork")
    },
}
