"""Scripts: the file"""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from claude_hooks import git
from claude_hooks.doctor.analysis.code import MOST_CHARACTERS, SUFFIX_LANGUAGES, Code, Script
from claude_hooks.doctor.analysis.hook_code import Launch, launches, script_folders, scripts, uses
from claude_hooks.doctor.analysis.installed_programs import (
    is_installed,
    runs_in_powershell,
    uses_powershell,
    why_absent,
)
from claude_hooks.doctor.analysis.reading import syntax
from claude_hooks.doctor.problem import Fix, Location, Problem
from claude_hooks.doctor.registry import code_rule
from claude_hooks.doctor.rules.costs import failure, open_effect
from claude_hooks.doctor.rules.examples import guard, with_script
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import Lines
from claude_hooks.jsontext.edits import Splice
from claude_hooks.programs import outside_bash, outside_program
from claude_hooks.settings.source import Hook

_HEALTHY = with_script(guard())
_SHELLS = ("sh", "bash")
_INTERPRETERS = {"sh": "sh", "bash": "bash", "python": "python3", "javascript": "node"}
_PYTHON = "import json, sys\nevent = json.load(sys.stdin)"


@code_rule("error", bad=with_script(guard(shebang="# Refuses rm -rf.\n")), good=_HEALTHY)
def not_executable(snapshot: Snapshot) -> Iterator[Problem]:
    """A script lacks the execute bit.

    A script that the command runs directly needs the execute bit. One that is given to an interpreter does not.
    """
    seen = set()
    for launch, script in scripts(snapshot):
        if launch.invocation.is_direct and not script.is_executable and script.path not in seen:
            seen.add(script.path)
            name, fix = snapshot.places.show(script.path), Fix(script.path, make_executable=True, safe=True)
            yield failure(launch.hook, launch.where, f"{name} is not executable", f"chmod +x {name}", 126, fix=fix)


@code_rule(
    "warning", needs="machine", bad=_HEALTHY | {"$ git add --chmod=-x .claude/hooks/check.sh": ""}, good=_HEALTHY
)
def not_executable_in_git(snapshot: Snapshot) -> Iterator[Problem]:
    """Git has recorded a script without its execute bit.

    The hook works here, and fails in every fresh clone.
    """
    direct = {
        script.path: launch
        for launch, script in scripts(snapshot)
        if launch.invocation.is_direct and script.is_executable and launch.hook.source.layer == "project"
    }
    for path in git.recorded_as_plain(snapshot.places, list(direct)):
        launch, name = direct[path], snapshot.places.show(path)
        message, remedy = f"git has {name} as not executable", f"git add --chmod=+x {name}"
        cost = "In a fresh clone the hook cannot start."
        yield Problem(launch.where, message, cost, remedy, open_effect(launch.hook), hook=launch.hook, is_latent=True)


@code_rule("warning", bad=with_script("", command="sh {}") | {".claude/hooks/check.sh": ""}, good=_HEALTHY)
def empty_script(snapshot: Snapshot) -> Iterator[Problem]:
    """A hook's script is an empty file.

    It exits 0, so the hook seems to work.
    """
    for launch, script in scripts(snapshot):
        if not script.text.strip() and launch.invocation.program not in (".", "source"):
            message, hook = f"{snapshot.places.show(script.path)} is empty", launch.hook
            remedy = "restore the script, or remove the hook"
            yield Problem(launch.where, message, "The hook does nothing.", remedy, open_effect(hook), hook=hook)


def _breaks_on_crlf(launch: Launch, script: Script) -> bool:
    if script.language in _SHELLS:
        return bool(re.search(r"(?m)^[^#\n]*\r$", script.text)) if "\r" in script.text else False
    return launch.invocation.is_direct and script.shebang.endswith("\r")


