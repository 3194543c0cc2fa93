"""Across layers"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from claude_hooks.doctor.analysis import client, hooks
from claude_hooks.doctor.problem import Location, Problem, at, at_field
from claude_hooks.doctor.registry import rule
from claude_hooks.doctor.rules.examples import LOCAL_SETTINGS, SETTINGS, USER_SETTINGS, example
from claude_hooks.doctor.rules.settings.losses import describe_loss
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import JsonPath, lookup
from claude_hooks.settings.client_state import is_trusted
from claude_hooks.settings.plugins import UNTRUSTED
from claude_hooks.settings.source import SETTINGS_LAYERS, Hook, Source
from claude_hooks.spec.events import EVENTS
from claude_hooks.spec.schema import FIELD_SINCE, TYPE_SINCE
from claude_hooks.wording import count

_DENY = ("permissions", "deny")
_SUBPROJECT_FOLDERS = ("*", "packages/*", "apps/*", "services/*")
_OLDEST_CLIENT = "2.1.0"
"""Any client is taken to have the features of this version, and is not started to ask."""


@rule("warning", bad=example() | {USER_SETTINGS: {"disableAllHooks": True}}, good=example())
def hooks_switched_off(snapshot: Snapshot) -> Iterator[Problem]:
    """A setting switches hooks off.

    `disableAllHooks` in any layer of settings, such as the user's or the project's, stops the hooks
    of all of them, and only `false` in the local file undoes that. Managed settings can also allow
    only managed or plugin hooks.
    """
    if not snapshot.firing.switches:
        return
    stopped = [hook for hook in snapshot.hooks if _is_switched_off(snapshot, hook)]
    if not stopped:
        return
    key, setter = snapshot.firing.switches[0]
    if setter.layer == "managed":
        remedy = "ask the administrator of this policy"
    elif setter.layer == "local":
        remedy = "delete the key"
    else:
        remedy = f"delete the key, or set it to false in {LOCAL_SETTINGS}"
    layers = " and ".join(dict.fromkeys(hook.source.layer for hook in stopped))
    yield Problem(
        at(setter, (key,), key=True),
        message=f'"{key}" switches off {count(len(stopped), layers + " hook")}',
        cost="None of them runs, guards included.",
        remedy=remedy,
        effect="never-fires",
    )


def _is_switched_off(snapshot: Snapshot, hook: Hook) -> bool:
    reason = snapshot.firing.why_off(hook)
    return reason is not None and reason.kind == "switched-off"


_AGENT_FILE = "~/.claude/agents/reviewer.md"
_AGENT = """\
---
name: reviewer
description: Reviews a change
hooks:
  Stop:
    - hooks: [{type: command, command: "true"}]
