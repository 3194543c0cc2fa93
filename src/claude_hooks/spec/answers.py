"""The limits and fields of a hook's answer that hold on every event."""

from typing import Any

TEXT_LIMIT = 10_000
"""Longer text is saved to a file, and Claude gets its path and a preview."""
PREVIEW_LENGTH = 2_000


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

BEHAVIOR_FIELDS: dict[str, Fields] = {
    "allow": {"updatedInput": dict, "updatedPermissions": list},
    "deny": {"message": str, "interrupt": bool},
}
"""The fields of PermissionRequest's `decision`, by its `behavior`."""
