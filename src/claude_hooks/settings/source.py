"""One file that holds hooks or settings, as the client reads it."""

import json
import zlib
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from claude_hooks.files import Files, Text, Unreadable, decode
from claude_hooks.jsontext.document import Document, InvalidJson, JsonPath, Lines, PastLimit
from claude_hooks.jsontext.near_json import find_problems
from claude_hooks.settings.project_files import OutsideLink
from claude_hooks.settings.validation import HANDLER_ACTIONS, Validation
from claude_hooks.settings.violations import Violation

if TYPE_CHECKING:
    from claude_hooks.settings.plugins import Plugin

SETTINGS_LAYERS = ("user", "project", "local", "flag", "managed")
"""From the lowest rank to the highest."""
_in_key_order = json.JSONEncoder(sort_keys=True).encode


class Source:
    """`layer` is one of `SETTINGS_LAYERS`, or `plugin`, `skill` or `agent`, which also have a `name`."""

    plugin: "Plugin | None" = None
    why_unloaded: str | None = None
    """Why the client leaves out a plugin's or frontmatter's hooks, for a cause outside this file."""
    replaced_events: frozenset[str] = frozenset()
    """Events for which a plugin's marketplace entry has hooks of its own, which take the place of these."""
    outside_link: OutsideLink | None = None
    """Set if the file was not read, and so counts as empty. The client does read it."""

    def __init__(self, layer: str, path: Path, saved: Text | None, name: str = "") -> None:
        self.layer, self.path, self.name = layer, path, name
        self.exists = saved is not None
        self.saved = saved or Text("")
        self.document: Document | None = None
        """What the author meant, even if a comment or a stray comma makes the client skip the file."""
        self.text_violations: list[Violation] = []
        self._parse()

    @classmethod
    def read(cls, layer: str, path: Path, files: Files, name: str = "") -> Self:
        try:
            content = files.read(path)
        except OutsideLink as link:
            source = cls(layer, path, Text(""), name)
            source.outside_link = link
            return source
        except Unreadable as error:
            source = cls(layer, path, Text(""), name)
            source.text_violations.append(Violation("unreadable", error.cause, True, span=(0, 0)))
            return source
        return cls(layer, path, decode(content.data) if content else None, name)

    def _parse(self) -> None:
        if self.saved.codec == "utf-16-be":
            self.text_violations.append(
                Violation("encoding", "the file is saved as big-endian UTF-16", True, span=(0, 0))
            )
        try:
            self.document = Document(self.text)
        except PastLimit as error:
            self.text_violations.append(Violation("too-deep", str(error), True, span=(0, 0)))
        except InvalidJson:
            problems, self.document = find_problems(self.text)
            self.text_violations += [
                Violation(problem.kind, problem.cause, True, span=(problem.start, problem.end)) for problem in problems
            ]

    @property
    def text(self) -> str:
        return self.saved.text

    @property
    def value(self) -> Any:
        """The file's value as written."""
        return self.document.value if self.document else {}

    @cached_property
    def validation(self) -> Validation:
        return Validation(self.value, only_hooks=self.layer not in SETTINGS_LAYERS)

    @cached_property
    def violations(self) -> list[Violation]:
        violations = self.validation.violations
        if self.layer == "managed" and isinstance(self.value, dict):
            # The client does not give up a whole policy for one bad value.
            violations = [violation._replace(drops_file=False) for violation in violations]
        return self.text_violations + violations

    @cached_property
    def dropped_by(self) -> Violation | None:
        """The first reason why the client skips the whole file."""
        return next((violation for violation in self.violations if violation.drops_file), None)

    @property
    def settings(self) -> dict[str, Any]:
        """What the client takes from the file."""
        return {} if self.dropped_by else self.validation.kept

    @cached_property
    def hooks(self) -> list["Hook"]:
        """Every handler as written, also the ones that the client drops."""
        seen: Counter[str] = Counter()
        hooks = []
        for event, path, group, handler, violation in self.validation.entries:
            name = hook_id(self.layer + self.name, event, group.get("matcher"), handler)
            seen[name] += 1
            unique = name if seen[name] == 1 else f"{name}-{seen[name]}"
            hooks.append(Hook(unique, self, event, path, group, handler, self.dropped_by or violation))
        return hooks

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)

    def span(self, path: JsonPath, key: bool = False) -> tuple[int, int]:
        """Offsets of the value at `path`, or of its key."""
        if not self.document:
            return 0, 0
        node = self.document.node(path)
        return (node.first, node.key_end) if key and node.key_end > node.first else (node.start, node.end)

    def violation_span(self, violation: Violation) -> tuple[int, int]:
        return violation.span or self.span(violation.path, key=violation.kind in ("unknown-event", "stray-hooks"))

    def position(self, where: JsonPath | Violation) -> tuple[int, int]:
        """Line and column."""
        return self.lines.position(
            (self.violation_span(where) if isinstance(where, Violation) else self.span(where))[0]
        )


class Hook(NamedTuple):
    id: str
    source: Source
    event: str
    path: JsonPath
    group: dict[str, Any]
    handler: dict[str, Any]
    dropped_by: Violation | None

    @property
    def matcher(self) -> Any:
        """As written: a string or None unless the hook is dropped."""
        return self.group.get("matcher")

    @property
    def group_path(self) -> JsonPath:
        return self.path if self.group is self.handler else self.path[:-2]

    @property
    def line(self) -> int:
        return self.source.position(self.path)[0]

    @property
    def action(self) -> str:
        return describe_action(self.handler)


def describe_action(handler: dict[str, Any]) -> str:
    """The command, URL, prompt or tool, for display."""
    action = next((str(handler[key]) for key in HANDLER_ACTIONS if key in handler), "")
    if "tool" in handler and "server" in handler:
        return f"{handler['server']}/{action}"
    arguments = handler.get("args")
    return " ".join([action, *map(str, arguments)]) if isinstance(arguments, list) else action


def hook_id(origin: str, event: str, matcher: Any, handler: dict[str, Any]) -> str:
    """Depends on this hook alone, so that it outlasts changes to the others."""
    identity = _in_key_order([origin, event, matcher, handler])
    return f"{zlib.crc32(identity.encode()):08x}"[:7]
