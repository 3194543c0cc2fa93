"""What a hook's code is meant to do, where that differs from what it does."""

import re

from claude_hooks.doctor.analysis import guards, phrases
from claude_hooks.doctor.analysis.hook_code import Use
from claude_hooks.doctor.analysis.reading.facts import Branch, Call, Exit, Output
from claude_hooks_runtime.shell.wrappers import program_index

# Tests, in shell, Python or JavaScript, of whether the hook can do its work at all.
_PRECONDITIONS = (
    r"\bcd |\bmkdir |^\W*(?:source|\.) ",  # a step of setting up
    r"command -v|\bwhich[ (]|\b(?:type|hash) ",  # a program is installed
    r"\$#|argv",  # the hook has its arguments
    r"\bjq (?:-\w )*(?:\.|empty|'\.')(?![\w'])|^\W*\w+=\"?\$\(|isinstance|typeof",  # the event can be parsed
    r"tool_?[nN]ame|TOOL|hook_event_name|\bnot in (?:data|event|input\w*|payload|tool_input)\b",  # it is the right one
)
_NAME = r"[\w.?]+(?:\.get\([^()]*\)|\[[^\]]*\]|\.(?:strip|trim)\(\))*"
_IS_EMPTY = rf"""-z |^\W*(?:not |!){_NAME}\W*$|(?: is|=) (?:None|undefined|["']?null["']?|""|'')(?!\w)"""
_IS_NOT_EMPTY = rf"-n \S+ \]|^\(?{_NAME}\)?$"
_FILE_EXISTS = r"(?:\[|\btest|!) -[defrsx] |exists(?:Sync)?\(|is_?(?:file|dir)\("
_NEGATION = r"!(?!=)|\bnot\b"
_MATCHES_A_PATTERN = r"grep|=~|\bin\b|includes|search"
_RUNS_A_CHECKER = r"\b(?:\w*tests?|\w*lint|ruff|mypy|tsc|\w*check)\b(?! -\w )"
_ONLY_PRINTING = {"cat", "date", "echo", "exit", "jq", "printf", "set"}

_EVENTS_OF_EVERY_SESSION = ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd")
_AVOIDS_OWN_HOOKS = r"--bare|--safe-mode|--setting|disableAllHooks|CLAUDE_CONFIG_DIR|\block|flock|\bcd\b|cwd[=:]"
_LOOKS_FOR_A_MARKER = r"-[ef] |exists|environ|\.env\b"


def message_of(step: Exit) -> str:
    """The plain text that its branch prints first."""
    return " ".join(output.value.text for output in step.said if not output.is_json).strip()


def means_to_refuse(use: Use, step: Exit) -> bool:
    """Whether an exit with another code than 0 or 2 is a verdict on the call, and no error of the hook's own."""
    if step.context.is_rescue or step.context.exit_lost or any(output.is_json for output in step.said):
        return False
    message = message_of(step)
    if phrases.claims_a_block(message) or (phrases.objects(message) and not phrases.tells_of_own_trouble(message)):
        return True
    branch = _deciding_branch(use, step)
    if branch is None or _is_precondition(branch):
        return False
    if guards.refusals(use.facts):
        # Beside a proper refusal, exit 1 is also a known way to warn the user, or to bow out.
        return guards.can_block(use.hook) and branch.on_input and bool(message) and not phrases.warns(message)
    if guards.can_block(use.hook) and branch.on_input:
        return True
    return not phrases.tells_of_own_trouble(message) and _gives_feedback(use, branch, message)


def _gives_feedback(use: Use, branch: Branch, message: str) -> bool:
    """Where nothing can be blocked, or the test is not plainly one of the call."""
    if re.search(_RUNS_A_CHECKER, branch.test) or phrases.instructs(message):
        return True
    if not message:
        return False
    if not guards.can_block(use.hook):
        return branch.on_input and bool(re.search(_MATCHES_A_PATTERN, branch.test))
    # The hook has picked out calls of some kind, and now finds something true of one, rather than a step failing.
    picks_calls = any(each.on_input for step in use.facts.exits for each in step.context.branches)
    return picks_calls and not _is_taken_on_failure(branch, branch.test)


def _deciding_branch(use: Use, step: Exit) -> Branch | None:
    """The innermost one, or else the opposite of the last one that let the call through."""
    if step.context.branches:
        return step.context.branches[-1]
    earlier = use.facts.exits[: use.facts.exits.index(step)]
    if not earlier or earlier[-1].code != 0 or not earlier[-1].context.branches or not step.said:
        return None
    way_out = earlier[-1].context.branches[-1]
    return way_out._replace(is_negated=not way_out.is_negated)


def _is_precondition(branch: Branch) -> bool:
    return all(
        _tests_precondition(branch, clause.strip()) for clause in re.split(r"&&|\|\||\b(?:and|or)\b", branch.test)
    )


def _tests_precondition(branch: Branch, clause: str) -> bool:
    if "grep" in clause:
        return False
    if re.search(_FILE_EXISTS, clause):
        return _is_taken_on_failure(branch, clause)
    lacks_a_value = _IS_NOT_EMPTY if branch.is_negated else _IS_EMPTY
    return any(re.search(pattern, clause) for pattern in (*_PRECONDITIONS, lacks_a_value))


def _is_taken_on_failure(branch: Branch, test: str) -> bool:
    return branch.is_negated != bool(re.search(_NEGATION, test))


def says_it_refuses(output: Output) -> bool:
    """With exit 0, only the words can tell a refusal from a remark."""
    text, branches = output.value.text, output.context.branches
    if not branches:
        return False
    if phrases.claims_a_block(text):
        return True
    return phrases.objects(text) and _is_about_the_call(output) and not phrases.warns(text)


def is_warning(output: Output) -> bool:
    return phrases.warns(output.value.text) and _is_about_the_call(output)


def _is_about_the_call(output: Output) -> bool:
    depends_on_input = any(branch.on_input for branch in output.context.branches)
    return depends_on_input and not phrases.tells_of_own_trouble(output.value.text)


def only_prints(use: Use) -> bool:
    """Whether the code starts nothing that could do more than print, and opens no file by a call."""
    if use.facts.delegates or re.search(r"open\(|File|urllib|http|socket|fetch", use.code.text):
        return False
    return {call.words[0] for call in use.facts.calls} <= _ONLY_PRINTING


def unguarded_session(use: Use) -> Call | None:
    """A start of Claude Code that would fire this same hook again, with nothing to end the chain."""
    if use.hook.event not in _EVENTS_OF_EVERY_SESSION or "claude" not in use.code.text:
        return None
    call = next(filter(_starts_a_session, use.facts.calls), None)
    if call is None or re.search(_AVOIDS_OWN_HOOKS, use.code.text) or _knows_it_is_nested(use):
        return None
    return call


def _starts_a_session(call: Call) -> bool:
    program, *arguments = call.words[program_index(call.words) :]
    return program.rpartition("/")[2] == "claude" and not {"-p", "--print"}.isdisjoint(arguments)


def _knows_it_is_nested(use: Use) -> bool:
    """By a variable that it sets for the inner session, or by a marker file."""
    markers = {name for name in use.facts.assigned if name.isupper()} - {"PATH"}
    if any(variable.name in markers or "CLAUDE_CODE" in variable.name for variable in use.facts.variables):
        return True
    tests = (branch.test for step in use.facts.exits for branch in step.context.branches)
    return any(re.search(_LOOKS_FOR_A_MARKER, test) for test in tests)
