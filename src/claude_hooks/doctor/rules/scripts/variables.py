"""Commands: variables, programs and the shell

Variables and placeholders that nothing fills in.
"""

import re
from collections.abc import Iterator

from claude_hooks.doctor.analysis.code import Command
from claude_hooks.doctor.analysis.hook_code import HookCode, Use, launches, launches_of, uses
from claude_hooks.doctor.analysis.reading.facts import Variable
from claude_hooks.doctor.problem import Problem
from claude_hooks.doctor.registry import code_rule
from claude_hooks.doctor.rules.costs import failure, open_effect
from claude_hooks.doctor.rules.examples import example, guard, with_script
from claude_hooks.doctor.rules.scripts.common import loads_shell_code
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.source import SETTINGS_LAYERS
from claude_hooks.spec.events import ENV_FILE_EVENTS
from claude_hooks.wording import closest

_ALWAYS_SET = ("CLAUDE_PROJECT_DIR", "HOME", "PATH")
_SHORTEST_NAME = 3
"""A shorter name is an argument, such as `$1`, or a local, such as `$i`."""
_INVENTED_NAMES = (
    # For a part of the tool call.
    r"(?:CLAUDE_(?:CODE_)?(?:HOOK_)?)?"
    r"TOOL_(?:INPUT|NAME|OUTPUT|RESULT|RESPONSE|ARGS|PARAMS|USE_ID)\w*"
    # For any part of the event.
    r"|CLAUDE_(?:HOOK_)?(?:TOOL\w*|\w*FILE_PATHS?|(?:EDITED_|CHANGED_|MODIFIED_)?FILES?"
    r"|(?:BASH_)?COMMAND|SESSION_ID|(?:USER_)?PROMPT|EVENT(?:_NAME|_TYPE)?|INPUT|PAYLOAD"
    r"|NOTIFICATION\w*|MESSAGE|TRANSCRIPT(?:_PATH)?|CWD)"
    # For the project's folder.
    r"|CLAUDE_(?:CODE_)?(?:PROJECT(?:_ROOT|_PATH|_DIRECTORY)?|WORK(?:SPACE|ING_DIR)\w*)"
    r"|CLAUDE_CODE_PROJECT_DIR"
)
"""Variables that authors expect Claude Code to set, and that it never does."""
_INVENTED_NAMES_IN_COMMAND = (
    r"(?i)(?:\w+_)?(?:files?|file_?paths?|prompt|stdin(?:_json)?|input|arguments)"
    r"|tool\w*|command|message|session_id"
    r"|project_(?:dir|root)|workspace\w*|transcript_path|hook_\w+"
)
"""Too ordinary to judge in a script, which has many variables of its own."""
_NAMES_A_USERS_FILE = r"(?:LOG|CONFIG|ENV|STATE)_FILE"
_NAMES_THE_PROJECT = r"(?i)project|work"
_FIELDS_BY_PART_OF_NAME = {
    "FILE": "tool_input.file_path",
    "COMMAND": "tool_input.command",
    "TOOL_NAME": "tool_name",
    "TOOL_INPUT": "tool_input",
    "TOOL_OUT": "tool_response",
    "TOOL_RES": "tool_response",
    "PROMPT": "prompt",
    "SESSION": "session_id",
    "TRANSCRIPT": "transcript_path",
    "EVENT": "hook_event_name",
}
"""The field of the event that has what an invented variable should hold. The first match wins."""

_EVENT_PART = r"(?:tool[\w.]*|file(?:_?[pP]ath)?s?|command|prompt|input\.[\w.]+)"
_PLACEHOLDER = (
    r"\{\{ ?" + _EVENT_PART + r" ?\}\}"  # {{file_path}}
    r"|\$\{(?:tool\w*|input|user_config)\.[\w.]+\}"  # ${tool_input.command}
    r'|(?<= )"?\{file(?:_path)?\}'  # {file}
)
_SINGLE_QUOTED = r"'[^'{]*(?:\{[^{][^']*)?'"
"""Text in single quotes, unless its first brace is a double one."""
_PLUGIN_VARIABLE = r"\$(?:\{(CLAUDE_PLUGIN_(?:ROOT|DATA))\}|(CLAUDE_PLUGIN_(?:ROOT|DATA))\b)"

_LOGS_EDITED_FILES = example(
    "PostToolUse", "Write", command='jq -r .tool_input.file_path >> "$CLAUDE_PROJECT_DIR"/edits.log'
)


