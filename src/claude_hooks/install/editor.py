"""Putting hooks into one scope's settings file and taking them out again."""

import itertools
import json
from pathlib import Path
from typing import Any

from claude_hooks.changes import documents
from claude_hooks.changes.plan import Plan
from claude_hooks.errors import CommandError
from claude_hooks.files import has_hard_link
from claude_hooks.install import git
from claude_hooks.install.positions import HOOKS, HookState, Position
from claude_hooks.install.removal import removal_edits, without_whitespace
from claude_hooks.install.scope import Scope
from claude_hooks.jsontext.document import JsonPath, lookup
from claude_hooks.jsontext.edits import END, Delete, Edit, Insert, Put
from claude_hooks.jsontext.style import Verbatim
from claude_hooks.settings.places import Places
from claude_hooks.settings.source import Hook, Source
from claude_hooks.settings.validation import handler_schema
from claude_hooks.settings.violations import check

_NO_FILE = "missing"
"""In the record, in place of the text of a settings file that did not exist."""


_Group = dict[str, Any] | Verbatim


def writable_source(plan: Plan, scope: str) -> Source:
    refuse_users_own(plan.places, scope)
    return Source.read(scope, plan.places.settings_file(scope), plan)


def refuse_users_own(places: Places, scope: str) -> None:
    if places.is_users_own(scope):
        raise CommandError(
            f"{places.folder(scope)} holds your user settings, where a project's path would "
            "break every other project. Use --scope user, or run this in a project"
        )


class Editor(Scope):
    """Edits gather in `source` and `record`, and reach the plan with `save`."""

    def __init__(self, plan: Plan, source: Source) -> None:
        super().__init__(plan.places, plan, source)
        self.plan = plan
        self.anywhere = self.layer == "user"
        self.needed: list[Path] = []
        """The files that the new hooks cannot do without."""
        self._saved = source
        self._gains_hooks = False
        documents.editable(source)

    def require_loading(self) -> None:
        if violation := self.source.dropped_by:
            raise CommandError(
                f"{documents.locate(self.source, violation)}. "
                "Claude Code ignores this whole file, so the hook would never run. "
                "`claude-hooks doctor` shows how to fix it; nothing was changed"
            )

    def edit(self, *edits: Edit) -> None:
        self.source = documents.edited(self.source, *edits)

    def register(self, event: str, group: dict[str, Any]) -> Hook:
        self.require_loading()
        self._insert_group(event, group, Position())
        self._gains_hooks = True
        self.require_loading()
        return [hook for hook in self.source.hooks if hook.event == event][-1]

    def _insert_group(self, event: str, group: _Group, position: Position) -> None:
        """At the position as far as it is known, and otherwise last."""
        path: JsonPath = (*HOOKS, event, END)
        _, steps = documents.editable(self.source).nearest(path)
        existing = path[:steps]
        container = lookup(self.source.value, existing)
        if not container:
            self._remember_empty(existing)
        # The outermost part that is missing is inserted, with the rest inside it.
        if existing == () and isinstance(container, dict) and position.hooks_key is not None:
            self._insert(HOOKS, {event: [group]}, position.hooks_key)
        elif existing == HOOKS and isinstance(container, dict) and position.event is not None:
            self._insert((*HOOKS, event), [group], position.event)
        elif existing == path[:-1] and isinstance(container, list) and position.group is not None:
            self._insert(path, group, position.group)
        else:
            self.edit(Put(path, group))

    def _insert(self, path: JsonPath, value: Any, index: int) -> None:
        self.edit(Insert(path, value, max(0, index)))

    def _remember_empty(self, path: JsonPath) -> None:
        written = documents.editable(self.source).source(path)
        if path:
            self.record.was_empty[str(path[-1])] = written
        elif written != "{}":
            text = self.source.text if self.source.exists else _NO_FILE
            self.record.was_empty.setdefault("file", text)

    def change(self, hook: Hook, matcher: str | None, handler: dict[str, Any]) -> None:
        """Touches only the fields that differ."""
        if matcher != hook.matcher and len(hook.group["hooks"]) > 1:
            self.take_out([hook])
            self.register(hook.event, group_of(matcher, handler))
            return
        for edit in _field_edits(hook, handler):
            self.edit(edit)
        if matcher != hook.matcher:
            self.edit(_matcher_edit(hook, matcher))
        self.require_loading()

    def replace_handler(self, hook: Hook, handler: dict[str, Any]) -> None:
        """Wherever the hook is kept, and even in a file that the client drops."""
        if handler == hook.handler:
            return
        if not hook.is_disabled:
            self.edit(*_field_edits(hook, handler))
            return
        stored = self.record.disabled[hook.id]
        if _is_alone_in_group(hook):
            stored["group"] = json.dumps(hook.group | {"hooks": [handler]}, ensure_ascii=False)
        stored["handler"] = json.dumps(handler, ensure_ascii=False)

    def take_out(self, hooks: list[Hook]) -> None:
        """Whatever is left empty goes too, unless it was there before the hooks."""
        document = documents.editable(self.source)
        self.edit(*removal_edits(document, hooks, self.record.was_empty))

    def stash(self, hook: Hook, name: str) -> None:
        """Move the hook to the record, with all that is needed to put it back as it was."""
        if HookState.of(hook) is not HookState.ENABLED:
            raise CommandError(
                f"{hook.id} is malformed and does not run. "
                "Remove it, or run `claude-hooks doctor --fix`"
            )
        document = documents.editable(self.source)
        group = lookup(document.value, hook.group_path)
        if len(group["hooks"]) == 1:
            group_text = document.source(hook.group_path)
        else:
            group_text = json.dumps(_group_fields(group))
        self.record.disabled[name] = {
            "event": hook.event,
            "group": group_text,
            "handler": document.source(hook.path),
            "place": Position.of(hook, document.value).for_record(),
        }
        self.take_out([hook])

    def put_back(self, hooks: list[Hook]) -> None:
        """Move disabled hooks back to the settings.

        A position holds for the file as it was then, so the hooks that were disabled later return
        for a moment too.
        """
        ids = {hook.id for hook in hooks}
        since = list(itertools.dropwhile(lambda hook: hook.id not in ids, self.disabled_hooks))
        for hook in reversed(since):
            self._restore(hook)
        for hook in since:
            if hook.id not in ids and (twin := self.twin_of(hook)):
                self.stash(twin, hook.id)
        if hooks:
            self.require_loading()

    def _restore(self, hook: Hook) -> None:
        stored = self.record.disabled.pop(hook.id)
        position = Position.from_record(stored.get("place", []))
        if _is_alone_in_group(hook):
            self._insert_group(hook.event, Verbatim(stored["group"]), position)
            return
        handler = Verbatim(stored["handler"])
        if position.group is not None and position.handler is not None:
            group_path = (*HOOKS, hook.event, position.group)
            if _is_same_group(lookup(self.source.value, group_path), hook.group):
                self._insert((*group_path, "hooks", END), handler, position.handler)
                return
        self._insert_group(hook.event, _group_fields(hook.group) | {"hooks": [handler]}, position)

    def twin_of(self, hook: Hook) -> Hook | None:
        """The last hook in this file that has the same event, matcher and handler."""
        wanted = (hook.event, hook.matcher, hook.handler)
        for other in self.source.hooks[::-1]:
            if (other.event, other.matcher, other.handler) == wanted:
                return other
        return None

    def save(self, record_last: bool = False) -> None:
        """The file that gains a hook is written first, so that a kill in between loses nothing."""
        is_gone = self._restore_empty_file()
        is_changed = self.source.text != self._saved.text
        if self._gains_hooks:
            self._check_git()
        if self.layer == "local" and is_changed and not is_gone:
            git.exclude_local_files(self.plan)
        has_templates = any(map(self.template_of, self.hooks))
        if not record_last:
            self.record.save(self.plan, has_templates)
        if is_gone:
            self.plan.delete(self.source.path, anywhere=self.anywhere)
            self.plan.spare_folders.append(self.folder)
        elif is_changed:
            documents.save(self.plan, self.source)
        self.record.save(self.plan, has_templates)
        self._saved = self.source

    def _check_git(self) -> None:
        """A local hook must stay out of git, and a project's hook must get in."""
        if self.layer == "local":
            git.refuse_tracked(self.plan, self.source.path)
        elif self.layer == "project":
            git.note_ignored(self.plan, [self.source.path, *self.needed])

    def _restore_empty_file(self) -> bool:
        """Returns whether the file should not exist at all."""
        if lookup(self.source.value, HOOKS) or self.record.disabled:
            return False
        old_text = self.record.was_empty.get("file")
        self.record.was_empty.clear()
        if old_text is None or self.source.value != {}:
            return False
        path = self.source.path
        if old_text == _NO_FILE:
            return not path.is_symlink() and not has_hard_link(path)
        if without_whitespace(old_text) in ("", "{}"):
            self.source = Source(self.layer, path, self.source.saved._replace(text=old_text))
        return False

    def delete_file(self, path: Path) -> None:
        """With the folders that this leaves empty, up to the scope's folder."""
        self.plan.delete(path, anywhere=self.anywhere)
        folders = [folder for folder in path.parents if self.folder in folder.parents]
        self.plan.spare_folders += folders


