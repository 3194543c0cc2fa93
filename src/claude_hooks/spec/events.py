"""The hook events, in lifecycle order. All that is known about an event is in its record here."""

from claude_hooks.spec.answers import Fields
from claude_hooks.spec.event import HANDLER_TYPES, Effects, Event
from claude_hooks.spec.payloads import MODELS, TOOL_INPUTS, UUID
from claude_hooks.wording import words

_LOCAL_TYPES = ("command", "mcp_tool")
_AGENTS = words("general-purpose Explore Plan")

# Effects that several events share.
_TELLS_USER = Effects("user")
_USER_MAY_BLOCK = Effects("user", takes_block=True)
_SHOWS_MESSAGES = Effects("user", shows_messages=True)
_ADDS_CONTEXT = Effects("user", takes_context=True, shows_messages=True)
_LIKE_TOOL_CALL = Effects(
    "claude", takes_block=True, takes_context=True, can_halt=True, shows_messages=True
)
_LIKE_PROMPT = _LIKE_TOOL_CALL._replace(objection_to="user", takes_text=True)
_LIKE_STOP = _LIKE_TOOL_CALL._replace(takes_on_failure=False)
_LIKE_TASK = Effects("claude", takes_block=True, shows_messages=True)

# Answer fields that several events share.
_CONTEXT: Fields = {"additionalContext": str}
_PERMISSION: Fields = {
    "permissionDecision": ("allow", "deny", "ask", "defer"),
    "permissionDecisionReason": str,
}
_ELICITATION: Fields = {"action": ("accept", "decline", "cancel"), "content": dict}

# Input that several events share.
_MODE = {"permission_mode": "default"}
_TURN = _MODE | {
    "effort": {"level": "medium"},
    "model": MODELS["opus"],
    "context_window": {"context_window_size": 1_000_000},
}
_CALL = _TURN | {"tool_use_id": "toolu_0001"}
_FINISHED_CALL = {
    "tool_name": "Bash",
    "tool_input": TOOL_INPUTS["Bash"],
    "tool_use_id": "toolu_0001",
    "tool_response": "",
}
_AGENT = {"agent_id": "a3ad85e7c6c8d490d"}
_SKILL = {"command_name": "review", "command_source": "projectSettings"}
_TASK = {"task_id": "1", "task_subject": "Add a test", "task_description": "Cover the empty input."}
_STOP = _TURN | {
    "stop_hook_active": False,
    "last_assistant_message": "Done.",
    "background_tasks": [],
    "session_crons": [],
}
_SWITCH = {
    "from_model": MODELS["sonnet"],
    "requested_model": "opus",
    "source": "command",
    "context_tokens": 0,
    "prompt_cache_warm": False,
    "cache_ttl": "5m",
    "estimated_cache_write_usd": 0,
    "pricing": "catalog",
}

