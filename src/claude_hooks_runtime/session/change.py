"""One file that a session has changed.

Two questions are asked of it, and each errs on its own safe side. A line is rewritten only if it is surely Claude's.
A problem is excused as an old one only by a text that surely has none of Claude's work in it.
"""

from __future__ import annotations

import os
from contextlib import suppress

from claude_hooks_runtime import git
from claude_hooks_runtime.project import Project
from claude_hooks_runtime.session.authorship import Authorship, SentText, authorship, split_lines
from claude_hooks_runtime.session.history import Unknown, Write, added_text, text_before
from claude_hooks_runtime.session.originals import keep_original, with_original


def read_source(path: str) -> str | None:
    """The whole text, such that `encode_source` gives back the same bytes. None if there is no such file."""
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return decode_source(file.read())


def decode_source(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def encode_source(text: str) -> bytes:
    with suppress(UnicodeEncodeError):
        return text.encode("utf-8", "surrogateescape")
    return text.encode("utf-8", "replace")  # JSON can hold half of a surrogate pair


def write_source(path: str, text: str) -> None:
    with open(path, "wb") as file:
        file.write(encode_source(text))


class Change:
    """The file is read anew for each question, since a fix or a formatter may have rewritten it."""

    def __init__(self, path: str, project: Project, base: str = "HEAD") -> None:
        self.path = path
        self.project = project
        self.writes: list[Write] = []
        """Oldest first. In a trial there are none, and the whole file counts as Claude's."""
        self._base = base
        self._earlier: tuple[str | None, bool] | None = None
        self._judged: tuple[str, Authorship] | None = None

    @property
    def is_edited(self) -> bool:
        """Whether Claude used a file tool on it, and not only the shell."""
        return any(write.kind == "edit" for write in self.writes)

    @property
    def is_certain(self) -> bool:
        """False where it is only known that the file changed while a command of Claude's ran."""
        return not self.writes or any(write.kind != "meanwhile" for write in self.writes)

    @property
    def is_doubtful(self) -> bool:
        """Whether `before` may lack changes of the user's too."""
        if not self.writes or (self.is_certain and not os.path.lexists(self.path)):
            return False
        return self._has_untold_write or not self._find_earlier()[1]

    @property
    def origin(self) -> str:
        """The file that it was moved or copied from."""
        return self.writes[0].origin if self.writes else ""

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
        if self.writes and all(write.kind in ("other", "meanwhile") for write in self.writes):
            return frozenset()
        return self._authorship().lines

    @property
    def before(self) -> str | None:
        """The text without Claude's work; None if there would be no such file."""
        earlier, is_exact = self._find_earlier()
        if not is_exact or self._has_untold_write or not os.path.isfile(self.path):
            return earlier
        without = self._authorship().without
        return None if earlier is None and not without.strip() else without

    @property
    def is_taken_back(self) -> bool:
        """Whether the file is surely again as Claude found it."""
        earlier, is_exact = self._find_earlier()
        now = read_source(self.path)
        if earlier is None or now is None:
            return earlier == now
        return is_exact and earlier.splitlines() == now.splitlines()

    @property
    def is_tracked(self) -> bool:
        return self._committed(self.path) is not None

    def keep_earlier(self) -> None:
        """For later checks. Call it before rewriting the file, after which they could not work that text out."""
        earlier, is_exact = self._find_earlier()
        if is_exact and earlier is not None and self.writes[0].kind in ("edit", "append"):
            keep_original(self.project.call, self.path, self.writes[0], earlier)

    @property
    def _has_untold_write(self) -> bool:
        """Whether a program wrote it, so that the new text is in no command."""
        return any(write.kind in ("other", "meanwhile") for write in self.writes)

    def _authorship(self) -> Authorship:
        now = read_source(self.path) or ""
        if not self.writes:
            return Authorship(frozenset(range(1, len(split_lines(now)) + 1)), "")
        if not self._judged or self._judged[0] != now:
            earlier, is_exact = self._find_earlier()
            sent = SentText([added_text(write, is_exact) for write in self.writes])
            self._judged = now, authorship(earlier or "", now, sent, is_exact)
        return self._judged[1]

    def _find_earlier(self) -> tuple[str | None, bool]:
        """The file before Claude's first write, and whether that is known exactly."""
        if self._earlier is None:
            try:
                writes = [with_original(self.project.call, self.path, write) for write in self.writes]
                self._earlier = text_before(writes, read_source(self.path)), True
            except Unknown:
                # Whatever the user had in a file is gone once a command has replaced it whole.
                is_replaced = bool(self.writes) and self.writes[0].kind == "replace"
                self._earlier = self._committed(self.path), is_replaced
        return self._earlier

    def _committed(self, path: str) -> str | None:
        repository = self.project.repository
        if not repository:
            return None
        name = os.path.relpath(path, repository).replace(os.sep, "/")
        return git.output(repository, "cat-file", "blob", f"{self._base}:{name}")
