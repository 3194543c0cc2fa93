"""The command table and the error boundary."""

import contextlib
import importlib
import io
import os
import sys
from typing import Annotated

import typer

from claude_hooks import __version__
from claude_hooks.errors import BUG_EXIT_CODE, CommandError, describe_bug
from claude_hooks.report import terminal
from claude_hooks.report.bugs import say_bugs

# Each command and where it lives. Only the module of the one that is asked for is imported.
_COMMANDS = {
    "init": "wizard:init",
    "templates": "templates:templates",
    "add": "add:add",
    "new": "add:new",
    "list": "listing:list_hooks",
    "remove": "manage:remove",
    "disable": "manage:disable",
    "enable": "manage:enable",
    "move": "manage:move",
    "update": "manage:update",
    "undo": "manage:undo",
    "doctor": "doctor:doctor",
    "lint": "doctor:lint",
    "rules": "rules:rules",
    "why": "why:why",
    "explain": "explain:explain",
    "test": "trial:test",
    "config": "config:app",
}
_INTERRUPTED_EXIT_CODE = 130
"""What a shell gives for a program that Ctrl-C ended."""


def _show_version(asked: bool) -> None:
    if asked:
        terminal.say(f"claude-hooks {__version__}")
        raise typer.Exit


Version = Annotated[
    bool,
    typer.Option(
        "--version", callback=_show_version, is_eager=True, help="Show the version and exit."
    ),
]


def _root(context: typer.Context, version: Version = False) -> None:
    """Install, explain, test and repair Claude Code hooks and settings.

    Without a command, on a terminal, starts the wizard.
    """
    if context.invoked_subcommand:
        return
    if not terminal.is_interactive():
        terminal.say(context.get_help())
        return
    from claude_hooks.cli.wizard import init

    init()


def _commands_needed(asked: str) -> list[str]:
    if asked in _COMMANDS:
        return [asked]
    if asked == "--version":
        return []
    return list(_COMMANDS)


def build(asked: str = "") -> typer.Typer:
    """`asked` is the first argument on the command line."""
    # Plain help, because drawing it with rich takes longer than any command.
    app = typer.Typer(
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(invoke_without_command=True)(_root)
    for name in _commands_needed(asked):
        module, _, attribute = _COMMANDS[name].partition(":")
        command = getattr(importlib.import_module(f"claude_hooks.cli.{module}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def run() -> int:
    """Run the command line, and turn whatever ends it into an exit code."""
    _prepare_streams()
    try:
        _run_command()
    except SystemExit as done:
        return int(done.code or 0)
    except KeyboardInterrupt:
        return _INTERRUPTED_EXIT_CODE
    except BrokenPipeError:
        return 1
    except CommandError as error:
        return _fail(str(error), error.exit_code)
    except OSError as error:
        return _fail(_describe_os_error(error), exit_code=1)
    except Exception as error:
        with contextlib.suppress(OSError):
            say_bugs([describe_bug(error)])
        return BUG_EXIT_CODE
    return 0


def _prepare_streams() -> None:
    # They are None when the caller has closed them.
    sys.stdout = sys.stdout or io.StringIO()
    sys.stderr = sys.stderr or io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if not isinstance(stream, io.TextIOWrapper):
            continue
        stream.reconfigure(errors="backslashreplace")
        # Into a pipe, such as the terminal of Git Bash, Python would write the old code page of
        # Windows.
        if sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ:
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _run_command() -> None:
    try:
        app = build(*sys.argv[1:2])
        # On Windows typer would expand `$NAME`, `~` and `*`, and so write a secret's value into
        # the settings.
        app(prog_name="claude-hooks", windows_expand_args=False)
    finally:
        sys.stdout.flush()


def _describe_os_error(error: OSError) -> str:
    if error.filename:
        return f"{os.fsdecode(error.filename)}: {error.strerror}"
    return str(error)


def _fail(message: str, exit_code: int) -> int:
    with contextlib.suppress(OSError):
        terminal.remark(terminal.Styled("error: ", "red"), message)
    return exit_code
