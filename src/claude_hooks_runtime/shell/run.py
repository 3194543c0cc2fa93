"""One program that a command would start, and its arguments sorted into flags and operands."""

from __future__ import annotations

from claude_hooks_runtime import paths
from claude_hooks_runtime.shell.syntax import UNKNOWN, is_known

NOWHERE = "/" + UNKNOWN  # a folder that cannot be worked out


def resolve(path: str, cwd: str) -> str:
    """An absolute path, which is under NOWHERE if its start is not known."""
    if not (path.isascii() or is_known(path[:1])) or (cwd[:2] == NOWHERE and path[:1] != "/"):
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
    end = -1  # where in the command one more argument could be written, or -1

    def __init__(self, name: str, args: list[str], cwd: str) -> None:
        self.name = name  # as written
        self.program = name.rpartition("/")[2] if "/" in name else name
        self.args = args
        self.cwd = cwd

    def path(self, word: str) -> str:
        return resolve(word, self.cwd)

    def starting(self, words: list[str]) -> Run:
        """What this run starts in its turn, with the same input, output and place."""
        inner = Run("", [], "")
        vars(inner).update(vars(self))
        Run.__init__(inner, words[0] if words else "", words[1:], self.cwd)
        return inner


class Options:
    """Arguments as getopt reads them. `valued` lists the flags that take a value, with spaces between them."""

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
            elif arg[1] == "-" or f" {arg} " in f" {valued} ":
                flag, has_value, value = arg.partition("=")
                takes_next = not has_value and f" {flag} " in f" {valued} "
                self.flags.setdefault(flag, []).append(next(rest, "") if takes_next else value)
            else:
                for index, letter in enumerate(arg[1:], 2):
                    if f" -{letter} " in f" {valued} ":
                        self.flags.setdefault("-" + letter, []).append(arg[index:] or next(rest, ""))
                        break
                    self.flags.setdefault("-" + letter, []).append("")

    def has(self, flags: str) -> bool:
        return not self.flags.keys().isdisjoint(flags.split())

    def values(self, flags: str) -> list[str]:
        return [value for flag in flags.split() for value in self.flags.get(flag, ())]

    def value(self, flags: str) -> str:
        return "".join(self.values(flags)[-1:])


def git_command(run: Run) -> Run:
    """`git -C dir add .` as a run of `add` in that folder."""
    options = Options(run.args, "-C -c --git-dir --work-tree --namespace --config-env", stop_at_operand=True)
    inner = run.starting(options.operands)
    for folder in options.values("-C --work-tree"):
        inner.cwd = inner.path(folder)
    return inner
