"""What there is to know about a hook event. The events themselves are in `events.py`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from claude_hooks.spec.answers import Fields
from claude_hooks.spec.inputs import COMMON_FIELDS, TOOL_EVENT_FIELDS

HANDLER_TYPES = ("command", "http", "mcp_tool", "prompt", "agent")


class Effects(NamedTuple):
    """What an event does with a hook's answer."""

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
    """False where a block keeps Claude working. The client lets no broken hook do that."""


@dataclass(frozen=True, eq=False)
class Event:
    """The defaults describe an event that hooks can only watch."""

    name: str
    when: str
    since: str
    """The first version of Claude Code that has it."""

    # Which handlers it takes, and which of them fire.
    subject: str | None = None
    """The input field that a matcher is compared with. Without one, the matcher is ignored."""
    values: tuple[str, ...] = ()
    """Known values of the subject; the first is the usual one."""
    open_values: bool = False
    """Whether the subject can have other values too."""
    comma_lists: bool = True
    """Whether a matcher with commas, spaces or hyphens is still a plain list, and no regex."""
    types: tuple[str, ...] = ("command", "http", "mcp_tool")
    takes_if: bool = False
    violation_drops_file: bool = False
    """An invalid group or handler here makes the client skip the whole file."""

    # How a handler runs.
    timeout: float = 600
    """Seconds that a command, HTTP or MCP handler gets by default."""
    sample_input: Mapping[str, Any] = field(default_factory=dict)
    """Typical values of its own input fields, apart from the subject. `{project}` is filled in."""
    optional_input: tuple[str, ...] = ()
    """Its input fields that the sample leaves out."""
    has_prompt_id: bool = True
    has_env_file: bool = False
    """Whether a hook can set variables for Claude's commands through `$CLAUDE_ENV_FILE`."""

    # What an answer does.
    blocks: str | None = None
    """What a block does, in words for the user. `effects` says which answers count as one."""
    effects: Effects = field(default_factory=Effects)
    answer_fields: Fields | None = None
    """The fields of `hookSpecificOutput`. With None, an answer that has one is invalid."""
    replaces_builtin: bool = False
    """A hook here takes over work that the client otherwise does itself."""

    @property
    def is_tool_event(self) -> bool:
        return self.subject == "tool_name"

    @property
    def input_fields(self) -> frozenset[str]:
        """All that a hook may find on stdin."""
        fields = COMMON_FIELDS.union(self.sample_input, self.optional_input)
        if self.is_tool_event:
            return fields | TOOL_EVENT_FIELDS
        if self.subject:
            return fields | {self.subject}
        return fields
