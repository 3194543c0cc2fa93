"""What a `find` command finds, as patterns such as `src/**/*.pyc`, and what it runs on them."""

from __future__ import annotations

from claude_hooks_runtime.shell.syntax import UNKNOWN

_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
_NAMES = ("-name", "-iname")
_PATHS = ("-path", "-ipath", "-wholename")
# Age is not among these: in time it takes every file.
_NARROWING = {"-size", "-empty", "-regex", "-iregex", "-lname", "-xtype", "-perm", "-inum", "-samefile"}


class Find:
    def __init__(self, args: list[str]) -> None:
        args = args[1:] if args[:1] in (["-L"], ["-H"], ["-P"], ["-E"]) else args
        count = next((index for index, arg in enumerate(args) if arg[:1] in "-(!"), len(args))
        self.commands: list[list[str]] = []  # with `{}` where each path goes
        self._names: list[str] = []
        self._paths: list[str] = []
        self._is_narrowed = self._is_shallow = False
        self._read_expression(args[count:])
        depth = "/" if self._is_shallow else "/**/"
        names = self._names or self._paths or [UNKNOWN if self._is_narrowed else "*"]
        self.found = [root.rstrip("/") + depth + name for root in args[:count] or ["."] for name in names]

    def _read_expression(self, args: list[str]) -> None:
        rest = iter(args)
        previous = ""
        for arg in rest:
            if arg in _ACTIONS:
                self.commands.append([])
                while (word := next(rest, ";")) not in (";", "+"):
                    self.commands[-1].append(word)
            elif arg == "-delete":
                self.commands.append(["rm", "--", "{}"])
            elif arg in _NAMES + _PATHS:
                name = next(rest, "").removeprefix("./").removeprefix("*/")
                if previous not in ("!", "-not"):
                    (self._names if arg in _NAMES else self._paths).append(name)
            elif arg == "-o" and previous == "-prune":
                self._names, self._paths = [], []  # those so far are the ones left out
            elif arg == "-maxdepth":
                self._is_shallow = next(rest, "") == "1"
            elif arg in _NARROWING or (arg == "-type" and next(rest, "") == "l"):
                self._is_narrowed = True
            previous = arg
