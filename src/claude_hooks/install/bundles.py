"""The files that a template needs beside its handler: its own, and its share of the runtime."""

import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import claude_hooks_runtime
from claude_hooks.errors import Refusal
from claude_hooks.files import DISK, decode
from claude_hooks.install.catalogue import MANIFEST, Template

MAX_FILES = 200
RUNTIME = claude_hooks_runtime.__name__
RUNTIME_PARENT = Path(claude_hooks_runtime.__file__).parent.parent
_IMPORT = re.compile(rf"(?:from|import) ({RUNTIME}[\w.]*)(?: import (\([^)]*\)|.*))?")
_MARKER = re.compile(r"^(?:#|//) claude-hooks template: ([\w-]+)\s*$", re.MULTILINE)


class Bundle(NamedTuple):
    script: str
    files: dict[str, bytes]
    executables: frozenset[str] = frozenset()


def marked_template(text: str) -> str | None:
    """The template that a script says it belongs to."""
    found = _MARKER.search(text[:500])
    return found[1] if found else None


def digest(data: bytes) -> str:
    """Line ends are left out, since a checkout may change them."""
    import hashlib

    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]


def bundle_of(template: Template) -> Bundle:
    script: str = template.manifest["script"]
    files, executables = {}, {script}
    for name in _own_files(template):
        if content := DISK.read(template.folder / name):
            data = runnable(name, content.data)
            files[name] = exempted(name, data) if template.origin == "built-in" else data
            executables |= {name} if content.executable and content.data.startswith(b"#!") else set()
    if not files.get(script, b"").startswith(b"#!"):
        cause = "does not start with a #! line" if script in files else "does not exist"
        raise Refusal(f"{template.folder / script}: the template's script {cause}")
    files[script] = _marked(files[script], template.name)
    pending = [data for name, data in files.items() if name.endswith(".py") or name == script]
    for source in pending:
        for module in _runtime_modules(source):
            if module not in files and (code := _runtime_file(module)):
                files[module] = exempted(module, code)
                pending.append(code)
    return Bundle(script, dict(sorted(files.items())), frozenset(executables))


def runnable(name: str, data: bytes) -> bytes:
    """A script without the byte order mark or CRLF that would keep it from starting. Other files are unchanged."""
    text = decode(data).text
    if not text.startswith("#!") and not name.endswith((".py", ".sh")):
        return data
    return text.replace("\r\n", "\n").encode(errors="surrogateescape")


def exempted(name: str, data: bytes) -> bytes:
    """One of our modules, marked for the checkers of a project that read no configuration from its folder."""
    is_module = name.endswith(".py") and data and not data.startswith(b"#!")
    return b"# fmt: off\n# flake8: noqa\n# isort: skip_file\n" + data if is_module else data


def _own_files(template: Template) -> Iterator[str]:
    root, count = Path(os.path.realpath(template.folder)), 0
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if name != "__pycache__" and not name.startswith(".")]
        for path in (Path(folder, name) for name in names if not name.startswith(".")):
            count += 1
            if count > MAX_FILES:
                raise Refusal(f"{template.folder}: a template holds at most {MAX_FILES} files")
            # A repository's link could otherwise get a private file copied into it.
            if template.origin in ("project", "path") and not Path(os.path.realpath(path)).is_relative_to(root):
                raise Refusal(f"{path}: this link leads out of the template's folder")
            if path != root / MANIFEST:
                yield path.relative_to(root).as_posix()


def _marked(script: bytes, name: str) -> bytes:
    if marked_template(script.decode(errors="replace")) == name:
        return script
    shebang, _, rest = script.partition(b"\n")
    comment = b"//" if re.search(rb"\b(node|bun|deno|tsx)\b", shebang) else b"#"
    rest = re.sub(_MARKER.pattern.encode() + b"\n", b"", rest, count=1)
    return b"%s\n%s claude-hooks template: %s\n%s" % (shebang, comment, name.encode(), rest)


@cache
def _runtime_file(name: str) -> bytes | None:
    content = DISK.read(RUNTIME_PARENT / name)
    return runnable(name, content.data) if content else None


def _runtime_modules(source: bytes) -> Iterator[str]:
    """Every file that the imports in this source may stand for."""
    for module, names in _IMPORT.findall(source.decode(errors="replace")):
        parts = module.split(".")
        prefixes = ["/".join(parts[:length]) for length in range(1, len(parts) + 1)]
        is_package = _runtime_file(f"{prefixes[-1]}/__init__.py")
        for stem in [*prefixes, *(f"{prefixes[-1]}/{name}" for name in re.findall(r"\w+", names) if is_package)]:
            # Names are compared as listed, since a disk may ignore case.
            if stem.islower():
                yield from (f"{stem}.py", f"{stem}/__init__.py")
