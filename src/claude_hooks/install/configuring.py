"""Changing any setting, and refusing what the client would drop."""

from collections import Counter
from typing import Any

from claude_hooks.changes import documents
from claude_hooks.errors import CommandError
from claude_hooks.install import git
from claude_hooks.install.editor import Editor
from claude_hooks.jsontext.document import JsonPath, dotted, lookup
from claude_hooks.jsontext.edits import END, Delete, Edit, Put
from claude_hooks.settings import key_paths
from claude_hooks.settings.merging import MISSING, origins
from claude_hooks.settings.setup import Setup
from claude_hooks.spec.keys import KEYS, MODES_IGNORED_IN_PROJECTS, PERMISSION_LISTS
from claude_hooks.wording import did_you_mean
from claude_hooks_runtime.credentials import is_credential

_SURELY_A_TYPO = 0.85


def check_key(editor: Editor, path: JsonPath, force: bool) -> None:
    unknown = key_paths.first_unknown(path, _SURELY_A_TYPO)
    if not unknown or lookup(editor.source.value, path, MISSING) is not MISSING:
        return
    name, meant = unknown
    if meant and not force:
        raise CommandError(
            f"{name} is not a known setting. Did you mean {meant}? To write it all the same, add --force"
        )
    _, near = key_paths.first_unknown(path) or unknown
    advice = f". Did you mean {near}?" if near else ""
    editor.plan.warnings.append(f"{name} is not a known setting, so Claude Code may ignore it{advice}")


def save(editor: Editor) -> None:
    """The record is left alone, so that a damaged one is no obstacle."""
    plan, source = editor.plan, editor.source
    if editor.layer == "local":
        git.exclude_local_files(plan)
        if git.is_tracked(plan, source.path):
            name = plan.places.show(source.path)
            plan.warnings.append(f"git tracks {name}, so it is not private; `git rm --cached {name}` ends that")
    documents.save(plan, source)


def set_value(editor: Editor, path: JsonPath, text: str) -> bool:
    """These four return whether anything changed."""
    current = lookup(editor.source.value, path, MISSING)
    value = key_paths.typed_value(text, key_paths.schema_at(path), None if current is MISSING else current)
    if (type(value), value) == (type(current), current):
        return False
    _apply(editor, Put(path, value))
    if editor.layer == "project" and path[0] == "env" and is_credential(str(path[-1]), text):
        editor.plan.warnings.append(
            "this looks like a credential, and the team shares this file; --scope local is private"
        )
    return True


def unset(editor: Editor, path: JsonPath) -> bool:
    if lookup(editor.source.value, path, MISSING) is MISSING:
        return False
    _apply(editor, Delete(_with_emptied_parents(editor, path)))
    return True


def add_items(editor: Editor, path: JsonPath, texts: list[str]) -> bool:
    present = _list_at(editor, path)
    items = [item for item in _items(path, list(dict.fromkeys(texts))) if item not in present]
    for item in items:
        _apply(editor, Put((*path, END), item))
    return bool(items)


def remove_items(editor: Editor, path: JsonPath, texts: list[str]) -> bool:
    present, items = _list_at(editor, path), _items(path, texts)
    for text, item in zip(texts, items, strict=True):
        if item not in present:
            advice = did_you_mean(text, [entry for entry in present if isinstance(entry, str)])
            raise CommandError(f"{dotted(path)} in {editor.layer} scope does not hold {text}.{advice}")
    doomed = [(*path, place) for place, item in enumerate(present) if item in items]
    # Any other empty list stays, since it can mean "none" where no list means "all".
    if len(doomed) == len(present) and path[0] == "permissions" and path[-1] in PERMISSION_LISTS:
        doomed = [_with_emptied_parents(editor, path)]
    _apply(editor, *map(Delete, doomed))
    return True


def _items(path: JsonPath, texts: list[str]) -> list[Any]:
    return [key_paths.typed_value(text, key_paths.schema_at((*path, 0))) for text in texts]


def _list_at(editor: Editor, path: JsonPath) -> list[Any]:
    present = lookup(editor.source.value, path)
    if "array" not in key_paths.schema_at(path).get("type", "array") or "enum" in key_paths.schema_at(path):
        raise CommandError(f"{dotted(path)} is not a list; use `config set`")
    if present is not None and not isinstance(present, list):
        raise CommandError(f"{editor.source.path}: {dotted(path)} does not hold a list; `config set` can replace it")
    return present or []


def _with_emptied_parents(editor: Editor, path: JsonPath) -> JsonPath:
    while len(path) > 1 and isinstance(path[-1], str) and isinstance(path[-2], str):
        if len(lookup(editor.source.value, path[:-1])) > 1:
            break
        path = path[:-1]
    return path


def _apply(editor: Editor, *edits: Edit) -> None:
    """A file with violations can be repaired one at a time, but gets no new one."""
    before = Counter(violation.message for violation in editor.source.violations)
    is_removal = isinstance(edits[0], Delete)
    was_dropped = editor.source.dropped_by
    editor.edit(*edits)
    for violation in editor.source.violations:
        before[violation.message] -= 1
        # Some violations show only once an earlier one is fixed.
        is_uncovered = was_dropped and (is_removal or violation.path[:1] != edits[0].path[:1])
        if before[violation.message] < 0 and not is_uncovered:
            cost = "ignore the whole file" if violation.drops_file else "ignore it"
            is_partial = violation.path != edits[0].path and "required" in (violation.expected or {}) and not is_removal
            advice = f". Set all of {dotted(violation.path)} at once, as JSON" if is_partial else ""
            raise CommandError(
                f"{violation.message.rstrip('.?')}: Claude Code would {cost}. "
                f"{editor.source.path} was not changed{advice}"
            )


def warn_if_without_effect(editor: Editor, path: JsonPath) -> None:
    warn, layer = editor.plan.warnings.append, editor.layer
    if violation := editor.source.dropped_by:
        warn(f"Claude Code still ignores this whole file: {documents.locate(editor.source, violation)}")
        return
    value = lookup(editor.source.value, path, MISSING)
    if value is MISSING:
        return
    for key in (KEYS[name] for name in {dotted(path[:1]), dotted(path[:2])} if name in KEYS):
        if not key.counts_in(layer):
            warn(f"Claude Code ignores {key.name} in {layer} scope; it counts only in: {key.scopes.replace(',', ', ')}")
            return
    if path == ("permissions", "defaultMode") and layer != "user" and value in MODES_IGNORED_IN_PROJECTS:
        warn(f"Claude Code ignores the mode {value} in {layer} scope; set it with --scope user")
    setup = Setup(editor.places, editor.plan)
    for origin in origins(setup.layers, setup.merged, path):
        if any(loser.path == editor.source.path and own != origin.value for loser, own in origin.overrides):
            where = editor.places.show(origin.source.path)
            warn(f"{dotted(origin.path)} has no effect here: {origin.source.layer} scope overrides it, in {where}")
