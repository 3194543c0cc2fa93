"""The built-in tools. The published list is incomplete, so an unknown name may well exist."""

from claude_hooks.wording import word_set, words

TOOLS = words("""
    Agent Artifact AskUserQuestion Bash ClaudeDesign CronCreate CronDelete CronList Edit
    EndConversation EnterPlanMode EnterWorktree ExitPlanMode ExitWorktree Glob Grep ListAgents
    ListMcpResourcesTool LSP Monitor NotebookEdit OfferChromeSetup PowerShell Projects
    propose_skills PushNotification Read ReadMcpResourceDirTool ReadMcpResourceTool
    ReadNotifications RemoteTrigger ReportFindings ScheduleWakeup SendFeedback SendMessage
    SendUserFile SendUserMessage SetGoal ShareOnboardingGuide ShowOnboardingRolePicker Skill
    SubagentHandback TaskCreate TaskGet TaskList TaskStop TaskUpdate TodoWrite ToolSearch
    WaitForMcpServers WebFetch WebSearch Workflow Write""")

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
    **dict.fromkeys(words("LS TaskOutput BashOutput AgentOutputTool TeamCreate TeamDelete")),
}
"""Names that no longer match anything, each with the tool that does its work now, if any."""

INPUT_FIELDS = {
    "Bash": words(
        "command description timeout run_in_background dangerouslyDisableSandbox allowed_domains"
    ),
    "PowerShell": words("command description timeout run_in_background"),
    "Monitor": words("command description timeout_ms ws"),
    "Write": words("file_path content"),
    "Edit": words("file_path old_string new_string replace_all"),
    "Read": words("file_path offset limit pages"),
    "NotebookEdit": words("notebook_path new_source cell_id cell_type edit_mode"),
    "Glob": words("pattern path"),
    "Grep": words(
        "pattern path glob type output_mode -A -B -C -i -n -o context head_limit offset multiline"
    ),
    "WebFetch": words("url prompt"),
    "WebSearch": words("query allowed_domains blocked_domains"),
    "Agent": words("prompt description subagent_type model isolation run_in_background"),
    "Skill": words("skill args"),
}
"""The fields of `tool_input`. The first is the main one."""

NOT_TEXT = word_set("""
    timeout timeout_ms run_in_background dangerouslyDisableSandbox allowed_domains blocked_domains
    replace_all offset limit head_limit multiline context -A -B -C -i -n -o""")
"""The input fields that hold a number, a boolean or a list."""

REQUIRED_FIELDS = {
    "Bash": words("command"),
    "PowerShell": words("command"),
    "Write": words("file_path content"),
    "Edit": words("file_path old_string new_string"),
    "Read": words("file_path"),
    "NotebookEdit": words("notebook_path new_source"),
    "Glob": words("pattern"),
    "Grep": words("pattern"),
    "WebFetch": words("url prompt"),
    "WebSearch": words("query"),
    "Agent": words("prompt description"),
}

SHELL_TOOLS = words("Bash Monitor PowerShell")
FILE_TOOLS = words("Read Edit Write NotebookEdit")
SEARCH_TOOLS = words("Glob Grep")

_BY_LOWER_CASE = {name.lower(): name for name in (*TOOLS, *ALIASES)}


def canonical(name: str) -> str:
    return ALIASES.get(name, name)


def names_of(tool: str) -> tuple[str, ...]:
    """A tool's name and its aliases."""
    return (tool, *(alias for alias, target in ALIASES.items() if target == tool))


def is_known(name: str) -> bool:
    return name in TOOLS or name in ALIASES


def main_field(tool: str) -> str | None:
    if tool not in INPUT_FIELDS:
        return None
    return INPUT_FIELDS[tool][0]


def with_proper_case(rule: str) -> str:
    """A permission rule or an `if`, with its tool's name written as the client knows it."""
    tool, opener, rest = rule.strip().partition("(")
    return _BY_LOWER_CASE.get(tool.strip().lower(), tool) + opener + rest
