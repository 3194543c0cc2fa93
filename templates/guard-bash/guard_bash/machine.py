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
    from guard_bash.judge import Judge

# How the names in /dev start.
_DISKS = (
    *("sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk"),
    *("md", "dm-", "mapper/", "loop", "vg", "mem"),
)
_SYSTEM_FOLDERS = (
    *("/etc", "/private/etc", "/boot", "/bin", "/sbin", "/lib"),
    *("/usr/bin", "/usr/sbin", "/usr/lib"),
)
# Losing one of these hurts, so they count even where the hook cannot see them.
_CONFIG_FILES = {
    *(".bashrc", ".bash_profile", ".profile", ".zshrc", ".zprofile", ".gitconfig"),
    *("passwd", "shadow", "group", "sudoers", "fstab", "hosts"),
    *("authorized_keys", "sshd_config", "sysrq-trigger"),
}
_DRASTIC_MODES = ("777", "666", "000", "a+rwx", "a=rwx", "o+rwx", "a-rwx", "o+w", "a+w", "a+rw")
_READ_ONLY_FLAGS = {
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
    elif program == "tee":
        options = Options(run.args)
        for target in options.operands:
            _write(judge, run, target, is_append=options.has("-a --append"))
    elif program in ("dd", "cp", "truncate"):
        for target in _overwritten_files(run):
            _write(judge, run, target)
    else:
        _format(judge, run)


def check_redirects(judge: Judge, run: Run) -> None:
    for target in run.writes:
        _write(judge, run, target)
    for target in run.appends:
        _write(judge, run, target, is_append=True)


def _is_disk(path: str) -> bool:
    if not path.startswith("/dev/"):
        return False
    device = path.removeprefix("/dev/")
    return device.startswith(_DISKS) or not is_known(device[:1])


def _write(judge: Judge, run: Run, target: str, is_append: bool = False) -> None:
    path = run.path(target)
    if path.startswith("/dev/"):
        if _is_disk(path):
            judge.flag("disk", run, path)
    elif not is_append and not run.is_remote and _may_exist(run, path):
        _overwrite(judge, run, path)


def _may_exist(run: Run, path: str) -> bool:
    if run.program == "truncate" or os.path.basename(path) in _CONFIG_FILES:
        return True
    return os.path.isfile(path)


def _overwrite(judge: Judge, run: Run, path: str) -> None:
    place = judge.places.of(paths.real(path))
    if place in (places.OUTSIDE, places.VITAL):
        if not path.endswith(".log") and not path.startswith("/sys/"):
            judge.flag("overwrite-outside", run, path)
    elif place == places.GIT and "/.git/info/" not in path:
        judge.flag("delete-git", run, path)


def _overwritten_files(run: Run) -> list[str]:
    """Of dd, truncate or cp. An ordinary copy has none that count."""
    if run.program == "truncate":
        return Options(run.args, "-s --size -r").operands
    options = Options(run.args)
    names = options.operands
    if run.program == "dd":
        return [name.removeprefix("of=") for name in names if name.startswith("of=")]
    if names and _is_risky_copy(options):
        return [names[-1]]
    return []


def _is_risky_copy(options: Options) -> bool:
    names = options.operands
    if names[0] == "/dev/null" or _is_disk(names[-1]):
        return True
    is_onto_config_file = len(names) == 2 and os.path.basename(names[1]) in _CONFIG_FILES
    return is_onto_config_file and not options.has("-n -i")


def _format(judge: Judge, run: Run) -> None:
    options = Options(run.args)
    if run.program in ("wipefs", "badblocks") and not options.has("-a --all -o --offset -w"):
        return
    if options.has(_READ_ONLY_FLAGS.get(run.program, "")) or options.operands[-1:] == ["print"]:
        return
    for target in options.operands:
        if target.startswith("/dev/") or not is_known(target[:1]):
            judge.flag("disk", run, target)


class _PermissionChange:
    """A run of chmod, chown or chgrp."""

    def __init__(self, run: Run) -> None:
        options = Options(run.args)
        is_chmod = run.program == "chmod"
        # A mode such as `-x` looks like a flag.
        if options.has("--reference") or (is_chmod and options.has("-r -w -x")):
            self.mode = "-"
            self.targets = options.operands
        else:
            self.mode = options.first_operand()  # or the owner
            self.targets = options.operands[1:]
        is_from_find = any("/**/" in name for name in options.operands)
        self.is_recursive = options.has("-R --recursive") or is_from_find
        self.is_drastic = is_chmod and self.mode.endswith(_DRASTIC_MODES)

    def harms_outside(self, path: str) -> bool:
        if "/.ssh" in path or "/.gnupg" in path:  # these are often tightened as a whole
            return self.is_drastic
        if self.is_recursive:
            return True
        return self.is_drastic and any(paths.is_within(path, folder) for folder in _SYSTEM_FOLDERS)


def _permissions(judge: Judge, run: Run) -> None:
    change = _PermissionChange(run)
    for target in change.targets:
        path = run.path(target.replace(UNSET, "") or target)
        if not run.is_remote:
            path = paths.real(path)
        place = judge.places.of(path)
        if _is_harmful(judge, run, change, path, place):
            rule = "permissions-outside" if place == places.OUTSIDE else "permissions"
            judge.flag(rule, run, f"{change.mode} {path}")


def _is_harmful(judge: Judge, run: Run, change: _PermissionChange, path: str, place: str) -> bool:
    if judge.places.is_project(path) or place == places.GIT:
        return change.is_recursive and change.is_drastic
    if place == places.OUTSIDE:
        return not run.is_remote and change.harms_outside(path)
    return place == places.VITAL and (change.is_recursive or change.is_drastic)


def _kill(judge: Judge, run: Run) -> None:
    if run.program == "kill":
        is_sweeping = _kills_all_by_number(run.args)
    else:
        is_sweeping = _kills_all_by_name(run.args)
    if is_sweeping and not run.is_remote:
        judge.flag("system", run, "of every process")


def _kills_all_by_number(args: list[str]) -> bool:
    """`-1` after the signal is every process, and process 1 takes the others with it."""
    if "-1" in args[1:]:
        return True
    return args[-1:] == ["1"] and "-0" not in args and "-l" not in args


def _kills_all_by_name(args: list[str]) -> bool:
    without_signals = [arg for arg in args if not arg[1:].isupper()]  # such as -KILL
    options = Options(without_signals, "-u --user -s --signal")
    if not options.operands:
        return options.has("-u --user")
    return options.operands in (["."], [".*"], [""])
