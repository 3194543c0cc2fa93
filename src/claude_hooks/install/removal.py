"""The edits that take hooks out of a settings file, with whatever they leave empty."""

from claude_hooks.install.positions import HOOKS, HookState
from claude_hooks.jsontext.document import Document, JsonPath, lookup
from claude_hooks.jsontext.edits import Delete, Edit, Put
from claude_hooks.jsontext.style import Verbatim
from claude_hooks.settings.source import Hook


def removal_edits(document: Document, hooks: list[Hook], was_empty: dict[str, str]) -> list[Edit]:
    """A group goes with its last handler, an event with its last group, and so up to `hooks`.

    What `was_empty` lists was there before the hooks, and gets its old text back instead. The
    entries that are used up are taken out of `was_empty`.
    """
    removal = _Removal(document, hooks, was_empty)
    for group in {hook.group_path for hook in hooks if HookState.of(hook) is HookState.ENABLED}:
        removal.collapse_group(group)
    for event in {hook.event for hook in hooks}:
        removal.collapse((*HOOKS, event), empty_text="[]")
    removal.collapse(HOOKS, empty_text="{}")
    return removal.edits()


def without_whitespace(text: str) -> str:
    return "".join(text.split())


class _Removal:
    def __init__(self, document: Document, hooks: list[Hook], was_empty: dict[str, str]) -> None:
        self._document = document
        self._was_empty = was_empty
        self._deleted = {hook.path for hook in hooks}
        self._restored: list[Edit] = []

    def collapse_group(self, group: JsonPath) -> None:
        """If all of its handlers go, delete the group instead."""
        handlers = self._members((*group, "hooks"))
        if handlers <= self._deleted:
            self._deleted -= handlers
            self._deleted.add(group)

    def collapse(self, container: JsonPath, empty_text: str) -> None:
        """If all of its members go, delete the container instead, or restore its old text."""
        members = self._members(container)
        if not members or not members <= self._deleted:
            return
        self._deleted -= members
        old_text = self._was_empty.pop(str(container[-1]), "")
        if without_whitespace(old_text) in ("null", empty_text):
            self._restored.append(Put(container, Verbatim(old_text)))
        else:
            self._deleted.add(container)

    def edits(self) -> list[Edit]:
        return [*self._restored, *map(self._deletion, self._deleted)]

    def _members(self, container: JsonPath) -> set[JsonPath]:
        value = lookup(self._document.value, container)
        if isinstance(value, dict):
            return {(*container, key) for key in value}
        if isinstance(value, list):
            return {(*container, index) for index in range(len(value))}
        return set()

    def _deletion(self, path: JsonPath) -> Edit:
        """A repeated key is only emptied: deleting it would take the ignored earlier text too."""
        repeated_paths = {repeated for repeated, _ in self._document.repeated_keys()}
        if path not in repeated_paths:
            return Delete(path)
        if path == HOOKS:
            return Put(path, {})
        return Put(path, [])
