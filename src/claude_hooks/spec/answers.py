"""What each event does with a hook's answer, and the fields that an answer may have."""

from typing import Any, Literal, NamedTuple

TEXT_LIMIT = 10_000
"""Longer text is saved to a file, and Claude gets its path and a preview."""
PREVIEW_LENGTH = 2_000


class Effects(NamedTuple):
    objection_to: Literal["claude", "user"] | None = None
    """Who is shown stderr on exit 2, or the reason of a block."""
    takes_block: bool = False
    """Whether `decision: "block"` counts."""
    takes_context: bool = False
    takes_text: bool = False
    """Whether plain stdout on exit 0 is context for Claude."""
    can_halt: bool = False
    """Whether `continue: false` ends the turn."""
    shows_messages: bool = False
    """Whether the user is shown a `systemMessage`, and a notice when the hook fails."""
    takes_on_failure: bool = True


_TOOL = Effects("claude", takes_block=True, takes_context=True, can_halt=True, shows_messages=True)
_PROMPT = _TOOL._replace(objection_to="user", takes_text=True)
_STOP = _TOOL._replace(takes_on_failure=False)
_START = Effects("user", takes_context=True, shows_messages=True)
_TASK = Effects("claude", takes_block=True, shows_messages=True)

_EFFECTS = {
    "SessionStart": _START._replace(takes_text=True),
    "UserPromptSubmit": _PROMPT,
    "UserPromptExpansion": _PROMPT,
    "PreSkillShellCommand": _TOOL._replace(takes_context=False),
    "PreToolUse": _TOOL,
    "PermissionRequest": Effects("claude", shows_messages=True),
    "PostToolUse": _TOOL,
    "PostToolUseFailure": _TOOL._replace(can_halt=False),
    "PostToolBatch": _TOOL._replace(objection_to="user"),
    "SubagentStart": _START,
    "SubagentStop": _STOP,
    "Stop": _STOP,
    "TaskCreated": _TASK,
    "TaskCompleted": _TASK._replace(takes_on_failure=False),
    "TeammateIdle": _STOP._replace(takes_context=False),
    "ConfigChange": Effects(takes_block=True),
    "PostModelSwitch": _START._replace(takes_text=True),
    **dict.fromkeys(("PreCompact", "PreModelSwitch", "Elicitation", "ElicitationResult"), Effects("user", True)),
    **dict.fromkeys(("CwdChanged", "FileChanged"), Effects("user", shows_messages=True)),
    **dict.fromkeys(("SessionEnd", "PostCompact", "WorktreeCreate", "WorktreeRemove"), Effects("user")),
}

STOP_EVENTS = ("Stop", "SubagentStop")
PROMPT_EVENTS = ("UserPromptSubmit", "UserPromptExpansion")
ENV_FILE_EVENTS = ("SessionStart", "Setup", "CwdChanged", "FileChanged")


def effects(event: str) -> Effects:
    return _EFFECTS.get(event, Effects())


Fields = dict[str, Any]
"""For each field its Python type, or the tuple of its allowed values."""

COMMON_FIELDS: Fields = {
    "continue": bool,
    "suppressOutput": bool,
    "stopReason": str,
    "decision": ("approve", "block"),
    "reason": str,
    "systemMessage": str,
    "terminalSequence": str,
    "hookSpecificOutput": dict,
}

_CONTEXT: Fields = {"additionalContext": str}
_PERMISSION: Fields = {"permissionDecision": ("allow", "deny", "ask", "defer"), "permissionDecisionReason": str}
_ELICITATION: Fields = {"action": ("accept", "decline", "cancel"), "content": dict}

SPECIFIC_FIELDS: dict[str, Fields] = {
    **dict.fromkeys(("Setup", "PostToolUseFailure", "PostToolBatch", "Notification", "SubagentStart"), _CONTEXT),
    **dict.fromkeys((*STOP_EVENTS, "PostModelSwitch"), _CONTEXT),
    **dict.fromkeys(("Elicitation", "ElicitationResult"), _ELICITATION),
    **{event: {"watchPaths": list} for event in ("CwdChanged", "FileChanged")},
    "SessionStart": _CONTEXT
    | {"initialUserMessage": str, "sessionTitle": str, "watchPaths": list, "reloadSkills": bool},
    "UserPromptSubmit": _CONTEXT | {"sessionTitle": str, "suppressOriginalPrompt": bool},
    "UserPromptExpansion": _CONTEXT | {"suppressOriginalPrompt": bool},
    "PreSkillShellCommand": _PERMISSION | {"updatedInput": dict},
    "PreToolUse": _PERMISSION | _CONTEXT | {"updatedInput": dict},
    "PermissionRequest": {"decision": dict},
    "PermissionDenied": {"retry": bool},
    "PostToolUse": _CONTEXT | {"updatedToolOutput": object, "updatedMCPToolOutput": object, "classifierContext": str},
    "MessageDisplay": {"displayContent": str},
    "WorktreeCreate": {"worktreePath": str},
    "PreModelSwitch": _PERMISSION | {"permissionDecision": ("allow", "deny", "ask")},
}
"""The fields of `hookSpecificOutput`. On any other event, having one makes the answer invalid."""

BEHAVIOR_FIELDS: dict[str, Fields] = {
    "allow": {"updatedInput": dict, "updatedPermissions": list},
    "deny": {"message": str, "interrupt": bool},
}
"""The fields of PermissionRequest's `decision`, by its `behavior`."""
