"""From a session's calls to the files that they changed."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator

from claude_hooks_runtime import git
from claude_hooks_runtime.hook import Call
from claude_hooks_runtime.paths import is_within, real
from claude_hooks_runtime.patterns import Patterns, own_patterns
from claude_hooks_runtime.project import Project
from claude_hooks_runtime.session.change import Change
from claude_hooks_runtime.session.transcript import FILE_TOOLS, SHELL_TOOLS, ToolCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from claude_hooks_runtime.session.shell_writes import ShellWrites

    Commands = list[tuple[ToolCall, ShellWrites]]

# A file's time comes from a coarser clock than a transcript's.
_CLOCK_TICK = 0.01


def edited_file(call: Call) -> list[Change]:
    """The change that a PostToolUse event is about, if it is one for this hook."""
    response = call.data.get("tool_response")
    now = time.time()
    edit = ToolCall(call.tool, call.tool_input, response if isinstance(response, dict) else {}, call.cwd, now, now)
    project = Project(call).checkout_of(edit.file) if edit.file else None
    if not project:
        return []
    change = Change(edit.file, project)
    if not call.is_trial:
        change.calls.append(edit)
    return _wanted(call, [change])


def uncommitted_files(call: Call) -> list[Change]:
    """What a trial takes for a session's work, as it has no session."""
    project = Project(call)
    return _wanted(call, [Change(path, project) for path in _candidates(project, "HEAD")])


def changed_files(call: Call, calls: list[ToolCall]) -> list[Change]:
    """What these calls changed, in the project and in its other worktrees."""
    start = Project(call)
    commands = _commands(start, calls)
    places: set[str] = set()
    for _, writes in commands:
        places.update(writes.targets, (os.path.realpath(folder or start.root) for folder in writes.folders))
    edits = [(each, each.file) for each in calls if each.tool in FILE_TOOLS and each.file]
    checkouts = {place: start.checkout_of(place) for place in places.union(path for _, path in edits)}
    projects = {project.top: project for project in checkouts.values() if project}
    bases = {top: _commit_before(project, commands) for top, project in projects.items()}
    changes = {
        change.path: change
        for top, project in projects.items()
        for change in _written_by_commands(project, bases[top], commands)
    }
    for edit, path in edits:
        if project := checkouts[path]:
            change = changes.setdefault(path, Change(path, project, bases[project.top]))
            change.calls.append(edit)
            change.is_certain = True
    for change in changes.values():
        change.calls.sort(key=lambda each: each.end)
    wanted = _wanted(call, [changes[path] for path in sorted(changes)])
    return [change for change in wanted if not (change.is_edited and change.is_taken_back)]


def _commands(project: Project, calls: list[ToolCall]) -> Commands:
    shell_calls = [call for call in calls if call.tool in SHELL_TOOLS]
    if not shell_calls:
        return []
    from claude_hooks_runtime.session.shell_writes import ShellWrites

    return [(call, ShellWrites(call, project.root)) for call in shell_calls]


def _wanted(call: Call, changes: list[Change]) -> list[Change]:
    """Leave out links, Claude Code's own files, and what the `files` option does not cover."""
    patterns: dict[str, Patterns] = {}
    wanted = []
    for change in changes:
        root = change.project.root
        if root not in patterns:
            patterns[root] = own_patterns(call.values("files") or ["*"], real(root))
        is_configuration = not call.tool and is_within(change.path, os.path.join(root, ".claude"))
        is_covered = patterns[root].covers(change.path.replace(os.sep, "/"))
        if is_covered and not is_configuration and not os.path.islink(change.path):
            wanted.append(change)
    return wanted


def _commit_before(project: Project, commands: Commands) -> str:
    """The revision that was checked out before these commands committed anything."""
    committing = [(call, writes.commits) for call, writes in commands if writes.commits]
    if not committing or not project.repository:
        return "HEAD"
    left = sum(count for _, count in committing)  # the log's times are whole seconds, too coarse to go by alone
    log = git.output(project.repository, "log", "--walk-reflogs", "-n", "500", "--date=unix", "--format=%gd %gs")
    base = "HEAD"
    for index, entry in enumerate((log or "").splitlines()):
        selector, _, action = entry.partition("} ")
        seconds = int(selector.rpartition("{")[2])
        if not left or seconds < int(committing[0][0].start):
            break
        if action.startswith("commit"):
            base, left = f"HEAD@{{{index + 1}}}", left - 1
    return base


def _candidates(project: Project, base: str) -> list[str]:
    """The files that differ from that revision, deleted and untracked ones too. Without git, all files."""
    if not project.repository:
        return project.files(project.root)
    status = git.listed(project.top, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", ".")
    names = {entry[3:] for entry in status or ()}
    if base != "HEAD":
        committed = git.listed(project.top, "diff", "--name-only", "-z", "--no-renames", base, "--")
        if committed is None:  # it was the first commit
            committed = git.listed(project.top, "ls-files", "-z", "--full-name")
        names.update(committed or ())
    paths = (os.path.normpath(os.path.join(project.repository, name)) for name in names)
    return sorted(path for path in paths if project.owns(path) and not os.path.isdir(path))


def _written_by_commands(project: Project, base: str, commands: Commands) -> Iterator[Change]:
    writing = [(call, writes) for call, writes in commands if writes.targets or writes.folders]
    if not writing:
        return
    for path in _candidates(project, base):
        change = Change(path, project, base)
        change.is_certain = False
        status = os.lstat(path) if os.path.lexists(path) else None
        for call, writes in writing:
            _attribute(change, status, call, writes)
        if change.calls:
            yield change


def _attribute(change: Change, status: os.stat_result | None, call: ToolCall, writes: ShellWrites) -> None:
    """Add the call to the change if it wrote the file."""
    start = call.start - _CLOCK_TICK
    if status and max(status.st_mtime, status.st_ctime) < start:  # moving a file changes only the second
        return
    target = _target_above(change.path, writes.targets)
    # `rm -r` of a folder says nothing about the files that are in it now.
    if target and (target == change.path or target in writes.origins or not status):
        change.calls.append(call)
        change.is_certain = True
        if target in writes.origins:
            change.origin = writes.origins[target] + change.path[len(target) :]
        return
    if not status or not writes.folders or status.st_mtime < start:
        return
    is_meanwhile = status.st_mtime <= call.end + _CLOCK_TICK and not writes.restores
    if change.path in writes.arguments and (is_meanwhile or _holds_words_of(change, call)):
        change.calls.append(call)
        change.is_certain = True
    elif is_meanwhile:
        change.calls.append(call)


def _holds_words_of(change: Change, call: ToolCall) -> bool:
    """A file's time no longer tells who wrote it once a formatter has been over it, but its words do."""
    supposed = Change(change.path, change.project, change.base)
    supposed.calls.append(call)
    return bool(supposed.own_lines)


def _target_above(path: str, targets: set[str]) -> str:
    """The path itself or the nearest folder above it, if that is one of the targets."""
    while path not in targets:
        path, name = os.path.split(path)
        if not name or not targets:
            return ""
    return path
