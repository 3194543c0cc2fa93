"""Whether a call is allowed, denied or prompted, and why."""

import shlex
from collections.abc import Iterator
from typing import Any

from claude_hooks.permissions.decision import Ruling
from claude_hooks.permissions.hints import Inquiry
from claude_hooks.permissions.remedies import Remedy, remedy_for
from claude_hooks.permissions.rules import Rule
from claude_hooks.permissions.steps import Step
from claude_hooks.report.terminal import Styled, one_line, say, say_table
from claude_hooks.settings.places import SCOPES, Places
from claude_hooks.spec.keys import PERMISSION_LISTS

_COLOURS = {"allow": "green", "ask": "yellow", "deny": "red"}
_HEADLINES = {"allow": "allowed", "ask": "asks", "deny": "denied"}
_SUBJECT_WIDTH = 50
_RULE_WIDTH = 70
_MOST_STEPS = 12


def permission_json(places: Places, ruling: Ruling) -> dict[str, Any]:
    answer = {
        "decision": ruling.decision,
        "certain": ruling.certain,
        "reason": describe(places, ruling),
    }
    rule = ruling.cause.rule
    if rule is None:
        return answer | dict.fromkeys(("rule", "layer", "file", "line"))
    source = rule.source
    origin = {"layer": source.layer, "file": str(source.path), "line": rule.line}
    return answer | {"rule": rule.text} | origin


def describe(places: Places, ruling: Ruling) -> str:
    """The cause of the decision, in one line."""
    cause = ruling.cause
    text = _reason(places, cause)
    if cause in ruling.steps and len(_parts(ruling)) > 1:
        if ruling.decision == "allow" and cause.decision == "allow":
            return "each part is allowed"
        text = f"{one_line(cause.subject, _SUBJECT_WIDTH)}: {text}"
    if ruling.mode_remark:
        text += f"; {ruling.mode_remark}"
    return text


def _parts(ruling: Ruling) -> list[Step]:
    """One step for each part of the call: the cause, or else its strictest."""
    strictest: dict[str, Step] = {}
    for step in ruling.steps:
        known = strictest.get(step.subject, step)
        is_stricter = PERMISSION_LISTS.index(step.decision) > PERMISSION_LISTS.index(known.decision)
        strictest[step.subject] = step if is_stricter or step == ruling.cause else known
    return list(strictest.values())


def _reason(places: Places, step: Step) -> str:
    if step.rule is None:
        return step.reason
    if step.reason:
        return f"{_named(places, step.rule)}: {step.reason}"
    return _named(places, step.rule)


def _named(places: Places, rule: Rule) -> str:
    text = one_line(rule.text, _RULE_WIDTH)
    return f"{rule.decision} rule {text} at {places.show(rule.source.path)}:{rule.line}"


def headline(ruling: Ruling) -> Styled:
    word = _HEADLINES[ruling.decision]
    if not ruling.certain:
        word = f"probably {word}"
    return Styled(word.capitalize(), _COLOURS[ruling.decision])


def say_permission(inquiry: Inquiry, label: str = "") -> None:
    places = inquiry.permissions.places
    ruling = inquiry.ruling
    say(label, headline(ruling), ": ", one_line(describe(places, ruling)))
    parts = _parts(ruling)
    if len(parts) > 1 and ruling.cause in parts:
        _say_steps(places, parts)
    hints = inquiry.hints()
    for rule, reason in hints:
        say(Styled("Not applied: ", "bold"), one_line(f"{_named(places, rule)}: {reason}"))
    if any(hint.rule.decision == "deny" for hint in hints):
        return  # Someone meant to deny this call, so an allow rule is the wrong advice.
    if remedy := remedy_for(inquiry):
        _say_remedy(places, remedy)


def _say_steps(places: Places, steps: list[Step]) -> None:
    rows: list[list[str | Styled]] = []
    for step in steps[:_MOST_STEPS]:
        decision = Styled(step.decision, _COLOURS[step.decision])
        subject = one_line(step.subject, _SUBJECT_WIDTH)
        rows.append([decision, subject, one_line(_reason(places, step))])
    say_table(rows, indent="  ")
    if len(steps) > _MOST_STEPS:
        say(f"  and {len(steps) - _MOST_STEPS} more")


def _say_remedy(places: Places, remedy: Remedy) -> None:
    label = Styled("To stop the prompt:", "bold")
    rule = remedy.remove_rule
    if remedy.advice:
        say(label, " ", remedy.advice)
    elif rule and rule.source.layer not in SCOPES:
        say(label, f" have that rule taken out of {places.show(rule.source.path)}")
    else:
        say(label)
        for arguments in _config_commands(remedy):
            say("  ", shlex.join(["claude-hooks", "config", *arguments]))


def _config_commands(remedy: Remedy) -> Iterator[list[str]]:
    if rule := remedy.remove_rule:
        yield ["remove", "permissions.ask", rule.text, "--scope", rule.source.layer]
    if remedy.add_rules:
        yield ["add", "permissions.allow", *remedy.add_rules, "--scope", "local"]
    if directories := remedy.add_directories:
        yield ["add", "permissions.additionalDirectories", *directories, "--scope", "local"]
