"""Follow a command as the shell would, and report every program that it may start.

All branches are taken.
"""

from __future__ import annotations

import os

from claude_hooks_runtime import paths
from claude_hooks_runtime.shell.expand import MAX_VALUE_LENGTH, Expander, is_assignment
from claude_hooks_runtime.shell.launch import LAUNCHERS, launch
from claude_hooks_runtime.shell.output import downloaded_files, output
from claude_hooks_runtime.shell.parser import parse
from claude_hooks_runtime.shell.run import NOWHERE, Options, Run
from claude_hooks_runtime.shell.syntax import BREAK, FETCHED, UNKNOWN, Block, Command, TooLarge

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from claude_hooks_runtime.shell.syntax import Node, Redirect, Substitution, Word

FORK_BOMB = "fork bomb"  # reported as the program, where a function pipes into itself
_DECLARATIONS = {"export", "local", "declare", "readonly", "typeset"}
_VARIABLE_SETTERS = {*_DECLARATIONS, "read", "unset"}
_FOLDER_CHANGERS = {"cd", "pushd", "popd"}
# What these do matters to the commands that follow them.
_STATE_CHANGERS = {*_VARIABLE_SETTERS, *_FOLDER_CHANGERS, "set", "trap", "curl", "wget", "tee"}
_MAX_LOOP_ROUNDS = 200  # a longer loop is walked once, with all its items together
_MAX_LAUNCHER_ARGUMENTS = 600_000  # each level of `sudo` or `eval` holds a copy of its arguments
_FIRST_DESCRIPTOR = 63  # the one that bash gives to a process substitution