_RECORDS = (
    Event(
        "Setup",
        "on --init or --maintenance",
        "2.1.10",
        subject="trigger",
        values=words("init maintenance"),
        types=_LOCAL_TYPES,
        has_prompt_id=False,
        has_env_file=True,
        answer_fields=_CONTEXT,
    ),
    Event(
        "SessionStart",
        "a session starts, resumes or is compacted",
        "1.0.62",
        subject="source",
        values=words("startup resume clear compact fork"),
        types=_LOCAL_TYPES,
        optional_input=words("""
            session_title seconds_since_last_response context_tokens prompt_cache_likely_expired
            estimated_cache_write_usd"""),
        has_prompt_id=False,
        has_env_file=True,
        effects=_ADDS_CONTEXT._replace(takes_text=True),
        answer_fields={
            **_CONTEXT,
            "initialUserMessage": str,
            "sessionTitle": str,
            "watchPaths": list,
            "reloadSkills": bool,
        },
    ),
    Event(
        "InstructionsLoaded",
        "a CLAUDE.md or rule file is loaded",
        "2.1.69",
        subject="load_reason",
        values=words("session_start nested_traversal path_glob_match include compact"),
        sample_input={"file_path": "{project}/CLAUDE.md", "memory_type": "Project"},
        optional_input=words("globs trigger_file_path parent_file_path"),
        has_prompt_id=False,
    ),
    Event(
        "UserPromptSubmit",
        "before a prompt is handled",
        "1.0.54",
        types=HANDLER_TYPES,
        timeout=30,
        sample_input=_MODE | {"prompt": "Describe this project."},
        optional_input=words("source session_title attachments"),
        blocks="the prompt is dropped",
        effects=_LIKE_PROMPT,
        answer_fields=_CONTEXT | {"sessionTitle": str, "suppressOriginalPrompt": bool},
    ),
    Event(
        "UserPromptExpansion",
        "a typed /command expands",
        "2.1.116",
        subject="command_name",
        values=("review",),
        open_values=True,
        types=HANDLER_TYPES,
        sample_input=_MODE | _SKILL | {"expansion_type": "slash_command", "command_args": ""},
        optional_input=("prompt",),
        blocks="the command is not expanded",
        effects=_LIKE_PROMPT,
        answer_fields=_CONTEXT | {"suppressOriginalPrompt": bool},
    ),
    Event(
        "PreSkillShellCommand",
        "before a skill's inline shell command",
        "2.1.332",
        subject="tool_name",
        values=words("Bash PowerShell"),
        sample_input=_CALL | _SKILL | {"invoked_by": "user"},
        blocks="the command is skipped",
        effects=_LIKE_TOOL_CALL._replace(takes_context=False),
        answer_fields=_PERMISSION | {"updatedInput": dict},
    ),
    Event(
        "PreToolUse",
        "before a tool call",
        "1.0.38",
        subject="tool_name",
        types=HANDLER_TYPES,
        takes_if=True,
        violation_drops_file=True,
        sample_input=_CALL,
        blocks="the call is denied",
        effects=_LIKE_TOOL_CALL,
        answer_fields=_PERMISSION | _CONTEXT | {"updatedInput": dict},
    ),
    Event(
        "PermissionRequest",
        "a tool call needs approval",
        "2.0.45",
        subject="tool_name",
        types=("command", "http", "mcp_tool", "prompt"),
        takes_if=True,
        violation_drops_file=True,
        sample_input=_TURN | {"permission_suggestions": []},
        blocks="the call is denied",
        effects=Effects("claude", shows_messages=True),
        answer_fields={"decision": dict},
    ),
    Event(
        "PermissionDenied",
        "auto mode refused a call",
        "2.1.89",
        subject="tool_name",
        types=HANDLER_TYPES,
        takes_if=True,
        sample_input={
            **_CALL,
            "permission_mode": "auto",
            "reason": "The call goes beyond the task.",
        },
        answer_fields={"retry": bool},
    ),
    Event(
        "Elicitation",
        "an MCP server asks for input",
        "2.1.76",
        subject="mcp_server_name",
        values=("github",),
        open_values=True,
        sample_input={
            "message": "Which one?",
            "mode": "form",
            "requested_schema": {"type": "object", "properties": {}},
        },
        optional_input=words("url elicitation_id"),
        blocks="the request is declined",
        effects=_USER_MAY_BLOCK,
        answer_fields=_ELICITATION,
    ),
    Event(
        "ElicitationResult",
        "before the answer goes to the MCP server",
        "2.1.76",
        subject="mcp_server_name",
        values=("github",),
        open_values=True,
        sample_input={"action": "accept", "content": {}, "mode": "form"},
        optional_input=("elicitation_id",),
        blocks="the answer becomes a decline",
        effects=_USER_MAY_BLOCK,
        answer_fields=_ELICITATION,
    ),
    Event(
        "PostToolUse",
        "a tool call succeeded",
        "1.0.38",
        subject="tool_name",
        types=HANDLER_TYPES,
        takes_if=True,
        sample_input=_CALL | {"duration_ms": 12},
        optional_input=("tool_response",),
        effects=_LIKE_TOOL_CALL,
        answer_fields={
            **_CONTEXT,
            "updatedToolOutput": object,
            "updatedMCPToolOutput": object,
            "classifierContext": str,
        },
    ),
    Event(
        "PostToolUseFailure",
        "a tool call failed",
        "2.1.15",
        subject="tool_name",
        types=HANDLER_TYPES,
        takes_if=True,
        sample_input=_CALL | {"error": "Exit code 1", "is_interrupt": False, "duration_ms": 12},
        effects=_LIKE_TOOL_CALL._replace(can_halt=False),
        answer_fields=_CONTEXT,
    ),
    Event(
        "PostToolBatch",
        "a batch of tool calls is done",
        "2.1.118",
        types=HANDLER_TYPES,
        sample_input=_TURN | {"tool_calls": [_FINISHED_CALL]},
        blocks="the loop halts",
        effects=_LIKE_TOOL_CALL._replace(objection_to="user"),
        answer_fields=_CONTEXT,
    ),
    Event(
        "Notification",
        "Claude Code raises a notification",
        "1.0.38",
        subject="notification_type",
        values=words("""
            permission_prompt idle_prompt auth_success elicitation_dialog elicitation_url_dialog
            elicitation_complete elicitation_response agent_needs_input agent_completed
            quota_auto_resume_fired quota_auto_resume_stale quota_auto_resume_disabled
            plugin_notification"""),
        open_values=True,
        sample_input={"message": "Claude needs your attention"},
        optional_input=("title",),
        answer_fields=_CONTEXT,
    ),
    Event(
        "MessageDisplay",
        "reply text is drawn",
        "2.1.152",
        timeout=10,
        sample_input={
            "turn_id": UUID,
            "message_id": UUID,
            "index": 0,
            "final": True,
            "delta": "Done.",
        },
        answer_fields={"displayContent": str},
    ),
    Event(
        "SubagentStart",
        "a subagent starts",
        "2.0.43",
        subject="agent_type",
        values=_AGENTS,
        open_values=True,
        sample_input=_AGENT,
        effects=_ADDS_CONTEXT,
        answer_fields=_CONTEXT,
    ),
    Event(
        "SubagentStop",
        "a subagent finishes",
        "1.0.41",
        subject="agent_type",
        values=_AGENTS,
        open_values=True,
        types=HANDLER_TYPES,
        sample_input=_AGENT | _STOP | {"agent_transcript_path": ""},
        blocks="the subagent keeps working",
        effects=_LIKE_STOP,
        answer_fields=_CONTEXT,
    ),
    Event(
        "TaskCreated",
        "a task is created",
        "2.1.84",
        types=HANDLER_TYPES,
        sample_input=_TASK,
        optional_input=words("teammate_name team_name"),
        blocks="the task is undone",
        effects=_LIKE_TASK,
    ),
    Event(
        "TaskCompleted",
        "a task is being closed",
        "2.1.33",
        types=HANDLER_TYPES,
        sample_input=_TASK,
        optional_input=words("teammate_name team_name"),
        blocks="the task stays open",
        effects=_LIKE_TASK._replace(takes_on_failure=False),
    ),
    Event(
        "Stop",
        "Claude finishes a reply",
        "1.0.38",
        types=HANDLER_TYPES,
        sample_input=_STOP,
        blocks="Claude keeps working",
        effects=_LIKE_STOP,
        answer_fields=_CONTEXT,
    ),
    Event(
        "StopFailure",
        "an API error ends the turn",
        "2.1.78",
        subject="error",
        values=words("""
            rate_limit overloaded authentication_failed oauth_org_not_allowed account_on_hold
            verification_required billing_error invalid_request model_not_found server_error
            max_output_tokens cloud_credential_error unknown"""),
        comma_lists=False,
        sample_input={
            "error_details": "The request failed.",
            "last_assistant_message": "API Error",
        },
    ),
    Event(
        "Interrupt",
        "the turn is interrupted",
        "2.1.335",
        sample_input={"source": "user", "reason": "stop"},
        optional_input=("via",),
    ),
    Event(
        "TeammateIdle",
        "a teammate is about to go idle",
        "2.1.33",
        types=HANDLER_TYPES,
        sample_input=_MODE | {"teammate_name": "reviewer", "team_name": "team"},
        blocks="the teammate keeps working",
        effects=_LIKE_STOP._replace(takes_context=False),
    ),
    Event(
        "ConfigChange",
        "a settings or skill file changes",
        "2.1.49",
        subject="source",
        values=words("project_settings user_settings local_settings policy_settings skills"),
        sample_input={"file_path": "{project}/.claude/settings.json"},
        blocks="the change is not applied",
        effects=Effects(takes_block=True),
    ),
    Event(
        "CwdChanged",
        "the working directory changes",
        "2.1.83",
        sample_input={"old_cwd": "{project}", "new_cwd": "{project}"},
        has_env_file=True,
        effects=_SHOWS_MESSAGES,
        answer_fields={"watchPaths": list},
    ),
    Event(
        "DirectoryAdded",
        "a directory is added to the session",
        "2.1.219",
        subject="source",
        values=words("slash_command register_repo_root"),
        sample_input={"directory": "{project}"},
    ),
    Event(
        "FileChanged",
        "a watched file changes",
        "2.1.83",
        subject="file_path",
        values=(".envrc",),
        open_values=True,
        comma_lists=False,
        sample_input={"event": "change"},
        has_env_file=True,
        effects=_SHOWS_MESSAGES,
        answer_fields={"watchPaths": list},
    ),
    Event(
        "WorktreeCreate",
        "in place of git's worktree creation",
        "2.1.50",
        sample_input={"name": "claude-hooks-trial"},
        blocks="the worktree is not created",
        effects=_TELLS_USER,
        answer_fields={"worktreePath": str},
        replaces_builtin=True,
    ),
    Event(
        "WorktreeRemove",
        "a worktree that a hook made is removed",
        "2.1.50",
        sample_input={"worktree_path": "{project}/.claude/worktrees/claude-hooks-trial"},
        blocks="the removal fails",
        effects=_TELLS_USER,
        replaces_builtin=True,
    ),
    Event(
        "PreCompact",
        "before compaction",
        "1.0.48",
        subject="trigger",
        values=words("manual auto"),
        sample_input={"custom_instructions": None},
        blocks="compaction is cancelled",
        effects=_USER_MAY_BLOCK,
    ),
    Event(
        "PostCompact",
        "after compaction",
        "2.1.76",
        subject="trigger",
        values=words("manual auto"),
        sample_input={"compact_summary": "The user asked about the project."},
        effects=_TELLS_USER,
    ),
    Event(
        "PreModelSwitch",
        "before a requested model switch",
        "2.1.251",
        subject="to_model",
        values=(MODELS["opus"],),
        open_values=True,
        timeout=30,
        sample_input=_SWITCH,
        optional_input=("prompt_cache_likely_expired",),
        blocks="the switch is cancelled",
        effects=_USER_MAY_BLOCK,
        answer_fields=_PERMISSION | {"permissionDecision": ("allow", "deny", "ask")},
    ),
    Event(
        "PostModelSwitch",
        "after a model switch",
        "2.1.251",
        subject="to_model",
        values=(MODELS["opus"],),
        open_values=True,
        timeout=30,
        sample_input=_SWITCH,
        optional_input=("prompt_cache_likely_expired",),
        effects=_ADDS_CONTEXT._replace(takes_text=True),
        answer_fields=_CONTEXT,
    ),
    Event(
        "SessionEnd",
        "the session closes",
        "1.0.85",
        subject="reason",
        values=words("other clear resume logout prompt_input_exit"),
        timeout=1.5,
        effects=_TELLS_USER,
    ),
)

EVENTS = {event.name: event for event in _RECORDS}
STOP_EVENTS = tuple(event.name for event in _RECORDS if "stop_hook_active" in event.sample_input)
PROMPT_EVENTS = tuple(event.name for event in _RECORDS if event.effects == _LIKE_PROMPT)
ENV_FILE_EVENTS = tuple(event.name for event in _RECORDS if event.has_env_file)


def effects(event: str) -> Effects:
    """Under a name that is no event, an answer has none."""
    if event not in EVENTS:
        return Effects()
    return EVENTS[event].effects