---
"""


@rule(
    "warning",
    bad={_AGENT_FILE: _AGENT.replace("description: Reviews a change\n", "")},
    good={_AGENT_FILE: _AGENT},
)
def owner_not_loaded(snapshot: Snapshot) -> Iterator[Problem]:
    """Claude Code does not load the plugin, skill or agent that these hooks belong to.

    Its manifest or frontmatter is incomplete, or another one has the same name.
    """
    for source in snapshot.sources:
        reason = source.why_unloaded
        if not reason or reason == UNTRUSTED or not source.hooks:
            continue
        if _is_explained_by_violation(snapshot, source):
            continue
        yield Problem(
            at(source, ("hooks",), key=True),
            message=reason,
            cost="The hooks in this file never run.",
            remedy=f"complete or rename the {source.layer}",
            effect="never-fires",
        )


def _is_explained_by_violation(snapshot: Snapshot, source: Source) -> bool:
    """Whether Claude Code drops this file, or another file of the same plugin."""
    if source.dropped_by:
        return True
    return source.plugin is not None and source.plugin.root in snapshot.derived(_broken_plugins)


def _broken_plugins(snapshot: Snapshot) -> set[Path | None]:
    """The roots of the plugins in which Claude Code drops a file."""
    return {
        source.plugin.root for source in snapshot.sources if source.plugin and source.dropped_by
    }


@rule(
    "note",
    infers_intent=True,
    bad=example() | {LOCAL_SETTINGS: {"hooks": {"PreToolUse": []}}},
    good=example(),
)
def empty_override(snapshot: Snapshot) -> Iterator[Problem]:
    """An empty list seems intended to switch off the hooks of a lower layer.

    The hooks of the user's, the project's and the local settings add up, so those hooks still run.
    """
    lower_hooks: dict[str, Hook] = {}  # One for each event.
    for source in snapshot.sources:
        if source.layer not in SETTINGS_LAYERS:
            continue
        for path, hook in _attempted_overrides(source, lower_hooks):
            layer = hook.source.layer
            yield Problem(
                at(source, path),
                message=f"this does not override the {hook.event} hooks of the {layer} settings",
                cost="Layers add up, so those hooks still run.",
                remedy=f"delete it; `claude-hooks disable {hook.id}` switches one off",
                effect="no-effect",
            )
        lower_hooks |= {hook.event: hook for hook in source.hooks if not hook.dropped_by}


def _attempted_overrides(
    source: Source, lower_hooks: dict[str, Hook]
) -> Iterator[tuple[JsonPath, Hook]]:
    """Each empty list or object, with a hook of a lower layer that it leaves running."""
    events = lookup(source.value, ("hooks",))
    if not lower_hooks or not isinstance(events, dict):
        return
    if not events:
        first_hook, *_ = lower_hooks.values()
        yield ("hooks",), first_hook
    for event, groups in events.items():
        if event not in lower_hooks or not isinstance(groups, list):
            continue
        if not groups:
            yield ("hooks", event), lower_hooks[event]
        for index, group in enumerate(groups):
            if lookup(group, ("hooks",)) == []:
                yield ("hooks", event, index, "hooks"), lower_hooks[event]


@rule("note", bad=example() | {"~/.claude.json": {"projects": {}}}, good=example(), needs="machine")
def untrusted_folder(snapshot: Snapshot) -> Iterator[Problem]:
    """Claude Code's trust dialog has not been accepted for this folder.

    Until it is, an interactive session runs no hooks. `claude -p` runs them, but ignores the
    project's allow rules.
    """
    state_file = snapshot.places.machine.client_state_file
    if not snapshot.hooks or not state_file or not snapshot.files.status(state_file):
        return
    if not is_trusted(snapshot.places):
        yield Problem(
            at(snapshot.hooks[-1].source, ("hooks",), key=True),
            message="Claude Code does not trust this folder yet",
            cost="An interactive session runs no hooks here until it does.",
            remedy="start `claude` here, and accept its trust dialog",
        )


@rule("warning", bad=example() | {"$ cd packages/api": ""}, good=example(), needs="machine")
def started_in_subfolder(snapshot: Snapshot) -> Iterator[Problem]:
    """Hooks or deny rules are in a folder above the one that Claude Code is started in.

    It reads `.claude/settings.json` only from the folder that it is started in, and does not look
    upward.
    """
    for source in _settings_above(snapshot):
        loaded_actions = {hook.action for hook in snapshot.hooks}
        loaded_rules = _loaded_deny_rules(snapshot)
        lost_hooks = sum(hook.action not in loaded_actions for hook in source.hooks)
        lost_rules = sum(text not in loaded_rules for text in lookup(source.settings, _DENY, ()))
        if lost_hooks or lost_rules:
            yield Problem(
                at(source, ("hooks",) if lost_hooks else _DENY, key=True),
                message=_not_read_from_here(snapshot),
                cost=f"Off there: {describe_loss(lost_hooks, lost_rules)}.",
                remedy=f"start Claude Code in {source.path.parent.parent}",
                effect="never-fires",
            )


def _not_read_from_here(snapshot: Snapshot) -> str:
    return f"Claude Code does not read this file when it is started in {snapshot.places.project}"


def _loaded_deny_rules(snapshot: Snapshot) -> set[str]:
    rules = set()
    for layer in snapshot.setup.layers:
        rules.update(lookup(layer.settings, _DENY, ()))
    return rules


def _settings_above(snapshot: Snapshot) -> Iterator[Source]:
    """Up to the git root, and beyond it in a workspace of several repositories."""
    yield from snapshot.setup.unread_above
    places = snapshot.places
    home = places.machine.home
    for folder in (places.git_root or places.project).parents:
        if home and home in folder.parents and snapshot.files.status(folder / SETTINGS):
            yield Source.read("project", folder / SETTINGS, snapshot.files)


@rule(
    "note",
    bad={f"packages/api/{SETTINGS}": example()[SETTINGS]},
    good=example(),
    needs="machine",
)
def hooks_in_subfolder(snapshot: Snapshot) -> Iterator[Problem]:
    """The project has no hooks of its own, but a folder in it has.

    Those run only in a session that is started in that folder. Changing into it does not load them.
    """
    places = snapshot.places
    has_project_hooks = any(hook.source.layer == "project" for hook in snapshot.hooks)
    if places.project != places.git_root or has_project_hooks:
        return
    for pattern in _SUBPROJECT_FOLDERS:
        for path in sorted(places.project.glob(f"{pattern}/{SETTINGS}")):
            source = Source.read("project", path, snapshot.files)
            if not source.hooks:
                continue
            folder = places.show(path.parent.parent)
            yield Problem(
                at(source, ("hooks",), key=True),
                message=_not_read_from_here(snapshot),
                cost="Its hooks do not run.",
                remedy=f"move the hooks to {SETTINGS}, or start Claude Code in {folder}",
                effect="never-fires",
            )


class _Feature(NamedTuple):
    name: str
    since: str
    """The first version of Claude Code that has it."""
    where: Location


_OLD_CLIENT = {"~/bin/claude": "#!/bin/sh\necho '2.1.240 (Claude Code)'\n"}


@rule(
    "warning",
    bad=example(onFailure="block") | _OLD_CLIENT,
    good=example() | _OLD_CLIENT,
    needs="machine",
)
def newer_than_client(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook uses a feature that the installed Claude Code does not have yet.

    An old version skips an event or a type of handler that it does not know, and ignores an unknown
    field. If it ignores `onFailure`, a guard that fails lets the action go ahead.
    """
    reported = set()
    for hook, _ in snapshot.derived(hooks.with_events):
        for name, since, where in _features_used(hook):
            if (hook.source, name) in reported or not client.is_older(_OLDEST_CLIENT, since):
                continue
            installed = snapshot.derived(client.version)
            if installed and client.is_older(installed, since):
                reported.add((hook.source, name))
                yield Problem(
                    where,
                    message=f"{name} needs Claude Code {since}, but {installed} is installed",
                    cost="This version does not act on it.",
                    remedy="run `claude update`",
                    effect="no-effect",
                    hook=hook,
                )


def _features_used(hook: Hook) -> Iterator[_Feature]:
    event_key = at(hook.source, hook.path[:2], key=True)
    yield _Feature(hook.event, EVENTS[hook.event].since, event_key)
    kind = str(hook.handler.get("type"))
    if kind in TYPE_SINCE:
        yield _Feature(f"the type {kind}", TYPE_SINCE[kind], at_field(hook, "type"))
    for field, since in FIELD_SINCE.items():
        if field in hook.handler:
            yield _Feature(f'"{field}"', since, at_field(hook, field))
