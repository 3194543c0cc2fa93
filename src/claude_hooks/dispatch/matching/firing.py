"""Which hooks are off whatever the call, and which of the others fire for one call."""

import json
import ntpath
from collections.abc import Collection, Hashable
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from claude_hooks.dispatch.matching import conditions, matchers
from claude_hooks.dispatch.matching.command_rules import wildcard_matches
from claude_hooks.dispatch.matching.matcher_problems import why_never_fires
from claude_hooks.dispatch.running.payloads import Payload
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Hook, Source
from claude_hooks.spec.event import Event
from claude_hooks.spec.events import EVENTS

Kind = Literal[
    # Whatever the call.
    "other-folder",
    "file-dropped",
    "hook-dropped",
    "not-loaded",
    "switched-off",
    "url-not-allowed",
    "unsupported-type",
    "duplicate",
    # For this call.
    "inactive",
    "matcher",
    "slow-regex",
    "if",
]
_IDENTITY = {"command": ("command", "args"), "http": ("url",), "mcp_tool": ("server", "tool", "input")}


class Off(NamedTuple):
    kind: Kind
    reason: str
    instead: Hook | None = None
    """For a duplicate, the copy that runs."""


class Match(NamedTuple):
    hook: Hook
    off: Off | None
    reason: str

    @property
    def fires(self) -> bool:
        return self.off is None


class Firing:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    @cached_property
    def hooks(self) -> list[Hook]:
        """The hooks of the set-up, after those in folders above, which the client does not read."""
        return [hook for source in self.setup.unread_above for hook in source.hooks] + self.setup.hooks

    def why_off(self, hook: Hook) -> Off | None:
        """Why the hook cannot run, whatever the call. Its matcher and `if` are not judged."""
        if off := self._why_unloaded(hook):
            return off
        for other in reversed(self._copies.get(identity(hook), ())):
            if other.source is hook.source and other.path == hook.path:
                break
            # An agent's copy takes over only while that agent runs.
            is_always_there = other.source.layer != "agent" or other.source is hook.source
            if is_always_there and (other.matcher == hook.matcher or not _filters(other)):
                return self._duplicate(other)
        return None

    def for_call(self, event: Event, payload: Payload, active: Collection[str] = ()) -> list[Match]:
        """Every hook of the event. `active` names the skills and agents that are in use."""
        call = _Call(event, payload, self.setup)
        hooks = [hook for hook in self.hooks if hook.event == event.name]
        offs = [
            self._why_unloaded(hook) or _why_inactive(hook, active, call.subject) or call.why_not(hook)
            for hook in hooks
        ]
        winners = {identity(hook): hook for hook, off in zip(hooks, offs, strict=True) if not off}
        matches = []
        for hook, off in zip(hooks, offs, strict=True):
            if not off and (winner := winners[identity(hook)]) is not hook:
                off = self._duplicate(winner)
            matches.append(Match(hook, off, off.reason if off else call.why(hook)))
        return matches

    @cached_property
    def _copies(self) -> dict[Hashable, list[Hook]]:
        copies: dict[Hashable, list[Hook]] = {}
        for hook in self.setup.hooks:
            if not self._why_unloaded(hook):
                copies.setdefault(identity(hook), []).append(hook)
        return copies

    def _duplicate(self, winner: Hook) -> Off:
        return Off("duplicate", f"a duplicate: the copy at {self._at(winner.source, winner.path)} runs instead", winner)

    def _at(self, source: Source, where: Any) -> str:
        return f"{self.setup.places.show(source.path)}:{source.position(where)[0]}"

    def _why_unloaded(self, hook: Hook) -> Off | None:
        source, violation = hook.source, hook.dropped_by
        if source in self.setup.unread_above:
            folder = source.path.parent.parent
            return Off("other-folder", f"Claude Code reads this file only when it is started in {folder}")
        if violation and source.dropped_by:
            return Off(
                "file-dropped", f"its whole file is dropped by {self._at(source, violation)}: {violation.message}"
            )
        if violation:
            return Off("hook-dropped", f"it is dropped by {self._at(source, violation)}: {violation.message}")
        if source.why_unloaded:
            return Off("not-loaded", source.why_unloaded)
        if hook.event in source.replaced_events:
            return Off("not-loaded", f"the plugin's marketplace entry has {hook.event} hooks, which replace its own")
        if why := self._why_switched_off(source):
            return Off("switched-off", why)
        kind = hook.handler["type"]
        if kind not in EVENTS[hook.event].types:
            return Off("unsupported-type", f"{hook.event} does not run {kind} handlers")
        allowed = http_limit(self.setup, hook, "allowedHttpHookUrls") if kind == "http" else None
        if allowed is not None and not any(wildcard_matches(pattern, hook.handler["url"]) for pattern in allowed):
            return Off("url-not-allowed", 'its URL matches no pattern in "allowedHttpHookUrls"')
        return None

    def _why_switched_off(self, source: Source) -> str | None:
        plugin = source.plugin
        is_managed = source.layer == "managed" or (plugin is not None and plugin.enabled_in == "managed")
        for key, setter in self.switches:
            if key == "strictPluginOnlyCustomization":
                is_spared = is_managed or plugin is not None
            else:
                is_spared = is_managed and (key, setter.layer) != ("disableAllHooks", "managed")
            if not is_spared:
                return f'it is switched off by "{key}" at {self._at(setter, (key,))}'
        return None

    @cached_property
    def switches(self) -> list[tuple[str, Source]]:
        """The settings in force that switch hooks off, each with its file."""
        layers, switches = self.setup.layers, []
        if any(source.settings.get("disableAllHooks") for source in layers):
            from claude_hooks.settings.merging import hook_switch

            if (setter := hook_switch(layers)) and setter.settings["disableAllHooks"]:
                switches.append(("disableAllHooks", setter))
        managed = [source for source in layers if source.layer == "managed" and not source.dropped_by]
        for key in ("allowManagedHooksOnly", "strictPluginOnlyCustomization"):
            # As written, because an invalid value of a lock counts as locked.
            setters = [source for source in managed if source.value.get(key) is not None]
            values = [source.value[key] for source in setters]
            if key == "strictPluginOnlyCustomization" and values and isinstance(values[-1], list):
                switches += [
                    (key, s)
                    for s, value in zip(setters, values, strict=True)
                    if isinstance(value, list) and "hooks" in value
                ]
            elif values and values[-1] is not False:
                switches.append((key, setters[-1]))
        return switches


