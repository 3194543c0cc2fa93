"""One file that a session has changed.

Two questions are asked of it, and each errs on its own safe side. A line is rewritten only if it
is surely Claude's. A problem is excused as an old one only by a text that surely has none of
Claude's work in it.
"""

from __future__ import annotations

import os
from typing import NamedTuple

from claude_hooks_runtime import git
from claude_hooks_runtime.project import Project
from claude_hooks_runtime.session.authorship import Authorship, SentText, authorship, split_lines
from claude_hooks_runtime.session.history import Unknown, Write, added_text, text_before
from claude_hooks_runtime.session.originals import keep_original, with_original


def read_source(path: str) -> str | None:
    """The whole text, which `encode_source` turns into the same bytes; None without a file."""
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return decode_source(file.read())


def decode_source(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def encode_source(text: str) -> bytes:
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:  # JSON can hold half of a surrogate pair
        return text.encode("utf-8", "replace")


def write_source(path: str, text: str) -> None:
    with open(path, "wb") as file:
        file.write(encode_source(text))


class _Earlier(NamedTuple):
    """A file before Claude's first write."""

    text: str | None
    """None if there was no such file."""
    is_exact: bool
    """False where only the last committed version is known."""


class Change:
    """The file is read anew for each question, since a fix or a formatter may have rewritten it."""

    def __init__(self, path: str, project: Project, base: str = "HEAD") -> None:
        self.path = path
        self.project = project
        self.writes: list[Write] = []
        """Oldest first. In a trial there are none, and the whole file counts as Claude's."""
        self._base = base
        self._earlier: _Earlier | None = None
        self._judged_text = ""
        self._judgement: Authorship | None = None

    @property
    def is_edited(self) -> bool:
        """Whether Claude used a file tool on it, and not only the shell."""
        return any(write.kind == "edit" for write in self.writes)

    @property
    def is_certain(self) -> bool:
        """False where it is only known that the file changed while a command of Claude's ran."""
        return not self.writes or any(write.kind != "meanwhile" for write in self.writes)

    @property
    def is_only_by_programs(self) -> bool:
        """Whether it was written, and none of the new text is in the transcript."""
        return bool(self.writes) and all(write.is_by_program for write in self.writes)

    @property
    def is_doubtful(self) -> bool:
        """Whether `before` may lack changes of the user's too."""
        if not self.writes or (self.is_certain and not os.path.lexists(self.path)):
            return False
        return self._has_program_write or not self._find_earlier().is_exact

    @property
    def origin(self) -> str:
        """The file that it was moved or copied from."""
        if not self.writes:
            return ""
        return self.writes[0].origin

    @property
    def is_only_moved(self) -> bool:
        """Whether it is a file of the project under another name, with nothing new in it."""
        if len(self.writes) != 1 or not self.project.owns(self.origin):
            return False
        # A file that was there for only a moment, as in `sed … > new && mv new old`, is Claude's.
        return not self.writes[0].is_origin_new

    @property
    def own_lines(self) -> frozenset[int]:
        """The lines that Claude wrote, counted from 1. No others are ever rewritten."""
        if self.is_only_by_programs:
            return frozenset()
        return self._authorship().lines

    @property
    def before(self) -> str | None:
        """The text without Claude's work; None if there would be no such file."""
        earlier = self._find_earlier()
        if not earlier.is_exact or self._has_program_write or not os.path.isfile(self.path):
            return earlier.text
        without = self._authorship().without
        if earlier.text is None and not without.strip():
            return None
        return without

    @property
    def is_taken_back(self) -> bool:
        """Whether the file is surely again as Claude found it."""
        earlier = self._find_earlier()
        now = read_source(self.path)
        if earlier.text is None or now is None:
            return earlier.text == now
        return earlier.is_exact and earlier.text.splitlines() == now.splitlines()

    @property
    def is_tracked(self) -> bool:
        return self._committed_text() is not None

    def keep_earlier(self) -> None:
        """Store the earlier text for later checks.

        Call it before rewriting the file, after which they could not work that text out.
        """
        earlier = self._find_earlier()
        if not earlier.is_exact or earlier.text is None:
            return
        if self.writes[0].kind in ("edit", "append"):
            keep_original(self.project.call, self.path, self.writes[0], earlier.text)

    @property
    def _has_program_write(self) -> bool:
        return any(write.is_by_program for write in self.writes)

    def _authorship(self) -> Authorship:
        now = read_source(self.path) or ""
        if not self.writes:
            all_lines = range(1, len(split_lines(now)) + 1)
            return Authorship(frozenset(all_lines), without="")
        if self._judgement is None or self._judged_text != now:
            earlier = self._find_earlier()
            sent = SentText([added_text(write, earlier.is_exact) for write in self.writes])
            self._judgement = authorship(earlier.text or "", now, sent, earlier.is_exact)
            self._judged_text = now
        return self._judgement

    def _find_earlier(self) -> _Earlier:
        if self._earlier is not None:
            return self._earlier
        writes = [with_original(self.project.call, self.path, write) for write in self.writes]
        try:
            self._earlier = _Earlier(text_before(writes, read_source(self.path)), is_exact=True)
        except Unknown:
            # Whatever the user had in a file is gone once a command has replaced it whole.
            is_replaced = bool(self.writes) and self.writes[0].kind == "replace"
            self._earlier = _Earlier(self._committed_text(), is_exact=is_replaced)
        return self._earlier

    def _committed_text(self) -> str | None:
        repository = self.project.repository
        if not repository:
            return None
        name = os.path.relpath(self.path, repository).replace(os.sep, "/")
        return git.output(repository, "cat-file", "blob", f"{self._base}:{name}")
