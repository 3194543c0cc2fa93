"""From words to arguments: variables, substitutions, braces, tildes and field splitting."""

from __future__ import annotations

import os

from claude_hooks_runtime import globs, paths
from claude_hooks_runtime.shell.syntax import (
    BREAK,
    CLOSE,
    COMMA,
    OPEN,
    TILDE,
    UNKNOWN,
    UNSET,
    Parameter,
    TooLarge,
    is_known,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from claude_hooks_runtime.shell.syntax import Part, Substitution, Word

LONGEST_VALUE = 8_000_000
_LONGEST_TRIMMED = 500
_USUAL_VALUES = {"TMPDIR": "/tmp", "IFS": " ", "0": UNKNOWN, "@": "", "*": ""}
_NEVER_EMPTY = {"RANDOM", "USER", "UID", "BASHPID", "PPID", "HOSTNAME", "BASH_SOURCE", *"$!?#-"}


def is_assignment(word: str) -> bool:
    name, has_value, _ = word.partition("=")
    return bool(has_value) and name.rstrip("+").isidentifier()


class Expander:
    """The state of one shell, and what words mean in it."""

    def __init__(self, cwd: str, project: str) -> None:
        self.cwd = cwd
        self.variables = {"HOME": paths.home(), "CLAUDE_PROJECT_DIR": project}
        self.is_remote = False
        self._project = project

    def substitute(self, substitution: Substitution) -> str:
        raise NotImplementedError

    def fields(self, word: Word) -> list[str]:
        if isinstance(word, str):
            return [word]
        is_whole = isinstance(word[0], str) and is_assignment(word[0])
        text = self._joined(word, splits=not is_whole)
        if text.isascii():
            return [text] if text or word[0] == "" else []
        if is_whole:
            return [BREAK.join(map(self._unmarked, text.split(BREAK)))]
        found = [field for choice in _brace_choices(text) for field in choice.split(BREAK)]
        return [self._unmarked(field) for field in found if field]

    def text(self, word: Word) -> str:
        """A word where the shell does not split it."""
        return word if isinstance(word, str) else self._unmarked(self._joined(word, splits=False))

    def split(self, text: str) -> list[str]:
        """Split at white space.

        The project's own path is kept whole, as its author meant it, unless the first piece would hit a real file.
        """
        project = self._project
        if " " in project and project in text and not os.path.lexists(project.split(" ")[0]):
            return [field.replace("\0", project) for field in text.replace(project, "\0").split()]
        return text.split()

    def _joined(self, parts: list[Part], splits: bool) -> str:
        pieces = []
        size = 0
        for part in parts:
            if isinstance(part, str):
                pieces.append(part)
                continue
            value = self._parameter(part) if isinstance(part, Parameter) else self.substitute(part)
            if splits and not part.is_quoted:
                value = BREAK * value[:1].isspace() + BREAK.join(self.split(value)) + BREAK * value[-1:].isspace()
            pieces.append(value)
            if (size := size + len(value)) > LONGEST_VALUE:
                raise TooLarge
        return "".join(pieces)

    def _lookup(self, name: str) -> str:
        if name in self.variables:
            return self.variables[name]
        if name == "PWD":
            return self.cwd
        if name in _NEVER_EMPTY or not name:
            return UNKNOWN
        return (not self.is_remote and os.environ.get(name)) or _USUAL_VALUES.get(name, UNSET)

    def _parameter(self, parameter: Parameter) -> str:
        value = self._lookup(parameter.name)
        if not parameter.operator:
            return value
        operand, operator = self.text(parameter.operand), parameter.operator.lstrip(":")
        is_set = value not in ("", UNSET)
        if operator == "=" and not is_set:
            self.variables[parameter.name] = operand
        if operator in ("-", "="):
            return value if is_set else operand
        if operator == "+":
            return operand if is_set else ""
        if operator == "?":
            return value if is_set else "./" + UNKNOWN  # the shell stops here, so nothing is hit
        if operator[0] in "%#" and is_known(value) and len(value) < _LONGEST_TRIMMED:
            return _trimmed(value, operator, operand)
        return UNKNOWN

    def _unmarked(self, text: str) -> str:
        if text.isascii():
            return text
        before, has_tilde, after = text.partition(TILDE)
        if has_tilde and (not before or (before[-1] == "=" and is_assignment(before))):
            user, slash, rest = after.partition("/")
            folders = {"": self._lookup("HOME"), "+": self.cwd, "-": self._lookup("OLDPWD")}
            text = before + folders.get(user, f"/home/{user}") + slash + rest
        return text.replace(OPEN, "{").replace(COMMA, ",").replace(CLOSE, "}").replace(TILDE, "~")


def _trimmed(value: str, operator: str, pattern: str) -> str:
    """`${value%pattern}` and its three relatives."""
    cuts = range(len(value) + 1)
    for cut in reversed(cuts) if operator in ("%", "##") else cuts:
        head, tail = value[:cut], value[cut:]
        if globs.matches(pattern, tail if operator[0] == "%" else head):
            return head if operator[0] == "%" else tail
    return value


def _brace_choices(text: str) -> list[str]:
    """Expand from the innermost braces outward. A range gives only its two ends."""
    done, pending, size = {}, [text], 0
    while pending:
        head, is_closed, after = pending.pop().partition(CLOSE)
        before, is_opened, inside = head.rpartition(OPEN)
        if not is_closed:
            done[head] = True
            continue
        choices = inside.split(COMMA) if COMMA in inside else inside.split("..")[:2]
        if not is_opened or len(choices) == 1:
            choices = [("{" if is_opened else "") + inside + "}"]
        if (size := size + (len(before) + len(after) + 20) * len(choices)) > LONGEST_VALUE:
            raise TooLarge
        pending += [before + choice + after for choice in reversed(choices)]
    return list(done)