def http_limit(setup: Setup, hook: Hook, key: str) -> list[str] | None:
    """An allowlist for HTTP hooks, joined over the layers. It binds managed hooks only if managed settings set it."""
    setters = [source for source in setup.layers if key in source.settings]
    if not setters or (hook.source.layer == "managed" and setters[-1].layer != "managed"):
        return None
    return [item for source in setters for item in source.settings[key]]


def own_folder(source: Source) -> Path | None:
    """The folder of a plugin or skill, which its hooks know as CLAUDE_PLUGIN_ROOT."""
    if source.plugin:
        return source.plugin.root
    return source.path.parent if source.path.name == "SKILL.md" else None


def identity(hook: Hook) -> Hashable:
    """Hooks that agree in this run once. Each plugin and skill keeps its own copy."""
    handler, source = hook.handler, hook.source
    fields = [handler.get(name) for name in _IDENTITY.get(handler["type"], ("prompt",))]
    shell = handler.get("shell", "bash") if handler["type"] == "command" else None
    return hook.event, own_folder(source), handler["type"], shell, handler.get("if", ""), json.dumps(fields)


def _filters(hook: Hook) -> bool:
    return matchers.classify(EVENTS[hook.event], hook.matcher) not in ("everything", "ignored")


def _why_inactive(hook: Hook, active: Collection[str], subject: str) -> Off | None:
    layer, name = hook.source.layer, hook.source.name
    if (layer, hook.event) == ("skill", "SessionEnd"):
        return Off("inactive", "a skill's hooks are gone by the time that the session ends")
    if (layer, hook.event) == ("agent", "SubagentStart") and subject == name:
        return Off("inactive", "an agent's hooks take effect only after it has started")
    if layer not in ("skill", "agent") or name in active:
        return None
    when = f"once the skill {name} has been used" if layer == "skill" else f"while the agent {name} is working"
    return Off("inactive", f"it runs only {when} (--active {name})")


class _Call:
    def __init__(self, event: Event, payload: Payload, setup: Setup) -> None:
        self.event, machine = event, setup.places.machine
        self.subject = str(payload.get(event.subject or "") or "")
        if event.name == "FileChanged":
            self.subject = ntpath.basename(self.subject)
        elif event.subject == "to_model":
            self.subject = self.subject.removesuffix("[1m]") if self.subject.startswith("claude-") else ""
        tool_input, cwd = payload.get("tool_input"), str(payload.get("cwd") or setup.places.project)
        tool_input = tool_input if isinstance(tool_input, dict) else {}
        self.tool = conditions.ToolCall(self.subject, tool_input, cwd, str(machine.home or ""), machine.platform)
        # The events that can stop a call treat Monitor's shell command as a Bash call too.
        self.subjects = self.tool.names if event.violation_drops_file else (self.subject,)

    def why_not(self, hook: Hook) -> Off | None:
        found = [matchers.matches(self.event, hook.matcher, subject) for subject in self.subjects]
        if self.subject and not any(found):
            shown = json.dumps(hook.matcher, ensure_ascii=False)
            if None in found:
                return Off("slow-regex", f"its matcher {shown} is a regex that backtracks for too long to match")
            flaw = why_never_fires(self.event, hook.matcher)
            hint = f"; try {json.dumps(flaw.suggestion)}" if flaw and flaw.suggestion else ""
            why = f"can never match: {flaw.reason}{hint}" if flaw else f"does not match {self.subject}"
            return Off("matcher", f"its matcher {shown} {why}")
        if rule := hook.handler.get("if"):
            why_not = self.tool.why_not(rule) if self.event.takes_if else "it has an if"
            if why_not:
                return Off("if", conditions.why_never_holds(self.event, rule) or why_not)
        is_at_launch = self.event.name == "Setup" or (self.event.name, self.subject) == ("SessionStart", "startup")
        if hook.handler["type"] == "mcp_tool" and is_at_launch:
            return Off("unsupported-type", "no MCP server is connected yet at launch")
        return None

    def why(self, hook: Hook) -> str:
        kind, rule = matchers.classify(self.event, hook.matcher), hook.handler.get("if")
        reason = {
            "everything": f"it runs on every {self.event.name}" if not rule else "its matcher takes every tool",
            "ignored": f"{self.event.name} ignores matchers",
        }.get(kind, f"its matcher matches {self.subject or 'when the subject is unknown'}")
        if rule and (doubt := self.tool.doubt(rule)):
            return f'{reason}, and its "if" counts as met, because Claude Code cannot see through {doubt}'
        return f'{reason}, and its "if" is met' if rule else reason
