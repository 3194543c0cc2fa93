"""The writes that a file has had, and the text that it held before them."""

from __future__ import annotations

from typing import Literal, NamedTuple

from claude_hooks_runtime.session.transcript import ToolCall


class Write(NamedTuple):
    call: ToolCall
    kind: Literal["edit", "replace", "append", "other", "meanwhile"]
    """How the file was written:

    edit       by a file tool
    replace    by a command with a known text, in place of the file's
    append     by a command with a known text, after the file's
    other      by a command that names the file
    meanwhile  perhaps by a command that was running when the file changed
    """
    text: str = ""
    origin: str = ""
    """The file that it was moved or copied from."""
    is_origin_new: bool = False

    @property
    def is_by_program(self) -> bool:
        """Whether a program wrote the file, so that the new text is not in the transcript."""
        return self.kind in ("other", "meanwhile")


class Replacement(NamedTuple):
    old: str
    new: str


class Unknown(Exception):
    """The transcript does not tell what a file held before a write."""


def added_text(write: Write, is_exact: bool = True) -> str:
    """What Claude sent to be written.

    Unless the earlier text is known exactly, what may only repeat the user's lines is left out.
    """
    if write.kind != "edit":
        return write.text
    call = write.call
    texts = [call.text("new_source")]
    if is_exact or call.creates:
        texts.append(call.text("content"))
    for old, new in _replacements(call):
        if is_exact:
            texts.append(new)
        else:
            context = set(old.split("\n"))
            texts += [line for line in new.split("\n") if line not in context]
    return "\n".join(texts)


def text_before(writes: list[Write], now: str | None) -> str | None:
    """The file's text before these writes; None if there was no such file.

    It starts at the oldest copy that has been kept, or else at the present text, and takes back
    the writes before that.
    """
    if not writes:
        raise Unknown
    text = now
    older = writes
    for index, write in enumerate(writes):
        if write.call.creates or write.call.original is not None:
            text = write.call.original
            older = writes[:index]
            break
    for write in reversed(older):
        text = _taken_back(write, text)
    return text


def _taken_back(write: Write, text: str | None) -> str | None:
    if text is None:
        raise Unknown
    text = text.replace("\r\n", "\n")
    if write.kind == "append":
        return _without_end(text, write.text)
    replacements = _patch(write.call) or _replacements(write.call)
    if not replacements:
        raise Unknown
    for old, new in reversed(replacements):
        if not new or text.count(new) != 1:
            raise Unknown
        text = text.replace(new, old)
    return text


def _without_end(text: str, appended: str) -> str | None:
    """White space is ignored, since it is not always known and a formatter may have changed it."""
    end = len(text)
    for character in reversed("".join(appended.split())):
        end -= 1
        while end >= 0 and text[end].isspace():
            end -= 1
        if end < 0 or text[end] != character:
            raise Unknown
    # The blank lines before it go with it, as many as were appended.
    blank_lines = appended[: len(appended) - len(appended.lstrip())].count("\n")
    return text[:end].rstrip(" \t").removesuffix("\n" * blank_lines) or None


def _replacements(call: ToolCall) -> list[Replacement]:
    edits = call.input.get("edits")
    if not isinstance(edits, list):
        edits = [call.input]
    replacements = []
    for edit in edits:
        if not isinstance(edit, dict):
            continue
        old = edit.get("old_string")
        new = edit.get("new_string")
        if isinstance(old, str) and isinstance(new, str):
            replacements.append(Replacement(old, new))
    return replacements


def _patch(call: ToolCall) -> list[Replacement]:
    """The old and new text of each hunk. The client keeps a patch, but no copy, of a large file."""
    try:
        hunks = [hunk["lines"] for hunk in call.result["structuredPatch"]]
        return [Replacement(_side(lines, "-"), _side(lines, "+")) for lines in hunks]
    except (KeyError, TypeError):
        return []


def _side(lines: list[str], mark: str) -> str:
    return "\n".join(line[1:] for line in lines if line[:1] in (" ", mark))
