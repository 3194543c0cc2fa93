"""What a hook's code means to do, judged from its exits, its answers and its wording."""

import json
import re
from typing import TYPE_CHECKING, Any

from claude_hooks.doctor.hook_code import Use
from claude_hooks.doctor.reading.facts import HOLE, Call, Exit, Facts, Output
from claude_hooks.settings.source import Hook
from claude_hooks.spec.events import EVENTS

if TYPE_CHECKING:
    from claude_hooks.dispatch.answers import Answer
    from claude_hooks.dispatch.output import NearMiss

_REFUSAL = (
    r"(?i)(?<!non-)(?<!not )(?<!permission )(?<!would be )\b(?:block(?:ed|ing)|denied|deny|refus\w+|reject\w*|forbid\w*"
    r"|not (?:allowed|permitted)|prohibited|protected|disallowed|dangerous|destructive|off.limits|must not|do not)\b"
)
_TROUBLE = (
    r"(?i)not (?:found|installed|set|available)|is required|requires|\b(?:json|jq|pars\w+|usage|stdin|skip\w*)\b"
    r"|could not|couldn't|unable to|failed to|no input|unexpected"
)
_ANY_RM = r"""(?:[ (][*r]?["']\*?|\|)rm(?: |\\s[+*]?)-rf(?:\||\*?["']\*?(?![^\s),]))"""
_FURTHER_TEST = r"(?s)\b(?:and|not)\b|&&|!| -a |grep.*grep|\b(?:sed|awk|sub|replace)\b"
_TEXT_FIELDS = ("reason", "stopReason", "systemMessage", "additionalContext", "permissionDecisionReason", "message")
_REJECTED = ("invalid-json", "several-answers", "invalid-field", "missing-event-name", "wrong-event-name")
_MEANS_SOMETHING = (
    r"(?i)block|deny|allow|decision|permission|reason|message|context|feedback|ok$|action|error|output|prompt|input"
)


def refuses(text: str) -> bool:
    return bool(re.search(_REFUSAL, text))


def reports_refusal(text: str) -> bool:
    """Whether the text says that something has been stopped."""
    return bool(re.match(r"\W*(?:\[.*?\] *)?(?:BLOCKED|DENIED|(?:Blocked|Denied|Refused|Refusing)\b)", text))


def is_warning(text: str) -> bool:
    return bool(re.match(r"(?i)\W*(?:warn|caution|⚠|remind|claude[:,])", text))


def says_it_refuses(output: Output) -> bool:
    text, branches = output.value.text, output.context.branches
    is_verdict = any(branch.on_input for branch in branches) and not is_warning(text) and not is_own_trouble(text)
    return bool(branches) and (reports_refusal(text) or (is_verdict and refuses(text)))


def is_own_trouble(text: str) -> bool:
    """Whether the text is about the hook's own tools or input."""
    return bool(re.search(_TROUBLE, text))


def words(outputs: list[Output]) -> str:
    return " ".join(output.value.text for output in outputs if not output.is_json).strip()


def is_rescue(step: Exit | Output) -> bool:
    return any(branch.is_rescue for branch in step.context.branches)


def decision(answer: dict[str, Any] | None) -> Any:
    """The verdict in an answer as it is written, valid or not."""
    for _ in range(3):
        if not answer:
            break
        if isinstance(
            word := answer.get("permissionDecision") or answer.get("behavior") or answer.get("decision"), str
        ):
            return word
        inner = answer.get("hookSpecificOutput") or answer.get("decision")
        answer = inner if isinstance(inner, dict) else None
    return None


def blocks(facts: Facts) -> list[Exit | Output]:
    """The places where the code refuses."""
    exits = [step for step in facts.exits if step.code == 2]
    return [*exits, *(output for output in facts.outputs if decision(output.answer) in ("block", "deny"))]


def may_block(facts: Facts) -> bool:
    return any(step.code in (2, None) for step in facts.exits) or any(output.is_json for output in facts.outputs)