@code_rule("error", bad=with_script("#!/bin/bash\r\nexit 0\r"), good=with_script("exit 0"))
def crlf_line_ends(snapshot: Snapshot) -> Iterator[Problem]:
    """A script has Windows line ends where they matter.

    A shebang or a shell takes the CR of a Windows line end as part of the last word. Python and Node read CRLF well,
    once they are started.
    """
    for launch, script in scripts(snapshot):
        is_unstartable = launch.invocation.is_direct and script.shebang.endswith("\r")
        if (is_unstartable or _breaks_on_crlf(launch, script)) and snapshot.places.machine.platform != "win32":
            splices = tuple(Splice(*found.span(), "") for found in re.finditer(r"\r(?=\n|\Z)", script.text))
            where = script.where(script.text.rfind("\n", 0, splices[0].start) + 1, splices[0].start)
            message, remedy = "the script has CRLF line ends", "save it with LF line ends"
            # Among plain line ends, a CR may be part of a string or a here-document.
            is_saved_so = is_unstartable or script.text.count("\n") - len(splices) <= 1
            fix = Fix(script.path, splices=splices, safe=is_saved_so)
            exits_2 = not is_unstartable and re.search(r"\b(?:exit \d|then|do|in)\r", script.text)
            yield failure(launch.hook, where, message, remedy, 2 if exits_2 else 127, fix=fix)


@code_rule("error", bad=with_script("#!/usr/bin/env bash -e\nexit 0"), good=with_script("#!/usr/bin/env bash\nset -e"))
def bad_shebang(snapshot: Snapshot) -> Iterator[Problem]:
    """A script's first line does not start its interpreter.

    The first line of a script that is run directly chooses its interpreter. Without one, `sh` reads the script whatever
    its language, and exec form cannot start it at all.
    """
    for launch, script in scripts(snapshot):
        first_line = script.where(0, len(script.text.partition("\n")[0].rstrip()))
        if script.saved.codec != "utf-8":
            yield failure(launch.hook, first_line, "the script is saved as UTF-16", "save it as UTF-8")
        if not launch.invocation.is_direct or not script.text.strip():
            continue
        if snapshot.places.machine.platform == "win32":
            if _git_bash_reads_shebang(snapshot, launch, script) and (cause := _absent_interpreter(snapshot, script)):
                yield failure(launch.hook, first_line, *cause)
            continue
        needs_shebang = launch.command.is_exec_form or script.written_in in ("python", "javascript")
        wanted = f"#!/usr/bin/env {_INTERPRETERS[script.written_in or 'sh']}"
        if script.shebang and script.saved.bom == "\ufeff" and script.saved.codec == "utf-8":
            if needs_shebang or script.language == "bash":
                message = "a byte order mark hides the shebang, so sh reads the script"
                yield failure(launch.hook, first_line, message, "save it as UTF-8 without a BOM", 1 + needs_shebang)
        elif not script.shebang and needs_shebang:
            fix = script.replace(0, 0, wanted + "\n")
            message, exit_code = "the script does not start with a shebang", 1 if launch.command.is_exec_form else 2
            yield failure(launch.hook, first_line, message, f"make {wanted} its first line", exit_code, fix=fix)
        elif script.shebang and (cause := _shebang_violation(snapshot, script)):
            yield failure(launch.hook, first_line, *cause)


@code_rule(
    "note",
    bad=_HEALTHY | {".claude/hooks/check.sh": "exit 0\n", "$ chmod +x .claude/hooks/check.sh": ""},
    good=_HEALTHY,
)
def no_shebang(snapshot: Snapshot) -> Iterator[Problem]:
    """A shell script that is run directly has no shebang.

    It works, because `sh` then reads it, but only while it keeps to what `sh` knows, and not in exec form.
    """
    for launch, script in scripts(snapshot):
        is_fine_so_far = script.language == "sh" and not any("bashism" in kind for kind, _ in script.facts.constructs)
        is_bare = script.text.strip() and not script.shebang
        if launch.invocation.is_direct and is_bare and is_fine_so_far and not launch.command.is_exec_form:
            message, cost = "the script does not start with a shebang", "It is read by sh, not bash."
            yield Problem(
                script.where(0, 0), message, cost, "make #!/usr/bin/env bash its first line", hook=launch.hook
            )


