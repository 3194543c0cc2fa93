"""The permission rules of a set-up, with its mode and its working directories."""

import copy
import os
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import combinations
from pathlib import Path
from typing import Any, Literal, NamedTuple

from claude_hooks.dispatch.matching import conditions
from claude_hooks.jsontext.document import JsonPath, lookup
from claude_hooks.settings.client_state import is_trusted
from claude_hooks.settings.permissions import why_rejected
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Source
from claude_hooks.spec.keys import KEYS, MODES_IGNORED_IN_PROJECTS, PERMISSION_LISTS

Decision = Literal["allow", "ask", "deny"]
UNTRUSTED = "Claude Code does not trust this folder yet"


class Rule(NamedTuple):
    decision: Decision
    """The list that it stands in."""
    text: str
    tool: str
    pattern: str | None
    """None if it covers every call of the tool."""
    source: Source
    position: int

    @classmethod
    def parse(cls, decision: Decision, text: str, source: Source, position: int = -1) -> "Rule":
        tool, pattern = conditions.parse(text)
        return cls(decision, text, tool, pattern, source, position)

    @property
    def path(self) -> JsonPath:
        return "permissions", self.decision, self.position

    @property
    def line(self) -> int:
        return self.source.position(self.path)[0]

    @property
    def is_valid(self) -> bool:
        return why_rejected(self.text, self.decision) is None


@lru_cache(16)
def rules_in(source: Source) -> list[Rule]:
    """As they are written, even if the client skips them. The list is shared."""
    rules = []
    for decision in PERMISSION_LISTS:
        texts = lookup(source.value, ("permissions", decision))
        if not isinstance(texts, list):
            continue
        for position, text in enumerate(texts):
            if isinstance(text, str):
                rules.append(Rule.parse(decision, text, source, position))
    return rules


class Permissions:
    def __init__(
        self, setup: Setup, mode: str | None = None, layers: list[Source] | None = None
    ) -> None:
        """Without a `mode`, the settings choose it. `layers` takes the place of the set-up's."""
        self.setup = setup
        self.layers = setup.layers if layers is None else layers
        self.places = setup.places
        self.mode_source: Source | None = None
        """The file whose `defaultMode` is in force."""
        self.mode = self._usable_mode(mode or self._default_mode())
        self.ignored: list[tuple[Rule, str]] = []
        """The rules that the client leaves out, each with the reason."""
        self.rules: list[Rule] = []
        for source in self.layers:
            for rule in rules_in(source):
                if reason := self._why_ignored(rule):
                    self.ignored.append((rule, reason))
                else:
                    self.rules.append(rule)
        self._index = _indexed(self.rules)

    def of(self, decision: Decision, tool: str) -> list[Rule]:
        return self._index.get((decision, tool), [])

    def with_rules(self, rules: Iterable[Rule]) -> "Permissions":
        """The same set-up with these rules in place of its own."""
        other = copy.copy(self)
        other.rules = list(rules)
        other._index = _indexed(other.rules)
        return other

    def once_trusted(self) -> "Permissions":
        """With the allow rules that only wait for the user to trust the folder."""
        waiting = [rule for rule, reason in self.ignored if reason == UNTRUSTED]
        return self.with_rules([*self.rules, *waiting])

    def with_directories(self, directories: Iterable[str]) -> "Permissions":
        other = copy.copy(self)
        other.directories = [*self.directories, *directories]
        return other

    @cached_property
    def directories(self) -> list[str]:
        """The working directories: where Claude Code was started, and then the additional ones."""
        directories = [str(self.places.project)]
        for source in self.layers:
            names = lookup(source.settings, ("permissions", "additionalDirectories"), [])
            if names and not self.lacks_trust(source):
                directories += filter(None, map(self._directory, names))
        return directories

    def setting(self, *path: str) -> Any:
        """The value in the highest layer that has one."""
        values = (lookup(source.settings, path) for source in reversed(self.layers))
        return next((value for value in values if value is not None), None)

    def switch(self, name: str) -> bool:
        """Whether a key of `permissions` is true in any layer where it counts."""
        key = KEYS[f"permissions.{name}"]
        sources = [source for source in self.layers if key.counts_in(source.layer)]
        return any(lookup(source.settings, ("permissions", name)) for source in sources)

    def lacks_trust(self, source: Source) -> bool:
        """Whether the file came with the repository, and the user has not accepted that yet."""
        if source.layer not in ("project", "local") or self._is_trusted:
            return False
        return source.layer == "project" or source.path in self.tracked_local_files

    @cached_property
    def tracked_local_files(self) -> set[Path]:
        from claude_hooks.git import paths_from

        paths = [each.path for each in self.layers if each.layer == "local" and each.exists]
        if not paths:
            return set()
        return paths_from(self.places, "ls-files", paths=paths)

    @cached_property
    def linked_files(self) -> set[Source]:
        """The layers whose file is that of a lower layer too, through a link."""
        existing = [source for source in self.layers if source.path.is_file()]
        pairs = combinations(existing, 2)
        return {higher for lower, higher in pairs if higher.path.samefile(lower.path)}

    @cached_property
    def _is_trusted(self) -> bool:
        return is_trusted(self.places)

    @cached_property
    def _takes_only_managed_rules(self) -> bool:
        managed = [source for source in self.layers if source.layer == "managed"]
        return any(source.settings.get("allowManagedPermissionRulesOnly") for source in managed)

    def _why_ignored(self, rule: Rule) -> str | None:
        source = rule.source
        if source.dropped_by:
            return f"Claude Code skips that whole file: {source.dropped_by.message}"
        if reason := why_rejected(rule.text, rule.decision):
            return f"it is malformed: {reason}"
        if self._takes_only_managed_rules and source.layer != "managed":
            return "allowManagedPermissionRulesOnly lets only the managed settings have rules"
        if rule.decision == "allow" and self.lacks_trust(source):
            return UNTRUSTED
        return None

    def _default_mode(self) -> str:
        for source in reversed(self.layers):
            mode: str | None = lookup(source.settings, ("permissions", "defaultMode"))
            if mode is None:
                continue
            if source.layer in ("project", "local") and mode in MODES_IGNORED_IN_PROJECTS:
                return self._users_mode()
            self.mode_source = source
            return mode
        return "default"

    def _users_mode(self) -> str:
        for source in self.layers:
            mode: str | None = lookup(source.settings, ("permissions", "defaultMode"))
            if source.layer == "user" and mode:
                self.mode_source = source
                return mode
        return "default"

    def _usable_mode(self, mode: str) -> str:
        is_bypass_off = self.setting("permissions", "disableBypassPermissionsMode") == "disable"
        if mode == "manual" or (mode == "bypassPermissions" and is_bypass_off):
            return "default"
        return mode

    def _directory(self, name: object) -> str | None:
        if not isinstance(name, str) or name.startswith("//") or "\0" in name:
            return None
        if (name == "~" or name.startswith("~/")) and self.places.machine.home:
            name = f"{self.places.machine.home}{name[1:]}"
        path = os.path.normpath(self.places.project / name)
        return path if os.path.isdir(path) else None


def _indexed(rules: list[Rule]) -> dict[tuple[Decision, str], list[Rule]]:
    index: dict[tuple[Decision, str], list[Rule]] = {}
    for rule in rules:
        index.setdefault((rule.decision, rule.tool), []).append(rule)
    return index
