"""Programs that run code or other programs: shells, interpreters, wrappers, xargs, find, ssh."""

from __future__ import annotations

from claude_hooks_runtime.shell.parser import parse
from claude_hooks_runtime.shell.run import NOWHERE, Options
from claude_hooks_runtime.shell.syntax import NO_POSITION, UNKNOWN
from claude_hooks_runtime.shell.wrappers import (
    CONTAINER_TOOLS,
    INTERPRETERS,
    SHELLS,
    WRAPPERS,
    per_item_words,
    remote_words,
    wrapped,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Protocol

    from claude_hooks_runtime.shell.run import Run
    from claude_hooks_runtime.shell.syntax import Node

    class Walker(Protocol):
        """The part of `walk.Walker` to which a launcher hands back what it starts."""

        files: dict[str, str]
        variables: dict[str, str]
        visit: Callable[[Run], None]

        def start(self, run: Run, is_captured: bool = ...) -> str: ...
        def report(self, run: Run, is_captured: bool) -> str: ...
        def nodes(self, nodes: list[Node], stdin: str, is_captured: bool) -> str: ...
        def subshell(self, nodes: list[Node], stdin: str, is_captured: bool, shell: Run) -> str: ...
        def split(self, text: str) -> list[str]: ...


_IN_THIS_SHELL = {"eval", "source", "."}
_RUN_SHELL_CODE = {*SHELLS, *_IN_THIS_SHELL, "su", "watch"}
_RUN_PER_ITEM = {"xargs", "parallel"}
_RUN_REMOTELY = {*CONTAINER_TOOLS, "ssh"}
LAUNCHERS = {*WRAPPERS, *_RUN_SHELL_CODE, *_RUN_PER_ITEM, *INTERPRETERS, *_RUN_REMOTELY, "find"}
# Scripts that count as programs, as in `python manage.py flush` and `php artisan db:wipe`.
_FRAMEWORK_SCRIPTS = ("manage.py", "artisan", "console", "rails", "rake")
# Inline code is read only if it holds one of these, because compiling the patterns takes time.
# "ile" is for both "file" and "File".
_CALL_HINTS = (
    *("rm", "remove", "unlink", "delete", "open", "ile", "Path"),
    *("system", "exec", "subprocess", "dotenv"),
)


def launch(walker: Walker, run: Run, is_captured: bool) -> str:
    """Walk a run that may start others. With `is_captured`, return what it prints."""
    program = run.program
    if program in WRAPPERS and (inner := wrapped(run)):
        return walker.start(inner, is_captured)
    if program in _RUN_SHELL_CODE:
        return _shell(walker, run, is_captured)
    if program in _RUN_PER_ITEM:
        return _per_item(walker, run, is_captured)
    if program.rstrip("0123456789.") in INTERPRETERS:
        return _interpreter(walker, run, is_captured)
    if "/" in run.name and run.path(run.name) in walker.files:  # a script that the command wrote
        return _shell(walker, run.starting(["sh", run.name, *run.args]), is_captured)
    printed = walker.report(run, is_captured)
    run.end = NO_POSITION
    if program == "find":
        _find_actions(walker, run)
    elif program in _RUN_REMOTELY:
        _remote_command(walker, run)
    return printed


def _per_item(walker: Walker, run: Run, is_captured: bool) -> str:
    options = Options(run.args, "-a --arg-file", stop_at_operand=True)
    run.reads += tuple(options.values("-a --arg-file"))
    stdin = run.stdin or UNKNOWN
    commands = per_item_words(run, lines=stdin.splitlines(), items=walker.split(stdin))
    run.stdin = ""
    run.end = NO_POSITION
    return "".join(walker.start(run.starting(words), is_captured) for words in commands)


def _find_actions(walker: Walker, run: Run) -> None:
    from claude_hooks_runtime.shell.find import Find

    find = Find(run.args)
    for words in find.commands:
        for pattern in find.patterns:
            walker.start(run.starting([word.replace("{}", pattern) for word in words]))


def _remote_command(walker: Walker, run: Run) -> None:
    if words := remote_words(run):
        remote = run.starting(words)
        remote.is_remote = True
        remote.cwd = NOWHERE
        walker.start(remote)


def _script(walker: Walker, run: Run, operands: list[str]) -> str:
    """What is known of the script that the first operand names, or else of standard input."""
    if not operands or operands[0] in ("-", "/dev/stdin"):
        return run.stdin
    return walker.files.get(run.path(operands[0]), "")


def _shell(walker: Walker, run: Run, is_captured: bool) -> str:
    args = _read_shell_arguments(walker, run)
    walker.visit(run)
    if not run.code:
        return UNKNOWN
    stdin = run.stdin
    if stdin == run.code:  # the shell has used it up
        stdin = ""
    if run.program in _IN_THIS_SHELL:
        return walker.nodes(parse(run.code), stdin, is_captured)
    shell = run.starting([run.name, *args])
    return walker.subshell(parse(run.code), stdin, is_captured, shell)


def _read_shell_arguments(walker: Walker, run: Run) -> list[str]:
    """Note the code on the run, and return the arguments that the code gets as `$1` and on."""
    valued = "-o -O"
    if run.program == "watch":
        valued += " -n --interval"
    options = Options(run.args, valued, stop_at_operand=True)
    if run.program in ("eval", "watch"):
        run.code = " ".join(options.operands)
    elif run.program == "su":
        run.code = Options(run.args, "-c --command").value("-c --command")
    elif options.has("-c"):
        run.code = options.first_operand()
        return options.operands[2:]  # the one after the code is `$0`
    elif options.has("-n"):
        pass  # the script is only checked
    elif options.has("-s"):
        run.code = run.stdin
    else:
        run.code = _script(walker, run, options.operands)
    return options.operands[1:]


def _interpreter(walker: Walker, run: Run, is_captured: bool) -> str:
    code_flags = _code_flags(run.program)
    if run.program.startswith("python"):
        options = Options(run.args, code_flags + " -m -W -X", stop_at_operand=True)
        if options.has("-m"):
            return walker.start(_python_module(run, options), is_captured)
    else:
        options = Options(run.args, code_flags, stop_at_operand=True)
    run.code = "\n".join(options.values(code_flags)) or _script(walker, run, options.operands)
    printed = walker.report(run, is_captured)
    if run.code:
        _inline_code(walker, run)
    elif options.operands:
        script = run.starting(options.operands)
        if script.program in _FRAMEWORK_SCRIPTS:
            walker.report(script, is_captured=False)
    return printed


def _code_flags(interpreter: str) -> str:
    """The flags whose value is code."""
    if interpreter.startswith("python"):
        return "-c"
    if interpreter == "php":
        return "-r"
    if interpreter in ("node", "bun"):
        return "-e -E --eval -p --print"
    return "-e -E --eval"


def _python_module(run: Run, options: Options) -> Run:
    """`python -m pytest -x` as a run of `pytest -x`."""
    args = options.operands
    if "-m" in run.args:  # and not joined to the module's name or to other flags
        args = run.args[run.args.index("-m") + 2 :]
    return run.starting([options.values("-m")[0], *args])


def _inline_code(walker: Walker, run: Run) -> None:
    if not any(hint in run.code for hint in _CALL_HINTS):
        return
    from claude_hooks_runtime.shell.inline import equivalent_commands

    run.end = NO_POSITION
    for words in equivalent_commands(run.code, walker.variables["HOME"]):
        walker.start(run.starting(words))
