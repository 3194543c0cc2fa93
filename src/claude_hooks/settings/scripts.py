"""The programs and script files that a command handler names."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from claude_hooks import shell
from claude_hooks.settings.places import Places

_INTERPRETER = re.compile(
    r"(?:ba|da|z|k)?sh|python[\d.]*|node|bun|deno|tsx|ts-node|ruby|perl|php|pwsh|uv|npx|source|\."
)
_WRAPPERS = ("env", "exec", "nohup", "nice", "command")
_SUBCOMMANDS = ("run", "python", "python3", "tsx", "ts-node")
_INLINE_CODE = re.compile(r"-[a-zA-Z]*[cm]|-[ep]|--eval|--print|-Command")
_SCRIPT_SUFFIX = re.compile(r"\.(?:sh|bash|zsh|py|[cm]?[jt]s|rb|pl|php|ps1)\Z")


class Invocation(NamedTuple):
    """One simple command of a handler."""

    words: list[shell.Word]
    """From the program on. In exec form a word's `start` is its index in `args`, or -1 for `command`."""
    program: str | None
    """None if only running can tell."""
    script_word: shell.Word | None
    """The word that names a file to run: the program itself, or an interpreter's script."""
    script: Path | None
    """That file, if it is known. A relative name is taken from the project."""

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
        yield _invocation(words, [fill_placeholders(word.text, variables) for word in words], variables)
    elif handler.get("shell") != "powershell":
        for words in shell.commands(command):
            yield _invocation(words, [word.expand(variables) for word in words], variables)


def script_paths(handler: dict[str, Any], variables: Mapping[str, str]) -> list[Path]:
    return [found.script for found in invocations(handler, variables) if found.script]


def fill_placeholders(text: str, variables: Mapping[str, str]) -> str:
    """Exec form has no shell: the client replaces only its own `${CLAUDE_...}` placeholders."""
    pattern = r"\$\{(CLAUDE_(?:PROJECT_DIR|PLUGIN_ROOT|PLUGIN_DATA))\}"
    return re.sub(pattern, lambda found: variables.get(found[1], found[0]), text)


def _invocation(words: list[shell.Word], values: list[str | None], variables: Mapping[str, str]) -> Invocation:
    while len(words) > 1 and _is_prefix(words[0].text, words[1].text):
        words, values = words[1:], values[1:]
    program = values[0]
    if _INTERPRETER.fullmatch(os.path.basename(program or "")):
        place = _script_argument([word.text for word in words])
    else:
        place = 0 if "/" in (program or words[0].text) else None
    if place is None:
        return Invocation(words, program, None, None)
    name = values[place]
    script = Path(os.path.normpath(os.path.join(variables.get("CLAUDE_PROJECT_DIR", ""), name))) if name else None
    return Invocation(words, program, words[place], script)


def _is_prefix(word: str, following: str) -> bool:
    is_wrapper = word.removeprefix("/usr/bin/") in _WRAPPERS and not following.startswith("-")
    return is_wrapper or bool(re.match(r"\w+=", word))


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
