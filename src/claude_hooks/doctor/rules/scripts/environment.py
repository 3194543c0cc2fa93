"""Commands: variables, programs and the shell"""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from claude_hooks.doctor.analysis import guards, powershell
from claude_hooks.doctor.analysis.code import Code, Command, Script
from claude_hooks.doctor.analysis.guards import can_block
from claude_hooks.doctor.analysis.hook_code import (
    HookCode,
    Launch,
    Use,
    constructs,
    launches,
    launches_of,
    uses,
)
from claude_hooks.doctor.analysis.installed_programs import is_installed, runs_in_powershell, why_absent
from claude_hooks.doctor.analysis.reading.facts import Call, Construct, Variable
from claude_hooks.doctor.problem import Location, Problem
from claude_hooks.doctor.registry import code_rule
from claude_hooks.doctor.rules.costs import failure, open_effect
from claude_hooks.doctor.rules.examples import example, guard, with_script
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.source import SETTINGS_LAYERS, Hook
from claude_hooks.spec.events import ENV_FILE_EVENTS
from claude_hooks.wording import closest

_LOG_FILE = example("PostToolUse", "Write", command='jq -r .tool_input.file_path >> "$CLAUDE_PROJECT_DIR"/edits.log')
_INVENTED = (
    r"(?:CLAUDE_(?:CODE_)?(?:HOOK_)?)?TOOL_(?:INPUT|NAME|OUTPUT|RESULT|RESPONSE|ARGS|PARAMS|USE_ID)\w*"
    r"|CLAUDE_(?:HOOK_)?(?:TOOL\w*|\w*FILE_PATHS?|(?:EDITED_|CHANGED_|MODIFIED_)?FILES?|(?:BASH_)?COMMAND|SESSION_ID"
    r"|(?:USER_)?PROMPT|EVENT(?:_NAME|_TYPE)?|INPUT|PAYLOAD|NOTIFICATION\w*|MESSAGE|TRANSCRIPT(?:_PATH)?|CWD)"
    r"|CLAUDE_(?:CODE_)?(?:PROJECT(?:_ROOT|_PATH|_DIRECTORY)?|WORK(?:SPACE|ING_DIR)\w*)|CLAUDE_CODE_PROJECT_DIR"
)
_INVENTED_IN_COMMAND = (
    r"(?i)(?:\w+_)?(?:files?|file_?paths?|prompt|stdin(?:_json)?|input|arguments)|tool\w*|command|message|session_id"
    r"|project_(?:dir|root)|workspace\w*|transcript_path|hook_\w+"
)
_MEANT_FIELDS = {"FILE": "tool_input.file_path", "COMMAND": "tool_input.command", "TOOL_NAME": "tool_name"}
_MEANT_FIELDS |= {"TOOL_INPUT": "tool_input", "TOOL_OUT": "tool_response", "TOOL_RES": "tool_response"}
_MEANT_FIELDS |= {
    "PROMPT": "prompt",
    "SESSION": "session_id",
    "TRANSCRIPT": "transcript_path",
    "EVENT": "hook_event_name",
}
_JSON_READERS = ("jq", "jaq", "gojq")
_PROGRAMS_OF_ANY_SHELL = ("python", "python3", "py", "uv", "uvx", "node", "npm", "npx", "bun", "deno", *_JSON_READERS)
_BUILTINS = """
    : . [ alias bg break builtin caller cd command compgen continue declare disown echo eval exec exit export false fg
    getopts hash jobs kill let local mapfile popd printf pushd pwd read readarray readonly return set shift shopt source
    test time times trap true type typeset ulimit umask unalias unset wait"""


