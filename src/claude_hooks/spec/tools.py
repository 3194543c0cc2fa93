"""The built-in tools. The published list is incomplete, so an unknown name is no proof of a mistake."""


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


TOOLS = _words("""
    Agent Artifact AskUserQuestion Bash ClaudeDesign CronCreate CronDelete CronList Edit EndConversation
    EnterPlanMode EnterWorktree ExitPlanMode ExitWorktree Glob Grep ListAgents ListMcpResourcesTool LSP Monitor
    NotebookEdit OfferChromeSetup PowerShell Projects propose_skills PushNotification Read ReadMcpResourceDirTool
    ReadMcpResourceTool ReadNotifications RemoteTrigger ReportFindings ScheduleWakeup SendFeedback SendMessage
    SendUserFile SendUserMessage SetGoal ShareOnboardingGuide ShowOnboardingRolePicker Skill SubagentHandback
    TaskCreate TaskGet TaskList TaskStop TaskUpdate TodoWrite ToolSearch WaitForMcpServers WebFetch WebSearch
    Workflow Write""")

ALIASES = {
    "Task": "Agent",
    "KillShell": "TaskStop",
    "KillBash": "TaskStop",
    "ListPeers": "ListAgents",
    "Brief": "SendUserMessage",
    "ProposeGoal": "SetGoal",
    "ListMcpResources": "ListMcpResourcesTool",
    "ReadMcpResource": "ReadMcpResourceTool",
    "ReadMcpResourceDir": "ReadMcpResourceDirTool",
}
"""Old names that still work in matchers and rules."""

FORMER_TOOLS: dict[str, str | None] = {
    "MultiEdit": "Edit",
    "View": "Read",
    "SlashCommand": "Skill",
    **dict.fromkeys(_words("LS TaskOutput BashOutput AgentOutputTool TeamCreate TeamDelete")),
}
"""Names that no longer match anything, each with the tool that does its work now, if there is one."""

INPUT_FIELDS = {
    "Bash": _words("command description timeout run_in_background dangerouslyDisableSandbox allowed_domains"),
    "PowerShell": _words("command description timeout run_in_background"),
    "Monitor": _words("command description timeout_ms ws"),
    "Write": _words("file_path content"),
    "Edit": _words("file_path old_string new_string replace_all"),
    "Read": _words("file_path offset limit pages"),
    "NotebookEdit": _words("notebook_path new_source cell_id cell_type edit_mode"),
    "Glob": _words("pattern path"),
    "Grep": _words("pattern path glob type output_mode -A -B -C -i -n -o context head_limit offset multiline"),
    "WebFetch": _words("url prompt"),
    "WebSearch": _words("query allowed_domains blocked_domains"),
    "Agent": _words("prompt description subagent_type model isolation run_in_background"),
    "Skill": _words("skill args"),
}
"""The fields of `tool_input`. The first is the main one."""

NOT_TEXT = frozenset(
    _words("""
    timeout timeout_ms run_in_background dangerouslyDisableSandbox allowed_domains blocked_domains replace_all offset
    limit head_limit multiline context -A -B -C -i -n -o""")
)
"""The input fields that hold a number, a boolean or a list."""

REQUIRED_FIELDS = {
    "Bash": _words("command"),
    "PowerShell": _words("command"),
    "Write": _words("file_path content"),
    "Edit": _words("file_path old_string new_string"),
    "Read": _words("file_path"),
    "NotebookEdit": _words("notebook_path new_source"),
    "Glob": _words("pattern"),
    "Grep": _words("pattern"),
    "WebFetch": _words("url prompt"),
    "WebSearch": _words("query"),
    "Agent": _words("prompt description"),
}

SHELL_TOOLS = _words("Bash Monitor PowerShell")
FILE_TOOLS = _words("Read Edit Write NotebookEdit")
SEARCH_TOOLS = _words("Glob Grep")


def canonical(name: str) -> str:
    return ALIASES.get(name, name)


def names_of(tool: str) -> tuple[str, ...]:
    """A tool's name and its aliases."""
    return (tool, *(alias for alias, target in ALIASES.items() if target == tool))


def is_known(name: str) -> bool:
    return name in TOOLS or name in ALIASES


def main_field(tool: str) -> str | None:
    return INPUT_FIELDS[tool][0] if tool in INPUT_FIELDS else None
