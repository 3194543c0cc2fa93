"""The fields of the JSON that a hook reads from stdin."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


COMMON_FIELDS = _words("""
    session_id transcript_path cwd hook_event_name prompt_id permission_mode agent_id agent_type effort model
    context_window scratchpad_dir""")

_TOOL = "tool_name tool_input tool_use_id mcp_server"
_STOP = "stop_hook_active last_assistant_message background_tasks session_crons"
_TASK = "task_id task_subject task_description teammate_name team_name"
_CACHE = "context_tokens prompt_cache_likely_expired estimated_cache_write_usd"
_SWITCH = f"from_model to_model requested_model source prompt_cache_warm cache_ttl pricing {_CACHE}"

EVENT_FIELDS = {
    "Setup": _words("trigger"),
    "SessionStart": _words(f"source session_title seconds_since_last_response {_CACHE}"),
    "InstructionsLoaded": _words("file_path memory_type load_reason globs trigger_file_path parent_file_path"),
    "UserPromptSubmit": _words("prompt source session_title attachments"),
    "UserPromptExpansion": _words("expansion_type command_name command_args command_source prompt"),
    "PreSkillShellCommand": _words(f"{_TOOL} command_name command_source invoked_by"),
    "PreToolUse": _words(_TOOL),
    "PermissionRequest": _words(f"{_TOOL} permission_suggestions") - {"tool_use_id"},
    "PermissionDenied": _words(f"{_TOOL} reason"),
    "Elicitation": _words("mcp_server_name message mode url elicitation_id requested_schema"),
    "ElicitationResult": _words("mcp_server_name action content mode elicitation_id"),
    "PostToolUse": _words(f"{_TOOL} tool_response duration_ms"),
    "PostToolUseFailure": _words(f"{_TOOL} error is_interrupt duration_ms"),
    "PostToolBatch": _words("tool_calls"),
    "Notification": _words("message title notification_type"),
    "MessageDisplay": _words("turn_id message_id index final delta"),
    "SubagentStart": _words(""),
    "SubagentStop": _words(f"{_STOP} agent_transcript_path"),
    "TaskCreated": _words(_TASK),
    "TaskCompleted": _words(_TASK),
    "Stop": _words(_STOP),
    "StopFailure": _words("error error_details last_assistant_message"),
    "Interrupt": _words("source reason via"),
    "TeammateIdle": _words("teammate_name team_name"),
    "ConfigChange": _words("source file_path"),
    "CwdChanged": _words("old_cwd new_cwd"),
    "DirectoryAdded": _words("directory source"),
    "FileChanged": _words("file_path event"),
    "WorktreeCreate": _words("name"),
    "WorktreeRemove": _words("worktree_path"),
    "PreCompact": _words("trigger custom_instructions"),
    "PostCompact": _words("trigger compact_summary"),
    "PreModelSwitch": _words(_SWITCH),
    "PostModelSwitch": _words(_SWITCH),
    "SessionEnd": _words("reason"),
}

ABSENT_FROM_BASH_RESPONSE = _words("exit_code exitCode returncode return_code code status success output error")
"""A command that fails goes to PostToolUseFailure, so the response has `stdout` and `stderr` but no status."""
