"""Which file a command means as its script, also where the shell would not find it."""

import os
import re
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path

from claude_hooks import shell
from claude_hooks.doctor.analysis.code import Command
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.settings.scripts import Invocation, fill_placeholders
from claude_hooks.settings.source import SETTINGS_LAYERS, Source

_FOLDER_OPTIONS = {"uv": "--directory", "bun": "--cwd"}
_BACKSLASH_PATH = r"(?!\W?\w:)[^\\]+(?:\\[\w.][^\\]*)+"
"""A path with backslashes between its parts, and no drive letter."""
_USUAL_STARTS = ('"$C', '"${', "$C", "${", ".", "/", "~")
_UNEXPANDED_FOLDERS = (
    # A quoted tilde.
    r"""["']~""",
    # A variable in single quotes.
    r"'\$(?P<quoted>\w+|\{\w+\})",
    # A variable that is escaped, or written for PowerShell or cmd.
    r'"?(?:\\\$|\$env:|%)(?P<foreign>CLAUDE_\w+|\{CLAUDE_\w+\})%?',
)
_UNEXPANDED_PATH = rf"""(?:{"|".join(_UNEXPANDED_FOLDERS)})["']?/(?P<rest>[^$`]+)"""


def intended_script(
    snapshot: Snapshot, command: Command, invocation: Invocation, variables: Mapping[str, str]
) -> Path | None:
    """None if it is not known, or may not be looked at."""
    path = _resolve(snapshot.places.project, command, invocation, variables)
    if path is None or not _may_look_at(snapshot, command.hook.source, path):
        return None
    return path


def _resolve(
    project: Path, command: Command, invocation: Invocation, variables: Mapping[str, str]
) -> Path | None:
    word = invocation.script_word
    if word is None:
        return invocation.script
    if not command.is_exec_form and (respelt := respell(word)):
        name = shell.Word(respelt, 0).expand(variables)
        if not name:
            return None
        return Path(os.path.normpath(project / name))
    if folder := folder_option(invocation):
        return _resolve_in_folder(command, invocation, [folder, word], variables)
    return invocation.script


def _resolve_in_folder(
    command: Command, invocation: Invocation, words: list[shell.Word], variables: Mapping[str, str]
) -> Path | None:
    """`words` are the folder that the interpreter changes to, and its script."""
    parts = []
    for word in words:
        if command.is_exec_form:
            parts.append(fill_placeholders(word.text, variables))
        elif (value := word.expand(variables)) is not None:
            parts.append(value)
        else:
            return None
    if invocation.follows_cd and not any(map(os.path.isabs, parts)):
        return None
    return Path(os.path.normpath(os.path.join(variables["CLAUDE_PROJECT_DIR"], *parts)))


def _may_look_at(snapshot: Snapshot, source: Source, path: Path) -> bool:
    """Unless this machine is being checked, only files in the project or the plugin count."""
    if snapshot.on_machine:
        return True
    if source.layer in SETTINGS_LAYERS and source.path.parent.name != ".claude":
        # Which project a settings file belongs to is known only from its usual place.
        return False
    root = source.plugin.root if source.plugin else snapshot.places.project
    return path.is_relative_to(root)


def folder_option(invocation: Invocation) -> shell.Word | None:
    """The folder that an interpreter is told to change to before it looks for its script."""
    option = _FOLDER_OPTIONS.get(os.path.basename(invocation.program or ""))
    if option is None or invocation.script_word is None:
        return None
    script_index = invocation.words.index(invocation.script_word)
    for word, following in pairwise(invocation.words[: script_index + 1]):
        if word.text == option:
            return following
        if word.text.startswith(f"{option}="):
            return shell.Word(word.text.removeprefix(f"{option}="), word.start)
    return None


def respell(word: shell.Word) -> str | None:
    """How to write a path that the shell misreads. None for any other.

    Such a path has backslashes, curly quotes, or a variable or `~` that is not expanded.
    """
    text = word.text
    if "\\" in text and re.fullmatch(_BACKSLASH_PATH, text):
        with_slashes = text.replace("\\", "/")
        return respell(shell.Word(with_slashes, 0)) or with_slashes
    if text.startswith("\u201c"):
        return text.replace("\u201c", '"').replace("\u201d", '"')
    if text.startswith(_USUAL_STARTS):
        return None
    match = re.fullmatch(_UNEXPANDED_PATH, text)
    if not match:
        return None
    variable = match["quoted"] or match["foreign"] or "HOME"
    rest = re.sub("[\"']", "", match["rest"])
    return shell.path_under(variable.strip("{}"), rest)
