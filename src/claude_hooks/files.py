"""Reading files that may be anything: huge, missing, a folder or a FIFO."""

import os
import stat
from pathlib import Path
from typing import NamedTuple

from claude_hooks.errors import CommandError

MAX_BYTES = 2 * 1024 * 1024
"""Claude Code skips a settings file that is larger."""


class Unreadable(CommandError):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path}: {cause}")
        self.cause = cause


class Content(NamedTuple):
    data: bytes
    mode: int

    @property
    def executable(self) -> bool:
        return bool(self.mode & stat.S_IXUSR) or os.name == "nt"


class Files:
    """The disk. A change plan overrides it, so that files can be read as they will be after it."""

    def status(self, path: Path) -> int | None:
        """The file's `st_mode`, or None if nothing can be found there."""
        try:
            return os.stat(path).st_mode
        except (OSError, ValueError):
            return None

    def read(self, path: Path) -> Content | None:
        """None if there is no such file."""
        try:
            status = os.stat(path)
            if stat.S_ISDIR(status.st_mode):
                raise Unreadable(path, "this is a folder, not a regular file")
            if not stat.S_ISREG(status.st_mode):
                raise Unreadable(path, "this is not a regular file")
            if status.st_size > MAX_BYTES:
                raise Unreadable(path, "the file is larger than the limit of 2 MiB")
            with open(path, "rb") as file:
                return Content(file.read(), stat.S_IMODE(status.st_mode))
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return None
        except OSError as error:
            raise Unreadable(path, f"cannot be read: {error.strerror}") from None

    def text(self, path: Path) -> str | None:
        """The file's text, or None if it cannot be had."""
        try:
            content = self.read(path)
        except Unreadable:
            return None
        if not content:
            return None
        return decode(content.data).text


DISK = Files()


def has_hard_link(path: Path) -> bool:
    """Whether the file has another name too."""
    try:
        return path.stat().st_nlink > 1
    except OSError:
        return False


class Text(NamedTuple):
    """Text together with the way it was saved."""

    text: str
    codec: str = "utf-8"
    bom: str = ""

    def encode(self) -> bytes:
        return (self.bom + self.text).encode(self.codec, _ERRORS[self.codec])


# Claude Code reads past bytes that are not UTF-8, so they have to survive an edit.
_ERRORS = {"utf-8": "surrogateescape", "utf-16-le": "replace", "utf-16-be": "replace"}
_CODECS = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}


def decode(data: bytes) -> Text:
    codec = _CODECS.get(data[:2], "utf-8")
    text = data.decode(codec, _ERRORS[codec])
    if text.startswith("\ufeff"):
        return Text(text[1:], codec, bom=text[0])
    return Text(text, codec)