@code_rule(
    "warning",
    bad=example("PostToolUse", "Write", command='echo "$CLAUDE_FILE_PATH" >> /tmp/edits'),
    good=_LOGS_EDITED_FILES,
)
def unset_variable(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook reads a variable that Claude Code does not set.

    Claude Code passes the event as JSON on stdin, not in variables: `$CLAUDE_FILE_PATH`,
    `$TOOL_INPUT` and the like are never set. `$CLAUDE_ENV_FILE` is set only on SessionStart, Setup,
    CwdChanged and FileChanged.
    """
    environment = snapshot.derived(HookCode).env.keys() | snapshot.places.machine.env.keys()
    for use in uses(snapshot):
        first_reads = {variable.name: variable for variable in reversed(use.facts.variables)}
        for name, variable in first_reads.items():
            if name in environment or name in use.facts.assigned or f"{name}=" in use.hook.action:
                continue
            if remedy := _remedy_for_unset(snapshot, use, variable):
                yield Problem(
                    where=use.code.locate(variable.span),
                    message=f"Claude Code does not set {name} for this hook",
                    cost="The hook works on an empty value.",
                    remedy=remedy,
                    effect=open_effect(use.hook),
                    hook=use.hook,
                )


def _remedy_for_unset(snapshot: Snapshot, use: Use, variable: Variable) -> str | None:
    """What to do about a variable that nothing is seen to set. None if the hook may be right."""
    name = variable.name
    is_tested = f'-n "${name}"' in use.code.text
    if name in _ALWAYS_SET or len(name) < _SHORTEST_NAME or is_tested:
        return None
    if name == "CLAUDE_ENV_FILE":
        return _remedy_for_env_file(use, variable)
    if _may_be_set_by_the_user(use, name):
        return None
    if re.search(_NAMES_THE_PROJECT, name):
        return _remedy_for_project_folder(use, variable)
    if _is_invented(use, name):
        return _remedy_for_event_field(use, variable)
    if _is_undefined_script_folder(snapshot, use, variable):
        return 'define it under "env", or use CLAUDE_PROJECT_DIR'
    return None


def _may_be_set_by_the_user(use: Use, name: str) -> bool:
    if re.search(_NAMES_A_USERS_FILE, name):
        return True
    return loads_shell_code(use) and not name.startswith("CLAUDE_")


def _is_invented(use: Use, name: str) -> bool:
    if re.fullmatch(_INVENTED_NAMES, name):
        return True
    return isinstance(use.code, Command) and bool(re.fullmatch(_INVENTED_NAMES_IN_COMMAND, name))


def _remedy_for_env_file(use: Use, variable: Variable) -> str | None:
    if use.hook.event in ENV_FILE_EVENTS or not use.serves_one_event or variable.has_default:
        return None
    return "set the environment in a SessionStart hook"


def _remedy_for_project_folder(use: Use, variable: Variable) -> str | None:
    if variable.has_default:
        return None
    if _is_invented(use, variable.name) or _is_misspelt_project_dir(variable.name):
        return "use CLAUDE_PROJECT_DIR"
    return None


def _is_misspelt_project_dir(name: str) -> bool:
    if not name.upper().startswith("CLAUD"):
        return False
    return closest(name, ["CLAUDE_PROJECT_DIR"], cutoff=0.9) is not None


def _remedy_for_event_field(use: Use, variable: Variable) -> str | None:
    field = _intended_field(variable.name)
    reads_stdin = bool(use.facts.stdin_reads) or "stdin" in use.code.text
    names_the_field = field.rpartition(".")[2] in use.code.text
    # The variable is only tried, beside the real field.
    if variable.has_default and reads_stdin and names_the_field:
        return None
    return f"read {field or 'it'} from the JSON on stdin"


def _intended_field(name: str) -> str:
    """Empty if the name does not tell."""
    for part, field in _FIELDS_BY_PART_OF_NAME.items():
        if part in name.upper():
            return field
    return ""


def _is_undefined_script_folder(snapshot: Snapshot, use: Use, variable: Variable) -> bool:
    """Whether a script's path starts with the variable, as in `$REPO_HOME/check.sh`."""
    name = variable.name
    # `lint` does not know the environment that the hook will run in.
    if not snapshot.on_machine or not isinstance(use.code, Command):
        return False
    if variable.has_default or name.startswith("CLAUDE_PLUGIN") or name == "PWD":
        return False
    return any(
        launch.invocation.script_word and launch.word.text.lstrip('"${').startswith(name)
        for launch in launches_of(snapshot, use.code)
    )


@code_rule(
    "error",
    bad=example("PostToolUse", "Write", command="wc -l {{file_path}}"),
    good=_LOGS_EDITED_FILES,
)
def unfilled_placeholder(snapshot: Snapshot) -> Iterator[Problem]:
    """A command has a placeholder that nothing fills in.

    Claude Code puts no part of the event into a command; the event arrives as JSON on stdin.
    `{{file_path}}` stays as it is, and `${tool_input.command}` makes the shell fail.
    """
    for hook, code, _ in uses(snapshot):
        if not isinstance(code, Command) or "{" not in code.text:
            continue
        # Braces in single quotes are another program's syntax. Spaces keep the offsets right.
        unquoted = re.sub(_SINGLE_QUOTED, lambda quoted: " " * len(quoted[0]), code.text)
        match = re.search(_PLACEHOLDER, unquoted)
        if not match:
            continue
        placeholder = match[0]
        remedy = "read the JSON on stdin"
        if "user_c" in placeholder:
            remedy = "use $CLAUDE_PLUGIN_OPTION_<KEY>"
        # The shell exits 2 on a bad substitution.
        exit_code = 2 if placeholder.startswith("$") else 1
        message = f"nothing fills in {placeholder}"
        yield failure(hook, code.where(*match.span()), message, remedy, exit_code)


@code_rule(
    "error",
    bad=with_script(guard(), command='"${CLAUDE_PLUGIN_ROOT}"/{relative}'),
    good=with_script(guard()),
)
def plugin_variable_outside_plugin(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook in a settings file uses a plugin's variable.

    `CLAUDE_PLUGIN_ROOT` and `CLAUDE_PLUGIN_DATA` exist only for a plugin's hooks. Elsewhere Claude
    Code refuses a command with `${CLAUDE_PLUGIN_ROOT}`, and the form without braces is empty.
    """
    for launch in launches(snapshot):
        hook = launch.hook
        if hook.source.layer not in SETTINGS_LAYERS or "CLAUDE_PLUGIN_" not in hook.action:
            continue
        for word in launch.invocation.words:
            if match := re.search(_PLUGIN_VARIABLE, word.text):
                name = match[1] or match[2]
                message = f"{name} is set only for a plugin's hooks"
                remedy = "use CLAUDE_PROJECT_DIR, or the script's own path"
                yield failure(hook, launch.command.at_word(word), message, remedy, exit_code=1)
