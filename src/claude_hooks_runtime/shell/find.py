"""What a `find` command finds, as patterns such as `src/**/*.pyc`, and what it runs on them."""

from __future__ import annotations

from claude_hooks_runtime.shell.syntax import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_LEADING_FLAGS = ("-L", "-H", "-P", "-E")
_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
_NAMES = ("-name", "-iname")
_PATHS = ("-path", "-ipath", "-wholename")
# Age is not among these: in time it takes every file.
_NARROWING = {
    "-size",
    "-empty",
    "-regex",
    "-iregex",
    "-lname",
    "-xtype",
    "-perm",
    "-inum",
    "-samefile",
}


class Find:
    def __init__(self, args: list[str]) -> None:
        self.commands: list[list[str]] = []  # with `{}` where each path goes
        self._names: list[str] = []
        self._paths: list[str] = []
        self._is_narrowed = False
        self._is_shallow = False
        if args and args[0] in _LEADING_FLAGS:
            args = args[1:]
        roots = _roots(args)
        self._read_expression(iter(args[len(roots) :]))
        self.patterns = self._patterns(roots or ["."])

    def _patterns(self, roots: list[str]) -> list[str]:
        names = self._names or self._paths
        if not names:
            names = [UNKNOWN if self._is_narrowed else "*"]
        depth = "/" if self._is_shallow else "/**/"
        return [root.rstrip("/") + depth + name for root in roots for name in names]

    def _read_expression(self, args: Iterator[str]) -> None:
        previous = ""
        for arg in args:
            if arg in _ACTIONS:
                self.commands.append(_action_words(args))
            elif arg == "-delete":
                self.commands.append(["rm", "--", "{}"])
            elif arg == "-o" and previous == "-prune":  # the names so far are the ones left out
                self._names.clear()
                self._paths.clear()
            else:
                self._read_test(arg, args, is_negated=previous in ("!", "-not"))
            previous = arg

    def _read_test(self, test: str, args: Iterator[str], is_negated: bool) -> None:
        if test in _NAMES or test in _PATHS:
            pattern = next(args, "").removeprefix("./").removeprefix("*/")
            if is_negated:
                return
            if test in _NAMES:
                self._names.append(pattern)
            else:
                self._paths.append(pattern)
        elif test == "-maxdepth":
            self._is_shallow = next(args, "") == "1"
        elif test in _NARROWING or (test == "-type" and next(args, "") == "l"):
            self._is_narrowed = True


def _roots(args: list[str]) -> list[str]:
    """The folders to search, which come before the expression."""
    for index, arg in enumerate(args):
        if arg[:1] in ("-", "(", "!", ""):
            return args[:index]
    return args


def _action_words(args: Iterator[str]) -> list[str]:
    words = []
    for word in args:
        if word in (";", "+"):
            break
        words.append(word)
    return words
