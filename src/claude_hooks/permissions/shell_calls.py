"""A call of the Bash tool: first its whole line, then each command in it."""

import re

from claude_hooks.dispatch.matching import bash_reading
from claude_hooks.dispatch.matching.bash_reading import UNKNOWN, Command, Reading
from claude_hooks.permissions import command_patterns as patterns
from claude_hooks.permissions import read_only, shell_paths, suggestions
from claude_hooks.permissions.command_patterns import commands_in, plain_words
from claude_hooks.permissions.rules import Permissions, Rule
from claude_hooks.permissions.steps import Step, by_rule
from claude_hooks.permissions.unchecked import why_only_exact
from claude_hooks.spec import builtin_permissions as builtin

_WRITE_IT_PLAINLY = "have Claude write the command out plainly"
_USE_THE_TOOLS_OPTION = "have Claude use run_in_background in place of &"
_UNCHECKED_ASSIGNMENT = r"(?m)^\s*(?:[a-z]+=|\w+=\$\([^)\n]*\|)"
"""Of a name of lower-case letters alone, or from a pipeline."""
_NO_RULE = "no rule allows it"


def judge_line(permissions: Permissions, text: str) -> list[Step]:
    line = text.strip()
    reading = bash_reading.read(text, str(permissions.places.machine.home or "~"))
    is_unchecked = reading.doubt or reading.has_subshell or why_only_exact(reading)
    if is_unchecked and (denials := _denials(permissions, line)):
        return denials
    exact = _exact_restriction(permissions, [line])
    if exact and exact.decision == "deny":
        return [by_rule(line, exact)]
    if reading.doubt:
        steps = _judge_unread(permissions, line, reading.doubt)
    else:
        steps = _judge_commands(permissions, line, reading)
    if any(step.decision == "deny" for step in steps):
        return steps
    if exact:
        return [by_rule(line, exact)]
    if _is_matched_as_a_whole(reading, steps) and (rule := _restriction(permissions, [line])):
        return [by_rule(line, rule, "the pattern matches the line as a whole")]
    return steps


def _denials(permissions: Permissions, line: str) -> list[Step]:
    """In a line that the client cannot follow, no ask rule wins over a deny rule."""
    deny_rules = permissions.of("deny", "Bash")
    steps = []
    for command in commands_in(line) if deny_rules else ():
        if rule := patterns.matching_rule(deny_rules, patterns.restricting_spellings(command)):
            steps.append(by_rule(command.text, rule))
    return steps


def _is_matched_as_a_whole(reading: Reading, steps: list[Step]) -> bool:
    """A line is settled before that if its commands are all allowed, or an ask rule has one."""
    prompts = [step for step in steps if step.decision == "ask"]
    if not prompts or any(step.rule for step in prompts):
        return False
    return len(reading.commands) != 1 or bool(reading.doubt)


def _judge_unread(permissions: Permissions, line: str, doubt: str) -> list[Step]:
    exact = _exact_allowance(permissions, line)
    steps = []
    for command in commands_in(line):
        # An exact allow rule yields only to a rule that is exact too.
        find_rule = _exact_restriction if exact else _restriction
        if rule := find_rule(permissions, patterns.restricting_spellings(command)):
            steps.append(by_rule(command.text, rule))
        steps += shell_paths.dangerous_removals(permissions, command)
    if steps:
        return steps
    reason = f"Claude Code cannot check {doubt} before it runs"
    is_expansion = bool(re.match(r'`"?\$', doubt))
    return [_unless_exactly_allowed(permissions, Step(line, "ask", reason, certain=is_expansion))]


def _exact_allowance(permissions: Permissions, line: str) -> Rule | None:
    """The client takes the first rule that spells the line out, and `:*` is not enough."""
    rule = patterns.exact_rule(permissions.of("allow", "Bash"), [line])
    return rule if rule and rule.pattern == line else None


def _unless_exactly_allowed(permissions: Permissions, obstacle: Step) -> Step:
    line = obstacle.subject
    if rule := _exact_allowance(permissions, line):
        return by_rule(line, rule)
    return obstacle._replace(advice=_WRITE_IT_PLAINLY, needed_rule=suggestions.exact_rule_for(line))


def _judge_commands(permissions: Permissions, line: str, reading: Reading) -> list[Step]:
    steps = _judge_each(permissions, line, reading)
    if obstacle := _obstacle(line, reading, steps):
        if firm := list(filter(_is_firm, steps)):
            return firm
        if reading.has_background:
            return [obstacle._replace(advice=_USE_THE_TOOLS_OPTION)]
        if reading.has_subshell or reading.has_pipe:
            return [obstacle._replace(advice=_WRITE_IT_PLAINLY)]
        return [_unless_exactly_allowed(permissions, obstacle)]
    if reading.has_assignment or not steps:
        steps.append(_judge_assignment(line))
    return steps


