"""What one run of a check is about: the edit that was just made, or all that the turn changed."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from claude_hooks_runtime.checks.handlers import Handler, own_stop_handler
from claude_hooks_runtime.checks.turns import holding
from claude_hooks_runtime.hook import DEFERRED_ONLY, Answer, Call
from claude_hooks_runtime.memory import Memory, tell_user_once
from claude_hooks_runtime.session import work
from claude_hooks_runtime.session.change import Change
from claude_hooks_runtime.session.transcript import Position, calls_since

# With the hook's own start, an edit then waits less than a second.
_SLOW_SECONDS = 0.8
# How often one check sends Claude back in a turn. Each time needs a problem that is new to Claude.
_MOST_BLOCKS = 2
MOST_FILES_COMPARED = 500
"""Finding the earlier text of a file may take a question to git."""
_NO_TRANSCRIPT = "nothing was checked: this session keeps no transcript that tells what it changed."


class Scope:
    def __init__(self, call: Call) -> None:
        self.call = call
        self.is_after_edit = bool(call.tool)
        self.notices: list[str] = []
        """For the user, who gets each once in a session."""
        self.changes: list[Change] = []
        self._listener = call.session, call.data.get("agent_id")
        self._turn = Memory(call, "turn", self._listener)
        self._deferred = Memory(call, "deferred", call.session)
        self._stop_handler: Handler | None = None
        if self.is_after_edit:
            self.changes = work.edited_file(call)
            if self.changes:
                self._stop_handler = own_stop_handler(call)
        elif call.is_trial:
            self.changes = work.uncommitted_files(call)
        else:
            self.changes = self._changes_of_turn()

    @property
    def is_in_mid_work(self) -> bool:
        """Deferred work is that of the edits, so it follows their rules."""
        return self.is_after_edit or self.call.flag(DEFERRED_ONLY)

    @property
    def is_checked_on_stop(self) -> bool:
        """Whether this edit will be checked again at the end of the turn."""
        return self._stop_handler is not None and not self._stop_handler.has_option(DEFERRED_ONLY)

    def existing_files(self) -> list[Change]:
        """For the checks that go through each file."""
        changes = [change for change in self.changes if os.path.isfile(change.path)]
        edited = [change for change in changes if change.is_edited]
        by_commands = len(changes) - len(edited)
        if by_commands > MOST_FILES_COMPARED:
            notice = f"commands wrote {by_commands:,} files, which is too many to check."
            self.notices.append(notice)
            return edited
        return changes

    def defers(self, tool: str, folder: str) -> bool:
        """Leave the edit to the Stop handler, if there is one and the tool has proved slow."""
        if not self._stop_handler or not self._slowness(tool, folder).recall():
            return False
        paths = dict.fromkeys(change.path for change in self.changes)
        with holding(self.call, ["deferred"]):
            self._deferred.store(self._deferred.load() | paths)
        return True

    @contextmanager
    def timing(self, tool: str, folder: str) -> Iterator[None]:
        """Learn whether a tool is slow.

        On Stop it may have many files, so there it can only prove to be quick.
        """
        start = time.monotonic()
        yield
        is_slow = time.monotonic() - start > _SLOW_SECONDS
        slowness = self._slowness(tool, folder)
        if is_slow and self.is_after_edit:
            slowness.keep("slow")
        elif not is_slow and slowness.recall():
            slowness.keep("")

    def _slowness(self, tool: str, folder: str) -> Memory:
        return Memory(self.call, "slow", tool, folder)

    def memory(self, *topic: object) -> Memory:
        """For what the agent that this run speaks to has been told."""
        return Memory(self.call, self._listener, self.is_after_edit, topic)

    def send_back(self, reason: str) -> Answer:
        """Make Claude deal with a problem, or tell the user if Claude has had its chances."""
        if not self.is_after_edit:
            turn = self._turn.load()
            # Without a memory nothing is counted, and only the client's flag can end a loop.
            if self.call.is_sent_back and turn.get("blocks", _MOST_BLOCKS) >= _MOST_BLOCKS:
                self.notices.append(reason)
                return self.quiet()
            self._turn.store(turn | {"blocks": turn.get("blocks", 0) + 1})
        return self.call.block(reason) | self.quiet()

    def quiet(self) -> Answer:
        """An answer with nothing for Claude."""
        return tell_user_once(self.call, self.notices)

    def _changes_of_turn(self) -> list[Change]:
        call = self.call
        is_deferred_only = call.flag(DEFERRED_ONLY)
        transcript = call.agent_transcript or call.transcript
        if not os.path.isfile(transcript):
            if not is_deferred_only and work.uncommitted_files(call):
                self.notices.append(_NO_TRANSCRIPT)
            return []
        with holding(call, ["turn"]):
            changes = self._read_turn(transcript)
        if not is_deferred_only:
            return changes
        deferred = self._deferred.load()
        return [change for change in changes if change.path in deferred]

    def _read_turn(self, transcript: str) -> list[Change]:
        """The turn starts where the last one ended, so it includes one that was interrupted."""
        call = self.call
        turn = self._turn.load()
        if not call.is_sent_back:
            turn = {"start": turn.get("end"), "end": turn.get("end"), "blocks": 0}
        start = Position(*turn["start"]) if turn.get("start") else None
        checked_until = Position(*turn["end"]).time if turn.get("end") else 0
        span = calls_since(transcript, start)
        if _agents_are_working(call):
            # Their files are half written. The client stops again when they are done.
            self._turn.store(turn | {"start": span.start, "end": span.start})
            return []
        # Stored before any tool runs, so that a check which the user cancels does not return after
        # the next question.
        self._turn.store(turn | {"start": span.start, "end": span.end})
        unchecked = [tool_call for tool_call in span.calls if tool_call.end > checked_until]
        if len(unchecked) < len(span.calls) and not work.changed_files(call, unchecked):
            return []
        return work.changed_files(call, span.calls)


def _agents_are_working(call: Call) -> bool:
    tasks = call.data.get("background_tasks")
    if call.event != "Stop" or not isinstance(tasks, list):
        return False
    # A shell task may be a server, which never ends.
    kinds = [task.get("type") for task in tasks if isinstance(task, dict)]
    return "subagent" in kinds or "workflow" in kinds
