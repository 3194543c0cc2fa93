"""Changing any setting, and refusing what the client would drop."""

from collections import Counter
from typing import Any

from claude_hooks.changes import documents
from claude_hooks.errors import CommandError
from claude_hooks.install import git
from claude_hooks.install.editor import Editor
from claude_hooks.install.rule_remarks import other_places
from claude_hooks.jsontext.document import JsonPath, dotted, lookup
from claude_hooks.jsontext.edits import END, Delete, Edit, Put
from claude_hooks.settings import key_paths
from claude_hooks.settings.merging import MISSING, origins
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.violations import Violation
from claude_hooks.spec.keys import KEYS, MODES_IGNORED_IN_PROJECTS, PERMISSION_LISTS
from claude_hooks.wording import did_you_mean
from claude_hooks_runtime.credentials import is_credential

_SURELY_A_TYPO = 0.85
"""From this similarity to a known key on, an unknown one is refused and not only warned about."""


def check_key(editor: Editor, path: JsonPath, force: bool) -> None:
    unknown = key_paths.first_unknown(path, _SURELY_A_TYPO)
    if not unknown or lookup(editor.source.value, path, MISSING) is not MISSING:
        return
    name, correction = unknown
    if correction and not force:
        raise CommandError(
            f"{name} is not a known setting. Did you mean {correction}? "
            "To write it all the same, add --force"
        )
    _, suggestion = key_paths.first_unknown(path) or unknown
    warning = f"{name} is not a known setting, so Claude Code may ignore it"
    if suggestion:
        warning += f". Did you mean {suggestion}?"
    editor.plan.warnings.append(warning)


def save(editor: Editor) -> None:
    """The record is left alone, so that a damaged one is no obstacle."""
    plan = editor.plan
    source = editor.source
    if editor.layer == "local":
        git.exclude_local_files(plan)
        if git.is_tracked(plan, source.path):
            name = plan.places.show(source.path)
            plan.warnings.append(
                f"git tracks {name}, so it is not private; `git rm --cached {name}` ends that"
            )
    documents.save(plan, source)


def set_value(editor: Editor, path: JsonPath, text: str) -> bool:
    """Returns whether anything changed, as do `unset`, `add_items` and `remove_items`."""
    current = lookup(editor.source.value, path, MISSING)
    schema = key_paths.schema_at(path)
    value = key_paths.typed_value(text, schema, None if current is MISSING else current)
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
    present = _list_at(editor, path)
    items = _items(path, texts)
    for text, item in zip(texts, items, strict=True):
        if item not in present:
            advice = did_you_mean(text, [entry for entry in present if isinstance(entry, str)])
            if places := other_places(editor, path, text):
                advice = f" It stands in {places}; name that with --scope."
            raise CommandError(
                f"{dotted(path)} in {editor.layer} scope does not hold {text}.{advice}"
            )
    removed = [(*path, index) for index, item in enumerate(present) if item in items]
    # Any other empty list stays, since it can mean "none" where no list means "all".
    if len(removed) == len(present) and _is_permission_list(path):
        removed = [_with_emptied_parents(editor, path)]
    _apply(editor, *map(Delete, removed))
    return True


def _is_permission_list(path: JsonPath) -> bool:
    return path[0] == "permissions" and path[-1] in PERMISSION_LISTS


def _items(path: JsonPath, texts: list[str]) -> list[Any]:
    return [key_paths.typed_value(text, key_paths.schema_at((*path, 0))) for text in texts]


def _list_at(editor: Editor, path: JsonPath) -> list[Any]:
    schema = key_paths.schema_at(path)
    if "array" not in schema.get("type", "array") or "enum" in schema:
        raise CommandError(f"{dotted(path)} is not a list; use `config set`")
    present = lookup(editor.source.value, path)
    if present is None:
        return []
    if not isinstance(present, list):
        raise CommandError(
            f"{editor.source.path}: {dotted(path)} does not hold a list; "
            "`config set` can replace it"
        )
    return present


def _with_emptied_parents(editor: Editor, path: JsonPath) -> JsonPath:
    while len(path) > 1 and isinstance(path[-1], str) and isinstance(path[-2], str):
        if len(lookup(editor.source.value, path[:-1])) > 1:
            break
        path = path[:-1]
    return path


def _apply(editor: Editor, *edits: Edit) -> None:
    """A file's violations can be fixed one at a time, but it gets no new one."""
    old_violations = Counter(violation.message for violation in editor.source.violations)
    was_dropped = editor.source.dropped_by
    editor.edit(*edits)
    for violation in editor.source.violations:
        if old_violations[violation.message] > 0:
            old_violations[violation.message] -= 1
            continue
        # Some violations show only once an earlier one is fixed.
        if was_dropped and not _could_cause(edits[0], violation):
            continue
        raise _refusal(editor, edits[0], violation)


def _could_cause(edit: Edit, violation: Violation) -> bool:
    return not isinstance(edit, Delete) and violation.path[:1] == edit.path[:1]


def _refusal(editor: Editor, edit: Edit, violation: Violation) -> CommandError:
    cost = "ignore the whole file" if violation.drops_file else "ignore it"
    message = (
        f"{violation.message.rstrip('.?')}: Claude Code would {cost}. "
        f"{editor.source.path} was not changed"
    )
    sets_a_part = not isinstance(edit, Delete) and violation.path != edit.path
    if sets_a_part and violation.expected and "required" in violation.expected:
        message += f". Set all of {dotted(violation.path)} at once, as JSON"
    return CommandError(message)


def warn_if_without_effect(editor: Editor, path: JsonPath) -> None:
    warn = editor.plan.warnings.append
    layer = editor.layer
    if violation := editor.source.dropped_by:
        cause = documents.locate(editor.source, violation)
        warn(f"Claude Code still ignores this whole file: {cause}")
        return
    value = lookup(editor.source.value, path, MISSING)
    if value is MISSING:
        return
    for name in (dotted(path[:1]), dotted(path[:2])):
        key = KEYS.get(name)
        if key and not key.counts_in(layer):
            scopes = key.scopes.replace(",", ", ")
            warn(f"Claude Code ignores {key.name} in {layer} scope; it counts only in: {scopes}")
            return
    is_projects_mode = path == ("permissions", "defaultMode") and layer != "user"
    if is_projects_mode and value in MODES_IGNORED_IN_PROJECTS:
        warn(f"Claude Code ignores the mode {value} in {layer} scope; set it with --scope user")
    _warn_if_overridden(editor, path)


def _warn_if_overridden(editor: Editor, path: JsonPath) -> None:
    setup = Setup(editor.places, editor.plan)
    for origin in origins(setup.layers, setup.merged, path):
        losers = [source.path for source, value in origin.overrides if value != origin.value]
        if editor.source.path in losers:
            where = editor.places.show(origin.source.path)
            editor.plan.warnings.append(
                f"{dotted(origin.path)} has no effect here: "
                f"{origin.source.layer} scope overrides it, in {where}"
            )