def _judge_each(permissions: Permissions, line: str, reading: Reading) -> list[Step]:
    tracker = shell_paths.FolderTracker(permissions, list(map(plain_words, reading.commands)))
    own_steps = [_judge_command(permissions, command) for command in reading.commands]
    rule_for_line = patterns.exact_rule(permissions.of("allow", "Bash"), [line])
    if rule_for_line and not reading.has_pipe:
        own_steps = _lifted(own_steps, rule_for_line)
    steps = []
    for command, own in zip(reading.commands, own_steps, strict=True):
        steps += [own, *tracker.objections(command, plain_words(command))]
    return steps + tracker.redirections(reading.redirects)


def _lifted(steps: list[Step], rule_for_line: Rule) -> list[Step]:
    """A rule for the whole line yields to an ask rule only if that is the line's one prompt."""
    prompts = [step for step in steps if step.decision == "ask"]
    if len(prompts) == 1 and prompts[0].rule:
        return steps
    return [by_rule(step.subject, rule_for_line) if step in prompts else step for step in steps]


def _judge_assignment(line: str) -> Step:
    """The client follows some variables and not others."""
    if re.search(_UNCHECKED_ASSIGNMENT, line):
        reason = "Claude Code cannot check a variable that this line sets"
        return Step(line, "ask", reason, certain=False, advice=_WRITE_IT_PLAINLY)
    return Step(line, "allow", "setting a variable needs no rule", certain=False)


def _is_firm(step: Step) -> bool:
    """Whether it stands in the way even where all of Bash is allowed."""
    return step.decision != "allow" and (step.rule is not None or step.firmness != "open")


def _obstacle(line: str, reading: Reading, steps: list[Step]) -> Step | None:
    """What no rule with a wildcard covers."""
    if reading.has_background:
        prompt = Step(line, "ask", "it goes on in the background with &")
        # The client makes this a safety check only for a line that it would otherwise allow.
        if all(step.decision == "allow" for step in steps):
            return prompt._replace(firmness="protected")
        return prompt
    if reading.has_subshell:
        return Step(line, "ask", "it has a subshell in parentheses")
    if reason := why_only_exact(reading):
        return Step(line, "ask", reason)
    return None


def _exact_restriction(permissions: Permissions, texts: list[str]) -> Rule | None:
    denying = patterns.exact_rule(permissions.of("deny", "Bash"), texts)
    return denying or patterns.exact_rule(permissions.of("ask", "Bash"), texts)


def _restriction(permissions: Permissions, texts: list[str]) -> Rule | None:
    """An ask rule that spells out the very command wins even over a wider deny rule."""
    return (
        _exact_restriction(permissions, texts)
        or patterns.matching_rule(permissions.of("deny", "Bash"), texts)
        or patterns.matching_rule(permissions.of("ask", "Bash"), texts)
    )


def _judge_command(permissions: Permissions, command: Command) -> Step:
    text = command.text.replace(UNKNOWN, "…")
    if rule := _restriction(permissions, patterns.restricting_spellings(command)):
        return by_rule(text, rule)
    allow_rules = permissions.of("allow", "Bash")
    if rule := patterns.matching_rule(allow_rules, patterns.allow_spellings(command)):
        return by_rule(text, rule)
    restrictions = [*permissions.of("deny", "Bash"), *permissions.of("ask", "Bash")]
    plain_text = patterns.without_safe_start(command.text)
    needed_rule = suggestions.rule_for_command(plain_text, restrictions)
    prompt = Step(text, "ask", _NO_RULE, needed_rule=needed_rule)
    if variable := patterns.unsafe_variable(command):
        reason = f"{_NO_RULE} with the variable {variable} in front"
        return prompt._replace(reason=reason, certain=variable in builtin.UNSAFE_VARIABLES)
    if permissions.mode == "acceptEdits" and _is_plain_edit(command):
        certain = command.words[0] != "sed"
        return Step(text, "allow", "acceptEdits allows this command", certain=certain)
    answer = _is_read_only(command)
    if answer.is_read_only:
        return Step(text, "allow", "a read-only command", certain=answer.certain)
    if answer.why_not:
        prompt = prompt._replace(reason=f"{_NO_RULE}, and {answer.why_not}")
    return prompt._replace(certain=answer.certain)


def _is_read_only(command: Command) -> read_only.Answer:
    words = plain_words(command)
    if not words or command.words[0] == "time":
        return read_only.NO
    answer = read_only.is_read_only(words, bool(command.globs))
    if answer.is_read_only and "$?" in command.text and UNKNOWN in "".join(words):
        return read_only.Answer(False, why_not="it uses $?")
    if answer.is_read_only and "$(" in command.text and UNKNOWN in "".join(words):
        nested = [each for each in commands_in(command.text) if each.text != command.text]
        if not all(read_only.is_read_only(each.words, False).is_read_only for each in nested):
            return read_only.Answer(False, why_not="a command inside it is not read-only")
    return answer


def _is_plain_edit(command: Command) -> bool:
    program, *arguments = command.words or [""]
    if command.variables or program not in builtin.ALLOWED_WITH_EDITS:
        return False
    if program != "sed":
        return True
    operands = [word for word in arguments if not word.startswith("-")]
    return bool(operands) and read_only.is_simple_substitution(operands[0])
