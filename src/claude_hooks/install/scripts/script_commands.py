"""The handler that starts a user's own script."""

import re
import shlex
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from claude_hooks.errors import CommandError
from claude_hooks.install.editor import Editor
from claude_hooks.programs import outside_program
from claude_hooks.settings.places import Places
from claude_hooks.settings.scripts import invocations, language_of, script_paths

_INTERPRETERS = {".py": "python3", ".sh": "bash", ".bash": "bash", ".rb": "ruby", ".pl": "perl"}
_INTERPRETERS |= dict.fromkeys((".js", ".mjs", ".cjs"), "node")
_SAFE_WITHOUT_SCRIPT = ("bash", "node")
"""Without their script, Python and dash exit 2, which blocks every call or prompt. These do not."""
_SYSTEM_FOLDERS = ("/bin", "/usr/bin")


def can_start_itself(editor: Editor, script: Path) -> bool:
    content = editor.plan.read(script)
    return content is not None and content.data.startswith((b"#!", b"\x7fELF"))


def handler_for(
    editor: Editor, script: Path, arguments: list[str], exec_form: bool
) -> dict[str, Any]:
    if editor.has_only_powershell:
        # A shell command would be read by PowerShell here, and by sh on a teammate's machine.
        # Exec form suits both.
        exec_form = True
    interpreter = _interpreter(editor, script, exec_form)
    if exec_form:
        words = [*interpreter, editor.argument_for(script), *arguments]
        return {"type": "command", "command": words[0], "args": words[1:]}
    path = editor.word_for(script)
    command = " ".join([*map(shlex.quote, interpreter), path, *map(shlex.quote, arguments)])
    if interpreter and not _is_safe_without_script(interpreter):
        command = _after_check(path, command)
    return {"type": "command", "command": command}


def _after_check(path: str, command: str) -> str:
    """If the script is missing, cat names it and exits 1, which blocks nothing."""
    return f"cat {path} >/dev/null && {command}"


def _interpreter(editor: Editor, script: Path, exec_form: bool) -> list[str]:
    """The words before the script's path. There are none if it is started directly."""
    if editor.places.machine.platform == "win32":
        return _windows_interpreter(editor, script, exec_form)
    if not can_start_itself(editor, script):
        return _by_suffix(script)
    # A commit made with core.fileMode=false loses the execute bit, so a shared hook names its
    # interpreter.
    words = _by_shebang(editor, script)
    if editor.layer != "project" or not words or not _is_portable(words):
        return []
    if exec_form and not _is_safe_without_script(words):
        # Without a shell, nothing could check that the script is there.
        return []
    return words


def _windows_interpreter(editor: Editor, script: Path, exec_form: bool) -> list[str]:
    """Windows itself reads no shebang, and has no /usr/bin."""
    if script.suffix.lower() == ".exe":
        return []
    program, *options = _by_shebang(editor, script) or _by_suffix(script)
    program = PurePosixPath(program).name
    if language_of(program) == "python":
        program = python_program(editor.places)
    if exec_form:
        _require_executable(editor.places, program, script)
    return [program, *options]


def _require_executable(places: Places, program: str, script: Path) -> None:
    path = outside_program(places, program)
    if not path or _starts_wsl(program, path) or path.lower().endswith((".cmd", ".bat")):
        raise CommandError(
            f"{script.name} needs {program}, which Claude Code cannot start on this machine. "
            "Install it (Git for Windows has sh and bash), or write the hook in another language"
        )


def _starts_wsl(program: str, path: str) -> bool:
    """The bash.exe that comes with Windows starts WSL, where the script's path means nothing."""
    is_shell = language_of(program) in ("sh", "bash")
    return is_shell and bool(re.search(r"(?i)system32|WindowsApps", path))


def python_program(places: Places) -> str:
    """On Windows, python3 is usually the Store's stub, and the real one is named python or py."""
    if places.machine.platform != "win32":
        return "python3"
    for name in ("python3", "python", "py"):
        path = outside_program(places, name)
        if path and "windowsapps" not in path.lower():
            return name
    # Python from the Store lies in the same folder as the stub.
    return "python3"


def _by_suffix(script: Path) -> list[str]:
    if script.suffix not in _INTERPRETERS:
        raise CommandError(
            f"{script}: nothing says how to run this file. Give it a first line such as #!/bin/sh"
        )
    return [_INTERPRETERS[script.suffix]]


def _by_shebang(editor: Editor, script: Path) -> list[str]:
    first_line = (editor.plan.text(script) or "").partition("\n")[0]
    if not first_line.startswith("#!"):
        return []
    words = first_line[2:].split()
    if words[:1] in (["/usr/bin/env"], ["/bin/env"]):
        words = words[1:]
        if words[:1] == ["-S"]:
            words = words[1:]
    return words


def _is_portable(interpreter: list[str]) -> bool:
    """Whether the words mean the same on any machine, and still show which script is run."""
    program = PurePosixPath(interpreter[0])
    if "/" in interpreter[0] and str(program.parent) not in _SYSTEM_FOLDERS:
        return False
    if any(shlex.quote(word) != word for word in interpreter):
        return False
    example = {"command": " ".join([*interpreter, "/hooks/script.sh"])}
    return script_paths(example, {}) == [Path("/hooks/script.sh")]


def _is_safe_without_script(interpreter: list[str]) -> bool:
    return PurePosixPath(interpreter[0]).name in _SAFE_WITHOUT_SCRIPT


def is_earlier_form_of(editor: Editor, present: dict[str, Any], new: dict[str, Any]) -> bool:
    """Whether `new` only puts an interpreter or a check before the script of `present`."""
    before = _plain_start(editor, present)
    after = _plain_start(editor, new)
    if not before or not after:
        return False
    if before.script != after.script or before.arguments != after.arguments:
        return False
    return bool(after.interpreter) and before.interpreter in ([], after.interpreter)


class _Start(NamedTuple):
    interpreter: list[str]
    script: Path
    arguments: list[str]


def _plain_start(editor: Editor, handler: dict[str, Any]) -> _Start | None:
    """The parts of a handler that does nothing but start one script."""
    calls = list(invocations(handler, editor.variables))
    if not calls:
        return None
    call = calls[-1]
    if not call.script or not call.script_word:
        return None
    words = [word.text for word in call.words]
    command = " ".join(words)
    plain_commands = (command, _after_check(call.script_word.text, command))
    if "args" not in handler and handler["command"] not in plain_commands:
        return None
    index = call.words.index(call.script_word)
    return _Start(interpreter=words[:index], script=call.script, arguments=words[index + 1 :])
