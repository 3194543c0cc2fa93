"""The table of the files that Claude Code would load, with which `doctor` starts."""

from claude_hooks.doctor.analysis import client
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import lookup
from claude_hooks.report.terminal import Part, Styled, escape_newlines, say, say_table
from claude_hooks.settings.source import SETTINGS_LAYERS, Source
from claude_hooks.spec.keys import PERMISSION_LISTS
from claude_hooks.wording import count


def say_layers(snapshot: Snapshot) -> None:
    places = snapshot.places
    say(Styled(_client_name(snapshot), "bold"), f", started in {places.project}")
    others = [source for source in snapshot.sources if source.layer not in SETTINGS_LAYERS]
    rows = [
        (source.layer, escape_newlines(places.show(source.path)), _state(snapshot, source))
        for source in [*snapshot.setup.layers, *others]
    ]
    say_table(rows, indent="  ")
    say()


def _client_name(snapshot: Snapshot) -> str:
    if version := snapshot.derived(client.version_on_disk):
        return f"Claude Code {version}"
    if snapshot.derived(client.program):
        return "Claude Code"
    return "Claude Code (not on PATH)"


def _state(snapshot: Snapshot, source: Source) -> Part:
    if not source.exists:
        return Styled("no file", "dim")
    contents = count(len(source.hooks), "hook")
    rules = _count_permission_rules(source)
    if rules:
        contents += f", {count(rules, 'permission rule')}"
    if source.dropped_by:
        if source.hooks or rules:
            return Styled(f"ignored: {contents} lost", "red")
        return Styled("ignored", "red")
    if hooks_off := _count_hooks_off(snapshot, source):
        return Styled(f"{contents}; {count(hooks_off, 'hook')} off", "yellow")
    return contents


def _count_permission_rules(source: Source) -> int:
    lists = [lookup(source.value, ("permissions", name)) for name in PERMISSION_LISTS]
    return sum(len(rules) for rules in lists if isinstance(rules, list))


def _count_hooks_off(snapshot: Snapshot, source: Source) -> int:
    causes = map(snapshot.firing.why_off, source.hooks)
    return sum(1 for off in causes if off and off.kind != "duplicate")
