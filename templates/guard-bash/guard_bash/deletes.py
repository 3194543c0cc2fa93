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
    from guard_bash.judge import Judge

_ALWAYS_RECURSIVE = {"rimraf", "del-cli", "trash", "trash-put"}
_RULE_BY_PLACE = {
    places.VITAL: "delete-vital",
    places.GIT: "delete-git",
    places.OUTSIDE: "delete-outside",
}
_RSYNC_VALUED = (
    "-e -f --rsh --exclude --include --filter --exclude-from --include-from --files-from --port"
)


def check(judge: Judge, run: Run) -> None:
    if run.program == "rsync":
        _rsync(judge, run)
    elif run.program == "mv":
        _move(judge, run)
    else:
        _remove(judge, run)


def _remove(judge: Judge, run: Run) -> None:
    options = Options(run.args, "-n -s" if run.program == "shred" else "")
    is_recursive = (
        run.program in _ALWAYS_RECURSIVE
        or options.has("-r -R")
        or any(flag.startswith("--r") for flag in options.flags)  # --recursive may be cut short
    )
    for target in options.operands:
        if target:
            _check_delete(judge, run, target, is_recursive)


def _check_delete(judge: Judge, run: Run, target: str, is_recursive: bool) -> None:
    if run.is_remote:
        _check_remote_delete(judge, run, target, is_recursive)
        return
    if UNSET in target:
        _check_with_empty_variables(judge, run, target, is_recursive)
    follows_link = target.endswith(("/", "/."))
    path = judge.places.landing(run.path(target), follows_link)
    _check_path(judge, run, path, is_recursive)
    if run.cwd_if_cd_fails and target[0] != "/":
        path = judge.places.landing(resolve(target, run.cwd_if_cd_fails), follows_link)
        if judge.places.of(path) == places.VITAL:
            judge.flag("delete-unknown", run, f"{target} (after a cd that may fail)")


def _check_remote_delete(judge: Judge, run: Run, target: str, is_recursive: bool) -> None:
    path = run.path(target)
    is_scratch = paths.is_temporary(path) or places.is_build_output(path) or "/cache" in path
    if is_recursive and not path.startswith(NOWHERE) and not is_scratch:
        judge.flag("delete-outside", run, path)


def _check_with_empty_variables(judge: Judge, run: Run, target: str, is_recursive: bool) -> None:
    """`rm -r "$OUT"/*` is `rm -r /*` if nothing sets the variable."""
    remainder = target.replace(UNSET, "")
    if not remainder or places.is_build_output(remainder):
        return
    is_sweeping = is_recursive or globs.has_wildcard(remainder)
    if is_sweeping and judge.places.of(run.path(remainder)) == places.VITAL:
        judge.flag("delete-unknown", run, target)


def _check_path(judge: Judge, run: Run, path: str, is_recursive: bool) -> None:
    place = judge.places.of(path)
    if place == places.VITAL and not is_recursive and not globs.has_wildcard(path):
        place = places.OUTSIDE  # it can take only one file
    if place in _RULE_BY_PLACE:
        judge.flag(_RULE_BY_PLACE[place], run, path)
    elif place == places.UNCERTAIN and (is_recursive or path.endswith("/*")):
        judge.flag("delete-unknown", run, path.removeprefix(NOWHERE + "/"))
    elif place == places.PROJECT and _loses_work(judge, path, is_recursive):
        judge.flag("delete-uncommitted", run, path)


def _loses_work(judge: Judge, path: str, is_recursive: bool) -> bool:
    """Whether deleting this path in the project takes something that is not committed."""
    if not is_known(path):
        return False
    if path.endswith("/.git"):
        return path.removesuffix("/.git") not in judge.new_repositories
    return (is_recursive or "*" in path) and _has_changes(places.without_wildcards(path))


def _has_changes(pattern: str) -> bool:
    """A folder counts with its new files.

    A pattern such as `*.orig` is aimed at new files, so there only edits count.
    """
    if "*" in pattern:
        folder = pattern.partition("*")[0].rpartition("/")[0]
        pathspec = ":(glob)" + pattern[len(folder) + 1 :]
        selection = ["-uno", pathspec, pathspec + "/**"]
    else:
        folder = pattern
        selection = ["-unormal", "."]
    if not os.path.isdir(folder) or os.path.islink(folder):
        return False
    return bool(ask_git(folder, "status", "--porcelain", "-z", *selection))


def _rsync(judge: Judge, run: Run) -> None:
    options = Options(run.args, _RSYNC_VALUED)
    deletes = any(flag.startswith("--del") for flag in options.flags)
    if not deletes or options.has("-n") or len(options.operands) < 2:
        return
    *sources, target = options.operands
    host, has_colon, folder = target.partition(":")
    if has_colon and "/" not in host:
        if _is_top_level(folder):
            judge.flag("delete-outside", run, f"--delete {target}")
        return
    for source in sources:
        _check_delete(judge, run, f"{target}/{os.path.basename(source)}", is_recursive=True)


def _is_top_level(remote_folder: str) -> bool:
    """Whether it is at most one step below the host's root or home folder."""
    slashes = places.without_wildcards(remote_folder.rstrip("/") or "/").count("/")
    if remote_folder.startswith("/"):
        return slashes <= 1
    return slashes == 0


def _move(judge: Judge, run: Run) -> None:
    options = Options(run.args, "-t --target-directory -S")
    sources = options.operands
    if not options.has("-t --target-directory"):
        sources = sources[:-1]
    for source in sources:
        if options.operands[-1] == "/dev/null":
            judge.flag("delete-outside", run, f"{source} /dev/null")
        path = judge.places.landing(run.path(source), follows_link=False)
        if not run.is_remote and _is_depended_on(judge, path):
            judge.flag("move-vital", run, path)


def _is_depended_on(judge: Judge, path: str) -> bool:
    if path.endswith("*") and judge.places.is_project(path):  # its files, and not the project
        return False
    place = judge.places.of(path)
    if place != places.OUTSIDE:
        return place in (places.VITAL, places.GIT)
    parent = os.path.dirname(path)
    if parent == judge.places.home and os.path.isdir(path):
        return True
    return paths.is_within(parent, "/etc") or parent in ("/usr", "/var")
