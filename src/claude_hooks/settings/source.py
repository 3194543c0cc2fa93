"""One file that holds hooks or settings, as the client reads it."""

import json
import zlib
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from claude_hooks.files import Files, Text, Unreadable, decode
from claude_hooks.jsontext.document import Document, InvalidJson, JsonPath, Lines, PastLimit
from claude_hooks.jsontext.near_json import find_problems
from claude_hooks.settings.project_files import OutsideLink
from claude_hooks.settings.validation import HANDLER_ACTIONS, Validation
from claude_hooks.settings.violations import Violation

SETTINGS_LAYERS = ("user", "project", "local", "flag", "managed")
"""From the lowest rank to the highest."""
_in_key_order = json.JSONEncoder(sort_keys=True).encode


class Plugin(NamedTuple):
    """The plugin that a source belongs to."""

    id: str
    name: str
    root: Path
    data: Path
    enabled_in: str
    """The layer that enables it."""


class Source:
    """`layer` is one of `SETTINGS_LAYERS`, or else `plugin`, `skill` or `agent`, with a `name`."""

    plugin: Plugin | None = None
    why_unloaded: str | None = None
    """Why the client leaves out a plugin's or frontmatter's hooks, for a cause outside the file."""
    replaced_events: frozenset[str] = frozenset()
    """Events for which the hooks in a plugin's marketplace entry take the place of these."""
    outside_link: OutsideLink | None = None
    """Set if the file was not read, and so counts as empty. The client does read it."""

    def __init__(self, layer: str, path: Path, saved: Text | None, name: str = "") -> None:
        self.layer = layer
        self.path = path
        self.name = name
        self.exists = saved is not None
        self.saved = saved or Text("")
        self.document: Document | None = None
        """What the author meant, even if the client skips the file for a comment or a comma."""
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
            source.text_violations.append(Violation.of_text("unreadable", error.cause))
            return source
        if not content:
            return cls(layer, path, None, name)
        return cls(layer, path, decode(content.data), name)

    def _parse(self) -> None:
        if self.saved.codec == "utf-16-be":
            message = "the file is saved as big-endian UTF-16"
            self.text_violations.append(Violation.of_text("encoding", message))
        try:
            self.document = Document(self.text)
        except PastLimit as error:
            self.text_violations.append(Violation.of_text("too-deep", str(error)))
        except InvalidJson:
            problems, self.document = find_problems(self.text)
            for problem in problems:
                span = (problem.start, problem.end)
                self.text_violations.append(Violation.of_text(problem.kind, problem.cause, span))

    @property
    def text(self) -> str:
        return self.saved.text

    @property
    def value(self) -> Any:
        """The file's value as written."""
        if not self.document:
            return {}
        return self.document.value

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
        if self.dropped_by:
            return {}
        return self.validation.kept

    @cached_property
    def hooks(self) -> list["Hook"]:
        """Every handler as written, also the ones that the client drops."""
        seen: Counter[str] = Counter()
        hooks = []
        for entry in self.validation.entries:
            matcher = entry.group.get("matcher")
            name = hook_id(self.layer + self.name, entry.event, matcher, entry.handler)
            seen[name] += 1
            if seen[name] > 1:
                name = f"{name}-{seen[name]}"
            hook = Hook(
                id=name,
                source=self,
                event=entry.event,
                path=entry.path,
                group=entry.group,
                handler=entry.handler,
                dropped_by=self.dropped_by or entry.violation,
            )
            hooks.append(hook)
        return hooks

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)

    def span(self, path: JsonPath, key: bool = False) -> tuple[int, int]:
        """Offsets of the value at `path`, or of its key."""
        if not self.document:
            return 0, 0
        node = self.document.node(path)
        if key and node.key_end > node.first:
            return node.first, node.key_end
        return node.start, node.end

    def violation_span(self, violation: Violation) -> tuple[int, int]:
        if violation.span:
            return violation.span
        return self.span(violation.path, key=violation.kind in ("unknown-event", "stray-hooks"))

    def position(self, where: JsonPath | Violation) -> tuple[int, int]:
        """Line and column."""
        if isinstance(where, Violation):
            start, _ = self.violation_span(where)
        else:
            start, _ = self.span(where)
        return self.lines.position(start)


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
    def is_disabled(self) -> bool:
        """Such a hook is kept in the record, and so has no path in the settings."""
        return not self.path

    @property
    def group_path(self) -> JsonPath:
        if self.group is self.handler:
            return self.path  # The handler stands where a group should.
        return self.path[:-2]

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
    if isinstance(arguments, list):
        return " ".join([action, *map(str, arguments)])
    return action


def hook_id(origin: str, event: str, matcher: Any, handler: dict[str, Any]) -> str:
    """Depends on this hook alone, so that it outlasts changes to the others."""
    identity = _in_key_order([origin, event, matcher, handler])
    return f"{zlib.crc32(identity.encode()):08x}"[:7]
