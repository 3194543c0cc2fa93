"""Asking what to do with hooks that exist."""

from claude_hooks.changes.plan import Plan
from claude_hooks.install.scope import Scope, readable_scopes
from claude_hooks.operations import plan_move, plan_verb
from claude_hooks.report.hooks import short_action
from claude_hooks.report.terminal import say, warn
from claude_hooks.settings.setup import Setup
from claude_hooks.settings.source import Hook
from claude_hooks.wizard import asking
from claude_hooks.wizard.proposal import Proposal, writable_scopes


def ask_change(plan: Plan) -> Proposal | None:
    scopes = readable_scopes(Setup(plan.places, plan), warn)
    all_hooks = [hook for scope in scopes for hook in scope.hooks]
    if not all_hooks:
        say("There are no hooks in your settings yet.")
        return None
    ids = _ask_hooks(scopes)
    hooks = [hook for hook in all_hooks if hook.id in ids]
    if not hooks:
        return None
    destinations = _destinations(plan, hooks)
    verb = _ask_verb(hooks, has_destination=bool(destinations))
    if verb != "move":
        plan_verb(plan, verb, ids)
        return Proposal(plan, [[verb, *ids]])
    destination = asking.scope(destinations, "Who should it be for?")
    plan_move(plan, ids, destination)
    return Proposal(plan, [["move", *ids, "--to", destination]])


def _ask_hooks(scopes: list[Scope]) -> list[str]:
    """Returns their ids."""
    event_width = max(len(hook.event) for scope in scopes for hook in scope.hooks)
    labels = {}
    for scope in scopes:
        for hook in scope.hooks:
            labels[hook.id] = _label(scope, hook, event_width)
    return asking.tick("Which hooks?", labels)


def _label(scope: Scope, hook: Hook, event_width: int) -> str:
    label = f"{hook.event:<{event_width}}  {scope.layer:<7}  "
    if hook.is_disabled:
        label += "(disabled) "
    label += scope.template_of(hook) or short_action(hook, width=40)
    if hook.matcher:
        label += f" ({hook.matcher})"
    return label


def _destinations(plan: Plan, hooks: list[Hook]) -> list[str]:
    """The scopes that at least one of the hooks is not in."""
    layers = {hook.source.layer for hook in hooks}
    return [scope for scope in writable_scopes(plan.places) if layers != {scope}]


def _ask_verb(hooks: list[Hook], has_destination: bool) -> str:
    disabled = [hook for hook in hooks if hook.is_disabled]
    labels = {}
    if len(disabled) < len(hooks):
        labels["disable"] = "Switch off, and keep"
    if disabled:
        labels["enable"] = "Switch on again"
    elif has_destination:
        labels["move"] = "Move to another scope"
    labels["remove"] = "Remove"
    return asking.choose("What should happen?", labels)
