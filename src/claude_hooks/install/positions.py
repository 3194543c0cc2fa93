"""Where a hook is kept: in its settings file, or in the record while it is disabled."""

from enum import Enum, auto
from typing import Any, NamedTuple

from claude_hooks.jsontext.document import JsonPath
from claude_hooks.settings.source import Hook

HOOKS: JsonPath = ("hooks",)


class HookState(Enum):
    ENABLED = auto()
    """In the settings, in a group's list of handlers. The client may drop it for another reason."""
    MALFORMED = auto()
    """In the settings, but without its group or without the event's list of groups."""
    DISABLED = auto()
    """In the record, and so without a path in the settings."""

    @classmethod
    def of(cls, hook: Hook) -> "HookState":
        match hook.path:
            case ():
                return cls.DISABLED
            case ("hooks", _event, _group, "hooks", _handler):
                return cls.ENABLED
            case _:
                return cls.MALFORMED


class Position(NamedTuple):
    """The index of a handler, and of each part around it, among its siblings. None if unknown."""

    hooks_key: int | None = None
    event: int | None = None
    group: int | None = None
    handler: int | None = None

    @classmethod
    def of(cls, hook: Hook, settings: dict[str, Any]) -> "Position":
        """For an enabled hook in these settings."""
        _, event, group, _, handler = hook.path
        return cls(
            hooks_key=list(settings).index("hooks"),
            event=list(settings["hooks"]).index(event),
            group=int(group),
            handler=int(handler),
        )

    @classmethod
    def from_record(cls, place: list[int]) -> "Position":
        """A list that was edited by hand may have any length."""
        if len(place) <= len(cls._fields):
            return cls(*place)
        hooks_key, event, group, *_ = place
        return cls(hooks_key, event, group)

    def for_record(self) -> list[int]:
        return [index for index in self if index is not None]
