"""Copying a user's script into a scope, with the files that it needs. `add --script` and `move` both do it here."""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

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
    """Returns the script's new path. No file is overwritten, and one that is there already is used as it is."""
    layout = next(layout for layout in _layouts(editor, needs, name) if _fits(editor, layout))
    script = next(iter(layout))
    # The script comes last, so that it is never there without what it needs.
    for path, copy in reversed(layout.items()):
        if is_taken(editor, path):
            continue
        sharing.check_copy(editor, copy.origin, copy.data, copy.is_data, path)
        if path == script or copy.data.startswith(b"#!") or path.suffix in (".sh", ".bash"):
            write_script(editor, path, copy.data, copy.mode)
        else:
            editor.plan.write(path, copy.data, new_mode=copy.mode & 0o777 | 0o600, anywhere=editor.anywhere)
    unignored = _unignore_new_folders(editor, list(layout))
    editor.needed += [path for path in layout if not unignored.intersection(path.parents)]
    return script


def write_script(editor: Editor, path: Path, data: bytes, mode: int) -> None:
    editor.plan.write(path, data, new_mode=mode & 0o777 | 0o600, anywhere=editor.anywhere)
    if editor.layer == "project":
        git.keep_line_ends(editor.plan, path)


def _layouts(editor: Editor, needs: Dependencies, name: str) -> Iterator[_Layout]:
    """Where the files could go, from the best place on. They keep their paths relative to each other."""
    folder = editor.scripts_folder
    root = Path(os.path.commonpath([path.parent for path in needs.files]))
    copies = {path.relative_to(root): _read(editor, path, path in needs.data) for path in needs.files}
    manifest = _manifest_for_node(editor, needs)
    if len(copies) == 1 and not manifest:
        (script,) = copies.values()
        yield from ({folder / candidate: script} for candidate in numbered(name))
    if manifest:
        copies.setdefault(Path("package.json"), manifest)
    elif root == needs.script.parent and not any(_clashes_in_python(folder, path) for path in copies):
        yield {folder / path: copy for path, copy in copies.items()}
    for own_folder in numbered(Path(name).stem.lstrip(".")):
        yield {folder / own_folder / path: copy for path, copy in copies.items()}


def _read(editor: Editor, path: Path, is_data: bool) -> _Copy:
    content = editor.plan.read(path)
    if not content:
        raise CommandError(f"{path}: no such file")
    return _Copy(path, runnable(path.name, content.data), content.mode, is_data)


def _fits(editor: Editor, layout: _Layout) -> bool:
    for path, copy in layout.items():
        folders = [folder for folder in path.parents if editor.scripts_folder in folder.parents]
        if os.path.isdir(path) or any(os.path.lexists(folder) and not os.path.isdir(folder) for folder in folders):
            return False
        present = editor.plan.read(path)
        if present and runnable(path.name, present.data) == copy.data:
            continue
        if is_taken(editor, path) or path in named_scripts(editor, path.name):
            return False
    return True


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
    """The nearest package.json says how Node reads a .js file. If the new place says otherwise, they get their own."""
    scripts = [path for path in needs.files if path.suffix == ".js"]
    if not scripts:
        return None
    module_type = _module_type(editor, scripts[0].parent)
    if (module_type == "module") == (_module_type(editor, editor.scripts_folder) == "module"):
        return None
    manifest = {"type": module_type} if module_type else {}
    return _Copy(scripts[0].with_name("package.json"), json.dumps(manifest).encode() + b"\n", 0o666)


def _module_type(editor: Editor, start: Path) -> str | None:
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
    top = editor.scripts_folder
    folders = {folder for path in paths for folder in path.parents if top in folder.parents}
    new_folders = {folder for folder in folders if not os.path.lexists(folder)}
    if editor.layer != "project" or not new_folders:
        return set()
    # Git cannot tell that a path which does not exist yet is a folder, so it is asked about a file in each.
    probes = [folder / "any-file" for folder in (top, *new_folders)]
    ignored = {path.parent for path in paths_from(editor.places, "check-ignore", paths=probes)}
    if top in ignored:
        # The project keeps all of its hooks out of git.
        return set()
    if ignored:
        lines = (editor.plan.text(top / ".gitignore") or "").splitlines()
        lines += [f"!/{folder.relative_to(top).as_posix()}/" for folder in sorted(ignored)]
        editor.plan.write(top / ".gitignore", os.fsencode("\n".join(lines) + "\n"))
    return ignored
