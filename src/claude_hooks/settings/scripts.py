"""The programs and script files that a command handler names."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from claude_hooks import shell
from claude_hooks.settings.places import Places
from claude_hooks.spec.schema import PLACEHOLDER
from claude_hooks_runtime.shell.wrappers import program_index

_INTERPRETER = re.compile(
    r"(?:ba|da|z|k)?sh|python[\d.]*|py|node|bun|deno|tsx|ts-node|ruby|perl|php|pwsh|uv|npx|source|\."
)
_SUBCOMMANDS = ("run", "python", "python3", "tsx", "ts-node")
_INLINE_CODE = re.compile(r"-[a-zA-Z]*[cm]|-[ep]|--eval|--print|-Command")
_SCRIPT_SUFFIX = re.compile(r"\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|ps1|hook)\Z")
_LANGUAGES = {"sh": "sh", "dash": "sh", "bash": "bash", "python": "python", "py": "python", "node": "javascript"}


class Invocation(NamedTuple):
    """One simple command of a handler."""

    words: list[shell.Word]
    """From the program on. In exec form a word's `start` is its index in `args`, or -1 for `command`."""
    program: str | None
    """None if only running can tell."""
    script_word: shell.Word | None
    """The word that names a file to run: the program itself, or an interpreter's script."""
    script: Path | None
    """That file, if it is known. A relative name is taken from the project, or from where a `cd` leads."""
    follows_cd: bool = False

    @property
    def is_direct(self) -> bool:
        """The file is executed itself, so its mode and first line matter."""
        return self.script_word is self.words[0]


def known_variables(places: Places) -> dict[str, str]:
    known = {"CLAUDE_PROJECT_DIR": str(places.project)}
    if places.machine.home:
        known["HOME"] = str(places.machine.home)
    if places.machine.env.get("CLAUDE_CONFIG_DIR"):
        known["CLAUDE_CONFIG_DIR"] = str(places.machine.config_dir)
    return known


def invocations(handler: dict[str, Any], variables: Mapping[str, str]) -> Iterator[Invocation]:
    command, arguments = handler.get("command"), handler.get("args")
    if not isinstance(command, str):
        return
    if isinstance(arguments, list):
        words = [shell.Word(str(text), index) for index, text in enumerate([command, *arguments], -1)]
        values: list[str | None] = [fill_placeholders(word.text, variables) for word in words]
        yield _invocation(words, values, variables.get("CLAUDE_PROJECT_DIR", ""))
    elif handler.get("shell") != "powershell":
        yield from _shell_invocations(command, 0, variables, variables.get("CLAUDE_PROJECT_DIR", ""), False)


def _shell_invocations(
    text: str, offset: int, variables: Mapping[str, str], folder: str | None, follows_cd: bool
) -> Iterator[Invocation]:
    for written in shell.commands(text):
        words = [shell.Word(word.text, word.start + offset) for word in written] if offset else written
        values = [word.expand(variables) for word in words]
        found = _invocation(words, values, folder)._replace(follows_cd=follows_cd)
        yield found
        if text.startswith("exec ") and written[0].start == 0 and written[1:]:
            return  # The shell does not come back from it.
        if found.program in ("cd", "pushd"):
            target = values[-1] if len(values) > 1 else None
            folder, follows_cd = os.path.join(folder, target) if target and folder is not None else None, True
        elif found.program in ("sh", "bash") and re.fullmatch(
            r"-\w*c '[^']*'", " ".join(word.text for word in words[1:3])
        ):
            yield from _shell_invocations(words[2].text[1:-1], words[2].start + 1, variables, folder, follows_cd)


def language_of(program: str) -> str | None:
    """What an interpreter reads: sh, bash, python or javascript."""
    return _LANGUAGES.get(program.rpartition("/")[2].rstrip("0123456789."))


def script_paths(handler: dict[str, Any], variables: Mapping[str, str]) -> list[Path]:
    return [found.script for found in invocations(handler, variables) if found.script]


def fill_placeholders(text: str, variables: Mapping[str, str]) -> str:
    """Exec form has no shell: the client replaces only its own `${CLAUDE_...}` placeholders."""
    return re.sub(PLACEHOLDER, lambda found: variables.get(found[1], found[0]), text)


def _invocation(words: list[shell.Word], values: list[str | None], folder: str | None) -> Invocation:
    start = program_index([word.text for word in words])
    words, values = words[start:], values[start:]
    program = values[0]
    if _INTERPRETER.fullmatch(os.path.basename(program or "")):
        place = _script_argument([word.text for word in words])
    else:
        is_windows_path = "\\" in words[0].text and _SCRIPT_SUFFIX.search(words[0].text.strip("\"'"))
        place = 0 if "/" in (program or words[0].text) or is_windows_path else None
    if place is None:
        return Invocation(words, program, None, None)
    name = values[place]
    is_known = name and (folder is not None or os.path.isabs(name))
    script = Path(os.path.normpath(os.path.join(folder or "", name or ""))) if is_known else None
    return Invocation(words, program, words[place], script)


def _script_argument(words: list[str]) -> int | None:
    follows_option = False
    for place, word in enumerate(words[1:], 1):
        if _INLINE_CODE.fullmatch(word) and not (word == "-e" and words[0].endswith("sh")):
            return None
        if not word.startswith("-") and word not in _SUBCOMMANDS:
            is_package = os.path.basename(words[0]) == "npx" and not word.strip("\"'").startswith((".", "/", "$", "~"))
            if not is_package and (_SCRIPT_SUFFIX.search(word.strip("\"'")) or ("/" in word and not follows_option)):
                return place
            if not follows_option:
                return None
        follows_option = word.startswith("--") and "=" not in word
    return None
