"""Building what `subprocess` is given, so that each argument reaches the program as it is."""

from __future__ import annotations

import errno
import os
import re
import sys
from collections.abc import Mapping

from claude_hooks_runtime.executables import (
    BATCH_ENDINGS,
    BINARY_ENDINGS,
    find_program,
    system_program,
)

_NEEDS_NO_QUOTES = r"[\w\\/:.$-]+"
# The last line of the batch file that npm writes for a tool.
_NPM_SHIM = r'(?m)"%_prog%" +"%dp0%\\([^"%]+)" %\*\s*$'


def prepare(
    command: list[str], env: Mapping[str, str], platform: str = sys.platform
) -> tuple[list[str] | str, dict[str, str]]:
    """The `args` and the `env` for `subprocess`.

    Raises OSError if the program cannot be started with these arguments.
    """
    words = [_full_path(command[0], env), *command[1:]]
    if platform != "win32":
        return words, dict(env)
    if words[0].lower().endswith(BATCH_ENDINGS):
        node_command = _behind_npm_shim(words[0], env)
        if not node_command:
            # Without this variable, a `node` in the batch file could be a node.exe or node.js in
            # the project.
            return _through_cmd(words), {**env, "NoDefaultCurrentDirectoryInExePath": "1"}
        words = [*node_command, *words[1:]]
    # `subprocess` quotes only at spaces, but Git's programs read `'`, `*`, `[` and `{` in a word
    # without quotes.
    return " ".join(_quoted(word, '\\"') for word in words), dict(env)


def _full_path(program: str, env: Mapping[str, str]) -> str:
    if os.path.dirname(program):
        return program
    path = find_program(program, os.get_exec_path(env))
    if not path:
        raise OSError(errno.ENOENT, "it is not on PATH", program)
    return path


def _behind_npm_shim(batch_file: str, env: Mapping[str, str]) -> list[str]:
    """What one of npm's batch files would start.

    Without cmd.exe any argument can be passed, and four times as many.
    """
    with open(batch_file, encoding="utf-8", errors="replace") as file:
        text = file.read(10_000)
    script = re.search(_NPM_SHIM, text)
    sets_variables = "@SET " in text
    if not script or '"_prog=node"' not in text or sets_variables:
        return []
    folder = os.path.dirname(batch_file)
    node = find_program("node", [folder, *os.get_exec_path(env)], BINARY_ENDINGS)
    if not node:
        return []
    return [node, os.path.join(folder, script[1])]


def _through_cmd(words: list[str]) -> str:
    """cmd.exe reads a batch file's arguments as code.

    Quotes make `&`, `|`, `<`, `>` and `^` plain text, and `/v:off` does so for `!`. Nothing does
    for `%NAME%`.
    """
    for word in words:
        if re.search(r"[%\r\n]", word):
            reason = f"a batch file cannot be given a % or a line break, as in {word!r}"
            raise OSError(errno.EINVAL, reason, words[0])
    line = " ".join(_quoted(word, '""') for word in words)
    return f'"{system_program("cmd.exe")}" /d /v:off /s /c "{line}"'


def _quoted(word: str, escaped_quote: str) -> str:
    if re.fullmatch(_NEEDS_NO_QUOTES, word):
        return word
    # A backslash is special only before a quote.
    doubled = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word)
    return '"' + doubled.replace('"', escaped_quote) + '"'
