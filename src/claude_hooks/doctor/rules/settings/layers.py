"""Across layers"""

from collections.abc import Iterator

from claude_hooks.doctor.analysis import client, hooks
from claude_hooks.doctor.problem import Location, Problem, at, at_field
from claude_hooks.doctor.registry import rule
from claude_hooks.doctor.rules.examples import example
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import JsonPath, lookup
from claude_hooks.settings.client_state import is_trusted
from claude_hooks.settings.plugins import UNTRUSTED
from claude_hooks.settings.source import SETTINGS_LAYERS, Hook, Source
from claude_hooks.spec.events import EVENTS
from claude_hooks.spec.schema import FIELD_SINCE, TYPE_SINCE
from claude_hooks.wording import count

_FILE = ".claude/settings.json"
_LOCAL = ".claude/settings.local.json"
_DENY = ("permissions", "deny")
_OLD_CLIENT = {
    "~/bin/claude": "#!/bin/sh\necho '2.1.240 (Claude Code)'\n",
}
_ANY_CLIENT_HAS = "2.1.0"
"""No client is started to ask its version for a feature that is older."""


@rule("warning", bad=example() | {"~/.claude/settings.json": {"disableAllHooks": True}}, good=example())
def hooks_switched_off(snapshot: Snapshot) -> Iterator[Problem]:
    """A setting switches hooks off.

    `disableAllHooks` in any layer stops the hooks of all of them, and only `false` in the local file undoes that.
    Managed settings can also allow managed or plugin hooks alone.
    """
    for key, setter in snapshot.firing.switches[:1]:
        off = [hook for hook in snapshot.hooks if (why := snapshot.firing.why_off(hook)) and why.kind == "switched-off"]
        if off:
            layers = " and ".join(dict.fromkeys(hook.source.layer for hook in off))
            remedy = "delete the key" + f", or set it to false in {_LOCAL}" * (setter.layer != "local")
            yield Problem(
                at(setter, (key,), key=True),
                f'"{key}" switches off {count(len(off), layers + " hook")}',
                "None of them runs, guards included.",
                "ask the administrator of this policy" if setter.layer == "managed" else remedy,
                "never-fires",
            )


_AGENT = """\
---
name: reviewer
description: Reviews a change
hooks:
  Stop:
    - hooks: [{type: command, command: "true"}]
---
"""
_AGENT_FILE = "~/.claude/agents/reviewer.md"


@rule("warning", bad={_AGENT_FILE: _AGENT.replace("description: Reviews a change\n", "")}, good={_AGENT_FILE: _AGENT})
def owner_not_loaded(snapshot: Snapshot) -> Iterator[Problem]:
    """Claude Code leaves out the plugin, skill or agent that these hooks belong to.

    Its manifest or frontmatter is incomplete, or another one has the same name.
    """
    dropped = {source.plugin.root for source in snapshot.sources if source.plugin and source.dropped_by}
    for source in snapshot.sources:
        is_explained = source.dropped_by or (source.plugin and source.plugin.root in dropped)
        if (why := source.why_unloaded) and why != UNTRUSTED and source.hooks and not is_explained:
            where, cost = at(source, ("hooks",), key=True), "The hooks in this file never run."
            yield Problem(where, why, cost, f"complete or rename the {source.layer}", "never-fires")


@rule("note", infers_intent=True, bad=example() | {_LOCAL: {"hooks": {"PreToolUse": []}}}, good=example())
def empty_override(snapshot: Snapshot) -> Iterator[Problem]:
    """An empty list seems meant to switch off the hooks of a lower layer.

    Hooks add up across layers, so they still run.
    """
    below: dict[str, Hook] = {}
    for source in snapshot.sources:
        if source.layer not in SETTINGS_LAYERS:
            continue
        for event, path in _empty_places(source) if below else ():
            if hook := below.get(event) if event else next(iter(below.values())):
                yield Problem(
                    at(source, path),
                    f"this does not override the {hook.event} hooks of the {hook.source.layer} settings",
                    "Layers add up, so those hooks still run.",
                    f"delete it; `claude-hooks disable {hook.id}` switches one off",
                    "no-effect",
                )
        below |= {hook.event: hook for hook in source.hooks if not hook.dropped_by}


def _empty_places(source: Source) -> Iterator[tuple[str, JsonPath]]:
    table = lookup(source.value, ("hooks",))
    if table == {}:
        yield "", ("hooks",)
    for event, groups in table.items() if isinstance(table, dict) else ():
        if groups == []:
            yield event, ("hooks", event)
        for index, group in enumerate(groups if isinstance(groups, list) else ()):
            if lookup(group, ("hooks",)) == []:
                yield event, ("hooks", event, index, "hooks")