def _shebang_violation(snapshot: Snapshot, script: Script) -> tuple[str, str] | None:
    program, *arguments = script.shebang[2:].split() or ["/bin/sh"]
    is_env = program.endswith("/env") and bool(arguments)
    if not program.startswith("/") and "/" in program and not program.startswith("."):
        return f"the interpreter {program} is a relative path", f"write /{program}"
    if is_env and arguments[1:] and arguments[0][0] != "-" and snapshot.places.machine.platform == "linux":
        return (
            f'Linux looks for one program named "{" ".join(arguments)}"',
            f"write #!{program} -S {' '.join(arguments)}",
        )
    if not snapshot.on_machine:
        return None
    if not snapshot.files.status(snapshot.places.project / program):
        return f"the interpreter {program} does not exist", f"write #!/usr/bin/env {os.path.basename(program)}"
    return _absent_interpreter(snapshot, script)


def _absent_interpreter(snapshot: Snapshot, script: Script) -> tuple[str, str] | None:
    """For a shebang that has `env` look its interpreter up."""
    program, *arguments = script.shebang[2:].split() or ["/bin/sh"]
    name = next((word for word in arguments if word[0] != "-" and "=" not in word), "")
    if not program.endswith("/env") or not name or is_installed(snapshot, name):
        return None
    message, remedy = why_absent(snapshot, name)
    return f"the interpreter {message}", remedy


def _git_bash_reads_shebang(snapshot: Snapshot, launch: Launch, script: Script) -> bool:
    """The client itself hands a `.sh` file to bash."""
    return not (launch.command.is_exec_form or snapshot.derived(uses_powershell) or script.path.suffix == ".sh")


@code_rule(
    "error",
    bad=with_script(_PYTHON, suffix="py", command="bash {}"),
    good=with_script(_PYTHON, suffix="py", command="python3 {}"),
)
def wrong_interpreter(snapshot: Snapshot) -> Iterator[Problem]:
    """A script is handed to the interpreter of another language.

    An interpreter ignores the shebang of the file that it is given.
    """
    for launch, script in scripts(snapshot):
        pair = {script.read_as, script.written_in}
        if not launch.invocation.is_direct and len(pair) == 2 and None not in pair and pair != set(_SHELLS):
            program, wanted = launch.invocation.words[0], _INTERPRETERS[script.written_in or "sh"]
            fix = (
                None
                if launch.command.is_exec_form
                else launch.command.replace(program.start, program.end, wanted, False)
            )
            message, exit_code = (
                f"{script.path.name} is not written for {program.text}",
                1 + (script.read_as in _SHELLS),
            )
            yield failure(
                launch.hook, launch.command.at_word(program), message, f"run it with {wanted}", exit_code, fix=fix
            )


@code_rule("error", bad=with_script(guard().removesuffix("fi")), good=_HEALTHY)
def syntax_error(snapshot: Snapshot) -> Iterator[Problem]:
    """A command or script cannot be parsed.

    A shell then exits 2, which blocks every matching call or prompt. Python and Node exit 1, which blocks nothing.
    """
    pieces: list[tuple[Hook, Code]] = [(use.hook, use.code) for use in uses(snapshot)]
    pieces += [(launch.hook, script) for launch, script in scripts(snapshot)]
    problems = {code: _syntax_problem(snapshot, code) for code in {code for _, code in pieces}}
    for hook, code in pieces:
        if problem := problems[code]:
            lines = code.text.rstrip().split("\n")
            number = min(problem.line, len(lines))
            start, line = sum(len(line) + 1 for line in lines[: number - 1]), lines[number - 1]
            where = code.where(start + len(line) - len(line.lstrip()), start + len(line))
            yield failure(hook, where, problem.cause, "correct the syntax", 2 if code.language in _SHELLS else 1)