@code_rule(
    "warning", bad=example("PostToolUse", "Write", command='echo "$CLAUDE_FILE_PATH" >> /tmp/edits'), good=_LOG_FILE
)
def unset_variable(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook reads a variable that Claude Code does not set.

    Claude Code passes the event as JSON on stdin. Variables such as `$CLAUDE_FILE_PATH` and `$TOOL_INPUT` are never
    set, and `$CLAUDE_ENV_FILE` only on SessionStart, Setup, CwdChanged and FileChanged.
    """
    given = snapshot.derived(HookCode).env.keys() | snapshot.places.machine.env.keys()
    for use in uses(snapshot):
        first_uses = {variable.name: variable for variable in reversed(use.facts.variables)}
        for name, variable in first_uses.items():
            is_set = name in given or name in use.facts.assigned or f"{name}=" in use.hook.action
            if not is_set and (remedy := _stand_in(snapshot, use, variable)):
                where, message = use.code.locate(variable.span), f"Claude Code does not set {name} for this hook"
                cost = "The hook works on an empty value."
                yield Problem(where, message, cost, remedy, open_effect(use.hook), hook=use.hook)


def _stand_in(snapshot: Snapshot, use: Use, variable: Variable) -> str | None:
    """What to use in place of a variable that is never set."""
    name, is_command = variable.name, isinstance(use.code, Command)
    if name in ("CLAUDE_PROJECT_DIR", "HOME", "PATH") or len(name) < 3 or f'-n "${name}"' in use.code.text:
        return None
    if name == "CLAUDE_ENV_FILE":
        is_absent = use.hook.event not in ENV_FILE_EVENTS and use.serves_one_event and not variable.has_default
        return "set the environment in a SessionStart hook" if is_absent else None
    is_invented = re.fullmatch(_INVENTED, name) or (is_command and re.fullmatch(_INVENTED_IN_COMMAND, name))
    is_sourced = any(call.words[0] in (".", "source", "eval") for call in use.facts.calls)
    if (is_sourced and not name.startswith("CLAUDE_")) or re.search(r"(?:LOG|CONFIG|ENV|STATE)_FILE", name):
        return None
    if re.search("(?i)project|work", name):
        is_meant = is_invented or (name.upper().startswith("CLAUD") and closest(name, ["CLAUDE_PROJECT_DIR"], 0.9))
        return "use CLAUDE_PROJECT_DIR" if is_meant and not variable.has_default else None
    if is_invented:
        meant = next((path for part, path in _MEANT_FIELDS.items() if part in name.upper()), "")
        is_fallback = variable.has_default and (use.facts.stdin_reads or "stdin" in use.code.text)
        if is_fallback and meant.rpartition(".")[2] in use.code.text:
            return None
        return f"read {meant or 'it'} from the JSON on stdin"
    leads_path = is_command and any(
        one.invocation.script_word and one.word.text.lstrip('"${').startswith(name)
        for one in launches_of(snapshot, use.code)
    )
    is_known = variable.has_default or name.startswith("CLAUDE_PLUGIN") or name == "PWD" or not snapshot.on_machine
    return 'define it under "env", or use CLAUDE_PROJECT_DIR' if leads_path and not is_known else None


@code_rule("error", bad=example("PostToolUse", "Write", command="wc -l {{file_path}}"), good=_LOG_FILE)
def unfilled_placeholder(snapshot: Snapshot) -> Iterator[Problem]:
    """A command has a placeholder that nothing fills in.

    Claude Code fills no part of the event into a command. `{{file_path}}` stays as it is, and `${tool_input.command}`
    is an error of the shell's.
    """
    field = r"(?:tool[\w.]*|file(?:_?[pP]ath)?s?|command|prompt|input\.[\w.]+)"
    pattern = rf"\{{\{{ ?{field} ?\}}\}}|\$\{{(?:tool\w*|input|user_config)\.[\w.]+\}}|(?<= )\"?\{{file(?:_path)?\}}"
    for hook, code, _ in uses(snapshot):
        if isinstance(code, Command) and "{" in code.text:
            # In single quotes it is another program's syntax.
            outside = re.sub("'[^'{]*(?:\\{[^{][^']*)?'", lambda found: " " * len(found[0]), code.text)
            if found := re.search(pattern, outside):
                message, exit_code = f"nothing fills in {found[0]}", 2 if found[0].startswith("$") else 1
                remedy = "use $CLAUDE_PLUGIN_OPTION_<KEY>" if "user_c" in found[0] else "read the JSON on stdin"
                yield failure(hook, code.where(*found.span()), message, remedy, exit_code)


@code_rule("error", bad=with_script(guard(), command='"${CLAUDE_PLUGIN_ROOT}"/{relative}'), good=with_script(guard()))
def plugin_variable_outside_plugin(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook in a settings file uses a plugin's variable.

    `CLAUDE_PLUGIN_ROOT` and `CLAUDE_PLUGIN_DATA` exist only for a plugin's hooks. Elsewhere Claude Code refuses a
    command with `${CLAUDE_PLUGIN_ROOT}`, and the form without braces is empty.
    """
    for launch in launches(snapshot):
        hook = launch.hook
        if hook.source.layer not in SETTINGS_LAYERS or "CLAUDE_PLUGIN_" not in hook.action:
            continue
        for word in launch.invocation.words:
            if found := re.search(
                r"\$(?:\{(CLAUDE_PLUGIN_(?:ROOT|DATA))\}|(CLAUDE_PLUGIN_(?:ROOT|DATA))\b)", word.text
            ):
                message = f"{found[1] or found[2]} is set only for a plugin's hooks"
                remedy = "use CLAUDE_PROJECT_DIR, or the script's own path"
                yield failure(hook, launch.command.at_word(word), message, remedy, 1)


@code_rule(
    "warning", bad=with_script("#!/bin/sh\n[[ -d .git ]] || exit 0"), good=with_script("[[ -d .git ]] || exit 0")
)
def bash_syntax_under_sh(snapshot: Snapshot) -> Iterator[Problem]:
    """Code that `sh` runs uses syntax that only bash has.

    A command runs under `/bin/sh`, even with `"shell": "bash"`, and so does a script without a bash shebang. On Debian
    and Ubuntu that is dash, which lacks `[[`, `source`, `<<<`, arrays and more.
    """
    first: dict[Code, Construct] = {}
    for (hook, code, _), construct in constructs(snapshot, "fatal-bashism") + constructs(snapshot, "bashism"):
        is_personal = snapshot.on_machine and hook.source.layer in ("user", "local")
        if (is_personal and not os.path.realpath("/bin/sh").endswith("dash")) or first.setdefault(
            code, construct
        ) != construct:
            continue
        remedy, fix = "move it to a bash script, or wrap it in bash -c", None
        if isinstance(code, Script):
            is_direct = any(one.invocation.is_direct for one in launches_of(snapshot, code))
            remedy = "start the script with #!/usr/bin/env bash" if is_direct else "run the script with bash"
            if is_direct and code.shebang.strip() in ("", "#!/bin/sh", "#!/usr/bin/env sh"):
                fix = code.replace(0, len(code.shebang.rstrip()), "#!/usr/bin/env bash" + "\n" * (not code.shebang))
        message = f"{construct.detail} needs bash, but this runs under sh"
        problem = failure(hook, code.locate(construct.span), message, remedy, 2, fix=fix)
        if construct.kind == "bashism":
            yield problem._replace(
                cost="Where sh is dash, this line misfires and the rest runs on.", effect=open_effect(hook)
            )
        else:
            yield problem._replace(cost=f"Where sh is dash: {problem.cost[0].lower()}{problem.cost[1:]}")


def _absent_programs(snapshot: Snapshot) -> list[tuple[Hook, Location, str, bool]]:
    """Each with whether the hook is certain to need it."""
    known = {*_BUILTINS.split(), "claude"}

    def is_absent(name: str) -> bool:
        return name not in known and bool(re.fullmatch(r"\w[\w.+-]*", name)) and not is_installed(snapshot, name)

    found = []
    for one in launches(snapshot):
        program = one.invocation.program or ""
        if runs_in_powershell(snapshot, one.command):
            is_missing = _is_needed_in_powershell(one) and is_absent(program)
        else:
            is_only_program = not one.command.language and "PATH=" not in one.command.text
            is_missing = (is_only_program and is_absent(program)) or _is_missing_interpreter(snapshot, one)
        if is_missing:
            found.append((one.hook, one.command.at_word(one.invocation.words[0]), program, True))
    for use in uses(snapshot):
        if runs_in_powershell(snapshot, use.code):
            continue
        calls = {call.words[0]: call for call in reversed(use.facts.calls)}
        for name, call in calls.items():
            if is_absent(name) and not _may_be_found(use):
                is_needed = (name in _JSON_READERS and _is_needed_by_guard(snapshot, use, call)) or (
                    call.is_certain and not _is_optional(use, call)
                )
                if is_needed or not _is_optional(use, call):
                    found.append((use.hook, use.code.locate(call.span), name, is_needed or name in _JSON_READERS))
    return found


def _is_missing_interpreter(snapshot: Snapshot, launch: Launch) -> bool:
    """For one that is named by its full path."""
    invocation, program = launch.invocation, launch.invocation.program or ""
    if not invocation.script_word or invocation.is_direct or launch.context.branches or launch.context.may_fail:
        return False
    # Git Bash has a /bin and a /usr of its own.
    if snapshot.places.machine.platform == "win32" and program.startswith("/"):
        return False
    return os.path.isabs(program) and not snapshot.files.status(Path(program))


def _is_needed_in_powershell(launch: Launch) -> bool:
    """Other words may be PowerShell's own, such as `ls` or `foreach`. A missing bash has a rule of its own."""
    program = launch.invocation.program or ""
    return program in _PROGRAMS_OF_ANY_SHELL and not powershell.is_written_for_powershell(launch.command.text)


def _may_be_found(use: Use) -> bool:
    """The code changes where programs are looked for, or brings in functions that were not read."""
    brings_more = any(call.words[0] in (".", "source", "eval") for call in use.facts.calls)
    return brings_more or "PATH" in use.facts.assigned or "PATH=" in use.hook.action or use.facts.doubts_syntax


def _is_needed_by_guard(snapshot: Snapshot, use: Use, call: Call) -> bool:
    """A guard that steps aside without its JSON reader guards nothing."""
    is_always_made = not call.context.branches and not call.context.may_fail
    return is_always_made and can_block(use.hook) and guards.is_guard(snapshot, use.hook)


def _is_optional(use: Use, call: Call) -> bool:
    test = (
        rf"""\b(?:command -v|which|type|hash|has\w*|\w*exists)[ (]+(?:-\w )?["']?(?:{re.escape(call.words[0])}\b|\$)"""
    )
    return bool(re.search(test, use.code.text)) or (call.context.may_fail and use.code.language not in ("sh", "bash"))


@code_rule("error", needs="machine", bad=example("PostToolUse", "Write", command="jqq .tool_name"), good=_LOG_FILE)
def missing_program(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook needs a program that is not on the `PATH`.

    It is a note if the hook starts the program only in some cases. Code that changes `PATH`, or looks for the program
    first, is left alone. On Windows the programs of Git Bash count, and a `python` or `python3` that only opens
    the Microsoft Store does not.
    """
    for hook, where, name, is_needed in _absent_programs(snapshot):
        if os.path.isabs(name):
            message = f"{snapshot.places.show(Path(name))} does not exist"
            yield failure(hook, where, message, "create it, or correct the path")
        elif is_needed:
            yield failure(hook, where, *why_absent(snapshot, name))
        else:
            message, _ = why_absent(snapshot, name)
            cost, remedy = "This step fails whenever the hook gets to it.", f"install {name}, or test for it first"
            yield Problem(where, message, cost, remedy, hook=hook, severity="note")


@code_rule(
    "warning",
    infers_intent=True,
    bad=example("SessionStart", command="export NODE_ENV=test"),
    good=example("SessionStart", command='echo "export NODE_ENV=test" >> "$CLAUDE_ENV_FILE"'),
)
def environment_not_kept(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook sets a variable that does not reach Claude's commands.

    A hook is a process of its own, so what it exports ends with it. Claude's commands get the `export` lines that a
    SessionStart hook appends to `$CLAUDE_ENV_FILE`. A shell reads that file, so its values need quotes.
    """
    for hook, code, _ in uses(snapshot):
        if hook.event in ENV_FILE_EVENTS and code.language in ("sh", "bash"):
            cost = "The programs that Claude runs do not get the value."
            yield from (Problem(where, why, cost, remedy, hook=hook) for where, why, remedy in _lost_exports(code))


def _lost_exports(code: Code) -> Iterator[tuple[Location, str, str]]:
    if "CLAUDE_ENV_FILE" not in code.text:
        last = next((call for call in reversed(code.facts.calls) if call.words[0] not in ("exit", "echo")), None)
        if last and last.words[0] == "export" and "$" not in code.text[code.offsets(last.span)[1] :]:
            yield code.locate(last.span), "this export ends with the hook", 'append the line to "$CLAUDE_ENV_FILE"'
        elif last and last.words[0] in (".", "source") and last.words[-1].endswith("/activate"):
            yield code.locate(last.span), "what this sets ends with the hook", 'append the line to "$CLAUDE_ENV_FILE"'
        return
    appended = r""".{0,200}>\s*"?\$\{?CLAUDE_ENV_FILE"""
    if not re.search("export|set -a", code.text):
        for found in re.finditer(rf"""echo ["']?(?!PATH=)(\w+=){appended}""", code.text):
            yield code.where(*found.span(1)), "this line for CLAUDE_ENV_FILE has no export", "start it with export"
    folder = r"\$\{?(?:CLAUDE_PROJECT_DIR|PWD)\b\}?|\$\(pwd\)"
    for found in re.finditer(rf"""(?m)^[^#\n]*?echo "export \w+=[^\s"'\\]*?({folder}){appended}""", code.text):
        message = "this path goes into CLAUDE_ENV_FILE unquoted, and is cut at its first space"
        yield code.where(*found.span(1)), message, "write the line with printf 'export NAME=%q\\n'"
