"""Disks, files outside the project, permissions and processes."""

from __future__ import annotations

import os

from claude_hooks_runtime import paths
from claude_hooks_runtime.shell.run import Options
from claude_hooks_runtime.shell.syntax import UNSET, is_known
from guard_bash import places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from claude_hooks_runtime.shell.run import Run
    from guard_bash.hook import Judge

_DISKS = ("sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "md", "dm-", "mapper/", "loop", "vg", "mem")
_SYSTEM = ("/etc", "/private/etc", "/boot", "/bin", "/sbin", "/lib", "/usr/bin", "/usr/sbin", "/usr/lib")
# Losing one of these hurts, so they count even where the hook cannot see them.
_SET_UP = {
    *(".bashrc", ".bash_profile", ".profile", ".zshrc", ".zprofile", ".gitconfig", "authorized_keys"),
    *("passwd", "shadow", "group", "sudoers", "fstab", "hosts", "sshd_config", "sysrq-trigger"),
}
_DRASTIC_MODES = ("777", "666", "000", "a+rwx", "a=rwx", "o+rwx", "a-rwx", "o+w", "a+w", "a+rw")
_ONLY_LOOKING = {
    "wipefs": "-n --no-act",
    "fdisk": "-l --list -s",
    "sfdisk": "-l --list -d --dump -J --json -s -V",
    "gdisk": "-l",
    "sgdisk": "-p --print -i -v -b --backup",
    "parted": "-l --list",
}


def check(judge: Judge, run: Run) -> None:
    program = run.program
    if program in ("chmod", "chown", "chgrp"):
        _permissions(judge, run)
    elif program in ("kill", "pkill", "killall"):
        _kill(judge, run)
    elif program in ("dd", "tee", "cp", "truncate"):
        _copy(judge, run)
    else:
        _format(judge, run)


def check_redirects(judge: Judge, run: Run) -> None:
    for target in run.writes:
        _write(judge, run, target)
    for target in run.appends:
        _write(judge, run, target, is_append=True)


def _is_disk(path: str) -> bool:
    return path.startswith("/dev/") and (path[5:].startswith(_DISKS) or not is_known(path[5:6]))


def _write(judge: Judge, run: Run, target: str, is_append: bool = False) -> None:
    path = run.path(target)
    if _is_disk(path):
        judge.flag("disk", run, path)
    if is_append or path.startswith("/dev/") or run.is_remote:
        return
    if not os.path.isfile(path) and os.path.basename(path) not in _SET_UP and run.program != "truncate":
        return
    place = judge.places.of(paths.real(path))
    if place in (places.OUTSIDE, places.VITAL) and not path.endswith(".log") and not path.startswith("/sys/"):
        judge.flag("overwrite-outside", run, path)
    elif place == places.GIT and "/.git/info/" not in path:
        judge.flag("delete-git", run, path)


def _copy(judge: Judge, run: Run) -> None:
    options = Options(run.args, "-s --size -r" if run.program == "truncate" else "")
    targets = options.operands
    if run.program == "dd":
        targets = [arg[3:] for arg in targets if arg.startswith("of=")]
    elif run.program == "cp":
        is_set_up = len(targets) == 2 and os.path.basename(targets[1]) in _SET_UP and not options.has("-n -i")
        targets = [name for name in targets[-1:] if is_set_up or _is_disk(name) or targets[0] == "/dev/null"]
    for target in targets:
        _write(judge, run, target, is_append=run.program == "tee" and options.has("-a --append"))


def _format(judge: Judge, run: Run) -> None:
    options = Options(run.args)
    if run.program in ("wipefs", "badblocks") and not options.has("-a --all -o --offset -w"):
        return
    if options.has(_ONLY_LOOKING.get(run.program, "")) or options.operands[-1:] == ["print"]:
        return
    for target in options.operands:
        if target.startswith("/dev/") or not is_known(target[:1]):
            judge.flag("disk", run, target)


def _permissions(judge: Judge, run: Run) -> None:
    options = Options(run.args)
    is_recursive = options.has("-R --recursive") or any("/**/" in name for name in options.operands)
    has_dashed_mode = run.program == "chmod" and options.has("-r -w -x")
    mode, *targets = (
        ["-", *options.operands] if has_dashed_mode or options.has("--reference") else options.operands or [""]
    )
    is_drastic = run.program == "chmod" and mode.endswith(_DRASTIC_MODES)
    for target in targets:
        path = run.path(target.replace(UNSET, "") or target)
        path = path if run.is_remote else paths.real(path)
        place = judge.places.of(path)
        if judge.places.is_project(path) or place == places.GIT:
            is_harmful = is_recursive and is_drastic
        elif place == places.OUTSIDE and not run.is_remote:
            is_system = any(paths.is_within(path, folder) for folder in _SYSTEM)
            is_tightening = "/.ssh" in path or "/.gnupg" in path
            is_harmful = (is_recursive and not is_tightening) or (is_drastic and (is_system or is_tightening))
        else:
            is_harmful = place == places.VITAL and (is_recursive or is_drastic)
        if is_harmful:
            rule = "permissions" if place != places.OUTSIDE else "permissions-outside"
            judge.flag(rule, run, f"{mode} {path}")


def _kill(judge: Judge, run: Run) -> None:
    if run.program == "kill":
        is_sweeping = "-1" in run.args[1:] or (run.args[-1:] == ["1"] and "-0" not in run.args and "-l" not in run.args)
    else:
        options = Options([arg for arg in run.args if not arg[1:].isupper()], "-u --user -s --signal")
        is_sweeping = options.operands in (["."], [".*"], [""]) or (options.has("-u --user") and not options.operands)
    if is_sweeping and not run.is_remote:
        judge.flag("system", run, "of every process")
