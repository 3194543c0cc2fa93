"""Follow a command as the shell would, and report every program that it may start. All branches are taken."""

from __future__ import annotations

import os

from claude_hooks_runtime import paths
from claude_hooks_runtime.shell.expand import LONGEST_VALUE, Expander, is_assignment
from claude_hooks_runtime.shell.launch import LAUNCHERS, launch
from claude_hooks_runtime.shell.output import downloaded_files, output
from claude_hooks_runtime.shell.parser import parse
from claude_hooks_runtime.shell.run import NOWHERE, Options, Run
from claude_hooks_runtime.shell.syntax import BREAK, UNKNOWN, Block, Command, TooLarge

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from claude_hooks_runtime.shell.syntax import Node, Redirect, Substitution, Word

FORK_BOMB = "fork bomb"  # reported as the program, where a function pipes into itself
_DECLARATIONS = {"export", "local", "declare", "readonly", "typeset"}
_BUILTINS = {*_DECLARATIONS, "cd", "pushd", "popd", "read", "unset", "set", "trap", "curl", "wget", "tee"}
_MOST_ROUNDS = 200
_MOST_HANDED_ON = 600_000  # words, which each level of `sudo` or `eval` holds a copy of


class Walker(Expander):
    def __init__(self, cwd: str, project: str, visit: Callable[[Run], None]) -> None:
        super().__init__(paths.absolute(cwd, "/"), paths.absolute(project, "/"))
        self.visit = visit
        self.files: dict[str, str] = {}  # what the command itself has written, by path
        self._functions: dict[str, Block] = {}
        self._calls: dict[str, int] = {}  # functions under way, and how often each has called itself
        self._traps: list[str] = []
        self._folders: list[str] = []
        self._cwd_if_cd_fails = ""
        self._stops_at_errors = False
        self._operator = ";"  # the one after the command at hand
        self._text = ""
        self._handed_on = 0

    def walk(self, command: str) -> None:
        self._text = command.encode("utf-8", "replace").decode()  # a lone surrogate cannot go in a path
        self.nodes(parse(self._text, is_in_place="\0" not in command))
        for code in list(self._traps):
            self.nodes(parse(code))

    def nodes(self, nodes: list[Node], stdin: str = "", is_heard: bool = False) -> str:
        """With `is_heard`, here and below, the result is what the commands print."""
        printed = []
        for node in nodes:
            if isinstance(node, Command):
                printed.append(self._command(node, stdin, is_heard))
            else:
                printed.append(self._block(node, stdin, is_heard))
        return "".join(printed)

    def subshell(self, nodes: list[Node], stdin: str = "", is_heard: bool = False, at: Run | None = None) -> str:
        """Nothing that the nodes change lasts. With `at`, they are the script of that run of a shell."""
        saved = self.cwd, self.variables, self.is_remote, self._cwd_if_cd_fails
        self.variables = dict(self.variables)
        if at:
            self.cwd, self.is_remote = at.cwd, at.is_remote
            self._assign(at.assignments)
            self._set_arguments(at.args)
        printed = self.nodes(nodes, stdin, is_heard)
        self.cwd, self.variables, self.is_remote, self._cwd_if_cd_fails = saved
        return printed

    def substitute(self, substitution: Substitution) -> str:
        printed = self.subshell(substitution.body, is_heard=True)
        if not substitution.is_file:
            return printed.rstrip("\n")
        path = f"/dev/fd/{len(self.files) + 63}"
        self.files[path] = printed
        return path

    def start(self, run: Run, is_heard: bool = False) -> str:
        if "=" in run.name and is_assignment(run.name):
            words = [run.name, *run.args]
            count = next((index for index, word in enumerate(words) if not is_assignment(word)), len(words))
            run = run.starting(words[count:])
            run.assignments += tuple(words[:count])
            if not run.name:
                self._assign(run.assignments)
        program = run.program
        if program in self._functions:
            return self._call(run, is_heard)
        if program in LAUNCHERS or "/" in run.name or program[:6] == "python":
            self._handed_on += len(run.args)
            if self._handed_on > _MOST_HANDED_ON:
                raise TooLarge
            return launch(self, run, is_heard)
        return self.report(run, is_heard)

    def report(self, run: Run, is_heard: bool) -> str:
        self.visit(run)
        if run.program in _BUILTINS:
            self._change_state(run)
        return output(run, self.files) if is_heard else ""

    def _command(self, command: Command, stdin: str, is_heard: bool) -> str:
        words: list[str] = command.words if command.is_literal else self._arguments(command.words)  # type: ignore[assignment]
        run = Run(words[0] if words else "", words[1:], self.cwd)
        run.end = command.end
        self._operator = command.then
        if stdin or self.is_remote or self._cwd_if_cd_fails:
            run.stdin, run.is_remote, run.cwd_if_cd_fails = stdin, self.is_remote, self._cwd_if_cd_fails
        if not command.redirects:
            return self.start(run, is_heard)
        saved_to = self._redirect(run, command.redirects)
        printed = self.start(run, is_heard or bool(saved_to))
        if not saved_to:
            return printed
        path = run.path(saved_to)
        text = self.files.pop(path, "") if saved_to in run.appends else ""
        text += printed  # in place, since nothing else refers to it: many appends would otherwise take quadratic time
        self.files[path] = text
        return ""

    def _arguments(self, words: list[Word]) -> list[str]:
        return [field for word in words for field in self.fields(word)]

    def _redirect(self, run: Run, redirects: list[Redirect]) -> str:
        """Note the files on the run, and return the one that takes its standard output."""
        saved_to = ""
        for redirect in redirects:
            operator, target = redirect.operator, self.text(redirect.target)
            if "<<" in operator:
                run.stdin = target + "\n"
            elif operator.endswith("&") and (target.isdigit() or target == "-"):
                continue
            elif ">" not in operator:
                run.reads += (target,)
                run.stdin = self.files.get(run.path(target), UNKNOWN)
            elif target != "/dev/null":
                if operator.endswith((">>", "<>")):
                    run.appends += (target,)
                else:
                    run.writes += (target,)
                saved_to = saved_to if operator[0].isdigit() else target
        return saved_to

    def _block(self, block: Block, stdin: str, is_heard: bool) -> str:
        if block.redirects:
            outer = Run("", [], self.cwd)
            outer.stdin, outer.is_remote = stdin, self.is_remote
            self._redirect(outer, block.redirects)
            self.visit(outer)
            stdin = outer.stdin
        if block.kind == "|":
            cwd = self.cwd
            for node in block.body:
                stdin = self.nodes([node], stdin, is_heard or node is not block.body[-1])
                self.cwd = cwd
            return stdin
        if block.kind == "(":
            return self.subshell(block.body, stdin, is_heard)
        if block.kind == "function":
            self._functions[block.name] = block
            return ""
        if block.kind == "for":
            return self._loop(block, self._arguments(block.words) or [UNKNOWN], stdin, is_heard)
        if block.kind == "while" and stdin:
            return self._loop(block, stdin.splitlines(), stdin, is_heard)
        return self.nodes(block.body, stdin, is_heard)

    def _loop(self, block: Block, items: list[str], stdin: str, is_heard: bool) -> str:
        printed = ""
        items = list(dict.fromkeys(items))
        for item in items if len(items) <= _MOST_ROUNDS else [BREAK.join(items)]:
            self.variables[block.name] = item
            printed += self.nodes(block.body, item if block.kind == "while" else stdin, is_heard)
            if len(printed) > LONGEST_VALUE:
                raise TooLarge
        return printed

    def _call(self, run: Run, is_heard: bool) -> str:
        name = run.program
        if name in self._calls:
            self._calls[name] += 1
            return self.report(run, is_heard)  # most often a function around the program of the same name
        self.visit(run.starting([]))
        body = self._functions[name].body
        self._calls[name] = 0
        self._set_arguments(run.args)
        printed = self.nodes(body, run.stdin, is_heard)
        if self._calls.pop(name) > 1 and any(node.then == "&" for node in body):
            self.visit(run.starting([FORK_BOMB]))
        return printed

    def _set_arguments(self, args: list[str]) -> None:
        self.variables.update({str(number): arg for number, arg in enumerate(args[:9], 1)})
        self.variables["@"] = self.variables["*"] = BREAK.join(args)

    def _assign(self, words: tuple[str, ...] | list[str]) -> None:
        for word in filter(is_assignment, words):
            name, _, value = word.partition("=")
            before = self.variables.get(name[:-1], "") if name.endswith("+") else ""
            self.variables[name.rstrip("+")] = before + value

    def _change_state(self, run: Run) -> None:
        program = run.program
        options = Options(run.args, "-d -p -n -t -u" if program == "read" else "")
        if program in _DECLARATIONS:
            self._assign(run.args)
        elif program == "unset":
            self.variables.update(dict.fromkeys(options.operands, ""))
        elif program == "read":
            self.variables.update(dict.fromkeys(options.operands, run.stdin.strip() or UNKNOWN))
        elif program == "set":
            self._stops_at_errors |= options.has("-e") or "errexit" in run.args
        elif program == "trap":
            self._traps += options.operands[:1]
        elif program == "tee":
            self.files.update({run.path(name): run.stdin for name in options.operands})
        elif program in ("curl", "wget"):
            self.files.update({run.path(name): output(run, {}) for name in downloaded_files(run)})
        elif program == "popd":
            self.cwd = self._folders.pop() if self._folders else self.cwd
        else:
            self._folders += [self.cwd] if program == "pushd" else []
            self._change_folder(run, options.operands[0] if options.operands else self.variables["HOME"])

    def _change_folder(self, run: Run, name: str) -> None:
        previous = self.cwd
        self.cwd = self.variables.get("OLDPWD", NOWHERE) if name == "-" else run.path(name)
        self.variables["OLDPWD"] = previous
        goes_on = self._operator == ";" and not self._stops_at_errors and not self.is_remote
        # A folder that the command names twice is most likely one that it makes.
        may_fail = goes_on and not os.path.isdir(self.cwd) and self._text.count(os.path.basename(name)) == 1
        self._cwd_if_cd_fails = previous if may_fail else ""
