"""Whether a command that was written for sh also runs in PowerShell."""

import re

from claude_hooks import shell

_CMDLET = r"(?<![\w./\\-])[A-Z][a-z]+-[A-Z][a-z]\w+"
# An environment variable, the call operator, a cmdlet, a .NET call or a condition in parentheses.
_POWERSHELL_MARKS = rf"(?i:\$\{{?env:)|(?:^|[;|])\s*&\s|{_CMDLET}|\]::|^\s*if\s*\([^()]*\)\s*\{{"
_QUOTED = r"""'[^']*'|"(?:\\.|[^"\\])*\""""
_OWN_VARIABLES = ("home", "pwd", "pid", "null", "true", "false", "input", "args", "lastexitcode", "_")
_FILLED_IN = ("${CLAUDE_PROJECT_DIR}", "${CLAUDE_PLUGIN_ROOT}", "${CLAUDE_PLUGIN_DATA}")
_SH_BUILTINS = ("test", "source", "exec", "eval", "read", "command", "true", "false", ":")
_SH_SYNTAX = (
    (r"(?:^|[;&|\n])\s*(if|for|while|until|case)\s+[^(\s]", "PowerShell cannot read sh's {}"),
    (r"(?:^|[;&|\n])\s*(\[\[?|export)\s", "PowerShell has no {}"),
    (r"(?:^|[;&|\n])\s*(\w+=)", "PowerShell cannot read the assignment {}"),
    (r"(<+|>&2)", "PowerShell has no redirection {}"),
    (r">\s*(/dev/\w+)", "PowerShell has no {}"),
)


def has_powershell_part(command: str) -> bool:
    """Whether it is `exec bash ...; ...`. Bash never returns from `exec`; PowerShell knows none, and goes on."""
    return command.startswith("exec bash ") and bool(_without_quoted(command).partition(";")[2].strip())


def is_written_for_powershell(command: str) -> bool:
    return bool(re.search(_POWERSHELL_MARKS, _without_quoted(command))) or '"$env:' in command


def why_it_fails(command: str, has_and_or: bool) -> str | None:
    """The first thing in the command that PowerShell rejects or misreads. Version 5.1 lacks `&&` and `||`."""
    code = _without_quoted(command)
    for pattern, message in _SH_SYNTAX:
        if found := re.search(pattern, code):
            return message.format(found[1])
    if not has_and_or and (found := re.search(r"&&|\|\|", code)):
        return f"Windows PowerShell 5.1 has no {found[0]}"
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
        for variable in word.variables:
            written = word.text[variable.start - word.start : variable.end - word.start]
            if variable.quote != "'" and written not in _FILLED_IN and variable.name.lower() not in _OWN_VARIABLES:
                return f"{written} is empty in PowerShell"
    return None


def _without_quoted(command: str) -> str:
    return re.sub(_QUOTED, '""', command)
