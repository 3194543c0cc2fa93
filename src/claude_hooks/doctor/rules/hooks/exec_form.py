"""Exec form"""

import os
import re
from collections.abc import Iterator

from claude_hooks import shell
from claude_hooks.doctor.problem import Fix, Problem, at
from claude_hooks.doctor.registry import code_rule
from claude_hooks.doctor.rules.examples import example
from claude_hooks.doctor.snapshot import Snapshot
from claude_hooks.jsontext.edits import Delete, Edit, Insert, Put
from claude_hooks.settings.scripts import fill_placeholders, known_variables
from claude_hooks.settings.source import Hook
from claude_hooks.spec.schema import PLACEHOLDER_NAME

_PLACEHOLDER = rf"{PLACEHOLDER_NAME}\b"
_OPERATORS = ("|", "||", "&&", ">", ">>", "<", "2>&1", "2>/dev/null", ">/dev/null")
_SCRIPT = {".claude/hooks/check.py": "import sys\n\nsys.stdin.read()\n"}
_Mistake = tuple[str, str, str | None]
"""What is wrong, what to do, and the word that does it."""


@code_rule(
    "error",
    bad=example(command="python3", args=["$CLAUDE_PROJECT_DIR/.claude/hooks/check.py"]) | _SCRIPT,
    good=example(command="python3", args=["${CLAUDE_PROJECT_DIR}/.claude/hooks/check.py"]) | _SCRIPT,
)
def shell_syntax_in_exec_form(snapshot: Snapshot) -> Iterator[Problem]:
    """A handler with `args` counts on a shell.

    With `args`, even an empty list, there is none. `command` is the name of one program, and quotes, `~`, `$VAR` and
    pipes stay as they are. Only placeholders in braces, such as `${CLAUDE_PROJECT_DIR}`, are replaced.
    """
    for hook in snapshot.hooks:
        command, arguments = hook.handler.get("command"), hook.handler.get("args")
        if not isinstance(command, str) or not isinstance(arguments, list):
            continue
        if _holds_arguments(snapshot, command):
            fix = _split(hook, command, arguments)
            message = 'with "args", all of "command" is taken as the name of one program'
            yield _problem(hook, ("command",), message, 'move the arguments into "args", or delete "args"', fix)
            continue
        for index, word in enumerate(map(str, [command, *arguments]), -1):
            if index >= 0 and re.fullmatch(r"-[a-z]*[ce]|-Command|--eval", word):
                break  # What follows is code for another interpreter.
            if mistake := _mistake(word):
                (message, remedy, meant), field = mistake, ("command",) if index < 0 else ("args", index)
                fix = Fix(hook.source.path, (Put((*hook.path, *field), meant),), safe=True) if meant else None
                yield _problem(hook, field, message, remedy, fix)
                break


def _problem(hook: Hook, field: tuple[str | int, ...], message: str, remedy: str, fix: Fix | None) -> Problem:
    cost = "The hook cannot start." if field == ("command",) else "The program gets this text as it is, and fails."
    return Problem(at(hook.source, (*hook.path, *field)), message, cost, remedy, "fails-open", fix, hook, True)


def _holds_arguments(snapshot: Snapshot, command: str) -> bool:
    """A space may also be part of a path."""
    first, space, rest = command.strip().partition(" ")
    if not space or re.fullmatch(r"""(["'])[^"']*\1""", command):
        return False
    path = fill_placeholders(command, known_variables(snapshot.places))
    if snapshot.files.status(snapshot.places.project / path):
        return False
    return not re.search(r"[/\\]", first) or bool(os.path.splitext(first)[1]) or rest.startswith(("-", "$", '"', "/"))


def _split(hook: Hook, command: str, arguments: list[object]) -> Fix | None:
    if not arguments:
        # As a shell command it means what it says, and other rules see to its quoting.
        return Fix(hook.source.path, (Delete((*hook.path, "args")),), safe=True)
    if re.search(r"[|&;<>`(]", command) or len(found := shell.commands(command)) != 1:
        return None
    program, *words = (word.text for word in found[0])
    edits: list[Edit] = [Insert((*hook.path, "args", 0), word, 0) for word in reversed(words)]
    return Fix(hook.source.path, (Put((*hook.path, "command"), program), *edits), safe="=" not in program)


def _mistake(word: str) -> _Mistake | None:
    meant = re.sub(rf"\$({_PLACEHOLDER})", r"${\1}", word)
    if quoted := re.fullmatch(r"""(["'])([^"']*)\1([^"']*)""", meant):
        if "/" in word:
            return (
                "without a shell, quotes become part of the name",
                f"write {quoted[2]}{quoted[3]}",
                quoted[2] + quoted[3],
            )
    elif meant != word:
        return "without a shell, a placeholder needs its braces", f"write {meant}", meant
    if found := re.match(rf"~(?=/)|\$(?!\{{?{_PLACEHOLDER})(?:[A-Z_]{{2,}}|\{{[A-Z_]+\}})", word):
        return (
            f"without a shell, {found[0]} is not expanded",
            'write it out, or use a shell command without "args"',
            None,
        )
    if word in _OPERATORS:
        return f"without a shell, {word} is an ordinary argument", 'use a shell command without "args"', None
    return None
