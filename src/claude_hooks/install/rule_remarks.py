"""What to tell a user who adds or removes a permission rule, about the other rules."""

from collections.abc import Iterator

from claude_hooks.install.editor import Editor
from claude_hooks.jsontext.document import JsonPath, lookup
from claude_hooks.permissions.dead_rules import defect_of
from claude_hooks.permissions.overlaps import Overlaps
from claude_hooks.permissions.rules import Permissions, Rule, rules_in
from claude_hooks.permissions.secrets import holds_secret
from claude_hooks.permissions.suggestions import allows_everything
from claude_hooks.settings.setup import Setup
from claude_hooks.spec.keys import PERMISSION_LISTS

_LISTS = [("permissions", decision) for decision in PERMISSION_LISTS]


def after_adding(editor: Editor, path: JsonPath, texts: list[str]) -> None:
    if path not in _LISTS:
        return
    permissions = Permissions(Setup(editor.places, editor.plan))
    overlaps = Overlaps(permissions)
    for source in permissions.layers:
        if source.path != editor.source.path:
            continue
        for rule in rules_in(source):
            if rule.decision == path[-1] and rule.text in texts:
                editor.plan.warnings += _remarks(overlaps, rule)


def _remarks(overlaps: Overlaps, rule: Rule) -> Iterator[str]:
    if holds_secret(rule):
        yield f"{rule.text} holds a password or token, which is now saved as plain text"
    if rule.decision == "allow" and allows_everything(rule) and not defect_of(rule):
        yield f"{rule.text} amounts to allowing every command"
    if defect := defect_of(rule):
        advice = f"; write {defect.replacement}" if defect.replacement else ""
        yield f"{rule.text} does not do what it seems to: {defect.message}{advice}"
    elif other := next(overlaps.overriding(rule), None):
        named = overlaps.name(other, rule)
        yield f"{rule.text} has no effect: it is overridden by {named}"
    elif other := overlaps.weakened_denial(rule):
        named = overlaps.name(other, rule)
        yield f"{rule.text} wins over {named}, so Claude Code now asks about that command"
    elif other := next(overlaps.covering(rule, rule.decision), None):
        yield f"{rule.text} is already covered by {other.text} {overlaps.place(other, rule)}"


def after_removing(editor: Editor, path: JsonPath, texts: list[str]) -> None:
    for text in texts:
        if places := other_places(editor, path, text):
            editor.plan.warnings.append(f"{text} still stands in {places}")


def other_places(editor: Editor, path: JsonPath, text: str) -> str:
    """The other files whose list holds the item, for a message. Empty if there is none."""
    places = []
    for source in Setup(editor.places, editor.plan).layers:
        items = lookup(source.value, path)
        if source.path != editor.source.path and isinstance(items, list) and text in items:
            places.append(f"{source.layer} scope, in {editor.places.show(source.path)}")
    return " and ".join(places)
