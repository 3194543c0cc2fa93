"""From a session's calls to the files that they changed."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator

from claude_hooks_runtime import git
from claude_hooks_runtime.hook import Call, as_name
from claude_hooks_runtime.paths import is_within, real
from claude_hooks_runtime.patterns import Patterns, own_patterns
from claude_hooks_runtime.project import Project
from claude_hooks_runtime.session.change import Change
from claude_hooks_runtime.session.history import Write
from claude_hooks_runtime.session.transcript import FILE_TOOLS, SHELL_TOOLS, ToolCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from claude_hooks_runtime.session.shell_writes import ShellWrites

    Commands = list[tuple[ToolCall, ShellWrites]]

# A file's time comes from a coarser clock than a transcript's.
_CLOCK_TICK = 0.01
_MOST_NAMED_TO_GIT = 200


def edited_file(call: Call) -> list[Change]:
    """The change that a PostToolUse event is about, if it is one for this hook."""
    response = call.data.get("tool_response")
    if not isinstance(response, dict):  # in an event that was made by hand
        response = {"type": "create"} if call.tool == "Write" else {}
    now = time.time()
    edit = ToolCall(
        call.tool,
        call.tool_input,
        response,
        call.cwd,
        now,
        now,
        as_name(call.data.get("tool_use_id")),
    )
    project = Project(call).checkout_of(edit.file) if edit.file else None
    if not project:
        return []
    change = Change(edit.file, project)
    if not call.is_trial:
        change.writes.append(Write(edit, "edit"))
        change.keep_earlier()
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
        for change in _written_by_commands(project, bases[top], commands, {path for _, path in edits})
    }
    for edit, path in edits:
        if project := checkouts[path]:
            change = changes.setdefault(path, Change(path, project, bases[project.top]))
            change.writes.append(Write(edit, "edit"))
    for change in changes.values():
        change.writes.sort(key=lambda write: write.call.end)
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


def _written_by_commands(project: Project, base: str, commands: Commands, edited: set[str]) -> Iterator[Change]:
    commands = [(call, writes) for call, writes in commands if writes.targets or writes.folders or writes.restores]
    named = {path for _, writes in commands for path in writes.targets}
    if not named and not any(writes.folders for _, writes in commands):
        return
    # A file that a command has named may be as committed again, and still differ from what the user had.
    for path in {*_candidates(project, base), *_tracked(project, named)}:
        change = Change(path, project, base)
        may_hide_work = False
        for call, writes in commands:
            if write := _write_of(path, call, writes, may_hide_work):
                origin = write.origin
                change.writes.append(write._replace(is_origin_new=origin in edited or _is_made(origin, commands)))
            may_hide_work |= writes.has_unknown_targets
        if change.writes:
            yield change


def _tracked(project: Project, paths: set[str]) -> list[str]:
    files = [f":(literal){path}" for path in paths if project.owns(path) and os.path.isfile(path)]
    if not project.repository or not 0 < len(files) <= _MOST_NAMED_TO_GIT:
        return []
    names = git.listed(project.repository, "ls-files", "-z", "--", *files)
    return [os.path.normpath(os.path.join(project.repository, name)) for name in names or ()]


def _is_made(path: str, commands: Commands) -> bool:
    return bool(path) and any(path in writes.replaced or path in writes.arguments for _, writes in commands)


def _write_of(path: str, call: ToolCall, writes: ShellWrites, may_hide_work: bool) -> Write | None:
    """What the call did to the file. `may_hide_work` says that an earlier call wrote files that it did not name."""
    start = call.start - _CLOCK_TICK
    exists = os.path.lexists(path)
    status = os.lstat(path if exists else _nearest_existing(path))  # a deletion shows in the folder's time
    if max(status.st_mtime, status.st_ctime) < start:  # moving a file changes only the second
        return None
    target = _target_above(path, writes.targets)
    if target == path and path in writes.texts:
        return Write(call, "replace" if path in writes.replaced else "append", writes.texts[path])
    if target in writes.origins:
        return Write(call, "other", origin=writes.origins[target] + path[len(target) :])
    # `rm -r` of a folder says nothing about the files that are in it now.
    if target == path or (target and not exists):
        return Write(call, "other")
    if not start <= status.st_mtime <= call.end + _CLOCK_TICK:
        return None
    if writes.restores:  # `git stash pop` gives every uncommitted file a new time
        return Write(call, "meanwhile") if may_hide_work or writes.has_unknown_targets else None
    if path in writes.arguments:
        return Write(call, "other")
    return Write(call, "meanwhile") if writes.folders else None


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
