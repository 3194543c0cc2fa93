"""Programs that run code or other programs: shells, interpreters, wrappers, xargs, find and remote commands."""

from __future__ import annotations

from claude_hooks_runtime.shell.find import Find
from claude_hooks_runtime.shell.parser import parse
from claude_hooks_runtime.shell.run import NOWHERE, Options
from claude_hooks_runtime.shell.syntax import UNKNOWN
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
    from claude_hooks_runtime.shell.run import Run
    from claude_hooks_runtime.shell.walk import Walker

_IN_THIS_SHELL = {"eval", "source", "."}
LAUNCHERS = {*SHELLS, *INTERPRETERS, *WRAPPERS, *CONTAINER_TOOLS, *_IN_THIS_SHELL}
LAUNCHERS |= {"su", "watch", "ssh", "xargs", "parallel", "find"}
# Inline code is looked into only if it holds one of these, because compiling its patterns takes time.
_TELLING_WORDS = ("rm", "remove", "unlink", "delete", "open", "ile", "Path", "system", "exec", "subprocess", "dotenv")


def launch(walker: Walker, run: Run, is_heard: bool) -> str:
    program = run.program
    if program in WRAPPERS and (inner := wrapped(run)):
        return walker.start(inner, is_heard)
    if program in SHELLS or program in _IN_THIS_SHELL or program in ("su", "watch"):
        return _shell(walker, run, is_heard)
    if program in ("xargs", "parallel"):
        run.reads += tuple(Options(run.args, "-a --arg-file", stop_at_operand=True).values("-a --arg-file"))
        given = run.stdin or UNKNOWN
        commands = per_item_words(run, given.splitlines(), walker.split(given))
        run.stdin, run.end = "", -1
        return "".join(walker.start(run.starting(words), is_heard) for words in commands)
    if program.rstrip("0123456789.") in INTERPRETERS:
        return _interpreter(walker, run, is_heard)
    if "/" in run.name and run.path(run.name) in walker.files:
        return _shell(walker, run.starting(["sh", run.name, *run.args]), is_heard)
    printed = walker.report(run, is_heard)
    run.end = -1
    if program == "find":
        find = Find(run.args)
        for words in find.commands:
            for path in find.found:
                walker.start(run.starting([word.replace("{}", path) for word in words]))
    elif (program == "ssh" or program in CONTAINER_TOOLS) and (words := remote_words(run)):
        remote = run.starting(words)
        remote.is_remote, remote.cwd = True, NOWHERE
        walker.start(remote)
    return printed


def _script(walker: Walker, run: Run, operands: list[str]) -> str:
    """The text of the script that the first operand names, or else of standard input, as far as it is known."""
    if not operands or operands[0] in ("-", "/dev/stdin"):
        return run.stdin
    return walker.files.get(run.path(operands[0]), "")


def _shell(walker: Walker, run: Run, is_heard: bool) -> str:
    options = Options(run.args, "-o -O -n --interval" if run.program == "watch" else "-o -O", stop_at_operand=True)
    args = options.operands[1:]
    if run.program in ("eval", "watch"):
        run.code = " ".join(options.operands)
    elif run.program == "su":
        run.code = Options(run.args, "-c --command").value("-c --command")
    elif options.has("-c"):
        run.code, args = "".join(options.operands[:1]), args[1:]
    elif not options.has("-n"):
        run.code = _script(walker, run, [] if options.has("-s") else options.operands)
    walker.visit(run)
    if not run.code:
        return UNKNOWN
    stdin = "" if run.code == run.stdin else run.stdin
    if run.program in _IN_THIS_SHELL:
        return walker.nodes(parse(run.code), stdin, is_heard)
    return walker.subshell(parse(run.code), stdin, is_heard, at=run.starting([run.name, *args]))


def _interpreter(walker: Walker, run: Run, is_heard: bool) -> str:
    is_python = run.program.startswith("python")
    code_flags = "-c" if is_python else "-r" if run.program == "php" else "-e -E --eval"
    code_flags += " -p --print" if run.program in ("node", "bun") else ""
    options = Options(run.args, code_flags + " -m -W -X" * is_python, stop_at_operand=True)
    if is_python and options.has("-m"):
        args = run.args[run.args.index("-m") + 2 :] if "-m" in run.args else options.operands
        return walker.start(run.starting([options.values("-m")[0], *args]), is_heard)
    run.code = "\n".join(options.values(code_flags)) or _script(walker, run, options.operands)
    printed = walker.report(run, is_heard)
    if options.operands and not run.code:  # `python manage.py flush`, `php artisan db:wipe`
        script = run.starting(options.operands)
        if script.program in ("manage.py", "artisan", "console", "rails", "rake"):
            walker.report(script, is_heard=False)
    if any(word in run.code for word in _TELLING_WORDS):
        from claude_hooks_runtime.shell.inline import equivalent_commands

        run.end = -1
        for words in equivalent_commands(run.code, walker.variables["HOME"]):
            walker.start(run.starting(words))
    return printed