def _field_edits(hook: Hook, handler: dict[str, Any]) -> list[Edit]:
    """The edits that turn the hook's handler into this one."""
    edits: list[Edit] = [Delete((*hook.path, key)) for key in hook.handler.keys() - handler.keys()]
    for key, value in handler.items():
        if hook.handler.get(key) != value:
            edits.append(Put((*hook.path, key), value))
    return edits


def _matcher_edit(hook: Hook, matcher: str | None) -> Edit:
    path = (*hook.group_path, "matcher")
    if matcher is None:
        return Delete(path)
    if hook.matcher is None:
        return Insert(path, matcher, 0)
    return Put(path, matcher)


def _is_alone_in_group(hook: Hook) -> bool:
    return hook.group.get("hooks") == [hook.handler]


def _is_same_group(candidate: Any, group: dict[str, Any]) -> bool:
    """Whatever handlers each of them holds."""
    if not isinstance(candidate, dict) or not isinstance(candidate.get("hooks"), list):
        return False
    return _group_fields(candidate) == _group_fields(group)


def _group_fields(group: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in group.items() if key != "hooks"}


def check_handler(handler: dict[str, Any]) -> None:
    violations = check(handler, handler_schema(handler), ("the hook",), "handler", drops_file=False)
    if violations:
        raise CommandError(f"Claude Code would drop this hook: {violations[0].message}")


def group_of(matcher: str | None, handler: dict[str, Any]) -> dict[str, Any]:
    if matcher is None:
        return {"hooks": [handler]}
    return {"matcher": matcher, "hooks": [handler]}
