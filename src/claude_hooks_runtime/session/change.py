"""One file that a session has changed."""

from __future__ import annotations

import os
from contextlib import suppress

from claude_hooks_runtime import git
from claude_hooks_runtime.project import Project
from claude_hooks_runtime.session.authorship import Authorship, SentText, authorship, split_lines
from claude_hooks_runtime.session.transcript import FILE_TOOLS, SHELL_TOOLS, ToolCall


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
        self.calls: list[ToolCall] = []
        """Those that wrote it, oldest first. In a trial there are none, and the whole file counts as Claude's."""
        self.is_certain = True
        """False where it is only known that the file changed while a command of Claude's ran."""
        self.origin = ""
        """The file that it was moved or copied from."""
        self.base = base
        """The revision that stands in for the earlier text where the transcript has none."""
        self._earlier: tuple[str | None, bool] | None = None
        self._judged: tuple[str, Authorship] | None = None

    @property
    def own_lines(self) -> frozenset[int]:
        """The lines that Claude wrote, counted from 1. No others are ever rewritten."""
        if not self.is_certain:
            return frozenset()
        return self._authorship().lines

    @property
    def is_edited(self) -> bool:
        """Whether Claude used a file tool on it, and not only the shell."""
        return any(call.tool in FILE_TOOLS for call in self.calls)

    @property
    def is_doubtful(self) -> bool:
        """Whether a program wrote it, so that its changes cannot be told from the user's uncommitted ones."""
        return not self.own_lines and any(call.tool in SHELL_TOOLS for call in self.calls)

    @property
    def is_only_moved(self) -> bool:
        """Whether it is a file of the project under another name, with nothing new in it."""
        original = self._committed(self.origin)
        return original is not None and original.splitlines() == (read_source(self.path) or "").splitlines()

    @property
    def before(self) -> str | None:
        """The text without Claude's work; None if there would be no such file."""
        earlier, _ = self._find_earlier()
        if not os.path.isfile(self.path):
            return earlier
        if self.is_doubtful:
            return earlier
        found = self._authorship()
        if earlier is None and not found.without.strip():
            return None
        return found.without

    @property
    def is_taken_back(self) -> bool:
        """Whether the file is again as Claude found it."""
        earlier, _ = self._find_earlier()
        now = read_source(self.path)
        if earlier is None or now is None:
            return earlier == now
        return not self.origin and earlier.splitlines() == now.splitlines()

    def _authorship(self) -> Authorship:
        now = read_source(self.path) or ""
        if not self.calls:
            return Authorship(frozenset(range(1, len(split_lines(now)) + 1)), "")
        if not self._judged or self._judged[0] != now:
            earlier, is_exact = self._find_earlier()
            sent = SentText([text for call in self.calls for text in _sent(call)])
            self._judged = now, authorship(earlier or "", now, sent, is_exact)
        return self._judged[1]

    def _find_earlier(self) -> tuple[str | None, bool]:
        """The file before Claude's first call, and whether that is known exactly."""
        if self._earlier is None:
            try:
                self._earlier = _before_calls(self.calls, read_source(self.path)), True
            except _Unknown:
                self._earlier = self._committed(self.path) or self._committed(self.origin), False
        return self._earlier

    def _committed(self, path: str) -> str | None:
        repository = self.project.repository
        if not repository or not path or not self.project.owns(path):
            return None
        name = os.path.relpath(path, repository).replace(os.sep, "/")
        return git.output(repository, "cat-file", "blob", f"{self.base}:{name}")


class _Unknown(Exception):
    """The transcript does not tell what a file held before a call."""


def _sent(call: ToolCall) -> list[str]:
    texts = [call.text(key) for key in ("command", "content", "new_source")]
    return texts + [new for _, new in _replacements(call)]


def _before_calls(calls: list[ToolCall], now: str | None) -> str | None:
    """Start at the oldest copy that the client has kept, or else at today's text, and take back the edits before it."""
    if not calls:
        raise _Unknown
    text, older = now, calls
    for index, call in enumerate(calls):
        original = call.result.get("originalFile", call.result.get("original_file"))
        if call.result.get("type") == "create" or isinstance(original, str):
            text, older = original, calls[:index]
            break
    for call in reversed(older):
        text = _taken_back(call, text)
    return text


def _taken_back(call: ToolCall, text: str | None) -> str:
    replacements = _patch(call) or _replacements(call)
    if text is None or not replacements:
        raise _Unknown
    text = text.replace("\r\n", "\n")
    for old, new in reversed(replacements):
        if not new or text.count(new) != 1:
            raise _Unknown
        text = text.replace(new, old)
    return text


def _replacements(call: ToolCall) -> list[tuple[str, str]]:
    edits = call.input.get("edits")
    edits = edits if isinstance(edits, list) else [call.input]
    pairs = [(edit.get("old_string"), edit.get("new_string")) for edit in edits if isinstance(edit, dict)]
    return [(old, new) for old, new in pairs if isinstance(old, str) and isinstance(new, str)]


def _patch(call: ToolCall) -> list[tuple[str, str]]:
    """The old and new text of each hunk. The client keeps a patch, but no copy, of a file above 10,000 characters."""
    try:
        all_lines = [hunk["lines"] for hunk in call.result["structuredPatch"]]
        return [(_side(lines, "-"), _side(lines, "+")) for lines in all_lines]
    except (KeyError, TypeError):
        return []


def _side(lines: list[str], mark: str) -> str:
    return "\n".join(line[1:] for line in lines if line[:1] in (" ", mark))
