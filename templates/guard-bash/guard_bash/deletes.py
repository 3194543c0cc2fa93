"""Deletes and moves, judged by where they land."""

from __future__ import annotations

import os

from claude_hooks_runtime import globs, paths
from claude_hooks_runtime.guard import ask_git
from claude_hooks_runtime.shell.run import NOWHERE, Options, resolve
from claude_hooks_runtime.shell.syntax import UNSET, is_known
from guard_bash import places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from claude_hooks_runtime.shell.run import Run
    from guard_bash.hook import Judge

_ALWAYS_RECURSIVE = {"rimraf", "del-cli", "trash", "trash-put"}
_RULES = {places.VITAL: "delete-vital", places.GIT: "delete-git", places.OUTSIDE: "delete-outside"}
_RSYNC_VALUED = "-e -f --rsh --exclude --include --filter --exclude-from --include-from --files-from --port"


def check(judge: Judge, run: Run) -> None:
    if run.program == "rsync":
        _rsync(judge, run)
    elif run.program == "mv":
        _move(judge, run)
    else:
        options = Options(run.args, "-n -s" if run.program == "shred" else "")
        is_recursive = options.has("-r -R") or any(flag.startswith("--r") for flag in options.flags)
        for target in filter(None, options.operands):
            check_delete(judge, run, target, is_recursive or run.program in _ALWAYS_RECURSIVE)


def check_delete(judge: Judge, run: Run, target: str, is_recursive: bool) -> None:
    if run.is_remote:
        path = run.path(target)
        is_scratch = paths.is_temporary(path) or places.is_build_output(path) or "/cache" in path
        if is_recursive and not path.startswith(NOWHERE) and not is_scratch:
            judge.flag("delete-outside", run, path)
        return
    if UNSET in target and (bare := target.replace(UNSET, "")):
        is_sweeping = is_recursive or globs.has_wildcard(bare)
        if is_sweeping and judge.places.of(run.path(bare)) == places.VITAL and not places.is_build_output(bare):
            judge.flag("delete-unknown", run, target)
    follows_link = target.endswith(("/", "/."))
    path = judge.places.landing(run.path(target), follows_link)
    _check_path(judge, run, path, is_recursive)
    if run.cwd_if_cd_fails and target[0] != "/":
        path = judge.places.landing(resolve(target, run.cwd_if_cd_fails), follows_link)
        if judge.places.of(path) == places.VITAL:
            judge.flag("delete-unknown", run, f"{target} (after a cd that may fail)")


def _check_path(judge: Judge, run: Run, path: str, is_recursive: bool) -> None:
    place = judge.places.of(path)
    if place == places.VITAL and not is_recursive and not globs.has_wildcard(path):
        place = places.OUTSIDE
    if place in _RULES:
        judge.flag(_RULES[place], run, path)
    elif place == places.UNCERTAIN and (is_recursive or path.endswith("/*")):
        judge.flag("delete-unknown", run, path.removeprefix(NOWHERE + "/"))
    elif place == places.PROJECT and is_known(path):
        if path.endswith("/.git"):
            if path.removesuffix("/.git") not in judge.new_repositories:
                judge.flag("delete-uncommitted", run, path)
        elif is_recursive or "*" in path:
            _check_work(judge, run, path)


def _check_work(judge: Judge, run: Run, pattern: str) -> None:
    """A folder counts with its new files. A pattern such as `*.orig` is aimed at those, so only edits count."""
    whole = places.without_wildcards(pattern)
    top = whole.partition("*")[0].rpartition("/")[0] if "*" in whole else whole
    if not os.path.isdir(top) or os.path.islink(top):
        return
    wanted = ["-unormal", "."] if top == whole else ["-uno", ":(glob)" + whole[len(top) + 1 :]]
    if top != whole:
        wanted.append(wanted[-1] + "/**")
    if ask_git(top, "status", "--porcelain", "-z", *wanted):
        judge.flag("delete-uncommitted", run, pattern)


def _rsync(judge: Judge, run: Run) -> None:
    options = Options(run.args, _RSYNC_VALUED)
    if options.has("-n") or len(options.operands) < 2 or not any(flag.startswith("--del") for flag in options.flags):
        return
    *sources, target = options.operands
    host, is_remote, folder = target.partition(":")
    if is_remote and "/" not in host:
        if places.without_wildcards(folder.rstrip("/") or "/").count("/") <= (folder[:1] == "/"):
            judge.flag("delete-outside", run, f"--delete {target}")
        return
    for source in sources:
        check_delete(judge, run, f"{target}/{os.path.basename(source)}", is_recursive=True)


def _move(judge: Judge, run: Run) -> None:
    options = Options(run.args, "-t --target-directory -S")
    sources = options.operands if options.has("-t --target-directory") else options.operands[:-1]
    for source in sources:
        if options.operands[-1] == "/dev/null":
            judge.flag("delete-outside", run, f"{source} /dev/null")
        path = judge.places.landing(run.path(source), follows_link=False)
        place, folder = judge.places.of(path), os.path.dirname(path)
        if run.is_remote or (judge.places.is_project(path) and path.endswith("*")):
            continue
        is_main_folder = folder == judge.places.home and os.path.isdir(path)
        is_system = paths.is_within(folder, "/etc") or folder in ("/usr", "/var")
        if place in (places.VITAL, places.GIT) or (place == places.OUTSIDE and (is_main_folder or is_system)):
            judge.flag("move-vital", run, path)
