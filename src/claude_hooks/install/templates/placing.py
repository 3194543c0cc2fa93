"""Writing a template's files into a scope, and clearing them away. Edited files are left alone."""

import contextlib
import itertools
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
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
from claude_hooks.settings.source import Hook, Source
from claude_hooks_runtime.loader import RUNTIME_FILE, SCRIPT_SUFFIX


def place(editor: Editor, files: Mapping[str, File], overwrite: bool = False) -> list[Change]:
    """Returns the changes that were held back because the user edited the file."""
    held_back = []
    for name, file in files.items():
        path = editor.own_folder / name
        state = inspecting.state_of(editor, name, file)
        content = editor.plan.read(path)
        if state == "edited" and content and not overwrite:
            ours = content._replace(data=file.data)
            held_back.append(Change(path, target=path, before=content, after=ours))
        elif state == "newer":
            version = inspecting.installed_version(editor)
            editor.plan.warnings.append(
                f"the hooks in {editor.layer} scope are from claude-hooks {version}, "
                "which is newer than this one, so their code stays as it is"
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
    """The name, and then name-2, name-3 and so on without end."""
    yield name
    path = Path(name)
    for number in itertools.count(2):
        yield path.with_stem(f"{path.stem}-{number}").as_posix()


def named_scripts(editor: Editor, mentioning: str = "claude-hooks") -> Iterator[Path]:
    """The files run by the handlers that mention a word, in any layer and disabled ones too."""
    hooks = list(editor.hooks)
    for source in Setup(editor.places, editor.plan).layers:
        if source.path != editor.source.path:
            hooks += source.hooks
    return _scripts_of(editor, hooks, mentioning)


def _scripts_of(editor: Editor, hooks: list[Hook], mentioning: str) -> Iterator[Path]:
    for hook in hooks:
        if mentioning in hook.action:
            yield from script_paths(hook.handler, editor.variables)


def mentioned_files(editor: Editor) -> set[str]:
    """The names in our folder that anything may still run."""
    sources = Setup(editor.places, editor.plan).sources
    others = [source for source in sources if source.path != editor.source.path]
    return _names_run_by_hooks(editor, others) | _names_in_text(editor, others)


def _names_run_by_hooks(editor: Editor, others: list[Source]) -> set[str]:
    scripts = []
    for hook in editor.hooks:
        scripts += [command.script for command in editor.templates_run_by(hook)]
    for source in others:
        scripts += _scripts_of(editor, source.hooks, mentioning="claude-hooks")
    folder = editor.own_folder
    return {path.relative_to(folder).as_posix() for path in scripts if folder in path.parents}


def _names_in_text(editor: Editor, others: list[Source]) -> set[str]:
    """The text of the settings counts too: a merge can hide a hook behind a repeated key."""
    own_texts = [editor.source.text, *(hook.action for hook in editor.disabled_hooks)]
    unparsed_texts = []
    for source in others:
        if not source.document and source.path.parent == editor.folder:  # As in a merge conflict.
            unparsed_texts.append(source.text)
    in_our_folder = rf"""{re.escape(editor.own_folder.name)}["'\\]*/["'\\]*([\w./@+-]+)"""
    # As after `cd`, or behind a variable that holds the folder.
    in_any_folder = rf"[\w-]+{re.escape(SCRIPT_SUFFIX)}\b"
    names = set()
    for text in own_texts + unparsed_texts:
        names.update(re.findall(in_our_folder, text.replace("\\/", "/")))
    for text in own_texts:
        names.update(re.findall(in_any_folder, text))
    return names


def templates_started_by(editor: Editor, names: Iterable[str]) -> set[str]:
    """The templates that have their script among these names in our folder."""
    templates = [editor.template_at(editor.own_folder / name) for name in names]
    return {template for template in templates if template}


def templates_with_files(editor: Editor) -> set[str]:
    """The templates whose script is in our folder once the plan is carried out."""
    plan = editor.plan
    folder = editor.own_folder
    names = [change.path.name for change in plan.changes if change.path.parent == folder]
    with contextlib.suppress(OSError):
        names += os.listdir(folder)
    scripts = [name for name in names if name.endswith(SCRIPT_SUFFIX)]
    return templates_started_by(editor, [name for name in scripts if plan.status(folder / name)])


def clear_unused(editor: Editor, only: Collection[str] | None = None) -> list[str]:
    """Delete the unedited files that nothing uses any more. Returns their templates."""
    recorded = editor.record.templates
    mentioned = mentioned_files(editor)
    used = _used_templates(editor, mentioned)
    unused = sorted((templates_with_files(editor) | recorded.keys()) - used)
    if only is not None:
        unused = [name for name in unused if name in only]
    for name in unused:
        # A template of format 1 is deleted by `format_1.clear_old_files`.
        if "script" not in recorded.get(name, {}):
            _delete_template(editor, name)
    spares_others = only is not None and templates_with_files(editor) - set(unused)
    if not spares_others:
        _clear_shared_files(editor, mentioned)
    return unused


def _used_templates(editor: Editor, mentioned: set[str]) -> set[str]:
    used = set(filter(None, map(editor.template_of, editor.hooks)))
    used |= templates_started_by(editor, mentioned)
    used |= {name.partition("/")[0].removesuffix(SCRIPT_SUFFIX) for name in mentioned}
    return used


def _clear_shared_files(editor: Editor, mentioned: set[str]) -> None:
    if not any(name.endswith(SCRIPT_SUFFIX) for name in mentioned):
        for name in (generated.IMPORTER, RUNTIME_FILE):
            delete_unedited(editor, name)
    if not templates_started_by(editor, mentioned):
        for name in generated.GIT_FILES:
            delete_unedited(editor, name)


def _delete_template(editor: Editor, name: str) -> None:
    own_files = {
        *inspecting.names_below(editor, name),
        *inspecting.in_template_folder(name, editor.record.digests),
    }
    originals: dict[str, bytes] = {}
    if own_files:
        with contextlib.suppress(CommandError):
            files = inspecting.files_of(editor, editor.source_of(name))
            originals = {file_name: file.data for file_name, file in files.items()}
    for file_name in [generated.script_name(name), *sorted(own_files)]:
        delete_unedited(editor, file_name, originals.get(file_name, b""))
    editor.record.templates.pop(name, None)


def is_plain_file(editor: Editor, name: str) -> bool:
    """Records and links are untrusted, so neither may lead us out of our folder or to a link."""
    if not re.search(FILE_NAME["pattern"], name):
        return False
    real_folder = editor.plan.target(editor.own_folder)
    return editor.plan.target(editor.own_folder / name) == real_folder / name


def delete_unedited(editor: Editor, name: str, original: bytes = b"", why_kept: str = "") -> None:
    """A file counts as unedited if it is as it was installed, or equal to `original`."""
    path = editor.own_folder / name
    content = None
    if is_plain_file(editor, name) and not path.is_dir():
        content = editor.plan.read(path)
    if content:
        is_as_installed = inspecting.is_as_installed(editor, name, content.data)
        if is_as_installed or digest(content.data) == digest(original):
            editor.delete_file(path)
        else:
            note = f"Kept {editor.places.show(path)}, which you edited.{why_kept}"
            if note not in editor.plan.notes:
                editor.plan.notes.append(note)
    editor.record.digests.pop(name, None)
