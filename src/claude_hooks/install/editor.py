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
from claude_hooks.install.scope import Scope
from claude_hooks.jsontext.document import JsonPath, lookup
from claude_hooks.jsontext.edits import END, Delete, Edit, Insert, Put
from claude_hooks.jsontext.style import Verbatim
from claude_hooks.settings.places import Places
from claude_hooks.settings.source import Hook, Source
from claude_hooks.settings.validation import handler_schema
from claude_hooks.settings.violations import check

_NO_FILE = "missing"


def writable_source(plan: Plan, scope: str) -> Source:
    refuse_users_own(plan.places, scope)
    return Source.read(scope, plan.places.settings_file(scope), plan)


def refuse_users_own(places: Places, scope: str) -> None:
    if places.is_users_own(scope):
        raise CommandError(
            f"{places.folder(scope)} holds your user settings, where a project's path would break every other "
            "project. Use --scope user, or run this in a project"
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
                f"{documents.locate(self.source, violation)}. Claude Code ignores this whole file, so the hook would "
                "never run. `claude-hooks doctor` shows how to fix it; nothing was changed"
            )

    def edit(self, *edits: Edit) -> None:
        self.source = documents.edited(self.source, *edits)

    def register(self, event: str, group: dict[str, Any]) -> Hook:
        self.require_loading()
        self._insert_group(event, group, [])
        self._gains_hooks = True
        self.require_loading()
        return [hook for hook in self.source.hooks if hook.event == event][-1]

    def _insert_group(self, event: str, group: dict[str, Any] | Verbatim, place: list[int]) -> None:
        """Last, or where `place` says that `hooks`, the event and the group stood."""
        path: JsonPath = ("hooks", event, END)
        _, steps = documents.editable(self.source).nearest(path)
        found = lookup(self.source.value, path[:steps])
        if not found:
            self._remember_empty(path[:steps])
        if len(place) > steps and isinstance(found, list if steps == 2 else dict):
            value = [{event: [group]}, [group], group][steps]
            self.edit(Insert(path[: steps + 1], value, max(0, place[steps])))
        else:
            self.edit(Put(path, group))

    def _remember_empty(self, path: JsonPath) -> None:
        written = documents.editable(self.source).source(path)
        if path:
            self.record.was_empty[str(path[-1])] = written
        elif written != "{}":
            self.record.was_empty.setdefault("file", self.source.text if self.source.exists else _NO_FILE)

    def change(self, hook: Hook, matcher: str | None, handler: dict[str, Any]) -> None:
        """Touches only the fields that differ."""
        if matcher != hook.matcher and len(hook.group["hooks"]) > 1:
            self.take_out([hook])
            self.register(hook.event, group_of(matcher, handler))
            return
        for key in hook.handler.keys() - handler.keys():
            self.edit(Delete((*hook.path, key)))
        for key, value in handler.items():
            if hook.handler.get(key) != value:
                self.edit(Put((*hook.path, key), value))
        if matcher != hook.matcher:
            path = (*hook.group_path, "matcher")
            if matcher is None:
                self.edit(Delete(path))
            else:
                self.edit(Insert(path, matcher, 0) if hook.matcher is None else Put(path, matcher))
        self.require_loading()

    def replace_handler(self, hook: Hook, handler: dict[str, Any]) -> None:
        """Wherever the hook is kept, and even in a file that the client drops."""
        if handler == hook.handler:
            return
        if hook.path:
            gone = [Delete((*hook.path, key)) for key in hook.handler.keys() - handler.keys()]
            new = [Put((*hook.path, key), value) for key, value in handler.items() if hook.handler.get(key) != value]
            self.edit(*gone, *new)
            return
        stored = self.record.disabled[hook.id]
        text = json.dumps(handler, ensure_ascii=False)
        if hook.group.get("hooks") == [hook.handler]:
            stored["group"] = json.dumps(hook.group | {"hooks": [handler]}, ensure_ascii=False)
        stored["handler"] = text

    def take_out(self, hooks: list[Hook]) -> None:
        """Whatever is left empty goes too, unless it was there before the hooks."""
        doomed = {hook.path for hook in hooks}
        restored: list[Edit] = []
        for depth in (5, 3, 2):
            # A group goes with its last handler, an event with its last group, `hooks` with its last event.
            for parent in {path[:-1] for path in doomed if len(path) == depth}:
                children = lookup(self.source.value, parent)
                paths = {(*parent, key) for key in (children if isinstance(children, dict) else range(len(children)))}
                if paths <= doomed:
                    doomed -= paths
                    was = self.record.was_empty.pop(str(parent[-1]), "") if depth < 5 else ""
                    if "".join(was.split()) in ("null", "[]" if depth == 3 else "{}"):
                        restored.append(Put(parent, Verbatim(was)))
                    else:
                        doomed.add(parent[:-1] if depth == 5 else parent)
        self.edit(*restored, *map(self._deletion, doomed))

    def _deletion(self, path: JsonPath) -> Edit:
        """Deleting a repeated key would take the ignored earlier text with it, so such a key is only emptied."""
        repeats = {repeated for repeated, _ in documents.editable(self.source).repeated_keys()}
        return Put(path, {} if len(path) == 1 else []) if path in repeats else Delete(path)

    def stash(self, hook: Hook, name: str) -> None:
        """Move the hook to the record, with all that is needed to put it back as it was."""
        if len(hook.path) != 5:
            raise CommandError(
                f"{hook.id} is malformed and does not run. Remove it, or run `claude-hooks doctor --fix`"
            )
        document, value = documents.editable(self.source), self.source.value
        group = lookup(value, hook.group_path)
        self.record.disabled[name] = {
            "event": hook.event,
            "group": document.source(hook.group_path) if len(group["hooks"]) == 1 else json.dumps(_fields(group)),
            "handler": document.source(hook.path),
            "place": [list(value).index("hooks"), list(value["hooks"]).index(hook.event), *map(int, hook.path[2::2])],
        }
        self.take_out([hook])

    def put_back(self, hooks: list[Hook]) -> None:
        """A place holds for the file as it was then, so hooks that were disabled later return for a moment too."""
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
        place, handler = stored.get("place", []), Verbatim(stored["handler"])
        path: JsonPath = ("hooks", hook.event, *place[2:3])
        home = lookup(self.source.value, path) if len(place) == 4 else None
        if hook.group.get("hooks") == [hook.handler]:
            self._insert_group(hook.event, Verbatim(stored["group"]), place)
        elif isinstance(home, dict) and isinstance(home.get("hooks"), list) and _fields(home) == _fields(hook.group):
            self.edit(Insert((*path, "hooks", END), handler, max(0, place[3])))
        else:
            self._insert_group(hook.event, _fields(hook.group) | {"hooks": [handler]}, place)

    def twin_of(self, hook: Hook) -> Hook | None:
        """The last hook in this file that has the same event, matcher and handler."""
        wanted = (hook.event, hook.matcher, hook.handler)
        hooks = reversed(self.source.hooks)
        return next((twin for twin in hooks if (twin.event, twin.matcher, twin.handler) == wanted), None)

    def save(self, record_last: bool = False) -> None:
        """The file that gains a hook is written first, so that a kill between the two loses nothing."""
        is_gone = self._restore_empty_file()
        if self.layer == "local" and self._gains_hooks:
            git.refuse_tracked(self.plan, self.source.path)
        if self.layer == "project" and self._gains_hooks:
            git.note_ignored(self.plan, [self.source.path, *self.needed])
        is_changed = self.source.text != self._saved.text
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

    def _restore_empty_file(self) -> bool:
        """Whether the file should not exist at all."""
        if lookup(self.source.value, ("hooks",)) or self.record.disabled:
            return False
        was = self.record.was_empty.get("file")
        self.record.was_empty.clear()
        if was is not None and self.source.value == {} and "".join(was.split()) in ("", "{}"):
            self.source = Source(self.layer, self.source.path, self.source.saved._replace(text=was))
        is_linked = self.source.path.is_symlink() or has_hard_link(self.source.path)
        return was == _NO_FILE and self.source.value == {} and not is_linked


def _fields(group: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in group.items() if key != "hooks"}


def check_handler(handler: dict[str, Any]) -> None:
    for violation in check(handler, handler_schema(handler), ("the hook",), "handler", False):
        raise CommandError(f"Claude Code would drop this hook: {violation.message}")


def group_of(matcher: str | None, handler: dict[str, Any]) -> dict[str, Any]:
    return ({} if matcher is None else {"matcher": matcher}) | {"hooks": [handler]}
