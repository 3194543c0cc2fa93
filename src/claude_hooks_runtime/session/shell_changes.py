"""Which files shell commands did change, judged by what they may write and by the files' times."""

from __future__ import annotations

import os
from collections.abc import Iterator

from claude_hooks_runtime.project import Project
from claude_hooks_runtime.session.change import Change
from claude_hooks_runtime.session.history import Write
from claude_hooks_runtime.session.revisions import differing_files, tracked_files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from claude_hooks_runtime.session.shell_writes import ShellWrites

# A file's time comes from a coarser clock than a transcript's.
_CLOCK_TICK = 0.01


def written_by_commands(
    project: Project, base: str, commands: list[ShellWrites], edited: set[str]
) -> Iterator[Change]:
    """`edited` holds the files that Claude wrote with a file tool."""
    commands = [command for command in commands if command.may_change_files]
    if not any(command.targets or command.folders for command in commands):
        return
    named: set[str] = set()
    for command in commands:
        named.update(command.targets)
    # A file that a command has named may be as committed again, and still differ from what the
    # user had.
    for path in {*differing_files(project, base), *tracked_files(project, named)}:
        change = Change(path, project, base)
        change.writes += _writes_to(path, commands, edited)
        if change.writes:
            yield change


def _writes_to(path: str, commands: list[ShellWrites], edited: set[str]) -> Iterator[Write]:
    has_unnamed_writes = False
    for command in commands:
        has_unnamed_writes |= command.has_unknown_targets
        if write := _write_by(command, path, has_unnamed_writes):
            is_origin_new = write.origin in edited or _is_made_by(commands, write.origin)
            yield write._replace(is_origin_new=is_origin_new)


def _is_made_by(commands: list[ShellWrites], path: str) -> bool:
    if not path:
        return False
    return any(path in command.replaced or path in command.arguments for command in commands)


def _write_by(command: ShellWrites, path: str, has_unnamed_writes: bool) -> Write | None:
    """What the command did to the file.

    `has_unnamed_writes` says that it, or an earlier one, wrote files that it did not name.
    """
    call = command.call
    start = call.start - _CLOCK_TICK
    existing = _nearest_existing(path)  # a deletion shows in the folder's time
    status = os.lstat(existing)
    if max(status.st_mtime, status.st_ctime) < start:  # moving a file changes only the second
        return None
    if write := _write_to_target(command, path, is_deleted=existing != path):
        return write
    if not start <= status.st_mtime <= call.end + _CLOCK_TICK:
        return None
    if command.restores:  # `git stash pop` gives every uncommitted file a new time
        return Write(call, "meanwhile") if has_unnamed_writes else None
    if path in command.arguments:
        return Write(call, "other")
    if command.folders:
        return Write(call, "meanwhile")
    return None


def _write_to_target(command: ShellWrites, path: str, is_deleted: bool) -> Write | None:
    """The write, if the command names the file or a folder above it as a target."""
    call = command.call
    target = _target_above(path, command.targets)
    if target == path and path in command.texts:
        if path in command.replaced:
            return Write(call, "replace", command.texts[path])
        return Write(call, "append", command.texts[path])
    if target in command.origins:
        return Write(call, "other", origin=command.origins[target] + path[len(target) :])
    # `rm -r` of a folder says nothing about the files that are in it now.
    if target == path or (target and is_deleted):
        return Write(call, "other")
    return None


def _nearest_existing(path: str) -> str:
    while not os.path.lexists(path):
        path = os.path.dirname(path)
    return path


def _target_above(path: str, targets: set[str]) -> str:
    """The path itself or the nearest folder above it, if that is one of the targets."""
    while path not in targets:
        path, name = os.path.split(path)
        if not name or not targets:
            return ""
    return path
