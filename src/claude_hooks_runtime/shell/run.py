"""One program that a command would start, and its arguments sorted into flags and operands."""

from __future__ import annotations

from claude_hooks_runtime import paths
from claude_hooks_runtime.shell.syntax import NO_POSITION, UNKNOWN, is_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

NOWHERE = "/" + UNKNOWN  # a folder that cannot be worked out
_GIT_VALUED = "-C -c --git-dir --work-tree --namespace --config-env"


def resolve(path: str, cwd: str) -> str:
    """An absolute path, which is under NOWHERE if its start is not known."""
    has_known_start = path.isascii() or is_known(path[:1])
    if not has_known_start or (cwd[:2] == NOWHERE and path[:1] != "/"):
        return f"{NOWHERE}/{path}".rstrip("/")
    return paths.absolute(path, cwd)


class Run:
    """Words are expanded, except for wildcards, and may hold the marks of `syntax`."""

    stdin = ""
    reads: tuple[str, ...] = ()  # files, through redirections
    writes: tuple[str, ...] = ()
    appends: tuple[str, ...] = ()
    assignments: tuple[str, ...] = ()  # the NAME=value words in front
    code = ""  # the program text that a shell or interpreter is given
    is_remote = False  # on another host or in a container, where paths mean other files
    cwd_if_cd_fails = ""
    end = NO_POSITION  # where in the command one more argument could be written

    def __init__(self, name: str, args: list[str], cwd: str) -> None:
        self.name = name  # as written
        self.program = name.rpartition("/")[2] if "/" in name else name
        self.args = args
        self.cwd = cwd

    def path(self, word: str) -> str:
        return resolve(word, self.cwd)

    def starting(self, words: list[str]) -> Run:
        """What this run starts in its turn, with the same input, output and place."""
        inner = Run(words[0] if words else "", words[1:], self.cwd)
        inner.__dict__ = self.__dict__ | inner.__dict__
        return inner


class Options:
    """Arguments as getopt reads them.

    `valued` lists the flags that take a value. It has spaces between them, as do the lists of flags
    that the methods take.
    """

    def __init__(self, args: list[str], valued: str = "", stop_at_operand: bool = False) -> None:
        self.flags: dict[str, list[str]] = {}
        self.operands: list[str] = []
        self.after_dashes: list[str] = []
        rest = iter(args)
        for arg in rest:
            if arg[:1] != "-" or arg == "-":
                self.operands.append(arg)
                if stop_at_operand:
                    self.operands += rest
            elif arg == "--":
                self.after_dashes = list(rest)
                self.operands += self.after_dashes
            elif arg[1] == "-" or (arg in valued and f" {arg} " in f" {valued} "):
                flag, has_value, value = arg.partition("=")
                if not has_value and f" {flag} " in f" {valued} ":
                    value = next(rest, "")
                self.flags.setdefault(flag, []).append(value)
            else:
                self._add_letters(arg, valued, rest)

    def _add_letters(self, arg: str, valued: str, rest: Iterator[str]) -> None:
        """Read `-abc` as three flags, unless one of them takes what follows it as its value."""
        for index in range(1, len(arg)):
            flag = "-" + arg[index]
            if flag in valued and f" {flag} " in f" {valued} ":
                value = arg[index + 1 :] or next(rest, "")
                self.flags.setdefault(flag, []).append(value)
                return
            self.flags.setdefault(flag, []).append("")

    def has(self, flags: str) -> bool:
        return not self.flags.keys().isdisjoint(flags.split())

    def values(self, flags: str) -> list[str]:
        values: list[str] = []
        for flag in flags.split():
            values += self.flags.get(flag, ())
        return values

    def value(self, flags: str) -> str:
        """The last of the values, or the empty string."""
        values = self.values(flags)
        return values[-1] if values else ""

    def first_operand(self, default: str = "") -> str:
        return self.operands[0] if self.operands else default


def git_command(run: Run) -> Run:
    """`git -C dir add .` as a run of `add` in that folder."""
    options = Options(run.args, _GIT_VALUED, stop_at_operand=True)
    inner = run.starting(options.operands)
    for folder in options.values("-C --work-tree"):
        inner.cwd = inner.path(folder)
    return inner
