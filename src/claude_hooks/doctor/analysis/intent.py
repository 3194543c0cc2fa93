"""What a hook's code is meant to do, where that differs from what it does."""

import re

from claude_hooks.doctor.analysis import guards, phrases
from claude_hooks.doctor.analysis.hook_code import Use
from claude_hooks.doctor.analysis.reading.facts import Branch, Call, Exit, Output
from claude_hooks_runtime.shell.wrappers import program_index

# Tests, in shell, Python or JavaScript, of whether the hook can do its work at all.
_PRECONDITIONS = (
    # A step of setting up.
    r"\bcd |\bmkdir |^\W*(?:source|\.) ",
    guards.CHECKS_ITS_SET_UP,
    # The event can be parsed.
    r"\bjq (?:-\w )*(?:\.|empty|'\.')(?![\w'])|^\W*\w+=\"?\$\(|isinstance|typeof",
    # It is the right event, for the right tool.
    r"tool_?[nN]ame|TOOL|\$tool\b|hook_event_name",
    r"\bnot in (?:data|event|input\w*|payload|tool_input)\b",
)
# A variable, with any lookups in it.
_NAME = r"[\w.?]+(?:\.get\([^()]*\)|\[[^\]]*\]|\.(?:strip|trim)\(\))*"
_IS_EMPTY = (
    rf"-z |^\W*(?:not |!){_NAME}\W*$"
    r"""|(?: is|=) (?:None|undefined|["']?null["']?|""|'')(?!\w)"""
    r"|(?:\.length|\blen\([^()]*\)) ===? 0\b"
)
_IS_NOT_EMPTY = rf"-n \S+ \]|^\(?{_NAME}\)?$"
_FILE_EXISTS = r"(?:\[|\btest|!) -[defrsx] |exists(?:Sync)?\(|is_?(?:file|dir)\("
_NEGATION = r"!(?!=)|\bnot\b"
_AND_OR = r"&&|\|\||\b(?:and|or)\b"
_MATCHES_A_PATTERN = r"grep|=~|\bin\b|includes|search"
_COMPARES_SIZES = r" (?:[<>]=?|-[gl][te]) \d"
_RUNS_A_CHECKER = r"\b(?:\w*tests?|\w*lint|ruff|mypy|tsc|\w*check)\b(?! -\w )"
_OUTCOME_OF_AN_ACTION = (
    r">>|\b(?:tee|curl|wget|logger|notify-send|osascript) "  # it writes or sends something
    r"|\.(?:returncode|status|status_?[cC]ode|ok)\b|\b20[014]\b\W*$"  # a status is tested
)
_ONLY_PRINTING = {"cat", "date", "echo", "exit", "jq", "printf", "set"}
_USES_FILES_OR_NETWORK = r"open\(|File|urllib|http|socket|fetch"

_EVENTS_OF_EVERY_SESSION = ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd")
_AVOIDS_OWN_HOOKS = (
    r"--bare|--safe-mode|--setting|disableAllHooks|CLAUDE_CONFIG_DIR"  # other settings
    r"|\block|flock"  # a lock
    r"|\bcd\b|cwd[=:]"  # another project
)
_LOOKS_FOR_A_MARKER = r"-[ef] |exists|environ|\.env\b"


def message_of(step: Exit) -> str:
    """The plain text that its branch prints first."""
    return " ".join(output.value.text for output in step.outputs if not output.is_json).strip()


def means_to_refuse(use: Use, step: Exit) -> bool:
    """Whether an exit with a code other than 0 or 2 is a verdict, and not the hook's own error."""
    if step.context.is_rescue or step.context.exit_lost:
        return False
    if any(output.is_json for output in step.outputs):
        return False
    message = message_of(step)
    if _is_worded_as_refusal(message):
        return True
    branch = _deciding_branch(use, step)
    if branch is None or _is_precondition(branch):
        return False
    if _tests_own_action(use, branch):
        return phrases.instructs(message)
    return _branch_refuses(use, branch, message)


def _is_worded_as_refusal(message: str) -> bool:
    if phrases.claims_a_block(message):
        return True
    return phrases.objects(message) and not phrases.tells_of_own_trouble(message)


def _tests_own_action(use: Use, branch: Branch) -> bool:
    """Such as a failed write to a log. The call's data went into it, but was not judged."""
    if re.search(_MATCHES_A_PATTERN, branch.test) or re.search(_COMPARES_SIZES, branch.test):
        return False
    if not re.search(_OUTCOME_OF_AN_ACTION, branch.test):
        return False
    return not any(re.search(_RUNS_A_CHECKER, " ".join(call.words)) for call in use.facts.calls)


def _branch_refuses(use: Use, branch: Branch, message: str) -> bool:
    judges_call = guards.can_block(use.hook) and branch.on_input
    if guards.refusals(use.facts):
        # Beside a proper refusal, exit 1 is also a known way to warn the user, or to give up.
        return judges_call and bool(message) and not phrases.warns(message)
    if judges_call:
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
    # The hook has picked out calls of some kind. A test that then holds says something about the
    # call, whereas one that fails says that a step went wrong.
    picks_calls = any(step.context.depends_on_input for step in use.facts.exits)
    return picks_calls and not _is_taken_on_failure(branch, branch.test)


def _deciding_branch(use: Use, step: Exit) -> Branch | None:
    """The innermost one, or else the opposite of the last one that let the call through."""
    if step.context.branches:
        return step.context.branches[-1]
    position = use.facts.exits.index(step)
    if position == 0 or not step.outputs:
        return None
    previous = use.facts.exits[position - 1]
    if previous.code != 0 or not previous.context.branches:
        return None
    way_out = previous.context.branches[-1]
    return way_out._replace(is_negated=not way_out.is_negated)


def _is_precondition(branch: Branch) -> bool:
    clauses = re.split(_AND_OR, branch.test)
    return all(_tests_precondition(branch, clause.strip()) for clause in clauses)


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
    if not output.context.branches:
        return False
    text = output.value.text
    if phrases.claims_a_block(text):
        return True
    return phrases.objects(text) and _is_about_the_call(output) and not phrases.warns(text)


def is_warning(output: Output) -> bool:
    return phrases.warns(output.value.text) and _is_about_the_call(output)


def _is_about_the_call(output: Output) -> bool:
    return output.context.depends_on_input and not phrases.tells_of_own_trouble(output.value.text)


def only_prints(use: Use) -> bool:
    """Whether the code starts nothing that could do more than print, and opens no file."""
    if use.facts.delegates or re.search(_USES_FILES_OR_NETWORK, use.code.text):
        return False
    return {call.words[0] for call in use.facts.calls} <= _ONLY_PRINTING


def unguarded_session(use: Use) -> Call | None:
    """A start of Claude Code that would fire this hook again, with nothing to end the chain."""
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
    for variable in use.facts.variables:
        if variable.name in markers or "CLAUDE_CODE" in variable.name:
            return True
    tests = (branch.test for step in use.facts.exits for branch in step.context.branches)
    return any(re.search(_LOOKS_FOR_A_MARKER, test) for test in tests)
