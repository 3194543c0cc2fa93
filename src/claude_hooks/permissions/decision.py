"""The client's decision on a call, from its steps, the hooks' answers and the mode."""

from typing import Literal, NamedTuple

from claude_hooks.permissions.rules import Decision, Permissions
from claude_hooks.permissions.steps import Step, by_rule
from claude_hooks.permissions.tool_calls import ToolInput, field_rule, steps_for, whole_tool_rule
from claude_hooks.spec import tools

HookDecision = Literal["allow", "ask", "deny"] | None


class Ruling(NamedTuple):
    decision: Decision
    certain: bool
    cause: Step
    """The one thing that settles it."""
    steps: list[Step]
    """Each part of the call, on its own."""
    mode_remark: str = ""
    """How the mode turns the cause into another decision, or makes it uncertain."""


def decide(
    permissions: Permissions, tool: str, tool_input: ToolInput, hooks_say: HookDecision = None
) -> Ruling:
    ruling = _by_known_rules(permissions, tools.canonical(tool), tool_input, hooks_say)
    if any(source.outside_link for source in permissions.layers):
        # The client reads that file, and we do not.
        return ruling._replace(certain=ruling.certain and ruling.cause.decision == "deny")
    return ruling


def _by_known_rules(
    permissions: Permissions, tool: str, tool_input: ToolInput, hooks_say: HookDecision
) -> Ruling:
    steps = steps_for(permissions, tool, tool_input)
    cause = _firm_cause(permissions, tool, tool_input, steps, hooks_say)
    if cause:
        return _in_mode(permissions, Ruling(cause.decision, cause.certain, cause, steps))
    if hooks_say == "ask":
        return Ruling("ask", True, Step(tool, "ask", "a hook asks"), steps)
    prompts = [step for step in steps if step.decision == "ask"]
    if not prompts:
        cause = next((step for step in steps if step.rule), steps[0])
        certain = all(step.certain for step in steps)
        if certain or not _blanket_approval(permissions, tool, steps, hooks_say):
            return Ruling("allow", certain, cause, steps)
    if approval := _blanket_approval(permissions, tool, prompts, hooks_say):
        return Ruling("allow", approval.certain, approval, steps)
    # A prompt that no rule can spare says more than the lack of a rule does.
    cause = min(prompts, key=lambda step: (not step.certain, step.advice is None))
    ruling = _in_mode(permissions, Ruling("ask", cause.certain, cause, steps))
    return _with_classifier(permissions, ruling)


def _firm_cause(
    permissions: Permissions,
    tool: str,
    tool_input: ToolInput,
    steps: list[Step],
    hooks_say: HookDecision,
) -> Step | None:
    """A denial, or a prompt that no allow rule or hook can lift."""
    rules = [
        whole_tool_rule(permissions, "deny", tool),
        field_rule(permissions, tool, tool_input),
        whole_tool_rule(permissions, "ask", tool),
    ]
    candidates = [by_rule(tool, rule) for rule in rules if rule] + steps
    if hooks_say == "deny":
        candidates.append(Step(tool, "deny", "a hook denies it"))
    if denial := next((step for step in candidates if step.decision == "deny"), None):
        return denial
    for step in candidates:
        is_protected = step.firmness == "protected" and permissions.mode != "bypassPermissions"
        if step.decision == "ask" and (step.rule or step.firmness == "always" or is_protected):
            return step
    return None


def _blanket_approval(
    permissions: Permissions, tool: str, prompts: list[Step], hooks_say: HookDecision
) -> Step | None:
    if permissions.mode == "bypassPermissions":
        return Step(tool, "allow", "bypassPermissions asks about nothing")
    is_shell = tool in tools.SHELL_TOOLS
    if not is_shell and any(step.firmness == "plan" for step in prompts):
        return None
    if rule := whole_tool_rule(permissions, "allow", tool):
        return by_rule(tool, rule)
    if hooks_say == "allow" and not (is_shell and permissions.mode == "plan"):
        return Step(tool, "allow", "a hook allows it")
    if tool == "Bash" and _sandbox_spares_prompts(permissions):
        return Step(tool, "allow", "it runs in the sandbox, which needs no prompt", certain=False)
    return None


def _sandbox_spares_prompts(permissions: Permissions) -> bool:
    if not permissions.setting("sandbox", "enabled"):
        return False
    return permissions.setting("sandbox", "autoAllowBashIfSandboxed") is not False


def _in_mode(permissions: Permissions, ruling: Ruling) -> Ruling:
    if ruling.decision != "ask":
        return ruling
    if permissions.mode == "dontAsk":
        remark = "dontAsk turns each prompt into a denial"
    elif permissions.switch("denyInsteadOfPrompting"):
        remark = "denyInsteadOfPrompting turns each prompt into a denial"
    else:
        return ruling
    return ruling._replace(decision="deny", mode_remark=remark)


def _with_classifier(permissions: Permissions, ruling: Ruling) -> Ruling:
    if permissions.mode == "auto":
        remark = "in auto mode a classifier answers this prompt, and allows most calls"
        return ruling._replace(decision="allow", certain=False, mode_remark=remark)
    uses_classifier = permissions.setting("useAutoModeDuringPlan") is not False
    if permissions.mode == "plan" and uses_classifier and ruling.cause.firmness != "plan":
        remark = "in plan mode a classifier may answer this prompt"
        return ruling._replace(certain=False, mode_remark=remark)
    return ruling
