"""The hook events, in lifecycle order."""

from typing import NamedTuple

HANDLER_TYPES = ("command", "http", "mcp_tool", "prompt", "agent")
_NO_MODEL = ("command", "http", "mcp_tool")
_LOCAL = ("command", "mcp_tool")


class Event(NamedTuple):
    name: str
    when: str
    since: str
    subject: str | None = None
    """The input field that a matcher is compared with. Without one, the matcher is ignored."""
    values: tuple[str, ...] = ()
    """Known values of the subject; the first is the usual one."""
    open_values: bool = False
    types: tuple[str, ...] = _NO_MODEL
    blocks: str | None = None
    """What a block does, where the event can be blocked."""
    timeout: float = 600
    """Seconds that a command, HTTP or MCP handler gets by default."""
    takes_if: bool = False
    fault_drops_file: bool = False
    """An invalid group or handler here makes the client skip the whole file."""
    replaces_builtin: bool = False
    """A hook here takes over work that the client otherwise does itself."""
    comma_lists: bool = True
    """Whether a plain matcher may hold commas, spaces and hyphens without turning into a regex."""

    @property
    def is_tool_event(self) -> bool:
        return self.subject == "tool_name"


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


_AGENTS = _words("general-purpose Explore Plan")
_MODELS = _words("claude-opus-5-6")
_NOTIFICATIONS = _words("""
    permission_prompt idle_prompt auth_success elicitation_dialog elicitation_url_dialog elicitation_complete
    elicitation_response agent_needs_input agent_completed quota_auto_resume_fired quota_auto_resume_stale
    quota_auto_resume_disabled plugin_notification""")
_API_ERRORS = _words("""
    rate_limit overloaded authentication_failed oauth_org_not_allowed account_on_hold verification_required
    billing_error invalid_request model_not_found server_error max_output_tokens cloud_credential_error unknown""")
_ALL = HANDLER_TYPES

# fmt: off
_ROWS = (
    Event("Setup", "on --init or --maintenance", "2.1.10", "trigger", _words("init maintenance"), types=_LOCAL),
    Event("SessionStart", "a session starts, resumes or is compacted", "1.0.62", "source",
          _words("startup resume clear compact fork"), types=_LOCAL),
    Event("InstructionsLoaded", "a CLAUDE.md or rule file is loaded", "2.1.69", "load_reason",
          _words("session_start nested_traversal path_glob_match include compact")),
    Event("UserPromptSubmit", "before a prompt is handled", "1.0.54", types=_ALL,
          blocks="the prompt is dropped", timeout=30),
    Event("UserPromptExpansion", "a typed /command expands", "2.1.116", "command_name", ("review",), True,
          types=_ALL, blocks="the command is not expanded"),
    Event("PreSkillShellCommand", "before a skill's inline shell command", "2.1.332", "tool_name",
          _words("Bash PowerShell"), blocks="the command is skipped"),
    Event("PreToolUse", "before a tool call", "1.0.38", "tool_name", types=_ALL,
          blocks="the call is denied", takes_if=True, fault_drops_file=True),
    Event("PermissionRequest", "a tool call needs approval", "2.0.45", "tool_name", types=(*_NO_MODEL, "prompt"),
          blocks="the call is denied", takes_if=True, fault_drops_file=True),
    Event("PermissionDenied", "auto mode refused a call", "2.1.89", "tool_name", types=_ALL, takes_if=True),
    Event("Elicitation", "an MCP server asks for input", "2.1.76", "mcp_server_name", ("github",), True,
          blocks="the request is declined"),
    Event("ElicitationResult", "before the answer goes to the MCP server", "2.1.76", "mcp_server_name",
          ("github",), True, blocks="the answer becomes a decline"),
    Event("PostToolUse", "a tool call succeeded", "1.0.38", "tool_name", types=_ALL, takes_if=True),
    Event("PostToolUseFailure", "a tool call failed", "2.1.15", "tool_name", types=_ALL, takes_if=True),
    Event("PostToolBatch", "a batch of tool calls is done", "2.1.118", types=_ALL, blocks="the loop halts"),
    Event("Notification", "Claude Code raises a notification", "1.0.38", "notification_type", _NOTIFICATIONS, True),
    Event("MessageDisplay", "reply text is drawn", "2.1.152", timeout=10),
    Event("SubagentStart", "a subagent starts", "2.0.43", "agent_type", _AGENTS, True),
    Event("SubagentStop", "a subagent finishes", "1.0.41", "agent_type", _AGENTS, True, types=_ALL,
          blocks="the subagent keeps working"),
    Event("TaskCreated", "a task is created", "2.1.84", types=_ALL, blocks="the task is undone"),
    Event("TaskCompleted", "a task is being closed", "2.1.33", types=_ALL, blocks="the task stays open"),
    Event("Stop", "Claude finishes a reply", "1.0.38", types=_ALL, blocks="Claude keeps working"),
    Event("StopFailure", "an API error ends the turn", "2.1.78", "error", _API_ERRORS, comma_lists=False),
    Event("Interrupt", "the turn is interrupted", "2.1.335"),
    Event("TeammateIdle", "a teammate is about to go idle", "2.1.33", types=_ALL,
          blocks="the teammate keeps working"),
    Event("ConfigChange", "a settings or skill file changes", "2.1.49", "source",
          _words("project_settings user_settings local_settings policy_settings skills"),
          blocks="the change is not applied"),
    Event("CwdChanged", "the working directory changes", "2.1.83"),
    Event("DirectoryAdded", "a directory is added to the session", "2.1.219", "source",
          _words("slash_command register_repo_root")),
    Event("FileChanged", "a watched file changes", "2.1.83", "file_path", (".envrc",), True, comma_lists=False),
    Event("WorktreeCreate", "in place of git's worktree creation", "2.1.50",
          blocks="the worktree is not created", replaces_builtin=True),
    Event("WorktreeRemove", "a worktree that a hook made is removed", "2.1.50",
          blocks="the removal fails", replaces_builtin=True),
    Event("PreCompact", "before compaction", "1.0.48", "trigger", _words("manual auto"),
          blocks="compaction is cancelled"),
    Event("PostCompact", "after compaction", "2.1.76", "trigger", _words("manual auto")),
    Event("PreModelSwitch", "before a requested model switch", "2.1.251", "to_model", _MODELS, True,
          blocks="the switch is cancelled", timeout=30),
    Event("PostModelSwitch", "after a model switch", "2.1.251", "to_model", _MODELS, True, timeout=30),
    Event("SessionEnd", "the session closes", "1.0.85", "reason",
          _words("other clear resume logout prompt_input_exit"), timeout=1.5),
)
# fmt: on

EVENTS = {event.name: event for event in _ROWS}
