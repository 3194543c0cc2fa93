"""Whether a command that was written for sh also runs in PowerShell."""

import re

from claude_hooks import shell
from claude_hooks.wording import word_set

_POWERSHELL_MARKS = (
    r"(?i:\$\{?env:)",  # an environment variable
    r"(?:^|[;|])\s*&\s",  # the call operator
    r"(?<![\w./\\-])[A-Z][a-z]+-[A-Z][a-z]\w+",  # a cmdlet
    r"\]::",  # a .NET call
    r"^\s*if\s*\([^()]*\)\s*\{",  # a condition in parentheses
)
_QUOTED = r"""'[^']*'|"(?:\\.|[^"\\])*\""""
_AUTOMATIC_VARIABLES = word_set("home pwd pid null true false input args lastexitcode _")
_FILLED_IN = ("${CLAUDE_PROJECT_DIR}", "${CLAUDE_PLUGIN_ROOT}", "${CLAUDE_PLUGIN_DATA}")
"""The client replaces these before PowerShell sees them."""
_SH_BUILTINS = ("test", "source", "exec", "eval", "read", "command", "true", "false", ":")
# Each regex captures the text that goes into its message.
_SH_SYNTAX = (
    (r"(?:^|[;&|\n])\s*(if|for|while|until|case)\s+[^(\s]", "PowerShell cannot read sh's {}"),
    (r"(?:^|[;&|\n])\s*(\[\[?|export)\s", "PowerShell has no {}"),
    (r"(?:^|[;&|\n])\s*(\w+=)", "PowerShell cannot read the assignment {}"),
    (r"(<+|>&2)", "PowerShell has no redirection {}"),
    (r">\s*(/dev/\w+)", "PowerShell has no {}"),
)


def has_powershell_part(command: str) -> bool:
    """Whether it is `exec bash ...; ...`.

    Bash never returns from `exec`. PowerShell has no such command, and goes on to the rest.
    """
    if not command.startswith("exec bash "):
        return False
    _, _, rest = _without_quoted(command).partition(";")
    return bool(rest.strip())


def is_written_for_powershell(command: str) -> bool:
    if '"$env:' in command:
        return True
    return bool(re.search("|".join(_POWERSHELL_MARKS), _without_quoted(command)))


def why_it_fails(command: str, has_and_or: bool) -> str | None:
    """The first thing in the command that PowerShell rejects or misreads.

    `has_and_or` is false for version 5.1, which lacks `&&` and `||`.
    """
    code = _without_quoted(command)
    for pattern, message in _SH_SYNTAX:
        if match := re.search(pattern, code):
            return message.format(match[1])
    if not has_and_or and (match := re.search(r"&&|\|\|", code)):
        return f"Windows PowerShell 5.1 has no {match[0]}"
    for words in shell.commands(command):
        if reason := _why_call_fails(words):
            return reason
    return None


def _why_call_fails(words: list[shell.Word]) -> str | None:
    program = words[0].text
    if program.startswith(('"', "'", "$")):
        return f"PowerShell reads {program} as a value, not as a program to start"
    if program in _SH_BUILTINS:
        return f"PowerShell has no {program}"
    if program.endswith((".sh", ".bash")):
        return f"PowerShell cannot run {program}"
    if re.match(r"/(?:usr|bin|opt)/", program):
        return f"Windows has no {program}"
    for word in words:
        if variable := _empty_variable_in(word):
            return f"{variable} is empty in PowerShell"
    return None


def _empty_variable_in(word: shell.Word) -> str | None:
    """As it is written. PowerShell finds the environment only under `$env:`."""
    for variable in word.variables:
        if variable.quote == "'" or variable.name.lower() in _AUTOMATIC_VARIABLES:
            continue
        written = word.text[variable.start - word.start : variable.end - word.start]
        if written not in _FILLED_IN:
            return written
    return None


def _without_quoted(command: str) -> str:
    return re.sub(_QUOTED, '""', command)
