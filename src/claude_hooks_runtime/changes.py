"""Which files a call is about."""

from __future__ import annotations

import os
import re
import zlib

from claude_hooks_runtime import git
from claude_hooks_runtime.hook import Call
from claude_hooks_runtime.paths import real
from claude_hooks_runtime.patterns import own_patterns
from claude_hooks_runtime.project import Project
from claude_hooks_runtime.storage import digest, read_text

_LARGEST_READ = 300_000


def files_of(call: Call, project: Project, all_if_unknown: bool = False) -> list[str]:
    """The edited file after a tool call, else all changed ones, deleted ones too; within the `files` option.

    What changed is unknown only with neither git nor a transcript.
    """
    if call.tool:
        paths = [os.path.realpath(call.file)] if call.file else []
    else:
        paths = [path for path in _changed(call, project, all_if_unknown) if not os.path.islink(path)]
        paths = [path for path in paths if not project.name(path).startswith(".claude/")]
    wanted = own_patterns(call.values("files") or ["*"], real(project.root))
    return [path for path in paths if project.owns(path) and wanted.covers(path.replace(os.sep, "/"))]


def fingerprint(paths: list[str]) -> str:
    """By content, since some formatters write a file back unchanged."""
    return digest([(path, _checksum(path)) for path in paths])


def _checksum(path: str) -> float:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)) or os.path.getsize(path) > _LARGEST_READ:
        return _modified(path) or -1
    with open(path, "rb") as file:
        return zlib.crc32(file.read())


def _changed(call: Call, project: Project, all_if_unknown: bool) -> list[str]:
    """What git calls changed, and what this session wrote and then committed. Without git, what it wrote."""
    started = _session_start(call)
    if not project.repository:
        files = project.files(project.root) if started or all_if_unknown else []
        return [path for path in files if _modified(path) > started]
    status = git.listed(project.root, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", ".")
    paths = {os.path.normpath(f"{project.repository}/{entry[3:]}") for entry in status or ()}
    if started:
        log = git.listed(project.root, "log", f"--since=@{int(started)}", "--format=", "--name-only", "-z", ".")
        committed = (os.path.normpath(f"{project.repository}/{name}") for name in log or () if name)
        paths.update(path for path in committed if _modified(path) > started)
    return sorted(paths)


def _session_start(call: Call) -> float:
    """The earliest time in the transcript, whose entries are not in order; 0 if it is not known."""
    head = read_text(call.transcript, 200_000)
    stamps = re.findall(r'"timestamp": ?"([-\dT:.]{23})Z"', head)
    if not stamps:
        return 0
    from datetime import datetime

    return datetime.fromisoformat(min(stamps) + "+00:00").timestamp()


def _modified(path: str) -> float:
    return os.path.getmtime(path) if os.path.exists(path) else 0
