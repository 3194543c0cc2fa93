"""Questions about the path by which a command names its script."""

import os
import re
import stat

from claude_hooks import shell
from claude_hooks.doctor.analysis.hook_code import Launch, folder_option
from claude_hooks.doctor.problem import Fix
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.edits import Put
from claude_hooks.settings.scripts import language_of
from claude_hooks.spec.events import effects

_GENERATED = {"node_modules", ".venv", "venv", "dist", "build", "target", "vendor"}


def missing_code(launch: Launch) -> int:
    """Python and dash exit 2 when they cannot open the script, which the client sees through only on a stop."""
    exits_2 = not launch.invocation.is_direct and language_of(launch.invocation.program or "") in ("python", "sh")
    if launch.command.text.startswith(f"cat {launch.word.text} >/dev/null && "):  # as `add --script` writes it
        return 1
    is_passed_on = not launch.context.status_lost and not launch.context.may_fail
    return 2 if exits_2 and is_passed_on and effects(launch.hook.event).takes_on_failure else 127


def split_path(snapshot: Snapshot, launch: Launch) -> tuple[int, str] | None:
    """The end and the text of a file's name that was written out with its spaces."""
    if launch.path is None or is_file(launch) or launch.command.is_exec_form:
        return None
    for word in launch.invocation.words[1:8]:
        text = launch.command.text[launch.word.start : word.end]
        if word.start > launch.word.start and snapshot.files.status(snapshot.places.project / text):
            return word.end, text
    return None


def is_file(launch: Launch) -> bool:
    return launch.status is not None and not stat.S_ISDIR(launch.status)


def unexpanded_setting(launch: Launch) -> str | None:
    name = launch.word.text.lstrip('"${').partition("/")[0].strip('"}')
    return name if "$" in launch.word.text[:2] and launch.variables.get(name, "").startswith(("$", "~")) else None


def relative_name(launch: Launch) -> str | None:
    word = launch.invocation.script_word
    if word is None or launch.invocation.follows_cd or word.text.startswith(('"$C', "$C")) or "\\" in word.text:
        return None
    if folder_option(launch.invocation):
        return None
    if launch.command.is_exec_form:
        name: str | None = word.text
    else:
        name = shell.Word(re.sub(r'^("?)(?:\$PWD|\$\{PWD\}|\$\(pwd\))', r"\1.", word.text), 0).expand({})
    return os.path.normpath(name) if name and not re.match(r"""[/~$%"'\\]|\w:""", name) else None


def anchored(launch: Launch, variable: str, name: str) -> tuple[str, Fix | None]:
    word, hook = launch.word, launch.hook
    is_certain = is_file(launch) or variable == "CLAUDE_PLUGIN_ROOT" or (launch.path is None and "PWD" in word.text)
    if not launch.command.is_exec_form:
        written = shell.path_under(variable, name)
        return written, launch.command.replace(word.start, word.end, written, is_certain)
    written, place = f"${{{variable}}}/{name}", ("command",) if word.start < 0 else ("args", word.start)
    return written, Fix(hook.source.path, (Put((*hook.path, *place), written),), safe=is_certain)


def is_tested(launch: Launch) -> bool:
    """The command names the file twice, as in `[ -x a.sh ] && ./a.sh`."""
    name = os.path.basename(launch.word.text.strip("\"'"))
    return bool(name) and launch.command.text.count(name) > 1 and bool(re.search("-[efrsx] ", launch.command.text))


def is_missing(snapshot: Snapshot, launch: Launch) -> bool:
    if launch.path is None or (launch.hook.source.plugin and relative_name(launch)):
        return False
    # Only Git Bash knows where a path such as /c/Users or /usr/bin leads.
    is_posix_path = launch.word.text.lstrip("\"'").startswith("/")
    if snapshot.places.machine.platform == "win32" and ("\\" in launch.word.text or is_posix_path):
        return False
    if is_file(launch) or (launch.status and not launch.invocation.is_direct and launch.invocation.program != "bash"):
        return False
    text = launch.word.text
    # Exec form has rules of its own for what a shell would have read.
    if re.search(r"""[\s"'~]|\$(?!\{CLAUDE_P)|\{CLAUDE_PLUGIN""" if launch.command.is_exec_form else r"[*?]", text):
        return False
    is_built = not snapshot.on_machine and _GENERATED.intersection(launch.path.parts[-4:])
    is_conditional = any(re.search("uname|OSTYPE|REMOTE| -[defx] ", one.test) for one in launch.context.branches)
    return not (is_built or is_conditional or is_tested(launch) or unexpanded_setting(launch))
