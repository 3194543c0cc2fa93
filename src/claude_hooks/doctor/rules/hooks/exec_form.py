"""Exec form"""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from claude_hooks import shell
from claude_hooks.doctor.problem import Fix, Problem, at
from claude_hooks.doctor.registry import code_rule
from claude_hooks.doctor.rules.examples import example
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.document import JsonPath
from claude_hooks.jsontext.edits import Delete, Edit, Insert, Put
from claude_hooks.settings.scripts import fill_placeholders, known_variables
from claude_hooks.settings.source import Hook
from claude_hooks.spec.schema import PLACEHOLDER_NAME

_PLACEHOLDER = rf"{PLACEHOLDER_NAME}\b"
_EXPANDED_BY_SHELL = rf"~(?=/)|\$(?!\{{?{_PLACEHOLDER})(?:[A-Z_]{{2,}}|\{{[A-Z_]+\}})"
"""A `~` before a slash, or a `$NAME` or `${NAME}` that is not a placeholder."""
_QUOTED = r"""(?P<quote>["'])(?P<inside>[^"']*)(?P=quote)"""
_STARTS_QUOTED = rf"""{_QUOTED}(?P<rest>[^"']*)"""
_CODE_OPTION = r"-[a-z]*[ce]|-Command|--eval"
"""As in `bash -c` or `node -e`."""
_OPERATORS = ("|", "||", "&&", ">", ">>", "<", "2>&1", "2>/dev/null", ">/dev/null")
_SCRIPT = {".claude/hooks/check.py": "import sys\n\nsys.stdin.read()\n"}


class _ShellSyntax(NamedTuple):
    """Something in a word that only a shell would understand."""

    message: str
    remedy: str
    replacement: str | None = None
    """A word that needs no shell."""


@code_rule(
    "error",
    bad=example(command="python3", args=["$CLAUDE_PROJECT_DIR/.claude/hooks/check.py"]) | _SCRIPT,
    good=(
        example(command="python3", args=["${CLAUDE_PROJECT_DIR}/.claude/hooks/check.py"]) | _SCRIPT
    ),
)
def shell_syntax_in_exec_form(snapshot: Snapshot) -> Iterator[Problem]:
    """A handler with `args` uses shell syntax.

    A handler with `args`, even an empty list, is in exec form: it is started without a shell.
    `command` is the name of one program, and quotes, `~`, `$VAR` and pipes stay as they are. Only
    placeholders in braces, such as `${CLAUDE_PROJECT_DIR}`, are replaced.
    """
    for hook in snapshot.hooks:
        command, arguments = hook.handler.get("command"), hook.handler.get("args")
        if not isinstance(command, str) or not isinstance(arguments, list):
            continue
        if _holds_arguments(snapshot, command):
            yield _problem(
                hook,
                field=("command",),
                message='with "args", all of "command" is taken as the name of one program',
                remedy='move the arguments into "args", or delete "args"',
                fix=_split_command(hook, command, arguments),
            )
        elif problem := _first_shell_syntax(hook, command, arguments):
            yield problem


def _problem(hook: Hook, field: JsonPath, message: str, remedy: str, fix: Fix | None) -> Problem:
    if field == ("command",):
        cost = "The hook cannot start."
    else:
        cost = "The program gets this text as it is, and fails."
    where = at(hook.source, (*hook.path, *field))
    return Problem(
        where, message, cost, remedy, effect="fails-open", fix=fix, hook=hook, is_root_cause=True
    )


def _holds_arguments(snapshot: Snapshot, command: str) -> bool:
    """A space may also be part of a path."""
    first, space, rest = command.strip().partition(" ")
    if not space or re.fullmatch(_QUOTED, command):
        return False
    path = fill_placeholders(command, known_variables(snapshot.places))
    if snapshot.files.status(snapshot.places.project / path):
        return False
    is_bare_name = not re.search(r"[/\\]", first)
    has_suffix = bool(os.path.splitext(first)[1])
    return is_bare_name or has_suffix or rest.startswith(("-", "$", '"', "/"))


def _split_command(hook: Hook, command: str, arguments: list[object]) -> Fix | None:
    if not arguments:
        # As a shell command it means what it says, and other rules see to its quoting.
        return Fix(hook.source.path, (Delete((*hook.path, "args")),), safe=True)
    has_operator = re.search(r"[|&;<>`(]", command)
    if has_operator:
        return None
    commands = shell.commands(command)
    if len(commands) != 1:
        return None
    program, *words = (word.text for word in commands[0])
    inserts = [Insert((*hook.path, "args", 0), word, place=0) for word in reversed(words)]
    edits: tuple[Edit, ...] = (Put((*hook.path, "command"), program), *inserts)
    sets_variable = "=" in program
    return Fix(hook.source.path, edits, safe=not sets_variable)


def _first_shell_syntax(hook: Hook, command: str, arguments: list[object]) -> Problem | None:
    for field, word in _literal_words(command, arguments):
        syntax = _shell_syntax_in(word)
        if not syntax:
            continue
        fix = None
        if syntax.replacement:
            edit = Put((*hook.path, *field), syntax.replacement)
            fix = Fix(hook.source.path, (edit,), safe=True)
        return _problem(hook, field, syntax.message, syntax.remedy, fix)
    return None


def _literal_words(command: str, arguments: list[object]) -> Iterator[tuple[JsonPath, str]]:
    """The command and its arguments, each with its path in the handler."""
    yield ("command",), command
    for index, argument in enumerate(map(str, arguments)):
        if re.fullmatch(_CODE_OPTION, argument):
            return  # What follows is code for another interpreter.
        yield ("args", index), argument


def _shell_syntax_in(word: str) -> _ShellSyntax | None:
    braced = re.sub(rf"\$({_PLACEHOLDER})", r"${\1}", word)
    quoted = re.fullmatch(_STARTS_QUOTED, braced)
    if quoted and "/" in word:
        path = quoted["inside"] + quoted["rest"]
        message = "without a shell, quotes become part of the name"
        return _ShellSyntax(message, f"write {path}", replacement=path)
    if not quoted and braced != word:
        message = "without a shell, a placeholder needs its braces"
        return _ShellSyntax(message, f"write {braced}", replacement=braced)
    if expansion := re.match(_EXPANDED_BY_SHELL, word):
        message = f"without a shell, {expansion[0]} is not expanded"
        return _ShellSyntax(message, 'write it out, or use a shell command without "args"')
    if word in _OPERATORS:
        message = f"without a shell, {word} is an ordinary argument"
        return _ShellSyntax(message, 'use a shell command without "args"')
    return None
