"""From a session's calls to the files that they changed."""

from __future__ import annotations

import os
import time

from claude_hooks_runtime.hook import Call, as_name
from claude_hooks_runtime.paths import is_within, real
from claude_hooks_runtime.patterns import Patterns, own_patterns
from claude_hooks_runtime.project import Project
from claude_hooks_runtime.session.change import Change
from claude_hooks_runtime.session.history import Write
from claude_hooks_runtime.session.revisions import differing_files, revision_before
from claude_hooks_runtime.session.shell_changes import written_by_commands
from claude_hooks_runtime.session.transcript import FILE_TOOLS, SHELL_TOOLS, ToolCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from claude_hooks_runtime.session.shell_writes import ShellWrites


def edited_file(call: Call) -> list[Change]:
    """The change that a PostToolUse event is about, if it is one for this hook."""
    edit = _as_tool_call(call)
    path = edit.file
    if not path:
        return []
    project = Project(call).checkout_of(path)
    if not project:
        return []
    change = Change(path, project)
    if not call.is_trial:
        change.writes.append(Write(edit, "edit"))
        change.keep_earlier()
    return _wanted(call, [change])


def uncommitted_files(call: Call) -> list[Change]:
    """What a trial takes for a session's work, as it has no session."""
    project = Project(call)
    return _wanted(call, [Change(path, project) for path in differing_files(project, "HEAD")])


def changed_files(call: Call, calls: list[ToolCall]) -> list[Change]:
    """What these calls changed, in the project and in its other worktrees."""
    start = Project(call)
    changes = _changes_by_path(start, _commands(start, calls), _edits_by_path(calls))
    for change in changes.values():
        change.writes.sort(key=lambda write: write.call.end)
    wanted = _wanted(call, [changes[path] for path in sorted(changes)])
    return [change for change in wanted if not (change.is_edited and change.is_taken_back)]


def _as_tool_call(call: Call) -> ToolCall:
    result = call.data.get("tool_response")
    if not isinstance(result, dict):  # in an event that was made by hand
        result = {"type": "create"} if call.tool == "Write" else {}
    now = time.time()
    return ToolCall(
        tool=call.tool,
        input=call.tool_input,
        result=result,
        cwd=call.cwd,
        start=now,
        end=now,
        id=as_name(call.data.get("tool_use_id")),
    )


def _commands(project: Project, calls: list[ToolCall]) -> list[ShellWrites]:
    shell_calls = [call for call in calls if call.tool in SHELL_TOOLS]
    if not shell_calls:
        return []
    from claude_hooks_runtime.session.shell_writes import ShellWrites

    return [ShellWrites(call, project.root) for call in shell_calls]


def _edits_by_path(calls: list[ToolCall]) -> dict[str, list[Write]]:
    edits: dict[str, list[Write]] = {}
    for call in calls:
        if call.tool in FILE_TOOLS and call.file:
            edits.setdefault(call.file, []).append(Write(call, "edit"))
    return edits


def _changes_by_path(
    start: Project, commands: list[ShellWrites], edits: dict[str, list[Write]]
) -> dict[str, Change]:
    places = _places_written(start, commands).union(edits)
    checkouts = {place: start.checkout_of(place) for place in places}
    projects = {project.top: project for project in checkouts.values() if project}
    bases = {top: _base_revision(project, commands) for top, project in projects.items()}
    changes = {}
    for top, project in projects.items():
        for change in written_by_commands(project, bases[top], commands, edited=set(edits)):
            changes[change.path] = change
    for path, writes in edits.items():
        if checkout := checkouts[path]:
            change = changes.setdefault(path, Change(path, checkout, bases[checkout.top]))
            change.writes += writes
    return changes


def _places_written(start: Project, commands: list[ShellWrites]) -> set[str]:
    places: set[str] = set()
    for command in commands:
        places.update(command.targets)
        places.update(os.path.realpath(folder or start.root) for folder in command.folders)
    return places


def _base_revision(project: Project, commands: list[ShellWrites]) -> str:
    """The revision that was checked out before these commands committed anything."""
    committing = [command for command in commands if command.commits]
    if not committing or not project.repository:
        return "HEAD"
    commits = sum(command.commits for command in committing)
    return revision_before(project.repository, commits, since=committing[0].call.start)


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