@rule("note", bad=example() | {"~/.claude.json": {"projects": {}}}, good=example(), needs="machine")
def untrusted_folder(snapshot: Snapshot) -> Iterator[Problem]:
    """Claude Code's trust dialog has not been accepted for this folder.

    Until it is, an interactive session runs no hooks. `claude -p` runs them, but ignores the project's allow rules.
    """
    state_file = snapshot.places.machine.client_state_file
    if snapshot.hooks and state_file and snapshot.files.status(state_file) and not is_trusted(snapshot.places):
        yield Problem(
            at(snapshot.hooks[-1].source, ("hooks",), key=True),
            "Claude Code does not trust this folder yet",
            "An interactive session runs no hooks here until it does.",
            "start `claude` here, and accept its trust dialog",
        )


@rule("warning", bad=example() | {"$ cd packages/api": ""}, good=example(), needs="machine")
def started_in_subfolder(snapshot: Snapshot) -> Iterator[Problem]:
    """Hooks or deny rules stand in a folder above the one that Claude Code is started in.

    It reads `.claude/settings.json` only from that very folder, and does not look upward.
    """
    for source in _settings_above(snapshot):
        here = {hook.action for hook in snapshot.hooks}
        denied = {text for layer in snapshot.setup.layers for text in lookup(layer.settings, _DENY, ())}
        lost = {
            "hook": sum(hook.action not in here for hook in source.hooks),
            "deny rule": sum(text not in denied for text in lookup(source.settings, _DENY, ())),
        }
        if any(lost.values()):
            yield Problem(
                at(source, ("hooks",) if lost["hook"] else _DENY, key=True),
                f"Claude Code does not read this file when it is started in {snapshot.places.project}",
                f"Off there: {' and '.join(count(number, noun) for noun, number in lost.items() if number)}.",
                f"start Claude Code in {source.path.parent.parent}",
                "never-fires",
            )


def _settings_above(snapshot: Snapshot) -> Iterator[Source]:
    """Up to the git root, and beyond it in a workspace of several repositories."""
    yield from snapshot.setup.unread_above
    places, home = snapshot.places, snapshot.places.machine.home
    for folder in (places.git_root or places.project).parents:
        if home and home in folder.parents and snapshot.files.status(folder / _FILE):
            yield Source.read("project", folder / _FILE, snapshot.files)


@rule("note", bad={f"packages/api/{_FILE}": example()[_FILE]}, good=example(), needs="machine")
def hooks_in_subfolder(snapshot: Snapshot) -> Iterator[Problem]:
    """The project has no hooks of its own, but a folder in it has.

    Those run only in a session that is started in that folder. Changing into it does not load them.
    """
    project = snapshot.places.project
    if project != snapshot.places.git_root or any(hook.source.layer == "project" for hook in snapshot.hooks):
        return
    for pattern in ("*", "packages/*", "apps/*", "services/*"):
        for path in sorted(project.glob(f"{pattern}/{_FILE}")):
            if (source := Source.read("project", path, snapshot.files)).hooks:
                message = f"Claude Code does not read this file when it is started in {project}"
                remedy = (
                    f"move the hooks to {_FILE}, or start Claude Code in {snapshot.places.show(path.parent.parent)}"
                )
                yield Problem(at(source, ("hooks",), key=True), message, "Its hooks do not run.", remedy, "never-fires")


@rule(
    "warning",
    bad=example(onFailure="block") | _OLD_CLIENT,
    good=example() | _OLD_CLIENT,
    needs="machine",
)
def newer_than_client(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook uses a feature that the installed Claude Code does not have yet.

    An old client skips an event or a type that it does not know, and ignores a field: with `onFailure`, the guard
    then fails open.
    """
    reported = set()
    for hook, _ in snapshot.derived(hooks.with_events):
        for name, since, where in _features(hook):
            installed = snapshot.derived(client.version) if client.is_older(_ANY_CLIENT_HAS, since) else None
            if installed and client.is_older(installed, since) and (hook.source, name) not in reported:
                reported.add((hook.source, name))
                message = f"{name} needs Claude Code {since}, but {installed} is installed"
                cost = "This version does not act on it."
                yield Problem(where, message, cost, "run `claude update`", "no-effect", hook=hook)


def _features(hook: Hook) -> Iterator[tuple[str, str, Location]]:
    kind = str(hook.handler.get("type"))
    yield hook.event, EVENTS[hook.event].since, at(hook.source, hook.path[:2], key=True)
    if kind in TYPE_SINCE:
        yield f"the type {kind}", TYPE_SINCE[kind], at_field(hook, "type")
    yield from (
        (f'"{field}"', since, at_field(hook, field)) for field, since in FIELD_SINCE.items() if field in hook.handler
    )
