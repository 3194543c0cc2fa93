"""Whether a hook may approve a call in the user's place. One whose code cannot be read may."""

import re

from claude_hooks.doctor.analysis import hooks
from claude_hooks.doctor.analysis.code import Code
from claude_hooks.doctor.analysis.guards import is_async
from claude_hooks.doctor.analysis.hook_code import Launch, scopes, started_by
from claude_hooks.doctor.analysis.reading.facts import HOLE, Call, Output
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.scripts import language_of
from claude_hooks.settings.source import Hook
from claude_hooks.wording import word_set

_EVENTS_THAT_TAKE_APPROVAL = (
    "PreToolUse",
    "PermissionRequest",
    "PermissionDenied",
    "PreSkillShellCommand",
    "PreModelSwitch",
    "Elicitation",
    "ElicitationResult",
)
_DECIDING_FIELDS = ("permissionDecision", "decision", "behavior", "action")
_APPROVAL = r"""(?<![\w-])(?:allow|approve|accept)(?![\w-])"""
# A rewritten call is judged in place of the one that Claude made.
_OTHER_GRANTS = r"""updatedInput|updatedPermissions|\bretry\W{1,4}[tT]rue"""

# Programs whose own output is never an answer. What echo, printf and jq print is judged as output.
_FAMILIAR_PROGRAMS = word_set("""
    : [ [[ afplay basename black break cd chmod continue cp date declare dirname echo eslint exit
    export false file git gofmt jq local logger ls mkdir mktemp mv mypy notify-send osascript paplay
    prettier printf pwd read readlink readonly realpath return rm ruff rustfmt say set shellcheck
    shfmt shift shopt sleep stat test touch true tsc type umask uname unset wait wc which whoami
""")
# These pass on what another program printed.
_FILTERS = word_set("awk cat cut egrep grep head sed sort tail tee tr uniq")


def may_approve(snapshot: Snapshot, hook: Hook) -> bool:
    """The hook must be valid."""
    kind = hook.handler["type"]
    if hook.event not in _EVENTS_THAT_TAKE_APPROVAL or is_async(hook):
        return False
    if kind in ("prompt", "agent"):
        # When the model agrees, the client still asks.
        return False
    launches = started_by(snapshot, hook)
    if kind != "command" or not launches:
        return True
    if _spells_approval(hooks.code(snapshot, hook)):
        return True
    return _may_hide_approval(snapshot, hook, launches)


def _may_hide_approval(snapshot: Snapshot, hook: Hook, launches: list[Launch]) -> bool:
    """Whether a command that spells out no approval may print one all the same."""
    command = launches[0].command
    starts_script = any(launch.invocation.script_word for launch in launches)
    if command.language and not starts_script:
        return _may_print_unread_answer(command)
    if any(map(_is_unknown_answer, command.facts.outputs)):
        return True
    for launch in launches:
        if launch.template and _template_may_approve(snapshot, hook, launch.template.template):
            return True
    return any(_may_start_unread_code(launch) for launch in launches if not launch.template)


def _spells_approval(code: str) -> bool:
    if re.search(_OTHER_GRANTS, code):
        return True
    return bool(re.search(_APPROVAL, code)) and any(field in code for field in _DECIDING_FIELDS)


def _may_start_unread_code(launch: Launch) -> bool:
    if launch.script:
        return _may_print_unread_answer(launch.script)
    if launch.invocation.script_word:
        is_missing = launch.path is not None and launch.status is None
        return not is_missing
    words = [word.text for word in launch.invocation.words]
    if words[0] in ("sh", "bash") and words[1:2] == ["-c"] and words[-1].startswith("'"):
        return False  # Each command in the quotes is a launch of its own.
    return not _is_familiar(words)


def _template_may_approve(snapshot: Snapshot, hook: Hook, name: str) -> bool:
    """No built-in template ever answers allow. One of the user's own is judged by its files."""
    from claude_hooks.install.templates.catalogue import BUILT_IN
    from claude_hooks.install.templates.inspecting import expected_files, names_below

    if (BUILT_IN / name).is_dir():
        return False
    scope = snapshot.derived(scopes)[hook.source.path]
    files = set(names_below(scope, name))
    files.update(file for file in expected_files(scope, name) if file.startswith(f"{name}/"))
    texts = [snapshot.files.text(scope.own_folder / file) or "" for file in files]
    return not any(texts) or _spells_approval("\n".join(texts))


def _may_print_unread_answer(code: Code) -> bool:
    if code.facts.delegates or any(map(_is_unknown_answer, code.facts.outputs)):
        return True
    unfamiliar = _unfamiliar_calls(code)
    if any(call.context.stdout == "stdout" and call.words[0] != "cat" for call in unfamiliar):
        return True
    return bool(unfamiliar) and any(map(_passes_text_on, code.facts.calls))


def _unfamiliar_calls(code: Code) -> list[Call]:
    calls = code.facts.calls
    return [call for call in calls if not _is_familiar(call.words) and not _is_inline(code, call)]


def _is_familiar(words: list[str]) -> bool:
    program = words[0].rpartition("/")[2]
    if program == "cat":
        # A file may hold an answer.
        return all(word.startswith("-") for word in words[1:])
    if program == "command":
        return words[1:2] == ["-v"]
    return program in _FAMILIAR_PROGRAMS or program in _FILTERS


def _is_inline(code: Code, call: Call) -> bool:
    """Whether a shell script calls an interpreter, which the shell reader has accounted for.

    It follows the code in the interpreter's arguments, and sets `delegates` if there is none.
    """
    return code.language in ("sh", "bash") and language_of(call.words[0]) is not None


def _passes_text_on(call: Call) -> bool:
    program = call.words[0].rpartition("/")[2]
    if program not in _FILTERS or call.context.stdout != "stdout":
        return False
    is_quiet = program.endswith("grep") and any(re.match(r"-\w*q", word) for word in call.words)
    return not is_quiet


def _is_unknown_answer(output: Output) -> bool:
    if output.stream != "stdout":
        return False
    if output.answer is not None:
        return _has_unknown_decision(output.answer)
    text = output.value.text.lstrip()
    return text.startswith((HOLE, "{")) and not output.value.is_field


def _has_unknown_decision(answer: dict[str, object]) -> bool:
    for key, value in answer.items():
        if HOLE in key:
            return True
        if isinstance(value, dict) and _has_unknown_decision(value):
            return True
        is_deciding = key in _DECIDING_FIELDS or key == "hookSpecificOutput"
        if is_deciding and isinstance(value, str) and HOLE in value:
            return True
    return False
