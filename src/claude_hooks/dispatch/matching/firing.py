"""Which hooks are off whatever the call, and which of the others fire for one call."""

import json
import ntpath
from collections.abc import Collection, Hashable
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from claude_hooks.dispatch.matching import conditions, matchers
from claude_hooks.dispatch.matching.command_rules import wildcard_matches
from claude_hooks.dispatch.matching.matcher_problems import why_never_fires
from claude_hooks.dispatch.matching.switches import Switch, switches_in_force
from claude_hooks.dispatch.running.payloads import Payload
from claude_hooks.jsontext.document import JsonPath
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Hook, Source
from claude_hooks.settings.violations import Violation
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
_IDENTIFYING_FIELDS = {
    "command": ("command", "args"),
    "http": ("url",),
    "mcp_tool": ("server", "tool", "input"),
}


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
        unread = [hook for source in self.setup.unread_above for hook in source.hooks]
        return unread + self.setup.hooks

    @cached_property
    def switches(self) -> list[Switch]:
        """The settings in force that switch hooks off."""
        return switches_in_force(self.setup.layers)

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
        offs = [self._why_not_for_call(hook, call, active) for hook in hooks]
        # Of the copies that would fire, the last one runs.
        winners = {identity(hook): hook for hook, off in zip(hooks, offs, strict=True) if not off}
        matches = []
        for hook, off in zip(hooks, offs, strict=True):
            if not off:
                winner = winners[identity(hook)]
                if winner is hook:
                    matches.append(Match(hook, None, call.why(hook)))
                    continue
                off = self._duplicate(winner)
            matches.append(Match(hook, off, off.reason))
        return matches

    def _why_not_for_call(self, hook: Hook, call: "_Call", active: Collection[str]) -> Off | None:
        if off := self._why_unloaded(hook):
            return off
        if off := _why_inactive(hook, active, call.subject):
            return off
        return call.why_not(hook)

    @cached_property
    def _copies(self) -> dict[Hashable, list[Hook]]:
        copies: dict[Hashable, list[Hook]] = {}
        for hook in self.setup.hooks:
            if not self._why_unloaded(hook):
                copies.setdefault(identity(hook), []).append(hook)
        return copies

    def _duplicate(self, winner: Hook) -> Off:
        location = self._location(winner.source, winner.path)
        return Off("duplicate", f"a duplicate: the copy at {location} runs instead", instead=winner)

    def _location(self, source: Source, where: JsonPath | Violation) -> str:
        line, _ = source.position(where)
        return f"{self.setup.places.show(source.path)}:{line}"

    def _why_unloaded(self, hook: Hook) -> Off | None:
        source = hook.source
        if source in self.setup.unread_above:
            folder = source.path.parent.parent
            reason = f"Claude Code reads this file only when it is started in {folder}"
            return Off("other-folder", reason)
        if hook.dropped_by:
            return self._dropped(source, hook.dropped_by)
        if source.why_unloaded:
            return Off("not-loaded", source.why_unloaded)
        if hook.event in source.replaced_events:
            reason = f"the plugin's marketplace entry has {hook.event} hooks, which replace its own"
            return Off("not-loaded", reason)
        for switch in self.switches:
            if not switch.spares(source):
                location = self._location(switch.source, (switch.key,))
                return Off("switched-off", f'it is switched off by "{switch.key}" at {location}')
        return self._why_handler_refused(hook)

    def _dropped(self, source: Source, violation: Violation) -> Off:
        cause = f"{self._location(source, violation)}: {violation.message}"
        if source.dropped_by:
            return Off("file-dropped", f"its whole file is dropped by {cause}")
        return Off("hook-dropped", f"it is dropped by {cause}")

    def _why_handler_refused(self, hook: Hook) -> Off | None:
        kind = hook.handler["type"]
        if kind not in EVENTS[hook.event].types:
            return Off("unsupported-type", f"{hook.event} does not run {kind} handlers")
        if kind == "http" and not _is_url_allowed(self.setup, hook):
            return Off("url-not-allowed", 'its URL matches no pattern in "allowedHttpHookUrls"')
        return None


def _is_url_allowed(setup: Setup, hook: Hook) -> bool:
    patterns = http_limit(setup, hook, "allowedHttpHookUrls")
    if patterns is None:
        return True
    return any(wildcard_matches(pattern, hook.handler["url"]) for pattern in patterns)


def http_limit(setup: Setup, hook: Hook, key: str) -> list[str] | None:
    """An allowlist for HTTP hooks, joined over the layers.

    It binds managed hooks only if managed settings set it.
    """
    setters = [source for source in setup.layers if key in source.settings]
    if not setters or (hook.source.layer == "managed" and setters[-1].layer != "managed"):
        return None
    return [item for source in setters for item in source.settings[key]]


