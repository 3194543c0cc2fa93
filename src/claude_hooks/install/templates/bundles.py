"""The files of a user's own template."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import claude_hooks_runtime
from claude_hooks.errors import CommandError
from claude_hooks.files import DISK, decode
from claude_hooks.install.templates.catalogue import MANIFEST, Template

MAX_FILES = 200
RUNTIME = claude_hooks_runtime.__name__


class Bundle(NamedTuple):
    script: str
    files: dict[str, bytes]
    executables: frozenset[str] = frozenset()

    @property
    def interpreter(self) -> list[str]:
        """The words of the script's #! line. Empty for plain Python, whose name varies."""
        first_line = decode(self.files[self.script]).text.partition("\n")[0]
        words = first_line.removeprefix("#!").split()
        if re.fullmatch(r"/usr/bin/(env )?python3?", " ".join(words)):
            return []
        return words

    @property
    def imports_runtime(self) -> bool:
        return any(RUNTIME.encode() in data for data in self.files.values())


def digest(data: bytes) -> str:
    """Line ends are left out, since a checkout may change them."""
    import hashlib

    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]


def bundle_of(template: Template) -> Bundle:
    script: str = template.manifest["script"]
    files = {}
    executables = {script}
    for name in _own_files(template):
        if content := DISK.read(template.folder / name):
            files[name] = runnable(name, content.data)
            if content.executable and content.data.startswith(b"#!"):
                executables.add(name)
    if not re.match(rb"#! *\S", files.get(script, b"")):
        cause = "does not start with a #! line" if script in files else "does not exist"
        raise CommandError(f"{template.folder / script}: the template's script {cause}")
    return Bundle(script, dict(sorted(files.items())), frozenset(executables))


def runnable(name: str, data: bytes) -> bytes:
    """A script loses the byte order mark or CRLF that would stop it. Other files are unchanged."""
    text = decode(data).text
    if not text.startswith("#!") and not name.endswith((".py", ".sh")):
        return data
    return text.replace("\r\n", "\n").encode(errors="surrogateescape")


def _own_files(template: Template) -> Iterator[str]:
    root = Path(os.path.realpath(template.folder))
    is_untrusted = template.origin in ("project", "path")
    for count, path in enumerate(_visible_files(root), start=1):
        if count > MAX_FILES:
            raise CommandError(f"{template.folder}: a template holds at most {MAX_FILES} files")
        # A repository's link could otherwise get a private file copied into it.
        if is_untrusted and not Path(os.path.realpath(path)).is_relative_to(root):
            raise CommandError(f"{path}: this link leads out of the template's folder")
        if path != root / MANIFEST:
            yield path.relative_to(root).as_posix()


def _visible_files(root: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(root):
        visible = [name for name in subfolders if not name.startswith(".")]
        subfolders[:] = [name for name in visible if name != "__pycache__"]
        for name in names:
            if not name.startswith("."):
                yield Path(folder, name)
