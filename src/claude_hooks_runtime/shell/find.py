"""What a `find` command finds, as patterns such as `src/**/*.pyc`, and what it runs on them."""

from __future__ import annotations

from claude_hooks_runtime.shell.syntax import UNKNOWN

_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
_NAMES = ("-name", "-iname", "-path", "-ipath", "-wholename")
_NARROWING = {
    *("-mtime", "-mmin", "-atime", "-amin", "-ctime", "-cmin", "-newer", "-newermt", "-size", "-empty"),
    *("-regex", "-iregex", "-lname", "-xtype", "-perm", "-inum", "-samefile", "-user"),
}


class Find:
    def __init__(self, args: list[str]) -> None:
        args = args[1:] if args[:1] in (["-L"], ["-H"], ["-P"], ["-E"]) else args
        count = next((index for index, arg in enumerate(args) if arg[:1] in "-(!"), len(args))
        self.commands: list[list[str]] = []  # with `{}` where each path goes
        self._names: list[str] = []
        self._is_narrowed = self._is_shallow = False
        self._read_expression(args[count:])
        depth = "/" if self._is_shallow else "/**/"
        names = self._names or [UNKNOWN if self._is_narrowed else "*"]
        self.found = [root.rstrip("/") + depth + name for root in args[:count] or ["."] for name in names]

    def _read_expression(self, args: list[str]) -> None:
        rest = iter(args)
        is_negated = False
        for arg in rest:
            if arg in _ACTIONS:
                self.commands.append([])
                while (word := next(rest, ";")) not in (";", "+"):
                    self.commands[-1].append(word)
            elif arg == "-delete":
                self.commands.append(["rm", "--", "{}"])
            elif arg in _NAMES:
                name = next(rest, "").removeprefix("./").removeprefix("*/")
                self._names += [] if is_negated else [name]
            elif arg == "-prune" and "-o" in args[args.index(arg) :][:3]:
                self._names = []  # the names so far are the ones left out
            elif arg == "-maxdepth":
                self._is_shallow = next(rest, "") == "1"
            elif arg in _NARROWING or (arg == "-type" and next(rest, "") == "l"):
                self._is_narrowed = True
            is_negated = arg in ("!", "-not")