def own_folder(source: Source) -> Path | None:
    """The folder of a plugin or skill, which its hooks know as CLAUDE_PLUGIN_ROOT."""
    if source.plugin:
        return source.plugin.root
    if source.path.name == "SKILL.md":
        return source.path.parent
    return None


def identity(hook: Hook) -> Hashable:
    """Hooks that agree in this run once. Each plugin and skill keeps its own copy."""
    handler = hook.handler
    kind = handler["type"]
    action = json.dumps([handler.get(name) for name in _IDENTIFYING_FIELDS.get(kind, ("prompt",))])
    shell = handler.get("shell", "bash") if kind == "command" else None
    return hook.event, own_folder(hook.source), kind, shell, handler.get("if", ""), action


def _filters(hook: Hook) -> bool:
    return matchers.classify(EVENTS[hook.event], hook.matcher) not in ("everything", "ignored")


def _why_inactive(hook: Hook, active: Collection[str], subject: str) -> Off | None:
    layer = hook.source.layer
    name = hook.source.name
    if layer == "skill" and hook.event == "SessionEnd":
        return Off("inactive", "a skill's hooks are gone by the time that the session ends")
    if layer == "agent" and hook.event == "SubagentStart" and subject == name:
        return Off("inactive", "an agent's hooks take effect only after it has started")
    if layer not in ("skill", "agent") or name in active:
        return None
    if layer == "skill":
        when = f"once the skill {name} has been used"
    else:
        when = f"while the agent {name} is working"
    return Off("inactive", f"it runs only {when} (--active {name})")


def _subject(event: Event, payload: Payload) -> str:
    """What matchers are compared with. Empty if it is unknown, and then every matcher matches."""
    subject = str(payload.get(event.subject or "") or "")
    if event.name == "FileChanged":
        return ntpath.basename(subject)
    if event.subject != "to_model":
        return subject
    if subject.startswith("claude-"):
        return subject.removesuffix("[1m]")
    return ""


class _Call:
    """One occurrence of an event, which each hook's matcher and `if` are compared with."""

    def __init__(self, event: Event, payload: Payload, setup: Setup) -> None:
        self.event = event
        self.subject = _subject(event, payload)
        tool_input = payload.get("tool_input")
        if not isinstance(tool_input, dict):
            tool_input = {}
        self.tool = conditions.ToolCall(
            self.subject,
            tool_input,
            cwd=str(payload.get("cwd") or setup.places.project),
            home=str(setup.places.machine.home or ""),
            platform=setup.places.machine.platform,
        )
        # The events that can stop a call treat Monitor's shell command as a Bash call too.
        self.subjects = self.tool.names if event.violation_drops_file else (self.subject,)

    def why_not(self, hook: Hook) -> Off | None:
        if off := self._why_matcher_fails(hook.matcher):
            return off
        if off := self._why_if_fails(hook.handler.get("if")):
            return off
        is_startup = self.event.name == "SessionStart" and self.subject == "startup"
        if hook.handler["type"] == "mcp_tool" and (is_startup or self.event.name == "Setup"):
            return Off("unsupported-type", "no MCP server is connected yet at launch")
        return None

    def _why_matcher_fails(self, matcher: str | None) -> Off | None:
        results = [matchers.matches(self.event, matcher, subject) for subject in self.subjects]
        if not self.subject or any(results):
            return None
        named = f"its matcher {json.dumps(matcher, ensure_ascii=False)}"
        if None in results:
            return Off("slow-regex", f"{named} is a regex that backtracks for too long to match")
        problem = why_never_fires(self.event, matcher)
        if not problem:
            return Off("matcher", f"{named} does not match {self.subject}")
        reason = f"{named} can never match: {problem.reason}"
        if problem.suggestion:
            reason += f"; try {json.dumps(problem.suggestion)}"
        return Off("matcher", reason)

    def _why_if_fails(self, rule: str | None) -> Off | None:
        if not rule:
            return None
        if not self.event.takes_if:
            return Off("if", conditions.why_never_holds(self.event, rule) or "it has an if")
        if why_not := self.tool.why_not(rule):
            return Off("if", conditions.why_never_holds(self.event, rule) or why_not)
        return None

    def why(self, hook: Hook) -> str:
        reason = self._why_matcher_passes(hook)
        rule = hook.handler.get("if")
        if not rule:
            return reason
        if doubt := self.tool.doubt(rule):
            cause = f"Claude Code cannot see through {doubt}"
            return f'{reason}, and its "if" counts as met, because {cause}'
        return f'{reason}, and its "if" is met'

    def _why_matcher_passes(self, hook: Hook) -> str:
        kind = matchers.classify(self.event, hook.matcher)
        if kind == "everything" and hook.handler.get("if"):
            return "its matcher takes every tool"
        if kind == "everything":
            return f"it runs on every {self.event.name}"
        if kind == "ignored":
            return f"{self.event.name} ignores matchers"
        return f"its matcher matches {self.subject or 'when the subject is unknown'}"
