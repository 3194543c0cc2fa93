"""What well-known programs print, so that it can be followed through pipes, substitutions and files."""

from __future__ import annotations

import os
import posixpath

from claude_hooks_runtime.git import repository_root
from claude_hooks_runtime.shell.find import Find
from claude_hooks_runtime.shell.run import NOWHERE, Options, git_command
from claude_hooks_runtime.shell.scanner import unescape
from claude_hooks_runtime.shell.syntax import FETCHED, UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from claude_hooks_runtime.shell.run import Run

_DOWNLOADERS = {"curl", "wget", "fetch", "http", "https", "xh", "nc", "ncat"}
_PASSING = {"tee", "sort", "uniq", "tr", "tac", "gunzip", "zcat", "gzip", "sponge", "envsubst", "pv"}
_SELECTING = {"grep", "egrep", "fgrep", "rg", "head", "tail", "sed"}


def output(run: Run, files: dict[str, str]) -> str:
    """`files` holds what the command has written so far, by path."""
    program, args = run.program, run.args
    if program == "echo":
        flags = args[0] if args and args[0] in ("-n", "-e", "-ne", "-en") else ""
        text = " ".join(args[bool(flags) :])
        return (unescape(text) if "e" in flags else text) + "\n"
    if program == "printf" and args:
        return _printed(unescape(args[0]), args[1:])
    if program in _DOWNLOADERS or (program in ("base64", "base32", "xxd") and Options(args).has("-d -D --decode -r")):
        return FETCHED
    if program in _PASSING:
        return run.stdin
    if program in _SELECTING and run.stdin:
        is_narrowed = "grep" not in program or not Options(args).has("-v")
        return run.stdin.replace("/*\n", f"/{UNKNOWN}\n") if is_narrowed else run.stdin
    if program in ("cat", ""):
        return "".join(files.get(run.path(name), UNKNOWN) for name in Options(args).operands) or run.stdin
    return "".join(f"{path}\n" for path in _printed_paths(run)) or (FETCHED if FETCHED in run.stdin else UNKNOWN)


def downloaded_files(run: Run) -> list[str]:
    if run.program not in ("curl", "wget"):
        return []
    flags = "-o --output" if run.program == "curl" else "-O --output-document"
    options = Options(run.args, flags)
    if options.has(flags) or (run.program == "curl" and not options.has("-O --remote-name")):
        return options.values(flags)
    return [posixpath.basename(url.partition("?")[0]) for url in options.operands if "/" in url]


def _printed(template: str, values: list[str]) -> str:
    if template.count("%s") != 1:
        return " ".join([template, *values])
    return "".join(template.replace("\\0", "\n").replace("%s", value) for value in values)


def _printed_paths(run: Run) -> list[str]:
    program = run.program
    if program == "pwd":
        return [run.cwd]
    if program == "find":
        return Find(run.args).found
    if program == "git":
        return _git_paths(git_command(run))
    if program == "mktemp":
        return [f"/tmp/tmp.{UNKNOWN}"]
    options = Options(run.args)
    if program in ("docker", "podman"):  # a list of every container or image
        is_list = not {"ps", "images", "ls"}.isdisjoint(options.operands)
        return ["*"] if is_list and not options.has("-f --filter") else []
    if program == "ls":
        names = options.operands or ["."]
        return [f"{name}/*" if os.path.isdir(run.path(name)) and not options.has("-d") else name for name in names]
    if program in ("realpath", "readlink"):
        return [run.path(name) for name in options.operands]
    if program == "dirname":
        return [posixpath.dirname(name.rstrip("/")) or ("." if name != UNKNOWN else name) for name in options.operands]
    if program == "basename":
        return [posixpath.basename(name.rstrip("/")) for name in options.operands[:1]]
    return []


def _git_paths(git: Run) -> list[str]:
    if git.program == "rev-parse" and "--show-toplevel" in git.args:
        return [repository_root(git.cwd) or NOWHERE]
    if git.program == "ls-files":
        options = Options(git.args)
        return options.operands or ["./*" if options.flags.keys() <= {"-z"} else f"./{UNKNOWN}"]
    return []
