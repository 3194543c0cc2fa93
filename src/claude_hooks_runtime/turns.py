"""Makes format, lint and run-tests take turns, although Claude Code starts them all at once.

Each reads the settings to learn which of the others this call starts. If there are any, they meet in a file named
after the call: each takes a lock, signs in, waits until the earlier ones have signed in, and then for their locks.
"""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import FileIO

from claude_hooks_runtime import git, globs, quickjson
from claude_hooks_runtime.hook import Call
from claude_hooks_runtime.storage import digest, lock, open_private, prune, read_text, state_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ORDER = ("format", "lint", "run-tests")
_SCRIPT = rf"claude-hooks(?:\.local)?[/\\]({'|'.join(_ORDER)})(?:-\d+)?\.py"
_PATIENCE = 3.0  # Seconds for an expected hook to start. One that is broken never does.


@contextmanager
def turn(call: Call, template: str) -> Iterator[None]:
    """Wait until the templates before this one are done with the call, and keep those after it waiting."""
    expected = [] if call.is_trial else _started_by(call)
    with ExitStack() as stack:
        if len(set(expected)) > 1:
            with suppress(OSError):  # with nowhere to meet, working out of turn beats not working
                path = state_path("turns", digest(call.data))
                meeting = stack.enter_context(FileIO(path, "a+", opener=open_private))
                _wait(meeting, path, _ORDER.index(template), expected)
        yield


@contextmanager
def holding(call: Call, paths: list[str]) -> Iterator[None]:
    """Keep the hooks of other calls, such as a parallel subagent's, off these files."""
    with ExitStack() as stack:
        if paths and not call.is_trial:
            with suppress(OSError):
                locks = stack.enter_context(FileIO(state_path("locks", "files"), "a", opener=open_private))
                for slot in sorted({int(digest(path)[:7], 16) for path in paths}):
                    lock(locks.fileno(), slot)
        yield


def _wait(meeting: FileIO, path: str, rank: int, expected: list[int]) -> None:
    lock(meeting.fileno(), os.getpid())
    meeting.write(f"{rank} {os.getpid()}\n".encode())
    if len(_present(meeting)) >= len(expected):
        with suppress(OSError):
            os.unlink(path)  # All have it open, and the next Stop may look just like this one.
    prune(os.path.dirname(path), time.time() - 60)
    deadline = time.monotonic() + _PATIENCE
    while True:
        earlier = [process for other, process in _present(meeting) if other < rank]
        if len(earlier) >= sum(other < rank for other in expected) or time.monotonic() > deadline:
            break
        time.sleep(0.003)
    for process in earlier:
        lock(meeting.fileno(), process)
        lock(meeting.fileno(), process, release=True)


def _present(meeting: FileIO) -> list[tuple[int, int]]:
    meeting.seek(0)
    numbers = [int(word) for word in meeting.readall().split()]
    return list(zip(numbers[::2], numbers[1::2]))


def _started_by(call: Call) -> list[int]:
    """The rank of each of our handlers that this call starts. The client runs equal handlers once."""
    ranks = {}
    for path in _settings_files(call):
        with suppress(ValueError, AttributeError, TypeError, re.error):  # the client skips what is malformed, too
            for group in quickjson.loads(read_text(path)).get("hooks", {}).get(call.event, []):
                for handler in group.get("hooks", []):
                    command = handler.get("command", "")
                    script = "claude-hooks" in command and re.search(_SCRIPT, command)
                    if script and _matcher_fits(call, group.get("matcher")) and _may_apply(call, handler):
                        ranks[command, handler.get("if")] = _ORDER.index(script[1])
    return list(ranks.values())


def _settings_files(call: Call) -> set[str]:
    user_folder = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    root = git.repository_root(call.project) or call.project
    root = os.path.join(root, os.path.dirname(git.shared_data(root)))
    local_files = {os.path.join(folder, ".claude/settings.local.json") for folder in (call.project, root)}
    return {f"{user_folder}/settings.json", f"{call.project}/.claude/settings.json", *local_files}


def _matcher_fits(call: Call, matcher: str | None) -> bool:
    if not call.tool or not matcher or matcher == "*":
        return True
    if re.fullmatch(r"[\w ,|-]+", matcher):
        return call.tool in (name.strip() for name in matcher.replace(",", "|").split("|"))
    return bool(re.search(matcher, call.tool))


def _may_apply(call: Call, handler: dict[str, Any]) -> bool:
    """False where the handler's `if` surely rules the call out. A wrong True only costs the wait."""
    if not handler.get("if"):
        return True
    tool, _, pattern = handler["if"].removesuffix(")").partition("(")
    names = call.file.lower().replace("\\", "/").split("/")
    parts = set(pattern.lower().split("/")) - {"", ".", "..", "~"} if call.file else set()
    return tool == call.tool and all(any(globs.matches(part, name) for name in names) for part in parts)
