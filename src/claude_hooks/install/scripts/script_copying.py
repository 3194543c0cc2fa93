"""Copying a user's script into a scope with the files that it needs: `add --script` and `move`."""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from claude_hooks.changes.plan import PRIVATE, SHARED
from claude_hooks.errors import CommandError
from claude_hooks.git import paths_from
from claude_hooks.install import git, sharing
from claude_hooks.install.editor import Editor
from claude_hooks.install.scripts.dependencies.collecting import Dependencies
from claude_hooks.install.templates.bundles import runnable
from claude_hooks.install.templates.placing import is_taken, named_scripts, numbered


class _Copy(NamedTuple):
    origin: Path
    data: bytes
    mode: int
    is_data: bool = False


_Layout = dict[Path, _Copy]
"""The copies by their new paths. The script is the first."""


def copy_script(editor: Editor, needs: Dependencies, name: str) -> Path:
    """Returns the script's new path. No file is overwritten; an equal one is used as it is."""
    layout = next(layout for layout in _layouts(editor, needs, name) if _fits(editor, layout))
    script, *_ = layout
    # The script comes last, so that it is never there without what it needs.
    for path, copy in reversed(layout.items()):
        if is_taken(editor, path):
            continue
        sharing.check_copy(editor, copy.origin, copy.data, is_data=copy.is_data, copy=path)
        if path == script or copy.data.startswith(b"#!") or path.suffix in (".sh", ".bash"):
            write_script(editor, path, copy.data, copy.mode)
        else:
            _write(editor, path, copy.data, copy.mode)
    unignored = _unignore_new_folders(editor, list(layout))
    editor.needed += [path for path in layout if not unignored.intersection(path.parents)]
    return script


def write_script(editor: Editor, path: Path, data: bytes, mode: int) -> None:
    _write(editor, path, data, mode)
    if editor.layer == "project":
        git.keep_line_ends(editor.plan, path)


def _write(editor: Editor, path: Path, data: bytes, mode: int) -> None:
    """The file gets no special bits such as setuid, and its owner may read and write it."""
    editor.plan.write(path, data, new_mode=(mode & 0o777) | PRIVATE, anywhere=editor.anywhere)


def _layouts(editor: Editor, needs: Dependencies, name: str) -> Iterator[_Layout]:
    """Where the files could go, the best place first and without end.

    They keep their paths relative to each other.
    """
    folder = editor.scripts_folder
    root = Path(os.path.commonpath([path.parent for path in needs.files]))
    copies = {}
    for path in needs.files:
        copies[path.relative_to(root)] = _read(editor, path, is_data=path in needs.data)
    manifest = _manifest_for_node(editor, needs)
    if manifest:
        copies.setdefault(Path("package.json"), manifest)
    elif len(copies) == 1:
        (script,) = copies.values()
        for candidate in numbered(name):
            yield {folder / candidate: script}
    elif root == needs.script.parent:
        has_clash = any(_clashes_in_python(folder, path) for path in copies)
        if not has_clash:
            yield _below(folder, copies)
    for subfolder in numbered(Path(name).stem.lstrip(".")):
        yield _below(folder / subfolder, copies)


def _below(folder: Path, copies: _Layout) -> _Layout:
    return {folder / path: copy for path, copy in copies.items()}


def _read(editor: Editor, path: Path, is_data: bool) -> _Copy:
    content = editor.plan.read(path)
    if not content:
        raise CommandError(f"{path}: no such file")
    return _Copy(path, runnable(path.name, content.data), content.mode, is_data)


def _fits(editor: Editor, layout: _Layout) -> bool:
    return all(_has_room(editor, path, copy) for path, copy in layout.items())


def _has_room(editor: Editor, path: Path, copy: _Copy) -> bool:
    """Whether the path is free, or holds the same file already."""
    if os.path.isdir(path):
        return False
    for folder in _subfolders_on_the_way(editor, path):
        if os.path.lexists(folder) and not os.path.isdir(folder):
            return False
    present = editor.plan.read(path)
    if present and runnable(path.name, present.data) == copy.data:
        return True
    return not is_taken(editor, path) and path not in named_scripts(editor, path.name)


def _subfolders_on_the_way(editor: Editor, path: Path) -> list[Path]:
    """The folders between the scope's scripts folder and the file."""
    return [folder for folder in path.parents if editor.scripts_folder in folder.parents]


def _clashes_in_python(folder: Path, relative: Path) -> bool:
    """Whether the module would hide another from the hooks in this folder, or be hidden by one."""
    if relative.suffix != ".py":
        return False
    module = relative.parts[0].removesuffix(".py")
    if module in sys.stdlib_module_names:
        return True
    if len(relative.parts) == 1:
        return os.path.isdir(folder / module)
    return os.path.isfile(folder / f"{module}.py")


def _manifest_for_node(editor: Editor, needs: Dependencies) -> _Copy | None:
    """A package.json for the copies, if Node would read a .js file differently in the new place."""
    scripts = [path for path in needs.files if path.suffix == ".js"]
    if not scripts:
        return None
    module_type = _module_type(editor, scripts[0].parent)
    if (module_type == "module") == (_module_type(editor, editor.scripts_folder) == "module"):
        return None
    manifest = {"type": module_type} if module_type else {}
    data = json.dumps(manifest).encode() + b"\n"
    return _Copy(scripts[0].with_name("package.json"), data, SHARED)


def _module_type(editor: Editor, start: Path) -> str | None:
    """The `type` in the nearest package.json, which decides how Node reads a .js file."""
    for folder in (start, *start.parents):
        text = editor.plan.text(folder / "package.json")
        if text is None:
            continue
        try:
            manifest = json.loads(text)
        except (ValueError, RecursionError):
            return None
        if isinstance(manifest, dict) and manifest.get("type") in ("module", "commonjs"):
            return str(manifest["type"])
        return None
    return None


def _unignore_new_folders(editor: Editor, paths: list[Path]) -> set[Path]:
    """Many a .gitignore has `lib/`, which would keep the script's modules out of every clone."""
    if editor.layer != "project":
        return set()
    top = editor.scripts_folder
    ignored = _ignored_new_folders(editor, paths)
    if ignored:
        lines = (editor.plan.text(top / ".gitignore") or "").splitlines()
        lines += [f"!/{folder.relative_to(top).as_posix()}/" for folder in sorted(ignored)]
        editor.plan.write(top / ".gitignore", os.fsencode("\n".join(lines) + "\n"))
    return ignored


def _ignored_new_folders(editor: Editor, paths: list[Path]) -> set[Path]:
    folders: set[Path] = set()
    for path in paths:
        folders.update(_subfolders_on_the_way(editor, path))
    new_folders = {folder for folder in folders if not os.path.lexists(folder)}
    if not new_folders:
        return set()
    # Git cannot tell that a path which does not exist yet is a folder, so it is asked about a file
    # in each.
    probes = [folder / "any-file" for folder in (editor.scripts_folder, *new_folders)]
    ignored = {path.parent for path in paths_from(editor.places, "check-ignore", paths=probes)}
    if editor.scripts_folder in ignored:
        # The project keeps all of its hooks out of git.
        return set()
    return ignored
