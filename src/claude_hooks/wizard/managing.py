"""Asking what to do with hooks that exist."""

from claude_hooks.changes.plan import Plan
from claude_hooks.install.scope import readable_scopes
from claude_hooks.operations import plan_move, plan_verb
from claude_hooks.report.hooks import short_action
from claude_hooks.report.terminal import say, warn
from claude_hooks.settings.setup import Setup
from claude_hooks.wizard import asking
from claude_hooks.wizard.proposal import Proposal, writable_scopes


def ask_change(plan: Plan) -> Proposal | None:
    found = [(scope, hook) for scope in readable_scopes(Setup(plan.places, plan), warn) for hook in scope.hooks]
    if not found:
        say("There are no hooks in your settings yet.")
        return None
    width = max(len(hook.event) for _, hook in found)
    labels = {
        hook.id: f"{hook.event:<{width}}  {scope.layer:<7}  "
        + "(disabled) " * (not hook.path)
        + (scope.template_of(hook) or short_action(hook, 40))
        + f" ({hook.matcher})" * bool(hook.matcher)
        for scope, hook in found
    }
    ids = asking.tick("Which hooks?", labels)
    hooks = [hook for _, hook in found if hook.id in ids]
    if not hooks:
        return None
    verbs = {"disable": "Switch off, and keep"} if any(hook.path for hook in hooks) else {}
    verbs |= {"move": "Move to another scope"} if all(hook.path for hook in hooks) else {"enable": "Switch on again"}
    goals = [scope for scope in writable_scopes(plan.places) if any(hook.source.layer != scope for hook in hooks)]
    verb = asking.choose(
        "What should happen?",
        {name: label for name, label in verbs.items() if goals or name != "move"} | {"remove": "Remove"},
    )
    if verb != "move":
        plan_verb(plan, verb, ids)
        return Proposal(plan, [[verb, *ids]])
    goal = asking.scope(goals, "Who should it be for?")
    plan_move(plan, ids, goal)
    return Proposal(plan, [["move", *ids, "--to", goal]])
