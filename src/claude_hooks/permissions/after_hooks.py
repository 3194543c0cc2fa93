"""The hooks' verdict on a tool call and the permission rules, taken together."""

from claude_hooks.dispatch.answers.verdict import Verdict
from claude_hooks.dispatch.running.payloads import Payload
from claude_hooks.permissions.decision import Ruling
from claude_hooks.permissions.hints import Inquiry
from claude_hooks.permissions.rules import Permissions
from claude_hooks.spec.keys import PERMISSION_LISTS


def inquiry_after(permissions: Permissions, payload: Payload, verdict: Verdict) -> Inquiry:
    """The rules see the input as the hooks have rewritten it."""
    tool_input = verdict.updated_input
    if tool_input is None:
        tool_input = payload["tool_input"]
    hooks_say = next((each for each in PERMISSION_LISTS if each == verdict.decision), None)
    return Inquiry(permissions, payload["tool_name"], tool_input, hooks_say)


def with_rules(verdict: Verdict, ruling: Ruling) -> Verdict:
    """A denial counts, and so does an ask rule. A prompt for want of an allow rule does not."""
    if ruling.decision == "deny":
        return verdict._replace(blocked=True, decision="deny")
    is_undecided = verdict.decision in ("allow", "none")
    if ruling.decision == "ask" and ruling.cause.rule and is_undecided:
        return verdict._replace(decision="ask")
    return verdict
