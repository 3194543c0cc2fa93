"""What well-known programs print, to be followed through pipes, substitutions and files."""

from __future__ import annotations

import os
import posixpath

from claude_hooks_runtime.shell.run import NOWHERE, Options, git_command
from claude_hooks_runtime.shell.scanner import unescape
from claude_hooks_runtime.shell.syntax import FETCHED, UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from claude_hooks_runtime.shell.run import Run

_DOWNLOADERS = {"curl", "wget", "fetch", "http", "https", "xh", "nc", "ncat"}
_DECODERS = {"base64", "base32", "xxd"}
# These print about what they read,
_PASSING = {
    "tee",
    "sort",
    "uniq",
    "tr",
    "tac",
    "gunzip",
    "zcat",
    "gzip",
    "sponge",
    "envsubst",
    "pv",
}
# and these a part of it.
_SELECTING = {"grep", "egrep", "fgrep", "rg", "head", "tail", "sed"}
_PATH_TOOLS = {"realpath", "readlink", "dirname", "basename"}


def output(run: Run, files: dict[str, str]) -> str:
    """`files` holds what the command has written so far, by path."""
    program = run.program
    if program == "echo":
        return _echo(run.args)
    if program == "printf" and run.args:
        return _printf(unescape(run.args[0]), run.args[1:])
    if program in _PASSING:
        return run.stdin
    if program in _SELECTING and run.stdin:
        return _selection(run)
    if program in ("cat", ""):
        return _cat(run, files)
    return _other_output(run)


def downloaded_files(run: Run) -> list[str]:
    """The files that a run of curl or wget saves."""
    is_curl = run.program == "curl"
    output_flags = "-o --output" if is_curl else "-O --output-document"
    options = Options(run.args, output_flags)
    if options.has(output_flags):
        return options.values(output_flags)
    if is_curl and not options.has("-O --remote-name"):
        return []
    return [posixpath.basename(url.partition("?")[0]) for url in options.operands if "/" in url]


def _echo(args: list[str]) -> str:
    if not args or args[0] not in ("-n", "-e", "-ne", "-en"):
        return " ".join(args) + "\n"
    text = " ".join(args[1:])
    if "e" in args[0]:
        text = unescape(text)
    return text + "\n"


def _printf(template: str, values: list[str]) -> str:
    if template.count("%s") != 1:
        return " ".join([template, *values])
    return "".join(template.replace("\\0", "\n").replace("%s", value) for value in values)


def _selection(run: Run) -> str:
    """Of every file in a folder, an unknown few are left. `grep -v` leaves about all of them."""
    if "grep" in run.program and Options(run.args).has("-v"):
        return run.stdin
    return run.stdin.replace("/*\n", f"/{UNKNOWN}\n")


def _cat(run: Run, files: dict[str, str]) -> str:
    text = "".join(files.get(run.path(name), UNKNOWN) for name in Options(run.args).operands)
    return text or run.stdin


def _other_output(run: Run) -> str:
    if run.program in _DOWNLOADERS:
        return FETCHED
    if run.program in _DECODERS and Options(run.args).has("-d -D --decode -r"):
        return FETCHED
    if paths := _printed_paths(run):
        return "\n".join(paths) + "\n"
    if FETCHED in run.stdin:
        return FETCHED
    return UNKNOWN


def _printed_paths(run: Run) -> list[str]:
    program = run.program
    if program == "pwd":
        return [run.cwd]
    if program == "find":
        from claude_hooks_runtime.shell.find import Find

        return Find(run.args).patterns
    if program == "git":
        return _git_paths(git_command(run))
    if program == "mktemp":
        return [f"/tmp/tmp.{UNKNOWN}"]
    if program in ("docker", "podman") and _lists_every_container_or_image(run):
        return ["*"]
    if program == "ls":
        return _listed_paths(run)
    if program in _PATH_TOOLS:
        return _derived_paths(run)
    return []


def _lists_every_container_or_image(run: Run) -> bool:
    options = Options(run.args)
    is_list = not {"ps", "images", "ls"}.isdisjoint(options.operands)
    return is_list and not options.has("-f --filter")


def _listed_paths(run: Run) -> list[str]:
    options = Options(run.args)
    paths = []
    for name in options.operands or ["."]:
        if os.path.isdir(run.path(name)) and not options.has("-d"):
            paths.append(f"{name}/*")
        else:
            paths.append(name)
    return paths


def _derived_paths(run: Run) -> list[str]:
    names = Options(run.args).operands
    if run.program == "dirname":
        return [_dirname(name) for name in names]
    if run.program == "basename":
        return [posixpath.basename(name.rstrip("/")) for name in names[:1]]
    return [run.path(name) for name in names]


def _dirname(name: str) -> str:
    if name == UNKNOWN:
        return UNKNOWN
    return posixpath.dirname(name.rstrip("/")) or "."


def _git_paths(git: Run) -> list[str]:
    if git.program == "rev-parse" and "--show-toplevel" in git.args:
        from claude_hooks_runtime.git import repository_root

        return [repository_root(git.cwd) or NOWHERE]
    if git.program != "ls-files":
        return []
    options = Options(git.args)
    if options.operands:
        return options.operands
    if options.flags.keys() <= {"-z"}:
        return ["./*"]
    return [f"./{UNKNOWN}"]
