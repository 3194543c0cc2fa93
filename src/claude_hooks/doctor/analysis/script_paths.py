"""Questions about the path by which a command names its script."""

import os
import re
import stat
from pathlib import Path
from typing import NamedTuple

from claude_hooks import shell
from claude_hooks.doctor.analysis.hook_code import Launch
from claude_hooks.doctor.analysis.script_lookup import folder_option
from claude_hooks.doctor.problem import Fix
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.edits import Put
from claude_hooks.settings.scripts import language_of
from claude_hooks.spec.events import effects

_GENERATED_FOLDERS = {"node_modules", ".venv", "venv", "dist", "build", "target", "vendor"}
_DEEPEST_IN_GENERATED = 4
"""How many parts at the end of a path are searched for such a folder."""
_MOST_WORDS_IN_PATH = 8
_STARTS_WITH_PWD = r'^("?)(?:\$PWD|\$\{PWD\}|\$\(pwd\))'
_NOT_RELATIVE = r"""[/~$%"'\\]|\w:"""
"""How a path starts that is absolute, or that may be once it is expanded or unquoted."""
_NEEDS_A_SHELL = r"""[\s"'~]|\$(?!\{CLAUDE_P)|\{CLAUDE_PLUGIN"""
_FILE_TEST = "-[efrsx] "
_PLATFORM_OR_FILE_TEST = "uname|OSTYPE|REMOTE| -[defx] "


class SplitPath(NamedTuple):
    """A file's name that was written out with its spaces, so that the shell splits it."""

    end: int
    text: str


class AnchoredPath(NamedTuple):
    text: str
    fix: Fix | None


def missing_code(launch: Launch) -> int:
    """The exit code of the hook if its script is missing."""
    # This is how `add --script` writes a command.
    if launch.command.text.startswith(f"cat {launch.word.text} >/dev/null && "):
        return 1
    # Python and dash exit 2 when they cannot open the script. The client tells that from a refusal
    # only on a stop.
    language = language_of(launch.invocation.program or "")
    exits_2 = not launch.invocation.is_direct and language in ("python", "sh")
    if exits_2 and launch.context.passes_status_on and effects(launch.hook.event).takes_on_failure:
        return 2
    return 127


def split_path(snapshot: Snapshot, launch: Launch) -> SplitPath | None:
    if launch.path is None or is_file(launch) or launch.command.is_exec_form:
        return None
    start = launch.word.start
    for word in launch.invocation.words[1:_MOST_WORDS_IN_PATH]:
        text = launch.command.text[start : word.end]
        if word.start > start and snapshot.files.status(snapshot.places.project / text):
            return SplitPath(word.end, text)
    return None


def is_file(launch: Launch) -> bool:
    return launch.status is not None and not stat.S_ISDIR(launch.status)


def unexpanded_setting(launch: Launch) -> str | None:
    """The variable that the path starts with, if its value starts with a literal `$` or `~`."""
    text = launch.word.text
    if "$" not in text[:2]:
        return None
    name = text.lstrip('"${').partition("/")[0].strip('"}')
    if launch.variables.get(name, "").startswith(("$", "~")):
        return name
    return None


def relative_name(launch: Launch) -> str | None:
    """The script's path, if it is taken from the folder that the hook happens to start in."""
    word = launch.invocation.script_word
    if word is None or launch.invocation.follows_cd or folder_option(launch.invocation):
        return None
    if word.text.startswith(('"$C', "$C")) or "\\" in word.text:
        return None
    name: str | None = word.text
    if not launch.command.is_exec_form:
        without_pwd = re.sub(_STARTS_WITH_PWD, r"\1.", word.text)
        name = shell.Word(without_pwd, 0).expand({})
    if not name or re.match(_NOT_RELATIVE, name):
        return None
    return os.path.normpath(name)


def anchored(launch: Launch, variable: str, name: str) -> AnchoredPath:
    """The script's path as `name` under the folder that `variable` holds."""
    word, command = launch.word, launch.command
    is_under_pwd = launch.path is None and "PWD" in word.text
    is_safe = is_file(launch) or variable == "CLAUDE_PLUGIN_ROOT" or is_under_pwd
    if command.is_exec_form:
        text = f"${{{variable}}}/{name}"
        edit = Put(command.json_path_of(word), text)
        return AnchoredPath(text, Fix(launch.hook.source.path, (edit,), safe=is_safe))
    text = shell.path_under(variable, name)
    return AnchoredPath(text, command.replace(word.start, word.end, text, safe=is_safe))


def is_tested(launch: Launch) -> bool:
    """The command names the file twice, as in `[ -x a.sh ] && ./a.sh`."""
    name = os.path.basename(launch.word.text.strip("\"'"))
    command = launch.command.text
    return bool(name) and command.count(name) > 1 and bool(re.search(_FILE_TEST, command))


def is_missing(snapshot: Snapshot, launch: Launch) -> bool:
    """Whether the script is certainly not there, and the command does not expect that."""
    if launch.path is None or _can_be_started(launch):
        return False
    if _is_path_uncertain(snapshot, launch):
        return False
    if not snapshot.on_machine and _is_generated(launch.path):
        return False
    return not _is_conditional(launch) and not is_tested(launch)


def _can_be_started(launch: Launch) -> bool:
    if is_file(launch):
        return True
    # Other interpreters can run a folder.
    takes_folder = not launch.invocation.is_direct and launch.invocation.program != "bash"
    return bool(launch.status) and takes_folder


def _is_path_uncertain(snapshot: Snapshot, launch: Launch) -> bool:
    """Whether the word may lead somewhere other than `launch.path`."""
    text = launch.word.text
    if launch.hook.source.plugin and relative_name(launch):
        return True
    if snapshot.places.machine.platform == "win32":
        # Only Git Bash knows where a path such as /c/Users or /usr/bin leads.
        is_posix_path = text.lstrip("\"'").startswith("/")
        if is_posix_path or "\\" in text:
            return True
    if unexpanded_setting(launch):
        return True
    if launch.command.is_exec_form:
        # Exec form has rules of its own for what a shell would have read.
        return bool(re.search(_NEEDS_A_SHELL, text))
    return "*" in text or "?" in text


def _is_generated(path: Path) -> bool:
    """Whether a build or an install creates it, so that a fresh checkout lacks it."""
    return not _GENERATED_FOLDERS.isdisjoint(path.parts[-_DEEPEST_IN_GENERATED:])


def _is_conditional(launch: Launch) -> bool:
    return any(re.search(_PLATFORM_OR_FILE_TEST, branch.test) for branch in launch.context.branches)
