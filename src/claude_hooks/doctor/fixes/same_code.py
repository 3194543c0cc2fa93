"""Whether a hook starts the same code after a fix as before.

What is not known to be the same counts as changed.
"""

import os
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from claude_hooks import shell
from claude_hooks.doctor.analysis import hooks
from claude_hooks.doctor.analysis.code import Script
from claude_hooks.doctor.analysis.hook_code import Launch
from claude_hooks.doctor.fixes.behaviour import Version
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.scripts import fill_placeholders
from claude_hooks.settings.source import Hook

_CURRENT_FOLDER = r"\$PWD\b|\$\{PWD\}|\$\(pwd\)"
_MAY_CHANGE_FOLDER = ("cd", "pushd", "popd", "eval", "source", ".")
_SETS_FOLDER_VARIABLE = r"\w*(?:DIR|DIRECTORY|CWD|PWD)="
# A name with an unexpanded variable, a backslash or a curly quote in it is found in no folder.
_NEVER_FOUND = r"[$%~\\\u201c]"
# Words between an interpreter and its script that do not change where the script is looked for.
_NEUTRAL_WORD = (
    r"run|python3?|tsx|ts-node|-[abeEIOqsSuvwxyB]+"
    r"|--(?:script|quiet|no-project|no-sync|frozen|locked|offline|isolated|yes|no-warnings"
    r"|bun|norc|noprofile)"
    r"|--(?:allow|experimental)-[\w-]+"
)
_NEUTRAL_OPTIONS_WITH_VALUE = (
    "--with",
    "--python",
    "--project",
    "--env-file",
    "--extra",
    "--group",
)
_ASKS_IF_EXECUTABLE = (
    r"(?:\[|\btest) +(?:! +)?-x |\s-[ao] +(?:! +)?-x |X_OK|S_IX|run-parts|-executable|-perm\b"
    r"|(?:command -v|which|type) +\S*[/$]"
)


def why_runs_other_code(old: Version, new: Version) -> str | None:
    """A part of the command that could not start may change. The others must stay as they are."""
    if not old.launches:
        return None
    if _command_of(old.hook) != _command_of(new.hook):
        lost = _lost_launch(old, new)
        if lost:
            command = " ".join(word.text for word in lost.invocation.words)
            return f"it would no longer run {command}"
    new_scripts = new.scripts
    for path, script in old.scripts.items():
        if path in new_scripts and not _is_same_script(script, new_scripts[path]):
            return f"{path.name} would do something else"
    return None


def _lost_launch(old: Version, new: Version) -> Launch | None:
    """The first program that the old command starts and the new one does not."""
    kept = [_words(new, launch) for launch in new.launches]
    for launch in old.launches:
        if _is_migrated(launch, new) or launch.invocation.program == "pwd":
            continue
        if _can_start(old, launch) and _words(old, launch) not in kept:
            return launch
    return None


def _is_migrated(launch: Launch, new: Version) -> bool:
    """Whether the same template now starts in the current format.

    An old template is migrated along with another whose files were gone.
    """
    if not launch.template or not launch.template.is_old:
        return False
    commands = [other.template for other in new.launches if other.template]
    name = launch.template.template
    return any(command.template == name and not command.is_old for command in commands)


def _command_of(hook: Hook) -> tuple[object, object]:
    return hook.handler.get("command"), hook.handler.get("args")


def _can_start(version: Version, launch: Launch) -> bool:
    """True unless it is certain that it cannot."""
    files = version.snapshot.files
    program = launch.invocation.program or ""
    if launch.command.is_exec_form and re.search(r"""[\s"']""", program):
        return files.status(version.snapshot.places.project / program) is not None
    script = launch.invocation.script
    if script is None:
        # An unknown variable may well be set, but not one in another system's spelling.
        return not launch.invocation.script_word or launch.path is None
    return files.status(script) is not None or not _is_sure_of_folder(version, launch)


def _is_sure_of_folder(version: Version, launch: Launch) -> bool:
    """Whether the script is looked for where `invocation.script` says."""
    value = _value(launch, launch.word)
    if os.path.isabs(value) or re.search(_NEVER_FOUND, value):
        return True
    others = [other for other in version.launches if other is not launch]
    if any(other.invocation.program in _MAY_CHANGE_FOLDER for other in others):
        return False
    if re.search(_SETS_FOLDER_VARIABLE, launch.command.text):
        return False
    return _has_only_neutral_options(launch)