class Walker(Expander):
    def __init__(self, cwd: str, project: str, visit: Callable[[Run], None]) -> None:
        super().__init__(paths.absolute(cwd, "/"), paths.absolute(project, "/"))
        self.visit = visit
        self.files: dict[str, str] = {}  # what the command itself has written, by path
        self._functions: dict[str, Block] = {}
        self._recursions: dict[str, int] = {}  # how often each running function has called itself
        self._traps: list[str] = []
        self._pushed_folders: list[str] = []
        self._cwd_if_cd_fails = ""
        self._stops_at_errors = False
        self._operator = ";"  # the one after the current command
        self._text = ""
        self._launcher_arguments = 0

    def walk(self, command: str) -> None:
        # A lone surrogate cannot go in a path.
        self._text = command.encode("utf-8", "replace").decode()
        self.nodes(parse(self._text, is_in_place="\0" not in command))
        for code in list(self._traps):
            self.nodes(parse(code))

    def nodes(self, nodes: list[Node], stdin: str = "", is_captured: bool = False) -> str:
        """With `is_captured`, here and below, the result is what the commands print."""
        printed = []
        for node in nodes:
            if isinstance(node, Command):
                printed.append(self._command(node, stdin, is_captured))
            else:
                printed.append(self._block(node, stdin, is_captured))
        return "".join(printed)

    def subshell(
        self,
        nodes: list[Node],
        stdin: str = "",
        is_captured: bool = False,
        shell: Run | None = None,
    ) -> str:
        """Nothing that the nodes change lasts. With `shell`, they are the script of that run."""
        saved = self.cwd, self.variables, self.is_remote, self._cwd_if_cd_fails
        self.variables = dict(self.variables)
        if shell:
            self.cwd = shell.cwd
            self.is_remote = shell.is_remote
            self._assign(shell.assignments)
            self._set_arguments(shell.args)
        printed = self.nodes(nodes, stdin, is_captured)
        self.cwd, self.variables, self.is_remote, self._cwd_if_cd_fails = saved
        return printed

    def substitute(self, substitution: Substitution) -> str:
        printed = self.subshell(substitution.body, is_captured=True)
        if not substitution.is_file:
            return printed.rstrip("\n")
        path = f"/dev/fd/{_FIRST_DESCRIPTOR + len(self.files)}"
        self.files[path] = printed
        return path

    def start(self, run: Run, is_captured: bool = False) -> str:
        if "=" in run.name and is_assignment(run.name):
            run = _after_assignments(run)
            if not run.name:
                self._assign(run.assignments)
        program = run.program
        if program in self._functions:
            return self._call(run, is_captured)
        if program in LAUNCHERS or "/" in run.name or program[:6] == "python":
            self._launcher_arguments += len(run.args)
            if self._launcher_arguments > _MAX_LAUNCHER_ARGUMENTS:
                raise TooLarge
            return launch(self, run, is_captured)
        return self.report(run, is_captured)

    def report(self, run: Run, is_captured: bool) -> str:
        self.visit(run)
        if run.program in _STATE_CHANGERS:
            self._change_state(run)
        if not is_captured:
            return ""
        return output(run, self.files)

    def _command(self, command: Command, stdin: str, is_captured: bool) -> str:
        words: list[Any] = command.words  # all strings, if the command is literal
        if not command.is_literal:
            words = self._arguments(words)
        run = Run(words[0] if words else "", words[1:], self.cwd)
        run.end = command.end
        self._operator = command.then
        if stdin or self.is_remote or self._cwd_if_cd_fails:
            run.stdin = stdin
            run.is_remote = self.is_remote
            run.cwd_if_cd_fails = self._cwd_if_cd_fails
        if command.redirects and (output_file := self._redirect(run, command.redirects)):
            self._start_into_file(run, output_file)
            return ""
        return self.start(run, is_captured)

    def _start_into_file(self, run: Run, name: str) -> None:
        printed = self.start(run, is_captured=True)
        path = run.path(name)
        text = ""
        if name in run.appends:
            text = self.files.pop(path, "")
        # Nothing else refers to the text, so it grows in place. Copies would take quadratic time.
        text += printed
        self.files[path] = text

    def _arguments(self, words: list[Word]) -> list[str]:
        arguments = []
        for word in words:
            if isinstance(word, str):
                arguments.append(word)
            else:
                arguments += self.fields(word)
        return arguments

    def _redirect(self, run: Run, redirects: list[Redirect]) -> str:
        """Note the files on the run, and return the one that takes its standard output."""
        output_file = ""
        for redirect in redirects:
            operator = redirect.operator
            target = self.text(redirect.target)
            if "<<" in operator:
                run.stdin = target + "\n"
            elif operator.endswith("&") and (target.isdigit() or target == "-"):
                continue  # a descriptor is copied or closed
            elif ">" not in operator:
                run.reads += (target,)
                run.stdin = self.files.get(run.path(target), UNKNOWN)
            elif target != "/dev/null":
                if operator.endswith((">>", "<>")):
                    run.appends += (target,)
                else:
                    run.writes += (target,)
                if not operator[0].isdigit():
                    output_file = target
        return output_file

    def _block(self, block: Block, stdin: str, is_captured: bool) -> str:
        if block.redirects:
            outer = Run("", [], self.cwd)
            outer.stdin = stdin
            outer.is_remote = self.is_remote
            self._redirect(outer, block.redirects)
            self.visit(outer)
            stdin = outer.stdin
        if block.kind == "|":
            return self._pipeline(block.body, stdin, is_captured)
        if block.kind == "(":
            return self.subshell(block.body, stdin, is_captured)
        if block.kind == "function":
            self._functions[block.name] = block
            return ""
        if block.kind == "for":
            return self._loop(block, self._arguments(block.words) or [UNKNOWN], stdin, is_captured)
        if block.kind == "while" and stdin:
            return self._loop(block, stdin.splitlines(), stdin, is_captured)
        return self.nodes(block.body, stdin, is_captured)

    def _pipeline(self, stages: list[Node], stdin: str, is_captured: bool) -> str:
        cwd = self.cwd
        for stage in stages:
            feeds_next = stage is not stages[-1]
            stdin = self.nodes([stage], stdin, is_captured or feeds_next)
            self.cwd = cwd  # each stage is a process of its own
        return stdin

    def _loop(self, block: Block, items: list[str], stdin: str, is_captured: bool) -> str:
        items = list(dict.fromkeys(items))
        if len(items) > _MAX_LOOP_ROUNDS:
            items = [BREAK.join(items)]
        printed = ""
        for item in items:
            self.variables[block.name] = item
            if block.kind == "while":  # each round reads one line
                stdin = item
            printed += self.nodes(block.body, stdin, is_captured)
            if len(printed) > MAX_VALUE_LENGTH:
                raise TooLarge
        return printed

    def _call(self, run: Run, is_captured: bool) -> str:
        name = run.program
        if name in self._recursions:
            self._recursions[name] += 1
            # Most often this is a function around the program of the same name.
            return self.report(run, is_captured)
        self.visit(run.starting([]))
        body = self._functions[name].body
        self._recursions[name] = 0
        self._set_arguments(run.args)
        printed = self.nodes(body, run.stdin, is_captured)
        if self._recursions.pop(name) > 1 and any(node.then == "&" for node in body):
            self.visit(run.starting([FORK_BOMB]))
        return printed

    def _set_arguments(self, args: list[str]) -> None:
        self.variables.update({str(number): arg for number, arg in enumerate(args[:9], 1)})
        self.variables["@"] = self.variables["*"] = BREAK.join(args)

    def _assign(self, words: tuple[str, ...] | list[str]) -> None:
        for word in filter(is_assignment, words):
            name, _, value = word.partition("=")
            if name.endswith("+"):
                value = self.variables.get(name[:-1], "") + value
            self.variables[name.rstrip("+")] = value

    def _change_state(self, run: Run) -> None:
        program = run.program
        if program in _FOLDER_CHANGERS:
            self._change_folder(run)
        elif program in _VARIABLE_SETTERS:
            self._set_variables(run)
        elif program == "set":
            self._stops_at_errors |= Options(run.args).has("-e") or "errexit" in run.args
        elif program == "trap":
            self._traps += Options(run.args).operands[:1]
        elif program == "tee":
            for name in Options(run.args).operands:
                self.files[run.path(name)] = run.stdin
        else:
            for name in downloaded_files(run):
                self.files[run.path(name)] = FETCHED

    def _set_variables(self, run: Run) -> None:
        if run.program == "unset":
            self.variables.update(dict.fromkeys(Options(run.args).operands, ""))
        elif run.program == "read":
            names = Options(run.args, "-d -p -n -t -u").operands
            self.variables.update(dict.fromkeys(names, run.stdin.strip() or UNKNOWN))
        else:
            self._assign(run.args)

    def _change_folder(self, run: Run) -> None:
        if run.program == "popd":
            if self._pushed_folders:
                self.cwd = self._pushed_folders.pop()
            return
        previous = self.cwd
        if run.program == "pushd":
            self._pushed_folders.append(previous)
        name = Options(run.args).first_operand(default=self.variables["HOME"])
        if name == "-":
            self.cwd = self.variables.get("OLDPWD", NOWHERE)
        else:
            self.cwd = run.path(name)
        self.variables["OLDPWD"] = previous
        self._cwd_if_cd_fails = previous if self._may_fail_unnoticed(name) else ""

    def _may_fail_unnoticed(self, folder: str) -> bool:
        """Whether the `cd` to this folder may fail, with the next command running all the same."""
        if self._operator != ";" or self._stops_at_errors or self.is_remote:
            return False
        # A folder that the command names twice is most likely one that it makes.
        return not os.path.isdir(self.cwd) and self._text.count(os.path.basename(folder)) == 1


def _after_assignments(run: Run) -> Run:
    """`A=1 make` as a run of `make` with that assignment."""
    words = [run.name, *run.args]
    count = 1
    while count < len(words) and is_assignment(words[count]):
        count += 1
    inner = run.starting(words[count:])
    inner.assignments += tuple(words[:count])
    return inner
