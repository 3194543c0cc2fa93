"""Writing a template's files into a scope, and clearing them away. A file that the user changed is left alone."""

import contextlib
import itertools
import os
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from claude_hooks.changes.plan import Change
from claude_hooks.errors import CommandError
from claude_hooks.install.editor import Editor
from claude_hooks.install.record import FILE_NAME
from claude_hooks.install.templates import generated, inspecting
from claude_hooks.install.templates.bundles import digest
from claude_hooks.install.templates.inspecting import File
from claude_hooks.settings.scripts import script_paths
from claude_hooks.settings.setup import Setup
from claude_hooks_runtime.loader import RUNTIME_FILE, SCRIPT_SUFFIX


def place(editor: Editor, files: Mapping[str, File], overwrite: bool = False) -> list[Change]:
    """Returns the changes that were held back because the user edited the file."""
    held_back = []
    for name, file in files.items():
        path, state = editor.own_folder / name, inspecting.state_of(editor, name, file)
        found = editor.plan.read(path)
        if state == "edited" and found and not overwrite:
            held_back.append(Change(path, path, found, found._replace(data=file.data)))
        elif state == "newer":
            version = inspecting.installed_version(editor)
            editor.plan.warnings.append(
                f"the hooks in {editor.layer} scope are from claude-hooks {version}, which is newer than this one, "
                "so their code stays as it is"
            )
        elif state != "current":
            write(editor, name, file)
            editor.record.is_wanted = True
        if not file.is_generated and (state != "edited" or overwrite):
            editor.record.digests[name] = digest(file.data)
    return held_back


def write(editor: Editor, name: str, file: File) -> None:
    path = editor.own_folder / name
    editor.plan.write(path, file.data, anywhere=editor.anywhere)
    if file.is_executable:
        editor.plan.make_executable(path, anywhere=editor.anywhere)


def is_taken(editor: Editor, path: Path) -> bool:
    return editor.plan.status(path) is not None or path.is_symlink()


def numbered(name: str) -> Iterator[str]:
    path = Path(name)
    yield name
    yield from (path.with_stem(f"{path.stem}-{number}").as_posix() for number in itertools.count(2))


def named_scripts(editor: Editor, mentioning: str = "claude-hooks") -> Iterator[Path]:
    """The files that handlers run, in any layer and disabled ones too, as far as their command has this word."""
    others = [source for source in Setup(editor.places, editor.plan).layers if source.path != editor.source.path]
    for hook in [*editor.hooks, *(hook for source in others for hook in source.hooks)]:
        if mentioning in hook.action:
            yield from script_paths(hook.handler, editor.variables)


def mentioned_files(editor: Editor) -> set[str]:
    """The names in our folder that anything may still run.

    The text of the settings counts, and not only their hooks: a merge can hide a hook behind a repeated key.
    """
    own_texts = [editor.source.text, *(hook.action for hook in editor.disabled_hooks)]
    texts = list(own_texts)
    scripts = [command.script for hook in editor.hooks for command in editor.templates_run_by(hook)]
    names = {path.relative_to(editor.own_folder).as_posix() for path in scripts if editor.own_folder in path.parents}
    for source in Setup(editor.places, editor.plan).sources:
        if source.path == editor.source.path:
            continue
        if not source.document and source.path.parent == editor.folder:  # as with a merge conflict
            texts.append(source.text)
        for hook in source.hooks:
            paths = script_paths(hook.handler, editor.variables) if "claude-hooks" in hook.action else []
            names |= {
                path.relative_to(editor.own_folder).as_posix() for path in paths if editor.own_folder in path.parents
            }
    in_our_folder = rf"""{re.escape(editor.own_folder.name)}["'\\]*/["'\\]*([\w./@+-]+)"""
    # As after `cd`, or behind a variable that holds the folder.
    in_any_folder = rf"[\w-]+{re.escape(SCRIPT_SUFFIX)}\b"
    for text in texts:
        names.update(re.findall(in_our_folder, text.replace("\\/", "/")))
    for text in own_texts:
        names.update(re.findall(in_any_folder, text))
    return names


def templates_with_files(editor: Editor) -> set[str]:
    """Those whose script is in the folder, as it will be."""
    names = [change.path.name for change in editor.plan.changes if change.path.parent == editor.own_folder]
    with contextlib.suppress(OSError):
        names += os.listdir(editor.own_folder)
    scripts = [name for name in names if name.endswith(SCRIPT_SUFFIX) and editor.plan.status(editor.own_folder / name)]
    return {name for script in scripts if (name := editor.template_at(editor.own_folder / script))}


def clear_unused(editor: Editor, only: Collection[str] | None = None) -> list[str]:
    """Delete the unedited files that nothing uses any more. Returns the templates that they belonged to."""
    record, mentioned = editor.record, mentioned_files(editor)
    used = set(filter(None, map(editor.template_of, editor.hooks)))
    used.update(filter(None, (editor.template_at(editor.own_folder / name) for name in mentioned)))
    used |= {name.partition("/")[0].removesuffix(SCRIPT_SUFFIX) for name in mentioned}
    unused = sorted((templates_with_files(editor) | record.templates.keys()) - used)
    unused = [name for name in unused if only is None or name in only]
    for name in unused:
        if "script" not in record.templates.get(name, {}):  # one of format 1 goes with its files
            _delete_template(editor, name)
    if only is not None and templates_with_files(editor) - set(unused):
        return unused
    if not any(name.endswith(SCRIPT_SUFFIX) for name in mentioned):
        for name in (generated.IMPORTER, RUNTIME_FILE):
            delete_unedited(editor, name)
    if not any(editor.template_at(editor.own_folder / name) for name in mentioned):
        for name in generated.GIT_FILES:
            delete_unedited(editor, name)
    return unused


def _delete_template(editor: Editor, name: str) -> None:
    sources: Mapping[str, File] = {}
    own_files = {
        *inspecting.names_below(editor, name),
        *(file for file in editor.record.digests if file.startswith(f"{name}/")),
    }
    if own_files:
        with contextlib.suppress(CommandError):
            sources = inspecting.files_of(editor, editor.source_of(name))
    for file in [generated.script_name(name), *sorted(own_files)]:
        delete_unedited(editor, file, sources[file].data if file in sources else None)
    editor.record.templates.pop(name, None)


def is_plain_file(editor: Editor, name: str) -> bool:
    """A record or a link may be a stranger's, so neither leads us to anything but the plain files in our folder."""
    own_folder = editor.plan.target(editor.own_folder)
    return (
        bool(re.search(FILE_NAME["pattern"], name))
        and editor.plan.target(editor.own_folder / name) == own_folder / name
    )


def delete_unedited(editor: Editor, name: str, original: bytes | None = None, why_kept: str = "") -> None:
    plan, path = editor.plan, editor.own_folder / name
    if is_plain_file(editor, name) and not path.is_dir() and (content := plan.read(path)):
        if inspecting.is_as_installed(editor, name, content.data) or digest(content.data) == digest(original or b""):
            plan.delete(path, anywhere=editor.anywhere)
            plan.spare_folders += [folder for folder in path.parents if editor.folder in folder.parents]
        else:
            note = f"Kept {editor.places.show(path)}, which you edited.{why_kept}"
            if note not in plan.notes:
                plan.notes.append(note)
    editor.record.digests.pop(name, None)