def as_printed(output: Output, event: str) -> str | None:
    """A JSON answer with stand-ins for what is not known. None if its validity depends on that."""
    if output.answer is None:
        text = (output.value.literal or "").strip()
        return text if text.startswith("{") and text.endswith("}") else None

    def fill(fields: dict[str, Any]) -> dict[str, Any]:
        filled = {}
        for key, value in fields.items():
            if HOLE in key or (value == HOLE and key in ("hookSpecificOutput", "decision", "behavior")):
                raise KeyError(key)
            if value != HOLE or key in _TEXT_FIELDS:
                filled[key] = fill(value) if isinstance(value, dict) and key != "updatedInput" else value
            elif key in ("hookEventName", "permissionDecision"):
                filled[key] = event if key == "hookEventName" else "deny"
            if key == "updatedInput" and HOLE in value:
                filled.pop(key, None)
        return filled

    try:
        return json.dumps(fill(output.answer))
    except (KeyError, TypeError):
        return None


def meaning(hook: Hook, stdout: str, tool: str = "") -> "Answer":
    from claude_hooks.dispatch.answers import interpret
    from claude_hooks.dispatch.processes import Result

    return interpret(EVENTS[hook.event], {}, Result("exited", 0, stdout), tool=tool)


def has_effect(answer: "Answer") -> bool:
    parts = (answer.decision, answer.context, answer.message, answer.updated_input, answer.other)
    return any(parts) or answer.halt is not None


def answer_fault(answer: "Answer") -> "NearMiss | None":
    """Why the answer does not do what it says. A field that is merely extra is no fault."""
    for miss in answer.near_misses:
        if miss.kind in (*_REJECTED, "text-around-json", "incomplete-input"):
            return miss
        if miss.kind in ("misplaced-field", "unknown-field", "ignored-field"):
            name = miss.message.split('"')[1]
            done = answer.decision if "ecision" in name else answer.context if "ontext" in name else has_effect(answer)
            if not done and (re.search(_MEANS_SOMETHING, name) or "did you mean" in miss.message):
                return miss
    return None


def unguarded_session(use: Use) -> Call | None:
    """A start of Claude Code that would fire this same hook again, with nothing to end the chain."""
    facts, text = use.facts, use.code.text
    if use.hook.event not in ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd") or "claude" not in text:
        return None
    marks = [name for name in facts.assigned if name.isupper() and name != "PATH"]
    is_marked = any(variable.name in marks or "CLAUDE_CODE" in variable.name for variable in facts.variables)
    is_apart = re.search(
        r"--bare|--safe-mode|--setting|disableAllHooks|CLAUDE_CONFIG_DIR|\block|flock|\bcd\b|cwd[=:]", text
    )
    is_tested = any(
        re.search(r"-[ef] |exists|environ|\.env\b", one.test) for step in facts.exits for one in step.context.branches
    )
    for call in facts.calls:
        program = call.words[2:] if call.words[0] == "timeout" else call.words
        is_session = program[:1] and program[0].rpartition("/")[2] == "claude" and {"-p", "--print"} & set(program)
        if is_session and not (is_marked or is_apart or is_tested):
            return call
    return None


def only_prints(use: Use) -> bool:
    """Whether the code starts nothing that could do more than print, and opens no file by a call."""
    programs = {call.words[0] for call in use.facts.calls}
    is_closed = not use.facts.delegates and not re.search(r"open\(|File|urllib|http|socket|fetch", use.code.text)
    return is_closed and programs <= {"cat", "date", "echo", "exit", "jq", "printf", "set"}


def refuses_rm(use: Use) -> bool:
    """Whether the code, as written, refuses any command with `rm -rf` in it, whatever else is true."""
    facts = use.facts
    ways_out = [step for step in facts.exits if step.code != 2 and not is_rescue(step)]
    for step in blocks(facts) if not re.search(r"\breturn\b", use.code.text) else ():
        if len(branches := step.context.branches) == 1 and branches[0].on_input:
            is_first = all(other.span > step.span for other in ways_out)
            if is_first and re.search(_ANY_RM, branches[0].test) and not re.search(_FURTHER_TEST, branches[0].test):
                return True
    return False
