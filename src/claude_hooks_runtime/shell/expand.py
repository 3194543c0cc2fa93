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

MAX_VALUE_LENGTH = 8_000_000
_MAX_TRIMMED_LENGTH = 500  # trimming tries every cut, so its time is quadratic
_CHOICE_OVERHEAD = 20  # what a brace choice costs beyond its length, so that empty ones count too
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
        """The arguments that one word becomes."""
        if isinstance(word, str):
            return [word]
        is_unsplit = isinstance(word[0], str) and is_assignment(word[0])
        text = self._joined(word, splits=not is_unsplit)
        if not text and word[0] != "":  # an empty argument needs quotes
            return []
        if text.isascii():  # so it has no marks
            return [text]
        if is_unsplit:
            return [BREAK.join(map(self._unmarked, text.split(BREAK)))]
        choices = BREAK.join(_brace_choices(text))
        return [self._unmarked(field) for field in choices.split(BREAK) if field]

    def text(self, word: Word) -> str:
        """A word where the shell does not split it."""
        if isinstance(word, str):
            return word
        return self._unmarked(self._joined(word, splits=False))

    def split(self, text: str) -> list[str]:
        """Split at white space.

        The project's path is kept whole, as the command's author intended, unless its first piece
        would hit a real file.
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
                value = self._with_breaks(value)
            pieces.append(value)
            size += len(value)
            if size > MAX_VALUE_LENGTH:
                raise TooLarge
        return "".join(pieces)

    def _with_breaks(self, value: str) -> str:
        """The value with BREAK in place of its white space, also at either end."""
        fields = BREAK.join(self.split(value))
        if value[:1].isspace():
            fields = BREAK + fields
        if value[-1:].isspace():
            fields += BREAK
        return fields

    def _lookup(self, name: str) -> str:
        if name in self.variables:
            return self.variables[name]
        if name == "PWD":
            return self.cwd
        if name in _NEVER_EMPTY or not name:
            return UNKNOWN
        if not self.is_remote and (value := os.environ.get(name)):
            return value
        return _USUAL_VALUES.get(name, UNSET)

    def _parameter(self, parameter: Parameter) -> str:
        value = self._lookup(parameter.name)
        if not parameter.operator:
            return value
        operand = self.text(parameter.operand)
        operator = parameter.operator.lstrip(":")
        if operator[0] in "%#":
            return _trimmed(value, operator, operand)
        if operator not in ("-", "=", "+", "?"):
            return UNKNOWN
        if value not in ("", UNSET):
            return operand if operator == "+" else value
        if operator == "+":
            return ""
        if operator == "?":
            return "./" + UNKNOWN  # the shell stops here, so nothing is hit
        if operator == "=":
            self.variables[parameter.name] = operand
        return operand

    def _unmarked(self, text: str) -> str:
        """The text with its tilde expanded, and other unquoted characters back as themselves."""
        if text.isascii():
            return text
        before, has_tilde, after = text.partition(TILDE)
        if has_tilde and (not before or (before[-1] == "=" and is_assignment(before))):
            user, slash, rest = after.partition("/")
            folders = {"": self._lookup("HOME"), "+": self.cwd, "-": self._lookup("OLDPWD")}
            text = before + folders.get(user, f"/home/{user}") + slash + rest
        return text.replace(OPEN, "{").replace(COMMA, ",").replace(CLOSE, "}").replace(TILDE, "~")


def _trimmed(value: str, operator: str, pattern: str) -> str:
    """`${value%pattern}`, and the same with `%%`, `#` and `##`."""
    if not is_known(value) or len(value) >= _MAX_TRIMMED_LENGTH:
        return UNKNOWN
    cuts = range(len(value) + 1)
    if operator in ("%", "##"):
        cuts = cuts[::-1]
    trims_end = operator[0] == "%"
    for cut in cuts:
        if trims_end and globs.matches(pattern, value[cut:]):
            return value[:cut]
        if not trims_end and globs.matches(pattern, value[:cut]):
            return value[cut:]
    return value


def _brace_choices(text: str) -> list[str]:
    """Expand from the innermost braces outward. A range gives only its two ends."""
    expanded: dict[str, None] = {}  # an ordered set
    pending = [text]
    size = 0
    while pending:
        head, is_closed, after = pending.pop().partition(CLOSE)
        if not is_closed:
            expanded[head] = None
            continue
        before, is_opened, inside = head.rpartition(OPEN)
        if not is_opened:
            choices = [inside + "}"]
        elif COMMA in inside:
            choices = inside.split(COMMA)
        elif ".." in inside:
            choices = inside.split("..")[:2]
        else:
            choices = ["{" + inside + "}"]
        size += (len(before) + len(after) + _CHOICE_OVERHEAD) * len(choices)
        if size > MAX_VALUE_LENGTH:
            raise TooLarge
        pending += [before + choice + after for choice in reversed(choices)]
    return list(expanded)
