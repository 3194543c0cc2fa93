"""The narrowest change that is known to stop a prompt."""

from typing import NamedTuple

from claude_hooks.permissions import suggestions
from claude_hooks.permissions.decision import decide
from claude_hooks.permissions.hints import Inquiry
from claude_hooks.permissions.rules import Permissions, Rule
from claude_hooks.permissions.secrets import holds_secret
from claude_hooks.permissions.steps import Step
from claude_hooks.settings.source import Source


class Remedy(NamedTuple):
    """All of it together stops the prompt."""

    add_rules: tuple[str, ...] = ()
    add_directories: tuple[str, ...] = ()
    remove_rule: Rule | None = None
    advice: str | None = None
    """Where no setting helps."""


def remedy_for(inquiry: Inquiry) -> Remedy | None:
    permissions = inquiry.permissions
    cause = inquiry.ruling.cause
    if cause.decision != "ask" or inquiry.ruling.decision == "allow" or inquiry.hooks_say == "ask":
        return None
    if any(source.outside_link for source in permissions.layers):
        return None
    if dropped := next((source for source in permissions.layers if source.dropped_by), None):
        name = permissions.places.show(dropped.path)
        return Remedy(advice=f"first repair {name}; `claude-hooks doctor` shows how")
    if cause.rule:
        return _without(inquiry, cause.rule)
    if permissions.ignored and _is_allowed(inquiry, permissions.once_trusted()):
        return Remedy(advice="start claude in this folder, and accept its trust dialog")
    return _additions(inquiry)


def _is_allowed(inquiry: Inquiry, permissions: Permissions) -> bool:
    return decide(permissions, inquiry.tool, inquiry.tool_input).cause.decision == "allow"


def _without(inquiry: Inquiry, ask_rule: Rule) -> Remedy:
    """Without the ask rule, the call may still lack an allow rule."""
    others = [rule for rule in inquiry.permissions.rules if rule != ask_rule]
    rest = Inquiry(inquiry.permissions.with_rules(others), inquiry.tool, inquiry.tool_input)
    cause = rest.ruling.cause
    if cause.decision == "allow":
        return Remedy(remove_rule=ask_rule)
    if cause.rule:
        following = f"the {cause.rule.decision} rule {cause.rule.text} applies too"
        return Remedy(advice=f"removing that rule is not enough, since {following}")
    additions = _additions(rest)
    if additions.advice:
        return Remedy(advice=f"remove that rule; then {additions.advice}")
    return additions._replace(remove_rule=ask_rule)


def _additions(inquiry: Inquiry) -> Remedy:
    permissions = inquiry.permissions
    prompts = [step for step in inquiry.ruling.steps if step.decision == "ask"]
    texts = tuple(dict.fromkeys(filter(None, (step.needed_rule for step in prompts))))
    directories = tuple(filter(None, (step.needed_directory for step in prompts)))
    local = Source("local", permissions.places.settings_file("local"), None)
    added = [Rule.parse("allow", text, local) for text in texts]
    if any(map(holds_secret, added)):
        return Remedy(advice="answer it; a rule for this command would save its password or token")
    if any(map(_runs_anything, added)):
        return Remedy(advice="answer it; a rule for this command would let any other through")
    changed = permissions.with_rules([*permissions.rules, *added]).with_directories(directories)
    if all(rule.is_valid for rule in added) and _is_allowed(inquiry, changed):
        return Remedy(texts, directories)
    return Remedy(advice=_advice(prompts))


def _runs_anything(rule: Rule) -> bool:
    """Even the exact rule `Bash(sh)` does, at the end of a pipe."""
    words = (rule.pattern or "").split()
    return rule.tool == "Bash" and suggestions.runs_anything(words)


def _advice(prompts: list[Step]) -> str:
    if advice := next((step.advice for step in prompts if step.advice), None):
        return advice
    if any(step.firmness == "plan" for step in prompts):
        return "leave plan mode"
    return "answer it; no narrow rule covers this call"
