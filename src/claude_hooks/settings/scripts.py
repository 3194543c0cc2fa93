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
_SHELL_CODE = r"-\w*c '[^']*'"
"""The arguments of `sh -c`, with the code in single quotes, so that it is known as written."""
_LANGUAGES = {
    "sh": "sh",
    "dash": "sh",
    "bash": "bash",
    "python": "python",
    "py": "python",
    "node": "javascript",
}


class Invocation(NamedTuple):
    """One simple command of a handler."""

    words: list[shell.Word]
    """From the program on.

    In exec form a word's `start` is its index in `args`, or -1 for `command`.
    """
    program: str | None
    """None if only running can tell."""
    script_word: shell.Word | None
    """The word that names a file to run: the program itself, or an interpreter's script."""
    script: Path | None
    """That file, if it is known. A relative name starts at the project, or where a `cd` leads."""
    follows_cd: bool = False
    wrapper: shell.Word | None = None
    """The program that starts it, such as `timeout`."""

    @property
    def is_direct(self) -> bool:
        """The file is executed itself, so its mode and first line matter."""
        return self.script_word is self.words[0]


class _WorkingFolder(NamedTuple):
    path: str | None
    """None if only running can tell."""
    follows_cd: bool = False

    def after_cd(self, arguments: list[str | None]) -> "_WorkingFolder":
        if self.path is None or not arguments or not arguments[-1]:
            return _WorkingFolder(None, follows_cd=True)
        return _WorkingFolder(os.path.join(self.path, arguments[-1]), follows_cd=True)

    def resolve(self, name: str | None) -> Path | None:
        if not name or (self.path is None and not os.path.isabs(name)):
            return None
        return Path(os.path.normpath(os.path.join(self.path or "", name)))


def known_variables(places: Places) -> dict[str, str]:
    known = {"CLAUDE_PROJECT_DIR": str(places.project)}
    if places.machine.home:
        known["HOME"] = str(places.machine.home)
    if places.machine.env.get("CLAUDE_CONFIG_DIR"):
        known["CLAUDE_CONFIG_DIR"] = str(places.machine.config_dir)
    return known


def invocations(handler: dict[str, Any], variables: Mapping[str, str]) -> Iterator[Invocation]:
    command = handler.get("command")
    if not isinstance(command, str):
        return
    arguments = handler.get("args")
    folder = _WorkingFolder(variables.get("CLAUDE_PROJECT_DIR", ""))
    if isinstance(arguments, list):
        texts = map(str, [command, *arguments])
        words = [shell.Word(text, index) for index, text in enumerate(texts, start=-1)]
        values: list[str | None] = [fill_placeholders(word.text, variables) for word in words]
        yield _invocation(words, values, folder)
    elif handler.get("shell") != "powershell":
        yield from _shell_invocations(shell.Word(command, 0), variables, folder)


def _shell_invocations(
    code: shell.Word, variables: Mapping[str, str], folder: _WorkingFolder
) -> Iterator[Invocation]:
    """`code` is the whole command, or a part of it that another shell reads."""
    for written in shell.commands(code.text):
        words = [shell.Word(word.text, word.start + code.start) for word in written]
        values = [word.expand(variables) for word in words]
        invocation = _invocation(words, values, folder)
        yield invocation
        if _is_leading_exec(code.text, written):
            return  # The shell does not come back from it.
        if invocation.program in ("cd", "pushd"):
            folder = folder.after_cd(values[1:])
        elif invocation.program in ("sh", "bash") and (inner := _inner_code(invocation.words)):
            yield from _shell_invocations(inner, variables, folder)


def _is_leading_exec(text: str, words: list[shell.Word]) -> bool:
    return text.startswith("exec ") and words[0].start == 0 and len(words) > 1


def _inner_code(words: list[shell.Word]) -> shell.Word | None:
    """What stands between the quotes of `sh -c '...'`."""
    if not re.fullmatch(_SHELL_CODE, " ".join(word.text for word in words[1:3])):
        return None
    quoted = words[2]
    return shell.Word(quoted.text[1:-1], quoted.start + 1)


def language_of(program: str) -> str | None:
    """What an interpreter reads: sh, bash, python or javascript."""
    return _LANGUAGES.get(program.rpartition("/")[2].rstrip("0123456789."))


def script_paths(handler: dict[str, Any], variables: Mapping[str, str]) -> list[Path]:
    scripts = (invocation.script for invocation in invocations(handler, variables))
    return [script for script in scripts if script]


def fill_placeholders(text: str, variables: Mapping[str, str]) -> str:
    """Exec form has no shell: the client replaces only its own `${CLAUDE_...}` placeholders."""
    return re.sub(PLACEHOLDER, lambda match: variables.get(match[1], match[0]), text)


def _invocation(
    words: list[shell.Word], values: list[str | None], folder: _WorkingFolder
) -> Invocation:
    start = program_index([word.text for word in words])
    wrapper = next((word for word in words[:start] if "=" not in word.text), None)
    words = words[start:]
    values = values[start:]
    program = values[0]
    index = _script_index([word.text for word in words], program)
    if index is None:
        return Invocation(words, program, None, None, folder.follows_cd, wrapper)
    script = folder.resolve(values[index])
    return Invocation(words, program, words[index], script, folder.follows_cd, wrapper)


def _script_index(words: list[str], program: str | None) -> int | None:
    """Which word names a file to run. `program` is the value of the first, if that is known."""
    if program and _INTERPRETER.fullmatch(os.path.basename(program)):
        return _script_argument(words)
    is_windows_path = "\\" in words[0] and _has_script_suffix(words[0])
    if "/" in (program or words[0]) or is_windows_path:
        return 0
    return None


def _script_argument(words: list[str]) -> int | None:
    interpreter, *arguments = words
    follows_option = False
    for index, word in enumerate(arguments, start=1):
        if _starts_inline_code(interpreter, word):
            return None
        if not word.startswith("-") and word not in _SUBCOMMANDS:
            if _names_script(interpreter, word, follows_option):
                return index
            if not follows_option:
                return None
        follows_option = word.startswith("--") and "=" not in word
    return None


def _starts_inline_code(interpreter: str, word: str) -> bool:
    if word == "-e" and interpreter.endswith("sh"):
        return False  # To a shell it means "exit on an error".
    return bool(_INLINE_CODE.fullmatch(word))


def _names_script(interpreter: str, word: str, follows_option: bool) -> bool:
    """After a long option a path may be that option's value, so there only a suffix counts."""
    starts_as_path = word.strip("\"'").startswith((".", "/", "$", "~"))
    if os.path.basename(interpreter) == "npx" and not starts_as_path:
        return False  # It names a package.
    return _has_script_suffix(word) or ("/" in word and not follows_option)


def _has_script_suffix(word: str) -> bool:
    return bool(_SCRIPT_SUFFIX.search(word.strip("\"'")))
