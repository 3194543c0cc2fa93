"""The fields of the JSON that a hook reads from stdin. An event's own are in its record."""

from claude_hooks.wording import word_set

COMMON_FIELDS = word_set("""
    session_id transcript_path cwd hook_event_name prompt_id permission_mode agent_id agent_type
    effort model context_window scratchpad_dir""")

TOOL_EVENT_FIELDS = word_set("tool_name tool_input mcp_server")

ABSENT_FROM_BASH_RESPONSE = word_set("""
    exit_code exitCode returncode return_code code status success output error""")
"""The response has `stdout` and `stderr`, but no status: a failure goes to PostToolUseFailure."""