def _syntax_problem(snapshot: Snapshot, code: Code) -> syntax.SyntaxProblem | None:
    if len(code.text) > MOST_CHARACTERS or runs_in_powershell(snapshot, code):
        return None
    if code.language == "python":
        return syntax.python_problem(code.text, code.facts.doubts_syntax)
    if not code.facts.doubts_syntax:
        return None
    if code.language != "javascript":
        bash = outside_bash(snapshot.places)
        return syntax.shell_problem(code.text.replace("\r\n", "\n"), bash) if bash else None
    node = outside_program(snapshot.places, "node")
    return syntax.javascript_problem(code.text, node) if node else None


_COMMON_JS = with_script('const fs = require("fs");', suffix="js")


@code_rule("error", bad=_COMMON_JS | {"package.json": {"type": "module"}}, good=_COMMON_JS | {"package.json": {}})
def require_in_module(snapshot: Snapshot) -> Iterator[Problem]:
    """A script calls `require`, but Node reads it as an ES module.

    Node reads a `.mjs` file as an ES module, and also a `.js` file below a `package.json` with `"type": "module"`.
    There `require` does not exist.
    """
    for launch, script in scripts(snapshot):
        if script.read_as != "javascript" or "createRequire" in script.text:
            continue
        found = re.search(r"(?m)^(?:const|let|var) .*= *(require)\(", script.text)
        if found and (
            script.path.suffix == ".mjs" or (script.path.suffix == ".js" and _is_module(snapshot, script.path))
        ):
            message, remedy = (
                "Node reads this file as an ES module, which has no require",
                "rename it to .cjs, or use import",
            )
            yield failure(launch.hook, script.where(*found.span(1)), message, remedy, 1)


def _is_module(snapshot: Snapshot, path: Path) -> bool:
    folders = (one for one in path.parents if snapshot.on_machine or one.is_relative_to(snapshot.places.project))
    manifest = next((text for one in folders if (text := snapshot.files.text(one / "package.json"))), "")
    return bool(re.search(r'"type"\s*:\s*"module"', manifest))


@code_rule("note", infers_intent=True, bad=_HEALTHY | {".claude/settings.json": {}}, good=_HEALTHY)
def unregistered_script(snapshot: Snapshot) -> Iterator[Problem]:
    """A script in `.claude/hooks` is not registered.

    Claude Code does not look in `.claude/hooks`. A script there runs only if a hook's command names it.
    """
    if not snapshot.whole_project:
        return
    registered = {launch.path.name for launch in launches(snapshot) if launch.path}
    # Where a hook's script is missing, that finding points to the one that may be meant.
    misspelt = {launch.path.parent for launch in launches(snapshot) if launch.path and not launch.status}
    for folder, names in snapshot.derived(script_folders).items():
        if folder in misspelt or registered.issuperset(name for name in names if not name.startswith("claude-hooks")):
            continue
        texts = {folder / name: snapshot.files.text(folder / name) or "" for name in names[:200]}
        settings = _settings_text(snapshot, folder.parent)
        for path, text in texts.items():
            is_script = text.startswith("#!") or (path.suffix in SUFFIX_LANGUAGES and "stdin" in text)
            is_used = path.name in settings or any(
                path.stem in other for one, other in texts.items() if one != path and one.suffix != ".md"
            )
            if is_script and not is_used and "test" not in path.stem.split("_"):
                name = snapshot.places.show(path)
                message, remedy = f"no hook runs {name}", f"claude-hooks add --script {name} --event EVENT"
                yield Problem(Location(path, Lines(text)), message, "It never runs.", remedy, "never-fires")


def _settings_text(snapshot: Snapshot, folder: Path) -> str:
    """Also of files that are not being checked, or that have a finding of their own for never being read."""
    others = [path for pattern in ("*.json", "agents/*.md", "skills/*/*.md") for path in folder.glob(pattern)]
    return "".join([*(source.text for source in snapshot.sources), *(snapshot.files.text(one) or "" for one in others)])
