"""Scripts: the file

Which interpreter gets a script, and whether it can read it.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from claude_hooks.doctor.analysis.code import MOST_CHARACTERS, Code, Script
from claude_hooks.doctor.analysis.hook_code import Launch, scripts, uses
from claude_hooks.doctor.analysis.installed_programs import (
    is_installed,
    runs_in_powershell,
    uses_powershell,
    why_absent,
)
from claude_hooks.doctor.analysis.reading import syntax
from claude_hooks.doctor.problem import Location, Problem
from claude_hooks.doctor.registry import code_rule
from claude_hooks.doctor.rules.costs import failure
from claude_hooks.doctor.rules.examples import guard, with_script
from claude_hooks.doctor.rules.scripts.common import SHELLS, Cause
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.programs import outside_bash, outside_program
from claude_hooks.settings.source import Hook

_INTERPRETERS = {"sh": "sh", "bash": "bash", "python": "python3", "javascript": "node"}
_TOP_LEVEL_REQUIRE = r"(?m)^(?:const|let|var) .*= *(require)\("
_DECLARES_ES_MODULES = r'"type"\s*:\s*"module"'

_HEALTHY = with_script(guard())
_PYTHON_CODE = "import json, sys\nevent = json.load(sys.stdin)"
_COMMON_JS = with_script('const fs = require("fs");', suffix="js")


@code_rule(
    "error",
    bad=with_script("#!/usr/bin/env bash -e\nexit 0"),
    good=with_script("#!/usr/bin/env bash\nset -e"),
)
def bad_shebang(snapshot: Snapshot) -> Iterator[Problem]:
    """A script's first line does not start its interpreter.

    When a script is run directly, its `#!` line, the shebang, chooses the interpreter. Without one,
    `sh` reads the script whatever its language, and a hook with `args` (exec form) cannot start it
    at all.
    """
    for launch, script in scripts(snapshot):
        if script.saved.codec != "utf-8":
            message = "the script is saved as UTF-16"
            yield failure(launch.hook, _first_line(script), message, "save it as UTF-8")
        if not launch.invocation.is_direct or not script.text.strip():
            continue
        if problem := _shebang_problem(snapshot, launch, script):
            yield problem


def _first_line(script: Script) -> Location:
    return script.where(0, len(script.text.partition("\n")[0].rstrip()))


def _shebang_problem(snapshot: Snapshot, launch: Launch, script: Script) -> Problem | None:
    if snapshot.places.machine.platform == "win32":
        if not _git_bash_reads_shebang(snapshot, launch, script):
            return None
        cause = _absent_env_interpreter(snapshot, script)
    elif not script.shebang:
        return _missing_shebang(launch, script)
    elif script.saved.bom == "\ufeff" and script.saved.codec == "utf-8":
        return _hidden_shebang(launch, script)
    else:
        cause = _miswritten_shebang(snapshot, script) or _absent_interpreter(snapshot, script)
    if cause is None:
        return None
    return failure(launch.hook, _first_line(script), cause.message, cause.remedy)


def _git_bash_reads_shebang(snapshot: Snapshot, launch: Launch, script: Script) -> bool:
    if launch.command.is_exec_form or snapshot.derived(uses_powershell):
        return False
    # The client itself hands a `.sh` file to bash.
    return script.path.suffix != ".sh"


def _needs_shebang(launch: Launch, script: Script) -> bool:
    return launch.command.is_exec_form or script.written_in in ("python", "javascript")


def _missing_shebang(launch: Launch, script: Script) -> Problem | None:
    if not _needs_shebang(launch, script):
        return None
    shebang = f"#!/usr/bin/env {_right_interpreter(script)}"
    return failure(
        launch.hook,
        _first_line(script),
        message="the script does not start with a shebang",
        remedy=f"make {shebang} its first line",
        exit_code=1 if launch.command.is_exec_form else 2,
        fix=script.replace(0, 0, shebang + "\n"),
    )


def _hidden_shebang(launch: Launch, script: Script) -> Problem | None:
    if _needs_shebang(launch, script):
        exit_code = 2
    elif script.language == "bash":
        exit_code = 1
    else:
        return None
    message = "a byte order mark hides the shebang, so sh reads the script"
    remedy = "save it as UTF-8 without a BOM"
    return failure(launch.hook, _first_line(script), message, remedy, exit_code)


def _right_interpreter(script: Script) -> str:
    return _INTERPRETERS[script.written_in or "sh"]


def _shebang_words(script: Script) -> list[str]:
    return script.shebang.removeprefix("#!").split() or ["/bin/sh"]


def _miswritten_shebang(snapshot: Snapshot, script: Script) -> Cause | None:
    program, *arguments = _shebang_words(script)
    if "/" in program and not program.startswith(("/", ".")):
        return Cause(f"the interpreter {program} is a relative path", f"write /{program}")
    # Linux passes all that follows the program as one argument, which only `env -S` splits.
    needs_splitting = len(arguments) > 1 and not arguments[0].startswith("-")
    if needs_splitting and program.endswith("/env") and snapshot.places.machine.platform == "linux":
        rest = " ".join(arguments)
        return Cause(f'Linux looks for one program named "{rest}"', f"write #!{program} -S {rest}")
    return None


def _absent_interpreter(snapshot: Snapshot, script: Script) -> Cause | None:
    if not snapshot.on_machine:
        return None
    program = _shebang_words(script)[0]
    if not snapshot.files.status(snapshot.places.project / program):
        remedy = f"write #!/usr/bin/env {os.path.basename(program)}"
        return Cause(f"the interpreter {program} does not exist", remedy)
    return _absent_env_interpreter(snapshot, script)


def _absent_env_interpreter(snapshot: Snapshot, script: Script) -> Cause | None:
    """For a shebang in which `env` looks for the interpreter on the `PATH`."""
    program, *arguments = _shebang_words(script)
    # Options and assignments come before the interpreter's name.
    names = [word for word in arguments if not word.startswith("-") and "=" not in word]
    if not program.endswith("/env") or not names or is_installed(snapshot, names[0]):
        return None
    message, remedy = why_absent(snapshot, names[0])
    return Cause(f"the interpreter {message}", remedy)


@code_rule(
    "note",
    bad=_HEALTHY | {".claude/hooks/check.sh": "exit 0\n", "$ chmod +x .claude/hooks/check.sh": ""},
    good=_HEALTHY,
)
def no_shebang(snapshot: Snapshot) -> Iterator[Problem]:
    """A shell script that is run directly has no shebang.

    It works, because `sh` then reads it. It breaks once it uses syntax that only bash has, or is
    started by a hook with `args` (exec form).
    """
    for launch, script in scripts(snapshot):
        if not launch.invocation.is_direct or launch.command.is_exec_form:
            continue
        if not script.shebang and script.text.strip() and _works_under_sh(script):
            yield Problem(
                where=script.where(0, 0),
                message="the script does not start with a shebang",
                cost="It is read by sh, not bash.",
                remedy="make #!/usr/bin/env bash its first line",
                hook=launch.hook,
            )


def _works_under_sh(script: Script) -> bool:
    kinds = {construct.kind for construct in script.facts.constructs.values()}
    return script.language == "sh" and kinds.isdisjoint(("bashism", "fatal-bashism"))


@code_rule(
    "error",
    bad=with_script(_PYTHON_CODE, suffix="py", command="bash {}"),
    good=with_script(_PYTHON_CODE, suffix="py", command="python3 {}"),
)
def wrong_interpreter(snapshot: Snapshot) -> Iterator[Problem]:
    """A script is handed to the interpreter of another language.

    An interpreter ignores the shebang of the file that it is given.
    """
    for launch, script in scripts(snapshot):
        if launch.invocation.is_direct or not _is_read_as_another_language(script):
            continue
        program = launch.invocation.words[0]
        interpreter = _right_interpreter(script)
        fix = None
        if not launch.command.is_exec_form:
            fix = launch.command.replace(program.start, program.end, interpreter, safe=False)
        yield failure(
            launch.hook,
            launch.command.at_word(program),
            message=f"{script.path.name} is not written for {program.text}",
            remedy=f"run it with {interpreter}",
            exit_code=_exit_code_of_syntax_error(script.read_as),
            fix=fix,
        )


def _is_read_as_another_language(script: Script) -> bool:
    if script.read_as is None or script.written_in is None:
        return False
    if script.read_as in SHELLS and script.written_in in SHELLS:
        return False  # bash-syntax-under-sh reports it where it matters
    return script.read_as != script.written_in


def _exit_code_of_syntax_error(language: str | None) -> int:
    return 2 if language in SHELLS else 1


@code_rule("error", bad=with_script(guard().removesuffix("fi")), good=_HEALTHY)
def syntax_error(snapshot: Snapshot) -> Iterator[Problem]:
    """A command or script cannot be parsed.

    A shell then exits 2, which blocks every matching call or prompt. Python and Node exit 1, which
    blocks nothing.
    """
    pieces: list[tuple[Hook, Code]] = [(use.hook, use.code) for use in uses(snapshot)]
    pieces += [(launch.hook, script) for launch, script in scripts(snapshot)]
    # A check may start a process, so code that hooks share is checked once.
    distinct_code = {code for _, code in pieces}
    problems = {code: _syntax_problem(snapshot, code) for code in distinct_code}
    for hook, code in pieces:
        if problem := problems[code]:
            where = _locate_line(code, problem.line)
            exit_code = _exit_code_of_syntax_error(code.language)
            yield failure(hook, where, problem.cause, "correct the syntax", exit_code)


def _syntax_problem(snapshot: Snapshot, code: Code) -> syntax.SyntaxProblem | None:
    if len(code.text) > MOST_CHARACTERS or runs_in_powershell(snapshot, code):
        return None
    if code.language == "python":
        return syntax.python_problem(code.text, code.facts.doubts_syntax)
    if not code.facts.doubts_syntax:
        return None
    if code.language == "javascript":
        if node := outside_program(snapshot.places, "node"):
            return syntax.javascript_problem(code.text, node)
    elif bash := outside_bash(snapshot.places):
        return syntax.shell_problem(code.text.replace("\r\n", "\n"), bash)
    return None


def _locate_line(code: Code, number: int) -> Location:
    """The line without its indent. A number past the end gives the last line."""
    lines = code.text.rstrip().split("\n")
    index = min(number, len(lines)) - 1
    line = lines[index]
    start = sum(len(earlier) + 1 for earlier in lines[:index])
    indent = len(line) - len(line.lstrip())
    return code.where(start + indent, start + len(line))


@code_rule(
    "error",
    bad=_COMMON_JS | {"package.json": {"type": "module"}},
    good=_COMMON_JS | {"package.json": {}},
)
def require_in_module(snapshot: Snapshot) -> Iterator[Problem]:
    """A script calls `require`, but Node reads it as an ES module.

    Node reads a `.mjs` file as an ES module, and also a `.js` file below a `package.json` with
    `"type": "module"`. There `require` does not exist.
    """
    for launch, script in scripts(snapshot):
        if script.read_as != "javascript" or "createRequire" in script.text:
            continue
        match = re.search(_TOP_LEVEL_REQUIRE, script.text)
        if match and _is_es_module(snapshot, script.path):
            message = "Node reads this file as an ES module, which has no require"
            remedy = "rename it to .cjs, or use import"
            yield failure(launch.hook, script.where(*match.span(1)), message, remedy, exit_code=1)


def _is_es_module(snapshot: Snapshot, path: Path) -> bool:
    if path.suffix != ".js":
        return path.suffix == ".mjs"
    # The nearest manifest decides. `lint` does not look outside the project.
    for folder in path.parents:
        if not snapshot.on_machine and not folder.is_relative_to(snapshot.places.project):
            break
        if manifest := snapshot.files.text(folder / "package.json"):
            return bool(re.search(_DECLARES_ES_MODULES, manifest))
    return False