def _has_only_neutral_options(launch: Launch) -> bool:
    words = launch.invocation.words
    before_script = [word.text for word in words[: words.index(launch.word)]]
    for previous, word in pairwise(before_script):
        if previous in _NEUTRAL_OPTIONS_WITH_VALUE or word in _NEUTRAL_OPTIONS_WITH_VALUE:
            continue
        if not re.fullmatch(_NEUTRAL_WORD, word):
            return False
    return True


def _words(version: Version, launch: Launch) -> list[str]:
    """The program and its arguments, the same however they are quoted or the path is spelled."""
    values = []
    for word in launch.invocation.words:
        value = _value(launch, word)
        is_script = word is launch.invocation.script_word
        if is_script and value.isprintable() and _is_sure_of_folder(version, launch):
            # A link before `..` leads elsewhere than the tidied name does.
            value = os.path.realpath(version.snapshot.places.project / value)
        values.append(value)
    if values[:2] == ["printf", "%s\\n"]:
        return ["echo", *values[2:]]
    return values


def _value(launch: Launch, word: shell.Word) -> str:
    if launch.command.is_exec_form:
        return fill_placeholders(word.text, launch.variables)
    text = word.text
    if word is launch.invocation.script_word:
        text = re.sub(_CURRENT_FOLDER, ".", text)
    value = shell.Word(text, 0).expand(launch.variables)
    if value is None:
        return text.replace('"', "")
    return value


def _is_same_script(old: Script, new: Script) -> bool:
    if old.text == new.text:
        return True
    needs_bash = any(kind in ("bashism", "fatal-bashism") for kind, _ in old.facts.constructs)
    checks_its_shell = "BASH_VERSION" in old.text
    may_change_shebang = needs_bash and not checks_its_shell
    if old.shebang and old.shebang.strip() != new.shebang.strip() and not may_change_shebang:
        return False
    return _plain_body(old) == _plain_body(new)


def _plain_body(script: Script) -> str:
    """The text without line ends, quotes, and how and where it prints.

    None of those changes which programs the script starts.
    """
    text = script.text.removeprefix(script.shebang)
    text = text.replace("printf '%s\\n' ", "echo ").replace(" >&2", "")
    return re.sub(r'["\r]', "", text).strip()


def scripts_made_executable(old: Version, new: Version) -> Iterator[Path]:
    before = old.scripts
    for path, script in new.scripts.items():
        if script.is_executable and path in before and not before[path].is_executable:
            yield path


def _execute_bit_tests(snapshot: Snapshot) -> list[str]:
    """The commands and scripts that ask whether some file is executable."""
    texts = {text for hook in snapshot.hooks for text in hooks.code_pieces(snapshot, hook)}
    return [text for text in texts if re.search(_ASKS_IF_EXECUTABLE, text)]


def is_kept_off(snapshot: Snapshot, script: Path) -> bool:
    """Whether some hook uses the script's execute bit as a switch."""
    whole_folder = rf"""{re.escape(script.parent.name)}["']?(?:/["']?\*|/?["']?(?:\s|$))"""
    tests = snapshot.derived(_execute_bit_tests)
    return any(script.name in text or re.search(whole_folder, text) for text in tests)


def replaces_fallback(old: Version, new: Version) -> bool:
    """In `a.sh || b.sh` the hook works through `b.sh`, which no longer runs once `a.sh` starts."""
    for launch, fixed, following in zip(old.launches, new.launches, old.launches[1:], strict=False):
        if _is_fallback_of(launch, following) and _starts(fixed) and not _starts(launch):
            return True
    return False


def _is_fallback_of(launch: Launch, following: Launch) -> bool:
    if following.invocation.program in ("true", ":", "exit", "echo", "printf"):
        return False
    gap_start = launch.invocation.words[-1].end
    gap_end = following.invocation.words[0].start
    return "||" in launch.command.text[gap_start:gap_end]


def _starts(launch: Launch) -> bool:
    script = launch.script
    if script is None or launch.invocation.script != launch.path:
        return False
    if not launch.invocation.is_direct:
        return True
    return script.is_executable and not script.shebang.endswith("\r")
